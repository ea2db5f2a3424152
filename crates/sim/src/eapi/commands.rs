//! The `runCmds` method.

use serde_json::{Value, json};

use crate::editor::Editor;
use crate::os::{self, abbreviates, eos};
use crate::seen::Served;
use crate::{Os, Script, state};

const PARAMETERS: [&str; 5] = ["version", "cmds", "format", "timestamps", "stopOnError"];
const NEWER_PARAMETERS: [&str; 2] = ["autoComplete", "expandAliases"];

struct Request<'a> {
    served: &'a Served,
    as_json: bool,
    auto_complete: bool,
    is_privileged: bool,
    editor: Editor<'a>,
}

enum Stop {
    /// The code, how the message ends, and the reason.
    Failed(i64, &'static str, String),
    /// The script takes the place of the reply.
    Scripted(Script),
}

pub async fn run(body: &[u8], served: &Served) -> Result<Value, Script> {
    let call: Value = serde_json::from_slice(body).unwrap_or_default();
    let reply = |key: &str, value: Value| Ok(json!({"jsonrpc": "2.0", "id": call["id"], key: value}));
    let error = |code: i64, message: String| reply("error", json!({"code": code, "message": message}));
    let params = &call["params"];
    served.seen().requests.push(params.clone());
    let is_known = |name: &str| {
        PARAMETERS.contains(&name) || (NEWER_PARAMETERS.contains(&name) && !served.device.quirks.has_old_eapi)
    };
    let (Some(names), Some(commands)) = (params.as_object(), params["cmds"].as_array()) else {
        return error(-32600, "Invalid request".into());
    };
    if call["method"] != "runCmds" {
        return error(-32601, "Method not found".into());
    } else if let Some(name) = names.keys().find(|name| !is_known(name)) {
        return error(-32602, format!("Unexpected parameter '{name}' for method 'runCmds' provided"));
    } else if params["version"] != 1 && params["version"] != "latest" {
        return error(-32602, "Invalid 'version' specified".into());
    }
    let mut request = Request {
        served,
        as_json: params["format"] != "text",
        auto_complete: params["autoComplete"] == true,
        is_privileged: false,
        editor: Editor::new(served),
    };
    let mut results = Vec::new();
    for (command, number) in commands.iter().zip(1..) {
        let line = command.as_str().or(command["cmd"].as_str()).unwrap_or_default();
        served.seen().commands.push(line.into());
        match served.take(line, request.obey(line, command["input"].as_str())).await.ok_or(Script::HangUp)? {
            Ok(result) => results.push(result),
            Err(Stop::Scripted(script)) => return Err(script),
            Err(Stop::Failed(code, ending, reason)) => {
                results.push(json!({"errors": [reason]}));
                let message = format!("CLI command {number} of {} '{line}' failed: {ending}", commands.len());
                return reply("error", json!({"code": code, "message": message, "data": results}));
            }
        }
    }
    reply("result", results.into())
}

impl Request<'_> {
    async fn obey(&mut self, line: &str, input: Option<&str>) -> Result<Value, Stop> {
        let device = &*self.served.now();
        match device.quirks.scripts.iter().find(|(command, _)| command == line).map(|(_, script)| script) {
            Some(Script::Print(bytes)) => return self.printed(&String::from_utf8_lossy(bytes)),
            Some(Script::Pause(first, pause, second)) => {
                tokio::time::sleep(*pause).await;
                return self.printed(&format!("{first}{second}"));
            }
            Some(script) => return Err(Stop::Scripted(script.clone())),
            None if line == "enable" => return self.enable(input),
            None => {}
        }
        if self.is_privileged
            && let Some(Ok(output) | Err(output)) = self.editor.obey(line)
        {
            return self.printed(&output);
        }
        let invalid = |reason: String| Stop::Failed(1002, "invalid command", reason);
        let is_it = |words: &str| if self.auto_complete { abbreviates(line, words) } else { line == words };
        let Some((words, print)) = os::of(Os::Eos).commands.iter().find(|(words, _)| is_it(words)) else {
            if let Some(value) = state::eos::json(device, line).filter(|_| self.as_json) {
                return Ok(value);
            } else if let Some(text) =
                eos::log_above_threshold(device, line).or_else(|| state::answer(device, line))
            {
                return self.printed(&text);
            }
            let token = line.split(' ').next_back().unwrap_or_default();
            return Err(invalid(format!(
                "Invalid input (at token {}: '{token}')",
                line.matches(' ').count()
            )));
        };
        if words.contains("-config") && !self.is_privileged {
            return Err(invalid("Invalid input (privileged mode required)".into()));
        }
        match state::eos::listed_json(device, words) {
            Some(value) if self.as_json => Ok(value),
            _ => self.printed(&print(device)),
        }
    }

    fn enable(&mut self, input: Option<&str>) -> Result<Value, Stop> {
        self.served.seen().enable_secrets.extend(input.map(String::from));
        match (&self.served.device.enable_secret, input) {
            (Some(_), None) => {
                Err(Stop::Failed(1005, "permission to run command denied", "Bad secret".into()))
            }
            (Some(secret), Some(typed)) if secret != typed => {
                Err(Stop::Failed(1000, "could not run command", "Bad secret".into()))
            }
            _ => {
                self.is_privileged = true;
                Ok(if self.as_json { json!({}) } else { json!({"output": ""}) })
            }
        }
    }

    /// A text that is JSON is a command's JSON form, and one that starts with `% ` is its failure.
    fn printed(&self, text: &str) -> Result<Value, Stop> {
        if let Some(reason) = text.strip_prefix("% ") {
            return Err(Stop::Failed(1000, "could not run command", reason.trim().into()));
        } else if !self.as_json {
            return Ok(json!({"output": text}));
        }
        let reason =
            "Command cannot be used over the API at this time. To see ASCII output, set format='text'";
        serde_json::from_str(text).map_err(|_| Stop::Failed(1003, "unconverted command", reason.into()))
    }
}
