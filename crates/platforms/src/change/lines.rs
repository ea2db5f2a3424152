//! The lines of a change, checked.

use netsextant_redact::MASK_START;
use serde::{Deserialize, Serialize};

use super::{Method, words};
use crate::keywords::abbreviates;

const MOST_LINES: usize = 2000;
const MOST_BYTES: usize = 256 << 10;

/// They may hold secrets, so there is no `Debug`, and no error quotes one.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lines(Vec<String>);

impl Lines {
    /// An item may hold several lines. Blank lines and comments are dropped.
    pub fn check(method: Method, commands: &[String]) -> Result<Self, String> {
        if commands.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            return Err(format!("`commands` is larger than {} KiB", MOST_BYTES >> 10));
        }
        let is_for_a_cli = matches!(method, Method::Cli(_));
        let (mut lines, mut deepest) = (Vec::new(), 0_usize);
        for (line, number) in commands.iter().flat_map(|item| item.split('\n')).zip(1..) {
            let line = line.trim_start_matches('\u{feff}').trim_end();
            let bare = line.trim_start();
            if bare.is_empty() || bare.starts_with('#') || (is_for_a_cli && bare.starts_with('!')) {
                continue;
            }
            let is_exit = is_for_a_cli && bare.len() > 2 && abbreviates(bare, "exit");
            let objection = match method {
                _ if bare.contains(MASK_START) => {
                    Some("holds a mask, which would replace the real secret; leave that statement out".into())
                }
                _ if bare.chars().any(|c| (c.is_control() && c != '\t') || is_invisible(c)) => {
                    Some("holds a control character or an invisible one".into())
                }
                Method::Netconf { objection } => objection(bare),
                Method::Cli(_) if is_exit => (deepest == 0).then(|| "would leave configuration mode".into()),
                Method::Cli(procedure) => words::objection(procedure, bare),
            };
            if let Some(objection) = objection {
                return Err(format!("line {number} {objection}"));
            }
            deepest = if is_exit { deepest - 1 } else { deepest + 1 };
            let indent = " ".repeat(line.chars().count() - bare.chars().count());
            lines.push(match method {
                Method::Netconf { .. } => bare.to_owned(),
                Method::Cli(_) if is_exit => indent + "exit",
                // A tab would complete a word.
                Method::Cli(_) => indent + &bare.replace('\t', " "),
            });
        }
        match lines.len() {
            1..=MOST_LINES => Ok(Self(lines)),
            _ => Err(format!("`commands` takes 1 to {MOST_LINES} lines of configuration")),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|line| line.trim_start())
    }

    /// Not masked.
    pub fn text(&self) -> String {
        self.0.join("\n")
    }

    /// Each line of a CLI's, cut wherever an abbreviation would keep a secret from `mask`.
    pub fn fit_for_masking(&self, mask: impl Fn(String) -> String) -> Vec<String> {
        self.0.iter().map(|line| words::fit_for_masking(line, &mask)).collect()
    }
}

/// These could make a line look other than it is to whoever approves it.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}'..='\u{ffff}')
        && !('\u{ff00}'..='\u{ffef}').contains(&character)
}

#[cfg(test)]
mod tests {
    use netsextant_model::Platform;
    use netsextant_redact::{Origin, Redactor};

    const WITH_A_CLI: [Platform; 5] =
        [crate::known::IOS, crate::known::IOS_XE, crate::known::IOS_XR, crate::known::EOS, crate::known::FRR];

    fn refusal(platform: Platform, line: &str) -> Option<String> {
        crate::testing::lines(platform, &["interface eth1".into(), line.into()]).err()
    }

    #[test]
    fn a_pasted_block_is_its_lines() {
        let block = "\u{feff}! ticket 7\r\ninterface eth1\r\n\tdescription\ta | b\r\n EXI\r\n!\r\n\r\n";
        let lines = crate::testing::lines(crate::known::IOS, &[block.into()]).unwrap();
        assert_eq!(lines.text(), "interface eth1\n description a | b\n exit");
    }

    #[test]
    fn no_abbreviation_gets_a_forbidden_line_through() {
        let everywhere = [
            "end",
            "quit",
            "logout",
            "do reload",
            "configure terminal",
            "commit",
            "write memory",
            "copy running-config startup-config",
            "reload",
            "rollback clean-config",
            "alias exec x y",
        ];
        let on_one = [
            (crate::known::IOS, "archive"),
            (crate::known::IOS, "event manager"),
            (crate::known::IOS, "kron occurrence"),
            (crate::known::IOS, "do-exec reload"),
            (crate::known::IOS, "privilege exec"),
            (crate::known::IOS, "crypto key zeroize"),
            (crate::known::IOS, "switch 1 renumber 2"),
            (crate::known::IOS, "vtp mode server"),
            (crate::known::EOS, "redundancy force-switchover"),
            (crate::known::EOS, "enable 15"),
            (crate::known::EOS, "platform trident diag x"),
            (crate::known::IOS_XR, "event manager"),
            (crate::known::IOS_XR, "abort"),
            (crate::known::IOS_XR, "load disk0:x"),
            (crate::known::EOS, "schedule x"),
            (crate::known::EOS, "event-handler x"),
            (crate::known::EOS, "bash id"),
            (crate::known::EOS, "agent Bgp terminate"),
            (crate::known::EOS, "clear ip bgp"),
            (crate::known::FRR, "output file x"),
        ];
        let all = WITH_A_CLI.iter().flat_map(|platform| everywhere.map(|line| (*platform, line)));
        for (platform, line) in all.chain(on_one) {
            let (first, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
            for length in 3.min(first.len())..=first.len() {
                for lead in ["", "no ", "DEF ", " \t"] {
                    let typed = format!("{lead}{}{rest}", first[..length].to_uppercase());
                    let cause = refusal(platform, &typed);
                    assert!(cause.is_some_and(|it| it.starts_with("line 2 ")), "{platform}: {typed}");
                }
            }
        }
        for platform in WITH_A_CLI {
            assert!(crate::testing::lines(platform, &["exit".into(), "hostname x".into()]).is_err());
            for line in ["exit\nexit", "ex", "exit now", "description x\u{1a}", "description why?", "d x"] {
                assert!(refusal(platform, line).is_some(), "{platform}: {line}");
            }
        }
        assert!(refusal(crate::known::EOS, "description x ; reload").is_some());
    }

    #[test]
    fn everyday_lines_pass() {
        for platform in WITH_A_CLI {
            for line in [
                "description reload after end",
                "no shutdown",
                "shut",
                "no shut",
                "des uplink",
                "exit-address-family",
                "end-policy",
                "default-information originate",
                "enable secret 9 x",
                "clock timezone UTC 0",
                "logging host 10.0.0.1",
                "log file /var/log/frr/frr.log",
                "domain name example.net",
                "load-interval 30",
                "area 0",
                "remote-as 65000",
                "set community 65000:1",
                "ip as-path access-list 1 permit ^(1|2)$",
                "10 permit ip any any",
                "rd 1:1",
                "privilege level 15",
                "macro description uplink",
                "no banner motd",
                "no vtp",
                "platform trident mmu queue profile A",
                "exit",
            ] {
                assert_eq!(refusal(platform, line), None, "{platform}: {line}");
            }
        }
    }

    #[test]
    fn a_line_is_cut_where_an_abbreviation_hides_a_secret() {
        let redactor = Redactor::new([0; 32], crate::secret_rules(), Vec::new(), []);
        let mask = |text| redactor.mask(text, Origin::default()).to_string();
        for (line, shown) in [
            ("snmp-s comm hunter2 ro", "snmp-s comm [secret]"),
            ("user amy priv 15 s hunter2", "user amy priv 15 s [secret]"),
            (" nei 10.0.0.1 PASS 0 hunter2", " nei 10.0.0.1 PASS 0 [secret]"),
            ("ip ospf message-digest 1 md5 hunter2", "ip ospf message-digest 1 md5 [secret]"),
            ("ntp authentication 1 md5 hunter2", "ntp authentication 1 md5 [secret]"),
            ("snmp-server community hunter2 ro", "snmp-server community [secret] ro"),
            ("set community 65000:1 additive", "set community 65000:1 additive"),
            ("ip ospf authentication message-digest", "ip ospf authentication message-digest"),
            ("area 0 range 10.0.0.0 255.0.0.0", "area 0 range 10.0.0.0 255.0.0.0"),
            ("ntp server 10.0.0.1", "ntp server 10.0.0.1"),
            ("no route-map A permit 10", "no route-map A permit 10"),
            ("key chain OSPF", "key chain OSPF"),
        ] {
            let lines = crate::testing::lines(crate::known::IOS, &[line.into()]).unwrap();
            assert_eq!(mask(lines.fit_for_masking(mask).remove(0)), shown);
        }
    }
}
