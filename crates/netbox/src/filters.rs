//! NetBox ignores a filter that it does not know, and then returns everything. Its list of filters
//! takes seconds to build and lacks custom fields, so each filter is tried instead: it is heeded if
//! it, or another value of it, changes the count.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use netsextant_core::names::{did_you_mean, excerpt};

use crate::{Client, Endpoint, Error, Query};

const MOST_FILTERS: usize = 20;
const NO_SUCH_VALUE: &str = "netsextant-no-such-value";
const NEGATIONS: [(&str, &str); 5] =
    [("__n", ""), ("__nic", "__ic"), ("__nie", "__ie"), ("__nisw", "__isw"), ("__niew", "__iew")];
/// Filters that are no field's name.
const OTHER_FILTERS: [&str; 8] =
    ["q", "tag", "site", "region", "manufacturer", "parent", "within", "contains"];

impl Client {
    /// Refuses a filter that NetBox would ignore.
    pub async fn check_filters(&self, endpoint: &Endpoint, filters: &Query) -> Result<(), Error> {
        let mut by_name: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (name, value) in filters.pairs() {
            if value.trim().is_empty() {
                let name = excerpt(name, 60);
                return Err(Error::Refused(format!(
                    "NetBox ignores the filter `{name}` with no value; `{name}=null` or `{name}__empty=true` asks for none."
                )));
            }
            by_name.entry(name).or_default().push(value);
        }
        if by_name.is_empty() {
            return Ok(());
        } else if by_name.len() > MOST_FILTERS {
            return Err(Error::Refused(format!("There are more than {MOST_FILTERS} filters.")));
        }
        let everything = Query::default();
        let before = self.count(endpoint, &everything).await?;
        let counts =
            try_join_all(by_name.iter().map(|(name, values)| self.count_with(endpoint, name, values)))
                .await?;
        // Counted twice, so that an object that comes or goes meanwhile does not pass for an effect.
        let total = before.min(self.count(endpoint, &everything).await?);
        for ((name, values), count) in by_name.iter().zip(counts) {
            if count >= total
                && total > 0
                && !self.matches_all_by_right(endpoint, name, values, total).await?
            {
                return Err(self.refusal(endpoint, name).await);
            }
        }
        Ok(())
    }

    async fn count_with(&self, endpoint: &Endpoint, name: &str, values: &[&str]) -> Result<usize, Error> {
        let query = values.iter().fold(Query::default(), |query, value| query.and(name, value));
        self.count(endpoint, &query).await
    }

    async fn matches_all_by_right(
        &self,
        endpoint: &Endpoint,
        name: &str,
        values: &[&str],
        total: usize,
    ) -> Result<bool, Error> {
        let positive =
            NEGATIONS.iter().find_map(|(not, is)| Some(format!("{}{is}", name.strip_suffix(not)?)));
        if let Some(positive) = positive {
            return Ok(self.count_with(endpoint, &positive, values).await? == 0);
        }
        let other = match values.first().map(|value| value.to_ascii_lowercase()).as_deref() {
            Some("true") => "false",
            Some("false") => "true",
            _ => NO_SUCH_VALUE,
        };
        match self.count_with(endpoint, name, &[other]).await {
            Err(error) if error.has_status(400) => Ok(true),
            count => Ok(count? < total),
        }
    }

    async fn refusal(&self, endpoint: &Endpoint, name: &str) -> Error {
        let fields = self.field_names(endpoint).await.unwrap_or_default();
        let known = || fields.iter().map(String::as_str).chain(OTHER_FILTERS);
        let hint = match name.split_once("__") {
            Some((field, "in")) => format!("; repeat `{field}` for each value"),
            Some(_) => {
                "; it has lookups such as `__ic` and `__n` on plain fields, and none across objects".into()
            }
            None if known().any(|known| known == name) => {
                "; that is no filter, or this value is not of its kind (true or false?)".into()
            }
            None => did_you_mean(name, known()),
        };
        let end = if hint.ends_with('?') { "" } else { "." };
        Error::Refused(format!(
            "NetBox would ignore the filter `{}` on {} and return everything{hint}{end}",
            excerpt(name, 60),
            endpoint.as_str()
        ))
    }
}
