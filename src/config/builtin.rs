//! The presets that ship with the binary.

/// Each name with its TOML text.
pub const PRESETS: [(&str, &str); 7] = [
    ("symfony", include_str!("presets/symfony.toml")),
    ("php", include_str!("presets/php.toml")),
    ("python", include_str!("presets/python.toml")),
    ("node", include_str!("presets/node.toml")),
    ("rust", include_str!("presets/rust.toml")),
    ("go", include_str!("presets/go.toml")),
    ("common", include_str!("presets/common.toml")),
];
