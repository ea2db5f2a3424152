//! A logged-in session: prompts, modes, enable and the pager.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};

use crate::editor::Editor;
use crate::keyboard::Keyboard;
use crate::os::{self, Mode, System, abbreviates};
use crate::seen::Served;
use crate::{Os, Script, state, unix};

const PAGE_LINES: usize = 23;

struct Shell<'a, S> {
    keyboard: Keyboard<S>,
    served: &'a Served,
    system: &'static System,
    mode: Mode,
    is_paging: bool,
    prompt_note: &'static str,
    message: Option<&'static str>,
    editor: Editor<'a>,
}

pub async fn run<S: AsyncRead + AsyncWrite + Unpin>(
    mut keyboard: Keyboard<S>,
    served: &Served,
) -> io::Result<()> {
    let (device, quirks) = (&served.device, &served.device.quirks);
    if let Some([first, second]) = quirks.banner {
        keyboard.write(first).await?;
        tokio::time::sleep(Duration::from_millis(50)).await;
        keyboard.write(second).await?;
    }
    if quirks.never_prompts {
        loop {
            keyboard.key().await?;
        }
    }
    let mode = match device.os {
        _ if quirks.starts_in_configuration => Mode::Configuration,
        _ if quirks.starts_in_shell || device.os == Os::Frr => Mode::Unix,
        _ if device.enable_secret.is_some() || device.os == Os::Eos => Mode::User,
        _ => Mode::Privileged,
    };
    let mut shell = Shell {
        keyboard,
        served,
        system: os::of(device.os),
        mode,
        is_paging: device.os != Os::Frr,
        prompt_note: "",
        message: None,
        editor: Editor::new(served),
    };
    loop {
        shell.prompt().await?;
        let line = shell.keyboard.line(!quirks.no_echo).await?;
        if matches!(line.trim(), "exit" | "quit") && shell.editor.place().is_none() {
            return Ok(());
        } else if !line.trim().is_empty() || shell.editor.question.is_some() {
            served.seen().commands.push(line.clone());
            served.take(&line, shell.obey(line.trim())).await.ok_or(io::ErrorKind::ConnectionAborted)??;
        }
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> Shell<'_, S> {
    async fn prompt(&mut self) -> io::Result<()> {
        let device = &self.served.device;
        let place = self.editor.place().unwrap_or_default();
        let prompt = (self.system.prompt)(
            &format!("{}{}{place}", self.served.now().host_name(), self.prompt_note),
            self.mode,
        );
        self.keyboard.write(self.editor.question.map_or(prompt, String::from)).await?;
        if let Some(message) = self.message.take() {
            self.keyboard.write(message).await?;
        }
        if device.quirks.logs_to_terminal {
            self.keyboard
                .write("\n*Mar  1 00:01:02.003: %SEC-6-IPACCESSLOGP: list 10 denied tcp, 1 packet\n")
                .await?;
        }
        Ok(())
    }

    async fn obey(&mut self, line: &str) -> io::Result<()> {
        let device = &*self.served.now();
        if line.trim_start_matches("do ").starts_with("show ") {
            self.message = device.quirks.message_after_reply;
            self.keyboard.write(device.quirks.timestamp.unwrap_or_default()).await?;
        }
        if let Some((_, script)) = device.quirks.scripts.iter().find(|(command, _)| command == line) {
            return self.perform(script).await;
        }
        if self.mode == Mode::Privileged
            && let Some(Ok(output) | Err(output)) = self.editor.obey(line)
        {
            return self.print(output.as_bytes()).await;
        }
        if let Some(output) = state::eos::special(device, line).filter(|_| device.os == Os::Eos) {
            return self.print(output.as_bytes()).await;
        }
        if device.os == Os::Junos
            && let Some(output) = self.served.junos_configuration(line)
        {
            return self.print(output.as_bytes()).await;
        }
        let is_set_up = line.starts_with(self.system.set_up);
        let command = self.system.commands.iter().find(|(words, _)| abbreviates(line, words));
        let output = match (self.mode, command) {
            (Mode::Unix, _) if line == self.system.cli_program => {
                self.mode = Mode::Privileged;
                String::new()
            }
            (Mode::Unix, _) => unix::run(device, line).0,
            _ if is_set_up && device.quirks.refuses_set_up => "Command authorization failed.\n".into(),
            _ if is_set_up => {
                self.is_paging &= !line.ends_with("length 0");
                String::new()
            }
            (Mode::User, _) if abbreviates(line, "enable") => return self.enable().await,
            (Mode::User, Some((words, _))) if words.contains("-config") => (self.system.invalid)(line),
            (_, Some((_, print))) => print(device),
            (_, None) => state::answer(device, line).unwrap_or_else(|| (self.system.invalid)(line)),
        };
        self.print(output.as_bytes()).await
    }

    async fn enable(&mut self) -> io::Result<()> {
        for _ in 0..3 {
            let Some(secret) = &self.served.device.enable_secret else {
                self.mode = Mode::Privileged;
                return Ok(());
            };
            self.keyboard.write("Password: ").await?;
            let typed = self.keyboard.line(self.served.device.quirks.echoes_passwords).await?;
            self.served.seen().enable_secrets.push(typed.clone());
            self.keyboard.write("\n").await?;
            if typed == *secret {
                self.mode = Mode::Privileged;
                return Ok(());
            }
        }
        self.keyboard.write("% Bad secrets\n\n").await
    }

    async fn print(&mut self, output: &[u8]) -> io::Result<()> {
        if !self.is_paging {
            return self.keyboard.write(output).await;
        }
        let lines: Vec<&[u8]> = output.split_inclusive(|&byte| byte == b'\n').collect();
        for (number, page) in lines.chunks(PAGE_LINES).enumerate() {
            if number > 0 {
                let [marker, eraser] = self.system.pager;
                self.keyboard.write(marker).await?;
                let key = self.keyboard.key().await?;
                self.keyboard.write(eraser).await?;
                if key != b' ' {
                    break;
                }
            }
            self.keyboard.write(page.concat()).await?;
        }
        Ok(())
    }

    async fn perform(&mut self, script: &Script) -> io::Result<()> {
        match script {
            Script::Print(bytes) => self.print(bytes).await,
            Script::Pause(first, pause, second) => {
                self.keyboard.write(first).await?;
                _ = tokio::time::timeout(*pause, self.keyboard.closed()).await;
                self.keyboard.write(second).await
            }
            Script::Flood => loop {
                self.keyboard.write("the same line, again and again and again\n".repeat(400)).await?;
            },
            Script::CutShort => {
                self.keyboard.write("the start of a").await?;
                Err(io::ErrorKind::ConnectionAborted.into())
            }
            Script::HangUp | Script::Http(..) => Err(io::ErrorKind::ConnectionAborted.into()),
            Script::LeaveConfiguration => {
                self.editor.obey("end");
                Ok(())
            }
            Script::ChangePrompt(note) => {
                self.prompt_note = note;
                Ok(())
            }
        }
    }
}
