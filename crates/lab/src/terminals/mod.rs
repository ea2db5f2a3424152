//! Terminals that live in tmux, so that they outlive the server and a person can watch them.

mod follow;
mod keys;
pub mod pane;
pub(crate) mod session;
mod tmux;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use netsextant_access::{Handover, LoginOutcome};
use netsextant_engine::{Call, Engine, TerminalCall, estimate_tokens};
use netsextant_inventory::View;
use netsextant_inventory::lab::{AccessInfo, Kind, Root, Tree, rules};
use netsextant_model::device::Transport;
use netsextant_model::names::excerpt;
use netsextant_model::{Device, Secret};
use netsextant_redact::MASK_START;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::UnixStream;

pub use self::follow::Wait;
use self::session::{MANAGED_PREFIX, Record, Session};
use self::tmux::State;
use self::wire::{Keys, Start, Wire};
use crate::logs::Logs;
use crate::message;

const LOGIN_STEP: Duration = Duration::from_secs(15);
const WHOLE_LOGIN: Duration = Duration::from_secs(45);
const PANE_START: Duration = Duration::from_secs(15);
const MOST_TEXT_BYTES: usize = 256 * 1024;
const EXITED: &str = "session exited; terminal_read shows its last screen, and terminal_open connects again";

pub struct Terminals {
    engine: Arc<Engine>,
    /// The lab whose devices they are. Without one, they are the inventory's that allow `terminal`.
    lab: Option<Root>,
    logs: Logs,
}

pub struct Typing {
    pub text: String,
    pub keys: Vec<String>,
    pub enter: bool,
    pub wait: Option<Wait>,
}

impl Terminals {
    pub fn of_lab(engine: Arc<Engine>, root: Root) -> Self {
        Self { engine, logs: Logs::under(&root.logs()), lab: Some(root) }
    }

    pub fn of_inventory(engine: Arc<Engine>, logs: Logs) -> Self {
        Self { engine, lab: None, logs }
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub async fn open(&self, call: &Call, name: &str) -> Result<Value, String> {
        let view = self.engine.view(&call.caller);
        let call = self.engine.terminal(call, "terminal_open", name).map_err(message)?;
        let opening = async {
            let (device, session) = (self.device(&view, name)?, Session::managed(name)?);
            let _turn = session.turn().await?;
            let mut is_reused = tmux::state(&session.name)? == Some(State::Running);
            if is_reused {
                leads_to(&session, &device)?;
                // No password is typed into a session that has been in other hands: a new one logs in.
                is_reused = !(device.transport == Transport::Telnet
                    && asks_for_login(&tmux::capture(&session.name)?));
            }
            if !is_reused {
                tmux::kill(&session.name)?;
                let login = tokio::time::timeout(WHOLE_LOGIN, self.log_in(&call, &session, &device)).await;
                let late = || format!("{name}: the login took over {} s", WHOLE_LOGIN.as_secs());
                login.unwrap_or_else(|_| Err(late())).inspect_err(|_| _ = tmux::kill(&session.name))?;
            }
            let transport = if device.transport == Transport::Telnet { "telnet" } else { "ssh" };
            Ok(
                json!({"device": name, "session_name": session.name, "reused": is_reused, "transport": transport}),
            )
        };
        call.conclude(opening.await)
    }

    async fn log_in(
        &self,
        call: &TerminalCall<'_>,
        session: &Session,
        device: &Device,
    ) -> Result<(), String> {
        let pane = async |handover: Handover| -> Result<LoginOutcome, String> {
            let record = Record {
                log: std::path::absolute(self.logs.create(&device.name)?.1).map_err(message)?,
                destination: destination(device),
            };
            _ = std::fs::remove_file(session.socket());
            tmux::start(
                &session.name,
                &netsextant_changes::own_program().map_err(message)?,
                &["lab", "pane", &session.name],
            )?;
            let connect = async {
                loop {
                    match UnixStream::connect(session.socket()).await {
                        Ok(stream) => return Wire::over(stream),
                        Err(_) => tokio::time::sleep(Duration::from_millis(5)).await,
                    }
                }
            };
            let failed = || {
                format!(
                    "the terminal's process did not start: {}",
                    excerpt(&tmux::capture(&session.name).unwrap_or_default(), 200)
                )
            };
            let mut pane = tokio::time::timeout(PANE_START, connect).await.map_err(|_| failed())?;
            pane.send(&Start { handover, record, most_log_bytes: self.logs.most_bytes_each() })
                .await
                .map_err(|_| failed())?;
            pane.receive().await.map_err(|_| failed())
        };
        call.log_in(device, pane).await
    }

    pub async fn send(&self, call: &Call, name: &str, typing: Typing) -> Result<Value, String> {
        let view = self.engine.view(&call.caller);
        let call = self.engine.terminal(call, "terminal_send", name).map_err(message)?;
        let sending = async {
            let (session, secrets) = (self.session_in_use(&view, name)?, self.secrets()?);
            let _turn = session.turn().await?;
            if existing(&session, name)? == State::Exited {
                return Err(EXITED.to_owned());
            }
            let bytes = typing.bytes()?;
            call.sending(bytes.len())?;
            let mut pane =
                Wire::over(UnixStream::connect(session.socket()).await.map_err(|_| not_ours(&session))?);
            pane.send(&Keys { bytes, wants_output: typing.wait.is_some() }).await.map_err(|_| EXITED)?;
            pane.receive::<bool>().await.map_err(|_| EXITED)?;
            let mut result = json!({"device": name, "session_name": session.name});
            if let Some(wait) = &typing.wait {
                let (output, ending) = wait.follow(&mut pane.0, |text| call.mask(text, &secrets)).await;
                self.add_text(&mut result, "output", output.as_str(), usize::MAX);
                result["ended_by"] = ending.into();
            }
            Ok(result)
        };
        call.conclude(sending.await)
    }

    /// With `lines` of 0 or less, all that fit.
    pub async fn read(&self, call: &Call, name: &str, lines: i64) -> Result<Value, String> {
        let view = self.engine.view(&call.caller);
        let call = self.engine.terminal(call, "terminal_read", name).map_err(message)?;
        let reading = async {
            let session = self.session_in_use(&view, name)?;
            let _turn = session.turn().await?;
            existing(&session, name)?;
            // All of it is masked: whether a line is a secret depends on those above it.
            let screen = call.mask(tmux::capture(&session.name)?, &self.secrets()?);
            let mut result = json!({"device": name, "session_name": session.name});
            self.add_text(
                &mut result,
                "content",
                screen.as_str(),
                usize::try_from(lines).ok().filter(|lines| *lines > 0).unwrap_or(usize::MAX),
            );
            Ok(result)
        };
        call.conclude(reading.await)
    }

    pub fn list(&self, call: &Call) -> Result<Value, String> {
        let view = self.engine.view(&call.caller);
        let session = |(name, state): (String, State)| {
            let device = crate::unescaped(name.strip_prefix(MANAGED_PREFIX)?)?;
            let is_ours = self.lab.is_some() || self.session_in_use(&view, &device).is_ok();
            is_ours.then(|| json!({"device": device, "session_name": name, "state": state.name()}))
        };
        Ok(json!({"sessions": tmux::sessions()?.into_iter().filter_map(session).collect::<Value>()}))
    }

    pub async fn close(&self, call: &Call, name: &str) -> Result<Value, String> {
        let view = self.engine.view(&call.caller);
        let call = self.engine.terminal(call, "terminal_close", name).map_err(message)?;
        let closing = async {
            match self.lab {
                Some(_) => rules::device_name(name)?,
                None => _ = self.device(&view, name)?,
            }
            let session = Session::managed(name)?;
            let _turn = session.turn().await?;
            Ok(json!({"device": name, "session_name": session.name, "closed": tmux::kill(&session.name)?}))
        };
        call.conclude(closing.await)
    }

    fn device(&self, view: &View, name: &str) -> Result<Device, String> {
        if let Some(root) = &self.lab {
            let described = described(root, name)?;
            return AccessInfo::active(root).map_err(message)?.device(name, &described, LOGIN_STEP);
        }
        let host = view
            .inventory
            .host(name)
            .ok_or_else(|| format!("no device is called '{}'", excerpt(name, 60)))?;
        match host.device.as_deref() {
            Ok(device) if device.allow.terminal => Ok(device.clone()),
            Ok(_) => {
                Err(format!("{name} allows no terminal; only the operator can add `terminal` to its `allow`"))
            }
            Err(reason) => Err(format!("{name} is unusable: {reason}")),
        }
    }

    /// The session of a device that may be used at this moment.
    fn session_in_use(&self, view: &View, name: &str) -> Result<Session, String> {
        let session = Session::managed(name)?;
        match &self.lab {
            Some(root) => _ = described(root, name)?,
            None if tmux::state(&session.name)?.is_some() => leads_to(&session, &self.device(view, name)?)?,
            None => _ = self.device(view, name)?,
        }
        Ok(session)
    }

    fn secrets(&self) -> Result<Vec<Secret>, String> {
        self.lab.as_ref().map_or(Ok(Vec::new()), crate::login_secrets)
    }

    /// The last `lines` of `text`, or as many as a result has room for.
    fn add_text(&self, result: &mut Value, key: &str, text: &str, lines: usize) {
        let wanted: Vec<&str> = text.lines().rev().take(lines).collect();
        let mut room = self.engine.limits().result_tokens;
        let fits =
            |line: &&&str| room.checked_sub(estimate_tokens(line) + 2).map(|left| room = left).is_some();
        let mut shown: Vec<&str> = wanted.iter().take_while(fits).copied().collect();
        if shown.len() < wanted.len() {
            let last = wanted[0];
            shown.extend(
                shown.is_empty().then(|| &last[last.ceil_char_boundary(last.len().saturating_sub(room))..]),
            );
            result["note"] = format!(
                "only the last {} of {} lines fit; filter the command's output",
                shown.len(),
                wanted.len()
            )
            .into();
        }
        shown.reverse();
        result[key] = shown.join("\n").into();
    }
}

impl Typing {
    /// All or nothing: a bad key stops the text before it too.
    fn bytes(&self) -> Result<Vec<u8>, String> {
        if self.text.contains(&format!("{MASK_START}]")) || self.text.contains(&format!("{MASK_START}:")) {
            return Err("the text holds a mask, which would become the secret; nothing was sent".into());
        }
        let keys = self.keys.iter().map(String::as_str).chain(self.enter.then_some("Enter"));
        let bytes =
            [self.text.as_bytes(), &keys.map(keys::bytes_of).collect::<Result<Vec<_>, _>>()?.concat()]
                .concat();
        if bytes.len() > MOST_TEXT_BYTES {
            Err(format!("the text is over {MOST_TEXT_BYTES} bytes; nothing was sent"))
        } else {
            Ok(bytes)
        }
    }
}

/// The device's entry in the active topology.
fn described(root: &Root, name: &str) -> Result<Tree, String> {
    let (topology, tree) = root.active(Kind::Topology).map_err(message)?;
    if !tree.get("devices").has(name) {
        return Err(format!("device '{}' is not in the active topology '{topology}'", excerpt(name, 60)));
    }
    Ok(tree.get("devices").get(name).clone())
}

fn existing(session: &Session, device: &str) -> Result<State, String> {
    tmux::state(&session.name)?
        .ok_or_else(|| format!("there is no session for '{device}'; call terminal_open"))
}

fn not_ours(session: &Session) -> String {
    match session.record() {
        Some(_) => EXITED.to_owned(),
        None => "another program opened this session; call terminal_close, then terminal_open".to_owned(),
    }
}

fn destination(device: &Device) -> String {
    let hops = std::iter::successors(Some(&device.endpoint), |hop| {
        hop.jump_host.as_ref().map(|jump| &jump.endpoint)
    });
    let hops: Vec<_> = hops
        .map(|hop| (hop.address.as_str(), hop.port, hop.username.as_ref().map(|name| name.as_str())))
        .collect();
    hex::encode(Sha256::digest(json!([device.transport.to_string(), hops]).to_string()))
}

/// Two labs may each have an `R1`, and sessions are known by name alone.
fn leads_to(session: &Session, device: &Device) -> Result<(), String> {
    match session.record() {
        Some((record, _)) if record.destination == destination(device) => Ok(()),
        Some(_) => Err(format!(
            "the open session for '{}' leads to another address or account; call terminal_close first",
            device.name
        )),
        None => Err(not_ours(session)),
    }
}

fn asks_for_login(screen: &str) -> bool {
    netsextant_platforms::cli::asks_for_username(screen.lines().next_back().unwrap_or_default().trim())
}

/// Whether the device has a session of either kind, live or left to be read.
pub(crate) fn has_session(device: &str) -> bool {
    let is_managed = Session::managed(device)
        .is_ok_and(|session| tmux::state(&session.name).is_ok_and(|state| state.is_some()));
    is_managed || Session::of_discovery(device).is_ok_and(|session| session.live_log().is_some())
}

pub(crate) fn devices_with_sessions() -> Vec<String> {
    let sessions = tmux::sessions().unwrap_or_default();
    sessions.iter().filter_map(|(name, _)| crate::unescaped(name.strip_prefix(MANAGED_PREFIX)?)).collect()
}
