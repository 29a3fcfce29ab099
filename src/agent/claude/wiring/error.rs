use std::io;
use std::sync::Arc;

use miette::{NamedSource, SourceSpan};

/// Why the wiring could not be read or written.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    /// A mistake in one of the user's files, which is left as it is.
    #[error("{}:{line}: {problem}", file.name())]
    #[diagnostic(help("{help}"))]
    Mistake {
        problem: String,
        help: &'static str,
        line: usize,
        #[source_code]
        file: Arc<NamedSource<String>>,
        #[label("here")]
        span: SourceSpan,
    },
    #[error("{path} {problem}")]
    #[diagnostic(help("{help}"))]
    Unusable { path: String, problem: &'static str, help: &'static str },
    #[error(transparent)]
    #[diagnostic(help("see that the file and its folder can be read and written"))]
    Io(#[from] io::Error),
}

impl Error {
    pub(super) fn at(
        path: &str,
        text: &str,
        offset: usize,
        problem: String,
        help: &'static str,
    ) -> Self {
        let offset = (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let offset = offset.unwrap_or(0);
        let line = text[..offset].matches('\n').count() + 1;
        let file = Arc::new(NamedSource::new(path, text.to_owned()));
        Self::Mistake { problem, help, line, file, span: offset.into() }
    }
}
