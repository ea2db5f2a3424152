use std::sync::Arc;

use netsextant_inventory::Host;
use netsextant_model::{Error, outline};
use netsextant_platforms::ConfigSource;
use netsextant_redact::Masked;
use netsextant_redact::filter::Filter;
use regex::Regex;
use serde_json::{Value, json};

use super::Job;
use super::ask_each::TextAnswer;
use crate::Reply;
use crate::answer::{NO_MATCH, Section};

impl Job<'_> {
    pub(super) async fn search_config(&self, target: &str, sought: &str) -> Result<Reply, Error> {
        let hosts = self.select(target)?;
        let (sought, wants_rows) = (Arc::new(super::config_pattern(sought)?), self.wants_rows());
        let collector = self.collector();
        let ask = move |_, host: Arc<Host>| {
            let (collector, sought) = (collector.clone(), sought.clone());
            async move {
                let filter = Filter::InContext(Regex::clone(&sought));
                let (text, notes) = collector.config(&host, ConfigSource::Running, Some(&filter)).await?;
                let rows = if wants_rows { rows(&host.name, &text, &sought) } else { Vec::new() };
                Ok(TextAnswer { notes, rows, ..TextAnswer::of(text) })
            }
        };
        Ok(self.ask_each(hosts, vec![Section::outputs(None, NO_MATCH)], ask).await)
    }
}

fn rows(device: &str, text: &Masked, sought: &Regex) -> Vec<Value> {
    let lines: Vec<&str> = text.as_str().lines().collect();
    let parents = outline::parents(&lines);
    let row = |index: usize| {
        let ancestors = std::iter::successors(parents[index], |&parent| parents[parent]);
        let mut under: Vec<&str> = ancestors.map(|parent| lines[parent].trim()).collect();
        under.reverse();
        json!({"device": device, "parents": under, "line": lines[index].trim()})
    };
    (0..lines.len()).filter(|&index| sought.is_match(lines[index])).map(row).collect()
}
