//! Plays a whole turn through the project's own hook commands, on a throwaway project.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::Finding;
use crate::agent::VERIFIER_NAME;
use crate::agent::claude::wiring::{Event, LOCAL_SETTINGS, Settings};
use crate::engine::{REASON_LIMIT, plain_line};
use crate::policy::POLICY_FILE;

const POLICY: &str = "checks.drill.command = 'read -r colour < code; test $colour = green'\n";
const PATIENCE: Duration = Duration::from_secs(30);
const REINSTALL: &str = "see that `verify --version` is this tool, then run `verify gen claude`";

pub(super) fn run(settings: &Settings, mut variables: BTreeMap<String, String>) -> Finding {
    let play = || {
        let sandbox = tempfile::tempdir()?;
        let folder = sandbox.path().canonicalize()?;
        let root = folder.join("project");
        fs_err::create_dir(&root)?;
        fs_err::write(root.join(POLICY_FILE), POLICY)?;
        fs_err::write(root.join("code"), "green\n")?;
        for (name, value) in [
            ("VERIFY_STATE_DIR", folder.join("state").display().to_string()),
            ("CLAUDE_PROJECT_DIR", root.display().to_string()),
            ("CLAUDECODE", "1".into()),
        ] {
            variables.insert(name.into(), value);
        }
        Drill { settings, variables, root }.play()
    };
    play().unwrap_or_else(|Failed(finding)| finding)
}

struct Failed(Finding);

impl From<io::Error> for Failed {
    fn from(error: io::Error) -> Self {
        let problem = format!("cannot try the hooks: {error}");
        Self(Finding::fault("hooks", problem, "see that the temporary folder can be written"))
    }
}

struct Drill<'a> {
    settings: &'a Settings,
    variables: BTreeMap<String, String>,
    root: PathBuf,
}

#[derive(Clone, Copy)]
enum Answer {
    /// Exit 0, with no alarm.
    Allows,
    /// Exit 2, for a reason that holds these words.
    Refuses(&'static str),
}

impl Drill<'_> {
    fn play(&self) -> Result<Finding, Failed> {
        use Answer::{Allows, Refuses};
        let call = |id: &str, file: &str| {
            let input = json!({"file_path": self.root.join(file), "content": ""});
            json!({"tool_name": "Write", "tool_use_id": id, "tool_input": input})
        };
        let stop = json!({"stop_hook_active": false, "background_tasks": []});
        let change =
            json!({"source": "local_settings", "file_path": self.root.join(LOCAL_SETTINGS)});
        let answer = "VERDICT: PASS\nGAPS: none\nEVIDENCE: a drill";
        let review =
            json!({"agent_id": "a", "agent_type": VERIFIER_NAME, "last_assistant_message": answer});

        // It has no shell around it, so a missing program shows as such.
        self.fire(Event::ConfigChange, &change, Allows)?;
        self.fire(Event::SessionStart, &json!({"source": "startup"}), Allows)?;
        self.fire(Event::UserPromptSubmit, &json!({"prompt": "A drill"}), Allows)?;
        self.fire(Event::PreToolUse, &call("locked", POLICY_FILE), Refuses(POLICY_FILE))?;
        for (colour, ending, verdict) in [
            ("red", Event::PostToolUseFailure, Refuses("ERROR drill")),
            ("green", Event::PostToolUse, Allows),
        ] {
            self.fire(Event::PreToolUse, &call(colour, "code"), Allows)?;
            fs_err::write(self.root.join("code"), format!("{colour}\n"))?;
            self.fire(ending, &call(colour, "code"), Allows)?;
            self.fire(Event::Stop, &stop, verdict)?;
        }
        self.fire(Event::SubagentStart, &review, Allows)?;
        self.fire(Event::SubagentStop, &review, Allows)?;
        self.fire(Event::SessionEnd, &json!({"reason": "other"}), Allows)?;
        let proven =
            "in a trial, a locked edit was refused, a red turn blocked and a green one ended";
        Ok(Finding::sound("hooks", proven))
    }

    fn fire(&self, event: Event, fields: &Value, expected: Answer) -> Result<(), Failed> {
        let fault = |what: String| {
            Failed(Finding::fault("hooks", format!("the {event} hook {what}"), REINSTALL))
        };
        let mut payload = fields.clone();
        payload["hook_event_name"] = event.to_string().into();
        payload["session_id"] = "doctor".into();
        payload["cwd"] = json!(self.root);
        let entry =
            self.settings.entries(event).next().ok_or_else(|| fault("is missing".into()))?;
        let argv = entry.argv();
        let command = duct::cmd(argv[0], &argv[1..]).dir(&self.root).full_env(&self.variables);
        let command = command.stdin_bytes(payload.to_string()).stdout_capture().stderr_capture();
        let child = command.unchecked().start().map_err(|error| self.not_started(&error))?;
        let Some(output) = child.wait_timeout(PATIENCE)? else {
            child.kill()?;
            return Err(fault(format!("gave no answer in {} s", PATIENCE.as_secs())));
        };
        let said = [&output.stdout[..], &output.stderr].concat();
        let said = String::from_utf8_lossy(&said);
        let what = match (expected, output.status.code()) {
            (Answer::Allows, Some(0)) if !said.contains("NOT VERIFIED") => return Ok(()),
            (Answer::Refuses(words), Some(2)) if said.contains(words) => return Ok(()),
            (Answer::Refuses(_), Some(0)) if event == Event::Stop => "let a red turn end",
            (Answer::Refuses(_), Some(0)) => "allowed an edit to a locked file",
            _ => "failed",
        };
        // A hook that objects says why on both streams, and more plainly on this one.
        let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
        let said = plain_line(&String::from_utf8_lossy(said), REASON_LIMIT);
        Err(fault(format!("{what} ({}) {said}", output.status).trim_end().into()))
    }

    fn not_started(&self, error: &io::Error) -> Failed {
        let path = self.variables.get("PATH").map_or("", String::as_str);
        let here = std::env::current_exe().unwrap_or_default();
        let folder = here.parent().unwrap_or(Path::new("")).display();
        Failed(Finding::fault(
            "path",
            format!("hooks cannot start `verify` from their PATH, {path}: {error}"),
            format!(
                "add {folder} to the PATH that Claude Code starts with, or that its settings set"
            ),
        ))
    }
}
