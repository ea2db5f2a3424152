//! Answering a terminal's login prompts: a device's, and before them those of a console server.

use netsextant_model::device::DeviceLogin;
use netsextant_platforms::cli::{Greeting, LoginPrompts, Prompt, Stop, has_put_us_through, says_rejected};
use netsextant_transport::Error;

use super::Fault;
use super::breaker::Account;
use super::login::Login;
use super::route::Route;
use super::wire::Broken;

/// Where one login has led.
enum Landing {
    Prompt(Prompt),
    /// It was a console server's, and the device on the line asks for its own.
    SecondLogin(Stop),
}

/// Who is asking.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Asker {
    Device,
    ConsoleServer,
    Either,
}

impl Login<'_> {
    /// Over Telnet. Each prompt is answered at most once.
    pub async fn answer_prompts(&mut self, route: &Route) -> Result<Prompt, Fault> {
        let login =
            DeviceLogin { username: route.username.clone(), password: route.endpoint.password.clone() };
        let prompts = LoginPrompts::Either { have_username: login.username.is_some() };
        let stop = self.converse("", &mut Greeting::new(self.dialect, prompts)).await;
        let asker =
            if route.endpoint.behind_console.is_some() { Asker::ConsoleServer } else { Asker::Either };
        match self.log_in(stop, &login, asker).await? {
            Landing::Prompt(prompt) => Ok(prompt),
            Landing::SecondLogin(stop) => self.log_in_behind_console(stop, route).await,
        }
    }

    /// Once SSH has let us in. Only the device on a console server's line asks for more.
    pub async fn greet_over_ssh(&mut self, route: &Route) -> Result<Prompt, Fault> {
        match self.converse("", &mut Greeting::new(self.dialect, LoginPrompts::AfterSsh)).await {
            Ok(stop @ (Stop::AskedForUsername | Stop::AskedForPassword)) => {
                self.log_in_behind_console(stop, route).await
            }
            other => self.expect_prompt(other),
        }
    }

    async fn log_in_behind_console(&mut self, stop: Stop, route: &Route) -> Result<Prompt, Fault> {
        self.is_on_a_console = true;
        match Box::pin(self.log_in(Ok(stop), &route.second_login(), Asker::Device)).await {
            Ok(Landing::Prompt(prompt)) => Ok(prompt),
            Ok(Landing::SecondLogin(stop)) => self.expect_prompt(Ok(stop)),
            Err(fault) => Err(Fault { cause: format!("at its second login: {}", fault.cause), ..fault }),
        }
    }

    async fn log_in(
        &mut self,
        mut stop: Result<Stop, Broken>,
        login: &DeviceLogin,
        asker: Asker,
    ) -> Result<Landing, Fault> {
        let lacks = |key: &str| {
            Fault::new(
                format!("it asks for a {key}, and has none set"),
                format!("have the operator set `{key}`"),
            )
        };
        let username = login.username.as_ref().map(|name| name.as_str());
        let mut answered = Vec::new();
        if matches!(stop, Ok(Stop::AskedForUsername)) {
            let keys = format!("{}\n", username.ok_or_else(|| lacks("username"))?);
            answered.push(self.screen.tail());
            let mut greeting =
                Greeting::new(self.dialect, LoginPrompts::AfterUsername).having_answered(&answered);
            stop = self.converse(&keys, &mut greeting).await;
        }
        match stop {
            Ok(Stop::AskedForPassword) => answered.push(self.screen.tail()),
            Ok(Stop::AskedForUsername) => return Err(self.rejection()),
            other => return self.expect_prompt(other).map(Landing::Prompt),
        }
        let password = login.password.as_ref().ok_or_else(|| lacks("password"))?;
        let secret = self.dialer.passwords.get(password).await?;
        let mut turn = self.admit(Account::User(username.unwrap_or_default()), &secret).await?;
        let next = if asker == Asker::ConsoleServer {
            LoginPrompts::AfterConsoleServer
        } else {
            LoginPrompts::AfterPassword
        };
        let mut greeting = Greeting::new(self.dialect, next).having_answered(&answered);
        let stop = self.type_password(&secret, &mut turn, &mut greeting).await?;
        let said = self.screen.text();
        let is_through = match asker {
            Asker::Device => false,
            // Whatever its words, a server that puts its own question again has refused.
            Asker::ConsoleServer if answered.contains(&self.screen.tail()) => has_put_us_through(&said),
            Asker::ConsoleServer => !says_rejected(&said),
            Asker::Either => has_put_us_through(&said),
        };
        let fault = match stop {
            Ok(Stop::Prompt(prompt)) => {
                turn.accepted();
                return Ok(Landing::Prompt(prompt));
            }
            _ if let Some(expired) = self.expiry() => expired,
            Ok(stop @ (Stop::AskedForUsername | Stop::AskedForPassword)) if is_through => {
                turn.accepted();
                return Ok(Landing::SecondLogin(stop));
            }
            Ok(Stop::AskedForUsername | Stop::AskedForPassword) | Err(Broken::Transport(Error::Closed)) => {
                self.rejection()
            }
            other => return self.expect_prompt(other).map(Landing::Prompt),
        };
        turn.rejected();
        self.dialer.passwords.forget(password);
        Err(fault)
    }

    fn rejection(&self) -> Fault {
        self.expiry().unwrap_or_else(|| Fault::of_transport(&Error::LoginRejected, &self.device.name))
    }
}
