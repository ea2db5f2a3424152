//! The tour: an MCP client session with a server process on the simulated network.

use std::process::Stdio;

use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::terminal::say;
use netsextant_sim::DEMO_FIRST_PORT;
use rmcp::ServiceExt;
use rmcp::model::{CallToolRequestParams, object};
use serde_json::{Value, json};
use tokio::process::Command;

use crate::{attach, startup};

/// It is given the id of the last preview.
const APPLY: &str = "write_apply_previewed_config";

struct Question {
    words: &'static str,
    tool: &'static str,
    arguments: Value,
    is_refused: bool,
}

fn questions() -> [Question; 17] {
    let ask = |words, tool, arguments| Question { words, tool, arguments, is_refused: false };
    [
        ask("What is in the network?", "list_devices", json!({})),
        ask(
            "A user at the branch, 10.40.0.15, can't reach the server 10.20.30.7. Is the server there?",
            "locate",
            json!({"address": "10.20.30.7"}),
        ),
        ask(
            "Then where do the packets stop?",
            "trace_path",
            json!({"start": "10.40.0.15", "destination": "10.20.30.7"}),
        ),
        ask(
            "What puts that route there?",
            "explain_route",
            json!({"device": "core2", "prefix": "10.20.30.7"}),
        ),
        ask("That is the cause. Is anything else wrong?", "check_health", json!({"target": "all"})),
        ask(
            "Does the EVPN fabric still route between its leaves, with that link down?",
            "trace_path",
            json!({"start": "10.110.0.11", "destination": "10.120.0.21"}),
        ),
        ask("Which VNIs does it have?", "get_state", json!({"target": "leaf", "table": "vxlan"})),
        ask("Where is NetBox out of date?", "check_drift", json!({"target": "all"})),
        ask(
            "When did that link fail?",
            "get_logs",
            json!({"target": "spine1,leaf2", "since": "1h", "minimum_severity": "notice"}),
        ),
        ask(
            "Which BGP sessions did it take down?",
            "get_state",
            json!({"target": "all", "table": "bgp", "match": "idle|active|connect"}),
        ),
        ask(
            "Does every device use the same NTP servers?",
            "search_config",
            json!({"target": "all,!frr", "pattern": "ntp server|^ server"}),
        ),
        ask(
            "And the same SNMP community? (Equal fingerprints mean equal secrets.)",
            "search_config",
            json!({"target": "all,!frr", "pattern": "snmp.*community"}),
        ),
        Question {
            is_refused: true,
            ..ask(
                "Can a read change a device?",
                "run_show",
                json!({"target": "all", "commands": ["show run | redirect flash:x"]}),
            )
        },
        ask(
            "Take the stale route away.",
            "preview_config_change",
            json!({"device": "core2", "commands": ["no ip route 10.20.30.0 255.255.255.240 Null0"]}),
        ),
        ask("Go ahead.", APPLY, json!({})),
        ask(
            "And a change with a slip in it: this is leaf2's last working uplink.",
            "preview_config_change",
            json!({"device": "leaf2", "commands": ["interface Ethernet1", "shutdown"]}),
        ),
        Question { is_refused: true, ..ask("Go ahead.", APPLY, json!({})) },
    ]
}

pub async fn keep(first_port: u16) -> Result<Outcome, Stopped> {
    let demo = startup::Demo::start(first_port).await?;
    let inventory = demo.config.with_file_name("eos.yml");
    std::fs::write(&inventory, demo.simulation.eos_inventory())?;
    let devices = demo.config.with_file_name("devices.json");
    std::fs::write(&devices, demo.simulation.junos_devices())?;
    say("A simulated network is running on loopback, until Ctrl-C. In another terminal, try:")?;
    say(format_args!("netsextant doctor --config {}", demo.config.display()))?;
    say(format_args!("netsextant eos probe --target all --inventory {}", inventory.display()))?;
    say(format_args!("JUNOS_DEVICES_FILE={} netsextant junos", devices.display()))?;
    let port = if first_port == DEMO_FIRST_PORT { String::new() } else { format!(" --port {first_port}") };
    if first_port != 0 {
        say(format_args!(
            "netsextant lab --root my-lab init --demo{port} && netsextant lab --root my-lab cli"
        ))?;
    }
    std::future::pending().await
}

pub async fn run() -> Result<Outcome, Stopped> {
    let failed =
        |cause: &dyn std::fmt::Display| Stopped::Usage(format!("the demo's MCP session failed: {cause}"));
    let program = std::env::current_exe()?;
    let mut server = Command::new(&program)
        .args(["serve", "--demo"])
        .args(netsextant_changes::verbosity_flag())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let pipes = server.stdout.take().zip(server.stdin.take()).ok_or_else(|| failed(&"no pipes"))?;
    let client = ().serve(pipes).await.map_err(|cause| failed(&cause))?;
    let tools = client.list_all_tools().await.map_err(|cause| failed(&cause))?;
    let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_ref()).collect();
    say(
        "A simulated network is running on loopback. An MCP client is connected to `netsextant serve --demo`.",
    )?;
    say(format_args!("Its tools: {}", names.join(", ")))?;

    let (mut outcome, mut preview_id) = (Outcome::Done, String::new());
    for Question { words, tool, arguments, is_refused } in questions() {
        let arguments = if tool == APPLY { json!({"preview_id": preview_id}) } else { arguments };
        say(format_args!("\n# {words}\n> {tool} {arguments}"))?;
        let call = CallToolRequestParams::new(tool).with_arguments(object(arguments));
        let result = client.call_tool(call).await.map_err(|cause| failed(&cause))?;
        for block in result.content.iter().filter_map(|block| block.as_text()) {
            say(&block.text)?;
            if let Some(id) = block.text.lines().find_map(|line| line.strip_prefix("preview_id: ")) {
                id.clone_into(&mut preview_id);
            }
        }
        if result.is_error.unwrap_or(false) != is_refused {
            outcome = Outcome::NotWell;
        }
    }
    _ = client.cancel().await;
    server.wait().await?;

    say(
        "\n# Attach an assistant to this network. Its devices know only a few commands, and refuse the rest",
    )?;
    attach::print(&["serve", "--demo"], &[])?;
    say("\nFor your own network, run `netsextant init`.")?;
    Ok(outcome)
}
