//! A CLI read, carried over NETCONF.

use netsextant_model::xml::{Element, Tag};
use netsextant_redact::Masked;

use super::reads::RUNNING_CONFIG;
use super::{Reply, layout};
use crate::Read;

const TEXT_ELEMENTS: [&str; 4] =
    ["output", "configuration-output", "configuration-text", "configuration-set"];

pub struct Request {
    pub tag: Tag,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    /// Old releases know no `set` format.
    SetLines,
    Text,
    Json,
    Xml,
    /// A request for text may fail with an empty reply, and XML then tells why.
    XmlAsOutline,
}

/// To be tried in turn, until one gives an output.
pub fn requests(read: &Read) -> Vec<Request> {
    let command = |line: &str, format, form| Request {
        tag: Tag::new("command").attribute("format", format).text(line),
        form,
    };
    let line = read.wire();
    if line == RUNNING_CONFIG {
        // The default is the candidate.
        let tag = Tag::new("get-configuration").attribute("database", "committed").attribute("format", "set");
        vec![Request { tag, form: Form::SetLines }, command(line, "text", Form::Text)]
    } else if line.contains(" | display xml") {
        vec![command(&line.replace(" | display xml", ""), "xml", Form::Xml)]
    } else if line.contains(" | display json") {
        let line = line.replace(" | display json", "");
        vec![command(&line, "json", Form::Json), command(&line, "xml", Form::Xml)]
    } else {
        vec![command(line, "text", Form::Text), command(line, "xml", Form::XmlAsOutline)]
    }
}

/// What a reply comes to. Neither text is masked.
pub enum Output {
    Text(String),
    /// Data that is still XML, for [`outline`] once it is masked.
    Xml(String),
    Refused(String),
}

impl Request {
    /// None if the next request may do better.
    pub fn output(&self, raw: &str) -> Option<Output> {
        let reply = match Reply::parse(raw) {
            Ok(reply) => reply,
            Err(malformed) => return Some(Output::Refused(malformed.to_string())),
        };
        if !reply.errors.is_empty() {
            return (!matches!(self.form, Form::SetLines)).then(|| Output::Refused(reply.errors.join("; ")));
        }
        let warned = |text: String| {
            Output::Text(
                reply.warnings.iter().map(|it| format!("warning: {it}\n")).collect::<String>() + &text,
            )
        };
        match self.form {
            Form::Xml => Some(Output::Text(raw.trim().into())),
            Form::Json => {
                let text = reply.body.text();
                let text =
                    text.strip_prefix("{}").filter(|rest| !rest.is_empty()).unwrap_or(text).trim_start();
                text.starts_with('{')
                    .then(|| Output::Text(text.into()))
                    .or_else(|| text_of(&reply).map(warned))
            }
            Form::Text | Form::SetLines => text_of(&reply).map(warned),
            Form::XmlAsOutline if reply.data().is_empty() => Some(warned(reply.body.text().into())),
            Form::XmlAsOutline => Some(Output::Xml(raw.into())),
        }
    }
}

/// XML as indented text.
pub fn outline(xml: &Masked) -> Masked {
    xml.rendered(&layout::OUTLINE, layout::Layout::render).0
}

fn text_of(reply: &Reply) -> Option<String> {
    let mut texts = Vec::new();
    for (node, root) in reply.data() {
        let holders =
            [root].into_iter().chain(root.descendants()).filter(|it| TEXT_ELEMENTS.contains(&it.name));
        for text in holders.map(Element::untrimmed_text) {
            let heading = node.map(|node| format!("{node}:\n")).unwrap_or_default();
            texts.push(heading + text.trim_start_matches(['\r', '\n']).trim_end());
        }
    }
    (!texts.is_empty()).then(|| texts.join("\n"))
}
