//! The parts of the page that read devices. Each makes the same call as a tool does.

use std::sync::Arc;

use netsextant_engine::{Audience, Call, Engine, Question, Request};
use netsextant_model::caller::Caller;
use netsextant_model::grant::Role;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::elements;
use super::progress::Progress;
use crate::toolsets::{self, Toolsets};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Panel {
    Health,
    Topology,
    Timeline,
}

#[derive(Deserialize)]
pub struct Arguments {
    target: String,
    /// Of the topology.
    path: Option<String>,
    /// Of the timeline.
    since: Option<String>,
}

impl Panel {
    pub const ALL: [Self; 3] = [Self::Health, Self::Topology, Self::Timeline];

    pub(super) fn tool(self) -> &'static str {
        match self {
            Self::Health => "check_health",
            Self::Topology => "get_topology",
            Self::Timeline => "get_timeline",
        }
    }

    /// The page gives a token no more than its tools do, except that an approver always has the picture.
    pub(super) fn permit(self, toolsets: &Toolsets, caller: &Caller) -> Result<(), String> {
        match toolsets.find(self.tool()) {
            Some(tool) => toolsets::permit(&tool.spec, caller),
            None if self == Self::Topology && caller.demand(Role::Approve).is_ok() => Ok(()),
            None => Err(format!("this server does not have the tool {}", self.tool())),
        }
    }

    pub(super) async fn read(
        self,
        engine: Arc<Engine>,
        caller: Caller,
        Arguments { target, path, since }: Arguments,
        progress: Progress,
    ) -> Result<Value, String> {
        let has_a_path = path.is_some();
        let question = match self {
            Self::Health => Question::Health { target, checks: None },
            Self::Topology => Question::Topology { target: Some(target), format: Some("svg".into()), path },
            Self::Timeline => Question::Timeline { target, since },
        };
        let call = Call { caller, audience: Audience::Program, began: tokio::time::Instant::now(), progress };
        let reply =
            engine.ask(Request::Question(question), &call).await.map_err(|error| error.to_string())?;
        let picture = reply.svg().map(elements::of_svg).transpose()?;
        Ok(json!({
            "coverage": reply.coverage, "verdict": reply.verdict, "notes": reply.notes, "rows": reply.rows,
            "picture": picture, "has_a_path": has_a_path, "recorded_at": reply.replayed.map(|it| it.time.to_string()),
        }))
    }
}
