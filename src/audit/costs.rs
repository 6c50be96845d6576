//! What the model is sent on every request, piece by piece.

use schemars::JsonSchema;
use serde::Serialize;

use super::finding::SourceLine;
use super::items::tokens_per_request;
use crate::inventory::Inventory;
use crate::settings::{Kind, Part};

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CostKind {
    Prompt,
    Tool,
}

#[derive(Serialize, JsonSchema)]
pub struct Cost {
    pub kind: CostKind,
    /// Empty for a prompt that is a whole file.
    pub name: String,
    pub place: SourceLine,
    pub tokens: u64,
    /// False for a tool of which the source does not tell whether a fresh install offers it.
    pub certain: bool,
}

/// The costliest first.
pub fn of(inventory: &Inventory) -> Vec<Cost> {
    if let Some(settings) = &inventory.settings {
        let cost = |part: &Part| {
            Some(Cost {
                kind: if part.kind == Kind::McpServer { CostKind::Tool } else { CostKind::Prompt },
                name: part.name.clone(),
                place: SourceLine::new(&part.path, part.line),
                tokens: part.always_tokens.filter(|&tokens| tokens > 0)?,
                certain: true,
            })
        };
        return settings.agents.iter().take(1).flat_map(|it| &it.parts).filter_map(cost).collect();
    }
    let prompts = inventory.prompts.iter().filter(|it| it.in_first_request).map(|prompt| Cost {
        kind: CostKind::Prompt,
        name: prompt.name.clone(),
        place: SourceLine::new(&prompt.path, prompt.line),
        tokens: prompt.tokens.into(),
        certain: true,
    });
    let tools = inventory.tools.iter().map(|tool| Cost {
        kind: CostKind::Tool,
        name: tool.name.clone(),
        place: SourceLine::new(&tool.path, tool.line),
        tokens: tokens_per_request(tool),
        certain: tool.default.is_some(),
    });
    let mut costs: Vec<Cost> = prompts.chain(tools).filter(|cost| cost.tokens > 0).collect();
    costs.sort_by_key(|cost| std::cmp::Reverse(cost.tokens));
    costs
}
