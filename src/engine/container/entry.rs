//! One attempt at a check in a container.

use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use super::mounts::Place;
use super::relay::{self, Word};
use super::service::Service;
use super::{Services, docker};
use crate::engine::plan::Step;
use crate::exec::{Ending, Finished, Invocation, Leftovers};
use crate::policy::{Container, RelPath};
use crate::state::work_folder;

/// A running container that has this worktree's code.
#[derive(Debug)]
pub struct Entry<'a> {
    services: &'a Services<'a>,
    container: &'a Container,
    service: Service,
    pub id: String,
    pub place: Place,
}

/// A new file in the project. A container that cannot see it has other code, whatever its mounts say.
#[derive(Debug)]
pub struct Proof {
    _file: TempPath,
    inside: String,
}

impl Services<'_> {
    /// The error says why a check of the folder `dir` could not run there.
    pub fn enter<'s>(
        &'s self,
        container: &'s Container,
        dir: &RelPath,
    ) -> Result<Entry<'s>, String> {
        let service = self.find(container)?;
        let (instance, place) = service
            .place(container, self.root, dir)
            .map_err(|unfit| self.advise(container, &service, &unfit))?;
        Ok(Entry { services: self, container, id: instance.id.clone(), service, place })
    }
}

impl Entry<'_> {
    /// Keep the proof until the command has ended. A project that cannot be written gives none.
    pub fn invocation(&self, step: &Step) -> (Invocation, Option<Proof>) {
        if let Some(copy) = self.services.copy {
            return (self.services.one_off(step, &self.service, &self.place, copy), None);
        }
        let proof = self.container.mounted.then(|| self.proof().ok()).flatten();
        let inside = proof.as_ref().map(|proof| proof.inside.as_str());
        (relay::running(step, &self.id, &self.place, inside, self.services.root), proof)
    }

    /// Replaces the client's ending with the check's own. The engine prints some faults as `output`.
    pub fn conclude(
        &self,
        step: &Step,
        client: Finished,
        output: &[u8],
    ) -> Result<Finished, String> {
        if matches!(client.ending, Ending::TimedOut | Ending::Halted) {
            return Ok(client);
        }
        let name = &self.service.name;
        match relay::word(&client.client_said) {
            Some(Word::Exited { code, group }) => {
                let ending = |group| relay::ending(step, &self.id, group, self.services.root);
                let leftovers = group.map(ending).map(Leftovers::ended_by);
                Ok(Finished { ending: Ending::Exited(code), leftovers, ..client })
            }
            Some(Word::OtherCode) => Err(format!(
                "service {name:?} does not see this worktree's files at {}; run `{}`, or set \
                 `mounted = false` in `container` if the code is synced or the engine is remote",
                self.place.top_inside,
                self.up(&["--force-recreate"])
            )),
            Some(Word::NoFolder) => Err(format!(
                "cannot enter {} in service {name:?}; correct `dir`, `workdir` or `user`",
                self.place.workdir
            )),
            None if client.ending == Ending::Exited(126)
                || client.ending == Ending::Exited(127) =>
            {
                let said = format!("{}\n{}", client.client_said, String::from_utf8_lossy(output));
                Err(format!(
                    "service {name:?} needs /bin/sh and the `user` that the policy names: {}",
                    docker::explain(&said)
                ))
            }
            None => {
                let said = Some(&client.client_said).filter(|said| !said.trim().is_empty());
                let cause = said.map(|said| format!(" ({})", docker::explain(said)));
                Err(format!(
                    "service {name:?} stopped during the check; start it with `{}`{}",
                    self.up(&[]),
                    cause.unwrap_or_default()
                ))
            }
        }
    }

    /// What to do about a tool that the container lacks.
    pub fn how_to_install(&self) -> String {
        let (name, rebuild) = (&self.service.name, self.up(&["--build"]));
        format!("install it in service {name:?}, or add it to the image and run `{rebuild}`")
    }

    fn up(&self, flags: &[&str]) -> String {
        self.services.up(self.container, &self.service, flags)
    }

    fn proof(&self) -> io::Result<Proof> {
        let top = self.place.top.under(self.services.root);
        let file =
            NamedTempFile::with_prefix_in("proof-", work_folder(&top, "")?)?.into_temp_path();
        let path = RelPath::within(&top, &file).ok_or(io::ErrorKind::InvalidInput)?;
        let inside = path.under(Path::new(&self.place.top_inside)).to_string_lossy().into_owned();
        Ok(Proof { _file: file, inside })
    }
}
