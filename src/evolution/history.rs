//! A harness along its history. It serialises to what `anatomy history --format json` prints.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::sample::{Revision, Step};
use super::{SCHEMA, changes};
use crate::base::label::Label;
use crate::inventory::prompts::FirstRequest;
use crate::scan::Scan;

#[derive(Serialize, JsonSchema)]
pub struct History {
    /// The version of this format.
    pub schema: u32,
    /// The version of anatomy that made it.
    pub version: &'static str,
    /// A hash of the rules, which are the same for every revision.
    pub rules: String,
    pub name: String,
    pub by: Step,
    /// Oldest first, and never empty.
    pub revisions: Vec<Point>,
    /// What makes it less than the whole history.
    pub warnings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Point {
    #[serde(flatten)]
    pub revision: Revision,
    /// Code lines of the product.
    pub product: u64,
    /// Code lines, for every label.
    pub labels: BTreeMap<Label, u64>,
    /// Code lines whose label this revision's `anatomy.toml` changed.
    pub relabelled: u64,
    pub unread_files: u64,
    /// Their names, sorted.
    pub tools: Vec<String>,
    /// The ids of those that were found, sorted.
    pub capabilities: Vec<String>,
    /// Of all prompts together.
    pub prompt_tokens: u64,
    pub first_request: Option<FirstRequest>,
}

impl History {
    /// `None` without a scan.
    pub fn of(by: Step, scans: Vec<(Revision, Scan)>, warnings: Vec<String>) -> Option<Self> {
        let (_, last) = scans.last()?;
        Some(Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION"),
            rules: last.rules.clone(),
            name: last.name.clone(),
            by,
            revisions: scans
                .into_iter()
                .map(|(revision, scan)| Point::of(revision, &scan))
                .collect(),
            warnings,
        })
    }

    pub fn first(&self) -> &Point {
        &self.revisions[0]
    }

    pub fn last(&self) -> &Point {
        &self.revisions[self.revisions.len() - 1]
    }
}

impl Point {
    fn of(revision: Revision, scan: &Scan) -> Self {
        let inventory = &scan.inventory;
        let mut tools: Vec<String> = inventory.tools.iter().map(|tool| tool.name.clone()).collect();
        tools.sort();
        tools.dedup();
        let present = inventory.capabilities.iter().filter(|(_, found)| found.present);
        Self {
            revision,
            product: scan.product_code(),
            labels: Label::all().map(|label| (label, scan.code(label))).collect(),
            relabelled: scan.coverage.relabelled,
            unread_files: scan.unread_files(),
            tools,
            capabilities: present.map(|(id, _)| id.clone()).collect(),
            prompt_tokens: changes::prompt_tokens(inventory),
            first_request: inventory.first_request,
        }
    }
}
