//! A cautious guess at what a text costs a model. Addresses and counters cost far more than prose.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Letter,
    Digit,
    Space,
    NotAscii,
    Mark(u8),
}

fn kind(byte: u8) -> Kind {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' => Kind::Letter,
        b'0'..=b'9' => Kind::Digit,
        b' ' => Kind::Space,
        0x80.. => Kind::NotAscii,
        _ => Kind::Mark(byte),
    }
}

/// Never less than one token for four bytes.
pub fn estimate(text: &str) -> usize {
    let runs = text.as_bytes().chunk_by(|a, b| kind(*a) == kind(*b)).map(|run| match kind(run[0]) {
        Kind::Letter => run.len().div_ceil(5),
        Kind::Digit => run.len().div_ceil(3),
        Kind::Space => usize::from(run.len() > 1),
        Kind::NotAscii => run.len().div_ceil(2),
        Kind::Mark(_) => run.len().div_ceil(8),
    });
    runs.sum::<usize>().max(text.len().div_ceil(4))
}
