//! Another subagent that is also named `verifier`. A hook cannot tell which of the two it hears.

use std::path::{Path, PathBuf};

use super::memo::Memo;
use super::{CLIENTS, Client, Environment, Event, Hook, VERIFIER_NAME};
use crate::config;
use crate::policy::POLICY_FILE;

/// Turns the verifier's answer into a `FAIL` if it had a namesake when it began or ended.
pub(super) fn screen(client: &Client, mut hook: Hook, environment: &Environment) -> Hook {
    let memo = || Memo::new(environment, &hook.session, "namesake");
    let search = || {
        let mut starts = [Some(&hook.cwd), hook.home.as_ref()].into_iter().flatten();
        starts.find_map(|start| find(client, start)).map(|file| file.display().to_string())
    };
    match &hook.event {
        // If the memo cannot be written, the search at the verifier's end is still made.
        Event::VerifierBegins => drop(search().map(|file| memo().write(&file))),
        &Event::VerifierEnds { was_blocked, .. } => {
            if let Some(file) = memo().take().or_else(search) {
                let answer = format!(
                    "VERDICT: FAIL\nGAPS: {file} is also named {VERIFIER_NAME}, so no answer counts"
                );
                hook.event = Event::VerifierEnds { answer, was_blocked };
            }
        }
        _ => {}
    }
    hook
}

/// A namesake that the client would load in `start`, or above it in the project.
pub(super) fn find(client: &Client, start: &Path) -> Option<PathBuf> {
    let depth = start.ancestors().position(|folder| folder.join(POLICY_FILE).is_file())?;
    let root = start.ancestors().nth(depth)?;
    let is_ours = |file: &Path| CLIENTS.iter().any(|it| file == root.join(it.documents[0].path));
    let folders = start.ancestors().take(depth + 1);
    let folders = folders.flat_map(|up| client.agent_folders.iter().map(move |name| up.join(name)));
    let walk = |folder| {
        ignore::WalkBuilder::new(folder).standard_filters(false).follow_links(true).build()
    };
    let mut files = folders.flat_map(walk).flatten().map(ignore::DirEntry::into_path);
    files.find(|file| {
        !is_ours(file)
            && config::read_file(file).is_ok_and(|text| takes_name(&String::from_utf8_lossy(&text)))
    })
}

/// Whether a definition, in TOML or with a YAML head, has the verifier's name.
fn takes_name(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let name = if let Some(rest) = text.strip_prefix("---") {
        let head = rest.split("\n---").next().unwrap_or_default();
        match yaml_rust2::YamlLoader::load_from_str(head) {
            Ok(documents) => documents.first().and_then(|it| it["name"].as_str()).map(String::from),
            // Clients mend some heads that are not valid YAML.
            Err(_) => (head.lines().find_map(|line| line.strip_prefix("name:")))
                .map(|name| name.replace(['"', '\''], "")),
        }
    } else {
        let table: toml::Table = text.parse().unwrap_or_default();
        table.get("name").and_then(toml::Value::as_str).map(String::from)
    };
    name.is_some_and(|name| name.trim() == VERIFIER_NAME)
}
