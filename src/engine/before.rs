//! What runs ahead of a check's command: the lines that keep caches fresh, then its own `before`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use super::plan::Step;
use super::{glob, launch};
use crate::exec::argv;
use crate::policy::{CheckKind, Command};

static CACHES: LazyLock<BTreeMap<String, Cache>> = LazyLock::new(|| {
    toml::from_str(include_str!("../config/presets/caches.toml")).expect("a test reads this file")
});

/// A cache that could hide an edit. `caches.toml` describes the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Cache {
    words: Vec<String>,
    tests: bool,
    folder: Option<String>,
    signs: Vec<String>,
    before: String,
}

impl Cache {
    fn concerns(&self, name: &str, step: &Step, root: &Path) -> bool {
        let (command, folder) = (step.command_line(), step.check.dir.under(root));
        let may_use_it = self.words.is_empty()
            || self.words.iter().any(|word| command.contains(word))
            || (self.tests && step.check.kind == CheckKind::Test)
            || (self.folder.iter().any(|it| folder.join(it).exists())
                && launch::starts(step, root, name));
        let is_there = |sign: &String| !glob::expand(&folder, sign).is_empty();
        may_use_it && (self.signs.is_empty() || self.signs.iter().any(is_there))
    }
}

/// The step's command, in a shell that first runs what must come before it.
pub fn command<'a>(step: &'a Step, root: &Path) -> Cow<'a, Command> {
    let caches = CACHES.iter().filter(|(name, cache)| cache.concerns(name, step, root));
    // Where a cache's tool is missing, the check itself will say so.
    let fresh = caches.map(|(_, cache)| format!("{{ {}\n}} >/dev/null 2>&1\n", cache.before));
    let own = step.check.before.iter().map(|line| format!("{{ :; {line}\n}} || exit\n"));
    let script: String = fresh.chain(own).collect();
    if script.is_empty() {
        return Cow::Borrowed(step.command);
    }
    // Inside a function, `set --` leaves the command's words alone.
    let shell = argv(&Command::Shell(format!("before() {{ {script}}}\nbefore; exec \"$@\"")));
    Cow::Owned(Command::Argv([shell, argv(step.command)].concat()))
}
