//! XML as Junos writes it.

/// As Junos writes text: each byte over 127 is a reference of its own.
pub fn escape(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'&' => "&amp;".into(),
        b'<' => "&lt;".into(),
        b'>' => "&gt;".into(),
        128.. => format!("&#{byte};"),
        _ => char::from(byte).to_string(),
    });
    escaped.collect()
}

pub fn element(name: &str, content: &str) -> String {
    format!("<{name}>\n{content}</{name}>\n")
}

pub fn leaves(fields: &[(&str, &str)]) -> String {
    fields.iter().map(|(name, value)| format!("<{name}>{}</{name}>\n", escape(value))).collect()
}
