//! Reads the verifier's answer.

use crate::engine::plain_line;

const GAPS_LIMIT: usize = 220;

/// Whether it passed, and its gaps on one line. `None` unless it gives one clear verdict.
pub fn parse(answer: &str) -> Option<(bool, String)> {
    let lines: Vec<String> = answer.lines().map(|line| line.replace(['*', '`', '#'], "")).collect();
    let field =
        |line: &str, name: &str| line.trim().strip_prefix(name).map(|rest| rest.trim().to_owned());
    let mut verdicts = lines.iter().filter_map(|line| field(line, "VERDICT:")).map(|text| {
        let mut words = text
            .split(|letter: char| !letter.is_alphabetic())
            .filter(|word| matches!(*word, "PASS" | "FAIL"));
        words
            .next()
            .filter(|first| text.starts_with(first) && words.all(|word| word == *first))
            .map(|word| word == "PASS")
    });
    let passed = verdicts.next()??;
    let gaps = lines.iter().skip_while(|line| field(line, "GAPS:").is_none());
    let gaps = gaps.take_while(|line| field(line, "EVIDENCE:").is_none());
    let gaps: Vec<_> =
        gaps.map(|line| field(line, "GAPS:").unwrap_or_else(|| line.clone())).collect();
    verdicts
        .all(|other| other == Some(passed))
        .then(|| (passed, plain_line(&gaps.join(" "), GAPS_LIMIT)))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn one_clear_verdict_counts() {
        assert_eq!(parse("VERDICT: PASS"), Some((true, String::new())));
        let answer =
            "Done.\r\n**VERDICT: FAIL**\r\nGAPS:\r\n- a.py:3 no test\r\nEVIDENCE: OK verify";
        assert_eq!(parse(answer), Some((false, "- a.py:3 no test".to_owned())));
    }

    #[test]
    fn anything_else_does_not() {
        for answer in [
            "Looks good",
            "VERDICT: PASS or FAIL",
            "VERDICT: not PASS",
            "VERDICT: PASSABLE",
            "VERDICT: PASS\nVERDICT: FAIL",
        ] {
            assert_eq!(parse(answer), None, "{answer}");
        }
    }
}
