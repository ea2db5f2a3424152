//! Files and paths.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::Environment;
use crate::error::{ConfigError, Place};

const MOST_MIB: u64 = 64;

/// Whatever its line ends were, they are `\n`.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MOST_MIB << 20) + 1).read_to_end(&mut bytes))
        .map_err(|cause| ConfigError::new(path, format!("can't be read: {cause}")))?;
    if bytes.len() as u64 > MOST_MIB << 20 {
        return Err(ConfigError::new(path, format!("is larger than {MOST_MIB} MiB, the limit for one file")));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Place { file: path.into(), line }.error("this is not UTF-8 text; save the file as UTF-8")
    })?;
    let text = text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text);
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// A path as written in a file that lies in `directory`.
pub fn resolve(written: &str, directory: &Path, environment: Environment) -> PathBuf {
    match (written.strip_prefix("~/"), environment("HOME")) {
        (Some(rest), Some(home)) => Path::new(&home).join(rest),
        _ => directory.join(written),
    }
}

pub fn directory_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

/// The first of `names` that `directory` holds as a file.
pub fn first_in(directory: &Path, names: &[&str]) -> Option<PathBuf> {
    names.iter().map(|name| directory.join(name)).find(|path| path.is_file())
}

/// What a folder holds, by name, without hidden files.
pub fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>, ConfigError> {
    let listed = std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let listed = listed.map_err(|cause| ConfigError::new(folder, format!("can't be read: {cause}")))?;
    let mut entries: Vec<_> =
        listed.iter().map(|entry| (entry.file_name().display().to_string(), entry.path())).collect();
    entries.retain(|(name, _)| !name.starts_with('.'));
    entries.sort();
    Ok(entries)
}
