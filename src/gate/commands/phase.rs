//! `verify phase`.

use std::path::Path;

use crate::gate::project::Project;
use crate::gate::{Gate, Result};
use crate::policy::{Phase, Policy};

impl Gate {
    /// Sets the phase. `rewire` gets the approved policy, and may change the settings files.
    pub fn set_phase<T>(
        &self,
        root: &Path,
        phase: Phase,
        rewire: impl FnOnce(&Policy) -> T,
    ) -> Result<T> {
        let mut project = Project::lock(self, root)?;
        project.look()?;
        let policy = project.policy()??;
        project.log_mut().phase = Some(phase);
        let locks_tests = project.phase().locks_tests();
        project.log_mut().activity.set_lock(locks_tests);
        if locks_tests {
            project.state.tracker().hand_over_own_work();
        } else {
            project.state.tracker().amend(|_, change| change.locked = None);
        }
        let rewired = rewire(&policy);
        project.look_as_human()?;
        project.state.save()?;
        Ok(rewired)
    }
}
