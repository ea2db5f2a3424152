//! The sequences of requests that make up a change on Junos.

use netsextant_core::{Device, Masked};
use netsextant_platforms::junos::{History, Lines, SaIndex, Standing, steps};

use super::{Action, Change, Ledger, State, Warrant};
use crate::access::Trouble;
use crate::gate::{Editor, Failure, Pass};
use crate::now;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Wish {
    Configure(Lines),
    ClearSa(SaIndex),
}

pub struct Previewed {
    pub destination: String,
    pub action: Action,
    pub description: Masked,
    pub warnings: Vec<String>,
}

/// Leaves the device as it was. A failure drops the session, and with it the lock and the edits.
pub async fn preview(
    pass: &Pass,
    ledger: &Ledger,
    device: &Device,
    wish: Wish,
) -> Result<Previewed, Failure> {
    let destination = pass.destination(device).await?;
    let mut editor = pass.edit(device).await?;
    let (action, description) = match wish {
        Wish::Configure(lines) => {
            let (base_commit, base_digest) = lock_and_look(&mut editor, ledger).await?;
            let tried = try_out(&mut editor, &lines).await;
            _ = editor.take(steps::discard()).await;
            _ = editor.take(steps::unlock()).await;
            let difference = tried?;
            let description = editor.mask(format!(
                "The lines:\n{}\n\nThe device's diff:\n{difference}",
                editor.mask(lines.fit_for_masking(difference.as_str()))
            ));
            (Action::Configure { lines: Some(lines), difference, base_commit, base_digest }, description)
        }
        Wish::ClearSa(index) => {
            let gateway = gateway(&editor.take(steps::sas(index)).await?, index)?;
            let description = format!(
                "Clear IPsec SA {index}, to {gateway}. Its traffic pauses until the tunnel is up again. No timer undoes this."
            );
            (Action::ClearSa { index, gateway }, editor.mask(description))
        }
    };
    editor.warnings.dedup();
    Ok(Previewed { destination, action, description, warnings: editor.warnings })
}

async fn try_out(editor: &mut Editor<'_>, lines: &Lines) -> Result<Masked, Failure> {
    let difference = load(editor, lines).await?;
    if difference.as_str().is_empty() {
        let warned: String =
            editor.warnings.iter().map(|warning| format!("; it warned: {warning}")).collect();
        return Err(Failure::new(format!("these lines change nothing{warned}"), "there is nothing to apply"));
    }
    editor.take(steps::check()).await.map_err(advising("mend the lines, and preview again"))?;
    Ok(difference)
}

/// The newest commit and a hash of the configuration, once nobody else has a hand on either.
async fn lock_and_look(editor: &mut Editor<'_>, ledger: &Ledger) -> Result<(String, String), Failure> {
    let wait = "someone else may be working on it; wait for them to commit or discard, and preview again";
    editor.take(steps::lock()).await.map_err(advising(wait))?;
    let history = editor.take(steps::history()).await?;
    let has_ended = |id: &str| ledger.get(id).is_ok_and(|change| change.state == State::Confirmed);
    if let Some(pending) = history.pending(now(), has_ended) {
        let step = "a check or a commit now would confirm it; wait until it is confirmed or rolled back";
        return Err(Failure::new(pending, step));
    }
    let configuration = editor.take(steps::configuration()).await?;
    Ok((history.newest(), editor.digest(&configuration)))
}

async fn load(editor: &mut Editor<'_>, lines: &Lines) -> Result<Masked, Failure> {
    editor.take(steps::load(lines)).await.map_err(advising("mend the lines, and preview again"))?;
    let difference = editor.take(steps::difference()).await?;
    Ok(editor.mask(difference))
}

fn advising(next_step: &str) -> impl Fn(Failure) -> Failure {
    move |failure| match failure.trouble {
        Trouble::CommandFailed => Failure { next_step: next_step.into(), ..failure },
        _ => failure,
    }
}

/// Leaves the lines in a locked candidate, if they still do what the preview showed.
pub async fn stage(editor: &mut Editor<'_>, ledger: &Ledger, action: &Action) -> Result<(), Failure> {
    let moved = |what: &str| Failure::new(format!("{what} since the preview"), "preview again");
    let Action::Configure { lines: Some(lines), difference, base_commit, base_digest } = action else {
        return Err(moved("its lines were dropped"));
    };
    if lock_and_look(editor, ledger).await? != (base_commit.clone(), base_digest.clone()) {
        return Err(moved("the configuration has moved"));
    }
    // Compared masked: Junos salts a secret anew at each load.
    if load(editor, lines).await? != *difference {
        return Err(moved("the lines have come to make another diff"));
    }
    Ok(())
}

pub async fn standing(editor: &mut Editor<'_>, change: &Change) -> Result<Standing, Failure> {
    let (base, digest) = match &change.action {
        Action::Configure { base_commit, base_digest, .. } => (base_commit.as_str(), base_digest.as_str()),
        Action::ClearSa { .. } => ("", ""),
    };
    let history: History = editor.take(steps::history()).await?;
    Ok(match history.standing(&change.id, base) {
        Standing::Unmarked if change.was_marked => Standing::Confirmed,
        // A boot or an upgrade is logged just as the timer's commit is.
        Standing::TimedOut => {
            let configuration = editor.take(steps::configuration()).await?;
            let is_as_before = editor.digest(&configuration) == digest;
            if is_as_before { Standing::TimedOut } else { Standing::Overtaken { by: "root".into() } }
        }
        standing => standing,
    })
}

pub fn is_live(standing: &Standing) -> bool {
    matches!(standing, Standing::Pending | Standing::Unmarked)
}

/// The caller holds the lock, and has seen the change live.
pub async fn revert(editor: &mut Editor<'_>, change: &Change) -> Result<Standing, Failure> {
    editor.take(steps::load_previous()).await?;
    // Had the timer fired just before the load, that would have loaded the change itself.
    let standing_now = standing(editor, change).await?;
    if !is_live(&standing_now) {
        _ = editor.take(steps::discard()).await;
        return Ok(standing_now);
    }
    editor.take(steps::commit_previous(&change.id)).await?;
    standing(editor, change).await
}

fn gateway(sas: &[steps::Sa], index: SaIndex) -> Result<String, Failure> {
    let none = || {
        Failure::new(format!("it has no IPsec SA with the index {index}"), "get_ipsec_sas shows the indexes")
    };
    sas.first().map(|sa| netsextant_core::names::excerpt(&sa.gateway, 60)).ok_or_else(none)
}

/// The SAs as they are now, if the index is still the previewed tunnel's.
pub async fn find_sa(
    editor: &mut Editor<'_>,
    index: SaIndex,
    previewed: &str,
) -> Result<Vec<steps::Sa>, Failure> {
    let sas = editor.take(steps::sas(index)).await?;
    if gateway(&sas, index)? != previewed {
        return Err(Failure::new(
            format!("the index {index} is now another tunnel's"),
            "get_ipsec_sas shows the indexes",
        ));
    }
    Ok(sas)
}

/// What was read back. None if that does not show that the SA was cleared.
pub async fn clear_sa(
    editor: &mut Editor<'_>,
    warrant: &Warrant,
    index: SaIndex,
    before: &[steps::Sa],
) -> Result<Option<String>, Failure> {
    editor.take_guarded(warrant, steps::clear_sa(index)).await?;
    for _ in 0..5 {
        match editor.take(steps::sas(index)).await {
            Ok(after) if after.is_empty() => {
                return Ok(Some(format!("SA {index} was cleared, and is not up again yet")));
            }
            Ok(after) if after.iter().all(|sa| !before.contains(sa)) => {
                return Ok(Some(format!("SA {index} was cleared, and is up again with new SPIs")));
            }
            Ok(_) => tokio::time::sleep(std::time::Duration::from_secs(1)).await,
            Err(_) => break,
        }
    }
    Ok(None)
}
