//! Stands in for four other MCP servers, with their commands, flags, environment, tools and files:
//! eos-mcp-server, juniper-junos-mcp, Network Lab MCP and netbox-mcp.
//!
//! A tool that is also one of netsextant's own subcommands is in `netsextant-mcp`. A file format that
//! `netsextant.yaml` can name as a source is in `netsextant-inventory`.

pub mod eos;
mod http;
pub mod junos;
pub mod lab;
pub mod netbox;
mod startup;

pub use crate::http::DropIn;
