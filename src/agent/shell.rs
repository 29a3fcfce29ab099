//! What the text of a shell command tells of its effects.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::gate::Script;
use crate::policy::guard::is_in_a_package;

/// Where the client makes its worktrees.
const WORKTREES: &str = ".claude/worktrees/";
const READERS: [&str; 13] =
    ["cat", "cd", "diff", "du", "echo", "grep", "head", "ls", "pwd", "stat", "tail", "wc", "which"];
const GIT_READERS: [&str; 6] = ["blame", "diff", "log", "ls-files", "show", "status"];
const GIT_RECORDERS: [&str; 5] = ["add", "branch", "commit", "push", "tag"];
const HARMLESS_REDIRECTIONS: [&str; 5] =
    [" 2>&1", " 2>/dev/null", " 2> /dev/null", " >/dev/null", " > /dev/null"];

/// Whether `command` writes nothing, so that what changes while it runs is the human's.
///
/// Errs towards `false`: any syntax but plain words, quotes, pipes and lists may write.
pub fn only_reads(command: &str) -> bool {
    all_parts(command, reads)
}

/// Whether `command` leaves alone what the checks run in: variables, tools and ignored folders.
pub fn is_plain(command: &str) -> bool {
    all_parts(&without_message(command), |words| match words {
        ["git", action, ..] if GIT_RECORDERS.contains(action) => true,
        ["verify" | "true" | "tee", ..] => true,
        _ => reads(words),
    })
}

/// Whether the steps after the last `verify run` in `command` pass [`is_plain`].
fn ends_plain(command: &str) -> bool {
    let rest = command.rsplit_once("verify run").map_or("", |(_, rest)| rest);
    let next_step = [";", "&&", "||", "\n"].iter().filter_map(|it| rest.find(it)).min();
    next_step.is_none_or(|at| is_plain(&rest[at..]))
}

/// Leaves out the text of a commit, in quotes or in a here-document.
fn without_message(command: &str) -> String {
    if !command.contains("git commit") {
        return command.to_owned();
    }
    let text = Regex::new(r#"(?s)"\$\(cat <<'EOF'\n.*?\nEOF\s*\)"|'[^']*'|"[^"$`]*""#);
    text.expect("a valid regex").replace_all(command, "_").into_owned()
}

fn reads(words: &[&str]) -> bool {
    match words {
        ["git", "-C", _, action, rest @ ..] | ["git", action, rest @ ..] => {
            GIT_READERS.contains(action)
                && !rest.iter().any(|word| word.starts_with("--ou") || word.starts_with("--ex"))
        }
        [program, ..] => READERS.contains(program),
        [] => true,
    }
}

/// Whether `command` is only plain words, quotes, pipes and lists, and each of its parts `passes`.
fn all_parts(command: &str, passes: impl Fn(&[&str]) -> bool) -> bool {
    let strip = |text: String, harmless| text.replace(&format!("{harmless} "), " ");
    let command = HARMLESS_REDIRECTIONS.iter().fold(format!("{command} "), strip);
    let command = command.replace("&&", ";").replace("||", ";").replace("$?", "");
    if command.contains(['>', '<', '`', '$', '&', '(', '{', '\\', '#', '!']) {
        return false;
    }
    // A separator inside quotes leaves halves that do not parse.
    command.split([';', '|', '\n']).all(|part| {
        shlex::split(part)
            .is_some_and(|words| passes(&words.iter().map(String::as_str).collect::<Vec<_>>()))
    })
}

/// Whether a command may leave a job behind, of which no hook will hear.
pub fn may_detach(command: &str) -> bool {
    let mut end_of_text = None;
    let is_shell = |line: &&str| {
        if end_of_text.is_some() {
            end_of_text.take_if(|end| end == line.trim());
            return false;
        }
        let word = line
            .split_once("<<")
            .filter(|(_, rest)| !rest.starts_with('<'))
            .and_then(|(_, rest)| rest.trim_start_matches('-').split_whitespace().next());
        end_of_text = word.map(|word| word.replace(['\'', '"', '\\'], ""));
        true
    };
    let detaches = |line: &str| {
        let line = line.replace("&&", "").replace("|&", "");
        line.contains(" & ")
            || line.replace(' ', "").contains("&)")
            || line.trim_end_matches([' ', '\t', '\'', '"']).ends_with('&')
    };
    // The text of a here-document is not the shell's.
    let code = command.lines().filter(is_shell).collect::<Vec<_>>().join("\n");
    code.lines().any(detaches)
        && without_quoted_text(&code).lines().any(detaches)
        && !command.trim_end().ends_with("wait")
}

/// Leaves quoted text in if it may be handed to another shell.
fn without_quoted_text(code: &str) -> String {
    if ["sh -", "eval ", "ssh "].iter().any(|word| code.contains(word)) {
        return code.to_owned();
    }
    let quoted = Regex::new(r#"(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*""#).expect("a valid regex");
    quoted.replace_all(code, "_").into_owned()
}

pub fn script<'a>(text: &'a str, cwd: &Path, user_home: &Path) -> Script<'a> {
    let parts = text.split([';', '|', '&', '\n', '(', ')']);
    let is_of_note = |part: &&str| ["cd ", "pushd ", "git "].iter().any(|word| part.contains(word));
    let folders = named_worktrees(text, cwd);
    let mut script = Script {
        text,
        folders,
        packaged: Vec::new(),
        is_plain: is_plain(text),
        ends_plain: ends_plain(text),
    };
    let follow = |from: &Path, typed: &str| {
        let in_home = ["~/", "$HOME/"].iter().find_map(|start| typed.strip_prefix(start));
        in_home.map_or_else(|| from.join(typed), |rest| user_home.join(rest))
    };
    let mut current = cwd.to_owned();
    for words in parts.filter(is_of_note).filter_map(shlex::split) {
        let words = words.iter().map(String::as_str);
        match words.filter(|word| *word == "-C" || !word.starts_with('-')).collect::<Vec<_>>()[..] {
            ["cd" | "pushd", folder, ..] => {
                // If the last `cd` was in a subshell, this one starts from the first folder.
                script.folders.push(follow(cwd, folder));
                current = follow(&current, folder);
                script.folders.push(current.clone());
            }
            ["git", "-C", folder, ..] => script.folders.push(follow(&current, folder)),
            _ => {}
        }
    }
    let named = packaged_files(text).flat_map(|file| [cwd.join(file), current.join(file)]);
    script.packaged = named.filter(|file| file.is_file()).collect();
    script
}

/// The words that name a file of an installed package, in the parts of `text` that may write.
fn packaged_files(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |letter: char| letter.is_whitespace() || "'\"()<>,=".contains(letter);
    let parts = text.split([';', '|', '&', '\n']).filter(|part| !only_reads(part));
    parts.flat_map(move |part| part.split(ends_word)).filter(|word| is_in_a_package(word))
}

fn named_worktrees(text: &str, cwd: &Path) -> Vec<PathBuf> {
    let ends_name = |letter: char| letter.is_whitespace() || "/;&|)'\"".contains(letter);
    let names = text.split(WORKTREES).skip(1).filter_map(|rest| rest.split(ends_name).next());
    let place =
        |name| cwd.ancestors().map(|up| up.join(WORKTREES).join(name)).find(|it| it.is_dir());
    names.filter_map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_left_in_the_background_is_noticed() {
        assert!(
            [
                "serve &",
                "(a; b) > /dev/null 2>&1 &",
                "serve & sleep 1",
                "sh -c 'serve &'",
                "echo 'a' & echo 'b'",
                "cat > j <<'E'\nx\nE\nsh j &"
            ]
            .into_iter()
            .all(may_detach)
        );
        let plain = [
            "a && b",
            "a 2>&1 | b",
            "a &> log",
            "a & b & wait",
            "git commit -m 'Cart & tax'",
            "cat <<E\nx & y\nE",
        ];
        assert!(!plain.into_iter().any(may_detach));
    }

    #[test]
    fn plain_reading_is_known() {
        for command in [
            "ls -la",
            "cat a b && grep -rn 'x y' tests > /dev/null",
            "cd src; git diff HEAD | head -n 5",
        ] {
            assert!(only_reads(command), "{command}");
        }
    }

    #[test]
    fn anything_that_could_write_is_not() {
        for command in [
            "cat a > b",
            "cat a > /dev/null.txt",
            "cat a | tee b",
            "ls; rm a",
            "ls\nrm a",
            "ls & rm a",
            "echo $(rm a)",
            "echo `rm a`",
            "cat <(rm a)",
            "PATH=. ls",
            "./cat a",
            "git diff --output=a",
            "git stash",
            "git -c core.pager=x log",
            "echo 'a;' ; rm a",
        ] {
            assert!(!only_reads(command), "{command}");
        }
    }
}
