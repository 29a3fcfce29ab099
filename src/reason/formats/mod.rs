//! The known outputs, as data. Each has its samples under `tests/tool-output/`.

mod generic;
mod python;

use super::format::Format;
pub use generic::SIGN_OFF;

/// When two rules fit a line, the earlier one takes it.
pub static FORMATS: &[Format] = &[python::UNITTEST, python::TRACEBACK, generic::ANY];
