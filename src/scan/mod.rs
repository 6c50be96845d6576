//! The result of a scan: small, public and saved. Its JSON keys are promised for good.

mod main_paths;
pub(crate) mod margins;
mod tally;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::tally::Detail;
use crate::base::error::{Error, Result};
use crate::base::label::Label;
use crate::config::review::Reviewer;
use crate::inventory::Inventory;
use crate::source::Skipped;

const SCHEMA: u32 = 1;

/// What one harness is made of. It serialises to what `anatomy scan --format json` prints.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Scan {
    /// The version of this format.
    pub(crate) schema: u32,
    /// The version of anatomy that made it.
    pub(crate) version: String,
    /// A hash of the queries, weights and code that made it.
    pub(crate) rules: String,
    pub(crate) name: String,
    pub(crate) commit: Option<String>,
    /// Every label, those without lines too.
    pub(crate) labels: BTreeMap<Label, LabelTotal>,
    /// Programming languages. Their `code` adds up to that of the labels.
    pub(crate) languages: BTreeMap<String, LineTotal>,
    pub(crate) prose_and_data: BTreeMap<String, LineTotal>,
    pub(crate) coverage: Coverage,
    #[serde(flatten)]
    pub(crate) inventory: Inventory,
    pub(crate) skipped: Vec<Skipped>,
    /// Only with `--by-dir`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) dirs: Option<Vec<FolderTotal>>,
    /// Only with `--by-file`. Prose and data are not listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) files: Option<Vec<FileTotal>>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct LabelTotal {
    pub code: u64,
    /// Plus or minus: a careful labelling comes this close to `code` two times in three. Null in
    /// a scan that was saved without it.
    #[serde(default)]
    pub margin: Option<u64>,
    /// Of `code`, the lines whose label the user's rules or a review gave or confirmed.
    #[serde(default)]
    pub declared: u64,
    /// Of `code`, the lines whose label is less likely than not.
    pub weak: u64,
    /// Lines of prompt text, whether in strings (and so in `code` too) or in text files.
    pub prompt_lines: u64,
    /// The folders or files where it mostly lives, best first. None holds another.
    #[serde(rename = "homes")]
    pub main_paths: Vec<MainPath>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Home")]
pub(crate) struct MainPath {
    /// A folder ends with `/`.
    pub path: String,
    pub code: u64,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct LineTotal {
    pub files: u64,
    pub lines: u64,
    pub code: u64,
    pub comment: u64,
    pub blank: u64,
}

/// How far the labels can be trusted.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Coverage {
    /// Files that were counted and labelled whole, by reason.
    pub not_parsed: BTreeMap<String, LineTotal>,
    pub files_with_syntax_errors: u64,
    /// Code lines whose label `anatomy.toml` or a review changed.
    pub relabelled: u64,
    /// Who answered the review, where there is one that says so.
    #[serde(default)]
    pub reviewed_by: Option<Reviewer>,
    /// As a label's `margin`, for the product's total and for that of the seven subsystems.
    #[serde(default)]
    pub product_margin: Option<u64>,
    #[serde(default)]
    pub seven_margin: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct FolderTotal {
    /// `.` for the root.
    pub path: String,
    /// Code lines of the files right in it, by label.
    pub labels: BTreeMap<Label, u64>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct FileTotal {
    pub path: String,
    pub language: String,
    pub lines: u32,
    pub code: u32,
    pub comment: u32,
    pub blank: u32,
    /// The probability that a line of it has the right label, by the classifier's own estimate: 1
    /// where a rule gave the label. Null without code, and in a scan that was saved without it.
    #[serde(default)]
    pub confidence: Option<f64>,
    /// Why it was labelled whole, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_parsed: Option<String>,
    /// They cover the file without overlap.
    pub spans: Vec<Span>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
    pub label: Label,
    pub code: u32,
}

impl Scan {
    /// Reads a saved scan, of this or any earlier version.
    pub fn from_json(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            schema: u64,
        }
        let malformed = |cause| Error::new(format!("not a saved scan: {cause}"));
        match serde_json::from_str(json).map_err(malformed)? {
            Version { schema } if schema > SCHEMA.into() => {
                Err(Error::from_newer_version("the scan", schema, SCHEMA))
            }
            _ => serde_json::from_str(json).map_err(malformed),
        }
    }

    /// Lines of code with this label.
    pub fn code(&self, label: Label) -> u64 {
        self.labels.get(&label).map_or(0, |total| total.code)
    }

    /// Lines of code that are not tests, development tooling, generated or vendored.
    pub fn product_code(&self) -> u64 {
        Label::product().map(|label| self.code(label)).sum()
    }

    pub(crate) fn unread_files(&self) -> u64 {
        self.skipped.iter().filter(|skipped| skipped.warning).count() as u64
    }

    pub(crate) fn all_code(&self) -> u64 {
        Label::all().map(|label| self.code(label)).sum()
    }
}

impl FileTotal {
    pub fn code_by_label(&self) -> BTreeMap<Label, u64> {
        let mut labels = BTreeMap::new();
        for span in self.spans.iter().filter(|span| span.code > 0) {
            *labels.entry(span.label).or_default() += u64::from(span.code);
        }
        labels
    }
}
