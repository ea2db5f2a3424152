//! `/metrics`. No label names a person or a device, so any token may read them.

use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use netsextant_engine::Engine;
use prometheus_client::encoding::text::{encode, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

const PREFIX: &str = "netsextant";
const BUCKETS: [f64; 8] = [0.01, 0.05, 0.25, 1.0, 5.0, 15.0, 30.0, 60.0];

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    responses: Family<Labels, Counter>,
    calls: Family<Labels, Counter>,
    call_seconds: Family<Labels, Histogram>,
    is_reloaded: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut it = Self {
            registry: Registry::with_prefix(PREFIX),
            responses: Family::default(),
            calls: Family::default(),
            call_seconds: Family::new_with_constructor(|| Histogram::new(BUCKETS)),
            is_reloaded: Gauge::default(),
        };
        it.registry.register("http_requests", "Requests, by route and status", it.responses.clone());
        it.registry.register("tool_calls", "Tool calls that ended, by tool and outcome", it.calls.clone());
        it.registry.register("tool_call_duration_seconds", "How long they took", it.call_seconds.clone());
        it.registry.register(
            "last_reload_successful",
            "0 while the old configuration is kept",
            it.is_reloaded.clone(),
        );
        it.reloaded(true);
        it
    }

    pub fn responded(&self, route: &str, status: StatusCode) {
        self.responses
            .get_or_create(&vec![("route", route.into()), ("status", status.as_str().into())])
            .inc();
    }

    pub fn called(&self, tool: &str, is_ok: bool, took: Duration) {
        let (tool, outcome) = (("tool", tool.to_owned()), if is_ok { "ok" } else { "error" });
        self.calls.get_or_create(&vec![tool.clone(), ("outcome", outcome.into())]).inc();
        self.call_seconds.get_or_create(&vec![tool]).observe(took.as_secs_f64());
    }

    pub fn reloaded(&self, is_ok: bool) {
        self.is_reloaded.set(is_ok.into());
    }

    pub(super) fn report(&self, engine: &Engine, calls: usize, mcp_sessions: usize) -> Response {
        let mut now = Registry::with_prefix(PREFIX);
        let inventory = engine.inventory();
        let number = |count: usize| i64::try_from(count).unwrap_or(i64::MAX);
        for (name, help, count) in [
            ("tool_calls_running", "Tool calls that run or wait for their turn", calls),
            ("legacy_mcp_sessions", "Sessions of clients from before 2026-07-28", mcp_sessions),
            ("inventory_complete", "0 while a source has not answered", inventory.missing().is_none().into()),
        ] {
            let gauge: Gauge = Gauge::default();
            gauge.set(number(count));
            now.register(name, help, gauge);
        }
        let mut by_state = |name, help, states: &[&str], counts: &[usize]| {
            let family = Family::<Labels, Gauge>::default();
            for (state, count) in states.iter().zip(counts) {
                family.get_or_create(&vec![("state", (*state).into())]).set(number(*count));
            }
            now.register(name, help, family);
        };
        let usable = inventory.hosts().iter().filter(|host| host.device.is_ok()).count();
        by_state(
            "devices",
            "Devices in the inventory",
            &["usable", "unusable"],
            &[usable, inventory.hosts().len() - usable],
        );
        by_state("device_sessions", "Sessions with devices", &["busy", "warm"], &engine.sessions());
        if let Ok(counts) = engine.open_changes() {
            by_state(
                "open_changes",
                "Changes that have not ended",
                &["waiting", "under_way", "unknown"],
                &counts,
            );
        }
        let mut text = String::new();
        // Writing to a string does not fail.
        _ = encode_registry(&mut text, &self.registry).and_then(|()| encode(&mut text, &now));
        ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
            .into_response()
    }
}
