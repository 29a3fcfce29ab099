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
///
/// Symfony writes a `.meta` file after its cache and ignores its time, so an older one marks this as
/// done. The shell can tell that by itself, and starts PHP only for what is new.
const DATE_BACK: &str = r#"(
set --
for meta in var/cache/*/*.meta var/cache/*/*/*.meta; do
    [ ! -f "${meta%.meta}" ] || [ "$meta" -ot "${meta%.meta}" ] || set -- "$@" "$meta"
done
[ $# = 0 ] || php -n -r 'foreach (array_slice($argv, 1) as $meta) {
    $cache = substr($meta, 0, -5);
    $time = filemtime($cache) - 1;
    touch($cache, $time) && touch($meta, $time - 1) || unlink($meta);
}' "$@"
) >/dev/null 2>&1; exec "$@""#;

/// The step's command. In a Symfony application, it first dates the cache back.
pub fn command<'a>(step: &'a Step, root: &Path) -> Cow<'a, Command> {
    if !step.check.dir.join("bin/console").under(root).is_file() {
        return Cow::Borrowed(step.command);
    }
    let prelude = argv(&Command::Shell(DATE_BACK.to_owned()));
    Cow::Owned(Command::Argv([prelude, argv(step.command)].concat()))
}
