//! Prints how many milliseconds one stat of each file takes on all cores: the floor for any scan.

use std::fs::{DirEntry, read_dir};
use std::path::Path;
use std::time::Instant;

fn list(folder: &Path, files: &mut Vec<DirEntry>) {
    for entry in read_dir(folder).unwrap().map(Result::unwrap) {
        if !entry.file_type().unwrap().is_dir() {
            files.push(entry);
        } else if entry.file_name() != ".git" {
            list(&entry.path(), files);
        }
    }
}

fn main() {
    let mut files = Vec::new();
    list(Path::new("."), &mut files);
    let cores = std::thread::available_parallelism().unwrap().get();
    let start = Instant::now();
    std::thread::scope(|scope| {
        for share in files.chunks(files.len().div_ceil(cores)) {
            // Each entry keeps its folder open, so this stat is relative to it.
            scope.spawn(|| share.iter().for_each(|file| drop(file.metadata().unwrap())));
        }
    });
    println!("{}", start.elapsed().as_secs_f64() * 1000.0);
}
