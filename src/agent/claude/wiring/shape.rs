//! The types of the client's settings. One mistyped value makes it ignore the whole file.
//!
//! The client publishes no schema: these are the keys on which 2.1.358 was seen to do so.

use serde_json::Value;

use Shape::{Any, Boolean, Choice, Either, List, Map, Needs, Positive, Record, Text};

enum Shape {
    Any,
    Boolean,
    Positive,
    Text,
    /// One of these words.
    Choice(&'static str),
    List(&'static Shape),
    Map(&'static Shape),
    /// Keys that share a shape are listed together. Unknown keys are harmless.
    Record(&'static [(&'static str, Shape)]),
    /// An object that has one of these keys.
    Needs(&'static str, &'static Shape),
    Either(&'static Shape, &'static Shape),
}

const TEXTS: Shape = List(&Text);
const OBJECT: Shape = Record(&[]);

const HOOK: Shape = Record(&[
    ("type", Choice("command prompt agent http mcp_tool")),
    ("command prompt url if statusMessage", Text),
    ("args", TEXTS),
    ("timeout", Positive),
    ("async once", Boolean),
]);
const GROUP: Shape = Record(&[
    ("matcher", Text),
    ("hooks", List(&Needs("type", &Needs("command prompt url tool", &HOOK)))),
]);
/// For the other events, a mistake loses only its own hook.
const HOOKS: Shape = Record(&[("PreToolUse PermissionRequest", List(&Needs("hooks", &GROUP)))]);
/// The arrays that take our hooks.
const HOOK_LISTS: Shape = Record(&[("hooks", Map(&List(&Any)))]);

const PERMISSIONS: Shape = Record(&[
    ("allow ask deny", List(&Any)),
    ("additionalDirectories", TEXTS),
    ("defaultMode", Choice("default manual acceptEdits plan auto dontAsk bypassPermissions")),
]);

const SETTINGS: Shape = Record(&[
    ("hooks", HOOKS),
    ("permissions", PERMISSIONS),
    (
        "$schema advisorModel agent apiKeyHelper autoMemoryDirectory autoUpdatesChannel \
         awsAuthRefresh awsCredentialExport defaultShell gcpAuthRefresh language minimumVersion \
         model otelHeadersHelper outputStyle plansDirectory",
        Text,
    ),
    (
        "allowManagedHooksOnly allowManagedPermissionRulesOnly alwaysThinkingEnabled \
         autoMemoryEnabled disableAllHooks disableSkillShellExecution enableAllProjectMcpServers \
         fastMode includeCoAuthoredBy includeGitInstructions prefersReducedMotion \
         promptSuggestionEnabled respectGitignore showThinkingSummaries \
         skipDangerousModePermissionPrompt skipWebFetchPreflight spinnerTipsEnabled \
         syntaxHighlightingDisabled verbose",
        Boolean,
    ),
    (
        "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements \
         disabledMcpjsonServers enabledMcpjsonServers httpHookAllowedEnvVars",
        TEXTS,
    ),
    (
        "attribution autoMode env fileSuggestion modelOverrides pluginConfigs skillOverrides \
         spinnerVerbs worktree",
        OBJECT,
    ),
    ("cleanupPeriodDays", Positive),
    ("enabledPlugins", Map(&Either(&Boolean, &TEXTS))),
    ("sandbox", Record(&[("enabled", Boolean)])),
    ("statusLine", Needs("command", &Record(&[("type", Choice("command")), ("command", Text)]))),
]);

/// A value of the wrong type.
pub(super) struct Mistyped {
    /// The keys and indices that lead to it.
    pub path: Vec<String>,
    pub expected: String,
}

pub(super) fn first_mistyped(settings: &Value) -> Option<Mistyped> {
    SETTINGS.judge(settings)
}

/// A value that the client skips, but that stands where our hooks go.
pub(super) fn first_in_the_way(settings: &Value) -> Option<Mistyped> {
    HOOK_LISTS.judge(settings)
}

impl Shape {
    fn judge(&self, value: &Value) -> Option<Mistyped> {
        let inside = |step: &dyn ToString, shape: &Self, value| {
            let mut mistyped = shape.judge(value)?;
            mistyped.path.insert(0, step.to_string());
            Some(mistyped)
        };
        match (self, value) {
            (Any, _) | (Boolean, Value::Bool(_)) | (Text, Value::String(_)) => None,
            (Positive, Value::Number(number)) if number.as_f64() > Some(0.0) => None,
            (Choice(words), Value::String(text)) if has_word(words, text) => None,
            (List(shape), Value::Array(items)) => {
                items.iter().enumerate().find_map(|(index, item)| inside(&index, shape, item))
            }
            (Map(shape), Value::Object(map)) => {
                map.iter().find_map(|(key, item)| inside(key, shape, item))
            }
            (Record(fields), Value::Object(map)) => map.iter().find_map(|(key, item)| {
                let (_, shape) = fields.iter().find(|(keys, _)| has_word(keys, key))?;
                inside(key, shape, item)
            }),
            (Needs(keys, shape), Value::Object(map)) if map.keys().any(|k| has_word(keys, k)) => {
                shape.judge(value)
            }
            (Either(one, other), _) => other.judge(value).and_then(|_| one.judge(value)),
            _ => Some(Mistyped { path: Vec::new(), expected: self.name() }),
        }
    }

    fn name(&self) -> String {
        match self {
            Any => "a value".into(),
            Boolean => "true or false".into(),
            Positive => "a number above 0".into(),
            Text => "a string".into(),
            Choice(words) => format!("one of: {}", words.replace(' ', ", ")),
            List(_) => "an array".into(),
            Map(_) | Record(_) => "an object".into(),
            Needs(keys, _) => format!("an object with `{}`", keys.replace(' ', "` or `")),
            Either(one, _) => one.name(),
        }
    }
}

fn has_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
