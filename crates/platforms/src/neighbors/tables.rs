//! One line for each neighbour. A cell may hold spaces, be empty, or run into the next, so both the
//! words and the header's columns are used.

use netsextant_model::interface::Interface;

use super::Neighbor;
use crate::state::words::pattern;

/// A word, and the column at which it starts.
type Word<'a> = (usize, &'a str);

#[derive(Default)]
pub struct Rows {
    pub neighbors: Vec<Neighbor>,
    /// The lines below the header that are part of no row.
    pub strays: Vec<String>,
}

/// None if no header is found.
pub fn rows(lines: &[&str]) -> Option<Rows> {
    lines.iter().enumerate().find_map(|(at, header)| {
        let body = lines[at + 1..].iter().take_while(|line| !line.starts_with("Total "));
        // A rule under the header, and Junos's routing engine.
        let body = body.filter(|line| !pattern!(r"^[-\s]*$|^\{\S+\}\s*$").is_match(line));
        let body = body.map(|line| words(line));
        let column = |title: &str| header.find(title);
        let is_ciscos = header.starts_with("Device ID") || header.starts_with("Device-ID");
        if let Some(local) = column("Local Intf").filter(|_| is_ciscos) {
            let port = column("Port ID")?;
            Some(joining_wrapped_names(body, |name, words| lldp_row(name, words, local, port)))
        } else if column("Local Intrfce").is_some() && is_ciscos {
            let port = column("Port ID")?;
            let body = joining_wrapped_ports(body, column("Platform").unwrap_or(port), port);
            Some(joining_wrapped_names(body.into_iter(), |name, words| cdp_row(name, words, port)))
        } else if let Some(port) = column("Neighbor Port ID") {
            Some(line_by_line(body, |words| arista_row(words, port)))
        } else {
            let name = column("System Name").filter(|_| header.starts_with("Local Interface"))?;
            let chassis = if column("Parent Interface").is_some() { 2 } else { 1 };
            Some(line_by_line(body, |words| junos_row(words, chassis, name)))
        }
    })
}

fn words(line: &str) -> Vec<Word<'_>> {
    line.split_whitespace().map(|word| (word.as_ptr().addr() - line.as_ptr().addr(), word)).collect()
}

fn joined(words: &[Word]) -> String {
    words.iter().map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|b| b.is_ascii_digit())
}

fn line_by_line<'a>(
    body: impl Iterator<Item = Vec<Word<'a>>>,
    row: impl Fn(&[Word]) -> Option<Neighbor>,
) -> Rows {
    let mut rows = Rows::default();
    for words in body {
        match row(&words) {
            Some(neighbor) => rows.neighbors.push(neighbor),
            None => rows.strays.push(joined(&words)),
        }
    }
    rows
}

/// A far port that does not fit stands alone, below the rest of its row and far to the right.
fn joining_wrapped_ports<'a>(
    body: impl Iterator<Item = Vec<Word<'a>>>,
    platform_column: usize,
    port_column: usize,
) -> Vec<Vec<Word<'a>>> {
    let mut lines: Vec<Vec<Word>> = Vec::new();
    for words in body {
        match (lines.last_mut(), &words[..]) {
            (Some(row), [(start, first), rest @ ..]) if *start >= platform_column => {
                row.push((port_column, first));
                row.extend(rest);
            }
            _ => lines.push(words),
        }
    }
    lines
}

/// A name that is too long for its column stands alone, above the rest of its row.
fn joining_wrapped_names<'a>(
    body: impl Iterator<Item = Vec<Word<'a>>>,
    row: impl Fn(Option<String>, &[Word]) -> Option<Neighbor>,
) -> Rows {
    let (mut rows, mut name) = (Rows::default(), None);
    for words in body {
        let above: Option<String> = name.take();
        match row(above.clone(), &words) {
            Some(neighbor) => {
                rows.strays.extend(above.filter(|above| *above != neighbor.name));
                rows.neighbors.push(neighbor);
            }
            None => {
                rows.strays.extend(above);
                name = Some(joined(&words));
            }
        }
    }
    rows.strays.extend(name);
    rows
}

fn lldp_row(
    wrapped: Option<String>,
    words: &[Word],
    local_column: usize,
    port_column: usize,
) -> Option<Neighbor> {
    let is_port = |pair: &[Word]| {
        let (start, word) = pair[0];
        start + word.len() > local_column && word.contains(char::is_numeric) && is_number(pair[1].1)
    };
    let at = words.windows(2).position(is_port)?;
    let (start, word) = words[at];
    let (mut name, mut local_port) = (joined(&words[..at]), word);
    let is_known = |text: &str| Interface::parse(text).is_some_and(|it| it.is_of_a_known_type());
    // A name that is cut at its column's edge touches the port.
    if let Some((end, port)) =
        word.split_at_checked(local_column.saturating_sub(start)).filter(|_| !is_known(word))
    {
        (name, local_port) = (format!("{name} {end}").trim().to_owned(), port);
    }
    let are_capabilities = |(start, word): Word| {
        start < port_column && word.bytes().all(|b| b.is_ascii_uppercase() || b",/".contains(&b))
    };
    let (capabilities, port) = match &words[at + 2..] {
        [first, port @ ..] if !port.is_empty() && are_capabilities(*first) => (first.1, port),
        port => ("", port),
    };
    Some(Neighbor {
        name: if name.is_empty() { wrapped.unwrap_or_default() } else { name },
        local_port: local_port.into(),
        port_id: joined(port),
        capabilities: capabilities.into(),
        ..Neighbor::default()
    })
}

fn cdp_row(wrapped: Option<String>, words: &[Word], port_column: usize) -> Option<Neighbor> {
    let first = usize::from(wrapped.is_none());
    // In `Gig 0 120`, the first number belongs to the port.
    let hold = (first + 1..words.len())
        .find(|&at| is_number(words[at].1) && words[at - 1].1.contains(char::is_numeric))?;
    let local = if words[hold - 1].1.starts_with(char::is_numeric) { hold.checked_sub(2)? } else { hold - 1 };
    let rest = &words[hold + 1..];
    let last = rest.len().checked_sub(1)?;
    let is_aligned = words.windows(2).any(|pair| pair[1].0 > pair[0].0 + pair[0].1.len() + 1);
    let in_its_column = rest.iter().rposition(|(start, _)| *start == port_column).filter(|_| is_aligned);
    let port = in_its_column.unwrap_or(if rest[last].1.starts_with(char::is_numeric) {
        last.saturating_sub(1)
    } else {
        last
    });
    let mut port_id = joined(&rest[port..]);
    // A platform that is cut at its column's edge touches the port.
    let is_known = |text: &str| Interface::parse(text).is_some_and(|it| it.is_of_a_known_type());
    if let Some(cut) = port_id.get(port_column.saturating_sub(rest[port].0)..)
        && is_known(cut)
        && !is_known(&port_id)
    {
        port_id = cut.into();
    }
    Some(Neighbor {
        name: if local == 0 { wrapped? } else { joined(&words[..local]) },
        local_port: joined(&words[local..hold]),
        port_id,
        capabilities: joined(&rest[..rest[..port].iter().take_while(|(_, word)| word.len() == 1).count()]),
        ..Neighbor::default()
    })
}

fn arista_row(words: &[Word], port_column: usize) -> Option<Neighbor> {
    let [(_, local), middle @ .., (_, lifetime)] = words else { return None };
    let last = middle.len().checked_sub(1).filter(|_| is_number(lifetime))?;
    let port = middle.iter().position(|(start, _)| *start == port_column).unwrap_or(last);
    Some(Neighbor {
        local_port: (*local).into(),
        name: joined(&middle[..port]),
        port_id: joined(&middle[port..]),
        ..Neighbor::default()
    })
}

/// `Port info` is the port's id or its description, as the neighbour has it.
fn junos_row(words: &[Word], chassis: usize, name_column: usize) -> Option<Neighbor> {
    let rest = words.get(chassis + 1..).filter(|rest| !rest.is_empty())?;
    let name = rest.iter().position(|(start, _)| *start == name_column);
    let name =
        name.or_else(|| rest.iter().rposition(|(start, _)| *start > name_column)).unwrap_or(rest.len());
    let info = joined(&rest[..name]);
    let is_name = Interface::parse(&info).is_some_and(|it| it.is_of_a_known_type());
    Some(Neighbor {
        local_port: words[0].1.into(),
        chassis_id: words[chassis].1.into(),
        name: joined(&rest[name..]),
        port_id: if is_name { info.clone() } else { String::new() },
        port_description: info,
        ..Neighbor::default()
    })
}
