//! A Compose override that mounts the locked folders read-only.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use super::compose::Compose;
use super::locked_folders::{self, Folder};
use super::mounts::Mounts;
use super::service::Service;
use super::{Services, relay};
use crate::policy::{Container, RelPath, WORK_FOLDER};
use crate::state::{replace_user_file, work_folder};

/// Whether one service can write to the locked folders.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReadOnlyMount {
    pub service: String,
    pub in_force: bool,
    /// If it is not: the command that applies it, or why there is none.
    pub remedy: Option<Result<String, String>>,
}

impl fmt::Display for ReadOnlyMount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let negation = if self.in_force { "" } else { "not " };
        write!(f, "the read-only mount is {negation}in force in service {:?}", self.service)?;
        match &self.remedy {
            Some(Ok(command)) => write!(f, "; apply it with `{command}`"),
            Some(Err(cause)) => write!(f, ": {cause}"),
            None => Ok(()),
        }
    }
}

/// The override of one Compose project.
#[derive(Debug, Clone)]
pub struct Override {
    pub path: RelPath,
    pub yaml: String,
    services: Vec<String>,
    /// The project, with this file as its last.
    compose: Compose,
}

impl Override {
    pub fn write(&self, root: &Path) -> std::io::Result<()> {
        let path = self.path.under(root);
        if std::fs::read(&path).is_ok_and(|old| old == self.yaml.as_bytes()) {
            return Ok(());
        }
        work_folder(root, "")?;
        replace_user_file(&path, self.yaml.as_bytes())
    }

    /// The command that applies it to all its services.
    pub fn command(&self, root: &Path) -> String {
        let services = self.services.iter().map(String::as_str);
        self.compose.command(&["up", "-d"].into_iter().chain(services).collect::<Vec<_>>(), root)
    }
}

impl Services<'_> {
    /// `None` if the service sees no locked folder.
    pub(super) fn read_only_mount(&self, container: &Container) -> Option<ReadOnlyMount> {
        if self.locked_folders().is_empty() {
            return None;
        }
        let state = |in_force, remedy| {
            Some(ReadOnlyMount { service: container.service.clone(), in_force, remedy })
        };
        let service = self.find(container);
        let Some(instance) = service.as_ref().ok().and_then(Service::running) else {
            return state(false, Some(self.locking_up(container, &[]).transpose()?));
        };
        let mounts = Mounts::resolved(&instance.mounts);
        let mut targets = locked_folders::targets(self.locked_folders(), &mounts);
        targets.retain(|_, folder| folder.read_only);
        if targets.is_empty() {
            return None;
        }
        // The engine's own list is not proof: the kernel drops a mount whose folder git replaced.
        let table =
            self.engine.ask(&relay::listing_mounts(&instance.id, self.root)).unwrap_or_default();
        if targets.keys().all(|target| locked_folders::is_read_only(&table, target)) {
            return state(true, None);
        }
        let was_applied = targets.keys().all(|t| mounts.binds().any(|m| m.destination == *t));
        let flags: &[&str] = if was_applied { &["--force-recreate"] } else { &[] };
        let no_mount = || Err("its Compose files do not mount this project".into());
        state(false, Some(self.locking_up(container, flags).transpose().unwrap_or_else(no_mount)))
    }

    /// The `up` command that keeps the read-only mount. This writes the override that it names.
    pub(super) fn locking_up(
        &self,
        container: &Container,
        flags: &[&str],
    ) -> Result<Option<String>, String> {
        let Some(file) = self.override_of(container)? else { return Ok(None) };
        file.write(self.root).map_err(|error| format!("cannot write {}: {error}", file.path))?;
        let words = [&["up", "-d"], flags, &[&container.service]].concat();
        Ok(Some(file.compose.command(&words, self.root)))
    }

    /// One file covers all services of a project, so that starting one does not unlock another.
    pub(super) fn override_of(&self, container: &Container) -> Result<Option<Override>, String> {
        let containers = self.mounting_containers();
        let project_of = |one: &Container| Compose { profile: None, ..Compose::of(one, self.root) };
        let is_sibling = |other: &&Container| project_of(other) == project_of(container);
        let Some(first) = containers.iter().position(is_sibling) else { return Ok(None) };
        let (compose, instance) = match self.find(container) {
            Ok(service) => (service.compose, service.instance),
            Err(_) => (Compose::of(container, self.root), None),
        };
        let mut compose = compose.spelled_out(instance.as_ref(), self.engine);
        let mut volumes = BTreeMap::new();
        for sibling in containers.iter().copied().filter(|other| is_sibling(other)) {
            let compose = Compose { profile: sibling.profile.clone(), ..compose.clone() };
            let mounts = match compose.declared_mounts(&sibling.service, self.engine) {
                Ok(mounts) => Mounts::resolved(&mounts),
                Err(cause) if sibling.service == container.service => return Err(cause),
                Err(_) => continue,
            };
            volumes.insert(
                sibling.service.clone(),
                locked_folders::targets(self.locked_folders(), &mounts),
            );
        }
        volumes.retain(|_, targets| !targets.is_empty());
        if volumes.is_empty() {
            return Ok(None);
        }
        let suffix = if first == 0 { String::new() } else { format!("-{}", first + 1) };
        let path = RelPath::new(&format!("{WORK_FOLDER}/compose.lock{suffix}.yaml"));
        // Worktrees share a service, and each has an override of its own.
        let ours = path.under(self.root);
        let applied = instance.iter().flat_map(|instance| instance.files().1);
        compose.files.extend(applied.filter(|file| *file != ours && file.is_file()));
        compose.files.push(ours);
        Ok(Some(Override {
            path,
            yaml: yaml(&volumes),
            services: volumes.into_keys().collect(),
            compose,
        }))
    }

    pub(super) fn locked_folders(&self) -> &[Folder] {
        self.locked_folders.get_or_init(|| locked_folders::find(self.root, &self.policy.protect))
    }
}

fn yaml(services: &BTreeMap<String, BTreeMap<PathBuf, Folder>>) -> String {
    // A JSON string is a YAML string. Compose would expand a single `$`.
    let quoted = |text: &str| serde_json::Value::from(text.replace('$', "$$")).to_string();
    let mut text =
        "# Written by `verify gen compose` from [protect] in verify.toml.\nservices:\n".to_owned();
    for (service, targets) in services {
        let _ = writeln!(text, "  {}:\n    volumes:", quoted(service));
        for (target, Folder { path, read_only }) in targets {
            let [source, target] = [path, target].map(|path| quoted(&path.to_string_lossy()));
            let _ = writeln!(
                text,
                "      - type: bind\n        source: {source}\n        target: {target}\n        \
                 read_only: {read_only}\n        bind: {{ create_host_path: false }}"
            );
        }
    }
    text
}
