//! Gets each harness of a manifest onto the disk, and tells whether it is the pinned source.

use std::path::{Path, PathBuf};

use super::harness::Harness;
use super::manifest::Entry;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::scan::Scan;
use crate::source::clone::{self, Network};
use crate::source::{Source, git, wheel};

pub enum Material {
    Source(Box<Source>),
    Saved(Box<Scan>),
}

impl Material {
    /// A `.json` file is a saved scan. Anything else is what `anatomy scan` takes.
    pub fn open(target: &str) -> Result<Self> {
        let path = Path::new(target);
        if !path.is_file() || !path.extension().is_some_and(|e| e.eq_ignore_ascii_case("json")) {
            return Source::open(target, None).map(Box::new).map(Self::Source);
        }
        let scan = Scan::from_json(&files::read_text(path)?).map_err(|cause| {
            let help = cause.help().unwrap_or("save one with `anatomy scan -o FILE.json`");
            Error::cannot("read", path, &cause).with_help(help)
        })?;
        Ok(Self::Saved(Box::new(scan)))
    }

    /// A manifest's `path` is never taken for a URL.
    fn open_local(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(|cause| Error::cannot("open", path, cause))?;
        Self::open(&path.to_string_lossy())
    }

    /// That of its commit, where git has it.
    pub fn date(&self) -> Option<String> {
        let Self::Source(source) = self else { return None };
        let listing = ["rev-list", "-1", "--format=%cs", source.commit.as_deref()?, "--"];
        let output = git::run(&source.root, &listing).ok()?;
        Some(String::from_utf8_lossy(&output).lines().last()?.to_owned())
    }
}

/// Where a survey looks for sources.
pub struct Places {
    /// By harness name, in place of its URL or package.
    pub sources: Vec<(String, PathBuf)>,
    /// Holds a folder for each name. Those that it lacks are laid out there.
    pub checkouts: Option<PathBuf>,
    pub network: Network,
}

impl Places {
    /// The harness's row, not yet measured, and what to measure. `None` for a closed system.
    pub fn obtain(&self, entry: &Entry) -> Result<(Harness, Option<Material>)> {
        let given = self.sources.iter().rfind(|(name, _)| entry.is_named(name));
        let path = match (given, &self.checkouts) {
            (Some((_, path)), _) => path.clone(),
            _ if let Some(path) = &entry.path => {
                return Ok((Harness::listed(entry), Some(Material::open_local(path)?)));
            }
            _ if !entry.has_source() => return Ok((Harness::listed(entry), None)),
            (None, Some(checkouts)) => self.lay_out(entry, checkouts.join(&entry.name))?,
            (None, None) => self.cached(entry)?,
        };
        let (material, is_pinned) = open(entry, &path)?;
        let row = if is_pinned { Harness::listed(entry) } else { unpinned(entry) };
        Ok((row, Some(material)))
    }

    fn cached(&self, entry: &Entry) -> Result<PathBuf> {
        match package(entry) {
            Some((package, version)) => wheel::fetch(package, version, self.network),
            None => {
                let (repository, commit) = self.fetch(entry)?;
                if entry.commit.is_none() {
                    git::run(&repository, &["update-ref", "--no-deref", "HEAD", &commit])?;
                }
                Ok(repository)
            }
        }
    }

    fn lay_out(&self, entry: &Entry, folder: PathBuf) -> Result<PathBuf> {
        match package(entry) {
            _ if folder.exists() => {}
            Some((package, version)) => {
                wheel::unpack(&wheel::download(package, version, self.network)?, &folder)?;
            }
            None => {
                let (repository, commit) = self.fetch(entry)?;
                let check_out = |draft: &Path| clone::check_out(&repository, &commit, draft);
                files::create_folder_atomically(&folder, check_out)?;
            }
        }
        Ok(folder)
    }

    fn fetch(&self, entry: &Entry) -> Result<(PathBuf, String)> {
        let url = entry.url.as_deref().expect("a source that is not a package has a URL");
        clone::fetch(url, entry.commit.as_deref(), self.network)
    }
}

fn package(entry: &Entry) -> Option<(&str, &str)> {
    entry.pypi.as_deref().zip(entry.version.as_deref())
}

/// A repository is read at the pin, whatever its work tree holds. Tells whether it was the pin.
fn open(entry: &Entry, path: &Path) -> Result<(Material, bool)> {
    let target = path.to_string_lossy();
    if entry.url.is_some() && (git::is_checkout(path) || git::is_bare(path)) {
        let revision = entry.commit.as_deref().unwrap_or("HEAD");
        let source = Source::open(&target, Some(revision)).map_err(|cause| {
            cause.with_help(
                "fetch the pinned commit there, or use `anatomy compare` to read it as it is",
            )
        })?;
        return Ok((Material::Source(Box::new(source)), true));
    }
    let material = Material::open(&target)?;
    let is_pinned = match &material {
        Material::Saved(scan) => (scan.commit.as_ref().zip(entry.commit.as_ref()))
            .is_some_and(|(saved, pinned)| saved.eq_ignore_ascii_case(pinned)),
        Material::Source(_) => package(entry).is_some_and(|(p, v)| wheel::is_unpacked(path, p, v)),
    };
    Ok((material, is_pinned))
}

/// Neither the manifest's version nor links into its repository would be true of this copy.
fn unpinned(entry: &Entry) -> Harness {
    let warning = "Read from a local copy that may not be the pinned version.";
    let note = Vec::from_iter([warning].into_iter().chain(entry.note.as_deref())).join(" ");
    let listed = Harness {
        note: Some(note),
        read: Default::default(),
        drawn: Vec::new(),
        ..Harness::listed(entry)
    };
    Harness { url: None, pypi: None, version: None, date: None, ..listed }
}
