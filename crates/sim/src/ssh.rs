use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use russh::keys::ssh_key::private::Ed25519Keypair;
use russh::server::{Auth, ChannelOpenHandle, Config, Handler, Msg, Response, Session};
use russh::{Channel, ChannelId, ChannelStream, MethodKind, MethodSet};
use tokio::net::TcpStream;
use tokio::sync::oneshot;

use crate::keyboard::Keyboard;
use crate::seen::Served;
use crate::{Access, Os, netconf, shell, unix};

/// The host key follows from the device's name, so that it is still the known one after a restart.
pub fn config(name: &str) -> Arc<Config> {
    let seed = openssl::sha::sha256(name.as_bytes());
    let mut config = Config::default();
    config.keys = vec![Ed25519Keypair::from_seed(&seed).into()];
    config.auth_rejection_time = Duration::from_millis(50);
    config.auth_rejection_time_initial = Some(Duration::ZERO);
    Arc::new(config)
}

pub async fn serve(stream: TcpStream, served: Arc<Served>, config: Arc<Config>) {
    let connection = Connection { served, channels: HashMap::new(), sessions: Vec::new() };
    if let Ok(running) = russh::server::run_stream(config, stream, connection).await {
        _ = running.await;
    }
}

struct Connection {
    served: Arc<Served>,
    channels: HashMap<ChannelId, Channel<Msg>>,
    /// Dropping one ends its session, even one that is blocked in a write.
    sessions: Vec<oneshot::Sender<()>>,
}

impl Connection {
    fn method(&self) -> MethodKind {
        if matches!(self.served.device.access, Access::Ssh | Access::Netconf) {
            MethodKind::Password
        } else {
            MethodKind::KeyboardInteractive
        }
    }

    /// The session ends with the connection.
    fn start<Run: Future + Send>(
        &mut self,
        id: ChannelId,
        session: &mut Session,
        run: impl FnOnce(ChannelStream<Msg>, Arc<Served>) -> Run + Send + 'static,
    ) -> Result<(), russh::Error> {
        let Some(channel) = self.channels.remove(&id) else { return session.channel_failure(id) };
        let (served, (alive, disconnected)) = (self.served.clone(), oneshot::channel());
        self.sessions.push(alive);
        tokio::spawn(async move {
            let session = async {
                tokio::select! {
                    biased;
                    _ = disconnected => {}
                    _ = run(channel.into_stream(), served.clone()) => {}
                }
            };
            served.occupy_line(session).await;
        });
        session.channel_success(id)
    }

    fn start_netconf(
        &mut self,
        id: ChannelId,
        session: &mut Session,
        is_known: bool,
    ) -> Result<(), russh::Error> {
        if !is_known
            || self.served.device.os != Os::Junos
            || !self.served.database().has("set system services netconf ssh")
        {
            return session.channel_failure(id);
        }
        self.start(id, session, |stream, served| async move { netconf::run(stream, &served).await })
    }

    fn verdict(&self, is_admitted: bool) -> Auth {
        let proceed_with_methods = Some(MethodSet::from(&[self.method()][..]));
        if is_admitted { Auth::Accept } else { Auth::Reject { proceed_with_methods, partial_success: false } }
    }
}

impl Handler for Connection {
    type Error = russh::Error;

    async fn auth_none(&mut self, _: &str) -> Result<Auth, Self::Error> {
        Ok(self.verdict(false))
    }

    async fn auth_password(&mut self, user: &str, password: &str) -> Result<Auth, Self::Error> {
        let is_admitted = self.method() == MethodKind::Password && self.served.admits(user, password).await;
        Ok(self.verdict(is_admitted))
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        response: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        Ok(match response.and_then(|mut answers| answers.next()) {
            _ if self.method() != MethodKind::KeyboardInteractive => self.verdict(false),
            Some(answer) => {
                let is_admitted = self.served.admits(user, &String::from_utf8_lossy(&answer)).await;
                self.verdict(is_admitted)
            }
            None => Auth::Partial {
                name: "".into(),
                instructions: "".into(),
                prompts: vec![("Password: ".into(), false)].into(),
            },
        })
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.channels.insert(channel.id(), channel);
        reply.accept().await;
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: u32,
        _: u32,
        _: u32,
        _: u32,
        _: &[(russh::Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }

    async fn shell_request(&mut self, id: ChannelId, session: &mut Session) -> Result<(), Self::Error> {
        self.start(id, session, |stream, served| async move {
            shell::run(Keyboard::new(stream, false, served.device.quirks.dribbles), &served).await
        })
    }

    async fn subsystem_request(
        &mut self,
        id: ChannelId,
        name: &str,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        self.start_netconf(
            id,
            session,
            name == "netconf" && !self.served.device.quirks.has_no_netconf_subsystem,
        )
    }

    async fn exec_request(
        &mut self,
        id: ChannelId,
        command: &[u8],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        if self.served.device.os == Os::Junos {
            return self.start_netconf(id, session, command == b"xml-mode netconf need-trailer");
        } else if self.channels.remove(&id).is_none() || self.served.device.os != Os::Frr {
            return session.channel_failure(id);
        }
        let command = String::from_utf8_lossy(command);
        self.served.seen().commands.push(command.to_string());
        self.served.work().await;
        let (output, status) = unix::run(&self.served.now(), &command);
        session.channel_success(id)?;
        session.data(id, output.into_bytes())?;
        session.exit_status_request(id, status)?;
        session.eof(id)?;
        session.close(id)
    }
}
