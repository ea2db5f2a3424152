//! `eos_ping`: from its arguments to commands, and from their output to findings.

use std::net::IpAddr;
use std::time::Duration;

use netsextant_model::names::excerpt;
use netsextant_model::state::Vrf;
use netsextant_platforms::state::{Echoes, Probe, echoes, round_trip_times};
use netsextant_platforms::{Read, paced_ping};
use serde_json::{Value, json};

use super::diagnostics::Diagnostics;
use super::request::{EosError, PingRequest};

pub struct PingPlan {
    /// One for each destination.
    pub reads: Vec<Read>,
    pub count: usize,
    /// The request as the result repeats it.
    pub echo: Value,
}

/// One bad destination refuses them all.
pub fn plan(request: &PingRequest, limits: &Diagnostics) -> Result<PingPlan, EosError> {
    let (most, most_count) = (limits.max_destinations_per_request, limits.max_ping_count);
    if !(1..=most).contains(&request.destinations.len()) {
        return Err(EosError::new(
            "diagnostic_destination_limit_exceeded",
            format!("Give 1 to {most} destinations"),
        ));
    }
    let count = request.count.as_deref().map_or(Some(limits.default_ping_count), |text| text.parse().ok());
    let count = count.filter(|count| (1..=most_count).contains(count)).ok_or_else(|| {
        EosError::new("diagnostic_count_invalid", format!("`count` is a whole number from 1 to {most_count}"))
    })?;
    let vrf = request.vrf.as_deref().map(vrf).transpose()?.unwrap_or_default();
    let source = request.source.as_deref().map(unicast).transpose()?;
    let (mut reads, mut seen) = (Vec::new(), Vec::new());
    for destination in request.destinations.iter().map(|text| unicast(text)) {
        let destination = destination?;
        if seen.contains(&destination) {
            return Err(EosError::new(
                "diagnostic_destination_duplicate",
                format!("{destination} is given twice"),
            ));
        } else if source.is_some_and(|source| source.is_ipv6() != destination.is_ipv6()) {
            return Err(EosError::new(
                "diagnostic_source_invalid",
                format!("`source` is not of the family of {destination}"),
            ));
        }
        seen.push(destination);
        let probe = Probe { destination, vrf: vrf.clone(), source, size: None, dont_fragment: false };
        let read = paced_ping(&probe, count, limits.ping_reply_timeout_ms / 1000);
        reads.push(read.taking_up_to(Duration::from_millis(limits.http_timeout_ms as u64)));
    }
    let mut echo = json!({"kind": "ping", "destinations": request.destinations, "count": count});
    for (key, value) in [("vrf", &request.vrf), ("source", &request.source)] {
        value.iter().for_each(|value| echo[key] = value.as_str().into());
    }
    Ok(PingPlan { reads, count, echo })
}

fn vrf(text: &str) -> Result<Vrf, EosError> {
    let is_plain = text.len() <= 64 && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c));
    let invalid = || {
        EosError::new("diagnostic_vrf_invalid", "`vrf` is one name of up to 64 letters, digits and `_.:-`")
    };
    Vrf::parse(text).filter(|_| is_plain).ok_or_else(invalid)
}

fn unicast(text: &str) -> Result<IpAddr, EosError> {
    let is_unicast = |address: &IpAddr| match address.to_canonical() {
        IpAddr::V4(it) => (1..224).contains(&it.octets()[0]),
        IpAddr::V6(it) => !it.is_unspecified() && !it.is_multicast() && !it.is_unicast_link_local(),
    };
    text.parse().ok().filter(is_unicast).ok_or_else(|| {
        let cause = format!(
            "`{}` is not a unicast IPv4 or IPv6 address; names and IPv6 link-local ones are not taken",
            excerpt(text, 60)
        );
        EosError::new("diagnostic_address_invalid", cause)
    })
}

/// Output that does not account for `count` packets is never read as a loss.
pub fn finding(output: &str, count: usize) -> Result<Value, EosError> {
    if let Some(line) =
        output.lines().find(|line| ["ping:", "ping6:", "%"].iter().any(|start| line.starts_with(start)))
    {
        return Err(EosError::new(
            "diagnostic_command_failed",
            format!("EOS did not run the ping: {}", excerpt(line, 200)),
        ));
    }
    let summary = echoes(output).filter(|it| it.sent as usize == count && it.received <= it.sent);
    let Some(Echoes { sent, received, .. }) = summary else {
        return Err(EosError::new(
            "diagnostic_output_unrecognized",
            format!("Its output has no summary of {count} packets"),
        ));
    };
    let reachability = match received {
        0 => "unreachable",
        _ if received == sent => "reachable",
        _ => "partial",
    };
    let loss = (f64::from(sent - received) / f64::from(sent) * 1e6).round() / 1e4;
    let times = round_trip_times(output).filter(|_| received > 0);
    Ok(json!({
        "kind": "ping", "reachability": reachability, "packets_sent": sent, "packets_received": received,
        "packet_loss_percent": if loss.fract() == 0.0 { json!(loss as u32) } else { json!(loss) },
        "rtt_ms": times.map(|[min, avg, max]| json!({"min": min, "avg": avg, "max": max})),
    }))
}
