//! Editing a definition as YAML, in the operator's own editor.

use std::io::Write;
use std::process::Command;

use netsextant_inventory::ConfigError;
use netsextant_inventory::lab::{Kind, Stored, Tree, rules};

use crate::message;

const VIM: [&str; 5] = ["vim", "-c", "syntax on", "-c", "set filetype=yaml"];

pub fn edit(kind: Kind, tree: &Tree) -> Result<Tree, String> {
    // In a private folder, which also takes the editor's own copies with it when it goes.
    let folder = tempfile::Builder::new()
        .prefix("netsextant-")
        .permissions(private(0o700))
        .tempdir()
        .map_err(message)?;
    let mut file =
        tempfile::Builder::new().prefix(kind.word()).suffix(".yaml").tempfile_in(&folder).map_err(message)?;
    file.write_all(tree.to_yaml().as_bytes()).map_err(message)?;
    let chosen = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|line| !line.trim().is_empty());
    let words =
        chosen.map_or(Some(VIM.map(String::from).into()), |line| shlex::split(&line)).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or("$VISUAL or $EDITOR has an open quote.")?;
    let status = Command::new(program).args(arguments).arg(file.path()).status();
    let status = status
        .map_err(|cause| format!("The editor `{program}` did not start: {cause}. Set $VISUAL or $EDITOR."))?;
    if !status.success() {
        return Err(format!("The editor failed ({status})."));
    }
    let edited = Stored::read(file.path()).map_err(without_path)?.ok_or("The file is gone.")?.tree;
    match rules::definition(kind, &edited).join("\n") {
        problems if problems.is_empty() => Ok(edited),
        problems => Err(problems),
    }
}

/// The temporary file's name would mean nothing to the operator.
fn without_path(ConfigError { line, mut cause, .. }: ConfigError) -> String {
    if let Some(line) = line {
        return format!("Line {line}: {cause}");
    }
    if let Some(first) = cause.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    cause
}

fn private(mode: u32) -> std::fs::Permissions {
    std::os::unix::fs::PermissionsExt::from_mode(mode)
}
