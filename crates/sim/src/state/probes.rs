//! Ping and traceroute. They follow the way there, and take the way back for granted.

use std::net::Ipv4Addr;

use super::each;
use crate::{Device, Os};

pub fn answer(device: &Device, line: &str) -> Option<String> {
    let mut words = line.split(' ');
    let program = words.next().filter(|it| matches!(*it, "ping" | "traceroute"))?;
    let mut addresses = words.filter_map(|word| word.parse::<Ipv4Addr>().ok());
    // In a shell, the options and their source address come first.
    let destination = if device.os == Os::Frr { addresses.next_back() } else { addresses.next() }?;
    let is_cisco = matches!(device.os, Os::Ios | Os::IosXe | Os::IosXr);
    let mut from_size = line.split(' ').skip_while(|word| !matches!(*word, "size" | "packet-size" | "-s"));
    let size =
        from_size.nth(1).and_then(|word| word.parse().ok()).unwrap_or(if is_cisco { 100u32 } else { 56 });
    let headers = if is_cisco || device.os == Os::Eos { 0 } else { 28 };
    let may_fragment =
        !["df-bit", "donotfrag", "do-not-fragment", "-M do"].iter().any(|it| line.contains(it));
    let way = device.ways.get(&destination).cloned().unwrap_or_default();
    let arrives =
        way.hops.last() == Some(&destination) && way.carries(size.saturating_add(headers), may_fragment);
    let hops = way.hops;
    Some(match (program, is_cisco) {
        ("ping", true) => {
            let outcome = match arrives {
                true => "!!!!!\nSuccess rate is 100 percent (5/5), round-trip min/avg/max = 1/2/4 ms",
                false => ".....\nSuccess rate is 0 percent (0/5)",
            };
            format!(
                "Type escape sequence to abort.\nSending 5, {size}-byte ICMP Echos to {destination}, timeout is 1 seconds:\n{outcome}\n"
            )
        }
        ("ping", false) => {
            let received =
                if matches!(device.os, Os::Nxos | Os::Junos) { "packets received" } else { "received" };
            let outcome = match arrives {
                true => {
                    format!("5 {received}, 0% packet loss\nround-trip min/avg/max = 1.104/2.310/4.002 ms")
                }
                false => format!("0 {received}, 100% packet loss"),
            };
            format!(
                "PING {destination} ({destination}): {size} data bytes\n\n--- {destination} ping statistics ---\n5 packets transmitted, {outcome}\n"
            )
        }
        _ => {
            let (heading, time) = match is_cisco {
                true => {
                    (format!("Type escape sequence to abort.\nTracing the route to {destination}"), "2 msec")
                }
                false => (format!("traceroute to {destination} ({destination}), 20 hops max"), " 2.310 ms"),
            };
            let width = if is_cisco { 3 } else { 2 };
            let silent = (hops.len() + 1..=20).filter(|_| !arrives);
            format!(
                "{heading}\n{}{}",
                each(hops.iter().zip(1..), |(hop, number): (_, u8)| format!(
                    "{number:>width$}  {hop} {time}\n"
                )),
                each(silent, |number| format!("{number:>width$}  *\n"))
            )
        }
    })
}
