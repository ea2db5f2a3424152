//! The `runCmds` method: its request, and its reply.

use netsextant_model::Secret;
use serde_json::{Value, json};

use crate::Error;

const UNCONVERTED_COMMAND: i64 = 1003;
const INVALID_PARAMETERS: i64 = -32602;

/// Which generation of each command's JSON is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    First,
    Latest,
}

/// A mode lasts one request, so `enable` goes before the commands of each.
#[derive(Clone, Copy)]
pub enum Enable<'a> {
    No,
    Plain,
    With(&'a Secret),
}

#[derive(Clone, Copy)]
pub struct RunCmds<'a> {
    pub commands: &'a [&'a str],
    pub enable: Enable<'a>,
    pub as_json: bool,
    pub version: Version,
    /// Lets commands be abbreviated. Older releases reject the parameter.
    pub auto_complete: bool,
}

/// A JSON-RPC error. Its texts are the device's, and not yet masked.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub code: i64,
    pub message: String,
    /// The failed command's own reasons, which say more than `message`.
    pub reasons: Vec<String>,
    pub is_of_enable: bool,
    /// The results of the commands before the one that failed, where the device gave them all.
    pub earlier: Option<Vec<Value>>,
}

impl Rejection {
    pub fn has_no_json_form(&self) -> bool {
        self.code == UNCONVERTED_COMMAND
    }

    /// Which of the request's commands failed, from 0. `enable` counts.
    pub fn place(&self) -> Option<usize> {
        self.message.strip_prefix("CLI command ")?.split(' ').next()?.parse::<usize>().ok()?.checked_sub(1)
    }

    pub fn is_of_a_parameter(&self) -> bool {
        self.code == INVALID_PARAMETERS
    }
}

impl RunCmds<'_> {
    pub(super) fn body(&self) -> String {
        let enable = match self.enable {
            Enable::No => None,
            Enable::Plain => Some(json!("enable")),
            Enable::With(secret) => Some(json!({"cmd": "enable", "input": secret.expose()})),
        };
        let commands: Value =
            enable.into_iter().chain(self.commands.iter().map(|line| json!(line))).collect();
        let version = if self.version == Version::First { json!(1) } else { json!("latest") };
        let format = if self.as_json { "json" } else { "text" };
        let mut params = json!({"version": version, "cmds": commands, "format": format});
        if self.auto_complete {
            params["autoComplete"] = true.into();
        }
        json!({"jsonrpc": "2.0", "id": "netsextant", "method": "runCmds", "params": params}).to_string()
    }

    /// One result for each of `commands`, or why the device stopped.
    pub fn interpret(&self, body: &[u8]) -> Result<Result<Vec<Value>, Rejection>, Error> {
        let mut reply: Value =
            serde_json::from_str(&String::from_utf8_lossy(body)).map_err(|_| Error::NotJson)?;
        let enables = usize::from(!matches!(self.enable, Enable::No));
        if let Some(error) = reply.get("error").filter(|error| !error.is_null()) {
            let message = error["message"].as_str().unwrap_or("no message").to_owned();
            let failed =
                error["data"].as_array().and_then(|results| results.last()).unwrap_or(&error["data"]);
            let others = [failed.clone(), failed["output"].clone()];
            let reasons = failed["errors"].as_array().map_or(&others[..], Vec::as_slice).iter();
            let mut rejection = Rejection {
                code: error["code"].as_i64().ok_or(Error::NotAResult)?,
                reasons: reasons.filter_map(|reason| reason.as_str().map(String::from)).collect(),
                is_of_enable: enables == 1 && message.starts_with("CLI command 1 of "),
                message,
                earlier: None,
            };
            let results = error["data"].as_array().zip(rejection.place());
            let results = results.filter(|(results, place)| results.len() == place + 1);
            rejection.earlier =
                results.and_then(|(results, place)| Some(results.get(enables..place)?.to_vec()));
            return Ok(Err(rejection));
        }
        match reply.get_mut("result").map(Value::take) {
            Some(Value::Array(mut results)) if results.len() == enables + self.commands.len() => {
                Ok(Ok(results.split_off(enables)))
            }
            _ => Err(Error::NotAResult),
        }
    }
}
