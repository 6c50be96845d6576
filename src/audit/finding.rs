//! One thing for a maintainer to act on.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::rule::Rule;
use crate::index::Symbol;
use crate::inventory::tools::LineRange;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Something could prove it wrong, and a note says what.
    Low,
    High,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Place")]
pub struct SourceLine {
    pub path: String,
    pub line: u32,
}

impl SourceLine {
    pub fn new(path: &str, line: u32) -> Self {
        Self { path: path.to_owned(), line }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Defined {
    pub name: String,
    /// `function`, `method`, `type`, `constant` or `module`.
    pub kind: String,
    pub path: String,
    pub line: u32,
    /// From the comments and decorators above it to its end.
    pub start: u32,
    pub end: u32,
    /// Code lines.
    pub lines: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// `RULE` or `RULE:SUBJECT`. It holds no line number, so it outlasts edits.
    pub id: String,
    pub rule: Rule,
    pub confidence: Confidence,
    /// Whether `--fail-on` picks it.
    pub fails: bool,
    /// The first `schema` of anatomy.toml under which it can fail without being asked for.
    pub schema: u32,
    /// One line, worded like a compiler's.
    pub message: String,
    /// Where a reader should look first.
    pub place: SourceLine,
    /// The files concerned, sorted.
    pub paths: Vec<String>,
    /// Of a `copied-block`: the first place, then its copies.
    pub blocks: Vec<LineRange>,
    /// Of a finding about definitions: those that go together.
    pub definitions: Vec<Defined>,
    #[serde(skip)]
    pub symbols: Vec<Symbol>,
    /// The code lines that it costs. Findings can overlap; the summary counts each line once.
    pub lines: u64,
    /// The prompt tokens that it costs on every request.
    pub tokens: u64,
    /// The tools concerned.
    pub tools: Vec<String>,
    /// Test files that would go with `paths`, or need an edit.
    pub tests: Vec<String>,
    /// What the logs of `--runs` say of a tool.
    pub usage: Option<Usage>,
    pub notes: Vec<String>,
    pub help: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// The runs whose tool calls are known.
    pub runs: u64,
    pub runs_that_called: u64,
    pub calls: u64,
    /// The tool's tokens times the model calls of those runs; null where no log counts them.
    pub carried_tokens: Option<u64>,
}

impl Finding {
    /// A sure finding about one file, with no cost and no words yet.
    pub fn new(rule: Rule, subject: &str, place: SourceLine) -> Self {
        Self {
            id: if subject.is_empty() {
                rule.name().into()
            } else {
                [rule.name(), subject].join(":")
            },
            rule,
            confidence: Confidence::High,
            fails: false,
            schema: rule.schema(),
            message: String::new(),
            paths: vec![place.path.clone()],
            place,
            blocks: Vec::new(),
            definitions: Vec::new(),
            symbols: Vec::new(),
            lines: 0,
            tokens: 0,
            tools: Vec::new(),
            tests: Vec::new(),
            usage: None,
            notes: Vec::new(),
            help: String::new(),
        }
    }

    /// What the id holds after the rule.
    pub fn subject(&self) -> Option<&str> {
        self.id.split_once(':').map(|(_, subject)| subject)
    }

    pub fn doubt(&mut self, note: impl Into<String>) {
        self.confidence = Confidence::Low;
        self.notes.push(note.into());
    }

    /// What findings are ranked by.
    pub fn cost(&self) -> u64 {
        self.lines + self.tokens
    }
}

/// "a, b, c and 4 more"
pub fn some_of(all: impl IntoIterator<Item = String>, most: usize) -> String {
    let all: Vec<String> = all.into_iter().collect();
    let shown = all[..all.len().min(most)].join(", ");
    if all.len() > most { format!("{shown} and {} more", all.len() - most) } else { shown }
}

/// Sorted, and each once.
pub fn distinct<'a>(paths: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    std::collections::BTreeSet::from_iter(paths).into_iter().cloned().collect()
}
