//! The playbooks of `skills/`, as files and as MCP prompts.

use netsextant_model::names::{did_you_mean, excerpt};
use rmcp::ErrorData;
use rmcp::model::{GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};

const FILES: &[&str] = &include!(concat!(env!("OUT_DIR"), "/playbooks.rs"));
const MOST_ARGUMENT_CHARS: usize = 2000;
/// Each with its description, and the words that introduce it to the assistant.
const ARGUMENTS: [(&str, &str, &str); 2] = [
    ("target", "The devices: a name, a group, a glob, or `all`", "TARGET is"),
    ("details", "What is wrong or wanted, such as an address or a peer", "The user adds"),
];

pub struct Playbook {
    pub name: &'static str,
    pub description: &'static str,
    /// The whole of its SKILL.md.
    pub file: &'static str,
    body: &'static str,
}

pub fn playbooks() -> impl Iterator<Item = Playbook> {
    FILES.iter().filter_map(|file| {
        let (head, body) = file.strip_prefix("---")?.split_once("\n---")?;
        let field = |key| head.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
        Some(Playbook { name: field("name:")?, description: field("description:")?, file, body: body.trim() })
    })
}

impl Playbook {
    pub fn named(name: &str) -> Result<Self, String> {
        playbooks().find(|playbook| playbook.name == name).ok_or_else(|| {
            format!(
                "there is no playbook `{}`{}",
                excerpt(name, 60),
                did_you_mean(name, playbooks().map(|it| it.name))
            )
        })
    }

    pub(crate) fn for_mcp(&self) -> Prompt {
        let argument = |(name, description, _)| {
            PromptArgument::new(name).with_description(description).with_required(false)
        };
        let prompt = Prompt::new(self.name, Some(self.description), Some(ARGUMENTS.map(argument).into()));
        prompt.with_title(self.body.lines().next().unwrap_or_default().trim_start_matches("# "))
    }
}

pub(crate) fn prompt(request: &GetPromptRequestParams) -> Result<GetPromptResult, ErrorData> {
    let wrong = |cause: String| ErrorData::invalid_params(cause, None);
    let playbook = Playbook::named(&request.name).map_err(wrong)?;
    let mut text = format!(
        "Follow this playbook with netsextant's tools. Put real values in place of words in capitals. Where it names \
         another playbook, the user can pick that prompt.\n\n{}\n",
        playbook.body
    );
    for (name, value) in request.arguments.iter().flatten() {
        let known = ARGUMENTS.iter().find(|(known, ..)| known == name);
        let (.., lead) =
            known.ok_or_else(|| wrong(format!("there is no argument `{}`", excerpt(name, 60))))?;
        let value = value.as_str().filter(|value| value.chars().count() <= MOST_ARGUMENT_CHARS);
        let value = value
            .ok_or_else(|| wrong(format!("`{name}` takes text of up to {MOST_ARGUMENT_CHARS} characters")))?;
        if !value.trim().is_empty() {
            text += &format!("\n{lead}: {}", value.trim());
        }
    }
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
        .with_description(playbook.description))
}
