//! What a trial tells its editor. recipes/editor.md explains it to the editor itself.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::edit::{Edit, Proposal};
use super::editor::Mode;
use super::lessons::{Lesson, Lessons};
use super::protected::Guard;
use super::rewrite::clipped;
use crate::capture::{Capture, Tree};
use crate::inventory::components::Kind;
use crate::wire::Role;

pub const SCHEMA: u32 = 1;
/// Of each component's text.
const COMPONENT_CHARACTERS: usize = 8_000;
/// Of a trace: the turns kept at each end, and the characters of each text.
const TURNS_AT_EACH_END: usize = 10;
const TRACE_CHARACTERS: usize = 500;

#[derive(Serialize, JsonSchema)]
pub struct Brief<'a> {
    /// The version of this format.
    pub schema: u32,
    /// What the editor is to do, and how to reply.
    pub instructions: &'a str,
    /// "propose" or "compose".
    pub phase: &'a str,
    /// From 1 to `k`, in each phase.
    pub round: u32,
    pub k: u32,
    pub mode: Mode,
    /// The edits that the harness has so far.
    pub current: &'a Proposal,
    #[serde(flatten)]
    pub background: &'a Background,
    /// The editor's earlier edits that were turned down, each with the cause.
    pub refused: &'a [String],
    /// Those that are studied. The editor never sees the others.
    pub tasks: Vec<StudiedTask<'a>>,
}

// The keys that are the same in each brief of a trial.
#[derive(Serialize, JsonSchema)]
pub struct Background {
    /// The first request of the unchanged harness.
    request: Request,
    /// Of that request's system text and messages.
    sections: Vec<Section>,
    /// The harness's editable files. Only with `--source`.
    components: Vec<Component>,
    /// Whether `write-file` edits are allowed.
    can_write_files: bool,
    /// What earlier trials showed.
    lessons: Vec<Lesson>,
}

#[derive(Serialize, JsonSchema)]
struct Request {
    system: Vec<String>,
    /// The texts of the user's messages.
    messages: Vec<String>,
    tools: Vec<Tool>,
}

#[derive(Serialize, JsonSchema)]
struct Tool {
    name: String,
    /// The MCP server that it belongs to.
    server: Option<String>,
    /// As it was sent, in the form of the provider's API.
    declaration: Value,
}

#[derive(Serialize, JsonSchema)]
struct Section {
    title: String,
    tokens: u32,
}

#[derive(Serialize, JsonSchema)]
struct Component {
    kind: Kind,
    name: String,
    path: String,
    /// Of the whole file.
    tokens: u32,
    /// The file's text, shortened if it is long.
    text: String,
}

#[derive(Serialize, JsonSchema)]
pub struct StudiedTask<'a> {
    pub name: &'a str,
    pub instruction: &'a str,
    pub runs: Vec<Run<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Run<'a> {
    /// "unchanged", or the candidate or composition that it tried.
    pub harness: &'a str,
    pub edits: &'a [Edit],
    /// Null after an error, and for a task without a check.
    pub solved: Option<bool>,
    /// Why it says nothing about the task.
    pub error: Option<&'a str>,
    pub timed_out: bool,
    /// Input and output.
    pub tokens: Option<u64>,
    /// The agent's turns, with long texts shortened.
    pub trace: Vec<Turn>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Turn {
    /// The model's text, what its tool calls returned, and those calls.
    Shown { said: String, outputs: Vec<String>, calls: Vec<Call> },
    /// Stands for the middle of a long run.
    Gap { turns_left_out: usize },
}

#[derive(Serialize, JsonSchema)]
pub struct Call {
    tool: Option<String>,
    /// JSON as text, which may be cut short.
    arguments: String,
}

impl Background {
    pub fn of(
        capture: &Capture,
        guard: &Guard<'_>,
        tree: Option<Tree<'_>>,
        lessons: Lessons,
    ) -> Self {
        let (request, measured) = (guard.api.read_request("", guard.body), &capture.first_request);
        let texts = |role| request.texts(role).map(str::to_owned).collect();
        let tools = request.tools.iter().zip(&measured.tools).map(|(tool, part)| Tool {
            name: tool.name.clone(),
            server: part.server.clone(),
            declaration: tool.declaration.clone(),
        });
        let sections = measured.system.iter().chain(&measured.messages);
        let sections = sections.map(|it| Section { title: it.name.clone(), tokens: it.tokens });
        let components = tree.into_iter().flat_map(|tree| {
            tree.inventory.components.iter().map(move |it| {
                let text = tree.analysis.source.text(&it.path).unwrap_or_default();
                let (name, path) = (it.name.clone(), it.path.clone());
                let text = clipped(&text, COMPONENT_CHARACTERS);
                Component { kind: it.kind, name, path, tokens: it.tokens, text }
            })
        });
        let (system, messages) = (texts(Role::System), texts(Role::User));
        Self {
            request: Request { system, messages, tools: tools.collect() },
            sections: sections.collect(),
            components: components.collect(),
            can_write_files: guard.root.is_some(),
            lessons: lessons.lessons,
        }
    }
}

/// The agent's turns in a log, shortened.
pub fn trace(log: &Value) -> Vec<Turn> {
    fn each(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let short = |value: &Value| {
        clipped(&value.as_str().map_or_else(|| value.to_string(), str::to_owned), TRACE_CHARACTERS)
    };
    let call = |it: &Value| Call {
        tool: it["function_name"].as_str().map(str::to_owned),
        arguments: short(&it["arguments"]),
    };
    let turn = |step: &Value| Turn::Shown {
        said: short(&step["message"]),
        outputs: each(&step["observation"]["results"]).map(|it| short(&it["content"])).collect(),
        calls: each(&step["tool_calls"]).map(call).collect(),
    };
    let mut turns =
        Vec::from_iter(each(&log["steps"]).filter(|it| it["source"] == "agent").map(turn));
    if let Some(turns_left_out @ 1..) = turns.len().checked_sub(2 * TURNS_AT_EACH_END) {
        let middle = TURNS_AT_EACH_END..TURNS_AT_EACH_END + turns_left_out;
        turns.splice(middle, [Turn::Gap { turns_left_out }]);
    }
    turns
}
