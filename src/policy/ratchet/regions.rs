//! Tells code from comments and strings, with one regex for each family of languages.
//!
//! A plain quote opens a string only if the same line closes it, so a misreading stays on its line.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::Region;
use crate::policy::RelPath;

const SLASHES: &str = r"//[^\n]* | /\*.*?(?:\*/|\z)";
const HASH: &str = r"\#[^\n]*";
const QUOTES: &str = r#""(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'"#;
const TRIPLE_QUOTES: &str = r#""""(?:\\.|[^\\])*?(?:"""|\z) | '''(?:\\.|[^\\])*?(?:'''|\z)"#;
/// It may hold one more template, inside `${…}`.
const JS_TEMPLATE: &str = r"`(?:\\. | \$\{(?:`(?:\\.|[^`\\])*`|\{[^`{}]*\}|[^`{}])*\} | [^`\\])*`";
/// What stands before the slash tells it from a division.
const JS_REGEX: &str = r"(?:[=(,:!&|?;\[]|=>|\breturn)[\ \t]*/(?:\\.|\[[^\]\n]*\]|[^/*\\\n])(?:\\.|\[[^\]\n]*\]|[^/\\\n])*/";
const RUST_STRINGS: &str = r#"\b[bc]?r(?:"[^"]*" | \#".*?"\# | \#\#".*?"\#\# | \#\#\#".*?"\#\#\#)
    | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])'"#;

struct Language {
    extensions: &'static str,
    /// Code that would otherwise seem to open a comment or a string.
    code: &'static [&'static str],
    comments: &'static [&'static str],
    strings: &'static [&'static str],
}

const LANGUAGES: [Language; 8] = [
    Language {
        extensions: "py pyi",
        code: &[],
        comments: &[HASH],
        strings: &[TRIPLE_QUOTES, QUOTES],
    },
    Language { extensions: "rb rake", code: &[], comments: &[HASH], strings: &[QUOTES] },
    Language {
        extensions: "js jsx mjs cjs ts tsx mts cts vue svelte astro",
        code: &[JS_REGEX],
        comments: &[SLASHES, r"<!--.*?(?:-->|\z)"],
        strings: &[JS_TEMPLATE, QUOTES],
    },
    Language {
        extensions: "php",
        code: &[r"\#\["],
        comments: &[SLASHES, HASH],
        strings: &[QUOTES],
    },
    Language { extensions: "rs", code: &[], comments: &[SLASHES], strings: &[RUST_STRINGS] },
    Language { extensions: "go", code: &[], comments: &[SLASHES], strings: &["`[^`]*`", QUOTES] },
    Language {
        extensions: "java kt kts scala groovy gradle cs swift dart c h cc cpp hpp",
        code: &[],
        comments: &[SLASHES],
        strings: &[r#"@\$?"(?:""|[^"])*""#, r#"""".*?(?:"""|\z)"#, QUOTES],
    },
    // Data and prose.
    Language {
        extensions: "json md rst txt csv snap golden",
        code: &[],
        comments: &[],
        strings: &[".+"],
    },
];

/// The comments and strings of one file, in order.
pub struct Regions(Vec<(Range<usize>, Region)>);

impl Regions {
    /// `None` for a language that is not known.
    pub fn of(path: &RelPath, bytes: &[u8]) -> Option<Self> {
        static COMPILED: [OnceLock<Regex>; LANGUAGES.len()] = [const { OnceLock::new() }; _];
        let (_, extension) = path.name().rsplit_once('.')?;
        let is_its = |language: &Language| language.extensions.split(' ').any(|it| it == extension);
        let index = LANGUAGES.iter().position(is_its)?;
        let tokens = COMPILED[index].get_or_init(|| LANGUAGES[index].tokens());
        let regions = tokens.captures_iter(bytes).filter_map(|token| {
            let comment = token.name("comment").map(|it| (it.range(), Region::Comments));
            comment.or_else(|| token.name("string").map(|it| (it.range(), Region::Strings)))
        });
        Some(Self(regions.collect()))
    }

    pub fn at(&self, offset: usize) -> Region {
        let next = self.0.get(self.0.partition_point(|(range, _)| range.end <= offset));
        next.filter(|(range, _)| range.contains(&offset))
            .map_or(Region::Code, |(_, region)| *region)
    }
}

impl Language {
    fn tokens(&self) -> Regex {
        let group = |name: &str, forms: &[&str]| {
            (!forms.is_empty()).then(|| format!("(?{name}{})", forms.join("|")))
        };
        let groups = [
            group(":", self.code),
            group("<comment>", self.comments),
            group("<string>", self.strings),
        ];
        let groups: Vec<_> = groups.into_iter().flatten().collect();
        // An escaped mark, as in a regex literal, opens nothing.
        Regex::new(&format!(r"(?sx-u){} | \\.", groups.join("|"))).expect("the regex is valid")
    }
}
