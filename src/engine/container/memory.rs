//! Remembers which container Compose named, since asking it costs as much as a small check.
//!
//! Only the id is kept. Whether it runs and what it mounts is asked of the engine each time.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::compose::{Compose, Instance};
use super::docker::Docker;
use crate::engine::environment::ENVIRONMENT;
use crate::state::{Record, Store};

#[derive(Debug, Serialize, Deserialize)]
struct Answer {
    id: String,
    /// A hash of all that Compose's answer depends on.
    grounds: u64,
}

impl Record for Answer {
    const VERSION: u32 = 1;
}

/// Like [`Compose::instance`].
pub fn instance(
    compose: &Compose,
    service: &str,
    engine: Docker,
    store: &Store,
) -> Result<Option<Instance>, String> {
    let key = xxh3_64(format!("{compose:?} {service}").as_bytes());
    let file = store.path(&format!("service-{key:016x}.json"));
    let remembered = Answer::load(&file).ok().flatten().and_then(|answer| {
        let instance = compose.inspect(&answer.id, engine).ok()??;
        (instance.is_running() && grounds(compose, &instance) == answer.grounds).then_some(instance)
    });
    if remembered.is_some() {
        return Ok(remembered);
    }
    let found = compose.instance(service, engine)?;
    if let Some(instance) = found.as_ref().filter(|instance| instance.is_running()) {
        let answer = Answer { id: instance.id.clone(), grounds: grounds(compose, instance) };
        let _ = store.create().and_then(|()| answer.save(&file));
    }
    Ok(found)
}

fn grounds(compose: &Compose, instance: &Instance) -> u64 {
    let folders = [compose.dir.clone()].into_iter().chain(instance.home());
    let files = folders.map(|folder| folder.join(".env")).chain(compose.default_files());
    let files = files
        .chain(compose.files.clone())
        .chain(compose.env_file.clone())
        .chain(instance.files().0);
    let contents: Vec<(Option<u64>, PathBuf)> =
        files.map(|file| (std::fs::read(&file).ok().map(|bytes| xxh3_64(&bytes)), file)).collect();
    xxh3_64(format!("{contents:?} {}", *ENVIRONMENT).as_bytes())
}
