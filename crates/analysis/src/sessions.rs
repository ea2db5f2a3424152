//! The tables whose rows are links or sessions, which are either up or not.

use netsextant_model::state::{Columns, RowChange, Table, cell};

pub struct SessionTable {
    pub table: Table,
    pub title: &'static str,
    /// The column by which logs name the other end.
    pub peer_column: &'static str,
    up: &'static [&'static str],
}

pub const LINKS: SessionTable =
    SessionTable { table: Table::Interfaces, title: "link", peer_column: "interface", up: &["up"] };

pub const SESSIONS: [SessionTable; 6] = [
    SessionTable { table: Table::Bgp, title: "BGP", peer_column: "peer", up: &["established"] },
    SessionTable { table: Table::Ospf, title: "OSPF", peer_column: "router_id", up: &["full", "2-way"] },
    SessionTable { table: Table::Isis, title: "IS-IS", peer_column: "neighbor", up: &["up"] },
    SessionTable { table: Table::Eigrp, title: "EIGRP", peer_column: "address", up: &["up"] },
    SessionTable { table: Table::Bfd, title: "BFD", peer_column: "peer", up: &["up"] },
    SessionTable { table: Table::Ldp, title: "LDP", peer_column: "peer", up: &["operational"] },
];

pub const SESSION_TABLES: [Table; SESSIONS.len()] = {
    let [a, b, c, d, e, f] = SESSIONS;
    [a.table, b.table, c.table, d.table, e.table, f.table]
};

impl SessionTable {
    pub fn of(table: Table) -> Option<&'static Self> {
        SESSIONS.iter().chain([&LINKS]).find(|it| it.table == table)
    }

    pub fn is_up(&self, row: Option<&Columns>) -> bool {
        row.and_then(|it| it.get("state")?.as_str()).is_some_and(|state| self.up.contains(&state))
    }

    /// Empty for the row of an interface that hears nobody.
    pub fn peer(&self, row: &Columns) -> String {
        row.get(self.peer_column).map(cell).unwrap_or_default()
    }

    /// Whether it was up at both of two readings, `elapsed` seconds apart, and its age shows that it was down between.
    pub fn was_reset(&self, RowChange { before, after }: &RowChange, elapsed: u64) -> bool {
        let age = |row: &Option<Columns>| row.as_ref()?.get("for_seconds")?.as_u64();
        self.is_up(before.as_ref())
            && self.is_up(after.as_ref())
            && netsextant_model::state::was_reset(age(before), age(after), elapsed)
    }
}
