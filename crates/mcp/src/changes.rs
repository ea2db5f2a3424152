//! The tools of a change, which the `network` and `junos` toolsets share.

use netsextant_engine::{ChangeRequest, Request};

use crate::tool::{Action, Kind, Parameter, Reach, Tool};

const PREVIEW_ID: Parameter = Parameter::required("preview_id", Kind::Text, "From preview_config_change");

/// The two that juniper-junos-mcp has.
pub static MAKING: &[Tool] = &[
    Tool {
        name: "preview_config_change",
        title: "Preview a configuration change",
        description: "Has a Junos device check configuration lines, and returns its own diff and a preview_id. \
                      Nothing is changed.",
        parameters: &[
            Parameter::required("device", Kind::Text, "A device's name"),
            Parameter::required(
                "commands",
                Kind::TextList,
                "Lines that start with set, delete, insert, rename, activate, deactivate, annotate, copy, protect \
                 or unprotect, each with its whole path. No commit",
            ),
        ],
        reach: Reach::Candidate,
        action: Action::Ask(|given| {
            Request::Change(ChangeRequest::Preview {
                device: given.text("device"),
                commands: given.list("commands"),
            })
        }),
    },
    Tool {
        name: "write_apply_previewed_config",
        title: "Apply a previewed change",
        description: "Changes the device, so show the user the diff first. Commits a preview on the device's own \
                      rollback timer, and confirms it only if a new session then gets in. Refuses if the \
                      configuration has moved. Safe to repeat: it commits once, and tells the outcome.",
        parameters: &[
            PREVIEW_ID,
            Parameter::optional(
                "confirm_minutes",
                Kind::Integer,
                "The rollback timer, 1 to 60; the default is 5",
            ),
        ],
        reach: Reach::Change,
        action: Action::Ask(|given| {
            Request::Change(ChangeRequest::Apply {
                id: given.text("preview_id"),
                minutes: given.optional_text("confirm_minutes"),
            })
        }),
    },
];

pub static FOLLOWING: &[Tool] = &[
    Tool {
        name: "get_change",
        title: "Get a change's outcome",
        description: "A change's state, lines and diff; with no id, the recent changes.",
        parameters: &[Parameter { is_required: false, ..PREVIEW_ID }],
        reach: Reach::Ledger,
        action: Action::Ask(|given| {
            Request::Change(ChangeRequest::Get { id: given.optional_text("preview_id") })
        }),
    },
    Tool {
        name: "cancel_change",
        title: "Cancel a change",
        description: "Drops a preview, or reverts a change that is not yet confirmed. A confirmed one stays.",
        parameters: &[PREVIEW_ID],
        reach: Reach::Change,
        action: Action::Ask(|given| Request::Change(ChangeRequest::Cancel { id: given.text("preview_id") })),
    },
];
