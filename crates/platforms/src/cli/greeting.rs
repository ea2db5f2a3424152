//! From a new connection's first byte to a login prompt or a confirmed CLI prompt.

use super::prompt::{self, Prompt};
use super::{Dialect, Dialogue, Screen, Silence, Step, Stop};

const MOST_ENTERS: usize = 200;
const REJECTIONS: [&str; 5] = ["incorrect", "failed", "invalid", "denied", "bad password"];

/// Which login prompts may come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoginPrompts {
    /// SSH has logged us in, so `Password:` can only be a banner's.
    None,
    /// Telnet, before we have typed anything.
    Either {
        have_username: bool,
    },
    AfterUsername,
    AfterPassword,
}

pub struct Greeting<'a> {
    dialect: &'a Dialect,
    login: LoginPrompts,
    /// How much had arrived when we last pressed a key.
    pressed_at: Option<usize>,
    enters: usize,
    nudged: bool,
}

impl<'a> Greeting<'a> {
    pub fn new(dialect: &'a Dialect, login: LoginPrompts) -> Self {
        Self { dialect, login, pressed_at: None, enters: 0, nudged: false }
    }

    /// A banner may hold a login prompt's text, but goes on after it. The real one is followed by
    /// silence, and the less we expect it the longer that must be.
    fn login_prompt(&self, screen: &Screen, tail: &str) -> Option<(Stop, Silence)> {
        let asks_for_password = prompt::asks_for_password(tail);
        let patience = match (self.login, asks_for_password) {
            _ if !asks_for_password && !prompt::asks_for_username(tail) => return None,
            (LoginPrompts::None, _) => return None,
            (LoginPrompts::AfterUsername, true) if screen.recent(0).count() <= 1 => Silence::None,
            (LoginPrompts::Either { have_username: true }, true) => Silence::Long,
            (LoginPrompts::AfterPassword, _) => {
                let said = screen.last_words().to_lowercase();
                let is_short = screen.recent(0).count() <= 2;
                if is_short && REJECTIONS.iter().any(|word| said.contains(word)) {
                    Silence::Brief
                } else {
                    Silence::Long
                }
            }
            _ => Silence::Brief,
        };
        Some((if asks_for_password { Stop::AskedForPassword } else { Stop::AskedForUsername }, patience))
    }

    /// A device that was only slow to greet takes the Enter that was meant to wake it as a user name.
    fn gave_an_empty_username(&self, screen: &Screen) -> bool {
        matches!(self.login, LoginPrompts::Either { .. })
            && self.nudged
            && screen.recent(0).next().is_some_and(|(_, line)| prompt::asks_for_username(&line))
    }

    fn enter(&mut self, screen: &mut Screen) -> Step {
        self.enters += 1;
        self.pressed_at = Some(screen.received());
        if self.enters > MOST_ENTERS { Step::Stop(Stop::Lost) } else { Step::Press("\n") }
    }
}

impl Dialogue for Greeting<'_> {
    fn step(&mut self, screen: &mut Screen, silence: Silence) -> Step {
        if self.pressed_at == Some(screen.received()) {
            return Step::Wait;
        }
        let tail = screen.tail();
        if prompt::take_pager(screen, &tail) {
            return Step::Press(" ");
        }
        if let Some((stop, patience)) = self.login_prompt(screen, &tail) {
            return match stop {
                _ if silence < patience => Step::Wait,
                // Our password would be rejected, so this login is ended, and the device asks anew.
                Stop::AskedForPassword if self.gave_an_empty_username(screen) => self.enter(screen),
                stop => Step::Stop(stop),
            };
        }
        // At a login prompt that is still to come, Enter would be an empty user name.
        let before_login = matches!(self.login, LoginPrompts::Either { .. } | LoginPrompts::AfterUsername);
        match prompt::standing(screen, 0, self.dialect) {
            Some((prompt, true)) if self.enters > 0 => return Step::Stop(Stop::Prompt(prompt)),
            Some(_) if self.enters == 0 && !before_login => {
                screen.break_line();
                return self.enter(screen);
            }
            _ => {}
        }
        match Prompt::parse(&tail, self.dialect) {
            Some(_) if before_login && silence < Silence::Long => Step::Wait,
            Some(_) => {
                // A device that echoes nothing would put its next prompt on the same line.
                screen.break_line();
                self.enter(screen)
            }
            // A console says nothing until Enter, and a log message may have buried the prompt. But
            // after a user name or password, silence is the AAA server thinking.
            None if silence == Silence::Long && !self.nudged && !prompt::asks_for_password(&tail) => {
                let awaits_aaa =
                    matches!(self.login, LoginPrompts::AfterUsername | LoginPrompts::AfterPassword);
                if awaits_aaa && screen.recent(0).count() <= 1 {
                    return Step::Wait;
                }
                self.nudged = true;
                self.enter(screen)
            }
            None => Step::Wait,
        }
    }
}
