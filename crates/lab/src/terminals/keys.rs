//! tmux's names for keys, as the bytes that a terminal sends for them.

use netsextant_model::names::excerpt;

const NAMED: [(&str, &str); 13] = [
    ("Enter", "\r"),
    ("Escape", "\x1b"),
    ("Tab", "\t"),
    ("Space", " "),
    ("BSpace", "\x7f"),
    ("Up", "\x1b[A"),
    ("Down", "\x1b[B"),
    ("Left", "\x1b[D"),
    ("Right", "\x1b[C"),
    ("Home", "\x1b[1~"),
    ("End", "\x1b[4~"),
    ("PageUp", "\x1b[5~"),
    ("PageDown", "\x1b[6~"),
];

pub fn bytes_of(key: &str) -> Result<Vec<u8>, String> {
    match key.as_bytes() {
        [b'C', b'-', letter] if letter.is_ascii_alphabetic() => Ok(vec![letter & 0x1f]),
        [b'M', b'-', letter] if letter.is_ascii_alphabetic() => Ok(vec![0x1b, *letter]),
        _ => NAMED
            .iter()
            .find(|(name, _)| *name == key)
            .map(|(_, bytes)| bytes.as_bytes().to_vec())
            .ok_or_else(|| {
                let names = NAMED.map(|(name, _)| name).join(", ");
                format!(
                    "unknown key '{}', so nothing was sent; the keys are {names}, C-<letter> and M-<letter>",
                    excerpt(key, 12)
                )
            }),
    }
}
