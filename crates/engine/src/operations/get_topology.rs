//! What is cabled to what, as text or as a picture, on which a path may be marked.

use std::sync::Arc;

use netsextant_analysis::paths::Course;
use netsextant_analysis::topology::{self, Format, MOST_DEVICES, PictureOptions, TooLarge};
use netsextant_analysis::{Conclusion, Fleet};
use netsextant_model::Error;
use netsextant_model::health::Thresholds;
use netsextant_model::names::excerpt;
use netsextant_model::time::in_full;
use netsextant_store::history::History;
use tokio::task::block_in_place;

use super::Job;
use super::check_health::add_past;
use super::questions::PathQuestion;
use super::state_query::{Gathered, StateQuery};
use crate::{Audience, Reply};

const PATH_FORM: &str = "START DESTINATION [tcp|udp PORT] [vrf NAME]";
const HOW_TO_SAVE: &str = "`netsextant get-topology --format svg > topology.svg`, with the same --target and --path, \
    writes this picture to a file.";
/// The part of a model's time that is kept for tracing a path, once the tables have been read.
const PATH_RESERVE: f32 = 0.5;

/// None stands for the picture, which is the default where a path is to be marked.
pub(super) fn text_format(format: Option<&str>, has_a_path: bool) -> Result<Option<Format>, Error> {
    match (format.map(|it| it.trim().to_ascii_lowercase()).as_deref(), has_a_path) {
        (Some("svg"), _) | (None, true) => Ok(None),
        (None | Some("text"), false) => Ok(Some(Format::Text)),
        (Some("mermaid"), false) => Ok(Some(Format::Mermaid)),
        (Some("dot"), false) => Ok(Some(Format::Dot)),
        (Some("text" | "mermaid" | "dot"), true) => Err(Error::Argument(
            "`path` is marked only in the format svg; trace_path gives it as text".into(),
        )),
        _ => Err(Error::Argument(format!("`format` is one of {}", topology::FORMATS.join(", ")))),
    }
}

impl Job<'_> {
    pub(super) async fn get_topology(
        &self,
        target: Option<&str>,
        format: Option<&str>,
        path: Option<&str>,
    ) -> Result<Reply, Error> {
        let format = text_format(format, path.is_some())?;
        let mut query = StateQuery::of(self.select_or_all(target)?, &topology::TABLES);
        query.wanted.lists_port_indexes = true;
        let Some(format) = format else { return Box::pin(self.draw_topology(query, path)).await };
        let (history, thresholds, wants_rows) =
            (self.engine.history.clone(), self.engine.health.thresholds, self.wants_rows());
        self.conclude_from(query, move |Gathered { mut fleet, .. }| {
            let history = history.clone();
            async move {
                let gap = remember(&mut fleet, &history, &thresholds).await;
                let mut conclusion =
                    block_in_place(|| topology::list(&fleet, format, thresholds, wants_rows));
                if let Some(gap) = gap {
                    fleet.all().for_each(|device| conclusion.note(&device.name, &gap));
                }
                Ok(conclusion)
            }
        })
        .await
    }

    async fn draw_topology(&self, mut query: StateQuery, path: Option<&str>) -> Result<Reply, Error> {
        if query.hosts.len() > MOST_DEVICES {
            return Err(refusal(TooLarge::Devices(query.hosts.len())));
        }
        // A slip in the path is refused before any device is asked.
        if let Some(path) = path {
            self.check_path(path)?;
            query.reserve = PATH_RESERVE;
        }
        let collection = self.gather(query).await;
        let options = Arc::new(self.picture_options(path).await?);
        let (history, is_for_a_model) = (self.engine.history.clone(), self.call.audience == Audience::Model);
        let draw = move |fleet| draw(fleet, options.clone(), history.clone(), is_for_a_model);
        // Where no device answered, the picture shows just that.
        let conclusion = draw(collection.fleet().unwrap_or_else(|| collection.fleet_with_unread())).await?;
        let coverage = collection.coverage().clone();
        Ok(self.present_first(conclusion, &coverage, collection, move |Gathered { fleet, .. }| draw(fleet)))
    }

    pub(super) fn check_path(&self, path: &str) -> Result<(), Error> {
        self.path_question(&parse_path(path)?).map(drop)
    }

    /// What a picture needs beside the tables. `path` is traced now.
    async fn picture_options(&self, path: Option<&str>) -> Result<PictureOptions, Error> {
        let path: Option<Course> = match path {
            Some(path) => Some(Box::pin(self.trace_course(&parse_path(path)?)).await?),
            None => None,
        };
        let live = || format!("Read on {} UTC.", in_full(self.now()));
        Ok(PictureOptions {
            path,
            remarks: vec![self.engine.replayed.map_or_else(live, |it| it.sentence())],
            thresholds: self.engine.health.thresholds,
        })
    }
}

async fn draw(
    mut fleet: Fleet,
    options: Arc<PictureOptions>,
    history: History,
    is_for_a_model: bool,
) -> Result<Conclusion, Error> {
    let mut options = PictureOptions::clone(&options);
    options.remarks.extend(remember(&mut fleet, &history, &options.thresholds).await);
    let mut conclusion =
        block_in_place(|| topology::picture(&fleet, &options)).map_err(refusal)?.into_conclusion();
    if is_for_a_model {
        conclusion.say(HOW_TO_SAVE);
    }
    Ok(conclusion)
}

/// Gives the devices the neighbours that they used to hear. Where that fails, it says so in a sentence.
async fn remember(fleet: &mut Fleet, history: &History, thresholds: &Thresholds) -> Option<String> {
    let gap = match history.flush().await {
        Some(cause) => Some(format!("the history can't be written ({cause})")),
        None => add_past(fleet, history, thresholds),
    };
    gap.map(|gap| format!("Links that are gone may have been missed, as {gap}."))
}

fn refusal(too_large: TooLarge) -> Error {
    Error::Argument(too_large.to_string())
}

fn parse_path(text: &str) -> Result<PathQuestion, Error> {
    let wrong = || {
        Error::Argument(format!("`path` is of the form `{PATH_FORM}`, and `{}` is not", excerpt(text, 100)))
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    let (words, vrf) = match &words[..] {
        [rest @ .., keyword, vrf] if rest.len() > 1 && keyword.eq_ignore_ascii_case("vrf") => {
            (rest, Some((*vrf).into()))
        }
        words => (words, None),
    };
    let (start, destination, protocol, port) = match *words {
        [start, destination] => (start, destination, None, None),
        [start, destination, protocol] => (start, destination, Some(protocol), None),
        [start, destination, protocol, port] => {
            (start, destination, Some(protocol), Some(port.parse().map_err(|_| wrong())?))
        }
        _ => return Err(wrong()),
    };
    if protocol.is_some_and(|it| !["icmp", "tcp", "udp"].contains(&it.to_ascii_lowercase().as_str())) {
        return Err(wrong());
    }
    Ok(PathQuestion {
        start: start.into(),
        destination: destination.into(),
        vrf,
        protocol: protocol.map(String::from),
        port,
    })
}
