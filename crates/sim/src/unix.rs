//! As much of a Unix shell as an account on a router is asked for.

use jiff::Timestamp;

use crate::{Device, Os, os};

/// The output and the exit status. Of `a || b` it knows only an `a` that succeeds.
pub fn run(device: &Device, line: &str) -> (String, u32) {
    let first = line.split(" || ").next().unwrap_or_default();
    let program = first.split(' ').next().unwrap_or_default();
    if let Some(format) = first.strip_prefix("date '+").and_then(|rest| rest.strip_suffix('\'')) {
        let date = jiff::fmt::strtime::format(format, Timestamp::now());
        date.map_or(("date: invalid format\n".into(), 1), |date| (date + "\n", 0))
    } else if program == "tail" && first.ends_with(" /var/log/frr/frr.log") && device.os == Os::Frr {
        (os::frr::log_file(device), 0)
    } else if let Some((_, last_word)) = line.split_once("lldpcli -f keyvalue show neighbors && echo ") {
        (format!("{}{last_word}\n", os::neighbors::lldpd(device)), 0)
    } else if first == "cat /etc/frr/frr.conf" && device.os == Os::Frr {
        (os::frr::configuration(device), 0)
    } else if let Some(output) =
        crate::state::frr::in_the_shell(device, line).filter(|_| device.os == Os::Frr)
    {
        (output, 0)
    } else {
        (format!("sh: {program}: command not found\n"), 127)
    }
}
