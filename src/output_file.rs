//! A file that a command writes when it has finished.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use netsextant_cli::exit::Stopped;
use tempfile::NamedTempFile;

/// It appears whole or not at all, so a run that fails leaves an earlier file as it was. Only its owner may read it.
pub struct OutputFile {
    path: PathBuf,
    /// None for a device or a pipe, such as /dev/stdout, which must not be replaced.
    draft: Option<NamedTempFile>,
}

impl OutputFile {
    /// Fails now where the file can't be written, and not after every device has been read.
    pub fn prepare(path: PathBuf) -> Result<Self, Stopped> {
        let named = path.clone();
        let prepare = || match path.metadata() {
            Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            // /dev/stdout may lead to a plain file that the shell has open.
            Ok(found)
                if !found.is_file()
                    || path.starts_with("/dev/fd")
                    || path.parent() == Some("/dev".as_ref()) =>
            {
                Ok(Self { path, draft: None })
            }
            found => {
                let path = if found.is_ok() { path.canonicalize()? } else { std::path::absolute(path)? };
                // Not the library's error, which names the draft.
                let draft =
                    NamedTempFile::new_in(path.parent().unwrap_or(&path)).map_err(|cause| {
                        match cause.kind() {
                            io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
                            kind => kind.into(),
                        }
                    })?;
                Ok(Self { path, draft: Some(draft) })
            }
        };
        prepare().map_err(|cause| unwritable(&named, &cause))
    }

    pub fn write(self, text: &str) -> Result<(), Stopped> {
        let written = match self.draft {
            Some(mut draft) => {
                draft.write_all(text.as_bytes()).and_then(|()| Ok(draft.persist(&self.path).map(drop)?))
            }
            None => {
                File::options().append(true).open(&self.path).and_then(|mut it| it.write_all(text.as_bytes()))
            }
        };
        written.map_err(|cause| unwritable(&self.path, &cause))
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Stopped {
    Stopped::Usage(format!("{} can't be written: {cause}", path.display()))
}
