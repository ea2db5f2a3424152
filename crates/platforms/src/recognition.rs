//! Telling a device's platform at its first prompt, where the inventory names none.
//!
//! A CLI is asked `show version`, which every supported OS answers in any exec mode. A shell is
//! asked which system it is and which CLIs are installed. Nothing else is sent.

use std::sync::LazyLock;

use netsextant_model::Platform;
use regex::Regex;

use crate::cli::{Mode, prompt};
use crate::{Dialect, Read, regex};

/// Knows the prompts of every platform, and sets nothing up.
pub static ANY_DIALECT: Dialect = Dialect {
    prompt: any_prompt,
    from_shell: None,
    binds_to_daemons: false,
    set_up: &[],
    timestamp: None,
    errors: &[],
};

/// The first that matches decides: IOS XE also calls itself IOS.
const VERSIONS: [(Platform, &str); 7] = [
    (Platform::IosXr, "^Cisco IOS XR Software"),
    (Platform::IosXe, "^Cisco IOS.*(IOS[ -]XE|XE Software)"),
    (Platform::Ios, r"^Cisco (IOS Software|Internetwork Operating System Software)"),
    (Platform::Nxos, r"^Cisco Nexus Operating System|^ +(NXOS|kickstart): +version "),
    (Platform::Eos, "^Software image version: "),
    (Platform::Junos, "^(Junos: |JUNOS )"),
    (Platform::Frr, "^FRRouting "),
];

const JUNOS_FILES: [&str; 2] = ["/usr/sbin/cli", "/usr/sbin/mgd"];
const FRR_FILES: [&str; 2] = ["/usr/bin/vtysh", "/usr/local/bin/vtysh"];
/// Of EOS, NX-OS, IOS XR and SR Linux, whose shells are Linux and show little of their routing.
const OTHER_SWITCH_FILES: [&str; 4] = ["/usr/bin/FastCli", "/isan", "/pkg/bin", "/opt/srlinux"];

fn any_prompt(line: &str) -> Option<Mode> {
    let has_directory =
        line.contains('~') || line.contains(":/") || line.ends_with(" #") || line.ends_with("]#");
    match line.chars().last()? {
        '$' | '%' | '❯' => Some(Mode::Shell),
        '#' if has_directory || line.len() == 1 || (line.contains('@') && line.contains(':')) => {
            Some(Mode::Shell)
        }
        // Junos's `ops@fw1#`.
        '#' if line.contains('@') => Some(Mode::Configuration),
        _ => prompt::cisco_like(line),
    }
}

pub fn version_read() -> Read {
    Read::cli("show version")
}

/// From the reply to [`version_read`].
pub fn from_version(reply: &str) -> Option<Platform> {
    static PATTERNS: LazyLock<[(Platform, Regex); 7]> =
        LazyLock::new(|| VERSIONS.map(|(platform, pattern)| (platform, regex(&format!("(?m){pattern}")))));
    PATTERNS.iter().find(|(_, pattern)| pattern.is_match(reply)).map(|(platform, _)| *platform)
}

/// Whether [`version_read`] went to a shell whose prompt looks like a CLI's, such as `bash-5.1#` or fish's.
pub fn is_from_a_shell(reply: &str) -> bool {
    reply.contains("not found") || reply.contains("fish: ")
}

/// It starts `sh`, since the login shell may be csh, as root's is on Junos.
pub fn shell_read() -> Read {
    let files = [&JUNOS_FILES[..], &FRR_FILES, &OTHER_SWITCH_FILES].concat().join(" ");
    Read::shell(format!(
        "sh -c 'uname -s; for f in {files}; do (test -f $f || test -d $f) && echo $f; done; true'"
    ))
}

/// From the reply to [`shell_read`]. A host with FRR installed is FRR even while its daemons are down.
pub fn from_shell(reply: &str) -> Option<Platform> {
    let has = |name: &str| reply.lines().any(|line| line.trim() == name);
    if JUNOS_FILES.into_iter().all(has) {
        Some(Platform::Junos)
    } else if !has("Linux") || JUNOS_FILES.into_iter().chain(OTHER_SWITCH_FILES).any(has) {
        None
    } else if FRR_FILES.into_iter().any(has) {
        Some(Platform::Frr)
    } else {
        Some(Platform::Linux)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_tells_a_shell_and_configuration_mode_from_a_cli() {
        let cases = [
            (
                Mode::Shell,
                &["ops@h1:~$", "[root@h1 etc]#", "root@h1:/#", "/ #", "root@:RE:0%", "root@fw1:~ #"][..],
            ),
            (Mode::Configuration, &["ops@fw1#", "r1(config-if)#", "RP/0/0/CPU0:r1(config)#"]),
            (Mode::Privileged, &["r1#", "RP/0/RP0/CPU0:r1#", "my sw(s1)#"]),
            (Mode::Unprivileged, &["r1>", "ops@fw1>"]),
        ];
        for (mode, prompts) in cases {
            prompts.iter().for_each(|prompt| assert_eq!(any_prompt(prompt), Some(mode), "{prompt}"));
        }
    }

    #[test]
    fn the_shell_of_a_switch_is_no_linux_host() {
        let cases = [
            ("Linux", Some(Platform::Linux)),
            ("Linux\n/usr/bin/vtysh", Some(Platform::Frr)),
            ("FreeBSD\n/usr/sbin/cli\n/usr/sbin/mgd", Some(Platform::Junos)),
            ("Linux\n/usr/sbin/cli\n/usr/sbin/mgd", Some(Platform::Junos)),
            ("Linux\n/usr/bin/FastCli", None),
            ("FreeBSD", None),
            ("% Invalid input", None),
        ];
        for (reply, expected) in cases {
            assert_eq!(from_shell(reply), expected, "{reply}");
        }
    }
}
