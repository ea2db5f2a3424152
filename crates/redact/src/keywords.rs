//! The words that announce a secret, in a statement or in a sentence.

use super::words::Word;

/// Besides these, any word that ends in `password` or `secret` after a `-` or `_`.
pub const KEYWORDS: &str = "password passwd secret passphrase key-string server-key authentication-key \
    message-digest-key encryption-key auth-key md5-key hex-key shared-key pre-shared-key preshared-key \
    private-key api-key psk cak auth-pass priv-pass auth-token ah-md5 tcp-md5-auth authorization-key";
/// Cisco's and Arista's numbers for how a secret is stored.
const TYPES: &str = "0 3 4 5 6 7 8 8a 9 10 14";

pub fn is_keyword(word: &Word) -> bool {
    let text = word.text.as_bytes();
    let ends =
        |suffix: &str| text.len() > suffix.len() && text[text.len() - suffix.len()..] == *suffix.as_bytes();
    word.is_os_keyword
        || word.is_one_of(KEYWORDS)
        || (!word.quoted
            && ["-password", "_password", "-password-value", "-secret", "_secret"].into_iter().any(ends))
}

pub fn is_type(word: &Word) -> bool {
    word.is_one_of(TYPES)
}
