//! The `network` toolset.

use netsextant_engine::{Request, SEVERITIES};

use crate::tool::{Action, Kind, Parameter, Reach, Tool};

const TARGETS: &str =
    "A device, group, platform, glob or `all`; join with commas, `!x` excludes, `&x` intersects";
pub const TARGET: Parameter = Parameter::required("target", Kind::Text, TARGETS);
const MATCH: Parameter =
    Parameter::optional("match", Kind::Text, "Keep only lines that match this regex, in any case");

pub static TOOLS: &[Tool] = &[
    Tool {
        name: "list_devices",
        title: "List devices",
        description: "The inventory: each device's platform, groups and permissions, and why any can't be used. \
                      Contacts no device.",
        parameters: &[Parameter::optional("target", Kind::Text, TARGETS)],
        reach: Reach::Nothing,
        action: Action::Ask(|given| Request::ListDevices { target: given.optional_text("target") }),
    },
    Tool {
        name: "run_show",
        title: "Run show commands",
        description: "Runs show commands on many devices at once. Identical output is shown once, and nearly \
                      identical output as a difference. Commands are each platform's own, so target one platform \
                      where they differ.",
        parameters: &[
            TARGET,
            Parameter::required(
                "commands",
                Kind::TextList,
                "Show commands; abbreviations work, as do `| include`, exclude, begin, section, match, except, \
                 count, last, `| json` and `| display set`",
            ),
            MATCH,
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| Request::RunShow {
            target: given.text("target"),
            commands: given.list("commands"),
            pattern: given.optional_text("match"),
        }),
    },
    Tool {
        name: "get_config",
        title: "Get a configuration",
        description: "One device's configuration, with secrets masked. Junos gives `set` lines.",
        parameters: &[
            Parameter::required("device", Kind::Text, "A device's name"),
            Parameter::optional(
                "section",
                Kind::Text,
                "Only lines that match this regex, with the lines under them: `router bgp`",
            ),
            Parameter::optional("source", Kind::OneOf(&["running", "startup"]), "The default is running"),
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| Request::GetConfig {
            device: given.text("device"),
            section: given.optional_text("section"),
            source: given.optional_text("source"),
        }),
    },
    Tool {
        name: "search_config",
        title: "Search configurations",
        description: "Finds lines in many devices' running configurations, on any platform, each under its parent \
                      lines. Devices with no such line are named. Use it for audits, such as `ntp|snmp|aaa`.",
        parameters: &[
            TARGET,
            Parameter::required("pattern", Kind::Text, "A regex, matched on each line in any case"),
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| Request::SearchConfig {
            target: given.text("target"),
            pattern: given.text("pattern"),
        }),
    },
    Tool {
        name: "get_logs",
        title: "Get logs",
        description: "Entries from many devices' own logs, on any platform, newest first.",
        parameters: &[
            TARGET,
            Parameter::optional(
                "minimum_severity",
                Kind::OneOf(&SEVERITIES),
                "Leave out entries less severe than this",
            ),
            Parameter::optional(
                "since",
                Kind::Text,
                "How far back, by each device's own clock: `15m`, `2h`, `3d`",
            ),
            MATCH,
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| Request::GetLogs {
            target: given.text("target"),
            minimum_severity: given.optional_text("minimum_severity"),
            since: given.optional_text("since"),
            pattern: given.optional_text("match"),
        }),
    },
    Tool {
        name: "read_result",
        title: "Read more of a result",
        description: "Searches or pages an answer that was cut, or waits for devices that were still working. \
                      Sends nothing to any device.",
        parameters: &[
            Parameter::required("handle", Kind::Text, "From the end of that answer"),
            MATCH,
            Parameter::optional("offset", Kind::Count, "Lines to skip, as the answer gives it"),
        ],
        reach: Reach::Nothing,
        action: Action::Ask(|given| Request::ReadResult {
            handle: given.text("handle"),
            pattern: given.optional_text("match"),
            offset: given.count("offset"),
        }),
    },
];
