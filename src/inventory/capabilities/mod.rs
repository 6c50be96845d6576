//! The capabilities of docs/taxonomy.md. docs/inspect-capabilities.md gives the method.

mod extent;
mod links;
mod matches;
mod sdks;
mod usage;

use std::collections::BTreeMap;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::extent::Extent;
use self::usage::Usage;
use super::tools::{LineRange, Tool};
use crate::analysis::{Analysis, File};
use crate::classify::UnitId;
use crate::index::Index;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Capability {
    /// False means not found, which is no proof of absence.
    pub present: bool,
    /// The size of its implementation: the code lines of the `core` spans.
    pub lines: u32,
    /// The heart of the implementation first.
    pub evidence: Vec<Evidence>,
    /// In the order of paths, and without overlap. Empty in the scans of earlier releases.
    #[serde(default)]
    pub spans: Vec<CountedSpan>,
    /// Whether a review says so.
    #[serde(default)]
    pub declared: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub path: String,
    pub line: u32,
}

/// Lines of one file, both ends included.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct CountedSpan {
    pub path: String,
    pub start: u32,
    pub end: u32,
    /// How many of them are code.
    pub lines: u32,
    pub part: CapabilityPart,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CapabilityPart {
    Core,
    /// Its dialogs, commands and routes.
    Interface,
}

impl Capability {
    pub fn ranges(&self) -> Vec<LineRange> {
        let range =
            |it: &CountedSpan| LineRange { path: it.path.clone(), start: it.start, end: it.end };
        self.spans.iter().map(range).collect()
    }

    pub fn lines_of(&self, part: CapabilityPart) -> u32 {
        self.spans.iter().filter(|span| span.part == part).map(|span| span.lines).sum()
    }
}

/// All 29 by id, found or not.
pub fn find(
    analysis: &Analysis<'_>,
    index: &Index<'_>,
    tools: &[Tool],
) -> BTreeMap<String, Capability> {
    let (files, review) = (&analysis.files, &analysis.config.review);
    let usage = Usage::new(files, index, tools);
    let threshold = matches::threshold(files);
    let describe = |found: &matches::Matches<'_>| {
        let mut extent = Extent::of(found, &usage);
        let links = links::best(found, &extent.units);
        let spans = extent.spans(links.first()?.0);
        let link =
            |&((file, _), line): &(UnitId, u32)| Evidence { path: files[file].path.clone(), line };
        let evidence = links.iter().map(link).collect();
        let capability = Capability { present: true, lines: 0, evidence, spans, declared: false };
        Some(Capability { lines: capability.lines_of(CapabilityPart::Core), ..capability })
    };
    let all = matches::all(&usage, tools);
    let each = all.par_iter().with_max_len(1).map(|found| {
        let declared = review.capability(found.id).map(|fact| fact.is_present);
        let is_present = declared.unwrap_or_else(|| found.score() >= threshold);
        (found.id.to_owned(), is_present.then(|| describe(found)).flatten().unwrap_or_default())
    });
    let mut capabilities = each.collect();
    super::declared::capabilities(&mut capabilities, analysis);
    capabilities
}

/// For each capability with a match: its id, its score as a share of the threshold, and its best match.
pub fn scores(
    files: &[File],
    index: &Index<'_>,
    tools: &[Tool],
) -> Vec<(&'static str, f32, Evidence)> {
    let (usage, threshold) = (Usage::new(files, index, tools), matches::threshold(files));
    let scored = |found: &matches::Matches<'_>| {
        let best = found.matches.iter().max_by(|a, b| a.score().total_cmp(&b.score()))?;
        let evidence = Evidence { path: files[best.unit.0].path.clone(), line: best.line };
        Some((found.id, found.score() / threshold, evidence))
    };
    matches::all(&usage, tools).iter().filter_map(scored).collect()
}

#[cfg(test)]
mod tests {
    use crate::base::catalogue::CATALOGUE;
    use crate::syntax::keywords::rules::KeywordRules;

    #[test]
    fn the_rules_cover_the_catalogue_exactly() {
        let mut ids: Vec<&str> = CATALOGUE.iter().map(|kind| kind.id).collect();
        ids.sort_unstable();
        assert!(KeywordRules::embedded().capabilities.iter().map(|it| &it.0).eq(ids));
    }
}
