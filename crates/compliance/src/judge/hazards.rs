//! Why lines that would mend a rule are not offered all the same.

use netsextant_inventory::Host;
use netsextant_model::device::Transport;
use netsextant_platforms::Profile;
use netsextant_platforms::change::Lines;
use netsextant_platforms::configuration::Configuration;
use netsextant_redact::MASK_START;

use super::Deviation;
use super::block::quoted;
use crate::matcher::NEGATION;

pub struct JudgedDevice<'a> {
    pub host: &'a Host,
    pub profile: &'a Profile,
    pub configuration: Option<&'a Configuration>,
    /// The rule names no platform, and is for devices of several.
    pub rule_spans_platforms: bool,
}

impl JudgedDevice<'_> {
    pub(super) fn objection_to<'d>(
        &self,
        lines: &[String],
        mut deviations: impl Iterator<Item = &'d Deviation>,
    ) -> Option<String> {
        let is_of_telnet = |text: &str| text.contains("telnet") || text.contains("transport input");
        if lines.is_empty() {
            return None;
        } else if lines.iter().any(|line| line.contains(MASK_START)) {
            return Some("a line holds a secret, which a person has to type".into());
        } else if lines.iter().any(|line| line.contains("{{") || line.contains("{%")) {
            return Some("a line holds `{{`, which a rollout would take for a variable".into());
        } else if self.is_reached_by_telnet()
            && (lines.iter().any(|line| is_of_telnet(line))
                || deviations
                    .any(|it| is_of_telnet(&it.what) || it.place.as_deref().is_some_and(is_of_telnet)))
        {
            return Some(
                "netsextant reaches it by Telnet, so first set up SSH and change its `transport`".into(),
            );
        } else if let Some(word) = self.unknown_first_word(lines) {
            let word = quoted(word);
            return Some(format!(
                "it may not know {word}, with which none of its lines starts; give the rule a `platform`"
            ));
        } else if let Some(account) =
            self.own_account().filter(|it| lines.iter().any(|line| removes(line, it)))
        {
            return Some(format!(
                "netsextant logs in as {}, so first give it another account",
                quoted(account)
            ));
        } else if lines.iter().any(|line| turns_ssh_off(line)) {
            return Some(
                "removing that `transport input` would also turn off SSH; give the rule a `fix`".into(),
            );
        } else if let Some(name) = self.configuration.and_then(|it| it.undefined_in(lines)) {
            return Some(format!("first define {}, which the lines would name", quoted(name)));
        } else if let Some(name) = self.configuration.and_then(|it| it.removed_while_in_use(lines)) {
            return Some(format!("other lines still name {}", quoted(name)));
        }
        let method = self.profile.change.as_ref()?.method;
        Lines::check(method, lines).err().map(|cause| format!("a change would refuse the lines, as {cause}"))
    }

    fn is_reached_by_telnet(&self) -> bool {
        let device = self.host.device.as_ref();
        device.is_ok_and(|it| it.transport == Transport::Telnet && it.endpoint.behind_console.is_none())
    }

    fn own_account(&self) -> Option<&str> {
        let endpoint = &self.host.device.as_ref().ok()?.endpoint;
        let username = endpoint.behind_console.as_ref().map_or(&endpoint.username, |login| &login.username);
        username.as_ref().map(|it| it.as_str())
    }

    fn unknown_first_word<'l>(&self, lines: &'l [String]) -> Option<&'l str> {
        fn keyword(line: &str) -> Option<&str> {
            line.split(' ').find(|word| ![NEGATION, "set", "delete", "insert"].contains(word))
        }
        let outline = &self.configuration.filter(|_| self.rule_spans_platforms)?.outline;
        let is_known = |word: &&str| {
            outline.top_level.iter().any(|it| keyword(&outline.statements[*it].text) == Some(word))
        };
        let top_level = lines.iter().filter(|line| !line.starts_with(' ') && *line != "exit");
        top_level.filter_map(|line| keyword(line)).find(|word| !is_known(word))
    }
}

fn turns_ssh_off(line: &str) -> bool {
    let protocols = line.trim().strip_prefix("no transport input ");
    protocols.is_some_and(|it| it.split(' ').any(|protocol| ["ssh", "all"].contains(&protocol)))
}

fn removes(line: &str, account: &str) -> bool {
    let rest = line.strip_prefix("no username ").or(line.strip_prefix("delete system login user "));
    rest.and_then(|it| it.split(' ').next()) == Some(account)
}
