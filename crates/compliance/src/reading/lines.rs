//! A rule's configuration lines: as a list, as a block of text, or as headings with lists under them.

use netsextant_inventory::yaml::{Node, Value};
use netsextant_inventory::{ConfigError, Place, keys, pasted};
use netsextant_model::outline::indent;
use netsextant_platforms::configuration::{as_a_member_of, each_vlan, is_a_statement, with_single_spaces};

use super::{MOST_LINES, MOST_PATTERNS, Reader, secrets};
use crate::lines::RuleLine;
use crate::matcher::Purpose;

const MOST_DEPTH: usize = 16;
const MOST_LINE_BYTES: usize = 2000;
/// Further in than any line of a list's item is indented.
const UNDER_A_HEADING: usize = 1 << 16;

struct Written {
    indentation: usize,
    text: String,
    place: Place,
}

impl Reader<'_> {
    /// Empty where `parent` lacks the key.
    pub(super) fn lines_under(
        &mut self,
        parent: &Node,
        key: &str,
        purpose: Purpose,
    ) -> Result<Vec<RuleLine>, ConfigError> {
        let Some(node) = parent.entry(key) else { return Ok(Vec::new()) };
        let mut written = Vec::new();
        self.gather(key, node, 0, &mut written)?;
        let is_an_empty_list = matches!(&node.value, Value::List(items) if items.is_empty());
        if written.is_empty() && !(key == "exactly" && is_an_empty_list) {
            return Err(node.place.error(format!("`{key}` holds no line")));
        }
        let mut rest = &written[..];
        self.nested(&mut rest, None, &mut Vec::new(), purpose)
    }

    fn gather(
        &mut self,
        key: &str,
        node: &Node,
        indentation: usize,
        all: &mut Vec<Written>,
    ) -> Result<(), ConfigError> {
        for item in node.items() {
            let Value::Map(headings) = &item.value else {
                let text = keys::text(key, item)?;
                self.refuse_what_yaml_altered(item, text)?;
                let is_a_block = self.source_line(&item.place).contains('|') && text.contains('\n');
                for (number, line) in text.lines().enumerate() {
                    let line_number = item.place.line + if is_a_block { number + 1 } else { 0 };
                    self.take(line, indentation, Place { line: line_number, ..item.place.clone() }, all)?;
                }
                continue;
            };
            for (heading, under) in headings.iter() {
                let is_a_block = under.as_text().is_some_and(|text| text.contains('\n'));
                if !is_a_block && !matches!(under.value, Value::List(_) | Value::Map(_)) {
                    return Err(under
                        .place
                        .error("YAML took a `:` in this line for its own; put the line in quotes"));
                }
                self.take(heading, indentation, under.place.clone(), all)?;
                self.gather(key, under, indentation + UNDER_A_HEADING, all)?;
            }
        }
        Ok(())
    }

    fn source_line(&self, place: &Place) -> &str {
        self.source_lines.get(place.line.wrapping_sub(1)).copied().unwrap_or_default()
    }

    fn refuse_what_yaml_altered(&self, node: &Node, text: &str) -> Result<(), ConfigError> {
        let source = self.source_line(&node.place);
        let after = source.split_once(text).map(|(_, after)| after);
        let is_cut = after
            .and_then(|it| it.strip_prefix(" #"))
            .is_some_and(|it| it.starts_with(char::is_alphanumeric));
        let is_joined = || after.is_none() && !self.text.contains(text);
        if source.trim_end().trim_end_matches(['-', '+']).ends_with(" >") || (node.is_plain && is_joined()) {
            Err(node
                .place
                .error("YAML joins these lines into one; write `|` after the key, or `-` before each"))
        } else if node.is_plain && is_cut {
            Err(node.place.error(
                "YAML takes the `#` here for a comment; put the line in quotes, or a space after the `#`",
            ))
        } else {
            Ok(())
        }
    }

    fn take(
        &mut self,
        line: &str,
        indentation: usize,
        place: Place,
        all: &mut Vec<Written>,
    ) -> Result<(), ConfigError> {
        self.lines += 1;
        self.patterns += usize::from(line.trim_start().starts_with('^'));
        if self.lines > MOST_LINES || self.patterns > MOST_PATTERNS {
            return Err(place
                .error(format!("a standard has at most {MOST_LINES} lines, and {MOST_PATTERNS} patterns")));
        } else if line.len() > MOST_LINE_BYTES {
            return Err(place.error(format!("this line is longer than {MOST_LINE_BYTES} bytes")));
        } else if let Some(trace) = pasted::trace_in(line) {
            return Err(
                place.error(format!("this line holds {trace}, as pasted text often does; type it anew"))
            );
        } else if line.contains(|c: char| c.is_control() && c != '\t') {
            return Err(place.error("YAML took a `\\` here for its own; put the line in single quotes"));
        } else if is_a_statement(line) {
            all.push(Written {
                indentation: indentation + indent(line),
                text: with_single_spaces(line),
                place,
            });
        }
        Ok(())
    }

    /// Takes the lines that are indented further than `outer` off the start of `rest`.
    fn nested<'w>(
        &mut self,
        rest: &mut &'w [Written],
        outer: Option<usize>,
        headings: &mut Vec<&'w str>,
        purpose: Purpose,
    ) -> Result<Vec<RuleLine>, ConfigError> {
        let mut lines = Vec::new();
        while let Some((written, further)) = rest.split_first().filter(|(it, _)| Some(it.indentation) > outer)
        {
            *rest = further;
            let wrong = |cause: String| written.place.error(format!("this line {cause}"));
            if headings.len() == MOST_DEPTH {
                return Err(wrong(format!("stands more than {MOST_DEPTH} blocks deep")));
            }
            let text =
                headings.last().map_or(&*written.text, |heading| as_a_member_of(heading, &written.text));
            if !self.is_trusted
                && let Some(cause) = objection(headings, text, purpose)
            {
                return Err(wrong(cause.into()));
            }
            // A device's list of VLANs is compared one VLAN at a time.
            let forms = each_vlan(text).filter(|_| headings.is_empty()).unwrap_or_else(|| vec![text.into()]);
            let under = further.iter().take_while(|it| it.indentation > written.indentation).count();
            self.lines += forms.len().saturating_sub(1) * (1 + under);
            if self.lines > MOST_LINES {
                return Err(wrong(format!(
                    "brings the standard past {MOST_LINES} lines, with one for each VLAN"
                )));
            }
            headings.push(text);
            for form in forms {
                let mut line = RuleLine::new(&form, purpose).map_err(wrong)?;
                *rest = further;
                line.children = self.nested(rest, Some(written.indentation), headings, purpose)?;
                lines.push(line);
            }
            headings.pop();
        }
        Ok(lines)
    }
}

/// Why a line would never fit what its author meant it to.
fn objection(headings: &[&str], line: &str, purpose: Purpose) -> Option<&'static str> {
    let is_a_pattern = line.starts_with('^');
    if !is_a_pattern && purpose == Purpose::Selects && looks_like_a_pattern(line) {
        Some(
            "looks like a regular expression; start it with `^` if it is one, and write `*` for any words if not",
        )
    } else if !is_a_pattern && purpose == Purpose::States && line.split(' ').any(is_an_address_with_a_glob) {
        Some(
            "has a `*` within an address, where it is only a star; write a regular expression, which starts with `^`",
        )
    } else if !is_a_pattern && headings.is_empty() && line.ends_with(" {") {
        Some("opens a block in braces, and Junos is compared by its `set` lines; write those")
    } else if !is_a_pattern && line.contains(" [ ") && line.ends_with(" ]") {
        Some("has a list in brackets, and Junos shows one `set` line for each item; write it so")
    } else if line.starts_with("banner ")
        && line.split(' ').count() > 2
        && !is_a_pattern
        && !line.ends_with('*')
    {
        Some(
            "has a banner's delimiter; write only `banner motd` or the like, with the text indented under it",
        )
    } else {
        secrets::objection(headings, line, purpose)
    }
}

/// `10.9.0.*`, but not the AS path `65001.*`.
fn is_an_address_with_a_glob(word: &str) -> bool {
    word.contains('*') && word.matches('.').count() > 1 && is_like_an_address(word)
}

fn is_like_an_address(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_digit() || "./*".contains(c))
}

pub(super) fn looks_like_a_pattern(text: &str) -> bool {
    // `10.9.*` is an address with a glob.
    text.split(' ').any(|word| word.contains(".*") && !is_like_an_address(word))
        || [".+", r"\d", r"\s", r"\S", r"\w", r"\b", r"\.", "[0-9", "[a-z"].iter().any(|it| text.contains(it))
        || text.ends_with('$')
        || (text.contains('(') && text.contains('|'))
        || (text.starts_with('/') && text.ends_with('/'))
}
