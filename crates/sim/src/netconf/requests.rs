//! The answers to the requests that read or change the configuration.

use roxmltree::Node;

use super::{Database, Session, element, escape, leaves, problem, srx};
use crate::{os, state};

const OK: &str = "<nc:ok/>\n";

pub fn value<'a>(request: Node<'a, '_>, name: &str) -> Option<&'a str> {
    request
        .children()
        .find(|child| child.tag_name().name() == name)
        .map(|child| child.text().unwrap_or_default())
}

pub fn answer(session: &Session, request: Node) -> String {
    let (device, name) = (&*session.served.now(), request.tag_name().name());
    if name == "command" {
        return command(session, request);
    } else if name == "load-configuration" {
        session.served.touch();
    }
    let mut database = session.served.database();
    let is_locked_out = database.locked_by.is_some_and(|holder| holder != session.id);
    match name {
        "lock" | "lock-configuration" | "load-configuration" | "commit-configuration" if is_locked_out => {
            problem(
                "error",
                "\nconfiguration database locked by:\n  amy terminal pts/0 (pid 4410)\n  exclusive [edit]\n",
                None,
            )
        }
        "lock" | "lock-configuration" if database.candidate != database.committed() => {
            problem("error", "configuration database modified", None)
        }
        "lock" | "lock-configuration" => {
            database.locked_by = Some(session.id);
            OK.into()
        }
        "unlock" | "unlock-configuration" | "close-session" => {
            database.unlock(session.id);
            OK.into()
        }
        "load-configuration" => element("load-configuration-results", &(load(&mut database, request) + OK)),
        "commit-configuration" => commit(&mut database, request),
        "get-configuration" => configuration(&database, request),
        "get-commit-information" => history(&database, !device.quirks.has_no_pending_mark),
        _ => srx::answer(device, &mut database, request)
            .unwrap_or_else(|| problem("error", "syntax error", Some(name))),
    }
}

fn command(session: &Session, request: Node) -> String {
    let line = request.text().unwrap_or_default();
    let device = &*session.served.now();
    if let Some(body) = state::junos::xml(device, line).filter(|_| request.attribute("format") == Some("xml"))
    {
        return body;
    }
    let known = os::junos::SYSTEM.commands.iter().find(|(words, _)| os::abbreviates(line, words));
    let text = session
        .served
        .junos_configuration(line)
        .or(known.map(|(_, print)| print(device)))
        .or_else(|| state::answer(device, line));
    match text.filter(|_| request.attribute("format") == Some("text")) {
        Some(text) if line.contains(" conf") => {
            element("configuration-information", &element("configuration-output", &escape(&text)))
        }
        Some(text) => element("output", &escape(&text)),
        None => problem("error", "syntax error, expecting <command>", line.split(' ').next_back()),
    }
}

fn load(database: &mut Database, request: Node) -> String {
    if let Some(number) = request.attribute("rollback") {
        let Some(commit) = number.parse().ok().and_then(|number: usize| database.commits.get(number)) else {
            return problem("error", "file does not exist", None);
        };
        database.candidate = commit.lines.clone();
        return String::new();
    }
    let lines = value(request, "configuration-set")
        .unwrap_or_default()
        .lines()
        .filter(|line| !line.trim().is_empty());
    let outcomes = lines.map(|line| match database.load(line) {
        Ok(warning) => warning.map(|warning| problem("warning", warning, None)).unwrap_or_default(),
        Err(word) => problem("error", "syntax error", Some(&word)),
    });
    outcomes.collect()
}

fn commit(database: &mut Database, request: Node) -> String {
    if let Some((port, unit)) = database.bad_unit() {
        let (path, statement) = (format!("[edit interfaces {port}]"), format!("unit {unit}"));
        let fields = [
            ("edit-path", &*path),
            ("statement", &statement),
            ("message", "Only unit 0 is valid for this encapsulation"),
        ];
        let error = format!(
            "<xnm:error xmlns:xnm=\"http://xml.juniper.net/xnm/1.1/xnm\">\n{}</xnm:error>\n",
            leaves(&fields)
        );
        return element("commit-results", &error);
    }
    let success = if value(request, "check").is_some() {
        database.due = None;
        "<commit-check-success/>"
    } else {
        let minutes =
            value(request, "confirm-timeout").and_then(|minutes| minutes.parse().ok()).unwrap_or(10);
        database.commit(
            "ops",
            "netconf",
            value(request, "log"),
            value(request, "confirmed").map(|_| minutes),
        );
        "<commit-success/>"
    };
    element("commit-results", &element("routing-engine", &format!("<name>re0</name>\n{success}\n"))) + OK
}

fn configuration(database: &Database, request: Node) -> String {
    if request.has_attribute("compare") {
        return element(
            "configuration-information",
            &element("configuration-output", &escape(&database.difference())),
        );
    }
    let lines = if request.attribute("database") == Some("committed") {
        database.committed()
    } else {
        &database.candidate
    };
    let lines = lines.join("\n") + "\n";
    match request.attribute("format") {
        Some("set") => element("configuration-set", &escape(&lines)),
        Some("text") => {
            let last =
                format!("## Last commit: {} by {}\n", database.commits[0].time, database.commits[0].user);
            element("configuration-text", &escape(&(last + &os::junos::braces(&lines))))
        }
        _ => problem("error", "the simulator has only the text and set formats", None),
    }
}

fn history(database: &Database, marks_pending: bool) -> String {
    let entries = database.commits.iter().enumerate().map(|(number, commit)| {
        let mut entry = leaves(&[
            ("sequence-number", &number.to_string()),
            ("user", &commit.user),
            ("client", commit.client),
        ]);
        let (seconds, time) = (commit.time.as_second(), commit.time.strftime("%F %T UTC"));
        entry += &format!("<date-time junos:seconds=\"{seconds}\">{time}</date-time>\n");
        entry.extend(
            commit
                .minutes
                .map(|it| leaves(&[("comment", &format!("commit confirmed, rollback in {it}mins"))])),
        );
        entry.extend(commit.log.iter().map(|log| leaves(&[("log", log)])));
        if number == 0 && database.due.is_some() && marks_pending {
            entry += &leaves(&[("commit-confirmed", "rollback pending")]);
        }
        element("commit-history", &entry)
    });
    element("commit-information", &entries.collect::<String>())
}
