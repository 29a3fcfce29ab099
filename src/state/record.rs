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
        let unreadable = |cause: String| Unreadable { path: path.to_owned(), cause };
        let bytes = match std::fs::read(path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(unreadable(error.to_string())),
        };
        let envelope: Envelope<&RawValue> =
            serde_json::from_slice(&bytes).map_err(|error| unreadable(error.to_string()))?;
        if envelope.version != Self::VERSION {
            let version = envelope.version;
            return Err(unreadable(format!(
                "another version of verify wrote it (format {version})"
            )));
        }
        serde_json::from_str(envelope.data.get()).map_err(|error| unreadable(error.to_string()))
    }

    fn save(&self, path: &Path) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Envelope { version: Self::VERSION, data: self })?;
        super::replace_file(path, &bytes)
    }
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
