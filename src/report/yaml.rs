//! Text as a YAML value.

const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

/// A plain name stays bare, since formatters differ on the quotes that they want.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_/".contains(letter))
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    // A JSON string is a YAML string too.
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}
