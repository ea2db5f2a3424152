//! A NetBox that documents the simulated network. It lists, filters and pages, and has no other part of the API.

mod filters;
mod records;

use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE};
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use self::filters::{Parameters, network};
use self::records::Records;
use crate::Network;

const TOKEN: &str = "0123456789abcdef0123456789abcdef5151d3a0";

/// It stops when this is dropped.
pub struct NetBox {
    port: u16,
    _listener: JoinSet<()>,
}

impl NetBox {
    /// On any free port.
    pub async fn start(network: &Network) -> io::Result<Self> {
        let (records, listener) =
            (Arc::new(records::of(network)), TcpListener::bind(("127.0.0.1", 0)).await?);
        let (port, mut tasks) = (listener.local_addr()?.port(), JoinSet::new());
        tasks.spawn(accept(listener, records));
        Ok(Self { port, _listener: tasks })
    }

    /// Its line in a `netsextant.yaml`.
    pub fn configuration(&self) -> String {
        format!("netbox: {{url: \"http://127.0.0.1:{}\", token: \"{TOKEN}\"}}\n", self.port)
    }
}

async fn accept(listener: TcpListener, records: Arc<Records>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = listener.accept().await {
        let records = records.clone();
        let service = hyper::service::service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(respond(&request, &records)))
        });
        connections.spawn(
            hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service),
        );
        while connections.try_join_next().is_some() {}
    }
}

fn respond(request: &Request<Incoming>, records: &Records) -> Response<Full<Bytes>> {
    let has_the_token =
        request.headers().get(AUTHORIZATION).is_some_and(|it| it.as_bytes().ends_with(TOKEN.as_bytes()));
    let parameters = Parameters::of(request.uri().query().unwrap_or_default());
    let (status, body) = match answer(request.uri().path(), &parameters, records) {
        _ if !has_the_token || request.method() != Method::GET => {
            (StatusCode::FORBIDDEN, json!({"detail": "Invalid token"}))
        }
        Some(body) => (StatusCode::OK, body),
        None => (StatusCode::NOT_FOUND, json!({"detail": "Not found."})),
    };
    let mut response = Response::new(Full::from(body.to_string()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, hyper::header::HeaderValue::from_static("application/json"));
    response
}

fn answer(path: &str, parameters: &Parameters, records: &Records) -> Option<Value> {
    let path = path.strip_prefix("/api/")?.trim_end_matches('/');
    if let Some(objects) = records.get(path) {
        return Some(parameters.page(objects));
    }
    match path.split('/').collect::<Vec<_>>()[..] {
        [""] => Some(index(records.keys().filter_map(|it| it.split('/').next()))),
        ["ipam", "prefixes", id, "available-ips"] => {
            let prefix = records["ipam/prefixes"].iter().find(|it| it["id"].as_u64() == id.parse().ok())?;
            let (subnet, addresses) = (network(&prefix["prefix"])?, &records["ipam/ip-addresses"]);
            let taken: Vec<IpAddr> = addresses
                .iter()
                .filter(|it| it["vrf"] == prefix["vrf"])
                .filter_map(|it| Some(network(&it["address"])?.addr()))
                .collect();
            let free = subnet.hosts().filter(|it| !taken.contains(it)).take(parameters.limit());
            Some(free.map(|it| json!({"address": format!("{it}/{}", subnet.prefix_len())})).collect())
        }
        [app] => {
            let types: Vec<&str> =
                records.keys().filter_map(|it| it.strip_prefix(app)?.strip_prefix('/')).collect();
            (!types.is_empty()).then(|| index(types.into_iter()))
        }
        _ => None,
    }
}

fn index<'a>(names: impl Iterator<Item = &'a str>) -> Value {
    names.map(|name| (name, format!("{name}/"))).collect()
}
