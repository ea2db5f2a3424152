//! What defines a tool.

use netsextant_engine::Request;
use netsextant_model::Error;
use netsextant_model::grant::Role;
use serde_json::{Map, Value, json};

use crate::arguments::Arguments;
use crate::eos::EosRequest;
use crate::lab::LabRequest;

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub parameters: &'static [Parameter],
    pub reach: Reach,
    pub(crate) action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    Devices,
    /// Reads devices, and stores what it read until the operator deletes it.
    Snapshot,
    NetBox,
    DevicesAndNetBox,
    LabFiles,
    /// Looks at terminals.
    Screens,
    /// Opens one.
    Opening,
    /// Closes one, which ends what runs in it and drops what was not committed there.
    Closing,
    /// Types into one, which can do anything to its device.
    Keyboard,
    /// Looks at the record of changes.
    Ledger,
    /// Tries lines on a device, takes them back, and stores a new preview each time.
    Candidate,
    /// Changes a device, once however often it is called.
    Change,
    /// Disturbs traffic, each time.
    Disruption,
}

impl Reach {
    pub fn role(self) -> Role {
        match self {
            Self::Nothing
            | Self::Devices
            | Self::Snapshot
            | Self::NetBox
            | Self::DevicesAndNetBox
            | Self::LabFiles
            | Self::Ledger => Role::Read,
            Self::Screens | Self::Opening | Self::Closing | Self::Keyboard => Role::Terminal,
            Self::Candidate | Self::Change | Self::Disruption => Role::Change,
        }
    }

    /// It changes nothing on a device, and keeps nothing but its own answer and the audit log.
    fn is_read_only(self) -> bool {
        match self {
            Self::Nothing
            | Self::Devices
            | Self::NetBox
            | Self::DevicesAndNetBox
            | Self::LabFiles
            | Self::Screens
            | Self::Ledger => true,
            Self::Snapshot
            | Self::Opening
            | Self::Closing
            | Self::Keyboard
            | Self::Candidate
            | Self::Change
            | Self::Disruption => false,
        }
    }

    /// Its answers are about the whole network, and can't be cut to a scope.
    pub fn is_unscoped(self) -> bool {
        matches!(self, Self::NetBox | Self::LabFiles)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Ask(fn(&mut Arguments) -> Request),
    /// The same, but a failure is an ordinary result, as in the server that the tool comes from.
    Tell(fn(&mut Arguments) -> Request),
    Eos(fn(&mut Arguments) -> EosRequest),
    Lab(fn(&mut Arguments) -> LabRequest),
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub is_required: bool,
    pub description: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// The engine judges the value, and may take other spellings too.
    OneOf(&'static [&'static str]),
    TextList,
    Count,
    /// The tool judges the value, which it gets as text.
    Integer,
    /// The same.
    Number,
    Flag,
}

impl Parameter {
    pub(crate) const fn required(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { name, kind, is_required: true, description }
    }

    pub(crate) const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Self {
        Self { name, kind, is_required: false, description }
    }

    /// Flat, since each client rejects some richer form: references, unions, type arrays.
    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::Text => json!({"type": "string"}),
            Kind::OneOf(choices) => json!({"type": "string", "enum": choices}),
            Kind::TextList => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Count => json!({"type": "integer", "minimum": 0}),
            Kind::Integer => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Flag => json!({"type": "boolean"}),
        };
        schema["description"] = self.description.into();
        schema
    }
}

impl Tool {
    pub fn request(&self, given: Map<String, Value>) -> Result<Request, Error> {
        let mut arguments = Arguments::check(self, given).map_err(Error::Argument)?;
        match self.action {
            Action::Ask(build) | Action::Tell(build) => Ok(build(&mut arguments)),
            Action::Eos(_) | Action::Lab(_) => {
                Err(Error::Argument(format!("{} is served only over MCP", self.name)))
            }
        }
    }

    pub(crate) fn for_mcp(&self) -> rmcp::model::Tool {
        let properties: Map<String, Value> =
            self.parameters.iter().map(|it| (it.name.into(), it.schema())).collect();
        let required: Vec<&str> =
            self.parameters.iter().filter(|it| it.is_required).map(|it| it.name).collect();
        let schema = json!({"type": "object", "properties": properties, "required": required});
        let annotations = rmcp::model::ToolAnnotations::with_title(self.title)
            .read_only(self.reach.is_read_only())
            .destructive(matches!(
                self.reach,
                Reach::Closing | Reach::Keyboard | Reach::Change | Reach::Disruption
            ))
            .idempotent(!matches!(self.reach, Reach::Keyboard | Reach::Candidate | Reach::Disruption))
            .open_world(!matches!(self.reach, Reach::Nothing | Reach::LabFiles));
        rmcp::model::Tool::new(self.name, self.description, rmcp::model::object(schema))
            .with_title(self.title)
            .with_annotations(annotations)
    }
}
