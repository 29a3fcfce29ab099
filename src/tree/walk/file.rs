//! The scan of one file.

use std::ffi::CStr;
use std::io;

use super::visit::{Place, Walk};
use super::{Difference, Scan, When};
use crate::platform::{Node, OpenFolder, Stat};
use crate::policy::{ContentId, Entry, RelPath};
use crate::tree::content::{id_of, id_of_stamp, id_of_stream, kind_of};
use crate::tree::files::File;
use crate::tree::snapshot::UNSURE;

/// A larger file that nothing guards counts as changed whenever it is written.
const MAX_HASHED_BYTES: u64 = 1 << 30;

impl Walk<'_> {
    /// The file as it is now, if it is one. Adds to `scan` if it was written.
    pub fn look(
        &self,
        folder: &OpenFolder,
        name: &CStr,
        old: Option<&File>,
        place: &Place,
        scan: &mut Scan,
    ) -> io::Result<Option<File>> {
        let Some(stat) = folder.stat(name)? else { return Ok(None) };
        let unchanged = old.filter(|old| old.stamp == stat.stamp);
        if unchanged.is_some() && !place.review {
            return Ok(unchanged.copied());
        }
        let path = place.path.join_bytes(name.to_bytes());
        let is_guarded = self.survey.reach.guards(&path);
        if let Some(old) = unchanged {
            return Ok(Some(File { is_hot: old.is_hot || is_guarded, ..*old }));
        }
        let Some(kind) = kind_of(&stat) else { return Ok(None) };
        if old.is_none() && !is_guarded && is_sandbox_stub(&path, &stat) {
            return Ok(None);
        }

        let entry = Entry {
            kind,
            id: identify(folder, name, &stat, is_guarded)?,
            is_private: stat.is_private,
        };
        let before = old.map(|old| old.entry);
        let when = match place.moved_in {
            _ if !self.predates_last_scan(&stat) => When::At(stat.changed),
            Some(arrival) => arrival.clone(),
            None if old.is_none() => When::Earlier(stat.changed),
            None => When::Unknown,
        };
        let is_hot = is_guarded || old.is_some_and(|old| old.is_hot) || matches!(when, When::At(_));
        scan.differences.push(Difference {
            path,
            before,
            after: Some(entry),
            when,
            arrival: place.moved_in.cloned(),
        });
        let name_at = old.map_or(0, |old| old.name_at);
        Ok(Some(File { name_at, stamp: self.trusted_stamp(&stat), entry, is_hot }))
    }

    pub fn predates_last_scan(&self, stat: &Stat) -> bool {
        self.last_scan.is_none_or(|last| stat.changed.at_latest() < last)
    }

    /// What changed in the scan's own clock tick could change again and keep its stamp.
    pub fn trusted_stamp(&self, stat: &Stat) -> u64 {
        if stat.changed.at_latest() < self.started { stat.stamp } else { UNSURE }
    }
}

fn identify(
    folder: &OpenFolder,
    name: &CStr,
    stat: &Stat,
    is_guarded: bool,
) -> io::Result<ContentId> {
    let id = if stat.node == Node::Link {
        folder.read_link(name)?.map(|target| id_of(target.as_bytes()))
    } else if stat.size > MAX_HASHED_BYTES && !is_guarded {
        None
    } else {
        folder.open_file(name)?.map(|file| id_of_stream(file, stat.size)).transpose()?
    };
    Ok(id.unwrap_or_else(|| id_of_stamp(stat)))
}

/// While it runs a command, Claude Code's sandbox stands empty read-only files in for absent dotfiles.
fn is_sandbox_stub(path: &RelPath, stat: &Stat) -> bool {
    let is_read_only = matches!(stat.node, Node::File { writable: false, .. });
    is_read_only && stat.size == 0 && path.as_str().starts_with('.')
}
