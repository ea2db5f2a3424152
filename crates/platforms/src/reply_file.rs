//! One command and its reply as a plain file. `netsextant record` writes replies in this form, and a parser case is
//! one of them.
//!
//! ```text
//! # command: show ip arp
//!
//! Protocol  Address    Age (min)  Hardware Addr   Type  Interface
//! Internet  10.0.0.2           4  5254.0012.3456  ARPA  GigabitEthernet1
//! # end
//! ```
//!
//! The last line tells a whole reply from one that was cut short, since part of a table passes for all of it. Where
//! the device gave no answer, the header has `# refused:` with its words, or `# failed:` with the cause.

use std::fmt;

use netsextant_model::failure::{Failure, FailureKind};

use serde_json::Value;

const END: &str = "# end";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplyFile {
    pub command: String,
    pub reply: Result<String, Failure>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("its last line is not `{END}`, so it may have been cut short")]
    CutShort,
    #[error("it does not start with a `# command:` line")]
    NoCommand,
    // The line itself is not shown, since nothing has masked it.
    #[error("line {0} is no part of a header; an empty line must stand between the header and the reply")]
    Header(usize),
}

impl ReplyFile {
    pub fn parse(text: &str) -> Result<Self, Damage> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if !text.starts_with("# command:") {
            return Err(Damage::NoCommand);
        }
        let text = text.trim_end().strip_suffix(END).filter(|rest| rest.ends_with('\n'));
        let text = text.ok_or(Damage::CutShort)?;

        let header_bytes =
            text.split_inclusive('\n').take_while(|line| !line.trim().is_empty()).map(str::len).sum();
        let (header, rest) = text.split_at(header_bytes);
        let body = rest.split_once('\n').map_or("", |(_, body)| body);

        let (mut command, mut refusal, mut cause, mut next_step) = (vec![], vec![], vec![], vec![]);
        let mut kind = FailureKind::Other;
        for (line, number) in header.lines().zip(1..) {
            let damage = || Damage::Header(number);
            let (key, value) = line.split_once(':').ok_or_else(damage)?;
            let value = value.strip_prefix(' ').unwrap_or(value);
            match key {
                "# command" => command.push(value.trim_end()),
                "# refused" => refusal.push(value),
                "# failed" => cause.push(value),
                "# next step" => next_step.push(value),
                "# kind" => kind = serde_json::from_value(value.into()).map_err(|_| damage())?,
                _ => return Err(damage()),
            }
        }
        let next_step = next_step.join("\n");
        let reply = if !refusal.is_empty() {
            Err(Failure::refused(refusal.join("\n"), next_step))
        } else if !cause.is_empty() {
            Err(Failure::of(kind, cause.join("\n"), next_step))
        } else {
            Ok(body.strip_suffix('\n').unwrap_or(body).to_owned())
        };
        Ok(Self { command: command.join("\n"), reply })
    }
}

impl fmt::Display for ReplyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_field(f, "command", &self.command)?;
        match &self.reply {
            Ok(text) => write!(f, "\n{text}\n")?,
            Err(Failure { refusal: Some(words), next_step, .. }) => {
                write_field(f, "refused", words)?;
                write_field(f, "next step", next_step)?;
            }
            Err(Failure { cause, kind, next_step, .. }) => {
                write_field(f, "failed", cause)?;
                if let Ok(Value::String(kind)) = serde_json::to_value(kind) {
                    write_field(f, "kind", &kind)?;
                }
                write_field(f, "next step", next_step)?;
            }
        }
        writeln!(f, "{END}")
    }
}

/// A value of several lines repeats its key.
fn write_field(f: &mut fmt::Formatter<'_>, key: &str, value: &str) -> fmt::Result {
    value.split('\n').try_for_each(|line| writeln!(f, "# {key}: {line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(reply: Result<&str, Failure>) -> ReplyFile {
        ReplyFile { command: "show a\nshow b".into(), reply: reply.map(String::from) }
    }

    #[test]
    fn what_is_written_is_read_back_even_after_an_editor_on_windows() {
        let files = [
            file(Ok("")),
            file(Ok("\n\none\n\ntwo\n")),
            file(Ok("# refused: not ours\n# end\nmore")),
            file(Err(Failure::refused("% Invalid input".into(), "check it"))),
            file(Err(Failure::of(FailureKind::TimedOut, "timed out", ""))),
        ];
        for file in files {
            let saved = format!("\u{feff}{}\r\n", file.to_string().replace('\n', "\r\n"));
            assert_eq!(ReplyFile::parse(&file.to_string()).as_ref(), Ok(&file));
            assert_eq!(ReplyFile::parse(&saved), Ok(file));
        }
    }

    #[test]
    fn spaces_at_the_ends_of_the_headers_lines_are_ignored() {
        let read = ReplyFile::parse("# command: show a \n# command: show b\t\n  \none \n\ntwo\n# end \n");
        assert_eq!(read, Ok(file(Ok("one \n\ntwo"))));
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_damaged() {
        let whole = file(Ok("one\ntwo")).to_string();
        for length in 0..whole.trim_end().len() {
            assert!(ReplyFile::parse(&whole[..length]).is_err(), "{length}");
        }
    }

    #[test]
    fn a_reply_that_joins_the_header_is_damaged() {
        let damage = ReplyFile::parse("# command: show a\nInterface: Gi1\n# end\n");
        assert_eq!(damage, Err(Damage::Header(2)));
    }
}
