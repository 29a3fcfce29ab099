use serde_json::Value as Json;

use super::Ecosystem;
use crate::init::folder::Folder;
use crate::init::stack::{Choice, Off, Stack};

pub const NODE: Ecosystem = Ecosystem {
    name: "node",
    is_in: |folder| folder.has("package.json"),
    inspect,
    covers_nested: true,
    images: &["node", "nodejs", "bun"],
};

const LOCK_FILES: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];
const REWRITES: Off = Off::Unfit("its script rewrites files or never ends");
const NEEDS_BROWSER: Off = Off::Unfit("its script needs a browser and a running app");

fn inspect(folder: &Folder) -> Stack {
    let package =
        Package { manifest: folder.json("package.json"), manager: manager(folder), folder };
    let typescript = || {
        let refers = folder.mentions(["tsconfig.json"], "\"references\"");
        let flags = if refers { "--build --noEmit" } else { "--noEmit" };
        let is_set_up = folder.has("tsconfig.json")
            && package.depends_on("typescript")
            && !package.depends_on("vue-tsc");
        package.tool("node-types", is_set_up, "tsc", flags)
    };
    let eslint = || {
        let is_set_up = folder.holds("eslint.config.*") && package.depends_on("eslint");
        package.tool("node-lint", is_set_up, "eslint", ".")
    };
    let types = ["typecheck", "type-check", "check-types", "check:types", "test:types", "types"];
    let formats = ["format:check", "fmt:check", "prettier:check", "check:format", "check-format"];
    let checks = vec![
        package.tests(),
        package.script("node-lint", &["lint"]).unwrap_or_else(eslint),
        package.script("node-types", &types).unwrap_or_else(typescript),
        package
            .script("node-format", &formats)
            .unwrap_or(Choice::new("node-format").only_if(Off::Unused, || false)),
    ];
    let lists_packages =
        ["dependencies", "devDependencies"].iter().any(|key| package.manifest[key].is_object());
    let lacks_packages =
        lists_packages && package.way_to("node_modules").is_none() && !folder.has(".pnp.cjs");
    let install = lacks_packages.then(|| format!("run `{} install`", package.manager));
    Stack { install, ..Stack::new("node", &folder.path, checks) }
}

fn manager(folder: &Folder) -> &'static str {
    let found = folder.upward().find_map(|(above, _)| {
        let manifest = above.json("package.json");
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

impl Package<'_> {
    fn depends_on(&self, name: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|key| self.manifest[key].get(name).is_some())
    }

    /// A workspace keeps its packages in a folder above.
    fn way_to(&self, path: &str) -> Option<String> {
        self.folder.upward().find(|(above, _)| above.has(path)).map(|(_, way)| way + path)
    }

    /// The first fit script of these names; else an unfit one, turned off.
    fn script(&self, check: &'static str, names: &[&str]) -> Option<Choice> {
        let choices = names.iter().filter_map(|&name| {
            let text = self.manifest["scripts"][name].as_str()?;
            let has_word = |words: &[&str]| text.split(' ').any(|word| words.contains(&word));
            let is_usual = self.manager == "npm" && matches!(name, "test" | "lint");
            let choice = Choice::new(check)
                .running((!is_usual).then(|| format!("{} run {name}", self.manager)))
                .only_if(Off::NoTests, || !text.contains("no test specified"))
                .only_if(REWRITES, || !has_word(&["--write", "--fix", "--watch", "--watchAll"]))
                .only_if(NEEDS_BROWSER, || !has_word(&["playwright", "cypress"]))
                .only_if(Off::Unused, || !self.only_delegates(text));
            Some(choice)
        });
        choices.min_by_key(|choice| choice.off.is_some())
    }

    /// A workspace's script that calls that of one member, which is better checked by itself.
    fn only_delegates(&self, script: &str) -> bool {
        self.manifest.get("workspaces").is_some()
            && script.split(' ').any(|word| matches!(word, "--filter" | "-w" | "--workspace"))
            && !script.contains('*')
    }

    fn tool(&self, check: &'static str, is_set_up: bool, program: &str, arguments: &str) -> Choice {
        let usual = format!("node_modules/.bin/{program}");
        let found = self.way_to(&usual);
        let is_there =
            found.is_some() || self.folder.is_contained || self.way_to("node_modules").is_none();
        // Before the install, only the package manager knows where the program will be.
        let command = match (found, self.manager) {
            (Some(path), _) => format!("{path} {arguments}"),
            (None, "npm") => format!("npx --no-install {program} {arguments}"),
            (None, "pnpm") => format!("pnpm exec {program} {arguments}"),
            (None, manager) => format!("{manager} run {program} {arguments}"),
        };
        let choice = Choice::new(check).running(Some(command.trim_end().to_owned()));
        choice.only_if(Off::Unused, || is_set_up).only_if(Off::NotInstalled, || is_there)
    }

    fn tests(&self) -> Choice {
        let script = self.script("node-test", &["test", "test:ci", "test:unit"]);
        let runner = [("vitest", "run"), ("jest", ""), ("mocha", "")]
            .into_iter()
            .find(|(name, _)| self.depends_on(name));
        match (script, runner) {
            (Some(script), _) if script.off.is_none() => script,
            (_, Some((program, arguments))) => self.tool("node-test", true, program, arguments),
            (Some(script), None) if script.off != Some(Off::NoTests) => script,
            _ => Choice::new("node-test").running(Some("node --test".to_owned())).only_if(
                Off::NoTests,
                || {
                    let tests = self.folder.find("{.,src,test,tests}/*.{js,mjs,cjs}");
                    self.folder.mentions(tests, "node:test")
                },
            ),
        }
    }
}
