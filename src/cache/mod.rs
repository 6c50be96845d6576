//! Remembers what was computed from content, in a pack file for each scanned root.
//!
//! What a small edit adds goes into a second, small pack, so that the large one is seldom written.

mod pack;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use etcetera::BaseStrategy;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::pack::Pack;
use crate::base::error::{Error, Result};
use crate::base::files;

/// The oldest packs go once all of them together are larger. A survey of the field has to fit.
const BOUND_BYTES: u64 = 2 << 30;
/// The additions are merged into the main pack once they are more than its size over this.
const MERGE_RATIO: usize = 8;
const KEY_BYTES: usize = 16;
const NAME_LENGTH: usize = 24;
const FACTS: &str = "facts";
pub const CLONES: &str = "clones";
pub const PACKAGES: &str = "packages";
/// Lies in each clone.
pub const CLONE_LOCK: &str = "anatomy.lock";
/// Ends the name of a wheel's folder. Without it, the name is that of the unpacked wheel.
pub const WHEEL_SUFFIX: &str = "-wheel";

pub type Key = [u8; KEY_BYTES];

pub fn key(parts: &[&[u8]]) -> Key {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part).update(&part.len().to_le_bytes());
    }
    *hasher.finalize().as_bytes().first_chunk().expect("a hash is longer than a key")
}

pub fn folder() -> Result<PathBuf> {
    if let Some(chosen) = std::env::var_os("ANATOMY_CACHE_DIR").filter(|path| !path.is_empty()) {
        return std::path::absolute(&chosen)
            .map_err(|cause| Error::cannot("use", chosen.as_ref(), cause));
    }
    let places = etcetera::choose_base_strategy().map_err(|cause| {
        Error::new(format!("cannot find a cache folder: {cause}"))
            .with_help("set ANATOMY_CACHE_DIR")
    })?;
    Ok(places.cache_dir().join("anatomy"))
}

/// What the pack or clone of `subject` is called.
pub fn name_for(subject: &[u8]) -> String {
    blake3::hash(subject).to_hex()[..NAME_LENGTH].to_owned()
}

/// Removes only what we wrote: the user may share the folder with other things.
pub fn clear() -> Result<()> {
    let cache = folder()?;
    for kind in [FACTS, CLONES, PACKAGES] {
        for path in ours(&cache.join(kind), kind) {
            let removed =
                if path.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
            removed.map_err(|cause| Error::cannot("remove", &path, cause))?;
        }
        // Fails where something of the user's is left.
        let _ = fs::remove_dir(cache.join(kind));
    }
    Ok(())
}

/// The entries of one of the cache's folders that have our names and shapes.
fn ours(folder: &Path, kind: &str) -> Vec<PathBuf> {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let holds_only_a_wheel = |name: &str| {
        let inside = Vec::from_iter(list(&folder.join(name)).map(|entry| entry.path()));
        matches!(&inside[..], [only] if only.extension().is_some_and(|it| it == "whl"))
    };
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_hash = name.len() == NAME_LENGTH && name.bytes().all(|it| it.is_ascii_hexdigit());
        match kind {
            _ if path.is_symlink() => false,
            _ if name.starts_with(files::DRAFT_PREFIX) => true,
            FACTS => is_hash && path.is_file(),
            CLONES => is_hash && path.join(CLONE_LOCK).is_file(),
            _ if name.ends_with(WHEEL_SUFFIX) => holds_only_a_wheel(&name),
            _ => holds_only_a_wheel(&format!("{name}{WHEEL_SUFFIX}")),
        }
    };
    list(folder).map(|entry| entry.path()).filter(is_ours).collect()
}

/// The default lives in memory alone.
#[derive(Default)]
pub struct Cache {
    main: Pack,
    additions: Pack,
    fresh: RwLock<FxHashMap<Key, Box<[u8]>>>,
}

impl Cache {
    pub fn for_root(root: &Path) -> Self {
        let open = |suffix: &[u8]| {
            let name = name_for(&[root.as_os_str().as_encoded_bytes(), suffix].concat());
            folder().map_or_else(|_| Pack::default(), |it| Pack::open(it.join(FACTS).join(name)))
        };
        Self { main: open(b""), additions: open(b"\0additions"), ..Self::default() }
    }

    pub fn is_cold(&self) -> bool {
        self.main.size() == 0
    }

    pub fn get<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        if let Some(bytes) = self.main.get(key).or_else(|| self.additions.get(key)) {
            return postcard::from_bytes(bytes).ok();
        }
        postcard::from_bytes(self.fresh.read().expect("no user panics").get(key)?).ok()
    }

    pub fn put<T: Serialize>(&self, key: Key, value: &T) {
        let bytes = postcard::to_stdvec(value).expect("cached values are plain data");
        self.fresh.write().expect("no user panics").insert(key, bytes[..].into());
    }

    pub fn get_or_put<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        compute: impl FnOnce() -> T,
    ) -> T {
        self.get(&key).unwrap_or_else(|| {
            let value = compute();
            self.put(key, &value);
            value
        })
    }

    pub fn save(&self) -> Result<()> {
        let Some(path) = &self.main.path else { return Ok(()) };
        let fresh = self.fresh.read().expect("no user panics");
        if fresh.is_empty() {
            return Ok(());
        }
        let mut entries: Vec<_> = fresh.iter().map(|(key, value)| (key, &**value)).collect();
        let size = |entries: &[pack::Entry<'_>]| entries.iter().map(|it| it.1.len()).sum::<usize>();
        let stored = |used| self.additions.entries(used).chain(self.main.entries(used));
        if MERGE_RATIO * (size(&entries) + self.additions.size()) <= self.main.size() {
            entries.extend(self.additions.entries(true).chain(self.additions.entries(false)));
            self.additions.replace(&entries)?;
        } else {
            // What this run used, and as much again of what it did not, for other revisions.
            entries.extend(stored(true));
            let mut room = stored(true).next().map_or(0, |_| size(&entries));
            let mut fits = |size| room.checked_sub(size).map(|left| room = left).is_some();
            entries.extend(stored(false).filter(|entry| fits(entry.1.len())));
            self.main.replace(&entries)?;
            self.additions.remove();
        }
        evict(path.parent().expect("packs lie in a folder"), BOUND_BYTES);
        Ok(())
    }
}

fn evict(folder: &Path, bound: u64) {
    let mut packs: Vec<_> = (ours(folder, FACTS).into_iter())
        .filter_map(|path| {
            let metadata = path.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        })
        .collect();
    packs.sort();
    let mut kept = 0;
    for (_, size, path) in packs.iter().rev() {
        kept += size;
        if kept > bound {
            // Another scan may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn the_oldest_packs_go_first_and_other_files_never() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["notes.txt".to_owned(), name_for(b"old"), name_for(b"mid"), name_for(b"new")];
        for (name, age) in names.iter().zip([40, 30, 20, 10]) {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        evict(folder.path(), 250);
        let kept = names.map(|name| folder.path().join(name).exists());
        assert_eq!(kept, [true, false, true, true]);
    }
}
