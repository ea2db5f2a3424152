//! Waiting for the output that a send brings.

use std::time::Duration;

use netsextant_model::pattern::Case;
use netsextant_platforms::cli::Screen;
use netsextant_redact::Masked;
use regex::Regex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::{Instant, timeout_at};

const USUAL_SECONDS: f64 = 10.0;
const MOST_SECONDS: f64 = 45.0;
const MOST_BYTES: usize = 8 << 20;
/// Output is judged when it pauses for this long, and at the latest after the other time.
const PAUSE: Duration = Duration::from_millis(15);
const BURST: Duration = Duration::from_millis(500);

pub struct Wait {
    pattern: Option<Regex>,
    time: Duration,
}

impl Wait {
    /// None if neither is given.
    pub fn of(pattern: Option<&str>, seconds: Option<&str>) -> Result<Option<Self>, String> {
        let time = seconds
            .map_or(Some(USUAL_SECONDS), |text| text.trim().parse().ok())
            .filter(|it| (0.0..=MOST_SECONDS).contains(it));
        let time = Duration::from_secs_f64(
            time.ok_or(format!("`timeout` is in seconds, from 0 to {MOST_SECONDS}"))?,
        );
        let pattern = pattern
            .map(|source| netsextant_model::pattern::pattern(source, Case::Exact))
            .transpose()
            .map_err(crate::message)?;
        Ok((pattern.is_some() || seconds.is_some()).then_some(Self { pattern, time }))
    }

    /// The output, and what ended the wait. The pattern sees masked text only.
    pub(super) async fn follow(
        &self,
        pane: &mut (impl AsyncRead + Unpin),
        mask: impl Fn(String) -> Masked,
    ) -> (Masked, &'static str) {
        let (deadline, mut screen, mut buffer) =
            (Instant::now() + self.time, Screen::default(), vec![0; 64 * 1024]);
        loop {
            let (mut patience, mut burst_ends) = (deadline, None);
            let ending = loop {
                match timeout_at(patience, pane.read(&mut buffer)).await {
                    Ok(Ok(count @ 1..)) => screen.push(&buffer[..count]),
                    Ok(_) => break Some("exited"),
                    Err(_) => break (Instant::now() >= deadline).then_some("timeout"),
                }
                let now = Instant::now();
                patience = (now + PAUSE).min(*burst_ends.get_or_insert(now + BURST)).min(deadline);
                if screen.received() > MOST_BYTES {
                    break Some("too_much_output");
                } else if now >= patience {
                    break None;
                }
            };
            let text = screen.text();
            // A prompt ends with a space or not, as its OS likes, and a pattern may count on either.
            let (has_space, output) = (text.ends_with(' '), mask(text.trim_end().to_owned()));
            let is_found = |pattern: &Regex| {
                pattern.is_match(output.as_str()) || (has_space && pattern.is_match(&format!("{output} ")))
            };
            if let Some(ending) =
                self.pattern.as_ref().filter(|pattern| is_found(pattern)).map(|_| "match").or(ending)
            {
                return (output, ending);
            }
        }
    }
}
