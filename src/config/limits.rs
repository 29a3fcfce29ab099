//! What a policy may not exceed. `docs/policy.md` lists these.

use std::time::Duration;

pub const FILE_BYTES: usize = 256 << 10;
pub const PRESET_DEPTH: usize = 8;
pub const PRESETS: usize = 64;
/// Of checks, of ratchets, and of variables in one `env`.
pub const ENTRIES: usize = 1000;
pub const NAME_LENGTH: usize = 64;
pub const REGEX_BYTES: usize = 4096;
pub const TIMEOUT: Duration = Duration::from_secs(24 * 3600);
/// Further mistakes are counted, not shown.
pub const PROBLEMS_SHOWN: usize = 100;
