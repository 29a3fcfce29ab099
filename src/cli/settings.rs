//! Run settings: default < the user's config file < `VERIFY_*` < flag.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use figment::Figment;
use figment::providers::{Env, Serialized};
use serde::{Deserialize, Serialize};

use super::{Error, Result};

const A_COUNT: &str = "a whole number, 1 or more";
const STATE_DIR: &str = "state_dir";

/// Each key, and what it takes.
const KEYS: [(&str, &str); 7] = [
    ("jobs", A_COUNT),
    ("color", "auto, always or never"),
    ("format", "text, json, junit or github"),
    (STATE_DIR, "a path that starts with / or ~/"),
    ("lock_tests", "true or false"),
    ("until_green", "true or false"),
    ("no_container", "true or false"),
];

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

/// The flags of `verify run` that are settings too.
#[derive(Debug, Clone, Default, clap::Args, Serialize)]
pub struct RunFlags {
    /// How to print the result [default: text]
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Format>,
    /// How many checks run at once [default: the number of cores, at least 8]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    #[serde(skip_serializing_if = "Option::is_none")]
    jobs: Option<NonZeroUsize>,
    /// Run container checks on this machine instead
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    no_container: bool,
}

fn jobs(text: &str) -> std::result::Result<NonZeroUsize, String> {
    text.parse().map_err(|_| format!("give {A_COUNT}"))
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
    pub fn load(flags: &GlobalFlags, run_flags: Option<&RunFlags>) -> Result<Self> {
        let file = user_folder("XDG_CONFIG_HOME", ".config").join("config.toml");
        let usual_state = user_folder("XDG_STATE_HOME", ".local/state");
        let mut layers = Figment::from(Serialized::default(STATE_DIR, usual_state))
            .merge(Serialized::defaults(read(&file)?));
        for (key, _) in KEYS {
            layers = match variable(key) {
                // Figment would take `123` for a number.
                Some(path) if key == STATE_DIR => {
                    layers.merge(Serialized::default(key, PathBuf::from(path)))
                }
                Some(_) => layers.merge(Env::prefixed("VERIFY_").only(&[key])),
                None => layers,
            };
        }
        if let Some(run_flags) = run_flags {
            layers = layers.merge(Serialized::defaults(run_flags));
        }
        layers.merge(Serialized::defaults(flags)).extract().map_err(|error| {
            let key = error.path.first().map_or("", String::as_str);
            invalid(key, variable(key).is_none().then_some(&file))
        })
    }
}

/// The user's file, with its state folder made absolute.
fn read(file: &Path) -> Result<toml::Table> {
    let bytes = std::fs::read(file).unwrap_or_default();
    let mut table: toml::Table = String::from_utf8_lossy(&bytes).parse().map_err(|error| {
        Error::usage(format!("{}: {error}", file.display()), "mend or remove that file")
    })?;
    if let Some(toml::Value::String(folder)) = table.get_mut(STATE_DIR) {
        if let Some(rest) = folder.strip_prefix("~/") {
            *folder = home().join(rest).display().to_string();
        } else if Path::new(folder).is_relative() {
            return Err(invalid(STATE_DIR, Some(file)));
        }
    }
    Ok(table)
}

/// The error for a key of `file`, or else for its variable.
fn invalid(key: &str, file: Option<&Path>) -> Error {
    let flaw = match KEYS.iter().find(|(known, _)| *known == key) {
        Some((_, expected)) => format!("must be {expected}"),
        None => format!("is not one of {}", KEYS.map(|(known, _)| known).join(", ")),
    };
    let setting = match file {
        Some(file) => format!("{}: `{key}`", file.display()),
        None => variable_name(key),
    };
    Error::usage(format!("{setting} {flaw}"), "correct it, or leave it unset")
}

fn variable_name(key: &str) -> String {
    format!("VERIFY_{}", key.to_uppercase())
}

/// An empty one counts as unset.
fn variable(key: &str) -> Option<OsString> {
    std::env::var_os(variable_name(key)).filter(|value| !value.is_empty())
}

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

/// Our folder under an XDG base folder.
fn user_folder(variable: &str, under_home: &str) -> PathBuf {
    let base = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    base.unwrap_or_else(|| home().join(under_home)).join("verify")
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
