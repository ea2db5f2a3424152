//! The named reads of one Junos device.

use std::sync::Arc;

use netsextant_access::AuditedCall;
use netsextant_access::runtime::block_if_large;
use netsextant_inventory::Host;
use netsextant_model::Error;
use netsextant_model::device::Transport;
use netsextant_model::failure::Failure;
use netsextant_model::names::excerpt;
use netsextant_platforms::junos::{Layout, Part, Question};
use netsextant_platforms::profile;
use serde_json::json;

use super::Job;
use super::ask_each::TextAnswer;
use crate::Reply;
use crate::answer::Section;

impl Job<'_> {
    pub(super) async fn junos(&self, device: &str, question: &Question) -> Result<Reply, Error> {
        let host = self.host(device)?;
        if let Some(other) = host.platform.filter(|&platform| !profile(platform).speaks(Transport::Netconf)) {
            return Err(Error::Argument(format!(
                "{} is for Junos, and {} is {other}",
                question.tool(),
                host.name
            )));
        }
        let parts = Arc::new(question.parts().map_err(Error::Argument)?);
        let sections = parts.iter().map(|part| Section::outputs(part.title.map(String::from), "")).collect();
        let wants_rows = self.wants_rows();
        Ok(self
            .ask_each(vec![host], sections, move |audited, host| {
                ask(audited, host, parts.clone(), wants_rows)
            })
            .await)
    }
}

async fn ask(
    audited: AuditedCall,
    host: Arc<Host>,
    parts: Arc<Vec<Part>>,
    wants_rows: bool,
) -> Result<TextAnswer, Failure> {
    let (mut session, mut answer) = (audited.read_session(&host).await?, TextAnswer::default());
    for (section, part) in parts.iter().enumerate() {
        let about = part.title.map(|title| format!("{title}: ")).unwrap_or_default();
        let xml = match session.read(&part.read).await {
            Ok(xml) => xml,
            Err(failure) if session.is_lost() => {
                answer.failures.push(failure);
                break;
            }
            Err(failure) => {
                answer.failures.push(Failure { cause: format!("{about}{}", failure.cause), ..failure });
                continue;
            }
        };
        // Masked first: a field's name tells a secret better than a table's cell does.
        let (text, caveats) =
            block_if_large(xml.as_str().len(), || xml.rendered(part.layout, Layout::render));
        let failure = |words: &String| {
            let step = if words.contains("syntax error") {
                "this model or release may lack the feature, or a value is not one that it knows"
            } else if words.contains("routing subsystem") {
                "on a cluster, ask the node that is primary for redundancy group 0"
            } else {
                "check that it has this feature turned on, and that the account may see it"
            };
            Failure::new(format!("{about}{}", excerpt(words, 300)), step)
        };
        answer.failures.extend(caveats.errors.iter().take(5).map(failure));
        answer
            .notes
            .extend(caveats.notes.iter().take(5).map(|note| format!("{about}{}", excerpt(note, 300))));
        if !text.as_str().is_empty() {
            answer.rows.extend(
                wants_rows.then(|| json!({"device": host.name, "command": part.read.wire(), "output": text})),
            );
            answer.outputs.push((section, text));
        }
    }
    Ok(answer)
}
