//! The MPLS forwarding table, as IOS, IOS XR and NX-OS print it.

use netsextant_model::state::{Label, LabelAction};

use super::Layout;
use crate::state::Parsed;
use crate::state::words::{found, ip, is_port, pattern};

pub fn labels(text: &str, parsed: &mut Parsed) -> Option<()> {
    if text.trim_start().starts_with("Tag switching is not operational") {
        return Some(());
    }
    let layout = Layout {
        header: pattern!(r"^ *(Local +Out|In-Label |Block +Label-Range)"),
        noise: pattern!(
            r"^\s*(Label +Label|tag +tag|\[\w\]\s|A +- |View additional|Legend|\(P\)=|IPV[46]:|[\w ]+ FEC type:|\d+ +\d+ - \d+|None )"
        ),
        least_words: 0,
    };
    let text = pattern!(r" *\\ *\n +").replace_all(text, " ");
    let row = pattern!(concat!(
        r"^(?:(\d+) +| +)(?:\[\w+\] +|A +)*",
        r"(\d+|No Label|Untagged|Unlabell?ed|Pop(?: Label| tag)?|Aggregate|(?i:exp(?:licit)?-n\S*))\*? +(\S.*)"
    ));
    let mut incoming = None;
    layout.read(&text, parsed, |line, words, parsed| {
        // NX-OS lists apart the labels that lead to a lookup.
        if let [label, vrf] = words {
            let label = Label::with(label.parse().ok()?, LabelAction::Lookup);
            parsed.rows.labels.push(Label { vrf: Some((*vrf).into()), ..label });
            return Some(());
        }
        let row = row.captures(line)?;
        incoming = row.get(1).map_or(incoming, |label| label.as_str().parse().ok());
        // A backup, kept ready for fast rerouting.
        if !line.contains("(!)") {
            parsed.rows.labels.push(next_hop(incoming?, &row[2], &row[3]));
        }
        Some(())
    })
}

fn next_hop(label: u32, outgoing: &str, rest: &str) -> Label {
    let words: Vec<&str> = rest.split_whitespace().collect();
    let vrf = found(pattern!(r"aggregate/(\S+)|^(\S+): Per-VRF"), rest);
    let place =
        words.iter().skip(1).position(|word| is_port(word)).map(|it| it + 1).filter(|_| vrf.is_none());
    let row = match outgoing.parse() {
        _ if vrf.is_some() || outgoing == "Aggregate" => Label::with(label, LabelAction::Lookup),
        _ if words.contains(&"drop") => Label::with(label, LabelAction::Discard),
        Ok(out) => Label::switched(label, [out]),
        _ if outgoing.starts_with("Pop") => Label::switched(label, []),
        _ if outgoing.starts_with(['E', 'e']) => Label::switched(label, [0]),
        _ => Label::with(label, LabelAction::Unlabelled),
    };
    Label {
        // A VPN's prefix is marked `[V]`, and is not the default VRF's prefix of the same name.
        prefix: words.first().and_then(|word| word.parse().ok()),
        interface: place.map(|place| words[place].into()),
        next_hop: place.and_then(|place| ip(words.get(place + 1)?)),
        vrf: vrf.map(String::from),
        ..row
    }
}
