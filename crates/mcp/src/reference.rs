//! The reference page of the tools, made from their definitions.

use netsextant_model::settings::Toolset;

use crate::parameter::{Kind, Parameter};
use crate::tool::ToolSpec;

const OPENING: &str = "# Tool reference

Made by `netsextant generate tool-reference`, in the words that the model is given. A tool is listed only where its
source and its permission are there. The role is what a [team's token](../guides/team.md#tokens) needs.";

pub fn tool_reference(specs_of: fn(Toolset) -> Vec<ToolSpec>) -> String {
    let (mut parts, mut told) = (vec![OPENING.to_owned()], Vec::new());
    for (name, toolset) in Toolset::CHOICES {
        let (shared, own): (Vec<ToolSpec>, _) =
            specs_of(toolset).into_iter().partition(|tool| told.contains(&tool.name));
        parts.push(format!("## The `{name}` toolset"));
        let links: Vec<String> = shared.iter().map(|tool| format!("[`{0}`](#{0})", tool.name)).collect();
        parts.extend((!links.is_empty()).then(|| format!("It also has {}.", links.join(", "))));
        parts.extend(own.iter().map(section));
        told.extend(own.iter().map(|tool| tool.name));
    }
    parts.join("\n\n")
}

fn section(tool: &ToolSpec) -> String {
    let role = tool.reach.role().name();
    let mut text = format!("### {}\n\n{} Role: `{role}`.", tool.name, escaped(tool.description));
    if !tool.parameters.is_empty() {
        text += "\n\n| Argument | Type | Meaning |\n|---|---|---|";
        text.extend(tool.parameters.iter().map(row));
    }
    text
}

fn row(parameter: &Parameter) -> String {
    let kind = match &parameter.kind {
        Kind::Text => "text".into(),
        Kind::OneOf(choices) => format!("`{}`", choices.join("`, `")),
        Kind::TextList => "list of texts".into(),
        Kind::Count | Kind::Integer => "integer".into(),
        Kind::Number => "number".into(),
        Kind::Flag => "true or false".into(),
    };
    let need = if parameter.is_required { "" } else { "; optional" };
    format!(
        "\n| `{}` | {kind}{need} | {} |",
        parameter.name,
        escaped(&parameter.description).replace('|', "\\|")
    )
}

/// Outside code spans, a glob's `*` or a placeholder's `<` would be taken for markup.
fn escaped(text: &str) -> String {
    let escape = |(place, part): (usize, &str)| match place % 2 {
        0 => part.replace('*', "\\*").replace('<', "\\<"),
        _ => part.to_owned(),
    };
    text.split('`').enumerate().map(escape).collect::<Vec<_>>().join("`")
}
