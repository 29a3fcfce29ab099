//! Writes a client's wiring into a project, and tells whether it still holds.

mod change;
mod document;
mod error;
mod hooks;
mod instructions;
pub(super) mod json;
mod line;
pub(super) mod merge;
mod plan;
mod settings;
pub(super) mod shape;
mod text_file;
pub(super) mod verifier;

pub use change::Change;
pub(super) use document::Document;
pub use error::Error;
pub use hooks::STOP_TIMEOUT;
pub(super) use hooks::{Entry, HookEvent, HookFile, Role};
pub use plan::Permissions;
pub(super) use settings::{Settings, blank_comments};
