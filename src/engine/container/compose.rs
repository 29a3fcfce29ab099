//! A Compose project: its containers, its files and the command that starts a service.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::docker::{Docker, docker};
use super::mounts::Mount;
use crate::exec::Invocation;
use crate::policy::{Container, WORK_FOLDER};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Compose {
    /// Where `docker compose` is called.
    pub dir: PathBuf,
    /// When empty, Compose finds its own.
    pub files: Vec<PathBuf>,
    pub env_file: Option<PathBuf>,
    pub project: Option<String>,
    pub profile: Option<String>,
}

/// A container, as `docker inspect` describes it.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Instance {
    pub id: String,
    pub state: State,
    pub config: Config,
    pub mounts: Vec<Mount>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct State {
    pub status: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Config {
    pub working_dir: String,
    labels: BTreeMap<String, String>,
}

impl Instance {
    pub fn is_running(&self) -> bool {
        self.state.status == "running"
    }

    /// The folder of the Compose project that made it.
    pub fn home(&self) -> Option<PathBuf> {
        Path::new(self.label("project.working_dir")?).canonicalize().ok()
    }

    /// The files that it was started with: the project's own, and those that `verify` wrote.
    pub fn files(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let list = self.label("project.config_files").unwrap_or_default();
        let is_own = |file: &PathBuf| !file.parent().is_some_and(|dir| dir.ends_with(WORK_FOLDER));
        list.split(',').map(PathBuf::from).partition(is_own)
    }

    fn label(&self, name: &str) -> Option<&str> {
        self.config.labels.get(&format!("com.docker.compose.{name}")).map(String::as_str)
    }
}

impl Compose {
    /// The project of `container` in the checkout at `root`.
    pub fn of(container: &Container, root: &Path) -> Self {
        Self {
            dir: container.project_dir.under(root),
            files: container.files.iter().map(|file| file.under(root)).collect(),
            env_file: container.env_file.as_ref().map(|file| file.under(root)),
            project: container.project.clone(),
            profile: container.profile.clone(),
        }
    }

    /// A container of `service`, a running one if there is any.
    pub fn instance(&self, service: &str, engine: Docker) -> Result<Option<Instance>, String> {
        if !self.dir.is_dir() {
            return Err(format!("the folder {} does not exist", self.dir.display()));
        }
        let ids = engine.ask(&self.call(&["ps", "--all", "--quiet", "--", service]))?;
        if ids.trim().is_empty() {
            return Ok(None);
        }
        self.inspect(&ids, engine)
    }

    /// The best of the containers in `ids`. One that `docker compose run` made is no candidate.
    pub fn inspect(&self, ids: &str, engine: Docker) -> Result<Option<Instance>, String> {
        let inspect = ["container", "inspect"].into_iter().chain(ids.split_whitespace());
        let instances: Vec<Instance> = engine.ask_json(&docker(&self.dir, inspect))?;
        let lasting = instances.into_iter().filter(|one| one.label("oneoff") != Some("True"));
        Ok(lasting.min_by_key(|one| !one.is_running()))
    }

    /// The mounts that the files give `service`. This needs no daemon.
    pub fn declared_mounts(&self, service: &str, engine: Docker) -> Result<Vec<Mount>, String> {
        let call = self.call(&["config", "--format", "json", "--", service]);
        let mut config: serde_json::Value = engine.ask_json(&call)?;
        let volumes = config.pointer_mut(&format!("/services/{service}/volumes"));
        let mounts: Vec<Mount> = volumes
            .map_or(Ok(Vec::new()), |volumes| serde_json::from_value(volumes.take()))
            .map_err(|error| format!("cannot read the volumes of service {service:?}: {error}"))?;
        // The output is itself a Compose file, in which `$` is doubled.
        let plain = |path: &Path| PathBuf::from(path.to_string_lossy().replace("$$", "$"));
        let unescaped = |mount: Mount| Mount {
            source: plain(&mount.source),
            destination: plain(&mount.destination),
            ..mount
        };
        Ok(mounts.into_iter().map(unescaped).collect())
    }

    /// The same project with its files spelled out, as they must be before one more is added.
    pub fn spelled_out(&self, instance: Option<&Instance>, engine: Docker) -> Self {
        let started_with = || {
            let instance =
                instance.filter(|one| one.home().is_some_and(|home| self.is_near(&home)))?;
            Some(instance.files().0).filter(|files| files.iter().all(|file| file.is_file()))
        };
        let named_by_variable = || {
            let variables = engine.ask(&self.call(&["config", "--environment"])).ok()?;
            let list = variables.lines().find_map(|line| line.strip_prefix("COMPOSE_FILE="))?;
            Some(list.split(':').map(|file| self.dir.join(file)).collect())
        };
        if !self.files.is_empty() {
            return self.clone();
        }
        let files =
            started_with().or_else(named_by_variable).unwrap_or_else(|| self.default_files());
        Self { files, ..self.clone() }
    }

    /// `docker compose … words`, to be typed in the folder `root`.
    pub fn command(&self, words: &[&str], root: &Path) -> String {
        let quoted = |word: &str| shlex::try_quote(word).map_or_else(|_| word.into(), String::from);
        let args: Vec<_> = self.call(words).args.iter().map(|word| quoted(word)).collect();
        let command = format!("docker {}", args.join(" "));
        if self.dir == root {
            return command;
        }
        format!("(cd {} && {command})", quoted(&relative(&self.dir, root)))
    }

    pub fn call(&self, words: &[&str]) -> Invocation {
        let files = self.files.iter().map(|file| ("-f", Some(relative(file, &self.dir))));
        let others = [
            ("--env-file", self.env_file.as_ref().map(|file| relative(file, &self.dir))),
            ("-p", self.project.clone()),
            ("--profile", self.profile.clone()),
        ];
        let options =
            files.chain(others).filter_map(|(flag, value)| Some([flag.to_owned(), value?]));
        let words = words.iter().map(|&word| word.to_owned());
        docker(&self.dir, ["compose".to_owned()].into_iter().chain(options.flatten()).chain(words))
    }

    /// Whether `folder` could be this project's, and not another checkout's.
    pub fn is_near(&self, folder: &Path) -> bool {
        folder.starts_with(&self.dir) || self.dir.starts_with(folder)
    }

    /// The files that Compose reads when none is named.
    pub fn default_files(&self) -> Vec<PathBuf> {
        let first = |folder: &Path, names: [&str; 4]| {
            names.into_iter().map(|name| folder.join(name)).find(|file| file.is_file())
        };
        let in_folder = |folder| {
            Some(
                [first(folder, Container::BASE_FILES)?]
                    .into_iter()
                    .chain(first(folder, Container::OVERRIDE_FILES))
                    .collect(),
            )
        };
        self.dir.ancestors().find_map(in_folder).unwrap_or_default()
    }
}

fn relative(path: &Path, from: &Path) -> String {
    path.strip_prefix(from).unwrap_or(path).to_string_lossy().into_owned()
}
