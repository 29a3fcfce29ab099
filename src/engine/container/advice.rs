//! Says why a service cannot run a check, and which command mends that.

use std::path::PathBuf;

use super::Services;
use super::compose::Instance;
use super::service::{Service, Unfit};
use crate::policy::Container;

impl Services<'_> {
    pub(super) fn advise(&self, container: &Container, service: &Service, unfit: &Unfit) -> String {
        let name = &service.name;
        let up = |flags| self.up(container, service, flags);
        let home = service.instance.as_ref().and_then(Instance::home);
        let is_elsewhere = |home: &&PathBuf| !service.compose.is_near(home);
        match (unfit, home.as_ref().filter(is_elsewhere)) {
            (Unfit::NotRunning, _) => {
                format!("service {name:?} is not running; start it with `{}`", up(&[]))
            }
            (Unfit::Paused, _) => {
                let resume = service.compose.command(&["unpause", name], self.root);
                format!("service {name:?} is paused; resume it with `{resume}`")
            }
            // No `up` is advised: under the same name, it would take over the other checkout's service.
            (Unfit::OtherCheckout(home), _) | (Unfit::OtherCode, Some(home)) => format!(
                "service {name:?} has the code of {}, not of this worktree; {} and run `verify run` again{}",
                home.display(),
                how_to_rename(container),
                if container.mounted { ", or move it under .claude/worktrees/ there" } else { "" }
            ),
            (Unfit::OtherCode, None) => {
                let at =
                    container.workdir.as_ref().map(|dir| format!(" at {dir}")).unwrap_or_default();
                format!(
                    "service {name:?} does not mount this worktree{at}; add it to `volumes` and run \
                     `{}`, or set `mounted = false` in `container` if the code is copied or synced",
                    up(&[])
                )
            }
            (Unfit::Hidden(file), _) => format!(
                "service {name:?} mounts other content over {file}; remove that volume and run \
                 `{}`, or have git ignore the path if it is not source code",
                up(&[])
            ),
        }
    }

    /// While tests are locked, a plain `up` would drop the read-only mount.
    pub(super) fn up(&self, container: &Container, service: &Service, flags: &[&str]) -> String {
        let locking = self.tests_locked.then(|| self.locking_up(container, flags).ok()).flatten();
        locking.flatten().unwrap_or_else(|| {
            service.compose.command(&[&["up", "-d"], flags, &[&service.name]].concat(), self.root)
        })
    }
}

/// Compose reads no .env beside an `env_file`, and the policy's `project` wins over both.
fn how_to_rename(container: &Container) -> String {
    let file = container.env_file.as_ref().map_or(".env".to_owned(), ToString::to_string);
    let first =
        if container.project.is_some() { "remove `project` from `container`, " } else { "" };
    format!("{first}set a COMPOSE_PROJECT_NAME of its own in {file}")
}
