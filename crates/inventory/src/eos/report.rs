//! What validating an inventory finds: its schema, and the rules that it breaks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    Canonical,
    Simplified,
}

impl Schema {
    pub fn name(self) -> &'static str {
        match self {
            Self::Canonical => "canonical-ansible-yaml",
            Self::Simplified => "simplified-yaml",
        }
    }
}

/// A broken rule.
#[derive(Clone, Debug)]
pub struct Issue {
    pub code: &'static str,
    pub message: String,
    /// The keys that lead to it, joined by dots.
    pub path: Option<String>,
}

impl Issue {
    pub fn new(code: &'static str, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), path: None }
    }
}

#[derive(Debug)]
pub struct Invalid {
    pub schema: Option<Schema>,
    pub issues: Vec<Issue>,
}
