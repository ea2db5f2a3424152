//! The state of a network as one HTML file, to be handed to someone who has no netsextant. It has no script, loads
//! nothing, and hides nothing behind a click, so it prints as it shows.

mod compliance;
mod coverage;
mod findings;
mod inventory;
mod summary;
mod text;
mod timeline;

use jiff::Timestamp;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use netsextant_compliance::Assessment;
use netsextant_model::coverage::{Coverage, Note};
use netsextant_model::time::in_full;

pub use self::findings::Finding;
pub use self::inventory::Equipment;
use self::text::text;
pub use self::timeline::Event;

/// Even if markup ever got in, it could neither run nor fetch anything.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

pub struct Report {
    pub title: String,
    /// What its author has to say.
    pub note: Option<String>,
    pub target: String,
    pub author: String,
    pub made_at: Timestamp,
    /// A sentence, where a recording answered in place of the devices.
    pub recording: Option<String>,
    pub health: Answer<Vec<Finding>>,
    /// The SVG, or why there is none.
    pub picture: Answer<Result<String, String>>,
    pub timeline: Answer<Vec<Event>>,
    pub compliance: Answer<Assessment>,
    pub inventory: Answer<Vec<Equipment>>,
}

/// What one question gave. Each has its own coverage, since a device may answer one and not the next.
pub struct Answer<T> {
    pub content: T,
    pub verdict: Option<String>,
    pub coverage: Coverage,
    pub notes: Vec<Note>,
}

impl Report {
    pub fn html(&self) -> String {
        let sections = [
            ("coverage", "Coverage", coverage::section(self)),
            ("findings", "Findings", findings::section(&self.health)),
            ("topology", "Topology", self.topology()),
            ("timeline", "Timeline", timeline::section(&self.timeline)),
            ("compliance", "Compliance", compliance::section(&self.compliance)),
            ("inventory", "Hardware and software", inventory::section(&self.inventory)),
        ];
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (text(&self.title)) }
                    link rel="icon" href="data:,";
                    style { (PreEscaped(include_str!("report.css"))) }
                }
                body {
                    (self.heading())
                    nav aria-label="Sections" { @for (id, title, _) in &sections { a href={ "#" (id) } { (title) } } }
                    main {
                        @for (id, title, content) in &sections {
                            section id=(id) { h2 { (title) } (content) }
                        }
                    }
                    footer {
                        "Made by netsextant " (env!("CARGO_PKG_VERSION")) ". Secrets are masked. Names, addresses, "
                        "serial numbers and lines of configuration are not."
                    }
                }
            }
        };
        page.into_string()
    }

    fn heading(&self) -> Markup {
        html! {
            header {
                h1 { (text(&self.title)) }
                p.quiet {
                    "Devices: " code { (text(&self.target)) } ". Made by " (text(&self.author)) " on "
                    (in_full(self.made_at)) " UTC."
                }
                @if let Some(recording) = &self.recording { p.caveat { (recording) } }
                @if let Some(note) = &self.note { blockquote { (text(note)) } }
                (summary::tiles(self))
            }
        }
    }

    /// The picture holds its own coverage.
    fn topology(&self) -> Markup {
        html! {
            @match &self.picture.content {
                // Its writer has escaped all that it says.
                Ok(svg) => figure tabindex="0" { (PreEscaped(svg)) },
                Err(cause) => p.caveat { "Not drawn: " (text(cause)) },
            }
        }
    }

    /// Each section's.
    pub fn coverages(&self) -> [(&'static str, &Coverage); 5] {
        [
            ("findings", &self.health.coverage),
            ("topology", &self.picture.coverage),
            ("timeline", &self.timeline.coverage),
            ("compliance", &self.compliance.coverage),
            ("inventory", &self.inventory.coverage),
        ]
    }

    /// Whether every device gave all that each section asked of it.
    pub fn is_complete(&self) -> bool {
        self.coverages().iter().all(|(_, coverage)| coverage.is_complete())
    }

    /// How many devices answered, and which did not, as an answer opens.
    pub fn opening(&self) -> String {
        coverage::of_all(self).opening()
    }
}
