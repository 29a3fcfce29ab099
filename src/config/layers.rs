//! Follows `extends` from `verify.toml`, and lists the files in the order in which they apply.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::ops::Range;

use super::document::{self, Document, Preset};
use super::problem::Finding;
use super::source::{File, Origin, Source};
use super::{Reader, builtin, limits};
use crate::policy::{POLICY_FILE, RelPath};

pub struct Layer {
    pub document: Document,
    /// This source, then those that it pulled in.
    pub sources: Range<usize>,
}

#[derive(Default)]
pub struct Layers {
    /// Presets come before the file that extends them.
    pub ordered: Vec<Layer>,
    pub sources: Vec<Source>,
    pub files: Vec<RelPath>,
    pub mistakes: Vec<Finding>,
    /// Whether some of the policy could not be read, so that what seems missing may be there.
    pub incomplete: bool,
}

impl Layers {
    pub fn load(read: Reader) -> Self {
        let mut layers = Self::default();
        let file = File::Path(RelPath::new(POLICY_FILE));
        let text = layers.text(&file, Origin::default(), read).unwrap_or_default();
        layers.add(Source { file, folder: RelPath::root(), text }, &mut Vec::new(), read);
        layers
    }

    /// `chain` holds the sources that led here.
    fn add(&mut self, source: Source, chain: &mut Vec<usize>, read: Reader) {
        let index = self.sources.len();
        let parsed = document::parse(index, &source);
        self.sources.push(source);
        self.incomplete |= parsed.garbled;
        self.mistakes.extend(parsed.mistakes);
        chain.push(index);
        for preset in &parsed.document.extends {
            if let Some(source) = self.open(&preset.value, index, chain, read) {
                self.add(source, chain, read);
            }
        }
        chain.pop();
        self.ordered.push(Layer { document: parsed.document, sources: index..self.sources.len() });
    }

    /// `None` for a mistake, and for a preset that its folder already has: applied again, it would
    /// undo what came between.
    fn open(
        &mut self,
        preset: &Preset,
        from: usize,
        chain: &[usize],
        read: Reader,
    ) -> Option<Source> {
        let (file, origin) = (&preset.file.value, preset.file.origin);
        let folder =
            preset.dir.as_ref().map_or(&self.sources[from].folder, |dir| &dir.value).clone();
        if let Some(start) = chain.iter().position(|&link| self.sources[link].file == *file) {
            let links = chain[start..].iter().map(|&link| self.sources[link].file.name());
            let circle = links.chain([file.name()]).collect::<Vec<_>>().join(" -> ");
            self.refuse(
                origin,
                format!("circular `extends`: {circle}"),
                "remove one of these links",
            )
        } else if self.sources.iter().any(|source| source.file == *file && source.folder == folder)
        {
            None
        } else if chain.len() > limits::PRESET_DEPTH {
            let message = format!("presets nest more than {} deep", limits::PRESET_DEPTH);
            self.refuse(origin, message, "list them side by side in one `extends`")
        } else if self.sources.len().max(self.files.len()) > limits::PRESETS {
            let message = format!("the policy has more than {} presets", limits::PRESETS);
            self.refuse(origin, message, "join some into one file")
        } else {
            Some(Source { text: self.text(file, origin, read)?, file: file.clone(), folder })
        }
    }

    fn text(&mut self, file: &File, named_at: Origin, read: Reader) -> Option<Cow<'static, str>> {
        let path = match file {
            File::Path(path) => path,
            File::BuiltIn(name) => {
                let preset = builtin::PRESETS.iter().find(|(known, _)| known == name);
                return preset.map(|(_, text)| Cow::Borrowed(*text));
            }
        };
        if !self.files.contains(path) {
            self.files.push(path.clone());
        }
        let (flaw, fix) = match read(path) {
            Ok(bytes) if bytes.len() > limits::FILE_BYTES => (
                format!("is larger than {} KiB", limits::FILE_BYTES >> 10),
                "split it into presets",
            ),
            Ok(bytes) => match str::from_utf8(&bytes) {
                Ok(text) if !text.contains('\0') => {
                    return Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").into());
                }
                _ => ("is not UTF-8 text".to_owned(), "save it as UTF-8"),
            },
            Err(error) if error.kind() != ErrorKind::NotFound => {
                (format!("cannot be read: {error}"), "make it a readable file")
            }
            Err(_) if self.sources.is_empty() => ("does not exist".to_owned(), "run `verify init`"),
            Err(_) => {
                ("does not exist".to_owned(), "a preset's path starts at the file that names it")
            }
        };
        self.refuse(named_at, format!("{path} {flaw}"), fix)
    }

    fn refuse<T>(&mut self, origin: Origin, message: String, fix: &str) -> Option<T> {
        self.mistakes.push(Finding::new(origin, message, fix));
        self.incomplete = true;
        None
    }
}
