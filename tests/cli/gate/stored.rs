//! State that an earlier build stored must open whole. `tests/state/N` is a sample of format N.
//!
//! For a new format, keep the old samples and add one: `STORE_SAMPLE=N cargo test stored`.

use std::path::Path;

use super::client::{BREAK, Client, FIX, WEAKEN};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/state");
/// Enough files for the snapshot to need a pack.
const FILL: &str = "mkdir many; cd many; touch $(seq 900)";

/// A green phase, with a locked test weakened, and one attempt spent.
fn blocked_turn() -> Client {
    let client = Client::new("");
    client.sh(&format!("echo draft > tests/draft; verify phase green; {FILL}")).exits(0);
    client.bash(&format!("{BREAK}; {WEAKEN}; rm tests/draft"));
    client.stop().exits(2).says("attempt 1 of 4");
    client
}

fn copy_state(client: &Client, from: &str, to: &str) {
    let script = format!(
        "for kind in worktrees conversations; do to=$(echo {to}); rm -rf $to; mkdir -p $to; cp -R {from}/. $to; done"
    );
    client.sh(&script).exits(0);
}

#[test]
fn each_stored_format_opens_whole() {
    let live = "$VERIFY_STATE_DIR/$kind/*";
    if let Ok(format) = std::env::var("STORE_SAMPLE") {
        let client = blocked_turn();
        let neutral = format!(
            "sed -i.old 's|{}|/shop|g' $VERIFY_STATE_DIR/*/*/*.json; rm $VERIFY_STATE_DIR/*/*/*.old",
            client.root.display()
        );
        client.sh(&neutral).exits(0);
        copy_state(&client, live, &format!("'{SAMPLES}'/{format}/$kind"));
    }
    let samples: Vec<_> =
        Path::new(SAMPLES).read_dir().unwrap().map(|sample| sample.unwrap().path()).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        let client = blocked_turn();
        copy_state(&client, &format!("'{}'/$kind", sample.display()), live);

        client.verify(&["phase"]).says("green");
        client.verify(&["log"]).exits(0).says("FAILED verify (protect)");
        client.stop().exits(2).says("attempt 2 of 4").says("tests/draft").says("tests/expected");
        client.bash(&format!("verify restore; {FIX}")).exits(0);
        assert_eq!(
            [client.read("tests/draft"), client.read("tests/expected")],
            ["draft\n", "100\n"]
        );
        client.stop().exits(0).says("OK verify").never_says("many/");
    }
}
