//! What text picks up in a word processor, a wiki or a chat, and then means something else by.

pub const NO_BREAK_SPACE: char = '\u{a0}';
pub const CURLY_QUOTES: [char; 4] = ['‘', '’', '“', '”'];

/// Names the first such character.
pub fn trace_in(text: &str) -> Option<&'static str> {
    text.chars().find_map(|character| match character {
        NO_BREAK_SPACE => Some("a no-break space"),
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => Some("an invisible character"),
        // It is an apostrophe too.
        '’' => None,
        _ => CURLY_QUOTES.contains(&character).then_some("a curly quote"),
    })
}

/// To YAML it is a letter, so it would quietly become part of a key.
pub fn has_no_break_space_in_its_layout(line: &str) -> bool {
    line.split_once(NO_BREAK_SPACE).is_some_and(|(before, after)| {
        let before = before.trim_start_matches([' ', '-']);
        let follows_key = before.strip_suffix(':').is_some_and(|key| !key.contains([' ', '"', '\'', '#']));
        follows_key || (before.is_empty() && after.contains(':'))
    })
}
