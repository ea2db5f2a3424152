use std::sync::Arc;

use netsextant_inventory::Host;
use netsextant_model::Error;
use netsextant_platforms::ConfigSource;
use netsextant_redact::filter::Filter;
use serde_json::json;

use super::Job;
use super::ask_each::TextAnswer;
use crate::Reply;
use crate::answer::{NO_MATCH, Section};

impl Job<'_> {
    pub(super) async fn get_config(
        &self,
        device: &str,
        section: Option<&str>,
        source: Option<&str>,
    ) -> Result<Reply, Error> {
        let host = self.host(device)?;
        let source = match source.map(str::to_ascii_lowercase).as_deref() {
            None | Some("running") => ConfigSource::Running,
            Some("startup") => ConfigSource::Startup,
            Some(_) => return Err(Error::Argument("`source` is `running` or `startup`".into())),
        };
        let (filter, wants_rows) =
            (section.map(super::config_pattern).transpose()?.map(Filter::Section), self.wants_rows());
        let collector = self.collector();
        let ask = move |_, host: Arc<Host>| {
            let (collector, filter) = (collector.clone(), filter.clone());
            async move {
                let (text, notes) = collector.config(&host, source, filter.as_ref()).await?;
                let rows =
                    wants_rows.then(|| json!({"device": host.name, "config": text})).into_iter().collect();
                Ok(TextAnswer { notes, rows, ..TextAnswer::of(text) })
            }
        };
        Ok(self.ask_each(vec![host], vec![Section::outputs(None, NO_MATCH)], ask).await)
    }
}
