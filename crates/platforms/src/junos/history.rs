//! The list of commits, and what it says of one of ours.

use netsextant_model::xml::Element;

use super::Reply;

const OURS: &str = "netsextant";

/// Newest first.
pub struct History(Vec<Commit>);

struct Commit {
    user: String,
    client: String,
    time: String,
    log: String,
    is_pending: bool,
    /// For a `commit confirmed`: when its timer runs out, or would have, in seconds since 1970.
    due: Option<i64>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum HistoryStatus {
    /// The history goes back to before it, and it is not there.
    Absent,
    /// The history no longer goes back that far.
    Forgotten,
    Pending,
    /// The newest commit, and not marked as pending: it is confirmed, or this release has no such mark.
    Unmarked,
    Confirmed,
    Reverted,
    TimedOut,
    /// Another commit followed. That stopped the timer, and may have kept the change or undone it.
    Overtaken {
        by: String,
    },
}

/// What a commit of ours is logged with.
pub(super) fn log(action: &str, id: &str) -> String {
    format!("{OURS} {action} {id}")
}

/// Shows that the history was read, and had no commit that waits to be confirmed.
pub struct NothingPending(());

impl History {
    /// The error is what [`Self::pending`] says.
    pub fn nothing_pending(
        &self,
        now: i64,
        has_ended: impl Fn(&str) -> bool,
    ) -> Result<NothingPending, String> {
        self.pending(now, has_ended).map_or(Ok(NothingPending(())), Err)
    }

    pub fn of(reply: &Reply) -> Option<Self> {
        let commit = |entry: &Element| {
            let value = |name| entry.value(name).to_owned();
            let minutes = entry
                .value("comment")
                .split_once("rollback in ")
                .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u16>().ok());
            let seconds =
                entry.child("date-time").and_then(|time| time.attribute("seconds")?.parse::<u32>().ok());
            Commit {
                user: value("user"),
                client: value("client"),
                // The text changes with the time zone, which a change may set.
                time: seconds.map_or_else(|| value("date-time"), |seconds| seconds.to_string()),
                log: value("log"),
                is_pending: entry.value("commit-confirmed").contains("pending"),
                due: seconds
                    .zip(minutes)
                    .map(|(seconds, minutes)| i64::from(seconds) + 60 * (i64::from(minutes) + 1)),
            }
        };
        let (_, root) = reply.data().into_iter().find(|(_, root)| root.name == "commit-information")?;
        Some(Self(root.all("commit-history").map(commit).collect()))
    }

    /// Tells the newest commit from any other. Its log is left out, as a person may have typed anything there.
    pub fn newest(&self) -> String {
        self.0.first().map(Commit::mark).unwrap_or_default()
    }

    /// Why a commit or a check now could confirm a commit that is waiting for that. `has_ended` knows
    /// the ids of this installation's own changes.
    pub fn pending(&self, now: i64, has_ended: impl Fn(&str) -> bool) -> Option<String> {
        let newest = self.0.first()?;
        if newest.is_pending {
            return Some(format!("a `commit confirmed` by {} is pending", newest.user));
        }
        // Not every release marks a pending commit, so within its time one is taken to be.
        let id = newest.log.trim_matches('"').strip_prefix(&log("apply", ""));
        let left = newest.due.map(|due| due - now).filter(|&left| left > 0 && !id.is_some_and(has_ended))?;
        Some(format!(
            "a `commit confirmed` by {} may be pending, for up to {} more min (if a `commit check` has confirmed it, a plain `commit` shows that)",
            newest.user,
            left / 60 + 1
        ))
    }

    /// `base` is what [`Self::newest`] was before the commit.
    pub fn status(&self, id: &str, base: &str) -> HistoryStatus {
        let is = |commit: &Commit, action| commit.log.trim_matches('"') == log(action, id);
        let Some(place) = self.0.iter().position(|commit| is(commit, "apply")) else {
            let reaches_back = base.is_empty() || self.0.iter().any(|commit| commit.mark() == base);
            return if reaches_back { HistoryStatus::Absent } else { HistoryStatus::Forgotten };
        };
        match place.checked_sub(1).map(|next| &self.0[next]) {
            None if self.0[place].is_pending => HistoryStatus::Pending,
            None => HistoryStatus::Unmarked,
            Some(next) if is(next, "confirm") => HistoryStatus::Confirmed,
            Some(next) if is(next, "revert") => HistoryStatus::Reverted,
            Some(next) if next.user == "root" && next.client == "other" => HistoryStatus::TimedOut,
            Some(next) => HistoryStatus::Overtaken { by: next.user.clone() },
        }
    }
}

impl Commit {
    fn mark(&self) -> String {
        format!("{} {} {}", self.time, self.user, self.client)
    }
}
