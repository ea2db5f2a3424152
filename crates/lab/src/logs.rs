//! Sessions' raw output, in `logs/terminal/DEVICE/YYYYMMDDTHHMMSS.log`.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jiff::civil::DateTime;

const TIME_FORMAT: &str = "%Y%m%dT%H%M%S";

#[derive(Clone)]
pub struct Logs(PathBuf);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Log {
    pub started: DateTime,
    /// Among those that started in one second.
    number: u32,
    pub device: String,
    pub file: String,
}

impl Logs {
    pub fn under(logs: &Path) -> Self {
        Self(logs.join("terminal"))
    }

    pub fn folder(&self, device: &str) -> PathBuf {
        self.0.join(crate::escaped(device))
    }

    pub fn path(&self, log: &Log) -> PathBuf {
        self.folder(&log.device).join(&log.file)
    }

    pub fn create(&self, device: &str) -> Result<(File, PathBuf), String> {
        let (folder, time) =
            (self.folder(device), jiff::ZonedDateTime::now().strftime(TIME_FORMAT).to_string());
        let unusable =
            |cause: io::Error| format!("the log in {} can't be written: {cause}", folder.display());
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(unusable)?;
        let mut number = 1;
        loop {
            let path =
                folder.join(if number == 1 { format!("{time}.log") } else { format!("{time}_{number}.log") });
            match File::options().append(true).create_new(true).mode(0o600).open(&path) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
                opened => return opened.map(|file| (file, path)).map_err(unusable),
            }
        }
    }

    /// Those that have a folder, which a symbolic link is not.
    pub fn devices(&self) -> Vec<String> {
        let mut devices: Vec<String> =
            entries(&self.0, |kind| kind.is_dir()).filter_map(|name| crate::unescaped(&name)).collect();
        devices.sort();
        devices
    }

    /// Newest first.
    pub fn of(&self, devices: &[String]) -> Vec<Log> {
        let of_device = |device: &String| {
            let files = entries(&self.folder(device), |kind| kind.is_file());
            files.filter_map(|file| Log::named(device, file)).collect::<Vec<_>>()
        };
        let mut logs: Vec<Log> = devices.iter().flat_map(of_device).collect();
        logs.sort_by(|a, b| b.cmp(a));
        logs
    }
}

impl Log {
    fn named(device: &str, file: String) -> Option<Self> {
        let stem = file.strip_suffix(".log")?;
        let (time, number) = stem
            .split_once('_')
            .map_or(Some((stem, 1)), |(time, number)| Some((time, number.parse().ok()?)))?;
        let started = DateTime::strptime(TIME_FORMAT, time).ok().filter(|_| time.len() == 15)?;
        Some(Self { started, number, device: device.to_owned(), file })
    }
}

fn entries(folder: &Path, is_wanted: fn(std::fs::FileType) -> bool) -> impl Iterator<Item = String> + use<> {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(move |entry| entry.file_type().is_ok_and(is_wanted))
        .filter_map(|entry| entry.file_name().into_string().ok())
}
