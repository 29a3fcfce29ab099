//! Plays a whole turn through the project's own hook commands, on a throwaway project.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Finding, Patient};
use crate::agent::Client;
use crate::agent::install::{Role, Settings};
use crate::engine::{REASON_LIMIT, plain_line};
use crate::platform::process::spawning;
use crate::policy::POLICY_FILE;

const POLICY: &str = "checks.drill.command = 'read -r colour < code; test $colour = green'\n";
const PATIENCE: Duration = Duration::from_secs(30);
/// The folders in which a project may have installed `verify` for itself.
const INSTALLED: [&str; 2] = ["node_modules", ".venv"];

/// `variables` are those that the client gives its hooks. `None` if there are no hooks to try.
pub fn drill(
    client: &Client,
    patient: &Patient,
    mut variables: BTreeMap<String, String>,
) -> Option<Finding> {
    let settings = Settings::read(&client.hooks, patient.root, client.hooks.path);
    settings.entries(client.hooks.event(Role::Stop)).next()?;
    let play = || {
        let sandbox = tempfile::tempdir()?;
        let folder = sandbox.path().canonicalize()?;
        let root = folder.join("project");
        fs_err::create_dir(&root)?;
        fs_err::write(root.join(POLICY_FILE), POLICY)?;
        fs_err::write(root.join("code"), "green\n")?;
        for name in INSTALLED.into_iter().filter(|name| patient.root.join(name).is_dir()) {
            symlink(patient.root.join(name), root.join(name))?;
        }
        for (name, value) in [
            ("VERIFY_STATE_DIR", folder.join("state").display().to_string()),
            ("CLAUDE_PROJECT_DIR", root.display().to_string()),
            (client.shell_marker, "1".into()),
        ] {
            variables.insert(name.into(), value);
        }
        Drill { client, settings, variables, root }.play()
    };
    Some(play().unwrap_or_else(|Failed(finding)| finding))
}

struct Failed(Finding);

impl From<io::Error> for Failed {
    fn from(error: io::Error) -> Self {
        let problem = format!("cannot try the hooks: {error}");
        Self(Finding::fault("hooks", problem, "see that the temporary folder can be written"))
    }
}

struct Drill<'a> {
    client: &'a Client,
    settings: Settings<'a>,
    variables: BTreeMap<String, String>,
    root: PathBuf,
}

#[derive(Clone, Copy)]
enum Answer {
    /// Neither refuses nor says `NOT VERIFIED`.
    Allows,
    /// For a reason that holds these words.
    Refuses(&'static str),
}

impl Drill<'_> {
    fn play(&self) -> Result<Finding, Failed> {
        use Answer::{Allows, Refuses};
        let call = |file: &str| (self.client.sample_edit)(&self.root.join(file));
        let stop = json!({"stop_hook_active": false});

        self.fire(Role::Start, &json!({"source": "startup"}), Allows)?;
        self.fire(Role::Prompt, &json!({"prompt": "A drill"}), Allows)?;
        self.fire(Role::BeforeTool, &call(POLICY_FILE), Refuses(POLICY_FILE))?;
        for (colour, verdict) in [("red", Refuses("ERROR drill")), ("green", Allows)] {
            self.fire(Role::BeforeTool, &call("code"), Allows)?;
            fs_err::write(self.root.join("code"), format!("{colour}\n"))?;
            self.fire(Role::AfterTool, &call("code"), Allows)?;
            self.fire(Role::Stop, &stop, verdict)?;
        }
        let proven =
            "in a trial, a locked edit was refused, a red turn blocked and a green one ended";
        Ok(Finding::sound("hooks", proven))
    }

    fn fire(&self, role: Role, fields: &Value, expected: Answer) -> Result<(), Failed> {
        let event = self.client.hooks.event(role);
        let fault = |what: String| {
            let agent = self.client.name.as_str();
            let fix =
                format!("see that `verify --version` is this tool, then run `verify gen {agent}`");
            Failed(Finding::fault("hooks", format!("the {} hook {what}", event.name), fix))
        };
        let mut payload = fields.clone();
        payload["hook_event_name"] = event.name.into();
        payload["session_id"] = "doctor".into();
        payload["cwd"] = json!(self.root);
        let entry =
            self.settings.entries(event).next().ok_or_else(|| fault("is missing".into()))?;
        let argv = entry.argv();
        let command = duct::cmd(argv[0], &argv[1..]).dir(&self.root).full_env(&self.variables);
        let command = command.stdin_bytes(payload.to_string()).stdout_capture().stderr_capture();
        let child = spawning(|| command.unchecked().start()).map_err(|_| self.not_found())?;
        let Some(output) = child.wait_timeout(PATIENCE)? else {
            child.kill()?;
            return Err(fault(format!("gave no answer in {} s", PATIENCE.as_secs())));
        };
        let said = [&output.stdout[..], &output.stderr].concat();
        let said = String::from_utf8_lossy(&said);
        if said.contains("verify is not installed") {
            return Err(self.not_found());
        }
        let refuses = refuses(&output.stdout);
        let what = match (expected, output.status.code()) {
            (Answer::Allows, Some(0)) if !refuses && !said.contains("NOT VERIFIED") => {
                return Ok(());
            }
            // A client may show the human nothing but what comes with this exit code.
            (Answer::Allows, Some(2)) if said.starts_with("OK verify") => return Ok(()),
            (Answer::Refuses(words), _) if refuses && said.contains(words) => return Ok(()),
            (Answer::Refuses(_), Some(0)) if role == Role::Stop => "let a red turn end",
            (Answer::Refuses(_), Some(0)) => "allowed an edit to a locked file",
            _ => "failed",
        };
        // A hook that objects says why on both streams; standard error has it without JSON.
        let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
        let said = plain_line(&String::from_utf8_lossy(said), REASON_LIMIT);
        Err(fault(format!("{what} ({}) {said}", output.status).trim_end().into()))
    }

    fn not_found(&self) -> Failed {
        let path = self.variables.get("PATH").map_or("", String::as_str);
        let here = std::env::current_exe().unwrap_or_default();
        let folder = here.parent().unwrap_or(Path::new("")).display();
        Failed(Finding::fault(
            "path",
            format!("hooks cannot start `verify` from their PATH, {path}"),
            format!("add {folder} to the PATH that {} starts with", self.client.title),
        ))
    }
}

/// Whether a hook printed a refusal, in any client's form.
fn refuses(stdout: &[u8]) -> bool {
    let answer: Value = serde_json::from_slice(stdout).unwrap_or_default();
    let nested = &answer["hookSpecificOutput"]["permissionDecision"];
    [&answer["decision"], &answer["permissionDecision"], nested]
        .iter()
        .any(|decision| matches!(decision.as_str(), Some("block" | "deny")))
}
