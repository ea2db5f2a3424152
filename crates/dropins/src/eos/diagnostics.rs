//! The `diagnostics` block of eos-mcp-server's configuration, which bounds `eos_ping`.

use netsextant_inventory::ConfigError;
use netsextant_inventory::keys::{self, Keys};
use netsextant_inventory::yaml::Node;
use serde::Serialize;

const KEYS: Keys<&str> = Keys(&[
    "defaultPingCount",
    "maxPingCount",
    "maxProbesPerRequest",
    "maxDestinationsPerRequest",
    "deviceConcurrency",
    "maxConcurrentDiagnostics",
    "pingReplyTimeoutMs",
    "commandTimeoutMs",
    "httpTimeoutMs",
    "overallOperationTimeoutMs",
    "nativeRequestTimeout",
]);

/// Its fields are named as `eos_get_server_info` gives them.
#[derive(Clone, Serialize)]
pub struct Diagnostics {
    pub default_ping_count: usize,
    pub max_ping_count: usize,
    pub max_probes_per_request: usize,
    pub max_destinations_per_request: usize,
    pub device_concurrency: usize,
    pub max_concurrent_diagnostics: usize,
    pub ping_reply_timeout_ms: usize,
    pub command_timeout_ms: usize,
    pub http_timeout_ms: usize,
    pub overall_operation_timeout_ms: usize,
    pub native_request_timeout: bool,
}

impl Default for Diagnostics {
    fn default() -> Self {
        Self {
            default_ping_count: 3,
            max_ping_count: 10,
            max_probes_per_request: 100,
            max_destinations_per_request: 16,
            device_concurrency: 2,
            max_concurrent_diagnostics: 32,
            ping_reply_timeout_ms: 1000,
            command_timeout_ms: 30_000,
            http_timeout_ms: 35_000,
            overall_operation_timeout_ms: 60_000,
            native_request_timeout: true,
        }
    }
}

impl Diagnostics {
    pub fn read(block: &Node) -> Result<Self, ConfigError> {
        let mut it = Self::default();
        for (key, node) in
            KEYS.entries(block, "`diagnostics`")?.into_iter().filter(|(_, node)| !node.is_null())
        {
            let field = match key {
                "defaultPingCount" => &mut it.default_ping_count,
                "maxPingCount" => &mut it.max_ping_count,
                "maxProbesPerRequest" => &mut it.max_probes_per_request,
                "maxDestinationsPerRequest" => &mut it.max_destinations_per_request,
                "deviceConcurrency" => &mut it.device_concurrency,
                "maxConcurrentDiagnostics" => &mut it.max_concurrent_diagnostics,
                "pingReplyTimeoutMs" => &mut it.ping_reply_timeout_ms,
                "commandTimeoutMs" => &mut it.command_timeout_ms,
                "httpTimeoutMs" => &mut it.http_timeout_ms,
                "overallOperationTimeoutMs" => &mut it.overall_operation_timeout_ms,
                _ => {
                    it.native_request_timeout = keys::boolean(key, node)?;
                    continue;
                }
            };
            *field = keys::number(key, node, 1..=i32::MAX as usize)?;
        }
        it.contradiction().map_or(Ok(it.clone()), |cause| Err(block.place.error(cause)))
    }

    fn contradiction(&self) -> Option<&'static str> {
        let longest_ping = self.max_ping_count * (self.ping_reply_timeout_ms + 1000) + 1000;
        let rules = [
            (self.ping_reply_timeout_ms.is_multiple_of(1000), "`pingReplyTimeoutMs` must be whole seconds"),
            (self.default_ping_count <= self.max_ping_count, "`defaultPingCount` is above `maxPingCount`"),
            (
                self.max_ping_count <= self.max_probes_per_request,
                "`maxPingCount` is above `maxProbesPerRequest`",
            ),
            (
                longest_ping <= self.command_timeout_ms,
                "`commandTimeoutMs` is too short for `maxPingCount` pings that get no reply",
            ),
            (
                self.http_timeout_ms >= self.command_timeout_ms + 1000,
                "`httpTimeoutMs` must be a second above `commandTimeoutMs`",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, cause)| cause)
    }
}
