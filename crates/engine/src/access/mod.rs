//! From a device's description to a session that is ready for a read. Only the gate uses this, and
//! nothing here is masked yet.

mod breaker;
mod dial;
mod fault;
mod login;
mod passwords;
mod pool;
mod route;
mod session;
mod wire;

pub use self::dial::Dialer;
pub use self::fault::Fault;
pub use self::pool::{Lease, Pool};
pub use self::session::{Output, Session};

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
