//! The reference page of the checks, made from their definitions.

use super::{CHECKS, Registered};

const OPENING: &str = "# Check reference

Made by `netsextant generate check-reference`. These are the checks that [`check_health`](../guides/questions.md#health) runs.
Its `checks` argument takes their ids and their areas. Where several see something at one place, or one explains
what a later one sees, the finding is named after the first of them on this page, and has its id in the `check` column.
The figures here are the defaults of [`health.thresholds`](configuration.md#health). A device on which a table that a check needs could not be read is never taken for healthy.";

pub fn reference() -> String {
    let sections = CHECKS.iter().map(section);
    [OPENING.to_owned()].into_iter().chain(sections).collect::<Vec<_>>().join("\n\n")
}

fn section(check: &Registered) -> String {
    let Registered { id, area, title, about, needs, .. } = check;
    let tables: Vec<String> = needs.iter().map(|table| format!("`{}`", table.name())).collect();
    let tables = if tables.is_empty() { "none of its own".into() } else { tables.join(", ") };
    format!("## {id}\n\n{about}\n\n- Area: {area}\n- Finding: {title}\n- Tables: {tables}")
}
