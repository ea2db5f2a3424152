//! Telling a device's platform at its first prompt, where the inventory names none.
//!
//! A CLI is asked `show version`, which every supported OS answers in any exec mode. A shell is
//! asked which system it is and which CLIs are installed. Nothing else is sent.

use std::sync::LazyLock;

use netsextant_model::Platform;
use regex::Regex;

use crate::cli::{Mode, prompt};
use crate::profile::{Files, Profile};
use crate::registry::{profile, profiles};
use crate::{Dialect, Read, frr, regex};

/// Knows the prompts of every platform, and sets nothing up.
pub static ANY_DIALECT: Dialect = Dialect {
    prompt: any_prompt,
    from_shell: None,
    has_enable: false,
    says_daemon_is_missing: None,
    set_up: &[],
    timestamp: None,
    errors: &[],
};

/// Of SR Linux, which has no profile, and whose shell must not pass for a plain host's.
const OTHER_SWITCH_FILES: [&str; 1] = ["/opt/srlinux"];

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
    static PATTERNS: LazyLock<Vec<(&Profile, Regex)>> = LazyLock::new(|| {
        profiles().filter_map(|it| Some((it, regex(&format!("(?m){}", it.recognition.version?))))).collect()
    });
    most_specific(PATTERNS.iter().filter(|(_, pattern)| pattern.is_match(reply)).map(|(profile, _)| *profile))
}

/// From the words of a NetBox platform's slug, in lower case.
pub fn from_slug(words: &[&str]) -> Option<Platform> {
    most_specific(profiles().filter(|it| it.recognition.slug_words.iter().any(|word| words.contains(word))))
}

fn most_specific(fitting: impl Iterator<Item = &'static Profile>) -> Option<Platform> {
    fitting.min_by_key(|profile| profile.recognition.is_generic).map(|profile| profile.platform)
}

/// The dialect that follows a login for a person. A host with no CLI needs one that knows a shell's prompts.
pub fn login_dialect(platform: Platform) -> &'static Dialect {
    static WITH_SHELL_PROMPTS: Option<Dialect> = frr::PROFILE.dialect;
    profile(platform).dialect.as_ref().or(WITH_SHELL_PROMPTS.as_ref()).unwrap_or(&ANY_DIALECT)
}

/// Whether [`version_read`] went to a shell whose prompt looks like a CLI's, such as `bash-5.1#` or fish's.
pub fn is_from_a_shell(reply: &str) -> bool {
    reply.contains("not found") || reply.contains("fish: ")
}

/// It starts `sh`, since the login shell may be csh, as root's is on Junos.
pub fn shell_read() -> Read {
    let files = profiles().flat_map(|profile| match profile.recognition.files {
        Files::None => &[],
        Files::Own(files) | Files::OnLinux(files) | Files::Hidden(files) => files,
    });
    let files = files.copied().chain(OTHER_SWITCH_FILES).collect::<Vec<_>>().join(" ");
    Read::shell(format!(
        "sh -c 'uname -s; for f in {files}; do (test -f $f || test -d $f) && echo $f; done; true'"
    ))
}

/// From the reply to [`shell_read`]. A host with a routing suite installed runs that suite, even while its daemons are down.
pub fn from_shell(reply: &str) -> Option<Platform> {
    let has = |name: &&str| reply.lines().any(|line| line.trim() == *name);
    let is_a_switch = OTHER_SWITCH_FILES.iter().any(has) || profiles().any(|profile| {
matches!(profile.recognition.files, Files::Own(files) | Files::Hidden(files) if files.iter().any(has))
});
    most_specific(profiles().filter(|profile| match profile.recognition.files {
        Files::Own(files) => files.iter().all(has),
        Files::OnLinux(files) => has(&"Linux") && !is_a_switch && (files.is_empty() || files.iter().any(has)),
        Files::None | Files::Hidden(_) => false,
    }))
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
            ("Linux", Some(crate::known::LINUX)),
            ("Linux\n/usr/bin/vtysh", Some(crate::known::FRR)),
            ("FreeBSD\n/usr/sbin/cli\n/usr/sbin/mgd", Some(crate::known::JUNOS)),
            ("Linux\n/usr/sbin/cli\n/usr/sbin/mgd", Some(crate::known::JUNOS)),
            ("Linux\n/usr/bin/FastCli", None),
            ("FreeBSD", None),
            ("% Invalid input", None),
        ];
        for (reply, expected) in cases {
            assert_eq!(from_shell(reply), expected, "{reply}");
        }
    }
}
