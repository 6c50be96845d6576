//! Holds each tool, capability and body of code against its reason.

use rustc_hash::FxHashMap;

use super::bodies;
use super::field::Field;
use super::finding::Finding;
use super::items::Item;
use super::ledger::{Ledger, product_lines};
use super::moves::Moves;
use super::standing::{self, Entry};
use crate::analysis::Analysis;
use crate::base::paths;
use crate::config::reasons::{CAPABILITIES, CODE, TOOLS};
use crate::inventory::Inventory;
use crate::inventory::tools::{Tool, Traced};

/// With one shell tool, what the scaffold has and so needs no reason.
const BASELINE: [&str; 2] = ["step_limit", "cost_limit"];

#[derive(Default)]
pub struct Justification {
    pub findings: Vec<Finding>,
    /// Those whose reason is missing or empty.
    pub without_reason: Vec<Item>,
    /// Tools whose reason is missing, empty or expired.
    pub unjustified_tools: Vec<String>,
    /// By file, the lines that are in no tool and no capability, and that no reason covers.
    pub code_without_reason: FxHashMap<String, u64>,
    pub justified_lines: u64,
    pub unjustified_lines: u64,
    pub warnings: Vec<String>,
}

/// A line goes to its tool, else to its capability, else to its body. `ledger` keeps the rest.
pub fn check(
    analysis: &Analysis<'_>,
    inventory: &Inventory,
    tools: &[&Traced],
    shell: Option<&Tool>,
    moves: &Moves,
    ledger: &mut Ledger<'_>,
) -> Justification {
    let (config, live) = (&analysis.config, ledger.clone());
    let (mut result, field) = (Justification::default(), Field::around(analysis));

    let names = || tools.iter().map(|traced| traced.tool.name.as_str());
    let mut entries = standing::table(config, TOOLS);
    for name in names().filter(|name| moves.tool(name) != *name) {
        let is_answered = entries.iter().any(|entry| entry.key == name);
        if let Some(entry) =
            entries.iter_mut().find(|it| !is_answered && it.key == moves.tool(name))
        {
            result.warnings.push(entry.moved(name));
            entry.key = name;
        }
    }
    let is_shell = |traced: &&&Traced| shell.is_some_and(|shell| shell.name == traced.tool.name);
    let (shells, others): (Vec<_>, Vec<_>) = tools.iter().partition(is_shell);
    shells.iter().for_each(|shell: &&&Traced| ledger.exempt(&shell.ranges));
    result.settle(others.into_iter().map(|traced| Item::of_tool(traced, &field)), &entries, ledger);
    let stale = entries.iter().filter(|entry| names().all(|name| name != entry.key));
    let unanswered = || names().filter(|name| entries.iter().all(|entry| entry.key != *name));
    result.findings.extend(stale.map(|entry| entry.stale(unanswered())));

    let entries = standing::table(config, CAPABILITIES);
    let present = inventory.capabilities.iter().filter(|(_, found)| found.present);
    let items =
        present.filter_map(|(id, found)| Item::of_capability(id, found, tools, &live, &field));
    let (baseline, others): (Vec<_>, Vec<_>) =
        items.partition(|item| BASELINE.contains(&&*item.key));
    for entry in &entries {
        if baseline.iter().chain(&others).all(|item| item.key != entry.key) {
            let mut finding = entry.stale(std::iter::empty());
            finding.doubt("the capability was not found, which does not prove that it is gone");
            result.findings.push(finding);
        }
    }
    baseline.iter().for_each(|item| ledger.exempt(&item.ranges));
    result.settle(others.into_iter(), &entries, ledger);

    result.check_code(analysis, moves, ledger);
    result
}

impl Justification {
    /// Items with a reason go first: a line that two items share needs only one.
    fn settle(
        &mut self,
        items: impl Iterator<Item = Item>,
        entries: &[Entry],
        ledger: &mut Ledger,
    ) {
        let entry_of = |item: &Item| entries.iter().find(|entry| entry.key == item.key);
        let (justified, others): (Vec<_>, Vec<_>) =
            items.partition(|item| entry_of(item).is_some_and(Entry::holds));
        self.justified_lines += justified.iter().map(|it| ledger.take(&it.ranges)).sum::<u64>();
        for item in others {
            self.unjustified_lines += ledger.take(&item.ranges);
            self.unjustified_tools.extend((item.table == TOOLS).then(|| item.key.clone()));
            match entry_of(&item) {
                Some(entry) => self.findings.push(entry.expired(item.finding)),
                None => {
                    self.findings.push(item.finding.clone());
                    self.without_reason.push(item);
                }
            }
        }
    }

    fn check_code(&mut self, analysis: &Analysis<'_>, moves: &Moves, ledger: &mut Ledger<'_>) {
        let (config, files) = (&analysis.config, &analysis.files);
        let written = config.reasons.code.iter().filter_map(|(key, reason)| {
            Some((
                key.get_ref(),
                Entry::new(config, CODE, (&key.get_ref().written, key), &reason.0)?,
            ))
        });
        let mut written: Vec<_> = written.collect();
        written.sort_by_key(|(key, _)| std::cmp::Reverse(key.closeness()));
        let has_reason = |path: &str| written.iter().any(|(key, _)| key.covers(path));
        for &(key, entry) in &written {
            let covered = |path: &str| key.covers(path) || key.covers(moves.file(path));
            let is_covered =
                |&at: &usize| covered(&files[at].path) && product_lines(&files[at]) > 0;
            let members: Vec<usize> = (0..files.len()).filter(is_covered).collect();
            let paths = || members.iter().map(|&at| files[at].path.as_str());
            let is_gone = !paths().any(|path| key.covers(path));
            if let Some(moved) = paths().find(|path| is_gone || !has_reason(path)) {
                let name = paths::file_name(moved);
                let is_file = key.written.ends_with(paths::file_name(moves.file(moved)));
                let to = if is_file { moved } else { moved.strip_suffix(name).unwrap_or(moved) };
                self.warnings.push(entry.moved(to));
            }
            if members.is_empty() {
                let mut finding = entry.stale(std::iter::empty());
                finding
                    .notes
                    .push("a key is a file, a folder or `folder/*` with product code".into());
                self.findings.push(finding);
            } else {
                let item = Item::of_code(entry.key, &members, files, ledger);
                self.settle([item].into_iter(), &[entry], ledger);
            }
        }
        let left = (0..files.len()).filter(|&at| ledger.left(at) > 0);
        self.code_without_reason =
            left.map(|at| (files[at].path.clone(), ledger.left(at))).collect();
        let bodies = bodies::find(files, ledger);
        let items: Vec<Item> = bodies
            .iter()
            .map(|body| Item::of_code(&body.key, &body.files, files, ledger))
            .collect();
        self.settle(items.into_iter(), &[], ledger);
    }
}
