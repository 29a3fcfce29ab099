//! Finds the Compose service that mounts a folder and suits its language.
//!
//! The files are read directly: `docker compose config` needs Docker, and every variable set.

use yaml_rust2::{Yaml, YamlLoader};

use super::ecosystems::{ECOSYSTEMS, Ecosystem};
use super::folder::Folder;
use crate::policy::{Container, RelPath};

/// These mount the code to serve it, and cannot run it.
const SERVERS: [&str; 6] = ["nginx", "caddy", "httpd", "traefik", "postgres", "mysql"];
/// These run the same code as the main service, and restart at will.
const WORKERS: [&str; 6] = ["worker", "cron", "queue", "consumer", "scheduler", "celery"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Service {
    pub name: String,
    /// Empty when Compose finds them from the root.
    pub files: Vec<RelPath>,
    pub profile: Option<String>,
}

impl Service {
    pub fn start_command(&self) -> String {
        let files = self.files.iter().flat_map(|file| ["-f", file.as_str()]);
        let words = ["docker", "compose"].into_iter().chain(files).chain(["up", "-d", &self.name]);
        shlex::try_join(words).unwrap_or_default()
    }
}

/// The best service of the nearest Compose project that has a fit one.
pub fn service(folder: &Folder, ecosystem: &Ecosystem) -> Option<Service> {
    folder.upward().find_map(|(home, _)| service_at(&home, &folder.path, ecosystem))
}

/// `home` is the folder of the Compose files, and `code` the one that must be mounted.
fn service_at(home: &Folder, code: &RelPath, ecosystem: &Ecosystem) -> Option<Service> {
    let mut files = vec![home.first(&Container::BASE_FILES)?];
    files.extend(home.first(&Container::OVERRIDE_FILES));
    let parse = |file: &&str| YamlLoader::load_from_str(&home.text(file)).unwrap_or_default();
    let documents: Vec<_> = files.iter().flat_map(parse).collect();
    let (_, best) = documents
        .iter()
        .filter_map(|document| document["services"].as_hash())
        .flat_map(|services| services.keys().filter_map(Yaml::as_str))
        .map(|name| Definition::new(name, &documents))
        .filter(|service| service.mounts(&home.path, code))
        .filter_map(|service| Some((service.rank(home, ecosystem)?, service)))
        .min_by_key(|&(rank, _)| rank)?;
    if home.path.is_root() {
        files.clear();
    }
    Some(Service {
        name: best.name.to_owned(),
        files: files.iter().map(|file| home.path.join(file)).collect(),
        profile: best.values("profiles").find_map(|list| list[0].as_str()).map(str::to_owned),
    })
}

/// How well a service suits. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_of_unknown_language: bool,
    is_worker: bool,
}

/// What each file, and each anchor merged in, says of one service.
struct Definition<'a> {
    name: &'a str,
    parts: Vec<&'a Yaml>,
}

impl<'a> Definition<'a> {
    fn new(name: &'a str, documents: &'a [Yaml]) -> Self {
        let mut pending: Vec<_> =
            documents.iter().map(|document| &document["services"][name]).collect();
        let mut parts = Vec::new();
        while let Some(part) = pending.pop() {
            match part {
                Yaml::Array(anchors) => pending.extend(anchors),
                Yaml::Hash(_) => {
                    parts.push(part);
                    pending.push(&part["<<"]);
                }
                _ => {}
            }
        }
        Self { name, parts }
    }

    fn values(&self, key: &'a str) -> impl Iterator<Item = &'a Yaml> {
        self.parts.iter().map(move |part| &part[key]).filter(|value| !value.is_badvalue())
    }

    fn mounts(&self, home: &RelPath, folder: &RelPath) -> bool {
        let volumes = self.values("volumes").filter_map(Yaml::as_vec).flatten();
        let mut sources =
            volumes.filter_map(|volume| volume.as_str().or(volume["source"].as_str()));
        sources.any(|text| {
            bound_path(text)
                .map(|path| home.join(&path))
                .is_some_and(|mounted| folder.starts_with(&mounted) || mounted.name() == "..")
        })
    }

    /// `None` for a service that was made for something else.
    fn rank(&self, home: &Folder, ecosystem: &Ecosystem) -> Option<Rank> {
        let description = self.description(home).to_lowercase();
        let words: Vec<_> =
            description.split(|letter: char| !letter.is_ascii_alphabetic()).collect();
        let names_any = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
        let fits = names_any(ecosystem.images);
        let is_foreign =
            names_any(&SERVERS) || ECOSYSTEMS.iter().any(|other| names_any(other.images));
        let is_worker = WORKERS.iter().any(|worker| self.name.contains(worker));
        (fits || !is_foreign).then_some(Rank { is_of_unknown_language: !fits, is_worker })
    }

    /// Its name, its image and the `FROM` lines of its Dockerfile.
    fn description(&self, home: &Folder) -> String {
        let mut texts: Vec<_> =
            self.values("image").filter_map(Yaml::as_str).map(String::from).collect();
        for build in self.values("build") {
            let context = build.as_str().or(build["context"].as_str()).unwrap_or(".");
            let file = build["dockerfile"].as_str().unwrap_or("Dockerfile");
            let dockerfile = home.text(&format!("{context}/{file}"));
            texts.extend(
                dockerfile.lines().filter(|line| line.starts_with("FROM ")).map(String::from),
            );
        }
        format!("{} {}", self.name, texts.join(" "))
    }
}

/// The host's side of a bind mount, if it is relative: `./app:/app`, `${PWD}:/app`, `${DIR:-.}:/app`.
fn bound_path(volume: &str) -> Option<String> {
    let volume = volume.replace("${PWD}", ".").replace("$PWD", ".");
    let volume = match volume.strip_prefix("${") {
        Some(variable) => variable.split_once('-')?.1.replacen('}', "", 1),
        None => volume,
    };
    volume.split(':').next().filter(|source| source.starts_with('.')).map(String::from)
}
