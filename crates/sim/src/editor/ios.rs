//! The configuration archive, and the revert timer.

use super::{Answer, Config, Editor};
use crate::USERNAME;

const ENTERING: &str = "Enter configuration commands, one per line.  End with CNTL/Z.\n";
const NOTHING_PENDING: &str = "%No Rollback Confirmed Change pending\n";
const COPY: &str = "flash:archive-Feb-15-15-56-38.517-1";
const REMOVING_A_USER: &str = "This operation will remove all username related configurations with same name.Do you want to continue? [confirm]";
const APPLYING_VLANS: &str = "% Applying VLAN changes may take few minutes.  Please wait...\n";

pub fn obey(editor: &mut Editor, config: &mut Config, line: &str) -> Option<Answer> {
    editor.question = None;
    let (command, questions) = match editor.asking.take() {
        Some((command, left)) if matches!(line, "" | "y") => (command, left - 1),
        Some(_) => return Some(Ok(String::new())),
        None => (line.to_owned(), users_removed_by(line, config)),
    };
    if questions > 0 {
        (editor.question, editor.asking) = (Some(REMOVING_A_USER), Some((command, questions)));
        return Some(Ok(String::new()));
    }
    let is_in_vlans =
        |editor: &Editor| editor.path.iter().flatten().any(|it| it.starts_with("vlan ") && it.contains(','));
    let was_in_vlans = is_in_vlans(editor);
    let answer = carry_out(editor, config, &command)?;
    let notice = if was_in_vlans && !is_in_vlans(editor) { APPLYING_VLANS } else { "" };
    Some(answer.map(|output| output + notice))
}

/// IOS asks once for each, in a rollback too.
fn users_removed_by(line: &str, config: &Config) -> usize {
    let users = config.running.users();
    match (line.strip_prefix("no username "), &config.trial) {
        (Some(name), _) => usize::from(users.contains(&name)),
        (None, Some(trial)) if line == "configure revert now" => {
            users.iter().filter(|user| !trial.before.users().contains(user)).count()
        }
        _ => 0,
    }
}

/// What IOS prints for a line that it takes.
fn notice(line: &str) -> &'static str {
    match line {
        "ip http secure-server" => "% Generating 2048 bit RSA keys, keys will be non-exportable...\n[OK]\n",
        _ if line.starts_with("router-id ") => {
            "% OSPF: Reload or use \"clear ip ospf process\" command, for this to take effect\n"
        }
        _ => "",
    }
}

fn carry_out(editor: &mut Editor, config: &mut Config, line: &str) -> Option<Answer> {
    if line == "end" || (line == "exit" && editor.is_at_the_top()) {
        editor.path = None;
        if let Some((minutes, before)) = editor.timer.take() {
            let changed = std::mem::replace(&mut config.running, before);
            config.start_trial(USERNAME, 60 * minutes);
            config.running = changed;
        }
        return Some(Ok(String::new()));
    } else if editor.path.is_some() && line == "do show running-config" {
        return Some(Ok(format!("Building configuration...\n\n{}", config.running)));
    } else if editor.path.is_some() {
        return Some(editor.edit(&mut config.running, line).map(|_| notice(line).into()));
    }
    let has_archive = config.running.has(&["archive", "path"]);
    if let Some(minutes) = line.strip_prefix("configure terminal revert timer ") {
        return Some(match &config.trial {
            _ if !has_archive => {
                Err("%Turn config archive on before using Rollback Confirmed Change\n".into())
            }
            Some(_) => Err("%Rollback Confirmed Change is already activated on a config\n".into()),
            None => {
                (editor.path, editor.timer) =
                    (Some(Vec::new()), Some((minutes.parse().ok()?, config.running.clone())));
                Ok(format!(
                    "Rollback Confirmed Change: Backing up current running config to {COPY}\n\n{ENTERING}"
                ))
            }
        });
    }
    Some(Ok(match (line, &config.trial) {
        ("configure terminal", _) => {
            editor.path = Some(Vec::new());
            ENTERING.into()
        }
        ("show archive", _) if has_archive => {
            "The maximum archive configurations allowed is 10.\nThe next archive file will be named flash:archive-<timestamp>-1\n".into()
        }
        ("show archive", _) => " Archive feature not enabled\n".into(),
        ("configure confirm" | "configure revert now" | "show archive config rollback timer", None) => NOTHING_PENDING.into(),
        ("show archive config rollback timer", Some(trial)) => format!(
            "Time configured(or reconfigured): 22:50:48 UTC Sat Feb 21 2026\nTimer type: absolute timer\nTimer value: {} min\nUser: {}\n",
            trial.seconds / 60,
            trial.owner
        ),
        ("configure confirm", _) => {
            config.trial = None;
            String::new()
        }
        ("configure revert now", _) => {
            config.fire_timer();
            format!("Rollback Confirmed Change: rolling to:{COPY}\n\nTotal number of passes: 1\nRollback Done\n\n")
        }
        ("write memory", _) => {
            config.startup = config.running.clone();
            "Building configuration...\n[OK]\n".into()
        }
        _ => return None,
    }))
}
