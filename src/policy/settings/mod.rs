//! Reads tools' settings files by their keys.

/// The syntax of a file whose keys can be guarded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Toml,
    Json,
    Yaml,
    Ini,
    Xml,
}

impl Format {
    /// By the end of a file's name, or of a glob.
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit(['.', '/']).next()?.to_ascii_lowercase().as_str() {
            "toml" | "pipfile" => Self::Toml,
            "json" | "jsonc" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "ini" | "cfg" | "properties" | "npmrc" | "editorconfig" => Self::Ini,
            "xml" | "csproj" | "fsproj" | "vbproj" | "props" | "targets" => Self::Xml,
            _ => return None,
        })
    }
}
