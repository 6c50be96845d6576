//! A tree of files to read: a folder, one file, or a revision of a git repository.

mod address;
mod attributes;
pub mod clone;
mod entry;
mod folder;
pub mod git;
mod remote;
pub mod renames;
mod revision;
mod skipped;
mod stamp;
pub mod wheel;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use attributes::Attributes;

pub use self::entry::Entry;
pub use self::revision::Objects;
pub use self::skipped::Skipped;
use crate::base::error::{Error, Result};
use crate::base::{files, paths};
use crate::cache::{self, Cache, Key};

pub struct Source {
    /// What reports call it: the last part of its path or URL.
    pub name: String,
    pub commit: Option<String>,
    /// Where it lies on disk: the folder, or the repository.
    pub root: PathBuf,
    /// Sorted by path.
    pub entries: Vec<Entry>,
    pub skipped: Vec<Skipped>,
    pub is_one_file: bool,
    objects: revision::Objects,
    /// For a revision, the folder of a bare repository that it is cut down to, with its `/`.
    folder_in_revision: Option<String>,
    /// By path, why a file could not be read as it was listed, or as it was the first time.
    lapses: Mutex<BTreeMap<String, String>>,
}

impl Source {
    /// Opens what a user names: a path or a git URL, at a revision if one is given.
    pub fn open(target: &str, revision: Option<&str>) -> Result<Self> {
        let path = Path::new(target);
        if !path.exists() && address::is_url(target) {
            return Self::fetched(target, revision);
        }
        let path = path.canonicalize().map_err(|cause| Error::cannot("open", path, cause))?;
        match revision {
            Some(revision) if path.is_file() => Self::file_at(&path, revision),
            Some(revision) => Self::revision(&path, revision),
            None if git::is_bare(&path) => Self::revision(&path, "HEAD"),
            None if path.is_dir() => Self::folder(&path),
            None => Ok(Self::file(&path)),
        }
    }

    pub fn folder(root: &Path) -> Result<Self> {
        let head = || git::is_checkout(root).then(|| git::resolve(root, "HEAD").ok()).flatten();
        let (listed, commit) = rayon::join(|| folder::list(root), head);
        let (entries, skipped) = listed?;
        Ok(Self { commit, ..Self::new(root, entries, skipped) })
    }

    pub fn revision(repository: &Path, revision: &str) -> Result<Self> {
        let commit = git::resolve(repository, revision)?;
        let (entries, skipped) = revision::list(repository, &commit)?;
        let source = Self::new(repository, entries, skipped);
        Ok(Self { commit: Some(commit), folder_in_revision: Some(String::new()), ..source })
    }

    fn fetched(target: &str, revision: Option<&str>) -> Result<Self> {
        let address::Fetched { url, repository, commit, path } = address::fetch(target, revision)?;
        let source = Self::revision(&repository, &commit)?;
        if path.is_empty() {
            let name =
                url.trim_end_matches("/.git").trim_end_matches('/').rsplit(['/', ':']).next();
            let name = name.unwrap_or(target).trim_end_matches(".git").to_owned();
            return Ok(Self { name, ..source });
        }
        let source = source.cut_down_to(&path);
        // The folder may well be younger than a revision that it is compared with.
        if source.entries.is_empty() && revision.is_none() {
            return Err(Error::new(format!("{path} is not in revision `{commit:.12}`")));
        }
        Ok(source)
    }

    /// One folder or file of a revision.
    fn cut_down_to(mut self, path: &str) -> Self {
        let is_file = self.entry(path).is_some();
        let name = paths::file_name(path);
        let folder =
            if is_file { path[..path.len() - name.len()].into() } else { format!("{path}/") };
        let keep = |own: &mut String| {
            let is_kept = if is_file { own == path } else { own.starts_with(&folder) };
            own.drain(..if is_kept { folder.len() } else { 0 });
            is_kept
        };
        self.entries.retain_mut(|entry| keep(&mut entry.path));
        self.skipped.retain_mut(|skipped| keep(&mut skipped.path));
        Self {
            name: name.to_owned(),
            folder_in_revision: Some(folder),
            is_one_file: is_file,
            ..self
        }
    }

    fn file(path: &Path) -> Self {
        let entry = Entry::on_disk(path.file_name().unwrap_or_default().as_ref());
        let source = Self::new(path.parent().unwrap_or(path), vec![entry], Vec::new());
        Self { name: last_part(path), is_one_file: true, ..source }
    }

    fn file_at(path: &Path, revision: &str) -> Result<Self> {
        let name = last_part(path);
        let source = Self::revision(path.parent().unwrap_or(path), revision)?;
        if source.entry(&name).is_none() {
            return Err(Error::new(format!("{} is not in revision `{revision}`", path.display())));
        }
        Ok(source.cut_down_to(&name))
    }

    fn new(root: &Path, entries: Vec<Entry>, skipped: Vec<Skipped>) -> Self {
        let named = root.parent().filter(|_| root.ends_with(".git")).unwrap_or(root);
        Self {
            name: last_part(named).trim_end_matches(".git").to_owned(),
            commit: None,
            root: root.to_owned(),
            entries: entry::sorted(entries),
            skipped,
            is_one_file: false,
            objects: revision::Objects::of(root),
            folder_in_revision: None,
            lapses: Mutex::default(),
        }
    }

    pub fn is_revision(&self) -> bool {
        self.folder_in_revision.is_some()
    }

    pub fn entry(&self, path: &str) -> Option<&Entry> {
        let found = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path));
        found.ok().map(|at| &self.entries[at])
    }

    /// Gives the same bytes each time, or fails: facts and their cache keys rest on the first read.
    pub fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let read = match &entry.object {
            Some(object) => self.objects.read(object),
            None => folder::read(&self.root.join(entry.relative())),
        };
        read.and_then(|bytes| entry.check_unchanged(bytes)).inspect_err(|cause| {
            let is_lacking = entry.object.is_some() && cause.kind() != io::ErrorKind::FileTooLarge;
            if is_lacking || entry.was_read() {
                self.note_lapse(&entry.path, cause.to_string());
            }
        })
    }

    /// The hash of a file's content, and the content if it had to be read. A file is not read if the
    /// cache knows its git object, or its stamp on disk.
    pub fn digest(&self, entry: &Entry, cache: &Cache) -> io::Result<(Key, Option<Vec<u8>>)> {
        let alias = || match &entry.object {
            Some(object) => Some(cache::key(&[b"object", object.as_bytes()])),
            None => stamp::of(&self.root.join(entry.relative())),
        };
        let before = alias();
        if let Some(known) = before.and_then(|alias| cache.get(&alias)) {
            return Ok((*entry.digest.get_or_init(|| known), None));
        }
        let bytes = self.read(entry)?;
        let digest = *entry.digest.get().expect("reading sets it");
        // A folder may have been renamed meanwhile, so that the path led to another file.
        if let Some(alias) = before.filter(|_| before == alias()) {
            cache.put(alias, &digest);
        }
        Ok((digest, Some(bytes)))
    }

    /// The text of a listed file, if it can be read.
    pub fn text(&self, path: &str) -> Option<String> {
        let bytes = self.read(self.entry(path)?).ok()?;
        Some(files::decode_source(&bytes).into_owned())
    }

    /// Whether every read so far gave the content that its entry stands for. If not, what was
    /// computed from them must not be cached.
    pub fn is_steady(&self) -> bool {
        self.lapses.lock().expect("no reader panics").is_empty()
    }

    /// The files that changed while they were read, or whose objects the repository lacks.
    pub fn lapses(&self) -> Vec<Skipped> {
        let lapses = self.lapses.lock().expect("no reader panics");
        lapses.iter().map(|(path, cause)| Skipped::unreadable(path.clone(), cause)).collect()
    }

    fn note_lapse(&self, path: &str, cause: String) {
        self.lapses.lock().expect("no reader panics").insert(path.to_owned(), cause);
    }

    /// `anatomy.toml`, which also holds for a single file beside it, when git ignores it, and
    /// through a symbolic link.
    pub fn settings_text(&self, name: &str) -> Result<Option<String>> {
        let path = self.root.join(name);
        if !self.is_revision() && path.is_file() {
            return files::read_text(&path).map(Some);
        }
        let decode = |bytes: Vec<u8>| files::decode_source(&bytes).into_owned();
        if let Some(entry) = self.entry(name) {
            return Ok(self.read(entry).ok().map(decode));
        }
        let is_link =
            self.skipped.iter().any(|it| it.path == name && it.reason == git::SYMBOLIC_LINK);
        if !is_link {
            return Ok(None);
        }
        let reads_git = self.is_revision() || self.entries.iter().any(|it| it.object.is_some());
        let committed = self.commit.as_ref().filter(|_| reads_git).and_then(|commit| {
            let folder = self.folder_in_revision.as_deref().unwrap_or_default();
            self.objects.read(&format!("{commit}:{}{folder}{name}", git::prefix(&self.root))).ok()
        });
        match committed {
            Some(bytes) => Ok(Some(decode(bytes))),
            // It leads out of the repository or into a submodule, where only the disk can follow.
            None if path.is_symlink() && path.is_file() => files::read_text(&path).map(Some),
            None => {
                self.note_lapse(name, "it is a link to a file that is not there".to_owned());
                Ok(None)
            }
        }
    }
}

fn last_part(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn too_large() -> io::Error {
    let limit = crate::base::limits::FILE_BYTES >> 20;
    io::Error::new(io::ErrorKind::FileTooLarge, format!("larger than the limit of {limit} MiB"))
}
