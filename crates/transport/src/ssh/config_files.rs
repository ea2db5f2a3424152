//! Which hosts the ssh configuration's files treat alike. Running `ssh -G` for each of 10,000 devices is slow, so it
//! is run once for all hosts that the same lines apply to, apart from each one's own address, port and user.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

/// As in OpenSSH.
const MOST_DEPTH: usize = 16;
/// `ssh -G` prints these with their `%` tokens filled in for the host that it was asked about.
const EXPANDED_BY_SSH: [&str; 2] = ["userknownhostsfile", "identityagent"];
/// The keys whose values are worked out here.
pub const OWN_KEYS: [&str; 3] = ["hostname", "port", "user"];

#[derive(Default)]
pub struct ConfigFiles {
    blocks: Vec<Block>,
    /// The places of the blocks that name only whole hosts, by each of those in lower case.
    by_name: HashMap<String, Vec<usize>>,
    /// The places of all other blocks.
    general: Vec<usize>,
    /// `Match final` has ssh go through the files again, for the host's real name.
    has_second_pass: bool,
    /// They hold something that only ssh can judge.
    is_beyond_us: bool,
}

/// Lines that apply where all of the conditions hold: that of their own heading, and those around an `Include`.
#[derive(Default)]
struct Block {
    conditions: Vec<Condition>,
    lines: Vec<(String, String)>,
}

#[derive(Clone)]
enum Condition {
    Host(Vec<String>),
    Final,
}

/// What the files say of one host.
pub struct Applying {
    /// Equal for the hosts of which `ssh -G` prints the same, but for `own`.
    pub likeness: Vec<String>,
    /// For each of [`OWN_KEYS`], as ssh would print it. None where no line sets it.
    pub own: [Option<String>; 3],
}

impl ConfigFiles {
    pub fn of(files: &[PathBuf]) -> Self {
        let mut found = Self::default();
        files.iter().for_each(|file| found.read(file, &[], 0));
        found
    }

    /// None if ssh has to be asked about this very host.
    pub fn applying_to(&self, host: &str) -> Option<Applying> {
        if self.is_beyond_us || !is_spelt_as_ssh_would(host) {
            return None;
        }
        let mut lines = self.lines_for(host, false)?;
        let first =
            |lines: &[&(String, String)], key| lines.iter().find(|it| it.0 == key).map(|it| it.1.clone());
        let hostname = first(&lines, "hostname").map(|it| it.replace("%h", host).to_ascii_lowercase());
        if self.has_second_pass {
            lines.extend(self.lines_for(hostname.as_deref().unwrap_or(&host.to_ascii_lowercase()), true)?);
        }
        let own = [hostname, first(&lines, "port"), first(&lines, "user")];
        let [hostname, port, user] = &own;
        let is_plain = hostname.as_deref().is_none_or(is_spelt_as_ssh_would)
            && port.as_ref().is_none_or(|it| it.parse::<u16>().is_ok_and(|port| port.to_string() == *it))
            && user.as_deref().is_none_or(is_one_plain_word)
            && !lines.iter().any(|(key, value)| depends_on_the_host(key, value));
        let others = lines.iter().filter(|(key, _)| !OWN_KEYS.contains(&key.as_str()));
        let mut likeness: Vec<String> = others.map(|(key, value)| format!("{key} {value}")).collect();
        likeness.push(format!("{:?}", own.each_ref().map(Option::is_some)));
        is_plain.then_some(Applying { likeness, own })
    }

    /// None where letter case decides, in which releases of OpenSSH differ.
    fn lines_for(&self, host: &str, is_final: bool) -> Option<Vec<&(String, String)>> {
        let named = self.by_name.get(&host.to_ascii_lowercase()).into_iter().flatten();
        let mut lines = Vec::new();
        for place in BTreeSet::from_iter(named.chain(&self.general)) {
            let block = &self.blocks[*place];
            let applies = |spell| block.conditions.iter().all(|it| it.holds(host, is_final, spell));
            match [applies(str::to_owned), applies(str::to_ascii_lowercase)] {
                [true, true] => lines.extend(&block.lines),
                [false, false] => {}
                _ => return None,
            }
        }
        Some(lines)
    }

    fn start_block(&mut self, conditions: Vec<Condition>) {
        let place = self.blocks.len();
        match conditions.last() {
            Some(Condition::Host(names)) if !names.iter().any(|it| it.contains(['*', '?'])) => {
                names
                    .iter()
                    .for_each(|it| self.by_name.entry(it.to_ascii_lowercase()).or_default().push(place));
            }
            _ => self.general.push(place),
        }
        self.blocks.push(Block { conditions, lines: Vec::new() });
    }

    /// `around` are the conditions at the `Include` that names it.
    fn read(&mut self, file: &Path, around: &[Condition], depth: usize) {
        let Ok(text) = std::fs::read_to_string(file) else {
            self.is_beyond_us |= file.exists();
            return;
        };
        let mut conditions = around.to_vec();
        self.start_block(conditions.clone());
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
            let Some((key, value)) = key_and_value(line) else { continue };
            let words = || value.split_whitespace().take_while(|word| !word.starts_with('#'));
            let is_quoted = value.contains(['"', '\'', '\\']);
            match key.as_str() {
                _ if key.contains('"') => self.is_beyond_us = true,
                "host" | "match" | "include" if is_quoted => self.is_beyond_us = true,
                "host" => {
                    conditions = [around, &[Condition::Host(words().map(String::from).collect())]].concat()
                }
                "match" if words().all(|word| matches!(word, "all" | "final")) => {
                    let is_final = words().any(|word| word == "final");
                    self.has_second_pass |= is_final;
                    conditions = around.iter().cloned().chain(is_final.then_some(Condition::Final)).collect();
                }
                "include" if depth < MOST_DEPTH => {
                    words().for_each(|it| self.include(it, &conditions, depth))
                }
                "match" | "include" => self.is_beyond_us = true,
                _ => {
                    self.blocks
                        .last_mut()
                        .into_iter()
                        .for_each(|it| it.lines.push((key.clone(), value.into())));
                    continue;
                }
            }
            self.start_block(conditions.clone());
        }
    }

    fn include(&mut self, pattern: &str, around: &[Condition], depth: usize) {
        let path = Path::new(pattern);
        let (folder, name) =
            (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
        // Only ssh knows where a relative path starts.
        let has_one_meaning = pattern.starts_with('/') && !pattern.contains(['%', '$', '[']);
        if !has_one_meaning || folder.to_string_lossy().contains(['*', '?']) {
            self.is_beyond_us = true;
            return;
        }
        let is_named = |file: &str| {
            WildMatch::new(&name).matches(file) && file.starts_with('.') == name.starts_with('.')
        };
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let files = entries.filter(|it| is_named(&it.file_name().to_string_lossy())).map(|it| it.path());
        BTreeSet::from_iter(files).iter().for_each(|file| self.read(file, around, depth + 1));
    }
}

impl Condition {
    fn holds(&self, host: &str, is_final: bool, spell: fn(&str) -> String) -> bool {
        let Self::Host(patterns) = self else { return is_final };
        let matches = |pattern: &str| WildMatch::new(&spell(pattern)).matches(&spell(host));
        !patterns.iter().filter_map(|it| it.strip_prefix('!')).any(matches)
            && patterns.iter().any(|it| matches(it))
    }
}

/// Whether ssh's arguments leave its own keys to the files, and mean the same for every host.
pub fn are_alike_for_all(options: &[String]) -> bool {
    options.chunks(2).all(|option| match option {
        [flag, line] if flag == "-o" => key_and_value(line).is_some_and(|(key, value)| {
            !OWN_KEYS.contains(&key.as_str()) && !depends_on_the_host(&key, value)
        }),
        [flag, _] => flag == "-J" || flag == "-i",
        _ => false,
    })
}

fn key_and_value(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.trim().split_once([' ', '\t', '='])?;
    Some((key.to_lowercase(), value.trim_start_matches([' ', '\t', '='])))
}

fn depends_on_the_host(key: &str, value: &str) -> bool {
    key == "canonicalizehostname"
        || key.contains('"')
        || (EXPANDED_BY_SSH.contains(&key) && value.contains('%'))
}

fn is_one_plain_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "._-@".contains(it))
}

/// ssh writes a number that it takes for an address in its usual form, as `10.1` becomes `10.0.0.1`.
fn is_spelt_as_ssh_would(host: &str) -> bool {
    let may_be_a_number =
        |part: &str| part.bytes().all(|it| it.is_ascii_digit()) || part.to_lowercase().starts_with("0x");
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_string() == host,
        Err(_) => is_one_plain_word(host) && !host.split('.').all(may_be_a_number),
    }
}
