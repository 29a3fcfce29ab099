//! Shortens the start of the binary, which runs twice for each tool call of an agent.

fn main() {
    let target = std::env::var("TARGET").unwrap_or_default();
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|list| list.contains("crt-static"));
    if target.ends_with("-linux-gnu") && !is_static {
        // At a fixed address, the loader need not patch a hundred pages of tables.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
