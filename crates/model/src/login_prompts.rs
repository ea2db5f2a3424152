//! What a device or its AAA server says during a login, over SSH and at a terminal alike.

const EXPIRED: [&str; 12] = [
    "password expired",
    "password has expired",
    "password is expired",
    "password for this account has expired",
    "password aged",
    "account has expired",
    "account expired",
    "must change your password",
    "required to change your password",
    "password must be changed",
    "password needs to be changed",
    "password change required",
];
const SECOND_FACTORS: [&str; 7] = ["code", "token", "otp", "one-time", "factor", "duo", "mfa"];

/// The line in which the device says that the password or the account has expired, or asks for a new password.
pub fn expiry_notice(text: &str) -> Option<&str> {
    let says_so = |line: &&str| EXPIRED.iter().any(|phrase| line.to_lowercase().contains(phrase));
    let notice = text.lines().find(says_so);
    notice.or_else(|| text.lines().last().filter(|line| asks_for_new_password(line))).map(str::trim)
}

pub fn asks_for_new_password(prompt: &str) -> bool {
    asks_for_password_called(prompt, &["new"])
}

/// Once a login is over, only a change of password starts with this question.
pub fn asks_for_old_password(prompt: &str) -> bool {
    asks_for_password_called(prompt, &["old", "current"])
}

fn asks_for_password_called(prompt: &str, adjectives: &[&str]) -> bool {
    let prompt = prompt.trim().to_lowercase();
    let mut words = prompt.split([' ', '(', ')']);
    prompt.ends_with(':')
        && words.any(|word| adjectives.contains(&word))
        && words.any(|word| word.starts_with("password"))
}

/// A password is no answer to this. RADIUS and RSA servers call the first secret a passcode, so that
/// word is a second factor only `after_another`.
pub fn asks_for_second_factor(prompt: &str, after_another: bool) -> bool {
    let prompt = prompt.to_lowercase();
    if prompt.contains("password") && !prompt.contains("one-time") {
        return false;
    }
    let prompt =
        if after_another || prompt.contains("option") { prompt } else { prompt.replace("passcode", "") };
    SECOND_FACTORS.iter().any(|word| prompt.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expiry_is_told_from_a_warning_and_from_a_banner() {
        let aged = "Last login: today\nWARNING: Your password has expired.\nCurrent password:";
        assert_eq!(expiry_notice(aged), Some("WARNING: Your password has expired."));
        assert_eq!(expiry_notice("Enter new password: "), Some("Enter new password:"));
        for harmless in [
            "Your password will expire in 3 days",
            "Choose a new password every year",
            "Password for ops@new.example:",
        ] {
            assert_eq!(expiry_notice(harmless), None, "{harmless}");
        }
    }

    #[test]
    fn a_passcode_is_the_password_only_where_it_is_the_first_secret() {
        assert!(!asks_for_second_factor("Enter PASSCODE:", false));
        assert!(asks_for_second_factor("Enter PASSCODE:", true));
        for second in ["Verification code:", "One-time password (OATH):", "Passcode or option (1-3):"] {
            assert!(asks_for_second_factor(second, false), "{second}");
        }
    }
}
