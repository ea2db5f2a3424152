//! One line for each neighbour. A cell may hold spaces, be empty, or run into the next, so both the
//! words and the header's columns are used.

use netsextant_core::interface::Interface;

use super::Neighbor;

/// A word, and the column at which it starts.
type Word<'a> = (usize, &'a str);

/// None if no header is found.
pub fn rows(lines: &[&str]) -> Option<Vec<Neighbor>> {
    lines.iter().enumerate().find_map(|(at, header)| {
        let body = lines[at + 1..].iter().take_while(|line| !line.starts_with("Total "));
        let body = body.map(|line| words(line)).filter(|words| !words.is_empty());
        let column = |title: &str| header.find(title);
        let is_ciscos = header.starts_with("Device ID") || header.starts_with("Device-ID");
        if let Some(local) = column("Local Intf").filter(|_| is_ciscos) {
            let port = column("Port ID")?;
            Some(joining_wrapped_names(body, |name, words| lldp_row(name, words, local, port)))
        } else if column("Local Intrfce").is_some() && is_ciscos {
            let port = column("Port ID")?;
            Some(joining_wrapped_names(body, |name, words| cdp_row(name, words, port)))
        } else if let Some(port) = column("Neighbor Port ID") {
            Some(body.filter_map(|words| arista_row(&words, port)).collect())
        } else {
            let name = column("System Name").filter(|_| header.starts_with("Local Interface"))?;
            let chassis = if column("Parent Interface").is_some() { 2 } else { 1 };
            Some(body.filter_map(|words| junos_row(&words, chassis, name)).collect())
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

/// A name that is too long for its column stands alone, above the rest of its row.
fn joining_wrapped_names<'a>(
    body: impl Iterator<Item = Vec<Word<'a>>>,
    row: impl Fn(Option<String>, &[Word]) -> Option<Neighbor>,
) -> Vec<Neighbor> {
    let (mut neighbors, mut name) = (Vec::new(), None);
    for words in body {
        match row(name.take(), &words) {
            Some(neighbor) => neighbors.push(neighbor),
            None => name = Some(joined(&words)),
        }
    }
    neighbors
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
    let in_its_column = rest.iter().position(|(start, _)| *start == port_column).filter(|_| is_aligned);
    let port = in_its_column.unwrap_or(if rest[last].1.starts_with(char::is_numeric) {
        last.saturating_sub(1)
    } else {
        last
    });
    Some(Neighbor {
        name: if local == 0 { wrapped? } else { joined(&words[..local]) },
        local_port: joined(&words[local..hold]),
        port_id: joined(&rest[port..]),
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
