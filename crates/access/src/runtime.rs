//! Helpers for work on Tokio's multi-threaded runtime.

/// Runs work that may take long on a large text, without holding up other devices' sessions.
pub fn block_if_large<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes > 256 * 1024 { tokio::task::block_in_place(work) } else { work() }
}

/// None if `deadline` comes first.
pub async fn until<T>(deadline: Option<tokio::time::Instant>, work: impl Future<Output = T>) -> Option<T> {
    match deadline {
        Some(deadline) => tokio::time::timeout_at(deadline, work).await.ok(),
        None => Some(work.await),
    }
}
