//! The JSON Schema of `verify.toml`, from the same tables that parse it.

use serde_json::json;

use super::document::{Document, Field};
use crate::policy::AgentName;

/// Draft 7, which TOML editors support best. Presets follow it too, so no key is required.
pub fn schema() -> String {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "verify.toml",
        "description": "The policy of a project, or a preset, for `verify`.",
    });
    for (key, value) in Document::schema().as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    for name in AgentName::ALL.into_iter().filter(|name| !name.has_max_turns()) {
        let verifier = &mut schema["properties"][name.as_str()]["properties"]["verifier"];
        verifier["properties"].as_object_mut().map(|keys| keys.shift_remove("max_turns"));
    }
    format!("{schema:#}\n")
}
