use super::Ecosystem;
use crate::automation::Folder;
use crate::init::preset;
use crate::init::stack::{Choice, Off, Selection, Stack, line};

pub const RUBY: Ecosystem = Ecosystem {
    name: "ruby",
    is_in: |folder| folder.has_any(&["Gemfile", ".rspec", "Rakefile"]),
    stands_alone: |folder| folder.has("Gemfile") && folder.has_any(&["spec", "test"]),
    inspect,
    start: |folder, program| Some(format!("{}{program}", launcher(folder))),
    images: &["ruby", "rails"],
};

const BUNDLER: &str = "bundle exec ";
const MINITESTS: &str = "test/**/{*_test,test_*}.rb";

fn launcher(folder: &Folder) -> &'static str {
    if folder.has("Gemfile") { BUNDLER } else { "" }
}

fn inspect(folder: &Folder) -> Stack {
    let is_rails = folder.has("bin/rails") && folder.has("config/application.rb");
    let preset = if is_rails { "rails" } else { "ruby" };
    let started = |command: String| command.replace(BUNDLER, launcher(folder));
    let check = |name| Choice::new(name).running(started(preset::command(preset, name)));
    let runner = |name, options: &[String]| {
        Choice::new(name)
            .running(line(&started(preset::command(preset, name)), options))
            .selecting(line(&started(preset::select(preset, name).1), options))
    };
    let manifests = || folder.find("{Gemfile,Gemfile.lock,*.gemspec,gemfiles/*}");
    let linter = |name, file, gem: &str| {
        let is_listed = || !folder.has("Gemfile") || folder.mentions(manifests(), gem);
        check(name).if_used(folder, folder.has(file)).only_if(Off::NotInstalled, is_listed)
    };

    // Specs that never name RSpec are Minitest's, and Rake runs them.
    let uses_rspec = folder.holds("spec/**/*_spec.rb")
        && (folder.has(".rspec")
            || folder.mentions(manifests().chain(folder.find("spec/*")), "(?i)rspec"));
    let tags = folder.ci_calls().find(|call| call.is("rspec")).map(|call| call.options(&["--tag"]));
    let excluded: Vec<_> = tags.into_iter().flatten().filter(|tag| tag.contains('~')).collect();
    let rspec = runner("rspec", &excluded).only_if(Off::Unused, || uses_rspec);
    let minitest = if is_rails || folder.mentions(["Rakefile"], r"TestTask|:test\b|load_tasks") {
        runner("minitest", &[])
    } else {
        let load_all = format!(
            r#"ruby -Ilib -Itest -e 'Dir["./{MINITESTS}"].each {{ |file| require file }}'"#
        );
        runner("minitest", &[]).running(format!("{}{load_all}", launcher(folder)))
    };
    let has_minitests =
        folder.holds(MINITESTS) || (!uses_rspec && folder.holds("{spec,test}/**/*spec*.rb"));
    let mut checks = if uses_rspec {
        let is_in_ci = || folder.ci_runs("minitest") || !folder.ci_runs("rspec");
        vec![rspec, minitest.only_if(Off::Unused, || has_minitests).only_if(Off::NotInCi, is_in_ci)]
    } else {
        vec![minitest.only_if(Off::NoTests, || has_minitests), rspec]
    };
    if !folder.holds(MINITESTS) && !uses_rspec {
        checks[0].select = Some(Selection::Impossible);
    }
    checks.push(linter("rubocop", ".rubocop.yml", r#"rubocop|["' ]standard\b"#));
    checks.push(linter("standardrb", ".standard.yml", "standard"));
    // `bundle check` would run the Gemfile, and may write a lock file.
    let is_ready = folder.is_contained
        || !folder.has("Gemfile")
        || (folder.has("Gemfile.lock") && folder.has_program("bundle"));
    Stack::new(preset, &folder.path, checks).unless_ready(is_ready, "run `bundle install`")
}
