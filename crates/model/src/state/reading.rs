//! How a table came back from a device.

use serde::{Deserialize, Serialize};

use crate::failure::Failure;

/// A table's rows, together with what is missing from them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Reading<Rows> {
    #[default]
    NotAsked,
    Complete(Rows),
    /// Rows may be missing, for these reasons.
    Partial(Rows, Vec<Failure>),
    /// The feature is not in use. It holds the device's words, where it gave any.
    NotConfigured(Option<String>),
    /// It holds the device's refusal, or nothing where its platform has no command for the table.
    Unsupported(Option<String>),
    /// The account may read no more than these, for this reason. That is how it was set up, and no fault of the moment.
    Denied(Rows, String),
    Failed(Failure),
}

/// A reading without its rows.
pub type Status = Reading<()>;

impl<Rows> Reading<Rows> {
    /// Whether the lack of a row means that there is no such thing.
    pub fn is_complete(&self) -> bool {
        matches!(self, Self::Complete(_) | Self::NotConfigured(_))
    }

    /// Whether the device may have rows that did not come.
    pub fn has_gaps(&self) -> bool {
        matches!(self, Self::NotAsked | Self::Partial(..) | Self::Denied(..) | Self::Failed(_))
    }

    /// Whether there is anything but failure to tell.
    pub fn was_answered(&self) -> bool {
        !matches!(self, Self::NotAsked | Self::Denied(..) | Self::Failed(_))
    }

    /// Why the account may not read it, or the rest of it.
    pub fn denial(&self) -> Option<&str> {
        match self {
            Self::Denied(_, why) => Some(why),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::NotAsked => "not asked for",
            Self::Complete(_) => "complete",
            Self::Partial(..) => "partial",
            Self::NotConfigured(_) => "not configured",
            Self::Unsupported(_) => "unsupported",
            Self::Denied(..) => "not permitted",
            Self::Failed(_) => "unread",
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::NotAsked => Status::NotAsked,
            Self::Complete(_) => Status::Complete(()),
            Self::Partial(_, gaps) => Status::Partial((), gaps.clone()),
            Self::NotConfigured(words) => Status::NotConfigured(words.clone()),
            Self::Unsupported(words) => Status::Unsupported(words.clone()),
            Self::Denied(_, why) => Status::Denied((), why.clone()),
            Self::Failed(gap) => Status::Failed(gap.clone()),
        }
    }
}

impl<R> Reading<Vec<R>> {
    /// Every row that the device has. Only from these may one conclude that something is absent.
    pub fn complete(&self) -> Option<&[R]> {
        self.is_complete().then(|| self.seen())
    }

    /// The rows that came. Each is true, but there may be more.
    pub fn seen(&self) -> &[R] {
        match self {
            Self::Complete(rows) | Self::Partial(rows, _) | Self::Denied(rows, _) => rows,
            _ => &[],
        }
    }

    pub fn seen_mut(&mut self) -> &mut [R] {
        match self {
            Self::Complete(rows) | Self::Partial(rows, _) | Self::Denied(rows, _) => rows,
            _ => &mut [],
        }
    }

    /// One table's command may show rows of another, which then has more than its own status says.
    pub(super) fn new(status: Status, rows: Vec<R>) -> Self {
        match (status, rows.is_empty()) {
            (Status::NotAsked, _) => Self::NotAsked,
            (Status::NotConfigured(words), true) => Self::NotConfigured(words),
            (Status::Unsupported(words), true) => Self::Unsupported(words),
            (Status::Denied((), why), _) => Self::Denied(rows, why),
            (Status::Failed(gap), true) => Self::Failed(gap),
            (Status::Complete(()) | Status::NotConfigured(_), _) => Self::Complete(rows),
            (Status::Partial((), gaps), _) => Self::Partial(rows, gaps),
            (Status::Failed(gap), false) => Self::Partial(rows, vec![gap]),
            (Status::Unsupported(_), false) => Self::Partial(rows, Vec::new()),
        }
    }
}

/// A status as a snapshot or the history stores it, without the reasons for its gaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredStatus {
    Whole,
    Partial,
    NotConfigured(String),
    NotSupported(String),
    Denied(String),
    Unknown,
}

impl StoredStatus {
    pub fn of(status: Status) -> Option<Self> {
        Some(match status {
            Status::NotAsked => return None,
            Status::Complete(()) => Self::Whole,
            Status::Partial(..) => Self::Partial,
            Status::NotConfigured(words) => Self::NotConfigured(words.unwrap_or_default()),
            Status::Unsupported(words) => Self::NotSupported(words.unwrap_or_default()),
            Status::Denied((), why) => Self::Denied(why),
            Status::Failed(_) => Self::Unknown,
        })
    }
}

impl From<StoredStatus> for Status {
    fn from(stored: StoredStatus) -> Self {
        let said = |words: String| Some(words).filter(|words| !words.is_empty());
        let gap = || Failure::new("it was not read whole at that time", "");
        match stored {
            StoredStatus::Whole => Self::Complete(()),
            StoredStatus::Partial => Self::Partial((), vec![gap()]),
            StoredStatus::NotConfigured(words) => Self::NotConfigured(said(words)),
            StoredStatus::NotSupported(words) => Self::Unsupported(said(words)),
            StoredStatus::Denied(why) => Self::Denied((), why),
            StoredStatus::Unknown => Self::Failed(gap()),
        }
    }
}
