//! One statement, or the header of a block, and what its spelling says of it.

use super::tokens::{Kind, Token, is_listed};

const FUNCTIONS: &str = "def fn func function void sub";
const TYPES: &str = "class struct enum trait interface type impl mod macro_rules";
const IMPORTS: &str = "import from use using require require_once package namespace";
const TEST_CALLS: &str = "it test specify scenario fit xit xtest";
const GROUP_CALLS: &str = "describe context suite fdescribe xdescribe";
/// Functions that a runner calls by itself, in lower case and without underscores.
const HOOKS: &str = "setup setupclass setupmodule setupmethod setupfunction setupbeforeclass \
    setuptest setupsuite setuptestdata asyncsetup teardown teardownmethod asyncteardown init call \
    run runtest runbare loadtests testmain pytestgeneratetests assertpreconditions \
    onnotsuccessfultest";
const HOOK_ATTRIBUTES: &str = "autouse before Before BeforeEach BeforeAll BeforeClass";

#[derive(Debug)]
pub struct Line<'a> {
    pub attributes: Vec<Token<'a>>,
    pub tokens: Vec<Token<'a>>,
    pub parent: Option<usize>,
    pub depth: usize,
    /// The first line that is not inside this one.
    pub end: usize,
}

/// What is worked out once for each line.
#[derive(Debug)]
pub struct Facts<'a> {
    pub name: Option<&'a str>,
    pub titles: Vec<String>,
    /// Whether the names bound inside it are its own.
    pub opens_scope: bool,
    pub is_hook: bool,
    pub is_import: bool,
    pub is_focused: bool,
}

impl<'a> Line<'a> {
    pub fn facts(&self) -> Facts<'a> {
        let name = self.name();
        Facts {
            name,
            titles: self.titles(),
            opens_scope: name.is_some() || self.is_function(),
            is_hook: self.is_hook(),
            is_import: self.is_import(),
            is_focused: self.is_focused(),
        }
    }

    /// Whether it has the runner leave out every other test.
    fn is_focused(&self) -> bool {
        (self.code(2) == "only" || self.tokens[0].is_any("fit fdescribe"))
            && (self.is_test() || self.is_group())
    }

    pub fn all_tokens(&self) -> impl Iterator<Item = &Token<'a>> {
        self.attributes.iter().chain(&self.tokens)
    }

    /// The spelling of a token. Empty past either end.
    pub fn code(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", Token::code)
    }

    pub fn has_any(&self, spellings: &str) -> bool {
        self.tokens.iter().any(|token| token.is_any(spellings))
    }

    /// Where the name of the function or type that it defines stands.
    pub fn name_at(&self) -> Option<usize> {
        let mut head = self.tokens.iter().take_while(|token| !token.is_any("= . \" , => import"));
        let keyword = head.position(|token| token.is_any(FUNCTIONS) || token.is_any(TYPES))?;
        let at = match (self.code(keyword.wrapping_sub(1)), self.code(keyword + 1)) {
            ("(", _) => return None,
            // A method's receiver.
            (_, "(") if self.code(keyword) == "func" => {
                self.tokens.iter().position(|token| token.code() == ")")? + 1
            }
            (_, "!" | "*") => keyword + 2,
            _ => keyword + 1,
        };
        (self.tokens.get(at)?.kind == Kind::Word).then_some(at)
    }

    /// The function or type that it defines, by a keyword or by giving a closure a name.
    fn name(&self) -> Option<&'a str> {
        let closure = || match self.targets()[..] {
            [only] if self.is_function() => Some(only),
            _ => None,
        };
        self.name_at().or_else(closure).map(|at| self.code(at))
    }

    pub fn is_function(&self) -> bool {
        self.has_any(FUNCTIONS) || self.has_any("=> lambda")
    }

    /// Where the names on the left of its `=` stand.
    pub fn targets(&self) -> Vec<usize> {
        let end = self.tokens.iter().position(|token| token.is_any("= := ("));
        let end = end.filter(|&end| self.code(end) != "(" && !self.is_import()).unwrap_or(0);
        let is_target = |&at: &usize| {
            self.tokens[at].kind == Kind::Word
                && !self.tokens[at].is_any("const let var")
                && is_listed(self.code(at + 1), "= := : , } ] [ . -> :: + - *")
        };
        (0..end).take_while(|&at| self.code(at) != ":").filter(is_target).collect()
    }

    pub fn is_import(&self) -> bool {
        let loads = |pair: &[Token]| pair[0].code() == "=" && pair[1].code() == "require";
        (self.tokens[0].is_any(IMPORTS) && !is_listed(self.code(1), ". ="))
            || self.tokens.windows(2).any(loads)
    }

    pub fn is_test(&self) -> bool {
        let Some(name) = self.name_at().map(|at| self.code(at)) else {
            return self.calls(TEST_CALLS);
        };
        let is_marked = self.attributes.iter().any(|token| token.is_any("test Test rstest"));
        let is_named = ["test", "Test", "it_", "should"].iter().any(|head| name.starts_with(head));
        self.has_any(FUNCTIONS) && (is_marked || is_named) && !self.is_hook()
    }

    /// Whether it opens a group of tests, as `describe` does.
    pub fn is_group(&self) -> bool {
        self.calls(GROUP_CALLS)
    }

    fn calls(&self, functions: &str) -> bool {
        self.tokens[0].is_any(functions)
            && is_listed(self.code(1), "( . \"")
            && self.has_any("\" each")
    }

    fn is_hook(&self) -> bool {
        self.name().is_some_and(|name| is_listed(&name.replace('_', "").to_lowercase(), HOOKS))
            || self.attributes.iter().any(|token| token.is_any(HOOK_ATTRIBUTES))
    }

    /// What a runner may call the test or the group that it opens.
    fn titles(&self) -> Vec<String> {
        match self.name_at() {
            Some(at) => vec![self.code(at).to_owned()],
            None if self.is_test() || self.is_group() => {
                let texts = self.tokens.iter().filter(|token| token.kind == Kind::Text);
                texts.map(|token| token.letters().collect()).collect()
            }
            None => Vec::new(),
        }
    }
}

/// What a formatter leaves alone: no semicolons, trailing commas or parentheses around something.
pub fn essence<'t, 'a: 't>(lines: impl IntoIterator<Item = &'t Line<'a>>) -> Vec<Token<'a>> {
    let tokens: Vec<_> = lines.into_iter().flat_map(Line::all_tokens).collect();
    let code = |at: usize| tokens.get(at).map_or("", |token| token.code());
    let stays = |&at: &usize| match code(at) {
        ";" | ")" | "\\" => false,
        "(" => code(at + 1) == ")",
        "," => !is_listed(code(at + 1), ") ] }"),
        _ => true,
    };
    (0..tokens.len()).filter(stays).map(|at| *tokens[at]).collect()
}
