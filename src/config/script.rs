//! Splits a shell script into its commands, well enough for advice. No script is run this way.

use regex::Regex;

/// Only the last branch captures. The others skip escapes, quotes, comments and redirections.
const OPERATORS: &str = r#"(?msx)
    \\. | '[^']*' | "(?:\\.|[^"\\])*" | (?:^|[\ \t])\#[^\n]* | [<>]& | &>
    | ( && | \|\| | [|&;\n()`] )"#;

/// A program with its arguments.
#[derive(Debug, PartialEq, Eq)]
pub struct Step {
    /// Never empty.
    pub words: Vec<String>,
    /// What joins it to the next step.
    pub joint: Joint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
    Pipe,
    Background,
    /// A `;`, a line break, or the script's end.
    Sequence,
    /// The edge of a subshell.
    Nesting,
}

pub fn steps(script: &str) -> Vec<Step> {
    let operators = Regex::new(OPERATORS).expect("the regex is valid");
    let mut pieces = Vec::new();
    let mut start = 0;
    for operator in operators.captures_iter(script).filter_map(|found| found.get(1)) {
        let joint = match operator.as_str() {
            "&&" => Joint::And,
            "||" => Joint::Or,
            "|" => Joint::Pipe,
            "&" => Joint::Background,
            ";" | "\n" => Joint::Sequence,
            _ => Joint::Nesting,
        };
        pieces.push((&script[start..operator.start()], joint));
        start = operator.end();
    }
    pieces.push((&script[start..], Joint::Sequence));
    let step = |(text, joint)| Some(Step { words: shlex::split(text)?, joint });
    pieces.into_iter().filter_map(step).filter(|step| !step.words.is_empty()).collect()
}

impl Step {
    /// The first word that sets no variable.
    pub fn program(&self) -> Option<&str> {
        self.words.iter().map(String::as_str).find(|word| !word.contains('='))
    }

    pub fn runs_any(&self, programs: &[&str]) -> bool {
        self.program().is_some_and(|program| programs.contains(&program))
    }
}
