//! Which harnesses a survey reads, and what a study says of them.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SCAFFOLD;
use super::claims::Claim;
use super::figure::Figure;
use super::publication::{DATE_FAULT, Publication, is_date};
use super::sample::{self, Drawn};
use crate::base::catalogue;
use crate::base::error::{Error, Result};
use crate::base::label::Label;
use crate::base::{files, limits};
use crate::capture::Saved;
use crate::config;
use crate::config::review::Review;
use crate::source::{clone, wheel};

const SCHEMA: u32 = 1;
const BUILT_IN: [(&str, &str); 3] = [
    ("study", include_str!("../../corpus-manifests/study.toml")),
    ("corpus", include_str!("../../corpus-manifests/corpus.toml")),
    ("field", include_str!("../../corpus-manifests/field.toml")),
];
/// The folder beside a manifest that holds `NAME.toml` for each harness that was reviewed.
const REVIEWS: &str = "reviews";
static BUILT_IN_REVIEWS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/corpus-manifests/reviews");
static CAPTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus-manifests/captures");

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    /// The version of this format.
    pub schema: Option<u32>,
    /// A built-in manifest to start from. A harness of the same name replaces the built-in one.
    pub extends: Option<String>,
    /// Where `reported` figures and claims come from.
    pub study: Option<Study>,
    #[serde(rename = "harness")]
    pub harnesses: Vec<Entry>,
    #[serde(rename = "claim")]
    pub claims: Vec<Claim>,
    /// Sizes that were checked against the source: by harness, then by subsystem or capability.
    read: BTreeMap<String, BTreeMap<String, Reading>>,
    pub publication: Publication,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Study {
    pub title: String,
    pub authors: Option<String>,
    pub url: Option<String>,
    pub note: Option<String>,
}

/// One harness. Without `url`, `pypi` or `path`, its row holds only what was reported or captured.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// Letters, digits, `-`, `_` and `.`.
    pub name: String,
    /// What reports call it, if not `name`.
    pub title: Option<String>,
    /// A git URL.
    pub url: Option<String>,
    /// The full hash. Without it, the tip of the default branch is read.
    pub commit: Option<String>,
    /// A PyPI package with a wheel, in place of `url`.
    pub pypi: Option<String>,
    /// A folder or a saved scan, from the manifest's folder, in place of `url`. It is read as it is.
    pub path: Option<PathBuf>,
    /// The date of this version, as `"2026-07-09"`. Without it, that of the commit.
    pub date: Option<String>,
    /// The package's version, or a name for `commit` that reports show.
    pub version: Option<String>,
    /// A saved capture or request body, from the manifest's folder.
    pub capture: Option<PathBuf>,
    /// Labels whose lines this source lacks, in part or whole.
    #[serde(default)]
    pub not_comparable: Vec<Label>,
    pub note: Option<String>,
    /// Makes it one of the study's systems.
    pub reported: Option<Reported>,
    /// From beside the manifest that lists it.
    #[serde(skip)]
    pub review: Option<Review>,
    /// Its part in anatomy's answer key, if it has one.
    pub answer_key: Option<AnswerKey>,
    /// Its part of the manifest's `read`.
    #[serde(skip)]
    pub read: BTreeMap<String, Reading>,
    /// Its lines of the blind sample.
    #[serde(skip)]
    pub drawn: Vec<Drawn>,
    /// Whether `capture` is among those in the binary.
    #[serde(skip)]
    has_built_in_capture: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AnswerKey {
    /// Rules and weights were made with its help.
    Fitted,
    /// It measures their error, so those who write them do not read it.
    Test,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    /// The size when it was read. The reading lapses if that moves by more than half.
    pub lines: u64,
    /// Whether those lines are a real implementation, and most of it.
    pub holds: bool,
    /// What they are.
    pub note: String,
}

/// A study's figures, never mixed with measured ones.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reported {
    /// The version that the study read.
    pub version: Option<String>,
    #[schemars(with = "Option<String>")]
    pub lines: Option<Figure>,
    /// The one language that `lines` counts.
    pub language: Option<String>,
    #[schemars(with = "Option<String>")]
    pub tools: Option<Figure>,
}

impl Manifest {
    /// A built-in manifest by name, or else a file.
    pub fn load(name: &str) -> Result<Self> {
        if let Some(manifest) = Self::built_in(name) {
            return Ok(manifest);
        }
        let (path, mut bytes) = (Path::new(name), Vec::new());
        let read = |file: fs::File| file.take(limits::MANIFEST_BYTES + 1).read_to_end(&mut bytes);
        fs::File::open(path)
            .and_then(read)
            .map_err(|cause| Error::cannot("read", path, cause).with_help(built_in_names()))?;
        if bytes.len() as u64 > limits::MANIFEST_BYTES {
            let limit = limits::MANIFEST_BYTES >> 20;
            return Err(Error::cannot("read", path, format!("a manifest may have {limit} MiB")));
        }
        let mut manifest = Self::parse(name, &files::decode(&bytes))?;
        let own = manifest.harnesses.iter_mut().filter(|entry| !entry.has_built_in_capture);
        let named = own.flat_map(|entry| [&mut entry.capture, &mut entry.path]);
        let Publication { arrivals, sample, .. } = &mut manifest.publication;
        for file in named.chain([arrivals, sample]).flatten() {
            *file = path.with_file_name(&file);
        }
        if let Some(file) = &manifest.publication.sample {
            for drawn in sample::read(file)? {
                let entry = manifest.harnesses.iter_mut().find(|it| it.is_named(&drawn.harness));
                let stranger = || format!("{name} lists no harness named `{}`", drawn.harness);
                entry.ok_or_else(|| Error::cannot("read", file, stranger()))?.drawn.push(drawn);
            }
        }
        for entry in &mut manifest.harnesses {
            let own = Review::find(&path.with_file_name(REVIEWS), &entry.name)?;
            entry.review = own.or(entry.review.take());
        }
        Ok(manifest)
    }

    fn built_in(name: &str) -> Option<Self> {
        let (_, text) = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        let mut manifest = Self::parse(name, text).expect("a test reads it");
        for entry in &mut manifest.harnesses {
            let file = format!("{}.toml", entry.name);
            let text = BUILT_IN_REVIEWS.get_file(&file).and_then(|it| it.contents_utf8());
            let parse = |text| Review::parse(&format!("{REVIEWS}/{file}"), text);
            entry.review = text.map(|text| parse(text).expect("a test reads it"));
            entry.has_built_in_capture = true;
        }
        Some(manifest)
    }

    fn parse(name: &str, text: &str) -> Result<Self> {
        let mut own: Self = config::parse_toml(name, text, SCHEMA)?;
        let invalid = |message: String| Error::new(format!("{name}: {message}"));
        for (at, entry) in own.harnesses.iter().enumerate() {
            let is_repeat = own.harnesses[..at].iter().any(|other| other.is_named(&entry.name));
            if let Some(fault) = entry.fault().or(is_repeat.then_some("it is listed twice")) {
                return Err(invalid(format!("harness `{}`: {fault}", entry.name)));
            }
        }
        if !own.publication.date.as_deref().is_none_or(is_date) {
            return Err(invalid(format!("publication: {DATE_FAULT}")));
        }
        if let Some(base) = &own.extends {
            let unknown = || invalid(format!("cannot extend `{base}`")).with_help(built_in_names());
            let mut base = Self::built_in(base).ok_or_else(unknown)?;
            base.harnesses.retain(|old| !own.harnesses.iter().any(|new| new.is_named(&old.name)));
            own.harnesses.splice(..0, base.harnesses);
            own.claims.splice(..0, base.claims);
            own.study = own.study.or(base.study);
        }
        if own.harnesses.is_empty() {
            return Err(invalid("it lists no [[harness]]".to_owned()));
        }
        for (harness, readings) in std::mem::take(&mut own.read) {
            let invalid = |fault: &str| invalid(format!("read.{harness}: {fault}"));
            if let Some(id) = readings.keys().find(|id| !is_ranked(id)) {
                return Err(invalid(&format!("`{id}` is not a subsystem or a capability")));
            }
            let entry = own.harnesses.iter_mut().find(|entry| entry.is_named(&harness));
            entry.ok_or_else(|| invalid("no such harness is listed"))?.read.extend(readings);
        }
        for claim in &own.claims {
            if let Some(fault) = claim.fault(&own.harnesses) {
                return Err(invalid(format!("claim `{}`: {fault}", claim.text)));
            }
        }
        Ok(own)
    }
}

fn is_ranked(id: &str) -> bool {
    catalogue::kind(id).is_some() || Label::SUBSYSTEMS.iter().any(|it| it.name() == id)
}

fn built_in_names() -> String {
    format!("the built-in manifests are {}", BUILT_IN.map(|(name, _)| name).join(", "))
}

impl Entry {
    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn has_source(&self) -> bool {
        self.url.is_some() || self.pypi.is_some() || self.path.is_some()
    }

    pub fn read_capture(&self) -> Result<Option<Saved>> {
        let read = |path: &Path| match path.file_name().and_then(|name| CAPTURES.get_file(name)) {
            Some(file) if self.has_built_in_capture => {
                Saved::new(file.path().display().to_string(), files::decode(file.contents()).into())
            }
            _ => Saved::read(path),
        };
        self.capture.as_deref().map(read).transpose()
    }

    /// These fields reach git, pip and the file system, and a manifest may be a stranger's.
    fn fault(&self) -> Option<&'static str> {
        let is =
            |field: &Option<String>, valid: fn(&str) -> bool| field.as_deref().is_none_or(valid);
        let is_plain_name = wheel::is_plain(&self.name) && !self.name.contains(['+', '!']);
        let rules = [
            (
                is_plain_name,
                "a name starts with an ASCII letter or digit, and may also hold - _ and .",
            ),
            (!self.is_named(SCAFFOLD), "that name is kept for the reference harness"),
            (is(&self.url, clone::is_url), "`url` must be an https, http, ssh, git or file URL"),
            (is(&self.commit, clone::is_commit), "`commit` must be a full hash"),
            (self.commit.is_none() || self.url.is_some(), "`commit` needs a `url`"),
            (self.url.is_none() || self.pypi.is_none(), "give `url` or `pypi`, not both"),
            (
                self.url.is_none() || self.version.is_none() || self.commit.is_some(),
                "`version` only names a `commit`, so give that too",
            ),
            (
                self.path.is_none() || (self.url.is_none() && self.pypi.is_none()),
                "give `path` in place of `url` or `pypi`, not with one",
            ),
            (is(&self.date, is_date), DATE_FAULT),
            (is(&self.pypi, wheel::is_plain), "`pypi` must be the name of a package"),
            (
                self.pypi.is_none() || self.version.as_deref().is_some_and(wheel::is_plain),
                "`pypi` needs one exact `version`",
            ),
            (
                self.has_source() || self.reported.is_some() || self.capture.is_some(),
                "give `url`, `pypi` or `reported`, or a `path` or a `capture`",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_manifests_build_on_each_other_and_pin_everything() {
        let [study, corpus, field] = BUILT_IN.map(|(name, _)| Manifest::load(name).unwrap());
        assert_eq!([study.harnesses.len(), corpus.harnesses.len()], [11, 13]);
        assert_eq!(field.harnesses.iter().filter(|entry| entry.reported.is_some()).count(), 11);
        assert!(field.harnesses.iter().all(|entry| entry.url.is_some() == entry.commit.is_some()));
    }

    fn in_key(folder: &str) -> impl Iterator<Item = (String, PathBuf)> {
        let listed = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("key").join(folder));
        let paths = listed.unwrap().map(|file| file.unwrap().path());
        paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path))
    }

    #[test]
    fn the_field_says_which_harnesses_were_fitted_on_and_dates_each() {
        let field = Manifest::load("field").unwrap().harnesses;
        let fitted = field.iter().filter(|entry| entry.answer_key == Some(AnswerKey::Fitted));
        let fitted = std::collections::BTreeSet::from_iter(fitted.map(|entry| entry.name.clone()));
        assert_eq!(fitted, in_key("labels").map(|(name, _)| name).collect());
        assert!(field.iter().all(|entry| entry.date.is_some() == entry.has_source()));
    }

    #[test]
    fn the_field_has_the_keys_captures_as_they_were_measured() {
        let field = Manifest::load("field").unwrap().harnesses;
        assert!(field.iter().all(|entry| entry.read_capture().is_ok()));
        let request = |bytes: &[u8]| {
            serde_json::from_slice::<serde_json::Value>(bytes).unwrap()["first_request"].take()
        };
        for (name, path) in in_key("captures") {
            let listed = field.iter().find(|entry| entry.name == name).unwrap().capture.clone();
            let ours = CAPTURES.get_file(listed.unwrap().file_name().unwrap()).unwrap();
            assert_eq!(request(ours.contents()), request(&fs::read(path).unwrap()), "{name}");
        }
    }
}
