//! Secrets in XML. The document is walked, not parsed: devices send XML that is not well formed,
//! and it must be masked all the same.

use super::context::Context;
use super::escaped::Unescaped;
use super::fields::Field;
use super::labels::is_status;
use super::scanner::{Found, Scanner};

const MOST_DEPTH: usize = 256;

/// Scans the document that starts at `start`, if one does, and says where it ends.
pub fn scan(
    scanner: &Scanner,
    text: &str,
    start: usize,
    context: Context,
    depth: usize,
    found: &mut Vec<Found>,
) -> Option<usize> {
    let start = start + text[start..].strip_prefix('\u{feff}').map_or(0, |_| '\u{feff}'.len_utf8());
    let opening = text[start..].strip_prefix('<')?;
    let is_element = opening.starts_with(|c: char| c.is_ascii_alphabetic())
        && (name(opening) == "rpc-reply" || opening.contains(&format!("</{}>", name(opening))));
    if !is_element && !opening.starts_with("?xml") {
        return None;
    }
    let root = Field::root(context);
    let mut open: Vec<(&str, Field)> = Vec::new();
    let mut at = start;
    while at < text.len() {
        let rest = &text[at..];
        let field = open.last().map_or(&root, |(_, field)| field);
        let mut value = |value: Unescaped, field: &Field| {
            if field.is_secret() && !is_status(value.text()) {
                found.push(value.whole());
            } else if !value.text().trim().is_empty() {
                found.extend(scanner.nested(&value, field.context, depth));
            }
        };
        let until = |end: &str| at + rest.find(end).unwrap_or(rest.len());
        if !rest.starts_with('<') {
            value(Unescaped::xml(text, at..until("<")), field);
            at = until("<");
        } else if let Some((begin, end)) =
            [("<![CDATA[", "]]>"), ("<!--", "-->")].iter().find(|p| rest.starts_with(p.0))
        {
            let inner = at + begin.len()..until(end).max(at + begin.len());
            value(Unescaped::verbatim(text, inner.clone()), if *end == "-->" { &root } else { field });
            at = inner.end + end.len();
        } else {
            let tag = &text[at + 1..until(">")];
            if let Some(closed) = tag.strip_prefix('/') {
                // Closing an outer element closes those that the device left open within it.
                open.truncate(
                    open.iter().rposition(|(name, _)| *name == closed.trim()).unwrap_or(open.len()),
                );
                if open.is_empty() {
                    return Some((at + tag.len() + 2).min(text.len()));
                }
            } else if !tag.starts_with(['?', '!']) {
                let element = field.child(name(tag));
                let mut offset = at + 1;
                let mut parts = tag.split('"');
                while let (Some(before), Some(quoted)) = (parts.next(), parts.next()) {
                    let attribute =
                        before.trim_end_matches(['=', ' ']).rsplit(' ').next().unwrap_or_default();
                    offset += before.len() + 1;
                    value(Unescaped::xml(text, offset..offset + quoted.len()), &root.child(attribute));
                    offset += quoted.len() + 1;
                }
                if !tag.ends_with('/') && open.len() < MOST_DEPTH {
                    open.push((name(tag), element));
                }
            }
            at += tag.len() + 2;
        }
    }
    Some(text.len())
}

fn name(tag: &str) -> &str {
    tag.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next().unwrap_or_default()
}
