//! Rows as CSV, for a spreadsheet. A device's text never becomes a formula there.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::sync::LazyLock;

use netsextant_model::pattern::built_in;
use regex::Regex;
use serde_json::Value;

pub struct CsvOutput<W: Write> {
    writer: csv::Writer<W>,
    columns: Vec<String>,
}

/// The columns are the keys of all rows, in the order in which they first appear.
pub fn print(rows: impl Iterator<Item = impl Borrow<Value>> + Clone) -> io::Result<()> {
    let mut columns: Vec<String> = Vec::new();
    for row in rows.clone() {
        for key in row.borrow().as_object().into_iter().flat_map(|row| row.keys()) {
            if !columns.contains(key) {
                columns.push(key.clone());
            }
        }
    }
    if columns.is_empty() {
        return Ok(());
    }
    let mut output =
        CsvOutput::start(io::stdout().lock(), &Vec::from_iter(columns.iter().map(String::as_str)))?;
    rows.into_iter().try_for_each(|row| output.write(row.borrow()))?;
    output.finish()
}

impl<W: Write> CsvOutput<W> {
    pub fn start(to: W, columns: &[&str]) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(to);
        writer.write_record(columns.iter().map(|name| inert(name))).map_err(as_io)?;
        Ok(Self { writer, columns: columns.iter().map(|name| (*name).to_owned()).collect() })
    }

    pub fn write(&mut self, row: &Value) -> io::Result<()> {
        let cell = |value: &Value| if value.is_number() { value.to_string() } else { inert(&text(value)) };
        self.writer.write_record(self.columns.iter().map(|name| cell(&row[name]))).map_err(as_io)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Keeps the error's kind, by which a closed pipe is known.
fn as_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => {
            let filled =
                fields.iter().map(|(key, value)| (key, text(value))).filter(|(_, text)| !text.is_empty());
            filled.map(|(key, text)| format!("{key}={text}")).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    }
}

/// An apostrophe makes a cell text. Where a country's spreadsheets split at `;`, a cell also starts after that, a
/// tab or a line break; there it is added only before what could call a function or a program.
fn inert(text: &str) -> String {
    static START: LazyLock<Regex> = LazyLock::new(|| built_in(r#"^[\s"\x00]*[-=+@－＝＋＠]"#));
    static WITHIN: LazyLock<Regex> =
        LazyLock::new(|| built_in(r#"([;\t\r\n])("*(?:=|[-+@][^;\t\r\n]*[(|]))"#));
    let text = WITHIN.replace_all(text, "$1'$2");
    if START.is_match(&text) { format!("'{text}") } else { text.into_owned() }
}
