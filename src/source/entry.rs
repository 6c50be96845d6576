//! One file of a source: its name in reports, and where its content is.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::OnceLock;

use crate::cache::{self, Key};

pub struct Entry {
    pub path: String,
    /// The git object, which names the content without reading it. `None` for a file on disk.
    pub object: Option<String>,
    /// Only where it is not UTF-8, so that `path` cannot open it.
    pub(super) raw_path: Option<PathBuf>,
    /// Of the content that this run takes it to have.
    pub(super) digest: OnceLock<Key>,
}

impl Entry {
    pub fn on_disk(relative: &Path) -> Self {
        Self {
            path: relative.to_string_lossy().replace(MAIN_SEPARATOR, "/"),
            object: None,
            raw_path: relative.to_str().is_none().then(|| relative.to_owned()),
            digest: OnceLock::new(),
        }
    }

    pub(super) fn relative(&self) -> &Path {
        self.raw_path.as_deref().unwrap_or(self.path.as_ref())
    }

    pub(super) fn was_read(&self) -> bool {
        self.digest.get().is_some()
    }

    pub(super) fn check_unchanged(&self, bytes: Vec<u8>) -> io::Result<Vec<u8>> {
        let digest = cache::key(&[&bytes]);
        if *self.digest.get_or_init(|| digest) == digest {
            return Ok(bytes);
        }
        Err(io::Error::other("it changed during the run, so run again"))
    }
}

/// Each file once, and each under a name of its own.
pub fn sorted(mut entries: Vec<Entry>) -> Vec<Entry> {
    let sort = |entries: &mut Vec<Entry>| {
        entries.sort_unstable_by(|a, b| (&a.path, &a.raw_path).cmp(&(&b.path, &b.raw_path)));
    };
    sort(&mut entries);
    entries.dedup_by(|a, b| (&a.path, &a.raw_path) == (&b.path, &b.raw_path));
    let alike = entries.chunk_by_mut(|a, b| a.path == b.path).filter(|alike| alike.len() > 1);
    for entry in alike.flatten() {
        if let Some(raw) = &entry.raw_path {
            entry.path = with_bytes_spelled_out(raw);
        }
    }
    sort(&mut entries);
    entries
}

/// `caf\xe9.py`, where a replacement character would not tell two names apart.
fn with_bytes_spelled_out(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    let spell = |chunk: std::str::Utf8Chunk<'_>| {
        format!("{}{}", chunk.valid().replace(MAIN_SEPARATOR, "/"), chunk.invalid().escape_ascii())
    };
    chunks.map(spell).collect()
}
