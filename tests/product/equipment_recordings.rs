//! Recorded replies about counters, optics, hardware, resources, NTP and commits, against the values that come with them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use netsextant_model::Platform;
use netsextant_model::state::{ComponentKind, Quantity, ResourceKind, Rows, Scope, Table, TimeSourceState};
use netsextant_platforms::known::{EOS, IOS, IOS_XR, JUNOS, NXOS};
use netsextant_platforms::profile;
use netsextant_redact::{Origin, Redactor};
use regex::Regex;
use serde_json::Value;

use crate::corpus::{corpus, read, recordings, records};
use crate::lab::files_in;

const CPU: &str = "show processes cpu | include CPU.utilization";
const TRANSCEIVERS: &str = "show interfaces transceiver detail";

/// A recording's path under the corpus, or the start of several, with the command, how many rows they have in all,
/// and the parts among those that are suspect. These are model-labelled. The recording of `show environment all`
/// shows that it prints the tables of `fan`, `power all` and `temperature` one after another.
const HARDWARE: &[(&str, Platform, &str, usize, &[&str])] = &[
    ("features/genieparser/iosxe/ShowEnvAll/", IOS, "show env all", 9, &[]),
    ("features/genieparser/iosxe/ShowEnvironmentAll/", IOS, "show env all", 11, &[]),
    ("features/genieparser/iosxe/ShowEnvironmentFan/", IOS, "show env all", 10, &[]),
    ("features/genieparser/iosxe/ShowEnvironmentPowerAll/", IOS, "show env all", 8, &[]),
    ("features/ntc-templates/cisco_ios/show_environment_power_all/", IOS, "show env all", 16, &["2B", "3A"]),
    ("features/ntc-templates/cisco_ios/show_environment_temperature/", IOS, "show env all", 6, &[]),
    ("features/genieparser/iosxe/ShowPlatform/", IOS, "show platform", 53, &["1"]),
    ("features/genieparser/iosxe/ShowSwitch/", IOS, "show switch", 3, &[]),
    ("features/genieparser/iosxe/ShowModule/", IOS, "show module", 19, &["1", "4"]),
    ("features/ntc-templates/cisco_ios/show_module/", IOS, "show module", 20, &["5"]),
    ("features/genieparser/iosxe/ShowRedundancy/", IOS, "show redundancy", 1, &[]),
    ("features/ntc-templates/cisco_ios/show_redundancy/", IOS, "show redundancy", 2, &[]),
    ("features/genieparser/iosxr/ShowPlatform/", IOS_XR, "show platform", 147, &["0/3"]),
    ("features/genieparser/iosxr/ShowRedundancy/", IOS_XR, "show redundancy", 1, &[]),
    (
        "features/genieparser/nxos/ShowEnvironment/",
        NXOS,
        "show environment",
        33,
        &["Fan_in_PS6", "Fan_in_PS9", "6", "9"],
    ),
    ("features/ntc-templates/cisco_nxos/show_environment/", NXOS, "show environment", 17, &[]),
    ("features/genieparser/nxos/ShowModule/", NXOS, "show module", 17, &[]),
    ("features/ntc-templates/arista_eos/show_module/", EOS, "show module", 12, &[]),
    (
        "devices/eos/napalm/show_system_environment_power",
        EOS,
        "show system environment power | json",
        2,
        &["2"],
    ),
    (
        "devices/eos/napalm/show_system_environment_cool",
        EOS,
        "show system environment cooling | json",
        2,
        &[],
    ),
    (
        "devices/junos/napalm/srx-cluster.get-environment",
        JUNOS,
        "show chassis environment | display xml",
        8,
        &[],
    ),
    ("devices/junos/vsrx/standalone.get-alarm", JUNOS, "show chassis alarms | display xml", 0, &[]),
    (
        "devices/junos/vsrx/cluster.get-alarm",
        JUNOS,
        "show chassis alarms | display xml",
        1,
        &["node1 FPC 0 Hard errors"],
    ),
    (
        "features/ntc-templates/juniper_junos/show_chassis_cluster_status/",
        JUNOS,
        "show chassis cluster status",
        6,
        &["node1 group 0", "node1 group 1", "node1 group 3"],
    ),
];

/// The recordings whose paths start so. None if there is no corpus.
fn replies(start: &str) -> Option<Vec<PathBuf>> {
    let (folder, name) = start.rsplit_once('/').unwrap();
    let mut paths = files_in(&corpus(folder)?);
    paths.retain(|path| {
        let file = path.file_name().unwrap().to_str().unwrap();
        file.starts_with(name) && !file.contains("expected") && !file.ends_with(".yml")
    });
    paths.sort();
    assert!(!paths.is_empty(), "{start}");
    Some(paths)
}

/// Without the prompt, the command's echo and the margin that some recordings have.
fn as_printed(recording: &str) -> String {
    let echo = Regex::new(r"^\s*((\S+[#>]|#)( ?show .*)?|sh(ow)? [a-z].*|\+\+\+.*)\s*$").unwrap();
    let lines = recording.lines().filter(|line| line.trim_start().starts_with('<') || !echo.is_match(line));
    let lines: Vec<&str> = lines.collect();
    let indents =
        lines.iter().filter(|line| !line.trim().is_empty()).map(|it| it.len() - it.trim_start().len());
    let margin = indents.min().unwrap_or(0);
    lines.iter().map(|line| format!("{}\n", line.get(margin..).unwrap_or_default())).collect()
}

/// The rows of a recording, which must be understood whole.
#[track_caller]
fn rows_of(path: &Path, platform: Platform, table: Table, command: &str) -> Rows {
    let profile = profile(platform);
    let mut commands = profile.tables.commands(&[Scope::default()]).into_iter();
    let (_, sent) = commands.find(|(its, it)| *its == table && it.read.wire() == command).expect(command);
    let masked = Redactor::new([7; 32], netsextant_platforms::secret_rules(), Vec::new(), [])
        .mask(as_printed(&read(path)), Origin { command, ..Origin::default() });
    let mut parsed = sent.parse(masked.as_str()).unwrap_or_else(|it| panic!("{}: {it:?}", path.display()));
    assert_eq!(parsed.skipped, [""; 0], "{}", path.display());
    parsed.rows.tidy(&profile.naming);
    parsed.rows
}

/// What genieparser or NAPALM expects of a recording.
fn expected_json(path: &Path) -> Value {
    let of_genie = path.to_str().unwrap().replace("_output.txt", "_expected.json");
    let is_of_genie = of_genie.ends_with("_expected.json");
    let file = if is_of_genie { of_genie.into() } else { path.with_file_name("expected_result.json") };
    serde_json::from_str(&read(&file)).unwrap()
}

/// Each object at any depth that has `key`.
fn objects_with<'a>(value: &'a Value, key: &str) -> Vec<&'a Value> {
    match value {
        Value::Object(fields) if fields.contains_key(key) => vec![value],
        Value::Object(fields) => fields.values().flat_map(|it| objects_with(it, key)).collect(),
        Value::Array(items) => items.iter().flat_map(|it| objects_with(it, key)).collect(),
        _ => Vec::new(),
    }
}

fn number<T: std::str::FromStr>(record: &HashMap<String, String>, keys: &[&str]) -> Option<T> {
    keys.iter().find_map(|key| record.get(*key)?.parse().ok())
}

fn full_name(platform: Platform, name: &str) -> String {
    profile(platform).naming.interfaces.full_name(name)
}

#[test]
fn counters_are_those_that_are_expected() {
    let Some(root) = corpus("cli") else { return };
    let mut compared = 0;
    for (folder, platform, command) in [
        ("cisco_ios/show_interfaces", IOS, "show interfaces"),
        ("cisco_xr/show_interfaces", IOS_XR, "show interfaces"),
        ("cisco_nxos/show_interface", NXOS, "show interface"),
        ("arista_eos/show_interfaces", EOS, "show interfaces"),
    ] {
        for path in recordings(&root.join(folder)) {
            let rows = rows_of(&path, platform, Table::Counters, command).counters;
            let mut seen = HashSet::new();
            // One recording was pieced together, and has an interface twice.
            for record in records(&path).into_iter().filter(|it| seen.insert(it["interface"].clone())) {
                let name = full_name(platform, &record["interface"]);
                let row = rows.iter().find(|it| it.interface == name).expect(&name);
                let changes = number::<u64>(&record, &["link_status_change"]);
                for (found, expected) in [
                    (row.in_bps, number(&record, &["input_rate"])),
                    (row.out_bps, number(&record, &["output_rate"])),
                    (row.crc_errors, number(&record, &["crc"])),
                    (row.in_discards, number(&record, &["queue_drops", "input_discards"])),
                    (row.out_discards, number(&record, &["queue_output_drops", "output_discards"])),
                    (row.flaps, changes.map(|it| it.saturating_sub(1) / 2)),
                ] {
                    assert!(expected.is_none_or(|it| found == Some(it)), "{}: {row:?}", path.display());
                    compared += usize::from(expected.is_some());
                }
            }
        }
    }
    assert!(compared > 150, "{compared}");
}

#[test]
fn each_interface_of_the_recorded_networks_has_its_counters() {
    let Some(root) = corpus("networks") else { return };
    let mut read_whole = 0;
    for path in files_in(&root) {
        let (platform, command) = match path.file_stem().unwrap().to_str().unwrap() {
            "show_interfaces_|_json" => (EOS, "show interfaces | json"),
            "show_interface" if read(&path).contains("admin state is") => (NXOS, "show interface"),
            "show_interfaces" if read(&path).contains("line protocol is") => (IOS, "show interfaces"),
            _ => continue,
        };
        let ports = rows_of(&path, platform, Table::Interfaces, command).interfaces;
        let counters = rows_of(&path, platform, Table::Counters, command).counters;
        assert!(ports.iter().map(|it| &it.interface).eq(counters.iter().map(|it| &it.interface)));
        assert!(counters.iter().any(|it| it.out_discards.is_some()), "{}", path.display());
        read_whole += 1;
    }
    assert!(read_whole > 50, "{read_whole}");
}

#[test]
fn junos_counters_are_those_that_are_expected() {
    let Some(paths) = replies("features/genieparser/junos/ShowInterfacesExtensive/") else { return };
    for path in paths {
        let (row, expected) = (
            &rows_of(&path, JUNOS, Table::Counters, "show interfaces extensive").counters[0],
            expected_json(&path),
        );
        let count = |key| objects_with(&expected, key).first().and_then(|it| it[key].as_str()?.parse().ok());
        assert_eq!((row.in_discards, row.out_discards), (count("input-drops"), count("output-drops")));
    }
}

#[test]
fn hardware_is_read_whole_and_only_its_faults_are_suspect() {
    let mut wrong = Vec::new();
    for &(start, platform, command, count, suspects) in HARDWARE {
        let Some(paths) = replies(start) else { return };
        let parts = paths.iter().flat_map(|path| rows_of(path, platform, Table::Hardware, command).hardware);
        let parts: Vec<_> = parts.collect();
        let found: Vec<&str> = parts.iter().filter(|it| it.is_suspect()).map(|it| &*it.name).collect();
        if parts.len() != count || found != suspects {
            wrong.push(format!("{start}: {} rows, with the suspects {found:?}", parts.len()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_part_has_the_state_that_is_expected() {
    for (start, platform, command, name, state) in [
        ("features/ntc-templates/cisco_xr/show_platform/", IOS_XR, "show platform", "node", "state"),
        ("features/ntc-templates/cisco_nxos/show_module/", NXOS, "show module", "module", "status"),
    ] {
        for path in replies(start).into_iter().flatten() {
            let parts = rows_of(&path, platform, Table::Hardware, command).hardware;
            let found = parts.iter().map(|it| (&*it.name, it.detail.as_deref().unwrap_or(it.state.name())));
            let found: Vec<_> = found.map(|(name, words)| format!("{name} {words}").to_lowercase()).collect();
            let line =
                |it: &HashMap<String, String>| format!("{} {}", it[name], it[state].trim_end_matches(" *"));
            assert_eq!(found, records(&path).iter().map(|it| line(it).to_lowercase()).collect::<Vec<_>>());
        }
    }
}

#[test]
fn temperatures_fans_and_supplies_are_those_that_napalm_expects() {
    for (start, platform, command) in [
        (
            "eos/get_environment/show_system_environment_temp",
            EOS,
            "show system environment temperature | json",
        ),
        ("eos/get_environment/show_system_environment_cool", EOS, "show system environment cooling | json"),
        ("eos/get_environment/show_system_environment_power", EOS, "show system environment power | json"),
        ("junos/get_environment/get-environment", JUNOS, "show chassis environment | display xml"),
    ] {
        let Some(paths) = replies(&format!("features/napalm/{start}")) else { return };
        let (parts, expected) =
            (rows_of(&paths[0], platform, Table::Hardware, command).hardware, expected_json(&paths[0]));
        let mut compared = 0;
        for part in parts {
            let group = if part.kind == ComponentKind::Fan { "fans" } else { part.kind.name() };
            // NAPALM lists a tray of fans as one.
            let tray = part.name.split('/').next().filter(|_| part.kind == ComponentKind::Fan);
            let Some(theirs) = expected[group].get(tray.unwrap_or(&part.name)) else { continue };
            assert_eq!(part.celsius, theirs["temperature"].as_f64().map(f64::round), "{part:?}");
            assert_eq!(
                part.is_suspect(),
                theirs["status"] == false || theirs["is_alert"] == true,
                "{part:?}"
            );
            compared += 1;
        }
        assert!(compared >= 4, "{start}: {compared}");
    }
}

#[test]
fn optics_have_the_values_and_thresholds_that_are_expected() {
    let Some(nexus) = replies("features/ntc-templates/cisco_nxos/show_interface_transceiver_details/") else {
        return;
    };
    let measured = |rows: &Rows, name: &str, quantity| {
        let of_port = rows.optics.iter().filter(|it| it.interface == name);
        let found = of_port.flat_map(|it| &it.measurements).find(|it| it.quantity == quantity)?;
        Some((found.value, found.thresholds?))
    };
    let rows = rows_of(&nexus[0], NXOS, Table::Optics, "show interface transceiver details");
    // Its expected file leaves the light of a module with several lanes empty.
    for it in records(&nexus[0]).into_iter().filter(|it| !it["rx_value"].is_empty() && it["lane"].is_empty())
    {
        for (key, quantity) in
            [("rx", Quantity::RxPower), ("tx", Quantity::TxPower), ("amps", Quantity::Bias)]
        {
            let part = |end: &str| number::<f64>(&it, &[&format!("{key}_{end}")]);
            let limits = ["alarm_low", "warn_low", "warn_high", "alarm_high"];
            let expected = part("value").map(|value| (value, limits.map(|end| part(end).unwrap())));
            assert_eq!(measured(&rows, &it["interface"], quantity), expected, "{it:?}");
        }
    }

    let arista =
        &replies("features/ntc-templates/arista_eos/show_interfaces_transceiver_detail/").unwrap()[0];
    let rows = rows_of(arista, EOS, Table::Optics, TRANSCEIVERS);
    let received: Vec<_> = records(arista).into_iter().filter(|it| it["type"] == "Rx Power").collect();
    assert!(!received.is_empty());
    for it in received {
        let limits = ["low_alarm", "low_warn", "high_warn", "high_alarm"];
        let limits = limits.map(|level| number(&it, &[&format!("{level}_threshold")]).unwrap());
        let expected = number(&it, &["current_value"]).map(|value| (value, limits));
        assert_eq!(measured(&rows, &full_name(EOS, &it["port"]), Quantity::RxPower), expected);
    }

    for path in replies("features/genieparser/iosxe/ShowInterfacesTransceiverDetail/").unwrap() {
        let (rows, expected) = (rows_of(&path, IOS, Table::Optics, TRANSCEIVERS), expected_json(&path));
        for (name, it) in expected["interfaces"].as_object().unwrap() {
            let part = |key: &str| it["OpticalRX"][key].as_f64().unwrap();
            let limits =
                ["LowAlarm", "LowWarn", "HighWarn", "HighAlarm"].map(|it| part(&format!("{it}Threshold")));
            assert_eq!(measured(&rows, name, Quantity::RxPower), Some((part("Value"), limits)));
        }
    }

    let junos = &replies("features/napalm/junos/get_optics/").unwrap()[0];
    let optic =
        &rows_of(junos, JUNOS, Table::Optics, "show interfaces diagnostics optics | display xml").optics[0];
    let state = &expected_json(junos)[&optic.interface]["physical_channels"]["channel"][0]["state"];
    let expected =
        ["input_power", "output_power", "laser_bias_current"].map(|key| state[key]["instant"].as_f64());
    assert_eq!([optic.rx_dbm, optic.tx_dbm, optic.bias_ma], expected);
}

#[test]
fn each_time_source_is_as_expected() {
    for (start, platform, command) in [
        ("genieparser/iosxe/ShowNtpAssociations/", IOS, "show ntp associations"),
        ("genieparser/iosxr/ShowNtpAssociations/", IOS_XR, "show ntp associations"),
        ("genieparser/nxos/ShowNtpPeerStatus/", NXOS, "show ntp peer-status"),
        ("napalm/ios/get_ntp_stats/", IOS, "show ntp associations"),
        ("napalm/eos/get_ntp_stats/", EOS, "show ntp associations"),
        ("napalm/junos/get_ntp_stats/", JUNOS, "show ntp associations no-resolve"),
    ] {
        for path in replies(&format!("features/{start}")).into_iter().flatten() {
            let (sources, expected) =
                (rows_of(&path, platform, Table::Ntp, command).ntp, expected_json(&path));
            let servers = objects_with(&expected, "remote");
            assert!(!servers.is_empty(), "{}", path.display());
            for it in servers {
                let source = sources.iter().find(|source| it["remote"] == source.server);
                let source = source.unwrap_or_else(|| panic!("{}: {it}", path.display()));
                let is_synced = it["synchronized"] == true || it["mode"] == "synchronized";
                assert_eq!(source.state == TimeSourceState::Synced, is_synced, "{it}");
                if it["reach"] == 0 || it["reachability"] == 0 {
                    assert_eq!(source.state, TimeSourceState::Unreachable, "{it}");
                } else {
                    assert_eq!(source.offset_ms, it["offset"].as_f64(), "{it}");
                    assert_eq!(source.stratum.map(u64::from), it["stratum"].as_u64(), "{it}");
                }
            }
        }
    }
}

/// The percentages are model-labelled.
#[test]
fn resources_are_read_whole() {
    use ResourceKind::{Cpu, Memory};
    const ENGINES: &str = "show chassis routing-engine | display xml";
    const TOP: &str = "show processes top once";
    for (start, platform, command, kind, expected) in [
        ("features/ntc-templates/cisco_ios/show_processes_cpu/", IOS, CPU, Cpu, &[5][..]),
        ("features/napalm/ios/get_environment/show_proc_cpu", IOS, CPU, Cpu, &[6]),
        ("features/ntc-templates/cisco_xr/show_processes_cpu/", IOS_XR, CPU, Cpu, &[3]),
        ("features/genieparser/iosxr/ShowProcessesCpu/", IOS_XR, CPU, Cpu, &[0]),
        ("features/ntc-templates/cisco_nxos/show_processes_cpu/", NXOS, CPU, Cpu, &[10]),
        ("features/genieparser/nxos/ShowProcessCpu/", NXOS, CPU, Cpu, &[21]),
        (
            "features/genieparser/iosxe/ShowProcessesMemory/",
            IOS,
            "show processes memory | include Total",
            Memory,
            &[4],
        ),
        ("features/genieparser/nxos/ShowSystemResources/", NXOS, "show system resources", Memory, &[71]),
        ("features/ntc-templates/arista_eos/show_processes_top_once/", EOS, TOP, Memory, &[31, 26, 22, 26]),
        ("features/napalm/eos/get_environment/show_processes_top", EOS, TOP, Cpu, &[4]),
        ("features/napalm/junos/get_environment/get-route-engine", JUNOS, ENGINES, Cpu, &[3]),
        ("devices/junos/vsrx/standalone.get-route-engine", JUNOS, ENGINES, Memory, &[61]),
        ("devices/junos/pyez/srx-branch.route-engine", JUNOS, ENGINES, Memory, &[47]),
    ] {
        let Some(paths) = replies(start) else { return };
        let rows = paths.iter().flat_map(|path| rows_of(path, platform, Table::Resources, command).resources);
        let found: Vec<u64> = rows.filter(|it| it.kind == kind).map(|it| it.used_percent).collect();
        assert_eq!(found, expected, "{start}");
    }
}

#[test]
fn no_damage_to_a_recording_of_equipment_makes_a_parser_panic() {
    let Some(root) = corpus("features") else { return };
    let about_equipment =
        Regex::new(r"(?i)env|transc|optics|ntp|platform|module|redund|resour|top_once").unwrap();
    let mut paths = files_in(&root);
    paths.retain(|path| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap();
        about_equipment.is_match(name) && !name.contains("expected") && !name.ends_with(".yml")
    });
    let (mut random, mut understood) = (fastrand::Rng::with_seed(7), 0);
    let tables = [Table::Optics, Table::Hardware, Table::Resources, Table::Ntp];
    let commands = [IOS, IOS_XR, NXOS, EOS, JUNOS].map(|it| profile(it).tables.commands(&[Scope::default()]));
    for path in paths {
        let text: String = read(&path).chars().take(2000).collect();
        let damaged = text.split_inclusive(' ').map(|word| match random.usize(..16) {
            damage @ 0..4 => ["", "é ", "\n", "99999999999999999999 "][damage],
            _ => word,
        });
        let damaged: String = damaged.collect();
        let of_equipment = commands.iter().flatten().filter(|(table, _)| tables.contains(table));
        understood += of_equipment.filter(|(_, command)| command.parse(&damaged).is_ok()).count();
    }
    assert!(understood > 50, "{understood}");
}

#[test]
fn each_recorded_commit_has_its_author_and_its_time() {
    let Some(of_ios_xr) = replies("features/ntc-templates/cisco_xr/show_configuration_commit_list/") else {
        return;
    };
    let told = |rows: Rows| Vec::from_iter(rows.commits.into_iter().map(|it| [it.user.unwrap(), it.time]));
    let expected = records(&of_ios_xr[0]).into_iter().map(|it| [it["user"].clone(), it["date_time"].clone()]);
    let rows = rows_of(&of_ios_xr[0], IOS_XR, Table::Commits, "show configuration commit list");
    assert_eq!(told(rows), Vec::from_iter(expected));

    let of_junos = &replies("features/genieparser/junos/ShowSystemCommit/").unwrap()[0];
    let expected = expected_json(of_junos)["commit-information"]["commit-history"].take();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let expected =
        expected.as_array().unwrap().iter().map(|it| [text(&it["user"]), text(&it["date-time"]["#text"])]);
    assert_eq!(
        told(rows_of(of_junos, JUNOS, Table::Commits, "show system commit")),
        Vec::from_iter(expected)
    );
}
