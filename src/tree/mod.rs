//! Snapshots of the project, and the only place that calls git.

mod blob_store;
mod content;
mod files;
mod fingerprint;
pub mod git;
mod ignores;
mod reach;
mod snapshot;
mod walk;

pub use blob_store::BlobStore;
pub use content::{Sighting, id_of, look_at, stage_version, write_version};
pub use fingerprint::{Inputs, shift};
pub use reach::{Reach, is_never_scanned, lies_in_cache};
pub use snapshot::{Snapshot, decode, encode};
pub use walk::{Difference, Scan, Survey};
