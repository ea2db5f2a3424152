//! Credentials. They have no `Display` and no `Serialize`, so they can't reach a message by accident.

use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};

#[derive(Clone, Debug)]
pub struct Secret(SecretString);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(SecretString::from(value.into()))
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

/// Where a password comes from.
#[derive(Clone, Debug)]
pub enum Password {
    Known(Secret),
    /// A shell command that prints it, run when it is first needed. The line may hold a token.
    Command {
        line: Secret,
        directory: PathBuf,
    },
}

impl Password {
    /// None where a command must print it first.
    pub fn known(&self) -> Option<&Secret> {
        if let Self::Known(secret) = self { Some(secret) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_output_hides_the_value() {
        assert!(!format!("{:?}", Password::Known(Secret::new("hunter2"))).contains("hunter2"));
    }
}
