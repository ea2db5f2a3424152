//! Asking many devices at once.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::Stream;
use netsextant_inventory::Host;
use netsextant_model::Error;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

/// A device that takes longer than this no longer keeps another from starting.
const SLOW: Duration = Duration::from_secs(1);

/// How many devices at once.
#[derive(Clone, Copy)]
pub enum Window {
    /// Slow ones stop counting.
    Started(usize),
    AtWork(usize),
}

/// Work on devices, which ends when this is dropped.
pub struct FanOut<T> {
    outcomes: mpsc::UnboundedReceiver<(Arc<Host>, T)>,
    total: usize,
    _work: AbortOnDropHandle<()>,
}

impl<T: Send + 'static> FanOut<T> {
    /// Each call has its own `window`, so a small question does not queue behind a large one.
    pub fn start<Work>(
        hosts: Vec<Arc<Host>>,
        window: Window,
        work: impl Fn(Arc<Host>) -> Work + Send + 'static,
    ) -> Self
    where
        Work: Future<Output = T> + Send + 'static,
    {
        let ((sender, outcomes), total) = (mpsc::unbounded_channel(), hosts.len());
        let dispatch = async move {
            let (width, patience) = match window {
                Window::Started(width) => (width, SLOW),
                Window::AtWork(width) => (width, Duration::MAX),
            };
            let (window, mut running) = (Arc::new(Semaphore::new(width.min(total))), JoinSet::new());
            for host in hosts {
                let place = window.clone().acquire_owned().await;
                let (sender, mut work) = (sender.clone(), Box::pin(work(host.clone())));
                running.spawn(async move {
                    let in_time = tokio::time::timeout(patience, &mut work).await;
                    drop(place);
                    let outcome = match in_time {
                        Ok(outcome) => outcome,
                        Err(_) => work.await,
                    };
                    _ = sender.send((host.with_known_platform(), outcome));
                });
                while running.try_join_next().is_some() {}
            }
            drop(sender);
            while running.join_next().await.is_some() {}
        };
        Self { outcomes, total, _work: AbortOnDropHandle::new(tokio::spawn(dispatch)) }
    }

    /// Every device's outcome, in no order. `progress` is told how many have come, and of how many.
    pub async fn collect(mut self, progress: impl Fn(usize, usize)) -> Result<Vec<(Arc<Host>, T)>, Error> {
        let mut all = Vec::new();
        while let Some(outcome) = self.outcomes.recv().await {
            all.push(outcome);
            progress(all.len(), self.total);
        }
        match all.len() == self.total {
            true => Ok(all),
            false => Err(Error::State("netsextant failed while reading a device, which is a bug".into())),
        }
    }
}

/// Each device as it finishes, with any platform that its login has shown. One whose work panicked never comes.
impl<T> Stream for FanOut<T> {
    type Item = (Arc<Host>, T);

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.get_mut().outcomes.poll_recv(context)
    }
}
