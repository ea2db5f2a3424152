//! Configuration sessions, and the commit timer.

use serde_json::{Map, Value, json};

use super::{Answer, Config, Editor};

const MOST_SESSIONS: usize = 5;

pub fn obey(editor: &mut Editor, config: &mut Config, line: &str) -> Option<Answer> {
    let is_on_trial = |name: &str| config.trial.as_ref().is_some_and(|trial| trial.owner == name);
    let absent = |verb: &str, name: &str| Err(format!("% Cannot {verb} session {name} (not present)\n"));
    let words: Vec<&str> = line.split(' ').collect();
    Some(match words[..] {
        ["configure", "session", name]
            if config.sessions.len() >= MOST_SESSIONS && !config.sessions.contains_key(name) =>
        {
            Err("% Maximum number of pending sessions has been reached\n".into())
        }
        ["configure", "session", name] => {
            config.sessions.entry(name.into()).or_insert_with(|| config.running.clone());
            (editor.name, editor.path) = (Some(name.into()), Some(Vec::new()));
            Ok(String::new())
        }
        ["configure", "session", _, "abort"] if editor.served.device.quirks.refuses_abort => {
            Err(format!("% Authorization denied for command '{line}'\n"))
        }
        ["configure", "session", name, "abort"] if is_on_trial(name) => {
            config.fire_timer();
            Ok(String::new())
        }
        ["configure", "session", name, "abort"] => {
            config.sessions.remove(name).map_or_else(|| absent("abort", name), |_| Ok(String::new()))
        }
        ["configure", "session", name, "commit"] if is_on_trial(name) => {
            config.trial = None;
            Ok(String::new())
        }
        ["configure", "session", _, "commit", ..] if config.trial.is_some() => {
            Err("% Cannot commit: another session is pending commit timer\n".into())
        }
        ["configure", "session", name, "commit", ref timer @ ..] => match config.sessions.remove(name) {
            None => absent("commit", name),
            Some(session) => {
                if let ["timer", time] = timer {
                    let parts = time.split(':').map(|part| part.parse::<i64>().unwrap_or(0));
                    config.start_trial(name, parts.fold(0, |seconds, part| seconds * 60 + part));
                }
                config.running = session;
                Ok(String::new())
            }
        },
        ["show", "session-config", "named", name, "diffs"] => {
            let changes = config.running.changes_to(config.sessions.get(name)?);
            let lines: String = changes.iter().map(|(mark, line)| format!("{mark}{line}\n")).collect();
            let heading = format!("--- system:/running-config\n+++ session:/{name}-session-config\n");
            Ok(if lines.is_empty() { lines } else { heading + &lines })
        }
        ["show", "configuration", "sessions", "detail", ..] => {
            Ok(format!("{:#}\n", sessions(editor, config)))
        }
        ["write", "memory"] => {
            config.startup = config.running.clone();
            Ok("Copy completed successfully.\n".into())
        }
        ["show" | "configure", ..] => return None,
        _ if line == "end" || (line == "exit" && editor.is_at_the_top()) => {
            (editor.name, editor.path) = (None, None);
            Ok(String::new())
        }
        _ => editor.edit(config.sessions.get_mut(editor.name.as_ref()?)?, line),
    })
}

fn sessions(editor: &Editor, config: &Config) -> Value {
    let entry = |state| json!({"state": state, "commitUser": "ops", "description": "", "instances": {}});
    let pending: Map<String, Value> =
        config.sessions.keys().map(|name| (name.clone(), entry("pending"))).collect();
    let mut reply = json!({"sessions": pending, "maxSavedSessions": 1, "maxOpenSessions": MOST_SESSIONS});
    match &config.trial {
        Some(trial) if editor.served.device.quirks.is_eos_4_32 => {
            reply["sessions"][&trial.owner] = entry("committed");
            reply["commitTimerSessionName"] = trial.owner.as_str().into();
            reply["commitTimerExpireTime"] = trial.due.as_second().into();
        }
        Some(trial) => reply["sessions"][&trial.owner] = entry("pendingCommitTimer"),
        None => {}
    }
    reply
}
