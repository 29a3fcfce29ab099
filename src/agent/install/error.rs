use std::io;

use crate::config::Problem;

/// Why the wiring could not be read or written.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    /// A mistake in one of the user's files, which is left as it is.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Mistake(Problem),
    #[error("{path} {problem}")]
    #[diagnostic(help("{help}"))]
    Unusable { path: String, problem: &'static str, help: &'static str },
    #[error(transparent)]
    #[diagnostic(help("see that the file and its folder can be read and written"))]
    Io(#[from] io::Error),
}

impl Error {
    pub(super) fn at(path: &str, text: &str, offset: usize, problem: &str, help: &str) -> Self {
        Self::Mistake(Problem::in_file(path, text, offset, problem, help))
    }
}
