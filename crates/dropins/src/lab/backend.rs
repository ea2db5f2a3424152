//! Answers the lab's tools, from its files and its terminals.

use netsextant_engine::{Call, Engine};
use netsextant_inventory::lab::Root;
use netsextant_lab::briefing;
use netsextant_lab::terminals::{Terminals, Typing};
use netsextant_mcp::Backend;
use rmcp::model::CallToolResult;
use serde_json::Value;

pub struct Lab {
    pub root: Option<Root>,
    pub terminals: Terminals,
}

pub enum LabRequest {
    Topology,
    Instructions { scenarios: Vec<String>, references: Vec<String> },
    Open(String),
    Send { device: String, typing: Result<Typing, String> },
    Read { device: String, lines: Option<String> },
    List,
    Close(String),
}

impl Backend for Lab {
    type Request = LabRequest;

    async fn answer(&self, _: &Engine, call: &Call, request: LabRequest) -> Result<CallToolResult, String> {
        self.ask(call, request).await.map(CallToolResult::structured)
    }
}

impl Lab {
    async fn ask(&self, call: &Call, request: LabRequest) -> Result<Value, String> {
        let root = || self.root.as_ref().ok_or("no source of the configuration is a lab");
        let engine = self.terminals.engine();
        match request {
            LabRequest::Topology => briefing::active_topology(engine, call, root()?),
            LabRequest::Instructions { scenarios, references } => {
                briefing::execution_instructions(engine, call, root()?, &scenarios, &references)
            }
            LabRequest::Open(device) => self.terminals.open(call, &device).await,
            LabRequest::Send { device, typing } => self.terminals.send(call, &device, typing?).await,
            LabRequest::Read { device, lines } => {
                let lines = lines.map_or(Ok(100), |text| text.parse());
                self.terminals.read(call, &device, lines.map_err(|_| "`lines` must be a whole number")?).await
            }
            LabRequest::List => self.terminals.list(call),
            LabRequest::Close(device) => self.terminals.close(call, &device).await,
        }
    }
}
