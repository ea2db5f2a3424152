//! The target configuration, and the trial commit. A trial whose session is lost runs until its time is up.

use super::{Answer, Config, Editor};

const LEAVING_A_TRIAL: &str = "Do you wish to exit? [no]: ";
const LEAVING_CHANGES: &str =
    "Uncommitted changes found, commit them before exiting(yes/no/cancel)? [cancel]:";
const SLOW_COMMIT: &str = "This could be a few minutes if your config is large. Confirm? [y/n][confirm]";
const UNDEFINED: &str = "route-policy UNDEFINED";

pub fn obey(editor: &mut Editor, config: &mut Config, line: &str) -> Option<Answer> {
    let confirmed = editor.asking.take().filter(|_| matches!(line, "" | "y")).map(|(command, _)| command);
    if confirmed.is_some() {
        editor.question = None;
    } else if config.is_large && editor.question.is_none() && line.starts_with("commit") {
        (editor.question, editor.asking) = (Some(SLOW_COMMIT), Some((line.into(), 1)));
        return Some(Ok(String::new()));
    }
    let line = confirmed.as_deref().unwrap_or(line);
    let has_trial = config.trial.as_ref().is_some_and(|trial| Some(&trial.owner) == editor.name.as_ref());
    let Some(mut target) = editor.target.take() else { return outside(editor, config, line) };
    if editor.name.is_some() && !has_trial {
        (editor.name, target) = (None, config.running.clone());
    }
    let is_edited = target != config.running;
    let words: Vec<&str> = line.split(' ').collect();
    let mut leaves = false;
    let answer = match (editor.question.take(), &words[..]) {
        (Some(LEAVING_A_TRIAL), ["yes"]) => {
            if has_trial {
                config.fire_timer();
            }
            leaves = true;
            Ok(String::new())
        }
        (Some(_), ["yes"]) => {
            (config.running, leaves) = (target.clone(), true);
            Ok(String::new())
        }
        (Some(_), _) => Ok(String::new()),
        (None, ["end" | "abort" | "exit"]) if line != "exit" || editor.is_at_the_top() => {
            let asks_to_commit = is_edited && line != "abort";
            editor.question = has_trial.then_some(LEAVING_A_TRIAL).or(asks_to_commit.then_some(LEAVING_CHANGES));
            leaves = editor.question.is_none();
            let warning = "You are exiting after a 'commit confirm' with an active rollback session.\n";
            Ok(if has_trial { warning.into() } else { String::new() })
        }
        (None, ["root"]) => {
            editor.path = Some(Vec::new());
            Ok(String::new())
        }
        (None, ["commit"]) if has_trial => {
            config.trial = None;
            Ok("\n% Confirming commit for trial session.\n".into())
        }
        (None, ["commit", ..]) if !is_edited => Ok("No configuration changes to commit.\n".into()),
        (None, ["commit", ..]) if target.to_string().contains(UNDEFINED) => Err(
            "\n% Failed to commit one or more configuration items during a pseudo-atomic operation. All changes made have been reverted.\n".into(),
        ),
        (None, ["commit", options @ ..]) => {
            if let ["label", label, "confirmed", seconds] = options {
                config.start_trial(label, seconds.parse().unwrap_or(30));
                editor.name = Some((*label).into());
            }
            config.running = target.clone();
            Ok(String::new())
        }
        (None, ["show", "configuration", "failed"]) => Ok(format!(
            "!! SEMANTIC ERRORS\n   {UNDEFINED} in\n!!% Could not find entry in list: Policy [UNDEFINED] must be defined before it can be attached.\nend\n"
        )),
        (None, ["show", "commit", "changes", "diff"]) => {
            let changes = config.running.changes_to(&target);
            let lines: String = changes.iter().map(|(mark, line)| format!("{mark}  {line}\n")).collect();
            Ok(format!("Building configuration...\n!! IOS XR Configuration 7.9.2\n{lines}end\n\n"))
        }
        _ => editor.edit(&mut target, line),
    };
    if leaves {
        (editor.path, editor.name, config.is_locked) = (None, None, false);
    } else {
        editor.target = Some(target);
    }
    Some(answer)
}

fn outside(editor: &mut Editor, config: &mut Config, line: &str) -> Option<Answer> {
    let session = |lock: &str, client: &str| {
        format!(
            "  1) Session: 00001000-00003595-00000000\n     Line: vty0     Lock: {lock}\n     User: ops      Client: {client}\n"
        )
    };
    Some(match line {
        "show configuration sessions detail" if config.trial.is_some() => {
            Ok(session("None", "CLI") + &session("None", "commit-confirm"))
        }
        "show configuration sessions detail" if config.is_locked => Ok(session("Reserved", "CLI")),
        "show configuration sessions detail" => Ok(String::new()),
        "configure exclusive" if config.trial.is_some() || config.is_locked => {
            Err("Cannot enter exclusive mode. A trial commit is underway in another configuration session.\n"
                .into())
        }
        "configure exclusive" => {
            (editor.path, editor.target, config.is_locked) =
                (Some(Vec::new()), Some(config.running.clone()), true);
            Ok(String::new())
        }
        _ => return None,
    })
}
