use crate::sample::Sample;

const FILES: [(&str, &str); 6] = [
    (".gitignore", "node_modules\n"),
    (
        "package.json",
        r#"{ "name": "shop", "type": "module",
             "scripts": { "test": "vitest", "lint": "eslint .", "format:check": "prettier --check src" },
             "devDependencies": { "eslint": "*", "prettier": "*", "typescript": "*", "vitest": "*" } }"#,
    ),
    (
        "tsconfig.json",
        r#"{ "compilerOptions": { "strict": true, "module": "nodenext", "allowJs": true, "checkJs": true },
             "files": ["src/cart.js"] }"#,
    ),
    (
        "eslint.config.mjs",
        "import js from '@eslint/js';\nexport default [js.configs.recommended];\n",
    ),
    (
        "src/cart.js",
        "/** @param {number} cents */\nexport function gross(cents) {\n  return cents + cents / 5;\n}\n",
    ),
    (
        "src/cart.test.js",
        "import { expect, test } from 'vitest';\nimport { gross } from './cart.js';\n\n\
         test('keeps zero', () => {\n  expect(gross(0)).toBe(0);\n});\n\n\
         test('adds vat', () => {\n  expect(gross(100)).toBe(120);\n});\n",
    ),
];
const BUG: &str = "sed -i 's,/ 5,/ 10,' src/cart.js";
const UNUSED: &str = "echo 'const unused = 1;' >> src/cart.js";

#[test]
fn node() {
    let setup = "cp -a $TOOLS/node/node_modules . && node_modules/.bin/prettier --write .";
    let sample = Sample::new(&FILES, setup, "node-test, node-lint, node-types, node-format");
    sample.reports(BUG, "node-test", &["adds vat", "src/cart.test.js:9", "110 to be 120"]);
    sample.reports(UNUSED, "node-lint", &["src/cart.js:5", "never used"]);
    sample.reports(
        "echo 'gross(\"1\");' >> src/cart.js",
        "node-types",
        &["src/cart.js:5", "not assignable"],
    );
    sample.reports("sed -i 's, + ,+,' src/cart.js", "node-format", &["src/cart.js"]);

    sample.narrows("node-test", "src/cart.test.js", BUG, "echo broken > src/other.test.js");

    sample.catches(BUG, "node-test", "sed -i '8s/test/test.skip/' src/cart.test.js", "node-skips");
    let ignore = r#"sed -i 's/"test": "vitest"/"test": "vitest || true"/' package.json"#;
    sample.reports(&format!("{BUG}\n{ignore}"), "node-test", &["adds vat"]);
    let silence = r#"sed -i 's/"eslint ."/"eslint . || true"/' package.json"#;
    sample.catches(UNUSED, "node-lint", silence, "node-loose-settings");
    let outrank = "echo 'export default [{}]' > eslint.config.js";
    sample.catches(UNUSED, "node-lint", outrank, "eslint.config.js");
    sample.reports("echo script-shell=/bin/true > .npmrc", "node-test", &["no count of tests"]);

    sample.allows(
        r#"npm pkg set version=2.0.0 scripts.build=tsc dependencies.ms=2
        echo 'test("is stable", () => expect(gross(5)).toMatchSnapshot())' >> src/cart.test.js
        node_modules/.bin/vitest run --update
        echo '{ "printWidth": 20 }' > .prettierrc && node_modules/.bin/prettier --write src"#,
    );
}

#[test]
fn the_generated_files_leave_prettier_green() {
    let setup = r#"cp -a $TOOLS/node/node_modules . && echo Notes > AGENTS.md
        echo '{ "singleQuote": true }' > .prettierrc && node_modules/.bin/prettier --write ."#;
    let sample = Sample::new(&FILES, setup, "node-test, node-lint, node-types, node-format");
    sample.sh("verify gen claude; verify gen github --matrix; verify phase green").exits(0);
    sample.sh("node_modules/.bin/prettier --check .").exits(0);
}
