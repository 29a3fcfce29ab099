//! The types of the client's settings. One mistyped value makes it ignore the whole file.
//!
//! The client publishes no schema: these are the keys on which 2.1.358 was seen to do so.

use crate::agent::install::shape::Shape::{
    self, Any, Boolean, Choice, Either, List, Map, Needs, Positive, Record, Text,
};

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

const PERMISSIONS: Shape = Record(&[
    ("allow ask deny", List(&Any)),
    ("additionalDirectories", TEXTS),
    ("defaultMode", Choice("default manual acceptEdits plan auto dontAsk bypassPermissions")),
]);

pub(super) const SETTINGS: Shape = Record(&[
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
