//! Run settings: default < the user's config file < `VERIFY_*` < flag.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use figment::Figment;
use figment::providers::{Env, Serialized};
use serde::{Deserialize, Serialize};

use super::{Error, Result};

#[derive(Debug, Clone, Default, clap::Args, Serialize)]
pub struct GlobalFlags {
    /// When to use colour [default: auto]
    #[arg(long, global = true, value_name = "WHEN", display_order = 100)]
    #[serde(skip_serializing_if = "Option::is_none")]
    color: Option<Color>,
    /// Where to keep state [default: ~/.local/state/verify]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    #[serde(skip_serializing_if = "Option::is_none")]
    state_dir: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many checks run at once.
    pub jobs: Option<NonZeroUsize>,
    pub color: Color,
    pub format: Format,
    pub state_dir: PathBuf,
    #[serde(deserialize_with = "figment::util::bool_from_str_or_int")]
    pub lock_tests: bool,
    #[serde(deserialize_with = "figment::util::bool_from_str_or_int")]
    pub until_green: bool,
    #[serde(deserialize_with = "figment::util::bool_from_str_or_int")]
    pub no_container: bool,
}

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
    Github,
}

impl Settings {
    const KEYS: [&str; 7] =
        ["jobs", "color", "format", "state_dir", "lock_tests", "until_green", "no_container"];

    pub fn load(flags: &GlobalFlags) -> Result<Self> {
        let state_dir = user_folder("XDG_STATE_HOME", ".local/state");
        let mut layers = Figment::from(Serialized::default("state_dir", state_dir));
        let file = user_folder("XDG_CONFIG_HOME", ".config").join("config.toml");
        if let Ok(text) = std::fs::read_to_string(&file) {
            let table: toml::Table = text.parse().map_err(|error| {
                Error::usage(format!("{}: {error}", file.display()), "mend or remove that file")
            })?;
            layers = layers.merge(Serialized::defaults(table));
        }
        let is_set = |key: &str| {
            std::env::var_os(format!("VERIFY_{}", key.to_uppercase()))
                .is_some_and(|v| !v.is_empty())
        };
        let variables = Env::prefixed("VERIFY_").only(&Self::KEYS);
        layers
            .merge(variables.filter(move |key| is_set(key.as_str())))
            .merge(Serialized::defaults(flags))
            .extract()
            .map_err(|error| {
                let key = error.path.join(".");
                Error::usage(
                    format!("the setting `{key}` is invalid: {}", error.kind),
                    format!(
                        "correct VERIFY_{}, or that key in {}",
                        key.to_uppercase(),
                        file.display()
                    ),
                )
            })
    }
}

/// Our folder under an XDG base folder.
fn user_folder(variable: &str, under_home: &str) -> PathBuf {
    let base = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    base.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(under_home)).join("verify")
}

impl From<Color> for anstream::ColorChoice {
    fn from(color: Color) -> Self {
        match color {
            Color::Auto => Self::Auto,
            Color::Always => Self::Always,
            Color::Never => Self::Never,
        }
    }
}
