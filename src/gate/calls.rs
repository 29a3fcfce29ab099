//! The start and the end of a tool call or a background task, in each project that it can reach.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use super::changes::links::has_hard_links;
use super::changes::{Authorship, Edited, Writer, WriterKind, may_store};
use super::project::Project;
use super::tool_call::{Action, Script, ToolCall, label_of};
use super::{Conversation, Result, reach};
use crate::platform::{Time, client_process};
use crate::policy::attribution::Author;
use crate::policy::guard::Rules;
use crate::policy::{Policy, RelPath};
use crate::tree::{BlobStore, git, look_at};

/// Git's files of ignore rules, and those that point to one, have names that end so.
const RULE_FILES: [&str; 3] = ["ignore", "exclude", "config"];
/// Past this many edits, a look at the tree takes them out of the turn log.
const MOST_EDITS: usize = 200;

impl Conversation<'_> {
    /// Opens the turn. Returns why the call must not go ahead, if so.
    pub fn begin_call(&mut self, call: ToolCall) -> Result<Option<String>> {
        self.attempts().tool_call();
        match call.action {
            Action::Edit(files) => {
                self.note_if_unguarded(files.first().map(PathBuf::as_path));
                return self.begin_edit(call, files);
            }
            Action::Run(script) => {
                self.note_if_unguarded(None);
                for root in reach::of_script(self, script) {
                    self.in_project(&root, |it, project| begin_script(it, project, call, script))?;
                }
            }
            Action::Plan(_) | Action::Move | Action::Read => {}
        }
        Ok(None)
    }

    fn begin_edit(&mut self, call: ToolCall, files: &[PathBuf]) -> Result<Option<String>> {
        let reached = reach::of_files(self, files);
        for (root, paths) in &reached {
            if let Some(why) = self.in_project(root, |it, project| refusal(it, project, paths))? {
                return Ok(Some(why));
            }
        }
        // A write through a hard link, or to an ignore rule, bears on files that it does not name.
        let names_rules =
            |file: &PathBuf| RULE_FILES.iter().any(|it| file.to_string_lossy().ends_with(it));
        if files.iter().any(|file| has_hard_links(file) || names_rules(file)) {
            let text = &format!("an edit of {}", files[0].display());
            return self.begin_call(ToolCall {
                action: Action::Run(&Script { text, ..Script::default() }),
                ..call
            });
        }
        for root in self.roots().iter().filter(|root| reached.iter().all(|(it, _)| it != *root)) {
            // A file outside the project, such as a tool's settings, may still bear on the checks.
            self.in_project(root, |it, project| {
                it.enter(project);
                project.log_mut().environment_changes += 1;
                Ok(())
            })?;
        }
        for (root, paths) in reached {
            self.in_project(&root, |it, project| {
                note_files(project, &paths, None)?;
                let writer = writer(it, project, call, "an edit");
                project.log_mut().calls += 1;
                project.log_mut().activity.begin(Writer { paths: Some(paths), ..writer });
                Ok(())
            })?;
        }
        Ok(None)
    }

    pub fn end_call(&mut self, call: ToolCall) -> Result<()> {
        let mut roots = self.roots();
        let (mut script_roots, mut edited) = (Vec::new(), Vec::new());
        match call.action {
            Action::Edit(files) | Action::Plan(files) => edited = reach::of_files(self, files),
            Action::Run(script) => script_roots = reach::of_script(self, script),
            Action::Move => script_roots.extend(self.here().map(Path::to_owned)),
            Action::Read => return Ok(()),
        }
        // The projects that the call began in come first: they know when that was.
        roots.extend(script_roots.iter().chain(edited.iter().map(|(root, _)| root)).cloned());
        roots.sort_by_cached_key(|root| {
            (self.gate().peek(root).is_none_or(|log| log.generation == 0), root.clone())
        });
        roots.dedup();
        let mut began = call.duration.map(|took| Time::now().minus(took + Duration::from_secs(1)));
        for root in roots {
            let paths = edited.iter().find(|(it, _)| *it == root).map(|(_, paths)| paths);
            self.in_project(&root, |it, project| {
                if let Some(ended) = finish(it, project, call, paths)? {
                    began = Some(ended.began);
                } else if let (Some(paths), Action::Plan(_)) = (paths, call.action) {
                    note_files(project, paths, Some(&Authorship::human()))?;
                } else if script_roots.contains(&root) || paths.is_some() {
                    record_call_without_start(
                        it,
                        project,
                        call,
                        began.unwrap_or(it.prompted_at()),
                    )?;
                }
                let is_plain = matches!(call.action, Action::Run(script) if script.is_plain);
                if matches!(call.action, Action::Run(script) if !script.ends_plain) {
                    project.log_mut().environment_changes += 1;
                }
                it.read_inbox(project, is_plain)
            })?;
        }
        Ok(())
    }

    /// What is first seen at a task's notification may be that task's.
    pub fn task_ended(&mut self, call_id: Option<&str>) -> Result<()> {
        for root in self.roots() {
            self.in_project(&root, |it, project| {
                let is_task =
                    |writer: &Writer| writer.kind == WriterKind::Task && writer.session == it.id();
                let mut tasks = project.log().activity.writers().filter(|writer| is_task(writer));
                let id = call_id.filter(|id| tasks.any(|task| task.id.as_deref() == Some(id)));
                drop(tasks);
                if project.log().generation == 0 || (id.is_none() && it.main_root() != Some(&root))
                {
                    return Ok(());
                } else if id.is_none() {
                    let task = it.writer(project, WriterKind::Task, "a background task");
                    project.log_mut().activity.begin(task);
                }
                project.look()?;
                project
                    .log_mut()
                    .activity
                    .end(|writer| is_task(writer) && writer.id.as_deref() == id);
                project.log_mut().environment_changes +=
                    u64::from(id.is_some() || call_id.is_some());
                it.read_inbox(project, false)
            })?;
        }
        Ok(())
    }
}

/// Opens the turn, and takes the first look if there has been none.
fn open_turn(conversation: &Conversation, project: &mut Project) -> Result<bool> {
    conversation.enter(project);
    let is_formatter =
        |it: &Writer| it.kind == WriterKind::Formatter && it.session == conversation.id();
    project.log_mut().activity.confirm(is_formatter);
    let formatted = project.log().activity.writers().filter(|it| is_formatter(it));
    let formatted: Vec<_> = formatted.filter_map(|it| it.paths.clone()).flatten().collect();
    note_files(project, &formatted, None)?;
    project.log_mut().activity.end(is_formatter);
    let is_first = project.log().generation == 0;
    if is_first {
        reach::first_look(conversation, project)?;
    }
    Ok(is_first)
}

fn begin_script(
    conversation: &Conversation,
    project: &mut Project,
    call: ToolCall,
    script: &Script,
) -> Result<()> {
    if !open_turn(conversation, project)? {
        project.look()?;
    }
    let packaged = reach::within(project.root(), &script.packaged);
    if !packaged.is_empty() {
        project.state.save()?;
        note_files(project, &packaged, None)?;
    }
    let writer = writer(conversation, project, call, script.text);
    let log = project.log_mut();
    log.turn(conversation.id()).has_run_commands = true;
    log.calls += 1;
    log.environment_changes += u64::from(!script.is_plain);
    log.activity.begin(Writer { packaged, ..writer });
    Ok(())
}

/// Why the agent may not edit one of `paths`, if so.
fn refusal(
    conversation: &Conversation,
    project: &mut Project,
    paths: &[RelPath],
) -> Result<Option<String>> {
    if !open_turn(conversation, project)? && project.log().activity.edit_count() > MOST_EDITS {
        project.look()?;
    }
    project.state.save()?;
    let Ok(policy) = project.current_policy()? else { return Ok(None) };
    let mut wirings = conversation.gate().wirings();
    if paths.iter().any(|path| wirings.includes(path)) {
        wirings = wirings.installed(|path| std::fs::read(path.under(project.root())).ok());
    }
    let phase = project.phase();
    let rules = Rules {
        policy: &policy,
        phase,
        wirings: &wirings,
        enforces_scope: true,
        contents: &|_, _| None,
    };
    Ok(paths.iter().find_map(|path| rules.refusal(path)))
}

fn writer(conversation: &Conversation, project: &Project, call: ToolCall, label: &str) -> Writer {
    let label = label_of(label);
    let ToolCall { by_subagent, by_verifier, .. } = call;
    let writer = conversation.writer(
        project,
        WriterKind::Call,
        if label.is_empty() { "a tool" } else { &label },
    );
    Writer { id: call.id.map(str::to_owned), by_subagent, by_verifier, ..writer }
}

/// Records what `call` wrote, if it began in this project, and returns its record.
fn finish(
    conversation: &Conversation,
    project: &mut Project,
    call: ToolCall,
    paths: Option<&Vec<RelPath>>,
) -> Result<Option<Writer>> {
    // With no id, the call is the newest open one that fits.
    let label = label_of(if let Action::Run(script) = call.action { script.text } else { "" });
    let fits = |it: &&Writer| {
        it.kind == WriterKind::Call
            && it.session == conversation.id()
            && it.id.as_deref() == call.id
            && (call.id.is_some() || it.paths.as_ref().is_none_or(|own| Some(own) == paths))
    };
    let open = project.log().activity.writers().filter(fits);
    let open = open.max_by_key(|it| (it.paths.as_ref() == paths, it.label == label, it.began));
    let Some(open) = open.filter(|_| !matches!(call.action, Action::Plan(_))).cloned() else {
        return Ok(None);
    };
    let is_it = |it: &Writer| {
        (it.kind, &it.session, &it.id, it.began) == (open.kind, &open.session, &open.id, open.began)
    };
    project.log_mut().activity.confirm(is_it);
    note_files(project, &open.packaged, None)?;
    match &open.paths {
        Some(paths) => note_files(project, paths, None)?,
        None => project.look()?,
    }
    let formatted = paths.filter(|_| call.lingers).map(|paths| project.with_changed_files(paths));
    let log = project.log_mut();
    log.activity.end(is_it);
    log.last_hook = Some(Time::now());
    if call.lingers {
        let is_edit = matches!(call.action, Action::Edit(_));
        log.activity.begin(Writer {
            kind: if is_edit { WriterKind::Formatter } else { WriterKind::Task },
            paths: formatted,
            process: client_process(),
            seen: BTreeSet::new(),
            ..open.clone()
        });
    }
    Ok(Some(open))
}

/// Records a call whose start no hook saw here, as when it went into another project.
fn record_call_without_start(
    conversation: &Conversation,
    project: &mut Project,
    call: ToolCall,
    began: Time,
) -> Result<()> {
    conversation.enter(project);
    let is_move = matches!(call.action, Action::Move);
    if project.log().generation == 0 && project.log().lost.is_none() {
        return if is_move {
            reach::first_look(conversation, project)
        } else {
            reach::compare_with_commit(conversation, project, began)
        };
    } else if !is_move {
        let unseen =
            conversation.writer(project, WriterKind::Unseen, "a call that began elsewhere");
        project.log_mut().activity.begin(unseen);
        project.look()?;
    }
    Ok(())
}

/// Looks at these files alone, and keeps their contents. `authorship` overrides the open calls.
fn note_files(
    project: &mut Project,
    paths: &[RelPath],
    authorship: Option<&Authorship>,
) -> Result<()> {
    if paths.is_empty() || project.log().generation == 0 {
        return Ok(());
    }
    let root = project.root().to_owned();
    let blobs = BlobStore::new(&root, project.state.store().path("copies"));
    for path in paths.iter().cloned() {
        let is_own = project.log().policy_files.contains_key(&path) || path.is_outside();
        let seen = look_at(&path.under(&root), is_own)?;
        let authorship =
            authorship.cloned().unwrap_or_else(|| project.log().activity.authorship(Some(&path)));
        // What the agent has just written is kept by the next look, if it is still there.
        if let Some((seen, Some(bytes))) = &seen
            && authorship.author != Author::Agent
            && !blobs.has_copy(seen.entry.id)
            && may_keep(project, &path)?
        {
            blobs.keep_bytes(seen.entry.id, bytes)?;
        }
        let missing_folders =
            path.ancestors().skip(1).take_while(|it| !it.under(&root).exists()).collect();
        let (version, changed_at) =
            seen.map_or((None, Time::now()), |(seen, _)| (Some(seen.entry), seen.changed));
        project.log_mut().activity.note_edit(Edited {
            path,
            version,
            changed_at,
            authorship,
            missing_folders,
        });
    }
    Ok(())
}

fn may_keep(project: &mut Project, path: &RelPath) -> Result<bool> {
    let is_ignored = git::is_ignored(project.root(), path);
    let policy: Rc<Policy> =
        if is_ignored { project.current_policy()?.unwrap_or_default() } else { Rc::default() };
    Ok(may_store(&policy, path, is_ignored) && git::filtered(project.root(), &[path]).is_empty())
}
