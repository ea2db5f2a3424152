use netsextant_model::coverage::Coverage;
use netsextant_redact::{Origin, Redactor};

use super::*;
use crate::InventoryNames;

/// The seconds are from midnight.
fn event(device: &str, kind: Kind, [start, end]: [i64; 2], text: &str, source: Source) -> Event {
    let [start, end] = [start, end].map(|it| Timestamp::from_second(it).unwrap());
    Event::new(device, kind, Period { start, end }, text.into(), source)
}

fn turn(table: Table, during: [i64; 2], turn: Turn, source: Source) -> Event {
    let text = format!("{} {turn:?} by {source:?}", table.name());
    Event { turn: Some(turn), ..event("r1", Kind::Table(table), during, &text, source) }
}

fn difference(during: [i64; 2]) -> Event {
    difference_of("+ shutdown", during)
}

fn difference_of(line: &str, during: [i64; 2]) -> Event {
    let lines = Redactor::new([7; 32], netsextant_platforms::secret_rules(), Vec::new(), [])
        .mask(line.into(), Origin::default());
    Event { lines: Some(lines), ..event("r1", Kind::Config, during, "changed", Source::History) }
}

fn commit(at: i64, user: &str) -> Event {
    Event { subject: user.into(), ..event("r1", Kind::Commit, [at, at], user, Source::Commits) }
}

/// Each event's group and text.
fn told(events: Vec<Event>) -> Vec<String> {
    told_since(0, events)
}

fn told_since(second: i64, events: Vec<Event>) -> Vec<String> {
    let inventory = InventoryNames { names: Vec::new(), is_scoped: false };
    let conclusion = tell(
        &Fleet::new(Vec::new(), inventory, Coverage::default()),
        events,
        Timestamp::from_second(second).unwrap(),
        &[],
    );
    let line = |row: &serde_json::Value| {
        let lines = row["lines"].as_str().map(|it| format!(" [{it}]")).unwrap_or_default();
        format!("{} {}{lines}", row["group"], row["text"].as_str().unwrap())
    };
    conclusion.rows.iter().map(line).collect()
}

#[test]
fn a_commit_that_was_logged_after_its_effects_still_stands_first() {
    let events = vec![
        event("r1", Kind::Table(Table::Routes), [900, 1200], "routes", Source::History),
        turn(Table::Bgp, [1000, 1000], Turn::Down, Source::Log),
        turn(Table::Interfaces, [1000, 1000], Turn::Down, Source::Log),
        difference([900, 1200]),
        Event { is_logged_late: true, ..commit(1020, "amy") },
        event("r9", Kind::Log, [1001, 1001], "far away", Source::Log),
        event("r1", Kind::Log, [5000, 5000], "much later", Source::Log),
    ];
    let expected = [
        "1 amy [+ shutdown]",
        "1 interfaces Down by Log",
        "1 bgp Down by Log",
        "1 routes",
        "2 far away",
        "3 much later",
    ];
    assert_eq!(told(events), expected);
}

#[test]
fn a_difference_is_given_to_nobody_when_several_or_none_may_have_made_it() {
    let events = vec![commit(1000, "amy"), commit(1010, "bob"), difference([900, 1200])];
    for since in [0, 1005] {
        assert_eq!(
            told_since(since, events.clone()),
            ["1 amy", "2 bob", "2 changed over the changes above [+ shutdown]"]
        );
    }
    let events = vec![commit(1010, "bob"), Event { may_lack_commits: true, ..difference([900, 1200]) }];
    assert!(told(events)[1].contains("perhaps others"));
    let events = vec![commit(100, "amy"), difference([900, 1200])];
    assert_eq!(told(events), ["1 amy", "2 changed; no commit that was read tells by whom [+ shutdown]"]);
}

#[test]
fn one_turn_is_told_once_whatever_tells_of_it() {
    let sources = [(Source::Log, [1000, 1000]), (Source::Age, [999, 1001]), (Source::History, [900, 1200])];
    let events = sources.map(|(source, during)| turn(Table::Bgp, during, Turn::Down, source));
    assert_eq!(told(events.into()), ["1 bgp Down by History; bgp Down by Log"]);
}

#[test]
fn flaps_are_counted_with_those_that_only_a_counter_saw() {
    let logged = |at: i64| {
        [(at, Turn::Down), (at + 20, Turn::Up)]
            .map(|(at, it)| turn(Table::Interfaces, [at, at], it, Source::Log))
    };
    let mut events: Vec<Event> = [1000, 1040, 1080].into_iter().flat_map(logged).collect();
    let words = "1 interfaces Down by Log. It flapped: it went down at least";
    assert_eq!(told(events.clone()), [format!("{words} 3 times by 1970-01-01 00:18:20, and was then up")]);
    events.push(turn(Table::Interfaces, [900, 1200], Turn::Bounced(5), Source::History));
    assert_eq!(told(events), [format!("{words} 5 times by 1970-01-01 00:20:00, and was then up")]);
}

#[test]
fn two_sessions_with_one_neighbour_are_no_flap() {
    let of_row = |row: &str| Event {
        row: Some(row.into()),
        text: row.into(),
        ..turn(Table::Ospf, [900, 960], Turn::Down, Source::History)
    };
    assert_eq!(told(vec![of_row("v2"), of_row("v3")]), ["1 v2", "1 v3"]);
    let logged =
        |at, text: &str| Event { text: text.into(), ..turn(Table::Ospf, [at, at], Turn::Down, Source::Log) };
    assert_eq!(told(vec![logged(900, "v2"), logged(901, "v3")]), ["1 v2", "1 v3"]);
}

#[test]
fn a_change_heads_only_what_it_can_have_caused() {
    let down = |table, at| turn(table, [at, at], Turn::Down, Source::Log);
    let events = vec![
        commit(995, "amy"),
        difference_of("+ description uplink", [990, 998]),
        down(Table::Interfaces, 1000),
        commit(1020, "bob"),
        down(Table::Bgp, 1021),
    ];
    assert_eq!(
        told(events),
        ["1 amy [+ description uplink]", "2 interfaces Down by Log", "3 bob", "3 bgp Down by Log"]
    );
}

#[test]
fn a_session_that_was_still_open_at_a_reading_may_have_made_its_difference() {
    let left_at = |at, user| Event { is_logged_late: true, ..commit(at, user) };
    let lines_of = |events| told(events).into_iter().find(|it| it.contains("[+")).unwrap()[2..].to_owned();
    let with = |commits: &[Event]| lines_of([commits, &[difference([900, 1200])]].concat());
    assert_eq!(with(&[left_at(1205, "bob")]), "bob [+ shutdown]");
    assert_eq!(
        with(&[left_at(1000, "amy"), left_at(1205, "bob")]),
        "changed over the changes above [+ shutdown]"
    );
    assert!(
        with(&[left_at(1000, "amy"), left_at(2000, "bob")]).contains("or in the session that ended next")
    );
    let bobs_own = [left_at(1000, "amy"), left_at(2000, "bob"), difference_of("- mtu 9000", [1800, 2100])];
    assert_eq!(with(&bobs_own), "amy [+ shutdown]");
}
