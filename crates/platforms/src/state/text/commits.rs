//! The commit histories of IOS XR and Junos.

use netsextant_model::state::Commit;

use crate::state::Parsed;
use crate::state::words::pattern;

/// `show configuration commit list`. Its columns are as wide as their longest values, and a client's name may have spaces.
pub fn commit_list(text: &str, parsed: &mut Parsed) -> Option<()> {
    let row = pattern!(r"^\d+ +(\S+) +(\S+) +(\S+) +(.*?) *([A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ [\d:]+ \d{4})$");
    let (_, rows) = text.split_once("Time Stamp")?;
    for line in rows.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('~')) {
        let Some((_, [id, user, terminal, client, time])) = row.captures(line).map(|it| it.extract()) else {
            parsed.skip(line);
            continue;
        };
        parsed.rows.commits.push(Commit {
            time: time.into(),
            user: Some(user.into()),
            via: Some(format!("{client} on {terminal}")),
            id: Some(id.into()),
            ..Commit::default()
        });
    }
    Some(())
}

/// `show system commit`. A commit's number is left out, since the next commit changes it.
pub fn system_commits(text: &str, parsed: &mut Parsed) -> Option<()> {
    let row = pattern!(r"^(\d+|rescue) +(\d{4}-\S+ \S+ \S+) by (\S+) via (\S+) *(.*)$");
    let mut is_of_a_commit = false;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some((_, [number, time, user, client, remark])) = row.captures(line).map(|it| it.extract()) {
            is_of_a_commit = number != "rescue";
            parsed.rows.commits.extend(is_of_a_commit.then(|| Commit {
                time: time.into(),
                user: Some(user.into()),
                via: Some(client.into()),
                comment: Some(remark.to_owned()).filter(|it| !it.is_empty()),
                ..Commit::default()
            }));
        } else if let Some(last) = parsed.rows.commits.last_mut().filter(|_| is_of_a_commit) {
            last.comment =
                Some(last.comment.iter().map(String::as_str).chain([line]).collect::<Vec<_>>().join("; "));
        }
    }
    (!parsed.rows.commits.is_empty()).then_some(())
}
