//! The lines that bear on a test: which names they use and bind, and how often they could disarm it.

use std::collections::{HashMap, HashSet};

use super::Source;
use super::line::Line;
use super::tokens::{Kind, Syntax, is_listed};

const SKIPS: &str = "skip skipif skipIf skipUnless skipTest SkipTest Skip Skipf SkipNow xfail \
    importorskip expectedFailure markTestSkipped markTestIncomplete pending";
const REPLACES: &str = "doMock unstable_mockModule spyOn mockImplementation mockReturnValue \
    mockResolvedValue stub stubGlobal patch setattr delattr globals defineProperty";
const SWITCHES: &str = "__test__ __unittest_skip__ load_tests expectNotToPerformAssertions";

#[derive(Debug, Default)]
pub struct Setting<'a> {
    /// For each line of the file, whether it bears on the test.
    pub bears: Vec<bool>,
    used: HashSet<&'a str>,
    /// Used after a dot.
    members: HashSet<&'a str>,
    locals: HashSet<&'a str>,
    bindings: HashMap<&'a str, usize>,
    member_bindings: HashMap<&'a str, usize>,
    /// The places that each name is imported from.
    imports: HashMap<&'a str, HashSet<String>>,
    disarmers: usize,
}

impl<'a> Setting<'a> {
    /// Unless `whole_file`, what lies outside the headers around `tests` is the code under test.
    pub fn of(source: &Source<'a>, tests: &[usize], whole_file: bool) -> Self {
        let (lines, facts) = (&source.lines, &source.facts);
        let mut own = vec![false; lines.len()];
        tests.iter().flat_map(|&test| source.outward(test)).for_each(|at| own[at] = true);
        let mut is_nested = vec![false; lines.len()];
        for (at, line) in lines.iter().enumerate() {
            is_nested[at] = line.parent.is_some_and(|above| {
                let is_header = own[above] && !tests.contains(&above);
                is_nested[above] || (facts[above].opens_scope && !is_header)
            });
        }
        let disarmers = facts.iter().filter(|line| line.is_focused).count();
        let mut setting = Self { bears: vec![false; lines.len()], disarmers, ..Self::default() };
        // A line that bears on the test may name a helper further up.
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (at, line) in lines.iter().enumerate() {
                let is_open = |above: usize| setting.bears[above] && !facts[above].is_import;
                let is_run = || line.parent.map_or(whole_file, is_open) && setting.runs(source, at);
                if !setting.bears[at] && (own[at] || is_run()) {
                    (setting.bears[at], has_grown) = (true, true);
                    setting.note(source, at, is_nested[at]);
                }
            }
        }
        setting
    }

    /// Whether a line runs with the test: a hook, a definition in use, or a loose statement.
    fn runs(&self, source: &Source, at: usize) -> bool {
        let (line, facts) = (&source.lines[at], &source.facts[at]);
        let Some(name) = facts.name else {
            return !source.holds_tests[at] && [line.code(0), line.code(1)] != ["if", "__name__"];
        };
        facts.is_hook
            || (self.used.contains(name) && !self.locals.contains(name))
            || (self.members.contains(name) && line.parent.is_some())
    }

    fn note(&mut self, source: &Source<'a>, at: usize, is_nested: bool) {
        let line = &source.lines[at];
        if line.is_import() {
            return self.note_import(source.block(at));
        }
        self.note_uses(line);
        self.note_bindings(line, is_nested, source.syntax);
        self.disarmers += (0..line.tokens.len()).filter(|&at| disarms(line, at)).count();
    }

    /// Whether `after` gives a name that the test used another meaning, or could disarm it.
    pub fn is_undermined_in(&self, after: &Self) -> bool {
        let count = |bindings: &HashMap<_, usize>, name| bindings.get(name).copied().unwrap_or(0);
        let sources = |setting: &Self, name| setting.imports.get(name).map_or(0, HashSet::len);
        let is_rebound = |name| {
            let (bound, imported) = (count(&self.bindings, name), sources(self, name));
            if bound + imported == 0 {
                // An import may be one that was missing.
                return !self.locals.contains(name) && count(&after.bindings, name) > 0;
            }
            let still_imported = sources(after, name);
            count(&after.bindings, name) > bound
                || still_imported > imported
                || (imported > 0 && still_imported == 0)
        };
        let is_overwritten =
            |name| count(&after.member_bindings, name) > count(&self.member_bindings, name);
        after.disarmers > self.disarmers
            || self.used.iter().any(is_rebound)
            || self.members.iter().any(is_overwritten)
    }

    fn note_uses(&mut self, line: &Line<'a>) {
        self.used.extend(line.attributes.iter().map(|token| token.text));
        for at in (0..line.tokens.len()).filter(|&at| line.tokens[at].kind == Kind::Word) {
            let (name, behind) = (line.code(at), line.code(at.wrapping_sub(1)));
            let is_label = is_listed(line.code(at + 1), "= :")
                && (at == 0 || is_listed(behind, "( , {"))
                && !line.has_any("def");
            if is_member(line, at) {
                self.members.insert(name);
                let is_own = is_listed(line.code(at.wrapping_sub(2)), "self this cls static");
                self.used.extend(is_own.then_some(name));
            } else if is_listed(behind, "for as const let mut var") {
                self.locals.insert(name);
            } else if !is_label {
                self.used.insert(name);
            }
        }
    }

    fn note_bindings(&mut self, line: &Line<'a>, is_nested: bool, syntax: Syntax) {
        let mut bind = |at| *self.bindings.entry(line.code(at)).or_default() += 1;
        let is_method = |&at: &usize| line.code(at - 1) == ")" || line.has_any("impl");
        line.name_at().filter(|at| !is_nested && !is_method(at)).map(&mut bind);
        if line.code(0) == "global" || (line.code(0) == "del" && !is_nested) {
            bind(1);
        }
        let is_local = is_nested
            && (syntax == Syntax::Python
                || line.has_any("const let var := $")
                || line.code(1) == ":");
        for at in line.targets() {
            let (name, is_owner) = (line.code(at), is_listed(line.code(at + 1), ". -> ::"));
            match (is_member(line, at), is_owner) {
                (_, true) => {}
                (true, _) => {
                    *self.member_bindings.entry(name).or_default() += 1;
                    // Out here, its owner may be the test's class or module.
                    (!is_nested).then(|| bind(at));
                }
                _ if is_local => drop(self.locals.insert(name)),
                _ => bind(at),
            }
        }
    }

    fn note_import(&mut self, lines: &[Line<'a>]) {
        let tokens: Vec<_> = lines.iter().flat_map(|line| &line.tokens).collect();
        let code = |at: usize| tokens.get(at).map_or("", |token| token.code());
        let (names, rest): (Vec<_>, Vec<_>) =
            (0..tokens.len()).filter(|&at| tokens[at].kind != Kind::Mark).partition(|&at| {
                tokens[at].kind == Kind::Word
                    && code(at.wrapping_sub(1)) != "."
                    && (at + 1 == tokens.len() || is_listed(code(at + 1), ", ; ) } = from"))
            });
        let source: String = rest.iter().map(|&at| tokens[at].text).collect();
        for at in names {
            if is_listed(code(at.wrapping_sub(1)), "as :") {
                *self.bindings.entry(code(at)).or_default() += 1;
            } else {
                self.imports.entry(code(at)).or_default().insert(source.clone());
            }
        }
    }
}

fn is_member(line: &Line, at: usize) -> bool {
    is_listed(line.code(at.wrapping_sub(1)), ". -> ::")
}

fn disarms(line: &Line, at: usize) -> bool {
    let token = &line.tokens[at];
    let (behind, next) = (line.code(at.wrapping_sub(1)), line.code(at + 1));
    match token.code() {
        "return" => is_listed(next, "; }") || next.is_empty(),
        "exit" | "_exit" | "Exit" => next == "(" && is_listed(line.code(at + 2), "0 )"),
        "cfg" => behind == "[" && line.code(1) == "!",
        "extend" => line.code(0) == "expect",
        "mock" => next == "(" && behind == ".",
        // A mark that is given a name does nothing until it is used.
        _ if token.is_any(SKIPS) => {
            line.code(0) == "pytestmark"
                || ((next == "(" || line.code(0) == "raise") && !line.has_any("mark"))
        }
        _ if token.is_any(REPLACES) => is_listed(next, "( ."),
        _ => token.is_any(SWITCHES) || token.kind == Kind::BuildTag,
    }
}
