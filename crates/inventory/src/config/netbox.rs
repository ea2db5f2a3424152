//! The `netbox` key, and a `netbox` source's filters.

use std::collections::HashMap;
use std::sync::Arc;

use netsextant_model::Platform;
use netsextant_netbox::{Client, Options, Query, Token};

use super::device::Reader;
use super::keys;
use super::layout::NETBOX;
use crate::error::ConfigError;
use crate::yaml::Node;
use crate::{file, spec};

pub struct NetBox {
    /// The client, or why there is no token for it.
    pub client: Result<Arc<Client>, String>,
    /// By the slugs of NetBox's platforms.
    pub platforms: HashMap<String, Platform>,
}

pub fn read(body: &Node, reader: &Reader) -> Result<NetBox, ConfigError> {
    NETBOX.entries(body, "`netbox`")?;
    let text = |key| body.get(key).map(|node| keys::text(key, node)).transpose();
    let url = text("url")?.ok_or_else(|| body.place.error("`netbox` needs a `url`"))?;
    let (token_name, pasted) = match (text("token")?, text("token_env")?) {
        (Some(token), None) => ("`netbox.token`", Ok(token.to_owned())),
        (None, Some(variable)) => (
            variable,
            spec::secret_from_environment(variable, reader.environment).map(|it| it.expose().to_owned()),
        ),
        _ => return Err(body.place.error("`netbox` needs one of `token_env` and `token`")),
    };
    let timeout = text("timeout")?.map(spec::seconds).transpose().map_err(|cause| body.place.error(cause))?;
    let verify_tls = body.get("verify_tls").map(|node| keys::boolean("verify_tls", node)).transpose()?;
    let ca_file = text("ca_file")?.map(|path| file::resolve(path, reader.directory, reader.environment));
    let client = match pasted.and_then(|text| Token::parse(&text).map_err(|cause| format!("it {cause}"))) {
        Ok(token) => {
            let options = Options {
                url: url.to_owned(),
                token,
                token_name: token_name.to_owned(),
                timeout: timeout.unwrap_or(Options::USUAL_TIMEOUT),
                verify_tls: verify_tls.unwrap_or(true),
                ca_file,
            };
            Ok(Arc::new(Client::new(options).map_err(|cause| body.place.error(cause))?))
        }
        Err(cause) => Err(format!("There is no usable NetBox token: {}.", body.place.problem(cause))),
    };
    let mut platforms = HashMap::new();
    for (slug, node) in
        body.get("platforms").map(|node| node.entries("`platforms`")).transpose()?.into_iter().flatten()
    {
        let platform = spec::platform(keys::text(slug, node)?).map_err(|cause| node.place.error(cause))?;
        platforms.insert(slug.to_string(), platform);
    }
    Ok(NetBox { client, platforms })
}

pub fn filters(body: &Node) -> Result<Query, ConfigError> {
    let mut query = Query::default();
    for (name, values) in body.entries("a `netbox` source, such as `{role: leaf}`,")? {
        if values.items().is_empty() {
            return Err(values.place.error(format!("the filter `{name}` has no value")));
        }
        for value in values.items() {
            query = query.and(name, keys::text(name, value)?);
        }
    }
    Ok(query)
}
