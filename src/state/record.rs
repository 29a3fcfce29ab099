use std::io;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// A value stored as `{"version": N, "data": …}`.
pub trait Record: Serialize + DeserializeOwned {
    /// Raise it, with a migration, when a stored value would no longer read the same.
    const VERSION: u32;

    /// `None` if there is no such file.
    fn load(path: &Path) -> Result<Option<Self>, Unreadable> {
        read_record(path, Self::VERSION)
    }

    fn save(&self, path: &Path) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Envelope { version: Self::VERSION, data: self })?;
        super::replace_file(path, &bytes)
    }
}

/// Reads a record of format `version`. `None` if there is no such file.
pub fn read_record<T: DeserializeOwned>(
    path: &Path,
    version: u32,
) -> Result<Option<T>, Unreadable> {
    let unreadable = |cause: String| Unreadable { path: path.to_owned(), cause };
    let bytes = match std::fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(unreadable(error.to_string())),
    };
    let envelope: Envelope<&RawValue> =
        serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?;
    if envelope.version != version {
        let found = envelope.version;
        return Err(unreadable(format!("another version of verify wrote it (format {found})")));
    }
    serde_json::from_str(envelope.data.get()).map_err(|error| unreadable(error.to_string()))
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    data: T,
}

/// Stored state that exists but cannot be trusted.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("{} is unreadable: {cause}", path.display())]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: String,
}
