//! Reading NetBox's records whole, for the tools that also read the network.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};
use netsextant_access::AuditedCall;
use netsextant_analysis::End;
use netsextant_model::names::excerpt;
use netsextant_netbox::dcim::{Device, Interface};
use netsextant_netbox::{Client, Endpoint, Query};
use netsextant_redact::Origin;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Job;

/// Keeps a URL within what web servers take by default.
const VALUES_PER_REQUEST: usize = 40;
const MOST_OBJECTS: usize = 500_000;

#[derive(Clone)]
pub struct Records {
    client: Result<Arc<Client>, String>,
    audited: AuditedCall,
}

impl Records {
    pub(in crate::operations) fn of(job: &Job) -> Self {
        let lacking = || Err("NetBox is not configured; add `netbox` to the configuration".into());
        Self { client: job.engine.netbox.clone().unwrap_or_else(lacking), audited: job.audited.clone() }
    }

    pub fn client(&self) -> Result<&Client, String> {
        self.client.as_deref().map_err(Clone::clone)
    }

    pub(super) fn masked(&self, text: &str) -> String {
        self.audited.mask(excerpt(text, usize::MAX), &[]).cut(300).to_string()
    }

    pub(super) fn masked_object(&self, object: &Value) -> Result<Value, String> {
        let origin = Origin { fingerprints: true, ..Origin::default() };
        self.audited.mask_json(object, origin).map_err(|failure| failure.cause)
    }

    /// Every object, or an error: a part of the records would pass for drift.
    pub(super) async fn all<T: DeserializeOwned>(
        &self,
        endpoint: Endpoint,
        query: Query,
    ) -> Result<Vec<T>, String> {
        let listing = self.client()?.list_all(endpoint, query, MOST_OBJECTS, None).await;
        let listing = listing.map_err(|error| self.masked(&error.to_string()))?;
        match listing.is_complete() && !listing.is_unsteady {
            true => Ok(listing.rows),
            false => {
                Err("NetBox changed while it was read, or has too many objects; ask again, for fewer devices"
                    .into())
            }
        }
    }

    pub(super) async fn each<T: DeserializeOwned>(
        &self,
        endpoint: Endpoint,
        query: Query,
        filter: &str,
        values: Vec<String>,
    ) -> Result<Vec<T>, String> {
        let request = |values: &[String]| {
            self.all(endpoint.clone(), values.iter().fold(query.clone(), |query, it| query.and(filter, it)))
        };
        let requests: Vec<_> = values.chunks(VALUES_PER_REQUEST).map(request).collect();
        futures::stream::iter(requests).buffered(4).try_concat().await
    }

    pub(super) async fn devices_by(
        &self,
        filter: &str,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> Result<Vec<Device>, String> {
        let values: BTreeSet<String> = values.into_iter().map(|it| it.to_string()).collect();
        let query = Query::of("fields", Device::FIELDS);
        self.each(Endpoint::DEVICES, query, filter, Vec::from_iter(values)).await
    }

    /// For each of `interfaces`, the ends of its cables. A port of a stack's member is there again under each name of
    /// the stack.
    pub(super) async fn far_ends(&self, interfaces: &[Interface]) -> Result<Vec<Vec<End>>, String> {
        let far_ports = || interfaces.iter().flat_map(Interface::far_interfaces);
        let ids: BTreeSet<u64> = far_ports().filter_map(|it| Some(it.device.as_ref()?.id)).collect();
        let devices = self.devices_by("id", ids).await?;
        let stack_of: HashMap<u64, _> =
            devices.iter().filter_map(|it| Some((it.id, it.virtual_chassis.as_deref()?))).collect();
        let ends_of = |interface: &Interface| {
            let mut ends = Vec::new();
            for far in interface.far_interfaces() {
                let Some(device) = &far.device else { continue };
                let of_its_stack = stack_of.get(&device.id).into_iter().flat_map(|it| it.names());
                for name in [&device.name].into_iter().chain(of_its_stack).filter(|it| !it.is_empty()) {
                    ends.push(End { device: self.masked(name), interface: self.masked(&far.name) });
                }
            }
            ends
        };
        Ok(interfaces.iter().map(ends_of).collect())
    }
}
