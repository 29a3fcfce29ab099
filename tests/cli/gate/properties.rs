//! The promise, through the binary, for events in any order.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::client::Client;

const ATTEMPTS: usize = 2;

#[derive(Debug, Clone)]
enum Event {
    Prompt,
    Notification,
    Compact,
    /// Sets the total, through the shell or the Write tool. Only 100 passes.
    Agent {
        total: u8,
        in_shell: bool,
    },
    Human {
        total: u8,
    },
    OwnRun,
    Escalate,
    Stop,
}

fn event() -> impl Strategy<Value = Event> {
    let total = || prop::sample::select(vec![100_u8, 100, 60, 61]);
    prop_oneof![
        2 => Just(Event::Prompt),
        1 => Just(Event::Notification),
        1 => Just(Event::Compact),
        6 => (total(), any::<bool>()).prop_map(|(total, in_shell)| Event::Agent { total, in_shell }),
        2 => total().prop_map(|total| Event::Human { total }),
        2 => Just(Event::OwnRun),
        1 => Just(Event::Escalate),
        9 => Just(Event::Stop),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(7),
        max_shrink_iters: 40,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_false_green_no_silent_end_and_no_block_past_the_budget(events in prop::collection::vec(event(), 10..25)) {
        let client = Client::new(&format!("[budget]\nattempts = {ATTEMPTS}\n"));
        // `started_on` is the total before the agent's first change in this turn.
        let (mut total, mut started_on, mut blocks) = (100, None, 0);
        for event in events {
            match event {
                Event::Prompt => {
                    client.prompt();
                    blocks = 0;
                }
                Event::Notification => _ = client.hook("UserPromptSubmit", json!({"prompt": "<task-notification>"})),
                Event::Compact => _ = client.hook("SessionStart", json!({"source": "compact"})),
                Event::Agent { total: new, in_shell } => {
                    if in_shell {
                        client.bash(&format!("echo {new} > src/total"));
                    } else {
                        client.write_tool("src/total", &format!("{new}\n"));
                    }
                    if new != total {
                        started_on.get_or_insert(total);
                    }
                    total = new;
                }
                Event::Human { total: new } => {
                    client.write("src/total", format!("{new}\n"));
                    total = new;
                }
                Event::OwnRun => _ = client.bash("verify run"),
                Event::Escalate => _ = client.bash("verify escalate why"),
                Event::Stop => {
                    let answer = client.stop();
                    let is_green = answer.stdout.contains("OK verify");
                    prop_assert!(!is_green || total == 100, "{answer}");
                    prop_assert!(client.verify(&["status"]).code != 0 || total == 100);
                    blocks += usize::from(answer.code == 2);
                    prop_assert!(blocks <= ATTEMPTS);
                    if answer.code != 2 && started_on.take().is_some_and(|first| first != total) {
                        prop_assert!(is_green || answer.stdout.contains("NOT VERIFIED"), "{answer}");
                    }
                }
            }
        }
    }
}
