//! Groups tokens into lines, and finds which line lies inside which.

use super::line::Line;
use super::tokens::{Kind, Syntax, Token};

pub fn outline<'a>(tokens: &[Token<'a>], syntax: Syntax) -> Vec<Line<'a>> {
    let mut lines: Vec<Line> = Vec::new();
    // The lines that may still gain others, each with its braces and indentation.
    let mut open: Vec<(usize, (usize, usize))> = Vec::new();
    let mut attributes = Vec::new();
    for (braces, tokens) in join_rows(tokens, syntax) {
        if is_attribute(tokens) {
            attributes.extend(tokens);
            continue;
        }
        if syntax == Syntax::Python && is_docstring(tokens) {
            continue;
        }
        let level = (braces, tokens[0].indent);
        while let Some((at, _)) = open.pop_if(|(_, outer)| *outer >= level) {
            lines[at].end = lines.len();
        }
        let (parent, depth) = (open.last().map(|&(at, _)| at), open.len());
        open.push((lines.len(), level));
        let attributes = std::mem::take(&mut attributes);
        lines.push(Line { attributes, tokens: tokens.to_vec(), parent, depth, end: 0 });
    }
    for (at, _) in open {
        lines[at].end = lines.len();
    }
    lines
}

/// Joins the rows that a formatter broke. Each line comes with the count of braces open before it.
fn join_rows<'t, 'a>(tokens: &'t [Token<'a>], syntax: Syntax) -> Vec<(usize, &'t [Token<'a>])> {
    let mut lines = Vec::new();
    let mut closers = Vec::new();
    let (mut start, mut braces_at_start, mut braces) = (0, 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && token.row != tokens[at - 1].row {
            let is_in_brackets =
                closers.last().is_some_and(|&closer| closer != "}" || syntax == Syntax::Python);
            let is_indented = token.indent > tokens[start].indent || token.is_any(") ] }");
            let opens_body = token.code() == "{" && !tokens[at - 1].is_any("{ } , ;");
            if !((is_in_brackets && is_indented) || opens_body || tokens[at - 1].code() == "\\") {
                lines.push((braces_at_start, &tokens[start..at]));
                (start, braces_at_start) = (at, braces);
            }
        }
        match token.code() {
            "(" => closers.push(")"),
            "[" => closers.push("]"),
            "{" => {
                closers.push("}");
                braces += 1;
            }
            "}" if braces > 0 => {
                while closers.pop().is_some_and(|closer| closer != "}") {}
                braces -= 1;
            }
            other => drop(closers.pop_if(|closer| *closer == other)),
        }
    }
    lines.extend((start < tokens.len()).then(|| (braces_at_start, &tokens[start..])));
    lines
}

fn is_attribute(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else { return false };
    let holds_more = tokens[tokens.len() - 1].is_any("{ } ;") || second.kind == Kind::Text;
    (first.code() == "@" || [first.code(), second.code()] == ["#", "["]) && !holds_more
}

fn is_docstring(tokens: &[Token]) -> bool {
    matches!(tokens, [only] if only.kind == Kind::Text && !only.text.contains(">>>"))
}
