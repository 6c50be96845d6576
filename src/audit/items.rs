//! The things that need a reason, each with the finding that it gets when it has none.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::field::Field;
use super::finding::{Finding, Rule, SourceLine, distinct, some_of};
use super::ledger::Ledger;
use super::tool_kinds;
use crate::analysis::File;
use crate::base::catalogue;
use crate::base::label::Label;
use crate::base::number::{counted, grouped};
use crate::config::reasons::{CAPABILITIES, CODE, TOOLS};
use crate::inventory::capabilities::Capability;
use crate::inventory::tools::{LineRange, Tool, Traced};

const MOST_FILES: usize = 3;

pub struct Item {
    /// The table under `[reasons]` that it belongs in, and its key there.
    pub table: &'static str,
    pub key: String,
    pub ranges: Vec<LineRange>,
    pub finding: Finding,
}

impl Item {
    fn new(table: &'static str, key: &str, ranges: Vec<LineRange>, mut finding: Finding) -> Self {
        let paths = ranges.iter().map(|range| &range.path);
        finding.paths = distinct(paths.chain([&finding.place.path]));
        let quoted = toml_edit::Key::new(key);
        // A body can be all of the interface, so nothing here knows that it could go.
        let other = if table == CODE { "" } else { ", or remove it" };
        finding.help = format!("say what `{quoted}` is for under [reasons.{table}]{other}");
        Self { table, key: key.to_owned(), ranges, finding }
    }

    pub fn of_tool(traced: &Traced, field: &Field) -> Self {
        let tool = &traced.tool;
        let mut finding = about_tool(Rule::UnjustifiedTool, tool);
        finding.message = format!("the tool `{}` has no reason", tool.name);
        let tokens = counted(tool.tokens, "token");
        finding.notes.extend(match tool.default {
            Some(true) => None,
            Some(false) => {
                Some(format!("a fresh install does not offer it; switched on, it adds {tokens}"))
            }
            None => Some("the source does not tell whether a fresh install offers it".to_owned()),
        });
        let kind = tool_kinds::kind(&tool.name);
        let is_alike = |name: &str| match kind {
            Some(kind) => tool_kinds::kind(name).is_some_and(|other| other.does == kind.does),
            None => name.eq_ignore_ascii_case(&tool.name),
        };
        let lacking = field.count(|it| !it.tools.iter().any(|tool| is_alike(&tool.name)));
        finding.notes.push(match kind {
            Some(kind) => format!("{lacking} do without a tool that {}", kind.does),
            None => format!("{lacking} have no tool of this name"),
        });
        finding.notes.extend(kind.map(|kind| usually(&kind.buys)));
        Self::new(TOOLS, &tool.name, traced.ranges.clone(), finding)
    }

    /// `live` has had the dead code taken out. `None` where that is all there is of it.
    pub fn of_capability(
        id: &str,
        found: &Capability,
        tools: &[&Traced],
        live: &Ledger<'_>,
        field: &Field,
    ) -> Option<Self> {
        let kind = catalogue::kind(id)?;
        let ranges = found.ranges();
        let lines = live.count(&ranges);
        if lines == 0 && found.lines > 0 {
            return None;
        }
        let rule = match id {
            "agent_framework" => Rule::AgentFramework,
            "code_embeddings" => Rule::CodeEmbeddings,
            _ => Rule::UnjustifiedCapability,
        };
        let best = found.evidence.first()?;
        let subject = if rule == Rule::UnjustifiedCapability { id } else { "" };
        let mut finding = Finding::new(rule, subject, SourceLine::new(&best.path, best.line));
        let holds = |tool: &&Tool| {
            ranges.iter().any(|it| it.path == tool.path && (it.start..=it.end).contains(&tool.line))
        };
        let own = || tools.iter().map(|traced| &traced.tool).filter(holds);
        (finding.lines, finding.tokens) = (lines, own().map(tokens_per_request).sum());
        finding.tools = own().map(|tool| tool.name.clone()).collect();
        finding.message = format!("the capability `{id}` has no reason");
        finding.notes = vec![
            format!("the harness {}", kind.does),
            format!("{} do without it", field.count(|it| !it.capabilities.contains_key(id))),
            usually(kind.buys),
        ];
        if rule != Rule::UnjustifiedCapability {
            finding
                .notes
                .push("arXiv 2609.00006 reports that none of its 11 harnesses has it".into());
        }
        Some(Self::new(CAPABILITIES, id, ranges, finding))
    }

    /// `members` are indices of `files`, at least one.
    pub fn of_code(key: &str, members: &[usize], files: &[File], ledger: &Ledger<'_>) -> Self {
        let mut largest = members.to_vec();
        largest.sort_by_key(|&at| Reverse(ledger.left(at)));
        let place = SourceLine::new(&files[largest[0]].path, 1);
        let mut finding = Finding::new(Rule::UnjustifiedCode, key, place);
        finding.lines = members.iter().map(|&at| ledger.left(at)).sum();
        finding.message = match key {
            "*" => "the files at the root have no reason".to_owned(),
            _ => format!("the code in `{key}` has no reason"),
        };
        finding.notes.push(make_up(members.iter().map(|&at| &files[at])));
        if members.len() > 1 {
            let folder = key.trim_end_matches('*');
            let sized = largest.iter().map(|&at| {
                let path = &files[at].path;
                format!(
                    "{} ({})",
                    path.strip_prefix(folder).unwrap_or(path),
                    grouped(ledger.left(at))
                )
            });
            finding.notes.push(format!("the largest files are {}", some_of(sized, MOST_FILES)));
        }
        let whole =
            |&at: &usize| LineRange { path: files[at].path.clone(), start: 1, end: u32::MAX };
        Self::new(CODE, key, members.iter().map(whole).collect(), finding)
    }
}

pub fn about_tool(rule: Rule, tool: &Tool) -> Finding {
    Finding {
        lines: tool.lines.into(),
        tokens: tokens_per_request(tool),
        tools: vec![tool.name.clone()],
        ..Finding::new(rule, &tool.name, SourceLine::new(&tool.path, tool.line))
    }
}

pub fn tokens_per_request(tool: &Tool) -> u64 {
    if tool.default == Some(false) { 0 } else { tool.tokens.into() }
}

fn usually(buys: &str) -> String {
    let (first, rest) = buys.trim_end_matches('.').split_at(1);
    format!("it usually {}{rest}", first.to_lowercase())
}

/// "by label it is 80% interface, 12% support"
fn make_up<'a>(files: impl Iterator<Item = &'a File>) -> String {
    let mut lines = BTreeMap::<Label, u64>::new();
    for (unit, verdict) in files.flat_map(File::units).filter(|(_, it)| it.label.is_product()) {
        *lines.entry(verdict.label).or_default() += u64::from(unit.code);
    }
    let total = lines.values().sum::<u64>().max(1);
    let mut shares: Vec<_> =
        lines.into_iter().map(|(label, own)| (own * 100 / total, label)).collect();
    shares.sort_by_key(|&(share, _)| Reverse(share));
    let large = shares.iter().take(3).filter(|(share, _)| *share >= 10);
    let named: Vec<_> = large.map(|(share, label)| format!("{share}% {label}")).collect();
    format!("by label it is {}", named.join(", "))
}
