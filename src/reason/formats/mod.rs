//! The known outputs, as data. Each has its samples under `tests/tool-output/`.

mod dotnet;
mod fallback;
mod go;
mod javascript;
mod jvm;
mod php;
mod python;
mod ruby;
mod runners;
mod rust;
mod shapes;
mod symfony;

use super::format::Format;
pub use fallback::{
    ANNOUNCES, CAUSED_BY, COMPLAINT, LONE_NAME, NO_PROSE, ROUTINE, ROW_NUMBER, TEST_HEADING,
};
pub use python::PYTEST_FRAMES;
pub use shapes::ANY_FRAMES;

/// When two rules fit a line, the earlier one takes it.
pub static FORMATS: &[Format] = &[
    python::PYTEST,
    python::UNITTEST,
    python::TRACEBACK,
    php::PHPUNIT,
    php::PHP,
    php::PHPSTAN,
    php::PINT,
    php::PHPCS,
    symfony::CONSOLE,
    rust::LIBTEST,
    rust::NEXTEST,
    rust::RUSTFMT,
    go::GO_TEST,
    javascript::JEST,
    javascript::VITEST,
    javascript::TAP,
    javascript::AVA,
    javascript::BUN,
    javascript::DENO,
    javascript::BIOME,
    javascript::ESLINT_JSON,
    jvm::MAVEN,
    jvm::GRADLE,
    dotnet::DOTNET_TEST,
    ruby::RSPEC_AND_JASMINE,
    ruby::MINITEST,
    runners::MOCHA,
    runners::CTEST,
    runners::OTHER_REPORTERS,
    runners::GOOGLETEST,
    runners::CATCH2,
    runners::TEST_MORE,
    runners::BUSTED,
    runners::WRAPPERS,
    shapes::SHELLCHECK,
    shapes::DIAGNOSTICS,
    shapes::TRACES,
    fallback::ANY_TOOL,
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reason::format::{Frames, Kind, Rule};
    use crate::reason::regexes::Regexes;

    /// Compiles `source` and checks that each of its groups has a known role.
    fn check(source: &'static str, known: &str) {
        for name in Regexes::default().get(source).capture_names().flatten() {
            let role = name.trim_end_matches(|c: char| c.is_ascii_digit());
            assert!(known.split(' ').any(|known| known == role), "{name} in {source}");
        }
    }

    fn sources(rule: &Rule) -> Vec<&'static str> {
        let mut sources = vec![rule.head, rule.unless, rule.until, rule.requires, rule.follows];
        sources.extend([rule.above, rule.under, rule.logged_after].iter().chain(rule.details));
        if let Frames::InnermostFirst(source) | Frames::InnermostLast(source) = rule.frames {
            sources.push(source);
        }
        if let Kind::AssertionIf(source)
        | Kind::ErrorIf(source)
        | Kind::AssertionIfMessage(source) = rule.kind
        {
            sources.push(source);
        }
        sources
    }

    #[test]
    fn every_regex_compiles_and_names_only_known_roles() {
        for format in FORMATS {
            for mark in format.marks {
                check(
                    mark.line,
                    "passed failed total skipped errors faults red stopped went_on kept spoke some uncounted doubtful runs_in ran_in cleared names",
                );
            }
            for source in format.rules.iter().flat_map(sources) {
                check(
                    source,
                    "suite test test_file file line message more cause excerpt label boxed wrapped",
                );
            }
        }
    }
}
