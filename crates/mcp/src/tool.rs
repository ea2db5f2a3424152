//! What defines a tool.

use netsextant_engine::Request;
use netsextant_model::Error;
use netsextant_model::grant::Role;
use serde_json::{Map, Value, json};

use crate::arguments::{self, BuildRequest, EmptyText};
use crate::parameter::Parameter;

/// `R` is what a call becomes: a request to the engine, or to a backend.
pub struct Tool<R: 'static = Request> {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub reach: Reach,
    /// A `FromArguments`. Its argument struct gives the MCP schema, the subcommand's flags and the reference.
    pub build_request: &'static dyn BuildRequest<R>,
}

/// What a client is told of a tool.
pub struct ToolSpec {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub reach: Reach,
    pub parameters: Vec<Parameter>,
    /// Its text is also given as `structuredContent`, in the form `{"result": TEXT}`.
    pub repeats_text: bool,
}

/// What a tool touches. This sets its role, its annotations, and when it is listed.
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

impl<R> Tool<R> {
    pub fn parameters(&self) -> Vec<Parameter> {
        self.build_request.parameters()
    }

    pub fn spec(&self) -> ToolSpec {
        let Self { name, title, description, reach, .. } = *self;
        ToolSpec { name, title, description, reach, parameters: self.parameters(), repeats_text: false }
    }

    pub(crate) fn parse(&self, given: Map<String, Value>, empty_text: EmptyText) -> Result<R, String> {
        let checked = arguments::check(self.name, &self.parameters(), given, empty_text)?;
        self.build_request.build(checked).map_err(|cause| format!("{}: {cause}", self.name))
    }
}

impl Tool {
    pub fn request(&self, given: Map<String, Value>) -> Result<Request, Error> {
        self.parse(given, EmptyText::Absent).map_err(Error::Argument)
    }
}

impl ToolSpec {
    pub(crate) fn for_mcp(&self) -> rmcp::model::Tool {
        let properties: Map<String, Value> =
            self.parameters.iter().map(|it| (it.name.clone(), it.schema())).collect();
        let required: Vec<&str> =
            self.parameters.iter().filter(|it| it.is_required).map(|it| it.name.as_str()).collect();
        let schema = json!({"type": "object", "properties": properties, "required": required});
        let annotations = rmcp::model::ToolAnnotations::with_title(self.title)
            .read_only(self.reach.is_read_only())
            .destructive(matches!(
                self.reach,
                Reach::Closing | Reach::Keyboard | Reach::Change | Reach::Disruption
            ))
            .idempotent(!matches!(self.reach, Reach::Keyboard | Reach::Candidate | Reach::Disruption))
            .open_world(!matches!(self.reach, Reach::Nothing | Reach::LabFiles));
        let mut tool = rmcp::model::Tool::new(self.name, self.description, rmcp::model::object(schema))
            .with_title(self.title)
            .with_annotations(annotations);
        let result =
            json!({"type": "object", "properties": {"result": {"type": "string"}}, "required": ["result"]});
        tool.output_schema = self.repeats_text.then(|| rmcp::model::object(result).into());
        tool
    }
}

#[cfg(test)]
mod tests {
    use rmcp::model::object;
    use schemars::JsonSchema;
    use serde::Deserialize;

    use super::*;
    use crate::arguments::FromArguments;
    use crate::parameter::{IntegerText, NumberText};

    #[derive(Deserialize, JsonSchema)]
    struct Sample {
        /// Two
        /// lines
        #[serde(rename = "match")]
        text: String,
        #[schemars(extend("enum" = ["a", "b"]))]
        choice: Option<String>,
        #[serde(default)]
        list: Vec<String>,
        count: Option<usize>,
        integer: Option<IntegerText>,
        number: Option<NumberText>,
        #[serde(default)]
        flag: bool,
    }

    const SAMPLE: Tool<Value> = Tool {
        name: "sample",
        title: "",
        description: "",
        reach: Reach::Nothing,
        build_request: &FromArguments(|given: Sample| {
            let (integer, number) = (given.integer.map(String::from), given.number.map(String::from));
            json!({
                "match": given.text, "choice": given.choice, "list": given.list, "count": given.count,
                "integer": integer, "number": number, "flag": given.flag,
            })
        }),
    };

    fn parse_one(name: &str, value: Value, empty_text: EmptyText) -> Result<Value, String> {
        let mut given = json!({"match": "x"});
        given[name] = value;
        SAMPLE.parse(object(given), empty_text).map(|parsed| parsed[name].clone())
    }

    #[test]
    fn the_published_schema_is_flat() {
        let properties = json!({
            "match": {"type": "string", "description": "Two lines"},
            "choice": {"type": "string", "enum": ["a", "b"], "description": ""},
            "list": {"type": "array", "items": {"type": "string"}, "description": ""},
            "count": {"type": "integer", "minimum": 0, "description": ""},
            "integer": {"type": "integer", "description": ""},
            "number": {"type": "number", "description": ""},
            "flag": {"type": "boolean", "description": ""},
        });
        let expected = json!({"type": "object", "properties": properties, "required": ["match"]});
        assert_eq!(json!(SAMPLE.spec().for_mcp().input_schema).to_string(), expected.to_string());
    }

    #[test]
    fn what_a_model_plainly_meant_is_taken() {
        for (name, given, expected) in [
            ("match", json!(7), json!("7")),
            ("choice", json!("C"), json!("C")),
            ("choice", json!(""), Value::Null),
            ("list", Value::Null, json!([])),
            ("list", json!("one"), json!(["one"])),
            ("list", json!(r#"["a", "b"]"#), json!(["a", "b"])),
            ("count", json!(" 3 "), json!(3)),
            ("count", json!(3.0), json!(3)),
            ("integer", json!(-3.0), json!("-3")),
            ("integer", json!(true), json!("true")),
            ("number", json!(0.5), json!("0.5")),
            ("flag", json!("true"), json!(true)),
            ("flag", json!(""), json!(false)),
        ] {
            assert_eq!(parse_one(name, given, EmptyText::Absent), Ok(expected), "{name}");
        }
        assert_eq!(parse_one("choice", json!(""), EmptyText::Kept), Ok(json!("")));
    }

    #[test]
    fn a_refusal_names_the_argument() {
        for (name, given, expected) in [
            ("match", json!(""), "sample needs `match`"),
            ("match", json!([]), "`match` must be a string"),
            ("list", json!([1]), "`list` must be a list of strings"),
            ("count", json!(-1), "`count` must be a whole number, 0 or more"),
            ("flag", json!(1), "`flag` must be true or false"),
            ("text", json!("x"), "sample has no argument `text`"),
        ] {
            let error = parse_one(name, given, EmptyText::Absent).unwrap_err();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
