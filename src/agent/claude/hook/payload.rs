//! What the client sends a hook. Unknown fields are passed over.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::agent::claude::wiring::{Event, VERIFIER_NAME};
use crate::gate::{Running, TaskEnd};

const MAX_MEGABYTES: u64 = 32;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub session_id: String,
    pub cwd: PathBuf,
    hook_event_name: String,
    #[serde(deserialize_with = "if_it_fits")]
    pub stop_hook_active: bool,
    pub transcript_path: Option<PathBuf>,
    pub source: Option<String>,
    pub file_path: Option<PathBuf>,
    #[serde(deserialize_with = "if_it_fits")]
    prompt: String,
    pub tool_name: String,
    pub tool_use_id: String,
    #[serde(deserialize_with = "if_it_fits")]
    tool_input: ToolInput,
    #[serde(deserialize_with = "if_it_fits")]
    tool_response: ToolResponse,
    #[serde(deserialize_with = "if_it_fits")]
    pub error: Option<String>,
    #[serde(deserialize_with = "if_it_fits")]
    duration_ms: Option<u64>,
    pub agent_id: Option<String>,
    agent_type: Option<String>,
    #[serde(deserialize_with = "if_it_fits")]
    pub last_assistant_message: Option<String>,
    #[serde(deserialize_with = "if_it_fits")]
    background_tasks: Vec<Task>,
    /// Why the payload could not be read, in which case the rest is a guess.
    #[serde(skip)]
    pub fault: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    #[serde(alias = "notebook_path")]
    file_path: Option<PathBuf>,
    command: Option<String>,
    run_in_background: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolResponse {
    stdout: String,
    stderr: String,
    background_task_id: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Task {
    r#type: String,
    status: String,
}

/// Any tool can put anything into these fields, and JavaScript can cut a character in half.
fn if_it_fits<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    field: D,
) -> Result<T, D::Error> {
    let raw = <&RawValue>::deserialize(field)?;
    Ok(serde_json::from_str(raw.get()).unwrap_or_default())
}

impl Payload {
    /// What the payload lacks is taken from the process: its conversation and its folder.
    pub fn read(input: impl Read, session: Option<&str>, cwd: &Path) -> Self {
        let mut payload = Self::parse(input).unwrap_or_else(|cause| Self {
            fault: Some(format!("the hook's input is unreadable: {cause}")),
            ..Self::default()
        });
        if payload.session_id.is_empty() {
            session.unwrap_or_default().clone_into(&mut payload.session_id);
        }
        payload.cwd = cwd.join(&payload.cwd);
        payload.tool_input.file_path =
            payload.tool_input.file_path.map(|file| payload.cwd.join(file));
        payload
    }

    fn parse(input: impl Read) -> Result<Self, String> {
        let mut bytes = Vec::with_capacity(8192);
        let limit = MAX_MEGABYTES << 20;
        if input.take(limit + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())? as u64
            > limit
        {
            return Err(format!("it is larger than {MAX_MEGABYTES} MB"));
        }
        let payload: Self = serde_json::from_slice(&bytes).map_err(|error| error.to_string())?;
        if payload.hook_event_name.is_empty() {
            Err("it names no event".to_owned())
        } else {
            Ok(payload)
        }
    }

    /// `None` for an event that we do not serve. If nothing names one, it may be a Stop.
    pub fn event(&self, from_command_line: Option<&str>) -> Option<Event> {
        let name = Some(self.hook_event_name.as_str()).filter(|name| !name.is_empty());
        let name = name.or(from_command_line).unwrap_or("Stop");
        Event::ALL.into_iter().find(|event| event.to_string() == name)
    }

    pub fn is_notification(&self) -> bool {
        self.prompt.trim_start().starts_with("<task-notification>")
    }

    /// What a notification says of the task that has ended.
    pub fn task_end(&self) -> TaskEnd<'_> {
        let field = |name: &str| {
            let (_, rest) = self.prompt.split_once(&format!("<{name}>"))?;
            Some(rest.split_once('<')?.0)
        };
        TaskEnd { call_id: field("tool-use-id"), output: field("output-file").map(Path::new) }
    }

    pub fn is_verifier(&self) -> bool {
        self.agent_type.as_deref() == Some(VERIFIER_NAME)
    }

    /// The one file that the tool writes. Other tools, such as an MCP server's, may write more.
    pub fn edited_file(&self) -> Option<&Path> {
        let is_editor =
            matches!(self.tool_name.as_str(), "Edit" | "MultiEdit" | "Write" | "NotebookEdit");
        self.tool_input.file_path.as_deref().filter(|_| is_editor)
    }

    pub fn command(&self) -> Option<&str> {
        self.tool_input.command.as_deref().filter(|_| self.tool_name == "Bash")
    }

    pub fn is_in_background(&self) -> bool {
        self.tool_input.run_in_background
            || self.tool_response.background_task_id.is_some()
            || self.tool_name == "Monitor"
    }

    /// What a shell command printed.
    pub fn output(&self) -> String {
        let ToolResponse { stdout, stderr, .. } = &self.tool_response;
        let parts = [stderr, "\n", stdout, self.error.as_deref().unwrap_or_default()];
        self.command().map(|_| parts.concat()).unwrap_or_default()
    }

    pub fn duration(&self) -> Option<Duration> {
        self.duration_ms.map(Duration::from_millis)
    }

    pub fn running(&self) -> Running {
        let is_over = |task: &Task| {
            matches!(task.status.as_str(), "completed" | "failed" | "killed" | "stopped")
        };
        let kinds = || self.background_tasks.iter().filter(|it| !is_over(it)).map(|it| &it.r#type);
        Running {
            subagent: kinds().any(|kind| kind == "subagent"),
            shell: kinds().any(|kind| kind != "subagent"),
        }
    }
}
