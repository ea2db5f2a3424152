//! A check of a state table. Only a table that was read whole can show that no row is wrong.

use netsextant_model::names::excerpt;
use netsextant_model::state::{ColumnType, Columns, State, Status, Table, cell};
use netsextant_platforms::Profile;
use serde_json::Value;

use super::{Deviation, Judgement};
use crate::lines::Values;
use crate::matcher::Fit;
use crate::standard::{Bounds, ColumnTest, TableCondition, ValueTest};

pub fn judge_table(
    condition: &TableCondition,
    profile: &Profile,
    state: &State,
    values: &mut Values,
) -> Judgement {
    let judged = judge(condition, profile, state, values);
    judged.unwrap_or_else(Judgement::unknown)
}

fn judge(
    condition: &TableCondition,
    profile: &Profile,
    state: &State,
    values: &mut Values,
) -> Result<Judgement, String> {
    let (table, mut judgement) = (condition.table, Judgement::default());
    let gap = gap_in(table, profile, state);
    let tests = |tests: &'_ [ColumnTest], values: &mut Values| -> Result<Vec<Vec<ValueTest>>, String> {
        tests.iter().map(|test| filled_in(test, table, values)).collect()
    };
    let (selection, every) = (tests(&condition.selection, values)?, tests(&condition.every, values)?);
    let (mut certain, mut possible) = (0_usize, 0_usize);
    for row in state.each_row(table) {
        let fits =
            condition.selection.iter().zip(&selection).map(|(test, own)| fit(test, own, &row, profile));
        let selected = fits.min().unwrap_or(Fit::Yes);
        match selected {
            Fit::No => continue,
            Fit::Maybe => possible += 1,
            Fit::Yes => certain += 1,
        }
        for (test, own) in condition.every.iter().zip(&every) {
            let name = || Some((table.schema().name_of)(&row)).filter(|name| !name.is_empty());
            match (selected, fit(test, own, &row, profile)) {
                (_, Fit::Yes) => {}
                (Fit::Yes, Fit::No) => judgement.deviations.push(wrong_cell(table, test, &row, name())),
                _ => {
                    judgement.doubt(format!("its table `{}` lacks a value that the rule needs", table.name()))
                }
            }
        }
    }
    judgement.applies |= certain > 0 || condition.count.is_some();
    let is_settled = match &condition.count {
        Some(bounds) => {
            judge_count(condition, bounds, certain, gap.is_none().then_some(possible), &mut judgement)
        }
        None => true,
    };
    if let Some(gap) = gap.filter(|_| !is_settled || !condition.every.is_empty()) {
        judgement.doubt(gap);
    } else if !is_settled {
        judgement.doubt(format!("its table `{}` lacks a value that the rule needs", table.name()));
    }
    Ok(judgement)
}

fn gap_in(table: Table, profile: &Profile, state: &State) -> Option<String> {
    let name = table.name();
    match state.status(table) {
        _ if table == Table::Routes && !state.details.large_tables.is_empty() => {
            Some("it has too many routes to list".into())
        }
        Status::Complete(()) | Status::NotConfigured(_) => None,
        Status::Unsupported(_) if profile.tables.lacks.contains(&table) => None,
        Status::Unsupported(_) => Some(format!("no command shows its table `{name}`")),
        Status::Denied(..) => Some(format!("the account may not read its table `{name}`")),
        Status::Partial(..) => Some(format!("its table `{name}` was read only in part")),
        Status::NotAsked | Status::Failed(_) => Some(format!("its table `{name}` was not read")),
    }
}

/// Says whether the count is settled. `possible` is how many more rows may count, if that is known.
fn judge_count(
    condition: &TableCondition,
    bounds: &Bounds,
    certain: usize,
    possible: Option<usize>,
    judgement: &mut Judgement,
) -> bool {
    let (least, most) = (certain as f64, possible.map_or(f64::MAX, |more| (certain + more) as f64));
    // The verdict can turn only at a bound, or just beside one.
    let turning =
        bounds.all.iter().flat_map(|(_, bound)| [bound.floor() - 1.0, bound.floor(), bound.floor() + 1.0]);
    let mut counts = turning.chain([most]).filter(|count| (least..=most).contains(count));
    let is_allowed = bounds.allow(least);
    if counts.any(|count| bounds.allow(count) != is_allowed) {
        return false;
    } else if !is_allowed {
        let rows = netsextant_analysis::counted(certain, "row");
        let what = format!("has {rows} in {}, and should have {}", condition.rows_in_words(), bounds.written);
        judgement.deviations.push(Deviation::new(what, None));
    }
    true
}

fn wrong_cell(table: Table, test: &ColumnTest, row: &Columns, name: Option<String>) -> Deviation {
    let value = match row.get(test.column) {
        Some(Value::Bool(flag)) => flag.to_string(),
        value => excerpt(&value.map(cell).unwrap_or_default(), 100),
    };
    let what = format!("should have {} {} in `{}`", test.column, test.written, table.name());
    let instead = Some(if value.is_empty() { "none".into() } else { value });
    Deviation { what, place: name.map(|name| excerpt(&name, 100)), instead }
}

/// The tests that the templates of `test` become on this device.
fn filled_in(test: &ColumnTest, table: Table, values: &mut Values) -> Result<Vec<ValueTest>, String> {
    let is_a_number = table.schema().columns.contains(&(test.column, ColumnType::Number));
    let mut own = Vec::new();
    for value in &test.values {
        let ValueTest::Template(template) = value else { continue };
        for text in values.texts(template)? {
            let not_a_number = || format!("its value for `{}` is not a number", test.column);
            own.push(if is_a_number {
                ValueTest::Number(Bounds::parse(&text).ok_or_else(not_a_number)?)
            } else {
                ValueTest::Exact(text)
            });
        }
    }
    Ok(own)
}

fn fit(test: &ColumnTest, own: &[ValueTest], row: &Columns, profile: &Profile) -> Fit {
    let value = row.get(test.column).unwrap_or(&Value::Null);
    // A list fits if one of its items does.
    let items =
        value.as_array().filter(|it| !it.is_empty()).map_or(std::slice::from_ref(value), Vec::as_slice);
    let fits = test.values.iter().chain(own).flat_map(|it| items.iter().map(move |item| (it, item)));
    let best = fits.map(|(it, item)| fit_value(it, item, test.column, profile)).max().unwrap_or(Fit::No);
    match best {
        Fit::Yes if test.is_negated => Fit::No,
        Fit::No if test.is_negated => Fit::Yes,
        other => other,
    }
}

fn fit_value(test: &ValueTest, value: &Value, column: &str, profile: &Profile) -> Fit {
    let is_the_text = |wanted: &str| {
        let text = cell(value);
        let names_an_interface = ["interface", "lag", "member"].contains(&column);
        wanted.eq_ignore_ascii_case(&text)
            || (names_an_interface && profile.naming.interfaces.is_same(wanted, &text))
    };
    let fits = match test {
        ValueTest::Template(_) => Some(false),
        ValueTest::Flag(flag) => value.as_bool().map(|own| own == *flag),
        ValueTest::Number(bounds) => value.as_f64().map(|number| bounds.allow(number)),
        // A device leaves out a description that it lacks, but a missing state is one that it did not tell.
        ValueTest::Word(_) if value.is_null() => None,
        ValueTest::Word(word) => Some(value.as_str() == Some(*word)),
        ValueTest::Pattern(pattern) => Some(pattern.is_match(&cell(value))),
        ValueTest::Glob(glob) => Some(!value.is_null() && glob.matches(&cell(value))),
        ValueTest::Exact(text) => Some(is_the_text(text)),
    };
    fits.map_or(Fit::Maybe, |fits| if fits { Fit::Yes } else { Fit::No })
}
