//! Bun with Biome, and Deno.

use crate::sample::Sample;

const CART: (&str, &str) =
    ("src/cart.ts", "export function gross(cents: number) {\n  return cents + cents / 5;\n}\n");
const BUG: &str = "sed -i 's,/ 5,/ 10,' src/cart.ts";
const OTHER_BUG: &str = "echo 'throw 1' > src/other.test.ts";
const DEBUGGER: &str = "echo 'debugger;' >> src/cart.ts";

#[test]
fn bun_and_biome() {
    let files = [
        CART,
        (".gitignore", "node_modules\n"),
        ("bun.lock", ""),
        (
            "biome.json",
            r#"{ "vcs": { "enabled": true, "clientKind": "git", "useIgnoreFile": true } }"#,
        ),
        ("package.json", r#"{ "devDependencies": { "@biomejs/biome": "2" } }"#),
        (
            "src/cart.test.ts",
            "import { expect, test } from 'bun:test';\nimport { gross } from './cart';\n\n\
             test('adds vat', () => {\n  expect(gross(100)).toBe(120);\n});\n",
        ),
    ];
    let setup = "ln -s $TOOLS/node/node_modules . && node_modules/.bin/biome check --write";
    let sample = Sample::new(&files, setup, "node-test, biome");
    sample.reports(BUG, "node-test", &["adds vat", "src/cart.test.ts:5", "110"]);
    sample.reports(DEBUGGER, "biome", &["src/cart.ts:4", "debugger"]);
    sample.narrows("node-test", "src/cart.test.ts", BUG, OTHER_BUG);
    sample.ignores_a_worktree_with(BUG);
}

#[test]
fn deno() {
    let files = [
        CART,
        ("deno.json", "{}"),
        (
            "src/cart.test.ts",
            "import { gross } from './cart.ts';\n\nDeno.test('adds vat', () => {\n\
             if (gross(100) !== 120) throw new Error(`got ${gross(100)}`);\n});\n",
        ),
    ];
    let sample = Sample::new(&files, "deno fmt", "deno-test, deno-lint, deno-fmt");
    sample.reports(BUG, "deno-test", &["adds vat", "src/cart.test.ts:", "got 110"]);
    sample.reports(DEBUGGER, "deno-lint", &["src/cart.ts:4", "debugger"]);
    sample.reports("sed -i 's, + ,+,' src/cart.ts", "deno-fmt", &["src/cart.ts"]);
    sample.narrows("deno-test", "src/cart.test.ts", BUG, OTHER_BUG);

    sample
        .sh(&format!(
            "git worktree add -q .claude/worktrees/a && cd .claude/worktrees/a\n{BUG}\n{DEBUGGER}"
        ))
        .exits(0);
    sample.sh("verify run deno-lint deno-fmt").exits(0);
    sample.sh("verify run deno-test").exits(3).says("exclude .claude/worktrees");
}
