//! Where a harness goes against the advice of the source study, and tools that its shell covers.

use super::field::Field;
use super::finding::{Finding, Rule, SourceLine, distinct, some_of};
use super::items::tokens_per_request;
use super::ledger::Ledger;
use super::tool_kinds;
use crate::base::number::{counted, grouped};
use crate::inventory::Inventory;
use crate::inventory::tools::{Tool, Traced};

/// The study's advice is to load tools on demand above this many.
const MOST_TOOLS: usize = 15;
const MOST_NAMED: usize = 5;

pub fn has(inventory: &Inventory, capability: &str) -> bool {
    inventory.capabilities.get(capability).is_some_and(|found| found.present)
}

pub fn too_many_tools(inventory: &Inventory, tools: &[&Traced]) -> Option<Finding> {
    let mut offered: Vec<&Tool> = tools.iter().map(|traced| &traced.tool).collect();
    offered.retain(|tool| tool.default != Some(false));
    if offered.len() <= MOST_TOOLS || has(inventory, "deferred_tools") {
        return None;
    }
    offered.sort_by_key(|tool| std::cmp::Reverse(tool.tokens));
    let sized = offered.iter().map(|tool| format!("`{}` ({})", tool.name, grouped(tool.tokens)));
    let mut finding = Finding {
        message: format!("{} tools are offered at once, with no deferred loading", offered.len()),
        paths: distinct(offered.iter().map(|tool| &tool.path)),
        tokens: offered.iter().map(|tool| u64::from(tool.tokens)).sum(),
        tools: offered.iter().map(|tool| tool.name.clone()).collect(),
        notes: vec![
            format!("arXiv 2609.00006 advises loading tools on demand above {MOST_TOOLS}"),
            format!("the most tokens go to {}", some_of(sized, MOST_NAMED)),
        ],
        help: "drop tools, or hide their schemas until the model asks for them".to_owned(),
        ..Finding::new(Rule::TooManyTools, "", SourceLine::new(&offered[0].path, offered[0].line))
    };
    let certain = offered.iter().filter(|tool| tool.default == Some(true)).count();
    if certain <= MOST_TOOLS {
        finding.doubt(format!("the source shows only {certain} of them to be on by default"));
    }
    Some(finding)
}

/// A tree with neither a loop nor a tool is no agent, and has no run to limit.
pub fn missing_limits(inventory: &Inventory, field: &Field) -> Vec<Finding> {
    let in_loop = inventory.main_loop.first().map(|it| SourceLine::new(&it.path, it.start));
    let at_tool = || inventory.tools.first().map(|tool| SourceLine::new(&tool.path, tool.line));
    let Some(place) = in_loop.clone().or_else(at_tool) else { return Vec::new() };
    let limits = [
        (Rule::NoStepLimit, "step_limit", "after a number of turns"),
        (Rule::NoCostLimit, "cost_limit", "at a budget of money or tokens"),
    ];
    let finding = |(rule, capability, when): (Rule, &str, &str)| {
        let having = field.count(|it| it.capabilities.contains_key(capability));
        let mut finding = Finding {
            message: format!("no {} was found", capability.replace('_', " ")),
            notes: vec![
                "arXiv 2609.00006 advises always shipping caps on steps and cost".to_owned(),
                format!("one was found in {having}"),
            ],
            help: format!("let a run stop {when}"),
            ..Finding::new(rule, "", place.clone())
        };
        if in_loop.is_none() || has(inventory, "agent_framework") {
            finding.doubt("the loop may be a library's, with a limit of its own");
        }
        finding
    };
    limits.into_iter().filter(|limit| !has(inventory, limit.1)).map(finding).collect()
}

/// One finding for all of them: each also has its own, for want of a reason.
pub fn covered_by_bash(
    unjustified: &[&Traced],
    shell: &Tool,
    live: &Ledger<'_>,
) -> Option<Finding> {
    let offered = unjustified.iter().filter(|traced| traced.tool.default != Some(false));
    let covered: Vec<(&Traced, &str)> = offered
        .filter_map(|&traced| {
            Some((traced, tool_kinds::kind(&traced.tool.name)?.commands.as_deref()?))
        })
        .collect();
    let tools = || covered.iter().map(|(traced, _)| &traced.tool);
    let costliest =
        tools().max_by_key(|tool| tool.tokens).filter(|_| shell.default != Some(false))?;
    let ranges: Vec<_> = covered.iter().flat_map(|(it, _)| it.ranges.clone()).collect();
    let pairs = covered.iter().map(|(it, commands)| format!("`{}` ({commands})", it.tool.name));
    let tokens: u64 = tools().map(tokens_per_request).sum();
    Some(Finding {
        message: format!(
            "`{}` already covers {}",
            shell.name,
            counted(covered.len() as u64, "tool")
        ),
        paths: distinct(ranges.iter().map(|it| &it.path).chain([&costliest.path])),
        lines: live.count(&ranges),
        tokens,
        tools: tools().map(|tool| tool.name.clone()).collect(),
        notes: vec![some_of(pairs, usize::MAX)],
        help: format!(
            "drop them to save {} on every request, or give each a reason under [reasons.tools]",
            counted(tokens, "token")
        ),
        ..Finding::new(Rule::CoveredByBash, "", SourceLine::new(&costliest.path, costliest.line))
    })
}
