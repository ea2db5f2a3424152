//! A list's parameters. As in NetBox, a filter's values are alternatives, and an unknown filter is ignored.

use std::collections::BTreeMap;

use ipnet::IpNet;
use serde_json::{Value, json};

pub struct Parameters(BTreeMap<String, Vec<String>>);

pub fn network(value: &Value) -> Option<IpNet> {
    value.as_str()?.parse().ok()
}

impl Parameters {
    pub fn of(query: &str) -> Self {
        let mut all = BTreeMap::<String, Vec<String>>::new();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            all.entry(name.into()).or_default().push(value.into());
        }
        Self(all)
    }

    fn last(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.last().map(String::as_str)
    }

    pub fn limit(&self) -> usize {
        self.last("limit").and_then(|it| it.parse().ok()).unwrap_or(50)
    }

    pub fn page(&self, objects: &[Value]) -> Value {
        let is_chosen = |object: &&Value| {
            self.0
                .iter()
                .all(|(name, values)| values.iter().any(|value| matches(object, name, value).unwrap_or(true)))
        };
        let mut chosen: Vec<&Value> = objects.iter().filter(is_chosen).collect();
        for key in self.last("ordering").unwrap_or_default().rsplit(',') {
            let field = key.trim_start_matches('-');
            let rank = |it: &Value| {
                (it[field].as_u64(), network(&it[field]).map(|net| net.addr()), text(&it[field]))
            };
            chosen.sort_by(|a, b| if key == field { rank(a).cmp(&rank(b)) } else { rank(b).cmp(&rank(a)) });
        }
        let shown = |object: &&Value| match self.last("fields") {
            Some(fields) => {
                fields.split(',').filter_map(|name| Some((name, object.get(name)?.clone()))).collect()
            }
            None => Value::clone(object),
        };
        let offset = self.last("offset").and_then(|it| it.parse().ok()).unwrap_or(0);
        let results: Value = chosen.iter().skip(offset).take(self.limit()).map(shown).collect();
        json!({"count": chosen.len(), "next": null, "previous": null, "results": results})
    }
}

/// Another object is named by its slug or its name, and a choice by its value.
fn text(value: &Value) -> String {
    let plain = ["slug", "name", "value"].iter().find_map(|key| value.get(key)).unwrap_or(value);
    plain.as_str().map_or_else(|| plain.to_string(), str::to_lowercase)
}

/// None if the object has no such filter.
fn matches(object: &Value, name: &str, wanted: &str) -> Option<bool> {
    let wanted = wanted.to_lowercase();
    // An address belongs to the device of its interface.
    let field = |name: &str| {
        object.get(name).or_else(|| Some(&object.get("assigned_object")?[name]).filter(|_| name == "device"))
    };
    let own = || network(field("address").or(field("prefix"))?);
    let is_within = |inner: IpNet| wanted.parse::<IpNet>().is_ok_and(|outer| outer.contains(&inner));
    Some(match name {
        "q" => ["name", "address", "prefix", "dns_name", "description"]
            .iter()
            .filter_map(|it| field(it))
            .any(|it| text(it).contains(&wanted)),
        "parent" => is_within(own()?.addr().into()),
        "within" => is_within(own()?) && own()?.to_string() != wanted,
        "address" => [own()?.to_string(), own()?.addr().to_string()].contains(&wanted),
        "mask_length" => own()?.prefix_len().to_string() == wanted,
        "cabled" => (!field("connected_endpoints")?.is_null()).to_string() == wanted,
        _ => match (name.split_once("__"), name.strip_suffix("_id")) {
            (Some((name, "ie")), _) => text(field(name)?) == wanted,
            (Some((name, "ic")), _) => text(field(name)?).contains(&wanted),
            (Some((name, "n")), _) => text(field(name)?) != wanted,
            (None, Some(name)) => text(&field(name)?["id"]) == wanted,
            _ => text(field(name)?) == wanted,
        },
    })
}
