//! Whether a line of a rule fits a line of a device. A masked secret is never compared, so no rule can test a guess.

use std::str::Split;
use std::sync::{Arc, OnceLock};

use netsextant_model::interface::{self, Interface};
use netsextant_model::pattern::{Case, pattern};
use netsextant_redact::MASK_START;
use regex::Regex;
use wildmatch::WildMatch;

pub const NEGATION: &str = "no";
/// What follows one of these in a line is not in effect.
pub const NOT_IN_EFFECT: [&str; 3] = [NEGATION, "description", "remark"];
const BARE_MASK: &str = "[secret]";
const WELL_KNOWN_SECRETS: [&str; 8] =
    ["public", "private", "cisco", "cisco123", "arista", "juniper", "zebra", "changeme"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    No,
    /// It depends on what a mask hides.
    Maybe,
    Yes,
}

/// What a rule does with a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It picks the lines that start with its words.
    Selects,
    /// It is a line to be found or typed, so a `*` within a word is that character.
    States,
}

#[derive(Clone)]
pub enum Matcher {
    Words(Vec<Word>),
    Pattern(Arc<Pattern>),
}

pub struct Pattern {
    regex: Regex,
    /// What every line that fits must start with, as far as it is plain to see.
    start: String,
    in_any_case: OnceLock<Option<Regex>>,
}

#[derive(Clone)]
pub enum Word {
    Exact(String),
    Any,
    Glob(Vec<WildMatch>),
    /// `[secret]`, or a mask that names a hash.
    Mask(String),
}

impl Matcher {
    /// The error says why it is no usable regular expression.
    pub fn new(line: &str, purpose: Purpose) -> Result<Self, String> {
        if let Some(after_anchor) = line.strip_prefix('^') {
            let any_mask = line.replace(r"\[secret\]", r"\[secret[:a-z0-9]*\]");
            let regex = pattern(&any_mask, Case::Exact).map_err(|error| error.cause)?;
            let start = plain_start(after_anchor).into();
            return Ok(Self::Pattern(Arc::new(Pattern { regex, start, in_any_case: OnceLock::new() })));
        }
        let word = |word: &str| match word {
            "*" => Word::Any,
            _ if word.trim_matches('"').starts_with(MASK_START) => Word::Mask(word.trim_matches('"').into()),
            _ if word.contains(r"\*") => Word::Exact(word.replace(r"\*", "*")),
            _ if word.contains('*') && purpose == Purpose::Selects => Word::glob(word),
            _ => Word::Exact(word.into()),
        };
        Ok(Self::Words(line.split(' ').map(word).collect()))
    }

    /// The one line that it stands for, if there is just one and it holds no secret.
    pub fn literal(&self) -> Option<String> {
        let Self::Words(words) = self else { return None };
        let exact = words.iter().map(|word| if let Word::Exact(word) = word { Some(&**word) } else { None });
        Some(exact.collect::<Option<Vec<_>>>()?.join(" "))
    }

    pub fn holds_a_mask(&self) -> bool {
        matches!(self, Self::Words(words) if words.iter().any(|word| matches!(word, Word::Mask(_))))
    }

    pub fn mentions(&self, text: &str) -> bool {
        match self {
            Self::Words(words) => {
                words.iter().any(|word| matches!(word, Word::Exact(word) if word.contains(text)))
            }
            Self::Pattern(pattern) => pattern.regex.as_str().contains(text),
        }
    }

    /// The word with which each line that fits starts, where that is plain to see.
    pub fn keyword(&self) -> Option<&str> {
        let first = match self {
            Self::Words(words) => {
                if let Word::Exact(word) = words.first()? {
                    word
                } else {
                    return None;
                }
            }
            Self::Pattern(pattern) => pattern.start.split_once(' ')?.0,
        };
        // An interface's name, which has a digit, may be written in several ways.
        first.bytes().all(|it| it.is_ascii_lowercase() || it == b'-').then_some(first)
    }

    /// Whether a line that starts with `heading`, and goes on, could fit.
    pub fn may_start_with(&self, heading: &str) -> bool {
        match self {
            Self::Words(words) => {
                let before_a_star = words.iter().take_while(|word| !matches!(word, Word::Any));
                !differs_at_once(words, heading)
                    && before_a_star.zip(words_of(heading)).all(|(word, own)| word.fit(own) != Fit::No)
            }
            Self::Pattern(pattern) => {
                heading.starts_with(&pattern.start) || pattern.start.starts_with(heading)
            }
        }
    }

    /// `neighbor *`, of `neighbor * password *`: up to its last `*` that stands between words.
    pub fn subject(&self) -> Option<Self> {
        let Self::Words(words) = self else { return None };
        let is_a_star = |word: &Word| matches!(word, Word::Any);
        let last_word = words.iter().rposition(|word| !is_a_star(word))?;
        let star = words[..last_word].iter().rposition(is_a_star).filter(|star| *star > 0)?;
        Some(Self::Words(words[..=star].to_vec()))
    }

    /// With any words before it.
    pub fn at_any_place(&self) -> Self {
        match self {
            Self::Words(words) => Self::Words([Word::Any].into_iter().chain(words.iter().cloned()).collect()),
            Self::Pattern(_) => self.clone(),
        }
    }

    /// A last `*` stands for all the rest, and a pattern says by itself where it ends.
    pub fn is_open_ended(&self) -> bool {
        match self {
            Self::Words(words) => matches!(words.last(), Some(Word::Any)),
            Self::Pattern(..) => true,
        }
    }

    /// With the length of the start of `line` that it covers, in whole words.
    pub fn fit_start(&self, line: &str) -> (Fit, usize) {
        match self {
            Self::Words(words) => fit_words(words, line),
            Self::Pattern(pattern) if !pattern.start.bytes().eq(line.bytes().take(pattern.start.len())) => {
                (Fit::No, 0)
            }
            Self::Pattern(pattern) => fit_pattern(&pattern.regex, line),
        }
    }

    /// The same, for a list's entry that the device shows with no sequence number.
    pub fn fit_without_number(&self, entry: &str) -> (Fit, usize) {
        match self {
            Self::Words(words) if matches!(&words[..], [Word::Exact(first), _, ..] if first.parse::<u32>().is_ok()) => {
                fit_words(&words[1..], entry)
            }
            _ => (Fit::No, 0),
        }
    }
}

/// `split(' ')` sets up a search that is slower for text as short as a word.
fn words_of(line: &str) -> Split<'_, [char; 1]> {
    line.split([' '])
}

/// Most lines do. An interface's name may start in either case.
fn differs_at_once(words: &[Word], line: &str) -> bool {
    let Some(Word::Exact(first)) = words.first() else { return false };
    let (first, line) = (first.as_bytes(), line.as_bytes());
    first.first() != line.first() && first.first().is_some_and(u8::is_ascii_lowercase)
}

fn fit_words(words: &[Word], line: &str) -> (Fit, usize) {
    if differs_at_once(words, line) {
        return (Fit::No, 0);
    }
    let mut progress = Progress { words, own_words: words_of(line), fit: Fit::Yes, length: 0, taken: None };
    let (mut after_star, mut shortest) = (None, None);
    loop {
        match progress.words {
            [Word::Any, further @ ..] if !further.is_empty() => {
                progress = Progress { words: further, taken: Some(0), ..progress };
                after_star = Some(progress.clone());
                continue;
            }
            [_, ..] => {
                if progress.advance() {
                    continue;
                }
            }
            [] if progress.length > line.len() || matches!(words.last(), Some(Word::Any)) => {
                return (progress.fit, progress.length.saturating_sub(1));
            }
            // With more words for the `*`, the whole line may fit.
            [] => _ = shortest.get_or_insert((progress.fit, progress.length.saturating_sub(1))),
        }
        match after_star.take().and_then(Progress::stretched) {
            Some(stretched) => (progress, after_star) = (stretched.clone(), Some(stretched)),
            None => return shortest.unwrap_or((Fit::No, 0)),
        }
    }
}

/// How far a rule's words have been compared with a line's.
#[derive(Clone)]
struct Progress<'a> {
    words: &'a [Word],
    own_words: Split<'a, [char; 1]>,
    fit: Fit,
    /// Of the words compared, each with its space.
    length: usize,
    /// How many words a `*` just before has taken.
    taken: Option<usize>,
}

impl Progress<'_> {
    /// False where the next words differ.
    fn advance(&mut self) -> bool {
        let (Some((word, further)), Some(own)) = (self.words.split_first(), self.own_words.next()) else {
            return false;
        };
        let fit = match (word.fit(own), self.taken.take()) {
            // Otherwise any word after a `*` could be any secret of the line.
            (Fit::Maybe, Some(taken)) if taken != 1 => Fit::No,
            (fit, _) => fit,
        };
        (self.words, self.fit) = (further, self.fit.min(fit));
        self.length += own.len() + 1;
        fit != Fit::No
    }

    /// With one more word for the `*` just before. `* shutdown` is not about `no shutdown`.
    fn stretched(mut self) -> Option<Self> {
        let own = self.own_words.next().filter(|own| !NOT_IN_EFFECT.contains(own))?;
        Some(Self { length: self.length + own.len() + 1, taken: self.taken.map(|it| it + 1), ..self })
    }
}

impl Pattern {
    pub fn fits_in_any_case(&self, line: &str) -> bool {
        let start = line.as_bytes().get(..self.start.len());
        let regex = || self.in_any_case.get_or_init(|| pattern(self.regex.as_str(), Case::Ignored).ok());
        start.is_some_and(|start| start.eq_ignore_ascii_case(self.start.as_bytes()))
            && regex().as_ref().is_some_and(|regex| regex.is_match(line))
    }
}

fn fit_pattern(pattern: &Regex, line: &str) -> (Fit, usize) {
    if let Some(found) = pattern.find(line) {
        let end = found.start() + found.as_str().trim_end().len();
        return (Fit::Yes, line[end..].find(' ').map_or(line.len(), |more| end + more));
    }
    // A pattern that hunts for one of these would otherwise pass on every device. It gets no nearer to the secret.
    let could_be_meant = |secret: &&str| pattern.is_match(&line.replace(BARE_MASK, secret));
    if line.contains(BARE_MASK) && WELL_KNOWN_SECRETS.iter().any(could_be_meant) {
        (Fit::Maybe, line.len())
    } else {
        (Fit::No, 0)
    }
}

impl Word {
    fn fit(&self, own: &str) -> Fit {
        let is_masked = own.bytes().any(|it| it == b'[') && own.contains(MASK_START);
        let fits = match self {
            Self::Any => true,
            Self::Mask(_) if !is_masked => false,
            Self::Mask(mask) if mask == BARE_MASK || mask == own.trim_matches('"') => true,
            Self::Mask(_) if own.contains(BARE_MASK) => return Fit::Maybe,
            Self::Mask(_) => false,
            Self::Exact(_) | Self::Glob(_) if is_masked => return Fit::Maybe,
            Self::Exact(word) if word == own => true,
            // Junos shows quotes only where they are needed.
            Self::Exact(word) => {
                let has_quotes = word.starts_with('"') || own.starts_with('"');
                (has_quotes && word.trim_matches('"') == own.trim_matches('"')) || is_one_interface(word, own)
            }
            Self::Glob(globs) => globs.iter().any(|glob| glob.matches(own)),
        };
        if fits { Fit::Yes } else { Fit::No }
    }

    /// `Gi1/0/*` also stands for `GigabitEthernet1/0/*`.
    fn glob(word: &str) -> Self {
        let (kind, rest) = word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
        let short = format!("{kind}0");
        let in_full = Some(interface::expand(&short)).filter(|it| *it != short);
        let in_full =
            in_full.map(|it| WildMatch::new_case_insensitive(&format!("{}{rest}", it.trim_end_matches('0'))));
        // Platforms differ in the capitals of an interface's name.
        let letters = word.split(|c: char| c.is_ascii_digit() || c == '*').next().unwrap_or_default();
        let is_an_interface =
            Interface::parse(&format!("{letters}0")).is_some_and(|it| it.is_of_a_known_type());
        let in_any_case = is_an_interface.then(|| WildMatch::new_case_insensitive(word));
        Self::Glob([in_any_case.unwrap_or_else(|| WildMatch::new(word))].into_iter().chain(in_full).collect())
    }
}

/// Nothing where the pattern may have alternatives outside any group, since those need not start alike.
fn plain_start(pattern: &str) -> &str {
    let are_groups_plain = !pattern.contains('[') && !pattern.contains(r"\(");
    let mut depth = 0;
    for character in pattern.chars() {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if character == '|' && (depth <= 0 || !are_groups_plain) {
            return "";
        }
    }
    let end =
        pattern.find(|c: char| !c.is_ascii_alphanumeric() && !" -".contains(c)).unwrap_or(pattern.len());
    // What follows the last character may make it optional.
    &pattern[..end.saturating_sub(1)]
}

/// `Gi0/1` and `GigabitEthernet0/1`.
fn is_one_interface(one: &str, other: &str) -> bool {
    fn number(name: &str) -> Option<&str> {
        name.find(|c: char| c.is_ascii_digit()).filter(|at| *at > 0).map(|at| &name[at..])
    }
    one.as_bytes().last() == other.as_bytes().last()
        && number(one).is_some_and(|it| Some(it) == number(other))
        && Interface::parse(one)
            .is_some_and(|it| it.is_of_a_known_type() && Some(it) == Interface::parse(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(rule: &str, line: &str) -> Fit {
        Matcher::new(rule, Purpose::Selects).unwrap().fit_start(line).0
    }

    fn whole(rule: &str, line: &str) -> Fit {
        let matcher = Matcher::new(rule, Purpose::States).unwrap();
        let (fit, length) = matcher.fit_start(line);
        if length == line.len() || matcher.is_open_ended() { fit } else { Fit::No }
    }

    #[test]
    fn lines_are_compared_word_by_word() {
        assert_eq!(start("ntp server 10.0.0.1", "ntp server 10.0.0.1 prefer"), Fit::Yes);
        assert_eq!(start("ntp server 10.0.0.1", "ntp server 10.0.0.11"), Fit::No);
        assert_eq!(start("interface Gi0/1", "interface GigabitEthernet0/1"), Fit::Yes);
        assert_eq!(start("interface Gi0/1", "interface TenGigabitEthernet0/1"), Fit::No);
        assert_eq!(start("interface Gi1/0/*", "interface GigabitEthernet1/0/7"), Fit::Yes);
        assert_eq!(start("ntp source Lo0", "ntp source Loopback0"), Fit::Yes);
        assert_eq!(start("route-map A1", "route-map a1"), Fit::No);
        assert_eq!(start("^ip finger|^service tcp", "service tcp-small-servers"), Fit::Yes);
        assert_eq!(start("^logs?ging", "logging"), Fit::Yes);
        assert_eq!(start("interface Eth*", "interface Ethernet7"), Fit::Yes);
        assert_eq!(whole("ntp server 10.0.0.1", "ntp server 10.0.0.1 prefer"), Fit::No);
        assert_eq!(whole("ntp server *", "ntp server 10.0.0.1 prefer"), Fit::Yes);
        assert_eq!(whole("ntp server *", "ntp server"), Fit::No);
        assert_eq!(whole("permit .*", "permit .7"), Fit::No);
        assert_eq!(whole(r"user \* any", "user amy any"), Fit::No);
        assert_eq!(whole(r"user \* any", "user * any"), Fit::Yes);
    }

    #[test]
    fn a_star_fits_several_words_but_no_negation() {
        assert_eq!(start("ip route * Null0", "ip route 10.0.0.0 255.0.0.0 Null0 name x"), Fit::Yes);
        assert_eq!(start("* Null0", "ip route 10.0.0.0 255.0.0.0 Null0"), Fit::Yes);
        assert_eq!(start("ip route * Null0", "ip route Null0"), Fit::Yes);
        assert_eq!(start("interface * shutdown", "interface Vlan1 description ask before shutdown"), Fit::No);
        assert_eq!(start("snmp-server community * RW", "snmp-server community [secret] RO"), Fit::No);
        assert_eq!(start("interface Port-channel*", "interface Port-Channel3"), Fit::Yes);
        assert_eq!(start("* cdp enable", "no cdp enable"), Fit::No);
        assert_eq!(start("interface * shutdown", "interface Vlan1 no shutdown"), Fit::No);
        assert_eq!(start("username * nopassword", "username amy secret 9 [secret]"), Fit::No);
        assert_eq!(whole("access-list * permit * any", "access-list 101 permit ip any any"), Fit::Yes);
        assert_eq!(start(&format!("{}b", "* a ".repeat(200)), &"a ".repeat(2000)), Fit::No);
    }

    #[test]
    fn a_mask_tells_only_its_kind() {
        for (rule, line, expected) in [
            ("key guess", "key [secret]", Fit::Maybe),
            ("^key.*[Pp]ublic", "key [secret]", Fit::Maybe),
            ("^key.* none", "key [secret]", Fit::No),
            ("key g*", "key [secret]", Fit::Maybe),
            ("key guess ro", "key [secret] rw", Fit::No),
            ("key [secret]", "key \"[secret:md5]\"", Fit::Yes),
            ("key [secret:md5]", "key \"[secret:md5]\"", Fit::Yes),
            ("key [secret:md5]", "key [secret:sha512]", Fit::No),
            ("key [secret:md5]", "key [secret]", Fit::Maybe),
            ("key [secret]", "key chain", Fit::No),
            (r"^key \[secret\]$", "key [secret:md5]", Fit::Yes),
        ] {
            assert_eq!(start(rule, line), expected, "{rule} and {line}");
        }
    }
}
