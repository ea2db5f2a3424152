//! A NETCONF reply: its errors, its warnings, and its data by node.

use netsextant_model::xml::{Element, Malformed};

/// A cluster's commit leaves these unclosed.
const LEFT_OPEN: [&str; 1] = ["routing-engine"];

/// Nothing in it is masked, unless the text was.
pub struct Reply<'a> {
    pub(super) body: Element<'a>,
    /// One means failure, even beside `ok`.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

impl<'a> Reply<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Malformed> {
        Self::parse_with(text, |_, _| {})
    }

    /// The same, as [`Element::parse_with`] does it.
    pub(super) fn parse_with(
        text: &'a str,
        mut on_end: impl FnMut(&mut Element<'a>, &[Element<'a>]),
    ) -> Result<Self, Malformed> {
        let mut body = Element::parse_with(text, &LEFT_OPEN, &mut on_end)?;
        if let [only] = &mut body.children[..]
            && only.name == "rpc-reply"
        {
            body = std::mem::take(only);
        }
        let (mut errors, mut warnings) = (Vec::new(), Vec::new());
        for element in body.descendants() {
            match is_error(element) {
                Some(true) => errors.push(words(element)),
                Some(false) => warnings.push(words(element)),
                None => {}
            }
        }
        if !body.text().starts_with('{') {
            errors.extend(
                body.text().lines().filter_map(|line| Some(line.split_once("error:")?.1.trim().into())),
            );
        }
        errors.dedup();
        warnings.dedup();
        Ok(Self { body, errors, warnings })
    }

    /// Each root of data, with its node's name if the reply is by node.
    pub fn data(&self) -> Vec<(Option<&str>, &Element<'a>)> {
        let is_data = |it: &&Element| is_error(it).is_none() && !matches!(it.name, "ok" | "cli" | "re-name");
        let mut data = Vec::new();
        for root in self.body.children.iter().filter(is_data) {
            if root.name != "multi-routing-engine-results" {
                data.push((None, root));
                continue;
            }
            for item in root.children.iter().filter(is_data) {
                let node = Some(item.value("re-name"));
                data.extend(item.children.iter().filter(is_data).map(|root| (node, root)));
            }
        }
        data
    }

    /// Nodes that are named, with no data.
    pub(super) fn silent_nodes(&self) -> Vec<&str> {
        let items = self.body.children.iter().flat_map(|root| &root.children);
        let nodes = items.filter(|it| it.name == "multi-routing-engine-item").map(|it| it.value("re-name"));
        let data = self.data();
        nodes.filter(|name| data.iter().all(|(node, _)| *node != Some(name))).collect()
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.body.all(name).next().is_some()
    }
}

/// By its name alone, for an element that has not been read to its end.
pub(super) fn may_be_an_error(element: &Element) -> bool {
    matches!(element.name, "rpc-error" | "error" | "warning")
}

/// None if it is neither an error nor a warning.
pub(super) fn is_error(element: &Element) -> Option<bool> {
    match element.name {
        "rpc-error" => Some(element.value("error-severity") != "warning"),
        "error" | "warning" if element.child("message").is_some() => Some(element.name == "error"),
        _ => None,
    }
}

/// The place and the statement each have a line, as in a diff, so that the masking rules can read them.
fn words(problem: &Element) -> String {
    let found = |names: [&str; 2]| {
        problem
            .descendants()
            .find(|it| names.contains(&it.name))
            .map(Element::text)
            .filter(|it| !it.is_empty())
    };
    let message =
        found(["error-message", "message"]).or(found(["error-tag", ""])).unwrap_or("no reason given");
    let message = message.trim_start_matches("error: ").split_whitespace().collect::<Vec<_>>().join(" ");
    let place = found(["error-path", "edit-path"]).map(|path| format!("{path}\n")).unwrap_or_default();
    let word = found(["bad-element", "statement"]).map(|word| format!("{word}\n- ")).unwrap_or_default();
    format!("{place}{word}{message}")
}
