//! The diagnostic log, on standard error.

use clap::{ArgAction, Args};
use netsextant_cli::exit::Stopped;
use netsextant_cli::process::environment;
use netsextant_model::names::excerpt;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const VARIABLE: &str = "NETSEXTANT_LOG";
/// How each of our log targets starts. Libraries may not log, since they would print requests unmasked.
const OURS: &str = "netsextant";

#[derive(Args, Clone, Copy, Default)]
pub struct Verbosity {
    /// Log each step on standard error; -vv adds each device's conversation, masked [or: NETSEXTANT_LOG=info, debug]
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 101)]
    verbose: u8,
}

pub fn start(verbosity: Verbosity) -> Result<(), Stopped> {
    let mut level = match verbosity.verbose {
        0 => LevelFilter::OFF,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    if let Some(text) = environment(VARIABLE).filter(|text| !text.trim().is_empty()) {
        // The library would read `1` as a level at which nothing is logged.
        let named = text.trim().parse().ok().filter(|_| !text.contains(char::is_numeric));
        let asked: LevelFilter = named.ok_or_else(|| {
            Stopped::Usage(format!("{VARIABLE} is `off`, `info` or `debug`, not `{}`", excerpt(&text, 40)))
        })?;
        level = level.max(asked);
    }
    if level != LevelFilter::OFF {
        // Standard error may be closed, and a complaint about that would go there too.
        let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
        let ours = Targets::new().with_target(OURS, level);
        tracing_subscriber::registry().with(layer.with_target(false)).with(ours).init();
    }
    Ok(())
}
