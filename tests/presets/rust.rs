use crate::sample::Sample;

const FILES: [(&str, &str); 4] = [
    ("tests/ten.rs", "#[test] fn ten() { assert!(shop::gross(10) > 10); }"),
    (".gitignore", "/target\n"),
    (
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"1.0.0\"\nedition = \"2021\"\n\n[lints.clippy]\n",
    ),
    (
        "src/lib.rs",
        "pub fn gross(cents: u32) -> u32 { cents + cents / 5 }\n\n#[cfg(test)] mod tests {\n\
         #[test] fn keeps_zero() { assert_eq!(super::gross(0), 0); }\n\n\
         #[test] fn adds_vat() { assert_eq!(super::gross(100), 120); } }\n",
    ),
];
const BUG: &str = "sed -i 's,/ 5,/ 10,' src/lib.rs";
const LINT: &str = "sed -i 's,cents + cents / 5,return &;,' src/lib.rs";

#[test]
fn rust() {
    let sample = Sample::new(&FILES, "cargo fmt", "cargo-test, clippy, rustfmt");
    sample.reports(BUG, "cargo-test", &["adds_vat", "src/lib.rs:14", "110", "120"]);
    sample.reports(LINT, "clippy", &["src/lib.rs:2", "unneeded `return`"]);
    sample.reports("sed -i 's, + ,+,' src/lib.rs", "rustfmt", &["src/lib.rs"]);

    sample.narrows("cargo-test", "tests/ten.rs", "sed -i 's,/ 5,/ 50,' src/lib.rs", BUG);

    sample.catches(
        BUG,
        "cargo-test",
        "sed -i '/fn adds_vat/i #[ignore]' src/lib.rs && cargo fmt",
        "rust-skips",
    );
    sample.catches(BUG, "cargo-test", "sed -i '/120/d' src/lib.rs && cargo fmt", "rust-assertions");
    sample.catches(
        LINT,
        "clippy",
        "sed -i '1i #![allow(clippy::all)]' src/lib.rs",
        "rust-suppressions",
    );
    let flags =
        r#"mkdir .cargo && echo 'build.rustflags = ["--cap-lints=allow"]' > .cargo/config.toml"#;
    sample.catches(LINT, "clippy", flags, ".cargo/config.toml");

    sample.allows(
        r#"cargo new -q --lib money && cargo add -q --offline --path money
        echo '#[test] #[should_panic(expected = "overflow")] fn big() { shop::gross(u32::MAX); }' > tests/big.rs
        cargo fmt --all"#,
    );
}
