//! The commands that only tell: `status`, `report`, `log` and the doctor's question.

use std::cell::LazyCell;
use std::path::Path;

use super::accept::{self, Shown};
use crate::gate::guarded_run::with_reruns;
use crate::gate::project::Project;
use crate::gate::rerun::Reruns;
use crate::gate::store::{Runs, decisions};
use crate::gate::{Error, Gate, Logged, Result, RunOptions, Status};
use crate::policy::{Pattern, PatternSet, RelPath, Report};

impl Gate {
    /// `by_agent` says that the agent's own shell asks.
    pub fn status(&self, root: &Path, by_agent: bool) -> Result<Status> {
        let mut project = self.looked_at(root, by_agent)?;
        let policy = project.policy()??;
        Ok(Status::of(&mut project, policy))
    }

    /// The same, with the changes that the guard speaks of.
    pub fn status_with_changes(&self, root: &Path, by_agent: bool) -> Result<(Status, Vec<Shown>)> {
        let mut project = self.looked_at(root, by_agent)?;
        let policy = project.policy()??;
        Ok((Status::of(&mut project, policy), accept::waiting(&mut project, None)?.1.shown))
    }

    /// The latest run at `root`, whatever its tree.
    pub fn latest_report(&self, root: &Path) -> Option<Report> {
        Runs::read(&self.store.worktree(root)).latest().map(|run| run.report.clone())
    }

    /// The decisions on these paths, oldest first.
    pub fn decisions(&self, root: &Path, paths: &PatternSet) -> Vec<Logged> {
        decisions::read(&self.store.worktree(root), |path| paths.covers(path))
    }

    /// The paths that the user typed, from the folder `cwd`. `None` if they typed none.
    ///
    /// Messages spell paths from the root, so one that means nothing from here is taken from there.
    pub fn chosen_paths(
        &self,
        root: &Path,
        cwd: &Path,
        typed: &[String],
    ) -> Result<Option<PatternSet>> {
        let here = RelPath::within(root, cwd).unwrap_or_default();
        let changed = LazyCell::new(|| self.changed_paths(root).unwrap_or_default());
        let is_known = |path: &RelPath| {
            path.under(root).symlink_metadata().is_ok()
                || changed.iter().any(|changed| changed.starts_with(path))
        };
        let pattern = |text: &String| {
            let path = if Path::new(text).is_absolute() {
                RelPath::within(root, Path::new(text))
            } else if here.is_root()
                || text.starts_with("./")
                || text.starts_with("../")
                || is_known(&here.join(text))
            {
                Some(here.join(text))
            } else {
                Some(RelPath::new(text))
            };
            let outside = || {
                Error::usage(format!("{text} lies outside the project"), "give its path from here")
            };
            path.map(|path| Pattern::literal(&path)).ok_or_else(outside)
        };
        (!typed.is_empty()).then(|| typed.iter().map(pattern).collect()).transpose()
    }

    /// The paths that an agent has changed or discarded, and nobody has approved.
    fn changed_paths(&self, root: &Path) -> Result<Vec<RelPath>> {
        let mut view = Project::view(self, root, true);
        view.look()?;
        let tracker = view.state.tracker();
        Ok(tracker.changes().keys().cloned().chain(tracker.discarded_work().into_keys()).collect())
    }

    /// For each test check, whether it can be rerun in a copy.
    pub fn probe_reruns(
        &self,
        root: &Path,
        options: &RunOptions,
    ) -> Result<Vec<std::result::Result<String, String>>> {
        let mut view = Project::view(self, root, false);
        view.look()?;
        let (policy, store) = (view.policy()??, view.state.store().clone());
        let request = options.request(root, &store, view.phase());
        let probe = |reruns: &Reruns| reruns.probe();
        Ok(with_reruns(view.state.tracker(), &policy, options, &request, probe))
    }

    /// The project after a look, which is saved unless an agent asks or the state is out of reach.
    pub(in crate::gate) fn looked_at(&self, root: &Path, by_agent: bool) -> Result<Project> {
        let locked = (!by_agent).then(|| Project::lock(self, root).ok()).flatten();
        let mut project = locked.unwrap_or_else(|| Project::view(self, root, by_agent));
        project.look()?;
        project.state.save()?;
        Ok(project)
    }
}
