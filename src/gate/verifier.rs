//! The verifier's verdict, and the tree that it holds for.

use std::collections::BTreeSet;

use super::project::Project;
use super::store::VerifierVerdict;
use super::{Conversation, Result};
use crate::policy::{AgentName, Fact, Finding, Note, Paths, Report, Verifier, VerifierFault};

impl Conversation<'_> {
    pub fn verifier_begins(&mut self) -> Result<()> {
        self.in_reviewed_projects(|_, project| {
            project.log_mut().changed_under_verifier = Some(BTreeSet::new());
            Ok(())
        })
    }

    /// Returns the files that changed while the verifier worked, which void its verdict.
    pub fn verifier_ends(
        &mut self,
        agent: AgentName,
        passed: bool,
        gaps: &str,
    ) -> Result<Option<Paths>> {
        let mut any_voided_by = None;
        self.in_reviewed_projects(|session, project| {
            let is_required = project.policy()?.is_ok_and(|it| it.agent(agent).verifier.required);
            let (log, tracker) = project.state.parts();
            // Earlier work may have lacked nothing but this.
            log.turn(session).needs_verdict |=
                passed && is_required && !tracker.changes().is_empty();
            let voided_by = Paths::of(&log.changed_under_verifier.take().unwrap_or_default());
            any_voided_by = any_voided_by.take().or_else(|| voided_by.clone());
            log.verdict = Some(VerifierVerdict {
                passed,
                gaps: gaps.to_owned(),
                voided_by,
                tree: tracker.tree(),
            });
            Ok(())
        })?;
        Ok(any_voided_by)
    }

    /// The project that the agent stands in, and the others in which its turn is open.
    fn in_reviewed_projects(
        &mut self,
        mut act: impl FnMut(&str, &mut Project) -> Result<()>,
    ) -> Result<()> {
        for root in self.roots() {
            self.in_project(&root, |it, project| {
                if it.main_root() != Some(&root) && !project.log().turns.contains_key(it.id()) {
                    return Ok(());
                }
                it.enter(project);
                project.look()?;
                act(it.id(), project)
            })?;
        }
        Ok(())
    }
}

/// Adds the verifier's word to a report that passes. `tree_before` is the tree before the checks.
pub(super) fn weigh(
    project: &mut Project,
    verifier: &Verifier,
    tree_before: u128,
    report: &mut Report,
) {
    if !report.passes() || report.red_phase {
        return;
    }
    let (log, tracker) = project.state.parts();
    let fault = match log
        .verdict
        .as_ref()
        .filter(|it| [tree_before, tracker.tree()].contains(&it.tree))
    {
        Some(VerifierVerdict { voided_by: Some(paths), .. }) => VerifierFault::Void(paths.clone()),
        Some(VerifierVerdict { passed: false, gaps, .. }) => VerifierFault::Failed(gaps.clone()),
        Some(_) => return report.notes.push(Note::VerifierPassed),
        None if verifier.required => VerifierFault::NoVerdict,
        None => return,
    };
    let finding = Finding::new(Fact::Verifier(fault));
    if verifier.required {
        report.violations.push(finding);
    } else {
        report.notes.push(Note::Finding(finding));
    }
}
