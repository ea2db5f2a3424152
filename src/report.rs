//! `report`.

use std::path::PathBuf;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal;
use netsextant_engine::{Audience, ReportRequest};

use crate::network_choice::NetworkChoice;
use crate::output_file::OutputFile;
use crate::startup;

#[derive(clap::Args)]
pub struct Arguments {
    /// The devices to report on: names, groups, platforms or globs, joined by commas
    #[arg(long, default_value = "all")]
    target: String,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// The report's heading
    #[arg(long, default_value = "Network report")]
    title: String,
    /// Your own words, such as the cause that you found, to stand at the top
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Where the timeline starts: an age such as 2h, or a time in UTC
    #[arg(long, default_value = "24h")]
    since: String,
    /// The standards to audit by, as check-compliance takes them
    #[arg(long)]
    standard: Option<String>,
    /// A path to mark in the picture: START DESTINATION [tcp|udp PORT] [vrf NAME]
    #[arg(long)]
    path: Option<String>,
}

pub async fn run(choice: &NetworkChoice, arguments: Arguments) -> Result<Outcome, Stopped> {
    let Arguments { target, to, title, note, since, standard, path } = arguments;
    if to.extension().is_some_and(|it| it.eq_ignore_ascii_case("pdf")) {
        return Err(Stopped::Usage(
            "a report is HTML, which a browser saves as a PDF; end its name in .html".into(),
        ));
    }
    let file = OutputFile::prepare(to.clone())?;
    let running =
        startup::Origin::of(choice).await?.with_usual_intent().always_masking().start_with_sources().await?;
    let request = ReportRequest { target, title, note, since, standard, path };
    let report = running.engine.report(request, &terminal::call(Audience::Program)).await;
    running.engine.flush_history().await;
    let report = report?;
    file.write(&report.html())?;
    // Not on standard output, which may be where the report went.
    terminal::remark(format_args!(
        "{}\nWrote {}. Secrets are masked. Names, addresses, logs and lines of configuration are not, so look before \
         you pass it on.",
        report.opening(),
        to.display()
    ));
    Ok(if report.is_complete() { Outcome::Done } else { Outcome::NotWell })
}
