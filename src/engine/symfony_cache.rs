//! Keeps Symfony's cache from hiding an edit.
//!
//! Symfony compares whole seconds, so a file saved in the second in which its cache was written
//! never counts as newer. With the cache dated one second back, it does.

use std::borrow::Cow;
use std::path::Path;

use super::plan::Step;
use crate::exec::argv;
use crate::policy::Command;

/// Runs where the check does, since the cache may lie in a volume or belong to the container's user.
/// A `.meta` file that is exactly a day older than its cache marks this as done. Symfony ignores its time.
const DATE_BACK: &str = r#"[ ! -d var/cache ] || php -n -r '
foreach (array_merge(glob("var/cache/*/*.meta"), glob("var/cache/*/*/*.meta")) as $meta) {
    $cache = substr($meta, 0, -5);
    $time = filemtime($cache);
    if (!$time || filemtime($meta) == $time - 86400) continue;
    touch($cache, --$time) && touch($meta, $time - 86400) || unlink($meta);
}' >/dev/null 2>&1; exec "$@""#;

/// The step's command. In a Symfony application, it first dates the cache back.
pub fn command<'a>(step: &'a Step, root: &Path) -> Cow<'a, Command> {
    if !step.check.dir.join("bin/console").under(root).is_file() {
        return Cow::Borrowed(step.command);
    }
    let prelude = argv(&Command::Shell(DATE_BACK.to_owned()));
    Cow::Owned(Command::Argv([prelude, argv(step.command)].concat()))
}
