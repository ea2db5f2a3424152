//! Recorded lists of BFD sessions. Each is read as the reply to the command that it was recorded with.

use netsextant_model::Platform;
use netsextant_model::state::Table;
use netsextant_platforms::known::{IOS, IOS_XE, IOS_XR, NXOS};

use crate::corpus::{corpus, read, recordings, records};
use crate::state_recordings::{parse, shown};

#[test]
fn each_session_of_ntc_templates_has_the_values_that_come_with_it() {
    let Some(root) = corpus("features/ntc-templates") else { return };
    let folders: [(&str, Platform, &str, [&str; 3]); 3] = [
        (
            "cisco_ios/show_bfd_neighbors_details",
            IOS,
            "show bfd neighbors details",
            ["neighbor_addr", "our_addr", "state"],
        ),
        (
            "cisco_nxos/show_bfd_neighbors",
            NXOS,
            "show bfd neighbors",
            ["neighbor_address", "our_address", "state"],
        ),
        ("cisco_xr/show_bfd_sessions", IOS_XR, "show bfd session", ["dstaddress", "", "state"]),
    ];
    for (folder, platform, command, fields) in folders {
        let paths = recordings(&root.join(folder));
        assert!(!paths.is_empty());
        for path in paths {
            let parsed = parse(platform, command, &read(&path)).unwrap();
            let ours = parsed.rows.bfd.iter().map(|it| {
                let own = it.local_address.map(|it| it.to_string()).unwrap_or_default();
                (it.interface.clone().unwrap(), [it.peer.to_string(), own, it.state.to_string()])
            });
            let theirs = records(&path).into_iter().map(|record| {
                let value = |field| record.get(field).map(|it| it.to_lowercase()).unwrap_or_default();
                (record["interface"].clone(), fields.map(value))
            });
            assert_eq!(Vec::from_iter(ours), Vec::from_iter(theirs), "{}", path.display());
            assert_eq!(parsed.skipped, [""; 0]);
        }
    }
}

/// The rows that are expected here are model-labelled.
#[test]
fn genieparsers_recordings_give_their_rows() {
    let Some(root) = corpus("features/genieparser") else { return };
    let rows = |platform, command, file: &str| {
        let text = read(&root.join(file));
        // One starts with the command, as it was typed.
        shown(platform, command, Table::Bfd, text.trim_start_matches("show bfd neighbor\n"))
    };
    assert_eq!(
        rows(
            IOS_XE,
            "show bfd neighbors details",
            "iosxe/ShowBfdNeighborsDetails/golden_output_2_output.txt"
        ),
        ["default 10.169.197.94 GigabitEthernet0/0/0 10.169.197.93 up"]
    );
    let nxos = rows(NXOS, "show bfd neighbors", "nxos/ShowBfdNeighbor/golden_output_1_output.txt");
    assert_eq!((nxos.len(), &*nxos[3]), (5, "default 26.1.1.2 port-channel6.5 26.1.1.1 up"));
    let xr = rows(IOS_XR, "show bfd session", "iosxr/ShowBfdSession/golden_output1_output.txt");
    assert_eq!(xr.len(), 12);
    assert_eq!(
        Vec::from_iter(xr.iter().filter(|row| !row.ends_with(" up"))),
        [
            "default 10.0.221.98 GigabitEthernet0/0/0/26.120 down dampened",
            "default 10.150.100.1 TenGigE0/5/0/1.400 down"
        ]
    );
}
