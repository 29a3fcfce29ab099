//! Whose change it is: random conversations through the binary, beside a model that knows.
//!
//! Each write adds a line that names its author, so the truth can be read off the disk.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::client::Client;

const FILES: [&str; 3] = ["golden/a", "golden/deep/b", "golden/c"];

#[derive(Debug, Clone)]
enum Event {
    AgentAppends(&'static str),
    /// A command of the agent's that leaves every file as it is.
    AgentRuns(&'static str),
    AgentRestores,
    HumanAppends(&'static str),
    /// The same of the human's, which must approve nothing.
    HumanRuns(&'static str),
    HumanAccepts,
    Interrupt,
    Stop,
}

const STASH_AND_POP: &str = "git stash clear; git stash -q; git stash pop -q || true";

fn event() -> impl Strategy<Value = Event> {
    let file = || prop::sample::select(&FILES[..]);
    let of_agent = vec!["true", STASH_AND_POP, "git commit -qam Agent --allow-empty"];
    let of_human =
        vec!["chmod -R g+w golden", "touch golden/*", STASH_AND_POP, "verify status || true"];
    prop_oneof![
        4 => file().prop_map(Event::AgentAppends),
        3 => prop::sample::select(of_agent).prop_map(Event::AgentRuns),
        2 => Just(Event::AgentRestores),
        3 => file().prop_map(Event::HumanAppends),
        4 => prop::sample::select(of_human).prop_map(Event::HumanRuns),
        1 => Just(Event::HumanAccepts),
        1 => Just(Event::Interrupt),
        4 => Just(Event::Stop),
    ]
}

fn humans_lines(client: &Client) -> usize {
    FILES.iter().map(|file| client.read(file).matches("human").count()).sum()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10,
        rng_seed: RngSeed::Fixed(11),
        max_shrink_iters: 40,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_false_green_no_wrong_blame_and_no_lost_edit(
        events in prop::collection::vec(event(), 12..20),
        filler in prop::sample::select(vec![1, 400]),
    ) {
        let client = Client::new("[budget]\nattempts = 1\n");
        let start = format!(
            "mkdir -p golden/deep many; touch {}; (cd many; touch $(seq {filler}))
             sed 's|^paths = .|&\"golden/**\", |' verify.toml > new; mv new verify.toml
             git add -A; git commit -qm Golden",
            FILES.join(" ")
        );
        client.sh(&start).exits(0);
        let (mut unapproved, mut written_by_human) = (BTreeSet::new(), 0);
        for (serial, event) in events.into_iter().chain([Event::Stop]).enumerate() {
            match event {
                Event::AgentAppends(file) => {
                    client.bash(&format!("echo agent{serial} >> {file}")).exits(0);
                    unapproved.insert(file);
                }
                Event::AgentRuns(command) => _ = client.bash(command).exits(0),
                Event::AgentRestores => {
                    client.bash("verify restore").exits(0);
                    unapproved.clear();
                    prop_assert_eq!(humans_lines(&client), written_by_human);
                }
                Event::HumanAppends(file) => {
                    client.sh(&format!("echo human{serial} >> {file}")).exits(0);
                    unapproved.remove(file);
                    written_by_human += 1;
                }
                Event::HumanRuns(command) => _ = client.sh(command).exits(0),
                Event::HumanAccepts => {
                    // With no terminal, it is refused in mid-turn.
                    if client.verify(&["accept"]).code == 0 {
                        unapproved.clear();
                    }
                }
                Event::Interrupt => client.prompt(),
                Event::Stop => {
                    let answer = client.stop();
                    let is_held = answer.code == 2 || answer.stdout.contains("NOT VERIFIED");
                    prop_assert_eq!(is_held, !unapproved.is_empty(), "{}", answer);
                    for file in FILES.iter().filter(|_| answer.code == 2) {
                        let is_named = answer.to_string().contains(&format!("{file} is protected"));
                        prop_assert_eq!(is_named, unapproved.contains(file), "{}", answer);
                    }
                    if answer.code != 2 {
                        client.prompt();
                    }
                }
            }
        }
    }
}
