//! Every parser of one platform, on any text: state tables, neighbours, logs and probes.

#![no_main]

use jiff::SignedDuration;
use netsextant_model::Platform;
use netsextant_model::state::{Scope, Table};
use netsextant_platforms::logs::{Clock, Log, Severity};
use netsextant_platforms::{neighbors, profile, state};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [bytes @ .., choice] = input else { return };
    let (text, platform) = (String::from_utf8_lossy(bytes), Platform::ALL[usize::from(*choice) % 8]);
    let (profile, scopes) =
        (profile(platform), [false, true].map(|is_v6| Scope { is_v6, ..Scope::default() }));
    let tables = &profile.tables;
    let parts = Table::ALL
        .into_iter()
        .flat_map(|table| (tables.parts)(table, &scopes).into_iter().map(move |it| (table, it)));
    let routes = scopes.iter().flat_map(|scope| [(tables.routes)(scope, None), (tables.route_count)(scope)]);
    let routes = routes.chain(tables.vrfs.map(|list| list()));
    for (table, part) in parts.chain(routes.map(|it| (Table::Routes, it))) {
        for mut parsed in part.ways.iter().filter_map(|way| way.parse(&text).ok()) {
            parsed.state.tidy(platform);
            parsed.state.rows(table);
        }
    }
    _ = neighbors::parse(platform, &text);
    if let Some(summary) = profile.address_summary() {
        (summary.parse)(&vec![&*text; (summary.reads)().len()]);
    }
    state::echoes(&text);
    state::hops(&text);
    if let Ok(log) = Log::parse(&text) {
        let clock = Clock::parse(&text);
        log.select(profile, Severity::Warning, clock.as_ref().map(|it| (it, SignedDuration::from_mins(15))));
    }
});
