//! Which hosts the ssh configuration's files tell apart. Running `ssh -G` for each of 10,000 devices is slow,
//! and most systems' files treat all hosts alike.

use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

/// As in OpenSSH.
const MOST_DEPTH: usize = 16;
/// `ssh -G` prints these with their `%` tokens filled in for the host that it was asked about.
const EXPANDED_BY_SSH: [&str; 3] = ["hostname", "userknownhostsfile", "identityagent"];

#[derive(Default)]
pub struct HostPatterns {
    patterns: Vec<WildMatch>,
    /// Something in the files may differ for any two hosts.
    may_name_any_host: bool,
}

impl HostPatterns {
    pub fn of(files: &[PathBuf]) -> Self {
        let mut found = Self::default();
        files.iter().for_each(|file| found.read(file, 0));
        found
    }

    pub fn single_out(&self, host: &str) -> bool {
        self.may_name_any_host || self.patterns.iter().any(|pattern| pattern.matches(&host.to_lowercase()))
    }

    fn read(&mut self, file: &Path, depth: usize) {
        let Ok(text) = std::fs::read_to_string(file) else {
            self.may_name_any_host |= file.exists();
            return;
        };
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with('#')) {
            let Some((key, value)) = line.split_once([' ', '\t', '=']) else { continue };
            let (key, value) = (key.to_lowercase(), value.trim_start_matches([' ', '\t', '=']));
            let words = || value.split_whitespace().map(|word| word.trim_matches('"'));
            match key.as_str() {
                _ if key.contains('"') => self.may_name_any_host = true,
                "host" => {
                    let named = words().filter(|pattern| *pattern != "*");
                    self.patterns
                        .extend(named.map(|it| WildMatch::new(&it.trim_start_matches('!').to_lowercase())));
                    self.may_name_any_host |= value.contains(['\'', '\\']);
                }
                "match" => self.may_name_any_host |= !words().all(|word| matches!(word, "all" | "final")),
                "include" if depth < MOST_DEPTH => {
                    self.may_name_any_host |= value.contains(['"', '\'', '\\']);
                    words().for_each(|pattern| self.include(pattern, depth));
                }
                _ => self.may_name_any_host |= depends_on_the_host(&key, value),
            }
        }
    }

    fn include(&mut self, pattern: &str, depth: usize) {
        let path = Path::new(pattern);
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return };
        // Only ssh knows where a relative path starts.
        let has_one_meaning = pattern.starts_with('/') && !pattern.contains(['%', '$', '[']);
        if !has_one_meaning || folder.to_string_lossy().contains(['*', '?']) {
            self.may_name_any_host = true;
            return;
        }
        let name = WildMatch::new(&name.to_string_lossy());
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            if name.matches(&entry.file_name().to_string_lossy()) {
                self.read(&entry.path(), depth + 1);
            }
        }
    }
}

fn depends_on_the_host(key: &str, value: &str) -> bool {
    key == "canonicalizehostname" || (EXPANDED_BY_SSH.contains(&key) && value.contains('%'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(text: &str) -> HostPatterns {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("lab.conf"), "Host=LAB-*\n").unwrap();
        std::fs::write(folder.path().join("config"), text.replace("HERE", folder.path().to_str().unwrap()))
            .unwrap();
        HostPatterns::of(&[folder.path().join("config")])
    }

    #[test]
    fn only_hosts_that_no_line_names_are_alike() {
        let usual = patterns(
            "Include HERE/*.conf\nHost gate\n HostName 192.0.2.9\nHost * !10.9.*\n User ops\nMatch final all",
        );
        assert_eq!(
            ["r1", "gate", "lab-r1", "10.9.0.1"].map(|host| usual.single_out(host)),
            [false, true, true, true]
        );
        for line in [
            "Match exec x",
            "HostName %h.example",
            "CanonicalizeHostname yes",
            "Include ~/more",
            "UserKnownHostsFile %h",
        ] {
            assert!(patterns(line).single_out("r1"), "{line}");
        }
    }
}
