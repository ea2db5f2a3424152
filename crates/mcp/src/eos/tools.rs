use super::input::{FORMATS, SEVERITIES};
use super::{DeviceTool, EosRequest};
use crate::arguments::Arguments;
use crate::tool::{Action, Kind, Parameter, Reach, Tool};

const TARGET: Parameter = Parameter::required(
    "target",
    Kind::Text,
    "A host or a group of the inventory, or `all`; never an address",
);
const INCLUDE_RAW: Parameter =
    Parameter::optional("include_raw", Kind::Flag, "Also give each command's whole result");

fn of_devices(tool: DeviceTool, given: &mut Arguments) -> EosRequest {
    EosRequest::OfDevices { target: given.text("target"), tool }
}

pub static TOOLS: &[Tool] = &[
    Tool {
        name: "eos_get_server_info",
        title: "Describe the EOS server",
        description: "This server's version, its inventory's size and its limits. Contacts no device.",
        parameters: &[],
        reach: Reach::Nothing,
        action: Action::Eos(|_| EosRequest::ServerInfo),
    },
    Tool {
        name: "eos_list_inventory",
        title: "List EOS hosts and groups",
        description: "The hosts and groups that a target may name, and which may be read. Contacts no device.",
        parameters: &[Parameter::optional(
            "include_ineligible",
            Kind::Flag,
            "Also list the hosts that are not EOS",
        )],
        reach: Reach::Nothing,
        action: Action::Eos(|given| EosRequest::ListInventory {
            include_ineligible: given.flag("include_ineligible"),
        }),
    },
    Tool {
        name: "eos_probe_devices",
        title: "Probe EOS devices",
        description: "Checks that each device can be reached and takes the login.",
        parameters: &[TARGET, INCLUDE_RAW],
        reach: Reach::Devices,
        action: Action::Eos(|given| {
            of_devices(DeviceTool::Probe { include_raw: given.flag("include_raw") }, given)
        }),
    },
    Tool {
        name: "eos_get_facts",
        title: "Get EOS facts",
        description: "Each device's host name, model, serial number, EOS version, uptime and system MAC.",
        parameters: &[TARGET, INCLUDE_RAW],
        reach: Reach::Devices,
        action: Action::Eos(|given| {
            of_devices(DeviceTool::Facts { include_raw: given.flag("include_raw") }, given)
        }),
    },
    Tool {
        name: "eos_run_show",
        title: "Run EOS show commands",
        description: "Runs show commands, written in full and with no pipe, without `enable`. Give `command` or \
                      `commands`, not both.",
        parameters: &[
            TARGET,
            Parameter::optional("command", Kind::Text, "One show command"),
            Parameter::optional("commands", Kind::TextList, "Several, sent together"),
            Parameter::optional(
                "output_format",
                Kind::OneOf(&FORMATS),
                "The default, auto, is JSON unless a command has only text",
            ),
            INCLUDE_RAW,
        ],
        reach: Reach::Devices,
        action: Action::Eos(|given| {
            let tool = DeviceTool::Show {
                command: given.optional_text("command"),
                commands: given.optional_list("commands"),
                format: given.optional_text("output_format"),
                include_raw: given.flag("include_raw"),
            };
            of_devices(tool, given)
        }),
    },
    Tool {
        name: "eos_show_logging",
        title: "Show EOS logs",
        description: "Each device's newest log messages of a severity or worse.",
        parameters: &[
            TARGET,
            Parameter::optional("minimum_severity", Kind::OneOf(&SEVERITIES), "The default is warnings"),
            Parameter::optional("message_count", Kind::Integer, "The default is 100"),
        ],
        reach: Reach::Devices,
        action: Action::Eos(|given| {
            let (severity, count) =
                (given.optional_text("minimum_severity"), given.optional_text("message_count"));
            of_devices(DeviceTool::Logging { severity, count }, given)
        }),
    },
    Tool {
        name: "eos_get_running_config",
        title: "Get an EOS configuration",
        description: "The running configuration, with secrets masked. A group needs a `section`.",
        parameters: &[
            TARGET,
            Parameter::optional(
                "section",
                Kind::Text,
                "Only the blocks with a line that matches this regex: `router bgp`",
            ),
        ],
        reach: Reach::Devices,
        action: Action::Eos(|given| {
            of_devices(DeviceTool::RunningConfig { section: given.optional_text("section") }, given)
        }),
    },
];
