//! The function that cycles between the model and its tools.
//!
//! A few dozen functions are shortlisted, lowered, and weighed by what their calls lead to.

mod agent_test;
mod cycle;
mod features;
mod links;
mod patterns;
mod reach;
mod shortlist;

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::agent_test::AgentTest;
use self::cycle::{Cycle, EVIDENCE_THRESHOLD};
use self::patterns::Role;
use self::reach::Program;
use self::shortlist::Function;
use super::declared;
use super::scorer::{Features, Goal, Judgement, Scorer};
use crate::analysis::Analysis;
use crate::base::paths;
use crate::index::Index;
use crate::syntax::UnitKind;

static SCORER: LazyLock<Scorer> =
    LazyLock::new(|| Scorer::new("loops", Goal::Best, include_str!("../../../model/loops.txt")));

const MOST_LOOPS: usize = 3;
/// A candidate this far behind the best is no alternative to it.
const LARGEST_GAP: f32 = 2.0;
/// How many callers of single turns join the shortlist, in each of two rounds.
const MOST_CALLERS: usize = 6;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MainLoop {
    pub path: String,
    pub start: u32,
    pub end: u32,
    pub name: String,
    /// Code lines from `start` to `end`.
    pub code: u32,
    pub shape: Shape,
    /// The loop statement, the recursive call or the call into the library.
    pub line: u32,
    pub model_call: Option<Site>,
    pub tool_dispatch: Option<Site>,
    /// The import of the library that runs the cycle.
    pub library: Option<Site>,
    /// Whether a review says so.
    pub declared: bool,
}

/// How a function goes round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// A loop statement, which may drive a state machine.
    Loop,
    Recursion,
    /// It hands the cycle to a library.
    Library,
    /// It runs one turn, and what repeats it was not found.
    #[default]
    Turn,
}

/// Something named, and where it stands.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Site {
    pub path: String,
    pub line: u32,
    pub name: String,
}

struct Candidate<'i> {
    function: Function<'i>,
    cycle: Cycle<'i>,
    features: Features,
    score: f32,
}

/// The loops, best first, and a call by which the best starts a process or writes a file.
pub fn find(analysis: &Analysis<'_>, index: &Index<'_>) -> (Vec<MainLoop>, Option<Site>) {
    let program = Program::new(analysis, index);
    let candidates = rank(&program);
    let loops = match as_declared(&program, &candidates) {
        Some(found) => vec![found],
        None => taken(&candidates).map(|it| describe(&program, it.function, &it.cycle)).collect(),
    };
    let change = taken(&candidates).next().and_then(|it| it.cycle.reach.get(Role::Change).at);
    (loops, change.map(|it| program.site(it)))
}

pub fn judgements(analysis: &Analysis<'_>, index: &Index<'_>) -> Vec<Judgement> {
    let program = Program::new(analysis, index);
    let candidates = rank(&program);
    let judge = |it: &Candidate<'_>| Judgement {
        scorer: &SCORER,
        name: it.function.unit.name.clone(),
        path: it.function.file.path.clone(),
        start: it.function.unit.line,
        end: it.function.unit.end,
        features: it.features.clone(),
        is_taken: taken(&candidates).any(|taken| taken.function == it.function),
    };
    candidates.iter().filter(|it| it.cycle.fit > 0.0).map(judge).collect()
}

/// The function that a review names. Of a file or a class, the likeliest in it.
fn as_declared<'i>(program: &Program<'i>, candidates: &[Candidate<'i>]) -> Option<MainLoop> {
    let analysis = program.analysis;
    let site = declared::Site::of(analysis, analysis.config.review.main_loop.as_ref()?)?;
    let is_inside = |it: &Function<'_>| site.holds(&it.file.path, it.unit.line);
    let all = site.file.units().map(|(unit, verdict)| Function {
        at: site.at,
        file: site.file,
        unit,
        verdict,
    });
    let named =
        all.clone().find(|it| it.unit.line == site.start && it.runs() && !site.name.is_empty());
    let function = named
        .or_else(|| candidates.iter().map(|it| it.function).find(is_inside))
        .or_else(|| all.filter(is_inside).max_by(|a, b| a.promise().total_cmp(&b.promise())))?;
    let found = match program.lower(vec![function]).pop() {
        Some((_, body)) => describe(program, function, &cycle::of(program, function, body)),
        None => located(function),
    };
    Some(MainLoop { declared: true, ..found })
}

/// Best first.
fn rank<'i>(program: &Program<'i>) -> Vec<Candidate<'i>> {
    let (mut candidates, mut next) = (Vec::<Candidate<'i>>::new(), shortlist::of(program));
    for _ in 0..3 {
        for (function, body) in program.lower(next) {
            let cycle = cycle::of(program, function, body);
            let features = features::of(program, function, &cycle);
            candidates.push(Candidate { function, cycle, features, score: 0.0 });
        }
        for at in 0..candidates.len() {
            let is_step = candidates.iter().any(|it| it.cycle.repeats(&candidates[at].cycle));
            candidates[at].features.set("step", is_step);
            candidates[at].score = SCORER.score(&candidates[at].features);
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        next = callers(program, &candidates);
    }
    candidates
}

/// What repeats a turn may have none of a loop's words, so it is found from below.
fn callers<'i>(program: &Program<'i>, candidates: &[Candidate<'i>]) -> Vec<Function<'i>> {
    let mut callers = Vec::new();
    let unsure = candidates.iter().take(MOST_CALLERS).filter(|it| it.cycle.fit < 0.6);
    for Candidate { function, .. } in unsure {
        let users = program.users(program.index.symbol_at(function.at, function.unit.line));
        for user in users.iter().map(|&it| program.function_of(it)).filter(|it| it.runs()).take(3) {
            let is_known =
                callers.contains(&user) || candidates.iter().any(|it| it.function == user);
            callers.extend((!is_known).then_some(user));
        }
    }
    callers.truncate(MOST_CALLERS);
    callers
}

/// The best, and those close behind it in which a model was found.
fn taken<'c, 'i>(candidates: &'c [Candidate<'i>]) -> impl Iterator<Item = &'c Candidate<'i>> {
    let mut loops = candidates.iter().filter(|it| !it.features.has("no_turn")).take(MOST_LOOPS);
    let best = loops.next();
    best.into_iter().chain(loops.filter(move |it| {
        let has_model = it.cycle.library.is_some()
            || it.cycle.reach.strength(Role::Model) >= EVIDENCE_THRESHOLD;
        has_model && best.is_some_and(|best| it.score >= best.score - LARGEST_GAP)
    }))
}

fn located(Function { file, unit, .. }: Function<'_>) -> MainLoop {
    MainLoop {
        path: file.path.clone(),
        start: unit.line,
        end: unit.end,
        name: unit.name.clone(),
        code: file.facts.lines.code_between(unit.line, unit.end),
        line: unit.line,
        ..MainLoop::default()
    }
}

fn describe(program: &Program<'_>, function: Function<'_>, cycle: &Cycle<'_>) -> MainLoop {
    let site = |role| {
        let found = cycle.reach.get(role);
        found.at.filter(|_| found.strength >= EVIDENCE_THRESHOLD).map(|it| program.site(it))
    };
    let path = |file| program.index.path(file).to_owned();
    let whole = located(function);
    // A script has no function around its loop.
    let whole = if function.unit.kind == UnitKind::File {
        let (file, start, end) = (function.file, cycle.code.line(), cycle.code.end_line());
        let (name, code) = (paths::stem(&file.path), file.facts.lines.code_between(start, end));
        MainLoop { start, end, name: name.to_owned(), code, ..whole }
    } else {
        whole
    };
    MainLoop {
        shape: cycle.shape,
        line: cycle.line,
        model_call: site(Role::Model),
        tool_dispatch: site(Role::Dispatch),
        library: cycle.library.map(|it| Site {
            path: path(it.file),
            line: it.line,
            name: it.name.into(),
        }),
        ..whole
    }
}
