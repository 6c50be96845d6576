//! Whether the harness of a tree is its code, or the settings that it has for an agent.

use super::Inventory;
use super::main_loop::Shape;
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::config::Harness;
use crate::settings::{Settings, is_in_settings};

/// `None` where the tree has no settings, or its code is the harness.
pub fn settings(analysis: &Analysis<'_>, code: &Inventory) -> Option<Settings> {
    let chosen = analysis.config.harness();
    if chosen.map_or_else(|| is_harness(analysis, code), |it| it == Harness::Code) {
        return None;
    }
    Some(Settings::in_tree(analysis)).filter(|it| chosen.is_some() || !it.agents.is_empty())
}

/// Fewer lines than this are too few for the shares of their labels to mean anything.
const FEWEST_LINES: u64 = 1_000;
/// Forty public harnesses that have settings of their own each had at least seven.
const FEWEST_CAPABILITIES: usize = 5;

/// Whether the code outside the agents' folders is a harness. No loop is found in some, and none is
/// looked for in a language that is not parsed, so prompts, tools and labels speak too.
fn is_harness(analysis: &Analysis<'_>, code: &Inventory) -> bool {
    let is_own = |path: &str| !is_in_settings(path);
    let has_loop = code.main_loop.iter().filter(|it| is_own(&it.path)).any(|it| {
        let goes_on = it.tool_dispatch.is_some() || it.shape != Shape::Turn;
        it.library.is_some() || (it.model_call.is_some() && goes_on)
    });
    if has_loop {
        return true;
    }
    let has_request = code.tools.iter().any(|tool| is_own(&tool.path))
        && code.prompts.iter().any(|prompt| prompt.in_first_request && is_own(&prompt.path));
    let lines = |labels: &[Label]| -> u64 {
        let own = analysis.files.iter().filter(|file| is_own(&file.path));
        let units = own.flat_map(|file| file.units()).filter(|it| labels.contains(&it.1.label));
        units.map(|(unit, _)| u64::from(unit.code)).sum()
    };
    let product = lines(&Vec::from_iter(Label::product()));
    let (model, rest) = (lines(&[Label::Loop, Label::Llm]), lines(&[Label::Tools, Label::Context]));
    let has_model = 20 * model >= product;
    let has_labels = has_model && product >= FEWEST_LINES && 5 * (model + rest) >= product;
    // A project can ship an MCP server and a chat box without being an agent.
    let capabilities = code.capabilities.values().filter(|it| it.present).count();
    has_labels || (has_request && (has_model || capabilities >= FEWEST_CAPABILITIES))
}
