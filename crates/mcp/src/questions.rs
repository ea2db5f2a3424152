//! The `network` toolset's tools that answer a whole question from the devices' state.

use netsextant_analysis::topology::FORMATS;
use netsextant_engine::{ProbeQuestion, Question, Request, StateQuestion};
use netsextant_model::state::Table;

use crate::arguments::Arguments;
use crate::network::TARGET;
use crate::tool::{Action, Kind, Parameter, Reach, Tool};

const SOME_DEVICES: Parameter =
    Parameter::optional("target", Kind::Text, "The devices to ask; by default all");
const DEVICE: Parameter = Parameter::required("device", Kind::Text, "The device to send from");
const DESTINATION: Parameter = Parameter::required("destination", Kind::Text, "An IPv4 or IPv6 address");
const VRF: Parameter = Parameter::optional("vrf", Kind::Text, "A VRF's name");
const SOURCE: Parameter =
    Parameter::optional("source", Kind::Text, "One of the device's addresses or interfaces");

fn probe(given: &mut Arguments, is_traceroute: bool) -> Request {
    Request::Question(Question::Probe(ProbeQuestion {
        is_traceroute,
        device: given.text("device"),
        destination: given.text("destination"),
        vrf: given.optional_text("vrf"),
        source: given.optional_text("source"),
        size: given.count("size"),
        dont_fragment: given.flag("dont_fragment"),
    }))
}

pub static TOOLS: &[Tool] = &[
    Tool {
        name: "get_state",
        title: "Get a state table",
        description: "One table from many devices, with the same columns on every platform, over all VRFs, IPv4 and IPv6.",
        parameters: &[
            TARGET,
            Parameter::required(
                "table",
                Kind::OneOf(&Table::NAMES),
                "`neighbors` is LLDP and CDP; `arp` includes IPv6",
            ),
            Parameter::optional("match", Kind::Text, "Keep only rows that match this regex, in any case"),
            Parameter::optional("vrf", Kind::Text, "Only this VRF"),
            Parameter::optional(
                "prefix",
                Kind::Text,
                "For routes: only the route that this address or prefix takes, in `vrf` or else the default VRF. \
                 For arp and addresses: only those within it",
            ),
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| {
            Request::Question(Question::State(StateQuestion {
                target: given.text("target"),
                table: given.text("table"),
                pattern: given.optional_text("match"),
                vrf: given.optional_text("vrf"),
                prefix: given.optional_text("prefix"),
            }))
        }),
    },
    Tool {
        name: "check_health",
        title: "Check health",
        description: "Finds faults, worst first, each with its evidence and a next command: links down, BGP, OSPF and \
                      IS-IS neighbours, error counters, link ends that disagree, port-channel members, duplicate \
                      addresses, restarts. Target both ends of a link to have them compared.",
        parameters: &[TARGET],
        reach: Reach::Devices,
        action: Action::Ask(|given| Request::Question(Question::Health { target: given.text("target") })),
    },
    Tool {
        name: "locate",
        title: "Locate a host",
        description: "The switch port and VLAN that a host is plugged into, from ARP and MAC tables, beside what \
                      NetBox says.",
        parameters: &[
            Parameter::required("address", Kind::Text, "An IP address, or a MAC in any spelling"),
            SOME_DEVICES,
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| {
            Request::Question(Question::Locate {
                address: given.text("address"),
                target: given.optional_text("target"),
            })
        }),
    },
    Tool {
        name: "trace_path",
        title: "Trace a path",
        description: "Follows live routing tables hop by hop, over every equal-cost path, there and back, and says \
                      where and why it stops. Sends no packet, and does not evaluate ACLs.",
        parameters: &[
            Parameter::required("start", Kind::Text, "A device, or a source IP address"),
            DESTINATION,
            VRF,
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| {
            Request::Question(Question::Path {
                start: given.text("start"),
                destination: given.text("destination"),
                vrf: given.optional_text("vrf"),
            })
        }),
    },
    Tool {
        name: "ping",
        title: "Ping",
        description: "Sends five pings from a device.",
        parameters: &[
            DEVICE,
            DESTINATION,
            VRF,
            SOURCE,
            Parameter::optional(
                "size",
                Kind::Count,
                "Of the whole IP packet, on every platform: 1500 tests an MTU of 1500",
            ),
            Parameter::optional("dont_fragment", Kind::Flag, "Forbid fragmenting"),
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| probe(given, false)),
    },
    Tool {
        name: "traceroute",
        title: "Traceroute",
        description: "Runs a traceroute from a device.",
        parameters: &[DEVICE, DESTINATION, VRF, SOURCE],
        reach: Reach::Devices,
        action: Action::Ask(|given| probe(given, true)),
    },
    Tool {
        name: "get_topology",
        title: "Get the topology",
        description: "The links that LLDP and CDP report now, each once.",
        parameters: &[
            SOME_DEVICES,
            Parameter::optional("format", Kind::OneOf(&FORMATS), "The default is text"),
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| {
            Request::Question(Question::Topology {
                target: given.optional_text("target"),
                format: given.optional_text("format"),
            })
        }),
    },
    Tool {
        name: "check_drift",
        title: "Check drift from NetBox",
        description: "Where NetBox and the network differ: cables, interface addresses, serials, and addresses that \
                      are live but undocumented.",
        parameters: &[TARGET],
        reach: Reach::DevicesAndNetBox,
        action: Action::Ask(|given| Request::Question(Question::Drift { target: given.text("target") })),
    },
    Tool {
        name: "take_snapshot",
        title: "Take a snapshot",
        description: "Stores the devices' state tables and masked configurations, to compare with after a change.",
        parameters: &[TARGET, Parameter::required("name", Kind::Text, "A name that no snapshot has yet")],
        reach: Reach::Snapshot,
        action: Action::Ask(|given| {
            Request::Question(Question::TakeSnapshot {
                target: given.text("target"),
                name: given.text("name"),
            })
        }),
    },
    Tool {
        name: "list_snapshots",
        title: "List snapshots",
        description: "The stored snapshots, newest first.",
        parameters: &[],
        reach: Reach::Nothing,
        action: Action::Ask(|_| Request::Question(Question::ListSnapshots)),
    },
    Tool {
        name: "compare_snapshot",
        title: "Compare snapshots",
        description: "What changed since a snapshot, in state and configuration, without timers and packet counters.",
        parameters: &[
            Parameter::required("before", Kind::Text, "A snapshot's name"),
            Parameter::optional("after", Kind::Text, "Another's; by default the live network"),
        ],
        reach: Reach::Devices,
        action: Action::Ask(|given| {
            Request::Question(Question::CompareSnapshot {
                before: given.text("before"),
                after: given.optional_text("after"),
            })
        }),
    },
];
