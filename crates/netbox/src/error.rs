use std::time::Duration;

/// Each is a whole sentence, or several.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("NetBox rejected the token (401/403). Check {token_name}.{}", said(detail))]
    Rejected { token_name: String, detail: Option<String> },
    #[error("NetBox returned HTTP {code} for this query.{}", said(detail))]
    Status { code: u16, detail: Option<String> },
    #[error(
        "NetBox returned HTTP {code} for this query. It redirects to {to}, where the token is not sent; check the URL."
    )]
    Redirected { code: u16, to: String },
    #[error("NetBox is unreachable at {url} ({reason}).")]
    Unreachable { url: String, reason: String },
    #[error("NetBox did not answer within {}s.", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error(
        "NetBox at {url} answered with {what}, not with its API's JSON. Check the URL, and any login page before it."
    )]
    NotTheApi { url: String, what: &'static str },
    #[error("NetBox's reply is larger than {0} MiB. Ask for fewer fields.")]
    TooLarge(usize),
    /// The question is at fault, not NetBox.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    pub fn has_status(&self, status: u16) -> bool {
        matches!(self, Self::Status { code, .. } if *code == status)
    }
}

fn said(detail: &Option<String>) -> String {
    detail.as_ref().map(|detail| format!(" NetBox said: {detail}")).unwrap_or_default()
}
