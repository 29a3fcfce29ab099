//! Snapshots of the project, and the only place that calls git.

mod content;
mod files;
mod fingerprint;
pub mod git;
mod ignores;
mod reach;
mod snapshot;
mod vault;
mod walk;

pub use content::{Sighting, id_of, look_at, write_version};
pub use fingerprint::{Inputs, shift};
pub use reach::{Reach, lies_in_cache};
pub use snapshot::{Snapshot, decode, encode};
pub use vault::Vault;
pub use walk::{Difference, Scan, Survey, When};
