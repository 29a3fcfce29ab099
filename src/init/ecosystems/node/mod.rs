mod build;
mod select;

use serde_json::Value as Json;

use super::Ecosystem;
use crate::automation;
use crate::automation::{Folder, regex};
use crate::init::stack::{Choice, Off, Stack, line};

pub const NODE: Ecosystem = Ecosystem {
    name: "node",
    is_in: |folder| folder.has(MANIFEST),
    stands_alone,
    inspect,
    start: |folder, program| {
        let package = Package::read(folder);
        package.will_have(program).then(|| package.start(program))
    },
    images: &["node", "nodejs", "bun"],
};

const MANIFEST: &str = "package.json";
const DEPENDENCY_KEYS: [&str; 2] = ["dependencies", "devDependencies"];
const LOCK_FILES: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

/// The usual names of each check's script, best first.
const TEST_SCRIPTS: [&str; 3] = ["test", "test:ci", "test:unit"];
const LINT_SCRIPTS: [&str; 5] = ["lint", "lint:check", "lint:ci", "check:lint", "test:lint"];
const TYPE_SCRIPTS: [&str; 9] = [
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "check:type",
    "types:check",
    "test:types",
    "lint:types",
    "types",
];
const FORMAT_SCRIPTS: [&str; 5] =
    ["format:check", "fmt:check", "prettier:check", "check:format", "check-format"];

/// Each runner, and the arguments with which it runs once.
const RUNNERS: [(&str, &str); 3] = [("vitest", "run"), ("jest", ""), ("mocha", "")];

const REWRITES: Off = Off::Unfit("its script rewrites files or never ends");
const BIOME_FILES: [&str; 2] = ["biome.json", "biome.jsonc"];
const NEEDS_BROWSER: Off = Off::Unfit("its script needs a browser and a running app");
const NOT_LOADED: Off = Off::Unfit("the CI builds, but no test seems to load the result");
const PART_OF_TESTS: Off = Off::Unfit("the test script runs it");

/// What keeps a script from being a check.
const UNFIT: [(&str, Off); 6] = [
    (r#"^(echo( +("[^"]*"|[^"&;|]+))*)?[ &;]*(exit \d|true)?$"#, Off::NoTests),
    (r" --(write|fix|apply|apply-unsafe|watch|watchAll)(=true)?( |;|$)", REWRITES),
    (r"\b(jest|vitest|ava)\b[^&;|]* (-u|--update[\w-]*)( |;|$)", REWRITES),
    (r"\b(tsc|prettier|mocha)\b[^&;|]* -w( |;|$)", REWRITES),
    (r"\bvitest (watch|dev)\b|^ng test$", REWRITES),
    (r"(^| )(playwright|cypress)( |$)", NEEDS_BROWSER),
];

/// The members of a workspace share its lock file.
fn stands_alone(folder: &Folder) -> bool {
    LOCK_FILES.iter().any(|(file, _)| folder.has(file))
        && Package::read(folder).tests().off.is_none()
}

fn inspect(folder: &Folder) -> Stack {
    let package = Package::read(folder);
    if !package.manifest.is_object() {
        let mend = "mend package.json, which is not valid JSON";
        return Stack::new("node", &folder.path, vec![Choice::new("node-test")])
            .unless_ready(false, mend);
    }
    let mut tests = package.tests();
    let command = tests.command.as_deref().unwrap_or_default();
    // Bun's preset knows its own runner.
    if command != "bun test" {
        tests.select = select::selection(folder, command, |program| package.start(program));
    }
    let mut checks = vec![tests];
    let linters = [
        ("node-lint", &LINT_SCRIPTS[..], "eslint", package.eslint()),
        ("node-types", &TYPE_SCRIPTS, "tsc", package.typescript()),
        ("node-format", &FORMAT_SCRIPTS, "prettier", Choice::off("node-format", Off::Unused)),
        ("biome", &[], "biome", package.biome()),
    ];
    for (name, scripts, tool, by_settings) in linters {
        let commands = checks.iter().filter(|check| check.is_on()).flat_map(|check| &check.command);
        let earlier: Vec<_> = commands.flat_map(|line| automation::calls(folder, line)).collect();
        let by_tool = package.as_in_ci(name, tool).unwrap_or(by_settings);
        let by_tool = by_tool.only_if(Off::Unused, || !earlier.iter().any(|call| call.is(tool)));
        checks.push(match package.script(name, scripts) {
            Some(script) if script.off != Some(REWRITES) || !by_tool.is_on() => script,
            _ => by_tool,
        });
    }
    if let Some(build) = package.build(&checks[0]) {
        for check in &mut checks {
            check.needs = build.is_on().then_some(build.name);
        }
        checks.push(build);
    }
    let preset = if package.manager == "bun" { "bun" } else { "node" };
    let install = format!("run `{} install`", package.manager);
    Stack::new(preset, &folder.path, checks).unless_ready(package.is_installed(), &install)
}

fn manager(folder: &Folder) -> &'static str {
    let found = folder.upward().find_map(|(above, _)| {
        let manifest = above.json(MANIFEST);
        let named = manifest["packageManager"].as_str().unwrap_or_default();
        LOCK_FILES.iter().find(|(file, manager)| named.starts_with(manager) || above.has(file))
    });
    found.map_or("npm", |(_, manager)| manager)
}

struct Package<'a> {
    folder: &'a Folder<'a>,
    manifest: Json,
    manager: &'static str,
}

impl<'a> Package<'a> {
    fn read(folder: &'a Folder<'a>) -> Self {
        Self { manifest: folder.json(MANIFEST), manager: manager(folder), folder }
    }

    fn tests(&self) -> Choice {
        let runners =
            self.folder.ci_calls().filter(|call| !call.is_linter() && call.tool.is_some());
        let in_ci = runners.filter_map(|call| call.task.as_deref());
        let script =
            self.script("node-test", &TEST_SCRIPTS.into_iter().chain(in_ci).collect::<Vec<_>>());
        let runner = RUNNERS.into_iter().find(|(name, _)| self.depends_on(name));
        match (script, runner) {
            (Some(script), _) if script.off.is_none() => script,
            (_, Some((program, arguments))) => self.tool("node-test", true, program, arguments),
            (Some(script), None) if script.off != Some(Off::NoTests) => script,
            _ => self.built_in_runner(),
        }
    }

    /// The build, if the tests load what it makes and do not start it. They would pass on old code.
    fn build(&self, tests: &Choice) -> Option<Choice> {
        let command = tests.command.as_ref().filter(|_| tests.is_on())?;
        let script = self.script("node-build", &["build"]).filter(Choice::is_on)?;
        let is_loaded = build::is_loaded_by_tests(self.folder);
        let matters = is_loaded || build::is_in_ci(self.folder);
        (matters && !build::is_started_by(self.folder, command))
            .then(|| script.only_if(NOT_LOADED, || is_loaded))
    }

    fn built_in_runner(&self) -> Choice {
        let (command, module) = match self.manager {
            "bun" => ("bun test", "bun:test"),
            _ => ("node --test", "node:test"),
        };
        let sources = self.folder.find("{.,{lib,src,test,tests}/**}/*.{js,mjs,cjs,ts,mts}");
        let has_tests = || self.folder.mentions(sources, module);
        Choice::new("node-test").running(command).only_if(Off::NoTests, has_tests)
    }

    /// The script or the command with which the CI runs `tool`.
    fn as_in_ci(&self, check: &'static str, tool: &str) -> Option<Choice> {
        self.folder.ci_calls().filter(|call| call.is(tool)).find_map(|call| {
            let script = call.task.as_ref().and_then(|name| self.script(check, &[name]));
            script.filter(Choice::is_on).or_else(|| {
                let arguments = line(&call.start[1..].join(" "), &call.portable_arguments()?);
                Some(self.tool(check, true, &call.start[0], &arguments))
            })
        })
    }

    fn biome(&self) -> Choice {
        let is_set_up = self.folder.has_any(&BIOME_FILES) && self.depends_on("@biomejs/biome");
        self.tool("biome", is_set_up, "biome", "ci --colors=off")
    }

    fn eslint(&self) -> Choice {
        let is_set_up = self.folder.holds("eslint.config.*")
            && !self.folder.ci_lints()
            && self.depends_on("eslint");
        self.tool("node-lint", is_set_up, "eslint", ".")
    }

    fn typescript(&self) -> Choice {
        let has_references = self.folder.mentions(["tsconfig.json"], "\"references\"");
        let arguments = if has_references { "--build --noEmit" } else { "--noEmit" };
        let is_set_up = self.folder.has("tsconfig.json")
            && self.depends_on("typescript")
            && !self.depends_on("vue-tsc");
        self.tool("node-types", is_set_up, "tsc", arguments)
    }

    /// The first fit script of these names; else an unfit one, turned off.
    fn script(&self, check: &'static str, names: &[&str]) -> Option<Choice> {
        let choices = names.iter().filter_map(|&name| {
            let text = self.script_text(name)?;
            let word = shlex::try_quote(name).ok()?;
            let command = match (self.manager, name) {
                ("npm", "test") => "npm test".to_owned(),
                ("bun", _) if text == "bun test" => text.to_owned(),
                (manager, _) => format!("{manager} run {word}"),
            };
            let flaw = UNFIT.iter().find(|(sign, _)| regex(sign).is_match(text));
            let choice = Choice { off: flaw.map(|&(_, off)| off), ..Choice::new(check) }
                .running(command)
                .only_if(Off::Unused, || !self.only_delegates(text))
                .only_if(PART_OF_TESTS, || check == "node-test" || !self.tests_call(name));
            Some(choice)
        });
        choices.min_by_key(|choice| choice.off.is_some())
    }

    fn script_text(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str()
    }

    /// Run twice at once, a script would race with itself, and with the build that tests start.
    fn tests_call(&self, script: &str) -> bool {
        let of_script = automation::calls(self.folder, &format!("npm run {script}"));
        let of_tests = automation::calls(self.folder, "npm test");
        let is_run =
            |call: &automation::Call| of_tests.iter().any(|other| other.line() == call.line());
        self.script("node-test", &["test"]).is_some_and(|test| test.is_on())
            && !of_script.is_empty()
            && of_script.iter().all(is_run)
    }

    /// A workspace's script that calls that of one member, which is better checked by itself.
    fn only_delegates(&self, script: &str) -> bool {
        self.manifest.get("workspaces").is_some()
            && script.split(' ').any(|word| matches!(word, "--filter" | "-w" | "--workspace"))
            && !script.contains('*')
    }

    /// A check that runs an installed program, for want of a script.
    fn tool(&self, check: &'static str, is_set_up: bool, program: &str, arguments: &str) -> Choice {
        Choice::new(check)
            .running(format!("{} {arguments}", self.start(program)).trim_end())
            .only_if(Off::Unused, || is_set_up)
            .only_if(Off::NotInstalled, || self.will_have(program))
    }

    fn start(&self, program: &str) -> String {
        let usual = format!("node_modules/.bin/{program}");
        if let Some(way) = self.way_to(&usual) {
            return way + &usual;
        }
        match self.manager {
            // npx would ask the registry for a package of the program's name.
            "npm" => self.way_to("package-lock.json").unwrap_or_default() + &usual,
            "pnpm" => format!("pnpm exec {program}"),
            manager => format!("{manager} run {program}"),
        }
    }

    /// With no `node_modules`, the packages are yet to come, or Yarn keeps them zipped.
    fn will_have(&self, program: &str) -> bool {
        self.way_to(&format!("node_modules/.bin/{program}")).is_some()
            || self.folder.is_contained
            || self.way_to("node_modules").is_none()
    }

    fn is_installed(&self) -> bool {
        DEPENDENCY_KEYS.iter().all(|key| !self.manifest[key].is_object())
            || self.way_to("node_modules").is_some()
            || self.way_to(".pnp.cjs").is_some()
    }

    fn depends_on(&self, name: &str) -> bool {
        DEPENDENCY_KEYS.iter().any(|key| self.manifest[key].get(name).is_some())
    }

    /// The way to the nearest folder that has `path`, up to the top of the package's workspace.
    fn way_to(&self, path: &str) -> Option<String> {
        for (above, way) in self.folder.upward() {
            if above.has(path) {
                return Some(way);
            } else if LOCK_FILES.iter().any(|(file, _)| above.has(file)) {
                break;
            }
        }
        None
    }
}
