//! Two states of a harness side by side. It serialises to what `anatomy diff --format json` prints.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::changes::{self, Changes};
use super::files::{self, FileChange, Kept, Movement};
use super::settings::{self, LoadChange};
use super::{Pair, SCHEMA};
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::inventory::prompts::FirstRequest;
use crate::scan::Scan;

pub struct Side<'a> {
    /// What the user called it.
    pub name: String,
    pub scan: Scan,
    /// `None` for a saved scan.
    pub analysis: Option<Analysis<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Diff {
    /// The version of this format.
    pub schema: u32,
    /// The version of anatomy that made it.
    pub version: &'static str,
    pub old: State,
    pub new: State,
    /// How finely the two sides could be compared.
    pub matched_by: Matching,
    pub product: LabelChange,
    pub labels: BTreeMap<Label, LabelChange>,
    /// Lines that both sides have under different labels, most first.
    pub relabelled: Vec<Relabelling>,
    pub tools: Changes,
    pub capabilities: Changes,
    pub prompts: Changes,
    /// Of all prompts together; for settings, what is loaded into every conversation.
    pub prompt_tokens: Pair<u64>,
    pub first_request: Pair<Option<FirstRequest>>,
    /// Those whose code, labels or path changed, sorted by path.
    pub files: Vec<FileChange>,
    /// Only for a harness that is only settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Vec<LoadChange>>,
}

#[derive(Serialize, JsonSchema)]
pub struct State {
    pub name: String,
    pub commit: Option<String>,
    /// A hash of the rules that scanned it.
    pub rules: String,
    pub unread_files: u64,
}

/// The finest thing that both sides have.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Matching {
    Lines,
    Files,
    Totals,
}

/// Code lines. `old + added - removed + relabelled = new`; the three are null with only totals.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct LabelChange {
    #[serde(flatten)]
    pub code: Pair<u64>,
    pub added: Option<u64>,
    pub removed: Option<u64>,
    /// Lines that came from other labels, less those that went to them.
    pub relabelled: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Relabelling {
    pub from: Label,
    pub to: Label,
    pub lines: u64,
}

impl Diff {
    pub fn of(sides: Pair<&Side<'_>>) -> Self {
        let scans = sides.map(|side| &side.scan);
        let sources = both(sides.map(|side| side.analysis.as_ref()));
        let listed = both(scans.map(|scan| scan.files.as_deref()));
        let files = listed.map(|listed| files::changes(listed, sources));
        let sum = |labels: &[Label]| LabelChange::of(labels, scans, files.as_deref());
        let product = sum(&Vec::from_iter(Label::product()));
        let labels = Label::all().map(|label| (label, sum(&[label]))).collect();
        let matched_by = match (sources, listed) {
            (Some(_), _) => Matching::Lines,
            (None, Some(_)) => Matching::Files,
            (None, None) => Matching::Totals,
        };
        let files = files.unwrap_or_default();
        let inventories = scans.map(|scan| &scan.inventory);
        let Pair { old, new } = sides.map(State::of);
        let settings = settings::changes(inventories);
        let prompt_tokens = match &settings {
            Some(agents) => agents.iter().fold(Pair::default(), |most: Pair<u64>, it| Pair {
                old: most.old.max(it.always_tokens.old),
                new: most.new.max(it.always_tokens.new),
            }),
            None => inventories.map(changes::prompt_tokens),
        };
        Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION"),
            old,
            new,
            matched_by,
            product,
            labels,
            relabelled: relabellings(&files),
            tools: changes::tools(inventories),
            capabilities: changes::capabilities(inventories),
            prompts: changes::prompts(inventories, &files),
            prompt_tokens,
            first_request: inventories.map(|inventory| inventory.first_request),
            files,
            settings,
        }
    }

    pub fn mixes_rules(&self) -> bool {
        self.old.rules != self.new.rules
    }
}

fn both<T>(pair: Pair<Option<T>>) -> Option<Pair<T>> {
    Some(Pair { old: pair.old?, new: pair.new? })
}

impl State {
    fn of(side: &Side<'_>) -> Self {
        Self {
            name: side.name.clone(),
            commit: side.scan.commit.clone(),
            rules: side.scan.rules.clone(),
            unread_files: side.scan.unread_files(),
        }
    }
}

impl LabelChange {
    fn of(labels: &[Label], scans: Pair<&Scan>, files: Option<&[FileChange]>) -> Self {
        let total = files.map(|files| {
            let all =
                files.iter().flat_map(|file| labels.iter().filter_map(|l| file.labels.get(l)));
            all.fold(Movement::default(), |sum, one| Movement {
                added: sum.added + one.added,
                removed: sum.removed + one.removed,
                relabelled: sum.relabelled + one.relabelled,
            })
        });
        Self {
            code: scans.map(|scan| labels.iter().map(|&label| scan.code(label)).sum()),
            added: total.map(|total| total.added),
            removed: total.map(|total| total.removed),
            relabelled: total.map(|total| total.relabelled),
        }
    }
}

fn relabellings(files: &[FileChange]) -> Vec<Relabelling> {
    let mut kept = Kept::new();
    for (&labels, lines) in files.iter().flat_map(|file| &file.kept) {
        *kept.entry(labels).or_default() += lines;
    }
    kept.retain(|(from, to), lines| from != to && *lines > 0);
    let mut found: Vec<_> =
        kept.into_iter().map(|((from, to), lines)| Relabelling { from, to, lines }).collect();
    found.sort_by_key(|relabelling| Reverse(relabelling.lines));
    found
}
