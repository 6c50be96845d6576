//! One file of the cache: a checksum, and then entries of key, length and value.
//!
//! It is replaced in one step, so scans that run at once cannot corrupt it; at worst one of them
//! has to parse again.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{KEY_BYTES, Key};
use crate::base::error::Result;
use crate::base::files;

pub type Entry<'a> = (&'a Key, &'a [u8]);

/// Where each value lies, and whether this run asked for it.
type Table = FxHashMap<Key, (Range<usize>, AtomicBool)>;

#[derive(Default)]
pub struct Pack {
    pub path: Option<PathBuf>,
    bytes: Option<Contents>,
    table: Table,
}

impl Pack {
    /// A missing or corrupt file is an empty pack.
    pub fn open(path: PathBuf) -> Self {
        let read = load(&path).ok().and_then(|bytes| Some((table(&bytes)?, Some(bytes))));
        let (table, bytes) = read.unwrap_or_default();
        Self { path: Some(path), bytes, table }
    }

    pub fn size(&self) -> usize {
        self.bytes().len()
    }

    fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or_default()
    }

    pub fn get(&self, key: &Key) -> Option<&[u8]> {
        let (range, is_used) = self.table.get(key)?;
        is_used.store(true, Ordering::Relaxed);
        Some(&self.bytes()[range.clone()])
    }

    /// Those that this run has asked for, or else the others.
    pub fn entries(&self, used: bool) -> impl Iterator<Item = Entry<'_>> {
        let chosen = self.table.iter().filter(move |it| it.1.1.load(Ordering::Relaxed) == used);
        chosen.map(|(key, (range, _))| (key, &self.bytes()[range.clone()]))
    }

    pub fn replace(&self, entries: &[Entry<'_>]) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let checksum = checksum(entries.par_iter().copied());
        let lengths: Vec<_> = entries.iter().map(|it| (it.1.len() as u32).to_le_bytes()).collect();
        let mut parts = vec![&checksum[..]];
        for (&(key, value), length) in entries.iter().zip(&lengths) {
            parts.extend([&key[..], length, value]);
        }
        files::write_parts_atomically(path, &parts)
    }

    pub fn remove(&self) {
        // There may be none.
        let _ = self.path.as_ref().map(fs::remove_file);
    }
}

#[cfg(unix)]
type Contents = memmap2::Mmap;
/// Windows cannot replace a file that is mapped.
#[cfg(not(unix))]
type Contents = Vec<u8>;

fn load(path: &Path) -> io::Result<Contents> {
    // SAFETY: we only replace or remove a pack, and neither changes the mapped file. Other programs
    // must not write into one during a run, as docs/scan.md says.
    #[cfg(unix)]
    return unsafe { memmap2::Mmap::map(&fs::File::open(path)?) };
    #[cfg(not(unix))]
    fs::read(path)
}

/// It guards against damage and not against forgery, so the fastest hash does.
fn checksum<'a>(entries: impl ParallelIterator<Item = Entry<'a>>) -> [u8; 8] {
    let hashes = entries.map(|entry| FxBuildHasher.hash_one(entry));
    hashes.reduce(|| 0, u64::wrapping_add).to_le_bytes()
}

fn table(pack: &[u8]) -> Option<Table> {
    let (expected, mut rest) = pack.split_first_chunk()?;
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let (key, after_key) = rest.split_first_chunk::<KEY_BYTES>()?;
        let (length, value) = after_key.split_first_chunk()?;
        let (start, length) = (pack.len() - value.len(), u32::from_le_bytes(*length) as usize);
        rest = value.get(length..)?;
        entries.push((key, start..start + length));
    }
    let is_whole = checksum(entries.par_iter().map(|it| (it.0, &pack[it.1.clone()]))) == *expected;
    is_whole
        .then(|| entries.into_iter().map(|(key, range)| (*key, (range, false.into()))).collect())
}
