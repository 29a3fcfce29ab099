//! Points what names the real tree at the copy instead.

use std::path::{Path, PathBuf};

use crate::policy::RelPath;

/// A folder, and the one that takes its place.
#[derive(Debug, Clone, Copy)]
pub struct Relocation<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
}

impl Relocation<'_> {
    pub fn back(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    /// `bytes` with each whole mention of the folder replaced, if it has one.
    ///
    /// A binary file would not survive a change of length.
    pub fn text_file(self, bytes: &[u8]) -> Option<Vec<u8>> {
        let from = self.from.as_os_str().as_encoded_bytes();
        let is_in_name =
            |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.}~".contains(byte) || !byte.is_ascii();
        let is_whole = |&at: &usize| {
            !bytes[..at].last().is_some_and(is_in_name)
                && !bytes.get(at + from.len()).is_some_and(is_in_name)
        };
        let mut replaced = Vec::new();
        let mut done = 0;
        for at in memchr::memmem::find_iter(bytes, from).filter(is_whole) {
            replaced.extend(&bytes[done..at]);
            replaced.extend(self.to.as_os_str().as_encoded_bytes());
            done = at + from.len();
        }
        (done > 0 && !bytes.contains(&0)).then(|| [&replaced, &bytes[done..]].concat())
    }

    pub fn text(self, text: &str) -> Option<String> {
        String::from_utf8(self.text_file(text.as_bytes())?).ok()
    }

    pub fn amend(self, text: &mut String) {
        if let Some(relocated) = self.text(text) {
            *text = relocated;
        }
    }

    /// Where the link at `path`, which points to `target` in the real tree, points in the copy.
    pub fn link(self, path: &RelPath, target: PathBuf) -> PathBuf {
        let folder = path.parent().unwrap_or_default();
        if target.is_relative()
            && !folder.join_bytes(target.as_os_str().as_encoded_bytes()).is_outside()
        {
            return target;
        }
        let target = folder.under(self.from).join(target);
        // A link out of the project may lead back in, as one of `npm link` does.
        let inner = RelPath::within(self.from, &target)
            .or_else(|| RelPath::within(self.from, &target.canonicalize().ok()?));
        inner.map_or(target, |inner| inner.under(self.to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relocation() -> Relocation<'static> {
        Relocation { from: Path::new("/app"), to: Path::new("/copy") }
    }

    #[test]
    fn only_the_whole_path_is_replaced() {
        let text = "#!/app/bin file:///app:/app2:/usr/app:../app:${X}/app '/app'";
        let expected = "#!/copy/bin file:///copy:/app2:/usr/app:../app:${X}/app '/copy'";
        assert_eq!(relocation().text(text).unwrap(), expected);
        assert_eq!(relocation().text("/application"), None);
    }

    #[test]
    fn no_link_leads_back_to_the_real_tree() {
        for (target, expected) in [
            ("../lib", "../lib"),
            ("/app/lib", "/copy/lib"),
            ("/usr/lib", "/usr/lib"),
            ("../../other", "/app/deps/../../other"),
        ] {
            let found = relocation().link(&RelPath::new("deps/lib"), target.into());
            assert_eq!(found, Path::new(expected));
        }
    }
}
