//! Host patterns: `leaf[01:20]`, `sw-[a:c][1:9:2]`, `r1:2222`.

use crate::MOST_DEVICES;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The names that a pattern stands for, and its port.
pub fn expand(pattern: &str) -> Result<(Vec<String>, Option<&str>), String> {
    if pattern.len() > 253 {
        return Err("a host name is longer than 253 bytes".into());
    }
    let (mut rest, port) = split_port(pattern);
    if let Some(address) = rest.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))
        && address.parse::<std::net::Ipv6Addr>().is_ok()
    {
        rest = address;
    }
    let mut names = vec![String::new()];
    while let Some((head, tail)) = rest.split_once('[') {
        let (range, tail) = tail.split_once(']').ok_or("a host range lacks its `]`")?;
        let values = values(range, MOST_DEVICES / names.len())?;
        names = names
            .iter()
            .flat_map(|name| values.iter().map(move |value| format!("{name}{head}{value}")))
            .collect();
        rest = tail;
    }
    Ok((names.into_iter().map(|name| name + rest).collect(), port))
}

fn split_port(pattern: &str) -> (&str, Option<&str>) {
    let Some((host, port)) = pattern.rsplit_once(':') else { return (pattern, None) };
    // A colon outside brackets makes it an IPv6 address, whose last part is no port.
    let is_ipv6 =
        host.split(']').any(|part| part.split('[').next().is_some_and(|outside| outside.contains(':')));
    if is_ipv6 || port.parse::<u32>().is_err() { (pattern, None) } else { (host, Some(port)) }
}

fn values(range: &str, most: usize) -> Result<Vec<String>, String> {
    let malformed =
        || "a host range must read [first:last] or [first:last:step], with first before last".to_owned();
    let (first, last, step) = match range.split(':').collect::<Vec<_>>()[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => {
            (first, last, step.parse().ok().filter(|&step| step > 0).ok_or_else(malformed)?)
        }
        _ => return Err(malformed()),
    };
    let letter = |text: &str| LETTERS.find(text).filter(|_| text.len() == 1);
    let values: Vec<String> = if let (Some(first), Some(last)) = (letter(first), letter(last)) {
        (first..=last).step_by(step).map(|index| LETTERS[index..=index].to_owned()).collect()
    } else {
        let width = if first.len() > 1 && first.starts_with('0') { first.len() } else { 0 };
        if width > 0 && width != last.len() {
            return Err("both ends of a zero-padded host range must be equally long".into());
        }
        let number = |text: &str| text.parse::<u64>().map_err(|_| malformed());
        let numbers = (if first.is_empty() { 0 } else { number(first)? })..=number(last)?;
        numbers.step_by(step).take(most + 1).map(|number| format!("{number:0width$}")).collect()
    };
    match values.len() {
        0 => Err(malformed()),
        count if count > most => Err(format!("this range gives more than {MOST_DEVICES} hosts, the limit")),
        _ => Ok(values),
    }
}
