//! Asking many devices at once.

use std::sync::Arc;
use std::time::Duration;

use netsextant_inventory::Host;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

/// A device that takes longer than this no longer keeps another from starting.
const SLOW: Duration = Duration::from_secs(1);

/// Work on devices, which ends when this is dropped.
pub struct Spread<T> {
    outcomes: mpsc::UnboundedReceiver<(Arc<Host>, T)>,
    _work: AbortOnDropHandle<()>,
}

impl<T: Send + 'static> Spread<T> {
    /// Each call has its own `concurrency`, so a small question does not queue behind a large one.
    pub fn start<Work>(
        hosts: Vec<Arc<Host>>,
        concurrency: usize,
        work: impl Fn(Arc<Host>) -> Work + Send + 'static,
    ) -> Self
    where
        Work: Future<Output = T> + Send + 'static,
    {
        let (sender, outcomes) = mpsc::unbounded_channel();
        let dispatch = async move {
            let (window, mut running) = (Arc::new(Semaphore::new(concurrency)), JoinSet::new());
            for host in hosts {
                let place = window.clone().acquire_owned().await;
                let (sender, mut work) = (sender.clone(), Box::pin(work(host.clone())));
                running.spawn(async move {
                    let in_time = tokio::time::timeout(SLOW, &mut work).await;
                    drop(place);
                    let outcome = match in_time {
                        Ok(outcome) => outcome,
                        Err(_) => work.await,
                    };
                    _ = sender.send((host, outcome));
                });
                while running.try_join_next().is_some() {}
            }
            drop(sender);
            while running.join_next().await.is_some() {}
        };
        Self { outcomes, _work: AbortOnDropHandle::new(tokio::spawn(dispatch)) }
    }

    /// The next device to finish. One whose work panicked never comes.
    pub async fn next(&mut self) -> Option<(Arc<Host>, T)> {
        self.outcomes.recv().await
    }
}
