//! Any object type, with filters and fields that NetBox is known to heed.

use std::net::IpAddr;

use indexmap::IndexSet;
use ipnet::IpNet;
use netsextant_model::names::{did_you_mean, excerpt};
use netsextant_netbox::{Endpoint, Error, Query};
use netsextant_redact::is_secret_field;

use super::{Asker, PagedTable, cells};

/// Whole objects are slow for NetBox to build.
const FIRST_PAGE: usize = 100;
const MOST_FIELDS: usize = 50;
const IP_FILTERS: [&str; 6] = ["address", "prefix", "parent", "within", "within_include", "contains"];

/// The `name=value` arguments: those that choose objects, and those that page and order them.
pub(super) struct Filters {
    pub choosing: Query,
    pub ordering: Option<String>,
    pub offset: usize,
    pub limit: Option<usize>,
}

impl Filters {
    pub fn parse(given: &[String]) -> Result<Self, Error> {
        let mut filters = Self { choosing: Query::default(), ordering: None, offset: 0, limit: None };
        for filter in given {
            let refuse =
                |cause: &str| Error::Refused(format!("The filter `{}` {cause}.", excerpt(filter, 60)));
            let (name, value) =
                filter.split_once('=').ok_or_else(|| refuse("is not of the form name=value"))?;
            let (name, value) = (name.trim(), value.trim());
            let number = || value.parse().map_err(|_| refuse("needs a whole number"));
            if if name == "ordering" { value.split(',').any(names_a_secret) } else { names_a_secret(name) } {
                return Err(Error::Refused(
                    "A secret is no filter: it could be guessed letter by letter.".into(),
                ));
            }
            match name {
                "offset" => filters.offset = number()?,
                "limit" => filters.limit = Some(number()?).filter(|limit| *limit > 0),
                "ordering" => filters.ordering = Some(value.to_owned()),
                "fields" | "omit" | "brief" | "exclude" | "format" | "start" => {
                    return Err(refuse("does not choose objects"));
                }
                _ => filters.choosing = filters.choosing.and(name, value),
            }
        }
        Ok(filters)
    }

    pub fn first_page(&self) -> usize {
        self.limit.map_or(FIRST_PAGE, |limit| limit.min(FIRST_PAGE))
    }
}

fn names_a_secret(filter: &str) -> bool {
    let name = filter.trim().trim_start_matches('-').split("__").next().unwrap_or_default();
    name.strip_prefix("cf_")
        .map_or_else(|| is_secret_field([name]), |custom| is_secret_field(["custom_fields", custom]))
}

impl Asker<'_> {
    pub(super) async fn query(
        &self,
        object_type: &str,
        filters: &[String],
        fields: &[String],
    ) -> Result<PagedTable, Error> {
        let filters = Filters::parse(filters)?;
        let fields =
            fields.iter().flat_map(|field| field.split(',')).map(str::trim).filter(|field| !field.is_empty());
        let fields: Vec<&str> = fields.collect::<IndexSet<_>>().into_iter().collect();
        if fields.len() > MOST_FIELDS {
            return Err(Error::Refused(format!("There are more than {MOST_FIELDS} fields.")));
        }
        let endpoint = self.client.endpoint_of(object_type).await?;
        let mut query = self.checked(&endpoint, &filters).await?;
        let outer: IndexSet<&str> = fields.iter().filter_map(|field| field.split('.').next()).collect();
        if !outer.contains("config_context") {
            query = query.and("exclude", "config_context");
        }
        if !outer.is_empty() {
            query = query.and("fields", ["id"].into_iter().chain(outer).collect::<Vec<_>>().join(","));
        }
        let mut listing =
            self.client.list(endpoint.clone(), query, filters.offset, filters.first_page()).await?;
        let is_absent = |field: &&&str| {
            listing.rows.iter().any(|object| cells::at(object, field).is_none())
                && listing.rows.iter().all(|object| {
                    cells::at(object, field).is_none_or(|value| cells::cell(&value, 1).is_empty())
                })
        };
        if let Some(field) = fields.iter().find(is_absent) {
            return Err(self.no_such_field(&endpoint, field).await);
        }
        self.fill(&mut listing, filters.limit, |objects| cells::table(objects, &fields).1).await?;
        let objects = listing.rows.iter().map(|object| self.masked(object)).collect::<Result<Vec<_>, _>>()?;
        let (header, lines) = cells::table(&objects, &fields);
        let when_empty = format!("No object of {} matches.", endpoint.as_str());
        let paged_table = PagedTable::of(&listing, filters.offset, lines);
        Ok(PagedTable {
            noun: "objects",
            when_empty,
            header,
            objects: Some(objects),
            is_table: true,
            ..paged_table
        })
    }

    /// The query for `filters`, unless NetBox would ignore one of them.
    pub(super) async fn checked(&self, endpoint: &Endpoint, filters: &Filters) -> Result<Query, Error> {
        // NetBox answers a malformed address with an empty list.
        let is_ip = |value: &str| value.parse::<IpNet>().is_ok() || value.parse::<IpAddr>().is_ok();
        let takes_ip = |name: &str| endpoint.as_str().starts_with("ipam/") && IP_FILTERS.contains(&name);
        if let Some((name, _)) =
            filters.choosing.pairs().iter().find(|(name, value)| takes_ip(name) && !is_ip(value))
        {
            return Err(Error::Refused(format!("The filter `{name}` takes a whole address or prefix.")));
        }
        self.client.check_filters(endpoint, &filters.choosing).await?;
        let Some(ordering) = &filters.ordering else { return Ok(filters.choosing.clone()) };
        self.client.check_ordering(endpoint, ordering).await?;
        Ok(filters.choosing.clone().and("ordering", format!("{ordering},id")))
    }

    async fn no_such_field(&self, endpoint: &Endpoint, field: &str) -> Error {
        let known = self.client.field_names(endpoint).await.unwrap_or_default();
        let hint = match did_you_mean(field, known.iter().map(String::as_str)) {
            hint if hint.is_empty() || field.contains('.') => {
                format!(". Its fields are {}.", known.join(", "))
            }
            hint => hint,
        };
        Error::Refused(format!("{} has no field `{}`{hint}", endpoint.as_str(), excerpt(field, 60)))
    }
}
