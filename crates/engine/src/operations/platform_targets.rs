//! Targets such as `eos` and `!linux`, where some devices' platforms are known only after a login.

use netsextant_collect::{FanOut, Window};
use netsextant_model::names;

use super::Job;

impl Job<'_> {
    /// Logs in to the devices whose platform decides whether `target` names them.
    pub(super) async fn resolving(mut self, target: Option<&str>) -> Self {
        let undecided = target.map(|target| self.inventory.undecided(target)).unwrap_or_default();
        if undecided.is_empty() {
            return self;
        }
        let (audited, window) = (self.audited.clone(), Window::Started(self.engine.limits.concurrency));
        let logins = FanOut::start(undecided, window, move |host| {
            let audited = audited.clone();
            async move { audited.read_session(&host).await.is_ok() }
        });
        // Most of a model's time is kept for its question.
        let deadline = self.deadline.map(|_| self.call.began + self.engine.limits.call / 3);
        netsextant_access::runtime::until(deadline, logins.collect(|_, _| {})).await;
        self.note_undecided(target);
        self
    }

    /// Has the coverage name the devices that `target` may have meant.
    pub(super) fn note_undecided(&mut self, target: Option<&str>) {
        let causes = self.missing.take().into_iter().chain(self.undecided(target));
        self.missing = causes.reduce(|earlier, undecided| format!("{earlier} {undecided}"));
    }

    pub(super) fn undecided(&self, target: Option<&str>) -> Option<String> {
        let hosts = self.inventory.undecided(target?);
        let undecided: Vec<&str> = hosts.iter().map(|host| host.name.as_str()).collect();
        (!undecided.is_empty()).then(|| {
            let names = names::list_at_most(&undecided, 10);
            format!("The platform of {names} is unknown, so only a name or a group selects that.")
        })
    }
}
