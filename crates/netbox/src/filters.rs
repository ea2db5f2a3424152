//! NetBox ignores a filter that it does not know, and then returns everything. Its list of filters
//! takes seconds to build and lacks custom fields, so each filter is tried instead: it is heeded if
//! it, or another value of it, changes the count.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use netsextant_model::names::{did_you_mean, excerpt};

use crate::{Client, Endpoint, Error, Query};

const MOST_FILTERS: usize = 20;
const MOST_TURNS: usize = 8;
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
                    "NetBox ignores the filter `{name}` with no value; `{name}__empty=true`, or for an object `{name}_id=null`, asks for none."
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
            } else if values.len() > 1 && !self.heeds_each(endpoint, name, values).await? {
                let name = excerpt(name, 60);
                return Err(Error::Refused(format!(
                    "NetBox would use only the last value of `{name}`; ask for each in turn."
                )));
            }
        }
        Ok(())
    }

    /// Refuses a key that NetBox would not order by: turned round, it would leave the order as it is.
    pub async fn check_ordering(&self, endpoint: &Endpoint, ordering: &str) -> Result<(), Error> {
        for key in ordering.split(',').map(|key| key.trim().trim_start_matches('-')).take(MOST_FILTERS) {
            let by = |sign: &str| Query::of("ordering", format!("{sign}{key},id"));
            let (up, down) = tokio::try_join!(self.sample(endpoint, by("")), self.sample(endpoint, by("-")))?;
            if up == down && up.0 > 1 {
                let fields = self.field_names(endpoint).await.unwrap_or_default();
                let hint = did_you_mean(key, fields.iter().map(String::as_str).filter(|field| *field != key));
                return Err(Error::Refused(format!(
                    "Ordering by `{}` changes nothing in NetBox{hint}",
                    excerpt(key, 60)
                )));
            }
        }
        Ok(())
    }

    /// Of a filter that takes one value, the last counts, so the order of the values shows.
    async fn heeds_each(&self, endpoint: &Endpoint, name: &str, values: &[&str]) -> Result<bool, Error> {
        let ending_with = |last: usize| {
            let turned = values[last + 1..].iter().chain(&values[..=last]);
            self.sample(endpoint, turned.fold(Query::default(), |query, value| query.and(name, value)))
        };
        let samples = try_join_all((0..values.len()).rev().take(MOST_TURNS).map(ending_with)).await?;
        Ok(samples.windows(2).all(|pair| pair[0] == pair[1]))
    }

    /// The count, and the first ids.
    async fn sample(&self, endpoint: &Endpoint, query: Query) -> Result<(usize, Vec<Option<u64>>), Error> {
        let first =
            self.list::<serde_json::Value>(endpoint.clone(), query.and("fields", "id"), 0, 20).await?;
        Ok((first.total, first.rows.iter().map(|object| object["id"].as_u64()).collect()))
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
