//! The lists and policies that lines name. One that is not defined permits everything on some systems, and nothing on
//! others.

use super::Configuration;

const DEFINING: [&str; 4] = ["access-list", "prefix-list", "route-map", "route-policy"];
/// The others that a name follows.
const REFERRING: [&str; 3] = ["access-class", "access-group", "traffic-filter"];
/// What may stand between such a keyword and the name.
const QUALIFIERS: &str = "standard extended ingress egress ipv4 ipv6 peer serve serve-only query-only";

/// The list or policy that a line names, and whether the line defines it. `line` has its indentation.
fn name_in(line: &str) -> Option<(&str, bool)> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_a_keyword = |at: &usize| match words[..=*at] {
        [.., "login", "authentication"] | [.., "filter", "input" | "output"] => true,
        _ => DEFINING.contains(&words[*at]) || REFERRING.contains(&words[*at]),
    };
    let keyword = (0..words.len()).take_while(|at| words[*at] != "description").find(is_a_keyword)?;
    let name = words[keyword + 1..].iter().find(|word| !QUALIFIERS.split(' ').any(|it| it == **word))?;
    Some((name, !line.starts_with(' ') && keyword <= 2 && DEFINING.contains(&words[keyword])))
}

fn has_word(line: &str, word: &str) -> bool {
    line.contains(word) && line.split([' ', '(']).any(|it| it == word)
}

impl Configuration {
    /// A name that `typed` lines would use, and that neither they nor any top-level statement has otherwise.
    pub fn undefined_in<'t>(&self, typed: &'t [String]) -> Option<&'t str> {
        let added = typed
            .iter()
            .filter(|line| !["no ", "delete "].iter().any(|it| line.trim_start().starts_with(it)));
        let (defining, using): (Vec<_>, Vec<_>) = added.filter_map(|line| name_in(line)).partition(|it| it.1);
        let mut names: Vec<&str> = using.into_iter().map(|(name, _)| name).collect();
        names.sort_unstable();
        names.dedup();
        let configured = || self.outline.top_level.iter().map(|it| &self.outline.statements[*it].text);
        // A device's own lists, such as `default-control-plane-acl`, are not shown.
        let is_known = |name: &&str| {
            name.starts_with("default")
                || defining.iter().any(|(defined, _)| defined == name)
                || configured().any(|line| has_word(line, name))
        };
        names.into_iter().find(|name| !is_known(name))
    }

    /// A list or policy that `typed` lines would remove for good, while a statement that they keep names it.
    pub fn removed_while_in_use<'t>(&self, typed: &'t [String]) -> Option<&'t str> {
        let removed = |line: &'t String| {
            name_in(line.strip_prefix("no ")?).filter(|(name, defines)| *defines && line.ends_with(name))
        };
        let is_kept =
            |statement: &str| !typed.iter().any(|it| it.trim_start().strip_prefix("no ") == Some(statement));
        let uses = |statement: &str, name| name_in(statement) == Some((name, false)) && is_kept(statement);
        let is_in_use = |name: &&'t str| {
            let is_defined_anew =
                typed.iter().any(|it| !it.starts_with("no ") && name_in(it) == Some((name, true)));
            !is_defined_anew
                && self.outline.statements.iter().any(|it| has_word(&it.text, name) && uses(&it.text, *name))
        };
        typed.iter().filter_map(removed).map(|(name, _)| name).find(is_in_use)
    }
}
