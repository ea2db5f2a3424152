//! Leave to commit.

/// Leave to make a change live, to confirm it and to save it. Recovery has none, so it can only revert.
pub struct CommitPermit(());

/// The only source of a [`CommitPermit`]. A gate comes with one issuer, which can't be copied. The change
/// machine takes it at start-up, and issues a permit only as it uses up a stored approval.
pub struct PermitIssuer(());

impl PermitIssuer {
    pub(crate) fn new() -> Self {
        Self(())
    }

    pub fn issue(&self) -> CommitPermit {
        CommitPermit(())
    }
}
