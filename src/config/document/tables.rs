//! Every key of a policy. The comments are the descriptions in the JSON Schema.

use std::time::Duration;

use super::container::{Place, ServiceTable};
use super::field::{Added, Field, One, Table, Visitor, table};
use super::matching::AnyPath;
use super::named::{Env, Named};
use super::preset::Preset;
use super::reading::{Node, Reading};
use super::select::Selection;
use super::setting::SettingsFile;
use super::value::{Count, List, Run, Value, Word};
use crate::config::source::Sourced;
use crate::policy::{
    AgentName, CheckKind, Command, Forbid, LazyRegex, Level, Modes, Pattern, Region, RelPath, Rerun,
};

type Retries = Count<0, 10>;

table! {
    Document {
        /// Presets to build on. A later one wins, and this file wins over them all.
        extends: Added<Preset>,
        /// Values for the checks that do not set them.
        defaults: DefaultsTable,
        /// The checks, by name. They run in parallel and are reported in the order declared.
        checks: Named<CheckTable>,
        /// Files that the agent may not change, or not unseen. The lists add up across presets.
        protect: ProtectTable,
        /// Where the agent may change files.
        scope: ScopeTable,
        /// Counts of regex matches that may move one way only, by name.
        ratchets: Named<RatchetTable>,
        /// How long the agent may keep trying.
        budget: BudgetTable,
        /// Settings for Claude Code.
        claude: AgentTable,
        /// Settings for Codex.
        codex: AgentTable,
        /// Settings for Gemini CLI.
        gemini: AgentTable,
        /// Settings for Copilot CLI.
        copilot: AgentTable,
    }
}

table! {
    DefaultsTable {
        /// The Compose service in which checks run.
        container: Place,
        /// A shell line that runs before each check's command, where the check runs.
        before: One<String>,
        /// How long a check may take. Default: 10m.
        timeout: One<Duration>,
        /// Environment variables for every check.
        env: Env,
        /// How often a failed check is tried again. Default: 0.
        retries: One<Retries>,
    }
}

table! {
    CheckTable {
        /// What to run. A string runs in `sh`; an array is a program and its arguments.
        command: One<Command>,
        /// Replaces `command` under `--fast`.
        fast_command: One<Command>,
        /// A shell line that runs before the command, where the check runs.
        before: One<String>,
        /// How to run only some files. `false`, or a new `command`, drops an inherited one.
        select: One<Option<Selection>>,
        /// Tests that may fail, by name. `*` stands for any text. The list adds up across presets.
        quarantine: Added<String>,
        /// `tests` never runs old code; `none` never runs in a copy. Default: all, but outside CI
        /// `tests` for a check with a `container` or a `lock`.
        rerun: One<Rerun>,
        /// A `test` check is red if no test ran, all were skipped, or the runner was cut short.
        kind: One<CheckKind>,
        /// A Compose service's name, `false` for the host, or a table.
        container: Place,
        /// Picks the reason from the output. Named groups: `test`, `file`, `line`, `message`.
        failure_regex: One<LazyRegex>,
        /// A match in the output makes the check red, even on exit 0.
        fail_if: One<LazyRegex>,
        /// When the check fails, a match in the output blames the environment and not the code.
        could_not_run_if: One<LazyRegex>,
        /// The runs that the check belongs to. Default: both.
        modes: One<List<Run>>,
        /// Checks that must pass before this one starts.
        needs: One<List<String>>,
        /// Checks that share a lock never overlap.
        lock: One<Word>,
        /// Globs of all that the check reads. Its pass is reused while they are unchanged.
        inputs: One<List<Pattern>>,
        /// The folder in which the command runs.
        dir: One<RelPath>,
        /// Environment variables, added to those of `[defaults]`.
        env: Env,
        /// How long the check may take. A timeout is red. Default: 10m.
        timeout: One<Duration>,
        /// How often a failure is tried again. A pass on retry is marked flaky. Default: 0.
        retries: One<Retries>,
        /// The check is red if fewer tests ran.
        min_tests: One<Count<0, 1_000_000_000>>,
        /// Advice that is shown with a failure.
        hint: One<String>,
        /// A JUnit report that the command writes, from the project's root. `*` names several.
        junit: One<RelPath>,
        /// `false` drops a preset's check; `true` turns on one that it leaves off.
        enabled: One<bool>,
    }
}

table! {
    ProtectTable {
        /// Never the agent's to create, change or delete.
        paths: Added<Pattern>,
        /// Tests, with their helpers, set-up, data and snapshots. Locked in the green phase.
        tests: Added<Pattern>,
        /// Tools' settings: whole files, or some keys of a file. Locked in the green phase.
        settings: Added<SettingsFile>,
        /// Lists of known errors. They may only lose lines or lower a number.
        baselines: Added<Pattern>,
        /// May change; the human is told that they did.
        watch: Added<Pattern>,
        /// Takes paths back out of the lists above and of ratchets, a preset's too.
        except: Added<Pattern>,
        /// The git-ignored folders that a rerun's copy needs, such as `**/node_modules`.
        dependencies: Added<Pattern>,
    }
}

table! {
    ScopeTable {
        /// The only places where the agent may change files. Default: anywhere.
        allow: One<List<Pattern>>,
        /// Places where it may not. The list adds up across presets.
        deny: Added<Pattern>,
    }
}

table! {
    RatchetTable {
        /// The files in which to count. The list adds up across presets. Default: all files.
        paths: Added<Pattern>,
        /// `true` leaves out `protect.tests`, Rust's inline tests and the whole files of `protect.settings`.
        code_only: One<bool>,
        /// What to count, over the changed files, before and after.
        regex: One<LazyRegex>,
        /// Where a match must begin to count. A new `regex` drops it. Default: anywhere.
        within: One<List<Region>>,
        /// `more` suits suppressions; `fewer` suits tests and assertions. Default: more.
        forbid: One<Forbid>,
        /// `block` orders an undo, `ask` raises a question, `note` only tells. Default: block.
        level: One<Level>,
        /// `false` drops a preset's ratchet.
        enabled: One<bool>,
    }
}

table! {
    BudgetTable {
        /// Blocked stops per human prompt. With 0, `verify` only reports. Default: 4.
        attempts: One<Count<0, 100>>,
        /// The bound written into the `/goal` text. Default: 20.
        turns: One<Count<1, 1000>>,
    }
}

table! {
    AgentTable {
        /// Which run the Stop hook makes. Default: full.
        stop: One<Run>,
        /// The subagent that tries to refute a change.
        verifier: VerifierTable,
    }
}

table! {
    VerifierTable {
        /// Its model. Default: sonnet for Claude Code, else `inherit`, the conversation's.
        model: One<Word>,
        /// The most turns that it may take. Default: 15.
        max_turns: One<Count<1, 1000>>,
        /// The file that says what the change must do.
        spec: One<AnyPath>,
        /// Whether a green turn ends only after its `VERDICT: PASS`. Default: false.
        required: One<bool>,
    }
}

/// Where a key belongs, for one that stands in the wrong table.
pub fn home_of(key: &str) -> Option<&'static str> {
    let homes = [
        (Document::KEYS, "to the top level, above the first [table]"),
        (DefaultsTable::KEYS, "under [defaults] or [checks.NAME]"),
        (CheckTable::KEYS, "under [checks.NAME]"),
        (ProtectTable::KEYS, "under [protect]"),
        (ScopeTable::KEYS, "under [scope]"),
        (RatchetTable::KEYS, "under [ratchets.NAME]"),
        (BudgetTable::KEYS, "under [budget]"),
        (AgentTable::KEYS, "under an agent's table, such as [claude]"),
        (VerifierTable::KEYS, "under an agent's verifier, such as [claude.verifier]"),
        (ServiceTable::KEYS, "into container = { … }"),
    ];
    homes.into_iter().find_map(|(keys, home)| keys.contains(&key).then_some(home))
}

impl Document {
    pub fn agent(&self, name: AgentName) -> &AgentTable {
        match name {
            AgentName::Claude => &self.claude,
            AgentName::Codex => &self.codex,
            AgentName::Gemini => &self.gemini,
            AgentName::Copilot => &self.copilot,
        }
    }
}

impl RatchetTable {
    /// Merges a later layer's keys. `within` was chosen for the regex beside it.
    pub fn amend(&mut self, later: Self) {
        if replaces(later.regex.as_ref(), self.regex.as_ref()) {
            self.within = None;
        }
        self.merge(later);
    }
}

fn replaces<T: Value>(later: Option<&Sourced<T>>, earlier: Option<&Sourced<T>>) -> bool {
    later.zip(earlier).is_some_and(|(later, earlier)| later.value.show() != earlier.value.show())
}

impl CheckTable {
    /// Merges a later layer's keys. `select` was written for the command beside it.
    pub fn amend(&mut self, later: Self) {
        if replaces(later.command.as_ref(), self.command.as_ref()) {
            self.select = None;
        }
        self.merge(later);
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled.as_ref().is_none_or(|enabled| enabled.value)
    }

    pub fn modes(&self) -> Modes {
        let has = |run| {
            self.modes.as_ref().is_none_or(|modes| modes.value.0.iter().any(|m| m.value == run))
        };
        Modes { fast: has(Run::Fast), full: has(Run::Full) }
    }
}
