//! Keywords, which a CLI lets one abbreviate.

const MOST_SPELLINGS: usize = 1024;

/// Whether `typed` is `keyword`, or a start of it.
pub(crate) fn abbreviates(typed: &str, keyword: &str) -> bool {
    !typed.is_empty() && keyword.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))
}

/// The command with its words written out as the pattern has them, so that `^show running-config`
/// also stops `sh run`. None if there are too many ways to try.
pub(crate) fn spellings(command: &str, pattern: &str) -> Option<Vec<String>> {
    let plain = ["\\b", "\\s", "\\S", "\\w", "\\d"]
        .iter()
        .fold(pattern.replace("\\-", "-"), |text, class| text.replace(class, " "));
    let keywords: Vec<&str> = plain.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
    let mut spellings = vec![String::new()];
    for word in command.split_whitespace().map(|word| word.trim_matches(['"', '\''])) {
        let longer = keywords
            .iter()
            .copied()
            .filter(|keyword| keyword.len() > word.len() && abbreviates(word, keyword));
        let choices: Vec<&str> = longer.chain([word]).collect();
        if spellings.len() * choices.len() > MOST_SPELLINGS {
            return None;
        }
        let extend = |start: &String| {
            choices.iter().map(|word| format!("{start} {word}").trim_start().to_owned()).collect::<Vec<_>>()
        };
        spellings = spellings.iter().flat_map(extend).collect();
    }
    Some(spellings)
}
