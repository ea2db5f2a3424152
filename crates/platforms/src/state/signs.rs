//! What the tables that are read first show of a feature, so that a device without it is not asked about it.

use netsextant_model::interface::{InterfaceKind, InterfaceNames};
use netsextant_model::state::{Family, Rows, Table, VniKind};

use super::Source;

impl Source {
    pub(crate) fn if_it_has_vlans(self) -> Self {
        self.only_if(&[Table::Vlans], |rows| !rows.vlans.is_empty())
    }

    pub(crate) fn if_it_has_an_interface(self, names: &'static InterfaceNames, kind: InterfaceKind) -> Self {
        self.only_if(&[Table::Interfaces], move |rows| {
            rows.interfaces.iter().any(|it| it.kind.unwrap_or_else(|| names.kind(&it.interface)) == kind)
        })
    }

    pub(crate) fn if_it_has_vnis(self) -> Self {
        self.only_if(&[Table::Vxlan], |rows| !rows.vxlan.is_empty())
    }

    pub(crate) fn if_it_has_a_vni(self, kind: VniKind) -> Self {
        self.only_if(&[], move |rows| rows.vxlan.iter().any(|it| it.kind == kind))
    }

    pub(crate) fn if_it_has_the_family(self, family: Family) -> Self {
        self.only_if(&[Table::Bgp], move |rows| rows.bgp_families.iter().any(|it| it.family == family))
    }

    /// For a source that follows another of its own table, which has given rows or has shown that the feature runs.
    pub(crate) fn if_in_use(self, table: Table) -> Self {
        self.only_if(&[], move |rows| is_in_use(rows, table))
    }
}

pub(crate) fn is_in_use(rows: &Rows, table: Table) -> bool {
    rows.count(table) > 0 || rows.details.in_use.contains(&table)
}

pub(crate) fn runs_ospf(rows: &Rows) -> bool {
    rows.ospf.iter().any(|it| it.version == 2)
}
