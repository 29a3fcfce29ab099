//! The presets that ship with the binary.

macro_rules! presets {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("presets/", $name, ".toml")))),*]
    };
}

/// Each name with its TOML text.
pub const PRESETS: [(&str, &str); 17] = presets![
    "symfony",
    "laravel",
    "php",
    "python",
    "node",
    "bun",
    "deno",
    "javascript",
    "rust",
    "go",
    "maven",
    "gradle",
    "jvm",
    "dotnet",
    "rails",
    "ruby",
    "common"
];
