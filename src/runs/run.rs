//! One run: a trial, or a session with its sub-agents. `None` is what the log does not tell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

/// How many of the costliest tool outputs a run or a group keeps.
const COSTLIEST_OUTPUTS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    #[default]
    Harbor,
    Atif,
    MiniSweAgent,
    Codex,
    Pi,
    ClaudeCode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Usage {
    /// The whole prompt, cache reads and writes included.
    pub input_tokens: Option<u64>,
    pub cached_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// No prompt is empty, so harnesses write zeros for usage that they never got, and a cost of
    /// zero for a model that they have no price for.
    pub(super) fn known(self) -> Self {
        let cost_usd = self.cost_usd.filter(|cost| *cost > 0.0);
        match self.input_tokens {
            Some(1..) => Self { cost_usd, ..self },
            _ => {
                let output_tokens = self.output_tokens.filter(|tokens| *tokens > 0);
                Self { output_tokens, cost_usd, ..Self::default() }
            }
        }
    }

    pub(super) fn add(&mut self, other: Self) {
        add(&mut self.input_tokens, other.input_tokens);
        add(&mut self.cached_tokens, other.cached_tokens);
        add(&mut self.output_tokens, other.output_tokens);
        add(&mut self.cost_usd, other.cost_usd);
    }

    /// Fills each unknown from `other`.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.or(other.input_tokens),
            cached_tokens: self.cached_tokens.or(other.cached_tokens),
            output_tokens: self.output_tokens.or(other.output_tokens),
            cost_usd: self.cost_usd.or(other.cost_usd),
        }
    }

    pub fn tokens(&self) -> Option<u64> {
        Some(self.input_tokens? + self.output_tokens?)
    }
}

/// The sum of the known terms, itself unknown until there is one.
pub(super) fn add<T: Copy + std::ops::Add<Output = T>>(sum: &mut Option<T>, term: Option<T>) {
    if let Some(term) = term {
        *sum = Some(sum.map_or(term, |sum| sum + term));
    }
}

/// Prompt tokens by where they came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct PromptSplit {
    /// Tokens of the first prompt, charged to every turn.
    pub fixed: u64,
    /// Tokens of earlier tool results.
    pub tool_output: u64,
    pub rest: u64,
}

impl PromptSplit {
    pub fn total(&self) -> u64 {
        self.fixed + self.tool_output + self.rest
    }
}

impl std::ops::Add for PromptSplit {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            fixed: self.fixed + other.fixed,
            tool_output: self.tool_output + other.tool_output,
            rest: self.rest + other.rest,
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Turn {
    pub turn: u64,
    #[serde(flatten)]
    pub prompt: PromptSplit,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct ToolOutput {
    pub tool: String,
    /// The turn that asked for it, counted within the agent or sub-agent that did.
    pub turn: u64,
    pub tokens: u64,
    /// The later requests that held it.
    pub turns_carried: u64,
    /// Its tokens, summed over those requests.
    pub carried_tokens: u64,
}

/// Keeps the costliest few, and the earlier of two that cost the same.
pub(super) fn keep_costliest<T>(kept: &mut Vec<T>, new: T, cost: impl Fn(&T) -> u64) {
    kept.insert(kept.partition_point(|old| cost(old) >= cost(&new)), new);
    kept.truncate(COSTLIEST_OUTPUTS);
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Run {
    pub path: String,
    /// Which of the given paths led to it.
    #[serde(skip)]
    pub argument: usize,
    pub format: Format,
    pub harness: Option<String>,
    pub version: Option<String>,
    pub model: Option<String>,
    pub job: Option<String>,
    pub task: Option<String>,
    pub solved: Option<bool>,
    pub reward: Option<f64>,
    /// The type of the exception that ended a trial.
    pub error: Option<String>,
    #[serde(flatten)]
    pub usage: Usage,
    pub model_calls: Option<u64>,
    pub calls_without_usage: Option<u64>,
    /// Model calls that called no tool, other than closing replies.
    pub no_action_turns: Option<u64>,
    /// Replies that handed back to the user, or ended the log.
    pub closing_replies: Option<u64>,
    pub tool_calls: Option<BTreeMap<String, u64>>,
    /// The skills, commands, sub-agents and MCP tools that it used, by name.
    #[serde(skip)]
    pub extensions: BTreeSet<String>,
    pub bash_calls: Option<u64>,
    /// The commands within `bash_calls`, of which one can chain several.
    pub bash_commands: Option<u64>,
    /// Summed over the calls that have usage, sub-agents' too.
    pub prompt_split: Option<PromptSplit>,
    /// Whether the split was counted in the requests themselves, and not estimated.
    pub prompt_split_measured: bool,
    /// `prompt_split.tool_output`, by tool.
    pub carried_by_tool: BTreeMap<String, u64>,
    pub costliest_outputs: Vec<ToolOutput>,
    /// The main agent's prompts, evenly thinned in a very long run.
    pub turns: Vec<Turn>,
}

impl Run {
    /// For a log whose tool calls cannot be told from its text.
    pub(super) fn forget_calls(&mut self) {
        (self.tool_calls, self.bash_calls, self.bash_commands) = (None, None, None);
        (self.no_action_turns, self.closing_replies) = (None, None);
    }

    /// Adds the work of a sub-agent.
    pub(super) fn absorb(&mut self, other: Run) {
        self.usage.add(other.usage);
        add(&mut self.model_calls, other.model_calls);
        add(&mut self.calls_without_usage, other.calls_without_usage);
        add(&mut self.no_action_turns, other.no_action_turns);
        add(&mut self.closing_replies, other.closing_replies);
        add(&mut self.bash_calls, other.bash_calls);
        add(&mut self.bash_commands, other.bash_commands);
        if other.prompt_split.is_some() {
            let is_measured = self.prompt_split_measured || self.prompt_split.is_none();
            self.prompt_split_measured = is_measured && other.prompt_split_measured;
        }
        add(&mut self.prompt_split, other.prompt_split);
        if let Some(calls) = &other.tool_calls {
            add_counts(self.tool_calls.get_or_insert_default(), calls);
        }
        self.extensions.extend(other.extensions);
        add_counts(&mut self.carried_by_tool, &other.carried_by_tool);
        for output in other.costliest_outputs {
            keep_costliest(&mut self.costliest_outputs, output, |output| output.carried_tokens);
        }
        if self.turns.is_empty() {
            self.turns = other.turns;
        }
        self.model = self.model.take().or(other.model);
    }
}

pub(super) fn add_counts(sums: &mut BTreeMap<String, u64>, counts: &BTreeMap<String, u64>) {
    for (name, count) in counts {
        tally(sums, name, *count);
    }
}

pub(super) fn tally(sums: &mut BTreeMap<String, u64>, name: &str, count: u64) {
    match sums.get_mut(name) {
        Some(sum) => *sum += count,
        None => drop(sums.insert(name.to_owned(), count)),
    }
}

/// A path as reports show it, with `/` on every system. Bytes that are not UTF-8 are spelled out,
/// so that two names stay two.
pub(super) fn display(path: &Path) -> String {
    let chunks = path.components().as_path().as_os_str().as_encoded_bytes().utf8_chunks();
    let spell = |chunk: std::str::Utf8Chunk| {
        let text = chunk.valid().replace(std::path::MAIN_SEPARATOR, "/");
        text + &chunk.invalid().escape_ascii().to_string()
    };
    chunks.map(spell).collect()
}
