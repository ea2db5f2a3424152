//! NetBox's changelog, each update as the fields that it changed.

use jiff::Timestamp;
use netsextant_netbox::{Client, Endpoint, Error, Query};
use serde_json::Value;

use super::cells::{BRIEF_CHARS, cell};
use super::query::Filters;
use super::{Asker, PagedTable};
use crate::operations::get_logs::duration;

pub const FIELDS: &str =
    "id,time,user_name,action,changed_object_type,object_repr,message,prechange_data,postchange_data";

impl Asker<'_> {
    pub(super) async fn changes(&self, since: Option<&str>, filters: &[String]) -> Result<PagedTable, Error> {
        let filters = Filters::parse(filters)?;
        let age = since.map(duration).transpose().map_err(|error| Error::Refused(error.to_string()))?;
        if age.is_some() && filters.choosing.pairs().iter().any(|(name, _)| name == "time_after") {
            return Err(Error::Refused("Give `since` or the filter `time_after`, not both.".into()));
        }
        let endpoint = endpoint_of(self.client).await?;
        let mut query = self.checked(&endpoint, &filters).await?.and("fields", FIELDS);
        if let Some(start) = age.and_then(|age| Timestamp::now().checked_sub(age).ok()) {
            query = query.and("time_after", format!("{:.0}", start.max(Timestamp::UNIX_EPOCH)));
        }
        let mut listing = self.client.list(endpoint, query, filters.offset, filters.first_page()).await?;
        self.fill(&mut listing, filters.limit, |changes| changes.iter().map(line).collect()).await?;
        let changes = listing.rows.iter().map(|change| self.masked(change)).collect::<Result<Vec<_>, _>>()?;
        let paged_table = PagedTable::of(&listing, filters.offset, changes.iter().map(line).collect());
        Ok(PagedTable {
            noun: if filters.ordering.is_some() { "changes" } else { "changes, newest first" },
            when_empty: "No change matches.".into(),
            header: vec!["time (UTC) | user | action | type | object | what changed".into()],
            objects: Some(changes),
            is_table: true,
            ..paged_table
        })
    }
}

fn line(change: &Value) -> String {
    let text = |name: &str| cell(&change[name], BRIEF_CHARS);
    let time =
        text("time").parse::<Timestamp>().map_or(text("time"), |time| time.strftime("%F %T").to_string());
    let [user, action, kind, object] =
        ["user_name", "action", "changed_object_type", "object_repr"].map(text);
    format!("{time} | {user} | {action} | {kind} | {object} | {}", what_changed(change))
}

pub async fn endpoint_of(client: &Client) -> Result<Endpoint, Error> {
    match client.count(&Endpoint::CHANGES, &Query::default()).await {
        Err(error) if error.has_status(404) => Ok(Endpoint::CHANGES_BEFORE_4_1),
        count => count.map(|_| Endpoint::CHANGES),
    }
}

pub fn what_changed(change: &Value) -> String {
    let (text, mut what) = (|name: &str| cell(&change[name], BRIEF_CHARS), Vec::new());
    if text("action") == "update" && change["prechange_data"].is_object() {
        differences("", &change["prechange_data"], &change["postchange_data"], &mut what);
    }
    what.extend(
        Some(text("message")).filter(|message| !message.is_empty()).map(|message| format!("({message})")),
    );
    what.join("; ")
}

fn differences(name: &str, before: &Value, after: &Value, found: &mut Vec<String>) {
    if let (Value::Object(old), Value::Object(new)) = (before, after) {
        let keys = new.keys().chain(old.keys().filter(|key| !new.contains_key(*key)));
        for key in keys.filter(|key| *key != "last_updated" && !key.starts_with('_')) {
            differences(format!("{name}.{key}").trim_start_matches('.'), &before[key], &after[key], found);
        }
    } else if cell(before, usize::MAX) != cell(after, usize::MAX) {
        let [before, after] =
            [before, after].map(|value| Some(cell(value, BRIEF_CHARS)).filter(|text| !text.is_empty()));
        let shown = |text: Option<String>| text.unwrap_or_else(|| "(none)".into());
        found.push(format!("{}: {} -> {}", cell(&name.into(), BRIEF_CHARS), shown(before), shown(after)));
    }
}
