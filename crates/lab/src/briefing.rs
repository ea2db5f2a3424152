//! What an assistant is told of the lab, read from the committed files at each call, and masked.

use netsextant_engine::{Call, Engine};
use netsextant_inventory::lab::{Kind, Root};
use netsextant_model::names::{did_you_mean, excerpt};
use serde_json::{Value, json};

use crate::{login_secrets, message};

pub fn active_topology(engine: &Engine, call: &Call, root: &Root) -> Result<Value, String> {
    let (name, topology) = root.active(Kind::Topology).map_err(message)?;
    let content = json!({"active_topology": name, "topology": topology.to_json()});
    engine.mask_lab_files(call, "get_active_topology", &content, &login_secrets(root)?).map_err(message)
}

pub fn execution_instructions(
    engine: &Engine,
    call: &Call,
    root: &Root,
    scenarios: &[String],
    references: &[String],
) -> Result<Value, String> {
    let settings = root.settings().map_err(message)?.tree;
    let (name, scenario) = root.active(Kind::Scenario).map_err(message)?;
    let selected: Vec<String> = Kind::Reference.selected(&settings).into_iter().map(String::from).collect();
    let content = json!({
        "principles": root.principles().map_err(message)?.to_json(),
        "scenario": {"name": name, "content": scenario.to_json()},
        "references": contents(root, Kind::Reference, &selected)?,
        "available_scenarios": catalogue(root, Kind::Scenario),
        "available_references": catalogue(root, Kind::Reference),
        "inspected_scenarios": contents(root, Kind::Scenario, scenarios)?,
        "inspected_references": contents(root, Kind::Reference, references)?,
    });
    engine
        .mask_lab_files(call, "get_execution_instructions", &content, &login_secrets(root)?)
        .map_err(message)
}

fn contents(root: &Root, kind: Kind, names: &[String]) -> Result<Value, String> {
    let known = root.names(kind);
    let content = |name: &String| {
        if !known.contains(name) {
            let hint = did_you_mean(name, known.iter().map(String::as_str));
            return Err(format!("{} '{}' does not exist{hint}", kind.word(), excerpt(name, 60)));
        }
        Ok(json!({"name": name, "content": root.definition(kind, name).map_err(message)?.to_json()}))
    };
    names.iter().map(content).collect()
}

/// A file that can't be read is listed all the same: inspecting it says why.
fn catalogue(root: &Root, kind: Kind) -> Value {
    let entry = |name: String| {
        let tree = root.definition(kind, &name).unwrap_or_default();
        json!({"name": name, "description": tree.text("description").map(str::trim)})
    };
    let mut names = root.names(kind);
    names.sort();
    names.into_iter().map(entry).collect()
}
