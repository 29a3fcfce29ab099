//! Compares and mixes tools' settings files by their keys, whatever their layout.

mod ini;
mod json;
mod toml;
mod tree;
mod xml;
mod yaml;

use super::RelPath;
use tree::{Guarded, Table};

/// The syntax of a file whose keys can be guarded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Toml,
    Json,
    Yaml,
    Ini,
    Xml,
}

/// The deepest keys, among `keys` and all below them, that differ in meaning. An absent file has
/// no key. If a file that changed cannot be parsed, all of `keys` count as changed.
pub fn changed_keys(
    path: &RelPath,
    keys: &[String],
    old: Option<&[u8]>,
    new: Option<&[u8]>,
) -> Vec<String> {
    let (old, new) = (text(old), text(new));
    if old == new {
        return Vec::new();
    }
    let differences = Format::of(path.as_str()).and_then(|format| {
        Some(format.guarded(keys).differences(&format.parse(&old)?, &format.parse(&new)?))
    });
    differences.unwrap_or_else(|| keys.to_vec())
}

/// The file `base`, with `keys` as `donor` has them. `None` if either cannot be parsed.
///
/// Comments and layout are lost only if the result is neither of the two files.
pub fn with_keys_of(
    path: &RelPath,
    keys: &[String],
    base: Option<&[u8]>,
    donor: Option<&[u8]>,
) -> Option<Vec<u8>> {
    let format = Format::of(path.as_str())?;
    let base_text = text(base);
    let (base_tree, donor_tree) = (format.parse(&base_text)?, format.parse(&text(donor))?);
    let mixed = format.guarded(keys).mix(&base_tree, &donor_tree);
    Some(match (base, donor) {
        (Some(base), _) if mixed == base_tree => base.to_vec(),
        (_, Some(donor)) if mixed == donor_tree => donor.to_vec(),
        _ => format.write(&mixed, &base_text).into_bytes(),
    })
}

fn text(file: Option<&[u8]>) -> String {
    let text = String::from_utf8_lossy(file.unwrap_or_default());
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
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

    /// `keys`, and the key through which this format can set any other.
    fn guarded(self, keys: &[String]) -> Guarded {
        let inherited = match self {
            Self::Ini => Some("DEFAULT"),
            Self::Yaml => Some("<<"),
            Self::Toml | Self::Json | Self::Xml => None,
        };
        Guarded::new(keys.iter().map(String::as_str).chain(inherited))
    }

    fn parse(self, text: &str) -> Option<Table> {
        match self {
            // UTF-16 would pass for an INI or XML file with no key.
            _ if text.contains('\0') => None,
            Self::Toml => toml::parse(text),
            Self::Json => json::parse(text),
            Self::Yaml => yaml::parse(text),
            Self::Ini => Some(ini::parse(text)),
            Self::Xml => xml::parse(text),
        }
    }

    fn write(self, table: &Table, model: &str) -> String {
        match self {
            Self::Toml => toml::write(table, ""),
            Self::Json => json::write(table, model),
            Self::Yaml => yaml::write(table, ""),
            Self::Ini => ini::write(table),
            Self::Xml => xml::write(table, ""),
        }
    }
}

#[cfg(test)]
mod tests;
