//! Reads the drop-in's inventory file.

use std::path::Path;

use netsextant_inventory::eos::{Invalid, Issue, validated};
use netsextant_inventory::spec::{Source, SourcedHost, Spec};
use netsextant_inventory::{Environment, Inventory};

use super::catalog::Catalog;
use super::config::EosConfig;
use super::connection;

/// The inventory as the `eos_` tools describe it, and as the engine dials it.
pub fn read(
    path: &Path,
    config: &EosConfig,
    environment: Environment,
) -> Result<(Catalog, Inventory), Invalid> {
    let (schema, ansible) = validated(path, environment)?;
    let mut catalog = Catalog::of_groups(path, schema, &ansible);
    let name = path.file_name().unwrap_or_default().display().to_string();
    let mut source = Source { name, ..Source::default() };
    for host in ansible.hosts() {
        let (spec, issue) = connection::resolve(&host, config);
        catalog.add(&host, issue);
        source.hosts.push(SourcedHost { name: host.name.to_owned(), spec, assumed: Spec::default() });
    }
    let invalid = |cause| Invalid {
        schema: Some(schema),
        issues: vec![Issue::new("inventory_validation_failed", cause)],
    };
    Ok((catalog, Inventory::of_source(source).map_err(invalid)?))
}
