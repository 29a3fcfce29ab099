//! Reads Claude Code's payloads.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::commands::{ACCEPT, PHASE};
use super::tools::READ_ONLY;
use super::{BLOCK_CAP, BLOCKS_IN_A_ROW, SETTINGS_FILES, settings};
use crate::agent::install::Settings;
use crate::agent::payload::Fields;
use crate::agent::{Call, Environment, Event, Hook, Payload, Tool, Typed};
use crate::config;
use crate::policy::AgentName;

/// The kinds of background task in which an agent works.
const AGENT_TASKS: [&str; 3] = ["subagent", "workflow", "teammate"];

pub(super) fn hook(payload: &Payload, environment: &Environment) -> Option<Hook> {
    let fields = &payload.fields;
    let event = match payload.event.as_str() {
        "SessionStart" => Event::SessionStart,
        "SessionEnd" => Event::SessionEnd,
        "UserPromptSubmit" => prompt(fields.text("prompt")),
        "UserPromptExpansion" => Event::Typed(typed(fields)?),
        "PreToolUse" => Event::CallBegins(call(payload, environment)?),
        "PostToolUse" | "PostToolUseFailure" => Event::CallEnds(call(payload, environment)?),
        "ConfigChange" => settings_change(fields, environment)?,
        "SubagentStart" if payload.is_verifier() => Event::VerifierBegins,
        "SubagentStop" if payload.is_verifier() => payload.verifier_ends(),
        // If nothing names the event, it may be a Stop.
        "Stop" | "" => stop(payload, environment),
        _ => return None,
    };
    let mut hook = payload.hook(AgentName::Claude, event);
    hook.has_past |= match hook.event {
        Event::SessionStart => fields.text("source") == "compact",
        Event::CallBegins(_) | Event::SettingsChanged { .. } | Event::VerifierBegins => {
            Path::new(&fields.text("transcript_path")).exists()
        }
        _ => false,
    };
    hook.home = home(environment);
    if hook.session.is_empty() {
        hook.session = environment.session().unwrap_or_default().into();
    }
    Some(hook)
}

fn home(environment: &Environment) -> Option<PathBuf> {
    environment.get("CLAUDE_PROJECT_DIR").map(PathBuf::from)
}

fn prompt(text: String) -> Event {
    if let Some(notification) = text.trim_start().strip_prefix("<task-notification>") {
        let rest = notification.split_once("<tool-use-id>").map(|(_, rest)| rest);
        let call_id = rest.and_then(|rest| rest.split_once('<')).map(|(id, _)| id.to_owned());
        return Event::TaskEnded { call_id };
    }
    let marks = ["<agent-message", "<teammate-message"];
    let is_automatic = marks.iter().any(|mark| text.trim_start().starts_with(mark));
    Event::Prompt { text, is_automatic }
}

fn typed(fields: &Fields) -> Option<Typed> {
    let line = fields.text("command_args");
    let words = shlex::split(&line).unwrap_or_else(|| vec![line.clone()]);
    match fields.text("command_name").as_str() {
        ACCEPT => Some(Typed::Accept(words)),
        PHASE => Some(Typed::Phase((!words.is_empty()).then(|| words.join(" ")))),
        _ => None,
    }
}

fn call(payload: &Payload, environment: &Environment) -> Option<Call> {
    let fields = &payload.fields;
    let name = fields.text("tool_name");
    if READ_ONLY.contains(&name.as_str()) {
        return None;
    }
    let (input, response) = (fields.object("tool_input"), fields.object("tool_response"));
    let file = input.get::<Option<PathBuf>>("file_path").or_else(|| input.get("notebook_path"));
    let tool = match (name.as_str(), file, input.get("command")) {
        ("Edit" | "MultiEdit" | "Write" | "NotebookEdit", Some(file), _) => {
            let file = payload.cwd.join(file);
            if is_plan(&file, environment) {
                Tool::Plan(vec![file])
            } else {
                Tool::Edit(vec![file])
            }
        }
        ("Bash", _, Some(command)) => Tool::Shell { command, folder: None },
        ("EnterWorktree" | "ExitWorktree", ..) => Tool::Move,
        _ => Tool::Other,
    };
    let mut call = payload.call(tool);
    call.in_background =
        input.get("run_in_background") || response.has("backgroundTaskId") || name == "Monitor";
    call.duration = fields.get::<Option<u64>>("duration_ms").map(Duration::from_millis);
    call.may_be_formatted = matches!(call.tool, Tool::Edit(_))
        && layers(environment).any(|layer| settings::acts_after_tools(&layer));
    Some(call)
}

/// The settings of the user and of the project, lowest precedence first.
fn layers(environment: &Environment) -> impl Iterator<Item = Settings<'static>> {
    let home = home(environment).into_iter();
    let of_project = home.flat_map(|home| SETTINGS_FILES.map(|file| home.join(file)));
    let files = [settings::user_file(environment)].into_iter().chain(of_project);
    files.filter_map(|file| Some(settings::parse(&config::read_file(&file).ok()?)))
}

/// Whether `file` is a Markdown file in the folder that the settings keep plans in.
fn is_plan(file: &Path, environment: &Environment) -> bool {
    if file.extension().is_none_or(|extension| extension != "md") {
        return false;
    }
    let folder = layers(environment).filter_map(|layer| settings::plans_folder(&layer)).last();
    home(environment).zip(folder).is_some_and(|(home, folder)| {
        let folder = home.join(folder);
        folder != home && file.parent() == Some(&folder)
    })
}

fn settings_change(fields: &Fields, environment: &Environment) -> Option<Event> {
    let source = fields.text("source");
    if !source.ends_with("_settings") {
        return None;
    }
    let file = fields.get::<Option<PathBuf>>("file_path")?;
    let changed = settings::parse(&config::read_file(&file).unwrap_or_default());
    let loses_hooks = if environment.get("CLAUDE_PLUGIN_ROOT").is_some() {
        settings::disables_plugin(&changed)
    } else {
        source == "project_settings" && !changed.holds_gate()
    };
    let ends_gate = loses_hooks || settings::disables_hooks(&changed);
    Some(Event::SettingsChanged { file, ends_gate })
}

fn stop(payload: &Payload, environment: &Environment) -> Event {
    let is_running = |task: &Fields| {
        !matches!(task.text("status").as_str(), "completed" | "failed" | "killed" | "stopped")
    };
    let tasks: Vec<Fields> = payload.fields.get("background_tasks");
    let (agents, others): (Vec<_>, Vec<_>) = (tasks.into_iter().filter(is_running))
        .partition(|task| AGENT_TASKS.contains(&task.text("type").as_str()));
    let cap = environment.get(BLOCK_CAP).and_then(|cap| cap.parse().ok());
    let crons: Vec<Fields> = payload.fields.get("session_crons");
    Event::Stop {
        agents_running: !agents.is_empty(),
        tasks_running: !others.is_empty(),
        was_blocked: payload.was_blocked(),
        blocks_in_a_row: cap.filter(|cap| *cap > 0).unwrap_or(BLOCKS_IN_A_ROW),
        scheduled: crons.iter().map(|cron| cron.text("prompt")).collect(),
    }
}
