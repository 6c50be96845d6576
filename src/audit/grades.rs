//! How much stands behind each reason: a statement, use in real runs, or a trial.

use schemars::JsonSchema;
use serde::Serialize;

use super::finding::{Finding, Rule};
use super::standing::{self, Entry};
use crate::analysis::Analysis;
use crate::config::reasons::{CAPABILITIES, TOOLS};
use crate::inventory::Inventory;
use crate::inventory::tools::Tool;

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// It is written down.
    Stated,
    /// A model was seen to call the tool, or one of the capability's tools.
    Seen,
    /// It names the record of a trial, which is the user's word and is not read.
    Tested,
}

#[derive(Serialize, JsonSchema)]
pub struct GradedReason {
    /// The table under `[reasons]`.
    pub table: &'static str,
    pub key: String,
    pub grade: Grade,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct ReasonCounts {
    /// Tools, capabilities and bodies of code that have none.
    pub missing: u64,
    pub stated: u64,
    pub seen: u64,
    pub tested: u64,
    /// Of those three, the ones in `pasted-reason` findings.
    pub pasted: u64,
}

impl ReasonCounts {
    pub fn of(reasons: &[GradedReason], missing: u64, pasted: u64) -> Self {
        let count = |grade| reasons.iter().filter(|reason| reason.grade == grade).count() as u64;
        let [stated, seen, tested] = [Grade::Stated, Grade::Seen, Grade::Tested].map(count);
        Self { missing, stated, seen, tested, pasted }
    }
}

/// The reasons that are written, and neither stale nor expired, in the order of the file.
pub fn of(
    analysis: &Analysis<'_>,
    inventory: &Inventory,
    findings: &[Finding],
    was_called: impl Fn(&Tool) -> bool,
    warnings: &mut Vec<String>,
) -> Vec<GradedReason> {
    let called: Vec<&Tool> = inventory.tools.iter().filter(|tool| was_called(tool)).collect();
    let is_seen = |entry: &Entry| match entry.table {
        TOOLS => called.iter().any(|tool| tool.name == entry.key),
        CAPABILITIES => {
            let mut ranges =
                inventory.capabilities.get(entry.key).into_iter().flat_map(|it| &it.spans);
            ranges.any(|range| {
                let is_inside = |tool: &&Tool| {
                    tool.path == range.path && (range.start..=range.end).contains(&tool.line)
                };
                called.iter().any(is_inside)
            })
        }
        _ => false,
    };
    let grade = |entry: Entry| {
        let trial = entry.reason.trial.as_deref();
        let is_tested = trial.is_some_and(|path| {
            analysis.source.entry(&crate::base::paths::join("", &path.replace('\\', "/"))).is_some()
        });
        if let Some(path) = trial.filter(|_| !is_tested) {
            warnings
                .push(format!("the trial of `{}`, {path}, is not a file in the tree", entry.key));
        }
        let untested = if is_seen(&entry) { Grade::Seen } else { Grade::Stated };
        let grade = if is_tested { Grade::Tested } else { untested };
        GradedReason { table: entry.table, key: entry.key.to_owned(), grade }
    };
    let stale: Vec<&Finding> = findings.iter().filter(|it| it.rule == Rule::StaleReason).collect();
    let holds = |entry: &Entry| entry.holds() && stale.iter().all(|it| it.id != entry.id(it.rule));
    standing::entries(&analysis.config).into_iter().filter(holds).map(grade).collect()
}
