//! A configuration as a list of settings, for telling one person's edits from another's.

use netsextant_model::outline;
use netsextant_redact::settings::Setting;

/// One for each line.
pub(crate) fn of_lines(lines: &[&str]) -> Vec<Setting> {
    let mut settings: Vec<Setting> = Vec::with_capacity(lines.len());
    for (line, parent) in lines.iter().zip(outline::parents(lines)) {
        let mut setting = parent.map(|parent| settings[parent].clone()).unwrap_or_default();
        setting.push(line.trim_end().to_owned());
        settings.push(setting);
    }
    settings
}

/// Without the top-level lines that start with one of `ignored`, and all that stands under those.
pub(crate) fn without(configuration: &str, ignored: &[&str]) -> Vec<Setting> {
    let mut settings = of_lines(&netsextant_redact::config_diff::statements(configuration));
    settings.retain(|it| it[0] != "end" && !ignored.iter().any(|start| it[0].starts_with(start)));
    settings
}
