//! JSON whose numbers may be strings, and whose lists of one may be that one.

use std::net::IpAddr;

use netsextant_model::mac::Mac;
use serde_json::Value;

use super::words;

pub fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok()
}

pub trait Loose {
    /// None if it is absent or empty.
    fn text(&self) -> Option<String>;
    fn number<T: TryFrom<u64>>(&self) -> Option<T>;
    fn is_true(&self) -> bool;
    fn items(&self) -> &[Value];
    fn entries(&self) -> impl Iterator<Item = (&String, &Value)>;

    fn ip(&self) -> Option<IpAddr> {
        words::ip(&self.text()?)
    }

    fn mac(&self) -> Option<Mac> {
        Mac::parse(&self.text()?).filter(|mac| !mac.is_zero())
    }

    fn asn(&self) -> Option<u32> {
        words::asn(&self.text()?).filter(|asn| *asn > 0)
    }
}

impl Loose for Value {
    fn text(&self) -> Option<String> {
        match self {
            Self::String(text) => words::some(text),
            Self::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    fn number<T: TryFrom<u64>>(&self) -> Option<T> {
        let whole = self.as_u64().or_else(|| self.as_f64().filter(|it| *it >= 0.0).map(|it| it as u64));
        whole.or_else(|| self.as_str()?.trim().parse().ok())?.try_into().ok()
    }

    fn is_true(&self) -> bool {
        self.as_bool().unwrap_or_else(|| self.as_str().is_some_and(|it| it.eq_ignore_ascii_case("true")))
    }

    fn items(&self) -> &[Value] {
        match self {
            Self::Array(items) => items,
            Self::Null => &[],
            one => std::slice::from_ref(one),
        }
    }

    fn entries(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }
}
