//! The last results of reruns, so that none runs twice. Keeping them is best effort.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{FOLDER, Reruns};
use crate::policy::Check;
use crate::state::Record;

const KEPT: usize = 16;

pub struct Memory<T> {
    path: PathBuf,
    /// All but the trees that a result rests on.
    surroundings: String,
    holds: PhantomData<T>,
}

/// The latest first.
#[derive(Serialize, Deserialize)]
struct Results<T>(Vec<(u64, T)>);

impl<T: Serialize + DeserializeOwned> Record for Results<T> {
    const VERSION: u32 = 1;
}

impl<T: Clone + Serialize + DeserializeOwned> Memory<T> {
    pub fn of(reruns: &Reruns, name: &str) -> Self {
        let definition = |check: &Check| {
            let select = check.select.as_ref().map(|select| &select.command);
            let rerun = check.reruns(reruns.in_ci);
            format!("{:?}", (&check.name, &check.command, &check.env, select, rerun))
        };
        let checks: Vec<_> = reruns.policy.checks.iter().map(definition).collect();
        let version = env!("CARGO_PKG_VERSION");
        Self {
            path: reruns.request.store.child(FOLDER).path(&format!("{name}.json")),
            surroundings: format!("{checks:?} {} {version}", reruns.request.no_container),
            holds: PhantomData,
        }
    }

    pub fn key(&self, subject: &impl Debug) -> u64 {
        xxh3_64(format!("{subject:?} {}", self.surroundings).as_bytes())
    }

    pub fn get(&self, key: u64) -> Option<T> {
        self.read().into_iter().find_map(|(known, result)| (known == key).then_some(result))
    }

    pub fn put(&self, key: u64, result: &T) {
        let others = self.read().into_iter().filter(|(known, _)| *known != key);
        let results = [(key, result.clone())].into_iter().chain(others).take(KEPT);
        let _ = Results(results.collect()).save(&self.path);
    }

    fn read(&self) -> Vec<(u64, T)> {
        Results::load(&self.path).ok().flatten().map_or_else(Vec::new, |results| results.0)
    }
}
