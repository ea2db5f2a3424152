//! Changes: previewed, approved, applied behind the device's timer, and read back. The ledger is
//! all that the processes share: a server records what is asked, and a detached worker does it.

mod approval;
mod change;
mod junos;
mod launch;
mod ledger;
mod operator;
mod report;
mod worker;

use std::collections::HashMap;
use std::sync::Mutex;

use netsextant_core::settings::ChangeSettings;

pub use self::approval::{Answer, ApprovalQuestion, Warrant};
pub use self::change::{Action, Change, State};
pub use self::junos::{Previewed, Wish, preview};
pub use self::launch::{Launcher, own_program};
pub use self::ledger::{Ledger, unknown};
pub use self::operator::Operator;
use crate::gate::Failure;

pub type Outcome<T> = futures::future::Shared<futures::future::BoxFuture<'static, Result<T, Failure>>>;

pub struct Changes {
    pub settings: ChangeSettings,
    /// The configuration that its changes belong to.
    pub scope: String,
    pub ledger: Ledger,
    pub launcher: Launcher,
    /// By device and wish, so that a repeated call joins a preview that outlasted the first.
    pub previews: Mutex<HashMap<(String, Wish), Outcome<Change>>>,
}
