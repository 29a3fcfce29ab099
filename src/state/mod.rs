//! What `verify` keeps on disk: private, versioned records, written atomically.

mod atomic;
mod record;
mod store;

pub use atomic::{replace_file, replace_user_file};
pub use record::{Record, Unreadable, read_record};
pub use store::{Store, work_folder};
