//! Finds the Compose service that mounts a folder and suits its language.
//!
//! The files are read directly: `docker compose config` needs Docker, and every variable set.

use yaml_rust2::Yaml;

use super::ecosystems::{ECOSYSTEMS, Ecosystem};
use crate::automation::{Folder, regex};
use crate::policy::{Container, RelPath};

/// These mount the code to serve it, and cannot run it.
const SERVERS: [&str; 6] = ["nginx", "caddy", "httpd", "traefik", "postgres", "mysql"];
/// These run the same code as the main service, and restart at will.
const WORKERS: [&str; 6] = ["worker", "cron", "queue", "consumer", "scheduler", "celery"];
/// A service of no known language is taken only if it is named like the application.
const MAIN_NAMES: [&str; 9] =
    ["app", "web", "api", "backend", "server", "site", "dev", "workspace", "test"];
/// How far a chain of `include` or `extends` is followed. It may be a loop.
const MOST_LINKS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Service {
    pub name: String,
    /// Empty when Compose finds them from the root.
    pub files: Vec<RelPath>,
    pub profile: Option<String>,
    pub user: Option<&'static str>,
}

impl Service {
    pub fn start_command(&self) -> String {
        let files = self.files.iter().flat_map(|file| ["-f", file.as_str()]);
        let words = ["docker", "compose"].into_iter().chain(files).chain(["up", "-d", &self.name]);
        shlex::try_join(words).unwrap_or_default()
    }
}

/// The best service of the nearest Compose project that has a fit one.
///
/// `variable` is the `COMPOSE_FILE` of this shell.
pub fn service(folder: &Folder, ecosystem: &Ecosystem, variable: Option<&str>) -> Option<Service> {
    folder.upward().find_map(|(home, _)| {
        let variable = variable.filter(|_| home.path.is_root());
        let files = variable.map_or_else(|| own_files(&home), |list| listed(&home, list));
        let documents = documents(&home, &files);
        let names = documents.iter().filter_map(|(_, yaml)| yaml["services"].as_hash());
        let (_, best) = (names.flat_map(|services| services.keys().filter_map(Yaml::as_str)))
            .map(|name| Definition::new(name, &documents))
            .filter(|service| service.mounts(&folder.path))
            .filter_map(|service| Some((service.rank(ecosystem)?, service)))
            .min_by_key(|&(rank, _)| rank)?;
        // A hook may not have this shell's variable.
        let are_found = home.path.is_root() && variable.is_none();
        Some(Service {
            name: best.name.to_owned(),
            files: if are_found { Vec::new() } else { files },
            profile: best.values("profiles").find_map(|(_, list)| list[0].as_str()).map(Into::into),
            // Laravel Sail's image runs as root, and what root writes the application cannot.
            user: best.values("environment").any(|(_, it)| is_sail(it)).then_some("sail"),
        })
    })
}

fn is_sail(environment: &Yaml) -> bool {
    let mut list = environment.as_vec().into_iter().flatten().filter_map(Yaml::as_str);
    !environment["LARAVEL_SAIL"].is_badvalue() || list.any(|it| it.starts_with("LARAVEL_SAIL="))
}

/// The files that Compose reads when it is started in `home`.
fn own_files(home: &Folder) -> Vec<RelPath> {
    let variable = regex(r#"^(?:export )?COMPOSE_FILE *= *["']?([^"'#\s]+)"#);
    if let Some(found) = variable.captures(&home.text(".env")) {
        return listed(home, &found[1]);
    }
    let Some(base) = home.first(&Container::BASE_FILES) else { return Vec::new() };
    let names = [base].into_iter().chain(home.first(&Container::OVERRIDE_FILES));
    names.map(|name| home.path.join(name)).collect()
}

fn listed(home: &Folder, list: &str) -> Vec<RelPath> {
    list.split([':', ';']).filter(|name| home.has(name)).map(|name| home.path.join(name)).collect()
}

/// A part of a Compose file, and the folder at which its paths start.
type Part<'a> = (Folder<'a>, Yaml);

/// The files, whose paths all start beside the first, and those that they include.
fn documents<'a>(home: &Folder<'a>, files: &[RelPath]) -> Vec<Part<'a>> {
    let top = home.top();
    let read = |file: &RelPath| (top.join(files[0].as_str()).join(".."), top.yaml(file.as_str()));
    let mut documents: Vec<_> = files.iter().map(read).collect();
    for at in 0..MOST_LINKS {
        let Some((folder, yaml)) = documents.get(at).cloned() else { break };
        for item in yaml["include"].as_vec().into_iter().flatten() {
            let list = item["path"].as_vec().into_iter().flatten();
            let paths: Vec<_> =
                [item, &item["path"]].into_iter().chain(list).filter_map(Yaml::as_str).collect();
            let start = |first| match item["project_directory"].as_str() {
                Some(dir) => folder.join(dir),
                None => folder.join(first).join(".."),
            };
            documents.extend(paths.iter().map(|path| (start(paths[0]), folder.yaml(path))));
        }
    }
    documents
}

/// How well a service suits. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_of_unknown_language: bool,
    is_worker: bool,
}

/// What each file, each anchor merged in and each service that it extends say of one service.
struct Definition<'a> {
    name: &'a str,
    /// Those that win come first.
    parts: Vec<Part<'a>>,
}

impl<'a> Definition<'a> {
    fn new(name: &'a str, documents: &[Part<'a>]) -> Self {
        let mut parts = Vec::new();
        for (folder, file) in documents.iter().rev() {
            let mut pending = vec![(folder.clone(), file.clone(), file["services"][name].clone())];
            while let Some((folder, file, part)) =
                pending.pop().filter(|_| parts.len() < MOST_LINKS)
            {
                let merged = part.as_vec().into_iter().flatten().chain([&part["<<"]]);
                let merged = merged.filter(|it| !it.is_badvalue());
                pending.extend(merged.map(|it| (folder.clone(), file.clone(), it.clone())));
                let extends = &part["extends"];
                if let Some(base) = extends.as_str().or(extends["service"].as_str()) {
                    let (folder, file) = match extends["file"].as_str() {
                        Some(path) => (folder.join(path).join(".."), folder.yaml(path)),
                        None => (folder.clone(), file),
                    };
                    let base = file["services"][base].clone();
                    pending.push((folder, file, base));
                }
                parts.push((folder, part));
            }
        }
        Self { name, parts }
    }

    fn values(&self, key: &'static str) -> impl Iterator<Item = (&Folder<'a>, &Yaml)> {
        let values = self.parts.iter().map(move |(folder, part)| (folder, &part[key]));
        values.filter(|(_, value)| !value.is_badvalue())
    }

    fn mounts(&self, code: &RelPath) -> bool {
        self.values("volumes").any(|(folder, volumes)| {
            let volumes = volumes.as_vec().into_iter().flatten();
            let sources = volumes.filter_map(|it| it.as_str().or(it["source"].as_str()));
            let mut mounted = sources.filter_map(bound_path).map(|path| folder.path.join(&path));
            mounted.any(|mounted| code.starts_with(&mounted) || mounted.name() == "..")
        })
    }

    /// `None` for a service that was made for something else.
    fn rank(&self, ecosystem: &Ecosystem) -> Option<Rank> {
        let image = self.values("image").find_map(|(_, image)| image.as_str());
        let texts = [Some(self.name.to_owned()), image.map(String::from), self.base_image()];
        let description = texts.into_iter().flatten().collect::<Vec<_>>().join(" ").to_lowercase();
        let words: Vec<_> =
            description.split(|letter: char| !letter.is_ascii_alphabetic()).collect();
        let names_any = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
        let fits = names_any(ecosystem.images);
        let is_foreign =
            names_any(&SERVERS) || ECOSYSTEMS.iter().any(|other| names_any(other.images));
        let is_worker = WORKERS.iter().any(|worker| self.name.contains(worker));
        let is_main = MAIN_NAMES.iter().any(|name| self.name.contains(name));
        (fits || (is_main && !is_foreign))
            .then_some(Rank { is_of_unknown_language: !fits, is_worker })
    }

    /// The image from which the build's target descends. With no target, the last stage is built.
    fn base_image(&self) -> Option<String> {
        let setting = |key: &str| self.values("build").find_map(|(_, build)| build[key].as_str());
        let (folder, context) = self
            .values("build")
            .find_map(|(folder, it)| Some((folder, it.as_str().or(it["context"].as_str())?)))
            .or_else(|| self.values("build").next().map(|(folder, _)| (folder, ".")))?;
        let dockerfile = folder.join(context).text(setting("dockerfile").unwrap_or("Dockerfile"));
        let from = regex(r"(?i)^FROM +(?:--\S+ +)*(\S+)(?: +AS +(\S+))?");
        let stages: Vec<_> = from.captures_iter(&dockerfile).collect();
        let is_named =
            |at: &usize, name: &str| stages[*at].get(2).is_some_and(|it| it.as_str() == name);
        let target =
            setting("target").and_then(|name| (0..stages.len()).find(|at| is_named(at, name)));
        let mut at = target.or(stages.len().checked_sub(1))?;
        while let Some(parent) = (0..at).find(|earlier| is_named(earlier, &stages[at][1])) {
            at = parent;
        }
        Some(stages[at][1].to_owned())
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
