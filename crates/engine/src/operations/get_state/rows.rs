//! One device's rows as they are shown, and the answer that many devices' make.

use indexmap::IndexMap;
use ipnet::IpNet;
use netsextant_analysis::{Conclusion, DeviceState, counted};
use netsextant_model::coverage::{Coverage, Note};
use netsextant_model::names::natural_order;
use netsextant_model::state::{
    Columns, DEFAULT_VRF, Purpose, Route, Status, StoppedDaemon, Table, cell, rough_time,
};
use regex::Regex;
use serde_json::Value;

use crate::Reply;
use crate::answer::{BETWEEN_CELLS, Document, Packed, PackedTable, Section};

pub struct RowFilter {
    pub table: Table,
    pub only: Option<Regex>,
    pub vrf: Option<String>,
    pub prefix: Option<IpNet>,
    pub is_for_a_program: bool,
    /// A device that is asked picks the routes by itself, and the history has them all.
    pub is_from_history: bool,
}

#[derive(Default)]
pub struct DeviceRows {
    device: String,
    count: usize,
    /// Each with whether any row fills it. Empty for a program, whose lines are JSON.
    columns: Vec<(String, bool)>,
    lines: Packed,
    bytes: usize,
    /// Why rows may be missing, beside what the coverage says.
    findings: Vec<String>,
    why_empty: Option<String>,
}

#[derive(Default)]
pub struct Listing(pub Vec<DeviceRows>);

pub struct Answer {
    pub document: Document,
    packed_rows: Vec<Packed>,
    has_findings: bool,
}

impl Answer {
    pub fn presented(self, present: impl FnOnce(Document) -> Reply) -> Reply {
        Reply { has_findings: self.has_findings, packed_rows: self.packed_rows, ..present(self.document) }
    }
}

impl Listing {
    pub fn answer(&self, coverage: &Coverage, notes: &[Note]) -> Answer {
        let mut devices: Vec<&DeviceRows> = self.0.iter().collect();
        devices.sort_by(|a, b| natural_order(&a.device, &b.device));
        let (mut conclusion, mut without) = (Conclusion::default(), IndexMap::<&str, Vec<&str>>::new());
        for it in &devices {
            it.findings.iter().for_each(|finding| conclusion.note(&it.device, finding));
            it.why_empty.iter().for_each(|why| without.entry(why).or_default().push(&it.device));
        }
        let has_findings = !conclusion.notes.is_empty();
        for (why, devices) in without {
            devices.iter().for_each(|device| conclusion.note(device, why));
        }
        let mut document = Document::concluding(conclusion, coverage, notes);
        devices.retain(|it| it.count > 0);
        let parts = devices.iter().map(|it| it.lines.clone()).collect();
        let Some(first) = devices.first().filter(|it| !it.columns.is_empty()) else {
            return Answer { document, packed_rows: parts, has_findings };
        };
        let is_filled = |place: usize| {
            devices.iter().any(|it| it.columns.get(place).is_some_and(|(_, is_filled)| *is_filled))
        };
        let is_shown: Vec<bool> = (0..first.columns.len()).map(is_filled).collect();
        let titles = first.columns.iter().zip(&is_shown).filter(|(_, is_shown)| **is_shown);
        let titles: Vec<&str> = titles.map(|((column, _), _)| column.trim_end_matches("_seconds")).collect();
        let count = devices.iter().map(|it| it.count).sum();
        // Each shown cell gains two spaces, and a dash if it is empty.
        let bytes = devices.iter().map(|it| it.bytes).sum::<usize>() + count * titles.len() * 3;
        let header = format!("{} ({})", titles.join(" | "), counted(count, "row"));
        document.sections.push(Section::Packed(PackedTable { header, is_shown, parts, bytes }));
        Answer { document, packed_rows: Vec::new(), has_findings }
    }
}

impl RowFilter {
    pub fn rows_of(&self, device: &DeviceState) -> DeviceRows {
        let (mut rows, mut text) =
            (DeviceRows { device: device.name.clone(), ..DeviceRows::default() }, String::new());
        let mut candidates = 0;
        for mut row in self.candidates(device) {
            candidates += 1;
            row.shift_insert(0, "device".into(), device.name.as_str().into());
            if !self.admits(&row) {
                continue;
            }
            rows.count += 1;
            if self.is_for_a_program {
                text += &Value::Object(row).to_string();
            } else {
                rows.add_cells(&row, &mut text);
            }
            text.push('\n');
        }
        (rows.lines, rows.bytes) = (Packed::of(&text), text.len());
        rows.findings = self.stopped_daemons(device, candidates);
        if self.is_from_history {
            let gaps = [
                device
                    .state
                    .status(self.table)
                    .has_gaps()
                    .then_some("it was not read whole then, so rows may be missing"),
                (!device.state.details.large_tables.is_empty())
                    .then_some("its large routing tables were only counted"),
            ];
            rows.findings.extend(gaps.into_iter().flatten().map(String::from));
        }
        if rows.count == 0 && rows.findings.is_empty() {
            rows.why_empty = self.why_empty(device, candidates);
        }
        rows
    }

    fn candidates<'a>(&self, device: &'a DeviceState) -> Box<dyn Iterator<Item = Columns> + 'a> {
        let Some(prefix) = self.prefix.filter(|_| self.is_from_history && self.table == Table::Routes) else {
            return device.state.each_row(self.table);
        };
        let (routes, vrf) = (device.state.routes.seen(), self.vrf.as_deref().unwrap_or(DEFAULT_VRF));
        let best = Route::best(routes, vrf, prefix);
        let rows = routes.iter().zip(device.state.each_row(self.table));
        Box::new(rows.filter(move |(route, _)| Some(*route) == best).map(|(_, row)| row))
    }

    /// `count` is of the rows that the device has.
    fn stopped_daemons(&self, device: &DeviceState, count: usize) -> Vec<String> {
        let daemons = device.state.details.stopped_daemons.iter().filter(|it| self.depends_on(it));
        let finding = |StoppedDaemon { name, purpose, .. }: &StoppedDaemon| match purpose {
            Purpose::InUse(sign) => Some(format!("{name} is not running, though {sign}")),
            Purpose::Unknown if count == 0 => {
                Some(format!("{name} is not running, and whether it should be could not be read"))
            }
            _ => None,
        };
        daemons.filter_map(finding).collect()
    }

    /// None where the coverage already says why.
    fn why_empty(&self, device: &DeviceState, count: usize) -> Option<String> {
        let details = &device.state.details;
        let lacks_the_vrf = |vrf: &String| {
            vrf != DEFAULT_VRF && !self.is_from_history && details.vrfs.values().all(|it| it != vrf)
        };
        Some(match device.state.status(self.table) {
            _ if !details.large_tables.is_empty() => return None,
            Status::NotConfigured(None) => "not configured".into(),
            Status::NotConfigured(Some(words)) => format!("not configured ({words})"),
            Status::Unsupported(None) => format!("not supported on {}", device.profile.platform),
            Status::Unsupported(Some(words)) => format!("not supported ({words})"),
            Status::Complete(()) if self.table == Table::Routes && self.prefix.is_some() && count == 0 => {
                "no route".into()
            }
            Status::Complete(()) if self.vrf.as_ref().is_some_and(lacks_the_vrf) => {
                "no interface in that VRF".into()
            }
            Status::Complete(()) => if count == 0 { "no rows" } else { "no row matches" }.into(),
            _ => return None,
        })
    }

    /// Other tables may have been read only to see whether this one's feature runs.
    fn depends_on(&self, daemon: &StoppedDaemon) -> bool {
        daemon.table == self.table || (daemon.table, self.table) == (Table::Bgp, Table::BgpFamilies)
    }

    fn admits(&self, row: &Columns) -> bool {
        let address = || {
            row.get(self.table.schema().address_column?)?
                .as_str()?
                .split('/')
                .next()?
                .parse::<std::net::IpAddr>()
                .ok()
        };
        // A row whose VRF the device did not tell may be in this one.
        self.vrf.as_ref().is_none_or(|vrf| row["vrf"] == *vrf || row["vrf"].is_null())
            && (self.table == Table::Routes
                || self.prefix.is_none_or(|net| address().is_some_and(|it| net.contains(&it))))
            && self.only.as_ref().is_none_or(|only| {
                let cells: Vec<String> = row
                    .iter()
                    .map(|(column, value)| shown(column, value))
                    .filter(|it| !it.is_empty())
                    .collect();
                cells.iter().any(|it| only.is_match(it)) || only.is_match(&cells.join(" | "))
            })
    }
}

impl DeviceRows {
    fn add_cells(&mut self, row: &Columns, text: &mut String) {
        if self.columns.is_empty() {
            self.columns = row.keys().map(|column| (column.clone(), false)).collect();
        }
        for (place, (column, is_filled)) in self.columns.iter_mut().enumerate() {
            let cell = row.get(column).map(|value| shown(column, value)).unwrap_or_default();
            *is_filled |= !cell.is_empty();
            text.extend([if place > 0 { BETWEEN_CELLS } else { "" }, &cell]);
        }
    }
}

fn shown(column: &str, value: &Value) -> String {
    value.as_u64().filter(|_| column.ends_with("_seconds")).map_or_else(|| cell(value), rough_time)
}
