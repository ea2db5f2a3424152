//! Changes: previewed, approved, applied behind each device's timer, checked, and read back. The ledger
//! is all that the processes share: a server records what is asked, and a detached worker does it.

mod approval;
mod change;
mod comparison;
mod drivers;
mod launch;
mod ledger;
mod machine;
mod operator;
mod part;
mod post_check;
mod report;

mod sa;
mod state;
mod worker;

use std::collections::HashMap;

use netsextant_access::{AuditedCall, Changeable, PermitIssuer};
use netsextant_analysis::losses::Expected;
use netsextant_model::failure::Failure;
use netsextant_model::settings::ChangeSettings;
use netsextant_platforms::change::Lines;
use netsextant_platforms::junos::SaIndex;
use netsextant_store::DeviceLocks;
use parking_lot::Mutex;

pub use self::approval::{Answer, ApprovalQuestion};
pub use self::change::Change;
pub use self::launch::{Launcher, own_program, verbosity_flag};
pub use self::ledger::{Ledger, unknown};
pub use self::operator::{Operator, Shown};
pub use self::part::{Action, CommitStatus, Edit, Erased, Part, Saving, StartupRepair};
pub use self::state::State;
pub use self::worker::Worker;

const SAVING_IS_OFF: &str = "the operator has turned `changes.save` off";

pub type Outcome<T> = futures::future::Shared<futures::future::BoxFuture<'static, Result<T, Failure>>>;

pub struct Changes {
    pub settings: ChangeSettings,
    /// The configuration that its changes belong to.
    pub scope: String,
    pub ledger: Ledger,
    pub launcher: Launcher,
    pub locks: DeviceLocks,
    permits: PermitIssuer,
    /// So that a repeated call joins a preview that outlasted the first.
    pub previews: Mutex<HashMap<Proposal, Outcome<Change>>>,
}

impl Changes {
    /// `scope` names the configuration.
    pub fn new(settings: ChangeSettings, scope: String, launcher: Launcher, permits: PermitIssuer) -> Self {
        Self {
            settings,
            ledger: Ledger::new(launcher.state.store(), Some(scope.clone())),
            locks: DeviceLocks { state: launcher.state.clone(), scope: scope.clone() },
            scope,
            launcher,
            permits,
            previews: Mutex::default(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proposal {
    pub device: String,
    pub intent: ChangeIntent,
    /// The preview whose devices come first.
    pub add_to: Option<String>,
    pub expected: Vec<Expected>,
    /// No token joins another's preview, or its person would not be among the authors.
    pub token: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ChangeIntent {
    Configure(Lines),
    ClearSa(SaIndex),
}

/// Leaves the device as it was.
pub async fn preview(
    audited: &AuditedCall,
    changes: &Changes,
    device: Changeable<'_>,
    intent: ChangeIntent,
) -> Result<Part, Failure> {
    let destination = audited.destination(&device).await?;
    let (action, description, warnings) = match intent {
        ChangeIntent::Configure(lines) => {
            let (edit, description, warnings) = drivers::preview(audited, changes, device, lines).await?;
            (Action::Configure(edit), description, warnings)
        }
        ChangeIntent::ClearSa(index) => {
            let (action, description) = sa::preview(audited, device, index).await?;
            (action, description, Vec::new())
        }
    };
    let mut part = Part::new(&device.name, destination, action, description);
    part.warn(warnings);
    Ok(part)
}
