//! What a person at the shell sees.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use netsextant_engine::{Audience, Call};
use netsextant_model::caller::Caller;
use netsextant_model::settings::Settings;
use tracing::level_filters::LevelFilter;

use crate::process;

pub fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{text}")
}

/// On standard error, which may be closed.
pub fn remark(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

pub fn warn_if_unmasked(settings: &Settings) {
    if !settings.redact {
        remark("netsextant: masking is off, so the model will see the devices' secrets");
    }
}

/// The person at the shell, who on a team's server has borrowed its account with sudo.
pub fn operator() -> Caller {
    let person = process::environment("SUDO_USER").filter(|name| !name.is_empty());
    Caller { who: person.unwrap_or_else(process::who), client: "cli".into(), grant: None }
}

/// A call from the shell. Its progress bar shows only on a terminal, and goes when the call is dropped.
pub fn call(audience: Audience) -> Call {
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} devices, {elapsed}");
    // A bar would be drawn over the log.
    let is_logging = LevelFilter::current() >= LevelFilter::INFO;
    let bar = if is_logging { ProgressBar::hidden() } else { ProgressBar::no_length() };
    let bar = bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let bar = bar.with_finish(ProgressFinish::AndClear);
    let progress = move |done, total| {
        if bar.length().is_none() {
            bar.enable_steady_tick(std::time::Duration::from_millis(200));
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    };
    Call { caller: operator(), audience, began: tokio::time::Instant::now(), progress: Box::new(progress) }
}
