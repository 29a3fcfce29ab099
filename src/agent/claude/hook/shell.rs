//! What the text of a shell command tells of its effects.

const READERS: [&str; 13] =
    ["cat", "cd", "diff", "du", "echo", "grep", "head", "ls", "pwd", "stat", "tail", "wc", "which"];
const GIT_READERS: [&str; 6] = ["blame", "diff", "log", "ls-files", "show", "status"];
const HARMLESS_REDIRECTIONS: [&str; 5] =
    [" 2>&1", " 2>/dev/null", " 2> /dev/null", " >/dev/null", " > /dev/null"];

/// Whether `command` writes nothing, so that what changes while it runs is the human's.
///
/// Errs towards `false`: any syntax but plain words, quotes, pipes and lists may write.
pub fn only_reads(command: &str) -> bool {
    let strip = |text: String, harmless| text.replace(&format!("{harmless} "), " ");
    let command = HARMLESS_REDIRECTIONS.iter().fold(format!("{command} "), strip);
    let command = command.replace("&&", ";").replace("||", ";");
    if command.contains(['>', '<', '`', '$', '&', '(', '{', '\\', '#', '!']) {
        return false;
    }
    // A separator inside quotes leaves halves that do not parse.
    command.split([';', '|', '\n']).all(|part| {
        let Some(words) = shlex::split(part) else { return false };
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["git", action, rest @ ..] => {
                GIT_READERS.contains(action)
                    && !rest.iter().any(|word| word.starts_with("--ou") || word.starts_with("--ex"))
            }
            [program, ..] => READERS.contains(program),
            [] => true,
        }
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
            || line.trim_end().ends_with('&')
    };
    // The text of a here-document is not the shell's.
    command.lines().filter(is_shell).any(detaches) && !command.trim_end().ends_with("wait")
}

/// The words of `command` that may name what it merges with `git merge --squash` or `git pull --squash`.
pub fn squashed_revisions(command: &str) -> Vec<String> {
    let parts = command.split([';', '|', '&', '\n']).filter(|part| part.contains("--squash"));
    let revisions = |words: Vec<String>| {
        let mut words = words.into_iter().filter(|word| !word.starts_with('-'));
        match (words.next().as_deref(), words.next().as_deref()) {
            (Some("git"), Some("merge")) => words.collect(),
            (Some("git"), Some("pull")) => vec!["FETCH_HEAD".to_owned()],
            _ => Vec::new(),
        }
    };
    parts.filter_map(shlex::split).flat_map(revisions).collect()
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
                "cat > j <<'E'\nx\nE\nsh j &"
            ]
            .into_iter()
            .all(may_detach)
        );
        let plain = ["a && b", "a 2>&1 | b", "a &> log", "a & b & wait", "cat <<E\nx & y\nE"];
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
