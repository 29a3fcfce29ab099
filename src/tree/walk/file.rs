//! The scan of one file.

use std::ffi::CStr;
use std::io;

use super::visit::{Place, Walk};
use super::{Difference, Scan};
use crate::platform::{Node, OpenFolder, Stat};
use crate::policy::{ContentId, Entry, Permissions};
use crate::tree::content::{MAX_KEPT_BYTES, id_of, id_of_stamp, id_of_stream, kind_of};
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
        if unchanged.is_some_and(|old| !old.is_ignored) && !place.review {
            return Ok(unchanged.copied());
        }
        let path = place.path.join_bytes(name.to_bytes());
        let is_wanted = self.survey.wanted.contains(&path);
        let is_ignored = match old {
            Some(old) if !(place.review || (old.is_ignored && is_wanted)) => old.is_ignored,
            _ => self.is_ignored(&path, place),
        };
        if unchanged.is_some_and(|old| old.is_ignored == is_ignored) {
            return Ok(unchanged.copied());
        }
        let is_guarded = self.survey.reach.guards(&path);
        let Some(kind) = kind_of(&stat) else { return Ok(None) };
        if old.is_none() && !is_guarded && is_sandbox_stub(&stat) {
            return Ok(None);
        }
        let id = match unchanged {
            Some(old) => old.entry.id,
            None if is_guarded => identify(folder, name, &stat, u64::MAX)?,
            None if is_ignored => identify(folder, name, &stat, MAX_KEPT_BYTES)?,
            None => identify(folder, name, &stat, MAX_HASHED_BYTES)?,
        };
        let entry = Entry { kind, id, permissions: Permissions(stat.mode) };
        let is_older = old.is_none() && self.predates_last_scan(&stat);
        scan.differences.push(Difference {
            path,
            before: old.map(|old| old.entry),
            after: Some(entry),
            changed_at: stat.changed,
            is_ignored,
            is_newly_reached: is_older && (place.review || is_wanted),
        });
        let name_at = old.map_or(0, |old| old.name_at);
        Ok(Some(File { name_at, stamp: self.trusted_stamp(&stat), entry, is_ignored }))
    }

    fn predates_last_scan(&self, stat: &Stat) -> bool {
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
    most_bytes: u64,
) -> io::Result<ContentId> {
    let id = if stat.node == Node::Link {
        folder.read_link(name)?.map(|target| id_of(target.as_bytes()))
    } else if stat.size > most_bytes {
        None
    } else {
        folder.open_file(name)?.map(|file| id_of_stream(file, stat.size)).transpose()?
    };
    Ok(id.unwrap_or_else(|| id_of_stamp(stat)))
}

/// An agent's sandbox creates an empty read-only file at each absent path that it protects.
fn is_sandbox_stub(stat: &Stat) -> bool {
    matches!(stat.node, Node::File { writable: false, .. }) && stat.size == 0
}
