//! Words that are too common to be taken for a secret on sight.

use std::collections::HashSet;
use std::sync::LazyLock;

/// English that follows `password` or `secret` in a sentence.
const ENGLISH: &str = "about above across after again against aging along already also always among another \
    anyone anywhere appears attempts audit because before being below between both cannot change changes check \
    checks complexity could database default differs does during either else elsewhere empty entry error errors \
    every everywhere except exists expires expiry fails failure field fields file files first from given gives \
    guess hash hashes have here history holds inside instead into itself just later leaks length like lives login \
    made management manager match matches might mismatch must needs never once only onto other over please \
    policies policy portal prompt prompts recovery remains request reset reuse rule rules safe same self-service \
    sent server servers service shall should shown since somewhere stays still storage store strength string \
    strings sync system than that their them then there these they this those through twice type under unless \
    until update upon value values vault were what when where whether which while whose will with within without \
    works would wrong your";

/// What devices print, and the passwords that they ship with.
const NETWORKING: &str = "access access-list active address address-family administrator arista authentication \
    backup border bridge broadcast catalyst change-me channel client community config configuration connected \
    console control customer default description destination device disable domain dynamic enable enabled \
    established ethernet export external filter firewall gateway global import inactive inside instance interface \
    internal internet invalid juniper keepalive level-1 level-2 local-as logging loopback management manager master member \
    metric monitor monitoring multicast neighbor network operator outside passive password permit policy prefix \
    primary priority private protocol public radius read-only read-write readonly readwrite remote route-map \
    router routing secondary secret secure security server service session shutdown source standard standby \
    static status summary support switch switchport syslog system tacacs timeout transit tunnel unicast unknown \
    update uplink username version wireless";

pub fn is_english(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| ENGLISH.split(' ').collect());
    WORDS.contains(word.to_ascii_lowercase().as_str())
}

pub fn is_common_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| NETWORKING.split(' ').collect());
    WORDS.contains(word.to_ascii_lowercase().as_str()) || is_english(word)
}
