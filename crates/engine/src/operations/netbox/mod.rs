//! Questions to NetBox. An answer is whole, or opens with `N of M` and how to get the rest.

mod cells;
mod changelog;
mod changes;
mod documents;
mod find_ip;
mod hosts;
mod lists;
mod paged_table;
mod prefix_report;
mod query;
mod records;
mod sightings;

use ipnet::IpNet;
use netsextant_access::AuditedCall;
use netsextant_model::Error;
use netsextant_model::coverage::{Coverage, Gap};
use netsextant_model::names::excerpt;
use netsextant_netbox::{Client, Error as NetBoxError};
use netsextant_redact::Origin;
use netsextant_store::audit::Event;
use serde_json::{Value, json};
use tokio::time::Instant;

pub use self::documents::SourceIds;
use self::paged_table::PagedTable;
pub use self::records::Records;
use self::sightings::Sightings;
use super::Job;
use crate::{Audience, Reply};

pub enum NetBoxRequest {
    ListPrefixes { offset: usize },
    ListVlans { offset: usize },
    SubnetContents { prefix: String, offset: usize },
    FindIp { query: String, offset: usize },
    PrefixReport { prefix: String },
    Query { object_type: String, filters: Vec<String>, fields: Vec<String> },
    Changes { since: Option<String>, filters: Vec<String> },
}

impl NetBoxRequest {
    /// The tool, and what the audit log says it was asked about.
    pub(super) fn subject(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::ListPrefixes { .. } => ("list_prefixes", None),
            Self::ListVlans { .. } => ("list_vlans", None),
            Self::SubnetContents { prefix, .. } => ("subnet_contents", Some(prefix)),
            Self::FindIp { .. } => ("find_ip", None),
            Self::PrefixReport { prefix } => ("prefix_report", Some(prefix)),
            Self::Query { object_type, .. } => ("netbox_query", Some(object_type)),
            Self::Changes { .. } => ("netbox_changes", None),
        }
    }
}

struct Asker<'a> {
    client: &'a Client,
    audited: &'a AuditedCall,
    /// When to stop paging, and answer with what there is.
    deadline: Option<Instant>,
    tokens: usize,
    sightings: Sightings,
}

impl Job<'_> {
    pub(super) async fn netbox(&self, request: &NetBoxRequest) -> Result<Reply, Error> {
        let records = Records::of(self);
        let client = records.client().map_err(Error::State)?;
        let sightings = match request {
            NetBoxRequest::PrefixReport { prefix } if let Ok(net) = network(prefix) => {
                self.sightings(net).await
            }
            _ => Sightings::default(),
        };
        let is_for_model = self.call.audience == Audience::Model;
        let tokens = if is_for_model { self.engine.limits.result_tokens } else { usize::MAX };
        let margin = self.engine.limits.call / 10;
        let deadline = self.deadline.map(|deadline| deadline - margin);
        let asker = Asker { client, audited: &self.audited, deadline, tokens, sightings };
        let limit = self.engine.limits.call.max(client.timeout() + margin);
        let outcome = match is_for_model {
            true => tokio::time::timeout_at(self.call.began + limit, asker.ask(request))
                .await
                .unwrap_or(Err(NetBoxError::TimedOut(limit))),
            false => asker.ask(request).await,
        };
        let mut coverage = Coverage { total: 1, ..Coverage::default() };
        let fields;
        let (text, rows) = match outcome {
            Ok(mut paged_table) => {
                fields = std::mem::take(&mut paged_table.fields);
                coverage.answered = 1;
                self.audited.note(
                    Event::Answered,
                    &format!("{} of {} rows", paged_table.lines.len(), paged_table.total),
                );
                paged_table.finish(tokens)
            }
            Err(NetBoxError::Refused(cause)) => return Err(Error::Argument(cause)),
            Err(error) => {
                let cause = self.audited.mask(error.to_string(), &[]).to_string();
                self.audited.note(Event::Failed, &cause);
                coverage.failed.push(Gap { device: "NetBox".into(), cause: cause.clone(), next_step: None });
                return Ok(Reply { text: cause, coverage, ..Reply::default() });
            }
        };
        let rows = match rows {
            _ if !self.wants_rows() => Vec::new(),
            Some(rows) => rows,
            None => {
                // The lines of the rows come last.
                let opening = text.lines().count().saturating_sub(fields.len());
                let fields = std::iter::repeat_n(json!({}), opening).chain(fields);
                let with_line = |(mut row, line): (Value, &str)| {
                    row["line"] = line.into();
                    row
                };
                fields.zip(text.lines()).map(with_line).collect()
            }
        };
        Ok(Reply { text, coverage, rows, ..Reply::default() })
    }
}

impl Asker<'_> {
    async fn ask(&self, request: &NetBoxRequest) -> Result<PagedTable, NetBoxError> {
        match request {
            NetBoxRequest::ListPrefixes { offset } => self.list_prefixes(*offset).await,
            NetBoxRequest::ListVlans { offset } => self.list_vlans(*offset).await,
            NetBoxRequest::SubnetContents { prefix, offset } => {
                self.subnet_contents(network(prefix)?, *offset).await
            }
            NetBoxRequest::FindIp { query, offset } => self.find_ip(query, *offset).await,
            NetBoxRequest::PrefixReport { prefix } => self.prefix_report(network(prefix)?).await,
            NetBoxRequest::Query { object_type, filters, fields } => {
                self.query(object_type, filters, fields).await
            }
            NetBoxRequest::Changes { since, filters } => self.changes(since.as_deref(), filters).await,
        }
    }

    /// A field of free text, masked on its own: in a finished row, a mask would run on over the other cells.
    fn mask_prose(&self, text: &mut String) {
        const PROSE: &str = "description ";
        let masked = self.audited.mask(format!("{PROSE}{}", one_line(text)), &[]);
        masked.as_str().strip_prefix(PROSE).unwrap_or(masked.as_str()).clone_into(text);
    }

    fn masked(&self, object: &Value) -> Result<Value, NetBoxError> {
        let origin = Origin { fingerprints: true, ..Origin::default() };
        self.audited.mask_json(object, origin).map_err(|failure| NetBoxError::Refused(failure.cause))
    }
}

/// NetBox answers a malformed prefix with an empty list, which would read as "nothing there".
fn network(typed: &str) -> Result<IpNet, NetBoxError> {
    typed.trim().parse::<IpNet>().map(|net| net.trunc()).map_err(|_| {
        NetBoxError::Refused(format!(
            "`{}` is not a prefix; give one such as 10.1.1.0/24.",
            excerpt(typed, 60)
        ))
    })
}

/// NetBox's text on one line, so that it can't pass for another row.
fn one_line(text: &str) -> String {
    excerpt(text, usize::MAX)
}
