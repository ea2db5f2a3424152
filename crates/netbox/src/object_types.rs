//! From an object type's name, such as `ipam.ipaddress`, to its endpoint. The API's own index says
//! which there are, so that every release and plugin is covered.

use std::collections::BTreeMap;

use futures::future::join_all;
use netsextant_model::names::{excerpt, nearest};
use serde::de::IgnoredAny;

use crate::{Client, Endpoint, Error, Query};

/// Types whose endpoint is not the plural of their name.
const OTHER_NAMES: [(&str, &str); 3] =
    [("taggeditem", "taggedobject"), ("vminterface", "interface"), ("objectpermission", "permission")];

impl Client {
    /// Takes `dcim.device`, `dcim/devices`, or `device` where only one app has it.
    pub async fn endpoint_of(&self, object_type: &str) -> Result<Endpoint, Error> {
        let typed = object_type.trim().trim_matches('/').to_ascii_lowercase();
        let mut parts = typed.rsplit(['.', '/']).map(bare);
        let (model, app) = (parts.next().unwrap_or_default(), parts.next());
        let model = OTHER_NAMES.iter().find(|(name, _)| *name == model).map_or(&*model, |(_, other)| other);

        let mut apps = self.index(&Endpoint::ROOT).await?;
        let is_asked = |endpoint: &Endpoint| {
            app.as_ref()
                .is_none_or(|app| [&**app, app.trim_start_matches("netbox")].contains(&&*last_name(endpoint)))
        };
        let plugins = apps.iter().position(|app| app.as_str() == "plugins").map(|place| apps.remove(place));
        if let Some(plugins) = plugins.filter(|_| app.is_none() || !apps.iter().any(is_asked)) {
            apps.extend(self.index(&plugins).await.unwrap_or_default());
        }
        apps.retain(|app| !matches!(app.as_str(), "status" | "plugins/installed-plugins"));
        if apps.iter().any(is_asked) {
            apps.retain(is_asked);
        }
        let mut all = Vec::new();
        for index in join_all(apps.iter().map(|app| self.index(app))).await {
            all.extend(if apps.len() == 1 { index? } else { index.unwrap_or_default() });
        }
        let is_meant = |endpoint: &&Endpoint| plurals(model).contains(&last_name(endpoint));
        let found: Vec<&Endpoint> =
            all.iter().filter(is_meant).filter(|_| apps.iter().any(is_asked)).collect();
        let names: Vec<String> = all.iter().map(|endpoint| endpoint.as_str().replace('/', ".")).collect();
        let hint = match found[..] {
            [one] if one.as_str() == "users/tokens" => {
                return Err(Error::Refused("API tokens are secrets, and are not read.".into()));
            }
            [one] => return Ok(one.clone()),
            [] => match nearest(&typed, names.iter().map(String::as_str)) {
                Some(name) => format!("Did you mean `{name}`?"),
                None if apps.len() == 1 => format!("There are {}.", names.join(", ")),
                None => "Types look like dcim.device and ipam.ipaddress.".into(),
            },
            _ => {
                let choices: Vec<String> =
                    found.iter().map(|endpoint| endpoint.as_str().replace('/', ".")).collect();
                format!("It could be {}.", choices.join(" or "))
            }
        };
        Err(Error::Refused(format!("NetBox has no one object type `{}`. {hint}", excerpt(object_type, 60))))
    }

    async fn index(&self, endpoint: &Endpoint) -> Result<Vec<Endpoint>, Error> {
        let index: BTreeMap<String, IgnoredAny> = self.get(endpoint, &Query::default()).await?;
        Ok(index.keys().filter_map(|name| endpoint.join(name)).collect())
    }
}

fn bare(name: &str) -> String {
    name.replace(['-', '_', ' '], "")
}

fn last_name(endpoint: &Endpoint) -> String {
    bare(endpoint.as_str().rsplit('/').next().unwrap_or_default())
}

fn plurals(name: &str) -> [String; 4] {
    [name.to_owned(), format!("{name}s"), format!("{name}es"), format!("{}ies", name.trim_end_matches('y'))]
}
