//! A starter lab. A file that exists is left as it is.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use netsextant_inventory::lab::{Kind, Root};

const SETTINGS: &str = include_str!("../starter/settings.yaml");
const FILES: [(&str, &str); 7] = [
    (".gitignore", include_str!("../starter/gitignore")),
    ("lab/settings.example.yaml", SETTINGS),
    ("lab/principles.yaml", include_str!("../starter/principles.yaml")),
    ("lab/access-info/sample.yaml", include_str!("../starter/access-info.yaml")),
    ("lab/topologies/sample.yaml", include_str!("../starter/topology.yaml")),
    ("lab/scenarios/sample.yaml", include_str!("../starter/scenario.yaml")),
    ("lab/references/sample.yaml", include_str!("../starter/reference.yaml")),
];

/// The files of the simulated network.
pub struct Demo {
    pub access_info: String,
    pub topology: String,
}

/// Each file, and whether it was written.
pub fn write(root: &Root, demo: Option<Demo>) -> Result<Vec<(PathBuf, bool)>, String> {
    let mut files: Vec<(&str, String)> =
        FILES.iter().map(|(name, text)| (*name, (*text).to_owned())).collect();
    let mut settings = SETTINGS.to_owned();
    if let Some(Demo { access_info, topology }) = demo {
        files.extend([("lab/access-info/demo.yaml", access_info), ("lab/topologies/demo.yaml", topology)]);
        settings =
            settings.replace("info: sample", "info: demo").replace("topology: sample", "topology: demo");
    }
    files.push(("lab/settings.yaml", settings));
    let access_info_folder = root.lab().join(Kind::AccessInfo.folder());
    let write = |(name, text): (&str, String)| {
        let path = root.0.join(name);
        let mode = if path.starts_with(&access_info_folder) { 0o600 } else { 0o666 };
        let written = std::fs::create_dir_all(path.parent().unwrap_or(&root.0)).and_then(|()| {
            File::options().write(true).create_new(true).mode(mode).open(&path)?.write_all(text.as_bytes())
        });
        match written {
            Err(cause) if !(cause.kind() == io::ErrorKind::AlreadyExists && path.is_file()) => {
                Err(format!("{} can't be written: {cause}", path.display()))
            }
            written => Ok((path, written.is_ok())),
        }
    };
    files.into_iter().map(write).collect()
}
