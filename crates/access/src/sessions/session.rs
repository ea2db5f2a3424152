//! A logged-in session. It takes only a [`Read`], and is given back only when it is ready for the next.

use std::collections::HashSet;
use std::net::IpAddr;

use netsextant_model::device::Transport;
use netsextant_model::{Device, Secret};
use netsextant_platforms::{Query, Read};
use netsextant_transport::Error;
use netsextant_transport::eapi::{Rejection, Version};

use super::eapi::{Batch, EapiSession, Format, Results};
use super::login::NotReady;
use super::terminal_session::{TerminalSession, plain_text};
use super::{Dialer, Fault, Netconf};

/// They share one timeout and one bound on their size.
const MOST_IN_A_REQUEST: usize = 12;
/// OpenSSH allows ten on a connection, and hardened hosts fewer.
const MOST_CHANNELS: usize = 3;

pub struct Session {
    link: Link,
    is_warm: bool,
    /// It has carried a command since it last rested.
    was_tried: bool,
    /// The forms of the commands that gave nothing where another did. An upgrade ends the session, and so this knowledge.
    futile: HashSet<String>,
}

enum Link {
    Terminal(Box<TerminalSession>),
    Eapi(Box<EapiSession>),
    Netconf(Box<Netconf>),
}

pub struct Output {
    pub text: String,
    pub status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// At a prompt, only the text tells an answer from a refusal.
    Printed,
    ShellFailed,
    /// The start of a probe's reply. The session is still busy with the rest.
    CutOff,
    /// The text is the device's reason.
    Refused,
    /// A whole NETCONF reply, with any errors in it.
    Reply,
    /// XML, where text was asked for.
    XmlForText,
}

pub struct Interrupted {
    pub fault: Fault,
    /// The session had gone bad while it was idle, so a new one may well work.
    pub was_stale: bool,
}

impl From<Fault> for Interrupted {
    fn from(fault: Fault) -> Self {
        Self { fault, was_stale: false }
    }
}

impl Session {
    pub(super) async fn open(dialer: &Dialer, device: &Device, try_enable: bool) -> Result<Self, NotReady> {
        let link = match device.transport {
            Transport::Eapi => {
                Link::Eapi(Box::new(EapiSession::open(dialer, device, dialer.route(device).await?).await?))
            }
            Transport::Netconf => Link::Netconf(Box::new(Netconf::open(dialer, device).await?)),
            Transport::Ssh | Transport::Telnet => {
                Link::Terminal(Box::new(TerminalSession::open(dialer, device, try_enable, None).await?))
            }
        };
        Ok(Self { link, is_warm: false, was_tried: false, futile: HashSet::new() })
    }

    pub(super) fn on(line: TerminalSession) -> Self {
        Self {
            link: Link::Terminal(Box::new(line)),
            is_warm: false,
            was_tried: false,
            futile: HashSet::new(),
        }
    }

    /// The passwords that opened it.
    pub fn credentials(&self) -> &[Secret] {
        match &self.link {
            Link::Terminal(line) => &line.credentials,
            Link::Eapi(api) => &api.credentials,
            Link::Netconf(netconf) => &netconf.credentials,
        }
    }

    /// Whether it was opened for an earlier call.
    pub fn is_warm(&self) -> bool {
        self.is_warm
    }

    /// As its prompt has it.
    pub fn hostname(&self) -> Option<&str> {
        if let Link::Terminal(line) = &self.link { line.hostname() } else { None }
    }

    pub fn is_behind_console_server(&self) -> bool {
        matches!(&self.link, Link::Terminal(line) if line.is_behind_console_server())
    }

    pub fn is_unprivileged(&self) -> bool {
        match &self.link {
            Link::Terminal(line) => line.is_unprivileged(),
            Link::Eapi(api) => api.is_unprivileged,
            Link::Netconf(_) => false,
        }
    }

    pub fn was_futile(&self, read: &Read) -> bool {
        !self.futile.is_empty() && self.futile.contains(&form_of(read))
    }

    pub fn note_futile(&mut self, read: &Read) {
        // eAPI has no connection that an upgrade would end.
        if matches!(self.link, Link::Terminal(_)) {
            self.futile.insert(form_of(read));
        }
    }

    /// Takes it from its rest, and says whether it still stands.
    pub(super) fn wake(&mut self) -> bool {
        (self.is_warm, self.was_tried) = (true, false);
        match &mut self.link {
            Link::Terminal(line) => line.still_stands(),
            Link::Netconf(netconf) => netconf.still_stands(),
            Link::Eapi(api) => {
                // `enable` may have been refused only while AAA was down.
                api.is_unprivileged = false;
                api.has_rested = true;
                true
            }
        }
    }

    /// A session that fails, or whose future is dropped, is closed: nobody knows what state it is in.
    pub async fn run(
        mut self,
        dialer: &Dialer,
        device: &Device,
        read: &Read,
        most_bytes: usize,
    ) -> Result<(Self, Output), Interrupted> {
        let was_resting = self.is_warm && !std::mem::replace(&mut self.was_tried, true);
        dialer.conversation.sent(&device.name, read.wire());
        let output = match &mut self.link {
            Link::Terminal(line) => line.run(device, read, most_bytes, was_resting).await?,
            Link::Netconf(netconf) => netconf.run(device, read, most_bytes, was_resting).await?,
            Link::Eapi(api) => {
                let format = if read.asks_for_json() { Format::Auto } else { Format::Text };
                let batch = Batch { format, ..as_typed(std::slice::from_ref(read), most_bytes) };
                as_at_a_prompt(api.run(dialer, device, batch).await?, device)?
            }
        };
        dialer.conversation.received(&device.name, read.wire(), self.credentials(), || output.text.clone());
        Ok((self, output))
    }

    /// How many reads like this one may go at once. A CLI gets one at a time, since a pager or a question would take
    /// what was typed ahead for its answer.
    pub fn most_at_once(&self, read: &Read) -> usize {
        match &self.link {
            _ if read.is_probe() || read.time_limit().is_some() => 1,
            Link::Eapi(_) if matches!(read.query(), Query::Cli) => MOST_IN_A_REQUEST,
            Link::Terminal(line) if read.is_through_shell() && line.connection.is_some() => MOST_CHANNELS,
            _ => 1,
        }
    }

    /// For reads that [`Self::most_at_once`] allows, all with JSON or all without. One that gave nothing has None,
    /// and is left to be run by itself.
    pub async fn run_together(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        reads: &[Read],
        most_bytes: usize,
    ) -> Result<Vec<Option<Output>>, Fault> {
        reads.iter().for_each(|read| dialer.conversation.sent(&device.name, read.wire()));
        let mut outputs = match &mut self.link {
            Link::Terminal(line) => line.run_side_by_side(device, reads, most_bytes).await,
            Link::Eapi(api) => {
                let is_json = reads.iter().all(Read::asks_for_json);
                let format = if is_json { Format::Json } else { Format::Text };
                let batch = Batch { format, ..as_typed(reads, most_bytes) };
                one_by_one(api.run(dialer, device, batch).await?, is_json, device)
            }
            Link::Netconf(_) => Vec::new(),
        };
        outputs.resize_with(reads.len(), || None);
        for (read, output) in reads.iter().zip(&outputs) {
            if let Some(output) = output {
                dialer
                    .conversation
                    .received(&device.name, read.wire(), self.credentials(), || output.text.clone());
            }
        }
        Ok(outputs)
    }

    pub async fn run_batch(
        &mut self,
        dialer: &Dialer,
        device: &Device,
        batch: Batch<'_>,
    ) -> Result<Result<Results, Rejection>, Fault> {
        match &mut self.link {
            Link::Eapi(api) => {
                let log = &dialer.conversation;
                batch.reads.iter().for_each(|read| log.sent(&device.name, read.wire()));
                let outcome = api.run(dialer, device, batch).await?;
                for (read, entry) in
                    outcome.iter().flat_map(|results| batch.reads.iter().zip(&results.entries))
                {
                    let text = || entry["output"].as_str().map_or_else(|| format!("{entry:#}"), String::from);
                    log.received(&device.name, read.wire(), &api.credentials, text);
                }
                Ok(outcome)
            }
            Link::Terminal(_) | Link::Netconf(_) => {
                Err(Fault::new("this needs eAPI", "have the operator set `transport: eapi`"))
            }
        }
    }
}

/// A command, whatever addresses it asks about.
fn form_of(read: &Read) -> String {
    let words = read.wire().split(' ').map(|word| match word.split('/').next().map(str::parse) {
        Some(Ok(IpAddr::V4(_))) if word.contains('/') => "A.B.C.D/M",
        Some(Ok(IpAddr::V4(_))) => "A.B.C.D",
        Some(Ok(IpAddr::V6(_))) if word.contains('/') => "X::X/M",
        Some(Ok(IpAddr::V6(_))) => "X::X",
        _ => word,
    });
    words.collect::<Vec<_>>().join(" ")
}

fn as_typed(reads: &[Read], most_bytes: usize) -> Batch<'_> {
    Batch {
        reads,
        format: Format::Text,
        is_privileged: true,
        may_abbreviate: true,
        version: Version::Latest,
        most_bytes,
    }
}

/// eAPI stops at the first command that fails, so these may be fewer than the commands.
fn one_by_one(outcome: Result<Results, Rejection>, is_json: bool, device: &Device) -> Vec<Option<Output>> {
    let (entries, refusal) = match outcome {
        Ok(results) => (results.entries, None),
        Err(mut rejection) => match rejection.earlier.take() {
            Some(earlier) => (earlier, Some(rejection).filter(|it| !it.has_no_json_form())),
            None => return Vec::new(),
        },
    };
    let outcomes = entries.into_iter().map(|entry| Ok(Results { is_json, entries: vec![entry] }));
    outcomes.chain(refusal.map(Err)).map(|outcome| as_at_a_prompt(outcome, device).ok()).collect()
}

fn as_at_a_prompt(outcome: Result<Results, Rejection>, device: &Device) -> Result<Output, Fault> {
    let results = match outcome {
        Ok(results) => results,
        Err(Rejection { message, reasons, .. }) => {
            let text = if reasons.is_empty() { message } else { reasons.join("; ") };
            return Ok(Output { text, status: Status::Refused });
        }
    };
    let text = match results.entries.first() {
        Some(entry) if results.is_json => Some(format!("{entry:#}")),
        entry => entry.and_then(|entry| entry["output"].as_str()).map(|text| plain_text(text.as_bytes())),
    };
    let text = text.ok_or_else(|| Fault::of_transport(&Error::NotAResult, &device.name))?;
    Ok(Output { text, status: Status::Printed })
}
