//! Rows of text, cut to a budget.

use netsextant_netbox::{Error, Listing};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Asker;
use crate::answer::estimate;

const MOST_ROWS: usize = 1_000_000;
const OPENING_TOKENS: usize = 60;

#[derive(Default)]
pub struct PagedTable {
    /// What the rows are, in the plural.
    pub noun: &'static str,
    pub when_empty: String,
    /// Sentences that limit the meaning of the rows.
    pub notes: Vec<String>,
    pub header: Vec<String>,
    pub lines: Vec<String>,
    /// For a program, one for each line.
    pub objects: Option<Vec<Value>>,
    /// For a program, where there are no `objects`: the values that each line is made of.
    pub fields: Vec<Value>,
    pub offset: usize,
    pub total: usize,
    /// The offset is given among the filters, and the answer opens with its count even when whole.
    pub is_table: bool,
}

impl PagedTable {
    pub fn of<T>(listing: &Listing<T>, offset: usize, lines: Vec<String>) -> Self {
        let unsteady = "NetBox changed while it was read, so a row may be missing or repeated; ask again.";
        let notes = listing.is_unsteady.then(|| unsteady.into()).into_iter().collect();
        Self { notes, lines, offset, total: listing.total, ..Self::default() }
    }

    pub fn finish(mut self, tokens: usize) -> (String, Option<Vec<Value>>) {
        if self.total == 0 {
            return ([self.notes, vec![self.when_empty]].concat().join("\n"), self.objects);
        }
        let mut room = tokens.saturating_sub(OPENING_TOKENS + cost(&self.notes) + cost(&self.header));
        let fits = |line: &&String| room.checked_sub(estimate(line) + 1).map(|left| room = left).is_some();
        let shown = self.lines.iter().take_while(fits).count().max(1).min(self.lines.len());
        self.lines.truncate(shown);
        if let Some(only) = self.lines.first_mut().filter(|line| estimate(line) > tokens) {
            *only = format!("{}… (cut; ask for fewer fields)", &only[..only.floor_char_boundary(tokens)]);
        }
        let (Self { noun, offset, total, .. }, next) = (&self, self.offset.saturating_add(shown));
        let how = if self.is_table { "the filter " } else { "" };
        let opening = match shown {
            0 => Some(format!("0 of {total} {noun}: there is none at offset={offset}.")),
            _ if shown >= *total => self.is_table.then(|| format!("{total} of {total} {noun}")),
            _ if next >= *total => {
                Some(format!("{shown} of {total} {noun}: rows {} to {next}, the last.", offset + 1))
            }
            _ => Some(format!(
                "{shown} of {total} {noun}: rows {} to {next}. For the next, call again with {how}offset={next}.",
                offset + 1
            )),
        };
        (
            [opening.into_iter().collect(), self.notes, self.header, self.lines].concat().join("\n"),
            self.objects,
        )
    }
}

fn cost(lines: &[String]) -> usize {
    lines.iter().map(|line| estimate(line) + 1).sum()
}

impl Asker<'_> {
    /// Reads on until `most` rows, or about as many as the answer has room for.
    pub(super) async fn fill<T: DeserializeOwned>(
        &self,
        listing: &mut Listing<'_, T>,
        most: Option<usize>,
        lines: impl Fn(&[T]) -> Vec<String>,
    ) -> Result<(), Error> {
        let fitting = listing.rows.len().saturating_mul(self.tokens) / cost(&lines(&listing.rows)).max(1);
        // A request for a few more rows is not worth its time if the answer is cut all the same.
        let more = fitting.saturating_sub(listing.rows.len());
        if more < listing.left() && more < listing.rows.len() / 4 {
            return Ok(());
        }
        listing.extend_to(fitting.min(most.unwrap_or(MOST_ROWS)), self.deadline).await
    }
}
