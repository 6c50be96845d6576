//! Is it an agent? One has a loop, a model that picks the next step, and tools that change something.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::patterns::{Name, Role};
use super::reach::Program;
use super::shortlist::Function;
use super::{MainLoop, Shape, Site};
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::base::paths;
use crate::index::{Expr, Index};
use crate::inventory::tools::Tool;

/// How many functions are lowered in search of a change.
const MOST_READ: usize = 8;

/// Each part is `null` where it was not found, which does not show that there is none.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AgentTest {
    /// All three parts were found.
    pub agent: bool,
    /// The loop statement, the recursive call, or the call into the library that runs the cycle.
    pub cycle: Option<Site>,
    /// The model call whose reply decides which tools run.
    pub model_picks: Option<Site>,
    /// A tool, or a call that the loop leads to, that starts a process or changes a file.
    pub changing_tool: Option<Site>,
}

impl AgentTest {
    /// `in_loop` is a change that the loop makes. It stands in where no tool is seen to make one.
    pub fn of(
        analysis: &Analysis<'_>,
        index: &Index<'_>,
        (loops, in_loop): (&[MainLoop], Option<Site>),
        tools: &[Tool],
    ) -> Self {
        let cycle = loops.iter().find(|found| found.shape != Shape::Turn).map(|found| Site {
            path: found.path.clone(),
            line: found.line,
            name: found.name.clone(),
        });
        let model_picks = loops.iter().find_map(|found| {
            let acts = found.tool_dispatch.is_some();
            found.library.clone().or_else(|| found.model_call.clone().filter(|_| acts))
        });
        let in_tools = || {
            let program = Program::new(analysis, index);
            change(&program).map(|it| program.site(it))
        };
        let changing_tool = changing_tool(tools).or_else(in_tools).or(in_loop);
        let agent = cycle.is_some() && model_picks.is_some() && changing_tool.is_some();
        Self { agent, cycle, model_picks, changing_tool }
    }
}

fn changing_tool(tools: &[Tool]) -> Option<Site> {
    let ranked = tools.iter().filter_map(|tool| {
        let name = Name::of([tool.name.as_str()]);
        let rank = ["RUNS", "WRITES"]
            .iter()
            .position(|it| name.has_word_of(it) && !name.has_word_of("NOTES"))?;
        Some(((tool.default != Some(true), rank, tool.name.len()), tool))
    });
    let (_, tool) = ranked.min_by_key(|(rank, _)| *rank)?;
    Some(Site { path: tool.path.clone(), line: tool.line, name: tool.name.clone() })
}

/// A call in the code of the tools that starts a process or writes a file.
fn change<'i>(program: &Program<'i>) -> Option<Expr<'i>> {
    // A search tool starts a process too, so one that is named for a change comes first.
    let likelihood = |it: Function<'_>| {
        let name = Name::of([it.unit.name.as_str(), paths::stem(&it.file.path)]);
        it.verdict.probability(Label::Tools)
            + 0.5 * f32::from(name.has_word_of("RUNS") || name.has_word_of("WRITES"))
    };
    let may_change = Function::all(program.analysis).filter(|it| it.mentions("CHANGE"));
    let mut likely: Vec<_> =
        may_change.map(|it| (likelihood(it), it)).filter(|it| it.0 > 0.5).collect();
    likely.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut bodies = likely.into_iter().take(MOST_READ).filter_map(|it| it.1.body(program));
    bodies.find_map(|body| program.reach(body, 0).get(Role::Change).at)
}
