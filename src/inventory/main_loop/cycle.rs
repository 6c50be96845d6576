//! How one function goes round between a model and its tools, if it does.

use super::Shape;
use super::links::PER_CALL;
use super::patterns::Role;
use super::reach::{self, DEPTH, Evidence, Program, Reach};
use super::shortlist::Function;
use crate::base::paths;
use crate::index::{Expr, Kind, Slot};
use crate::inventory::model_calls::Imported;

/// Below this, evidence is not reported as found.
pub const EVIDENCE_THRESHOLD: f32 = 0.25;
/// How well each shape fits, beside a loop statement's 1.
const RECURSION_FACTOR: f32 = 0.8;
const LIBRARY_FACTOR: f32 = 0.75;
const SINGLE_TURN_FACTOR: f32 = 0.45;
/// On a loop that waits for a person, as a REPL does.
const INPUT_PENALTY: f32 = 0.5;

/// Above these, a dispatch shows that a loop runs tools itself, and that a model is near: in a loop
/// that counts turns, and in any loop.
const DISPATCH_THRESHOLD: f32 = 0.5;
const COUNTED_LOOP_THRESHOLD: f32 = 0.6;
const ANY_LOOP_THRESHOLD: f32 = 0.9;
/// Above this, starting a process or writing a file stands in for a dispatch.
const CHANGE_THRESHOLD: f32 = 0.8;
/// The strength of a model call or a dispatch that is inferred, and not seen.
const INFERRED_STRENGTH: f32 = 0.4;

/// A turn's fit is 1 at most: the weight of both halves together, and of each alone.
const BOTH_HALVES_WEIGHT: f32 = 0.7;
const EACH_HALF_WEIGHT: f32 = 0.15;
/// What is kept of that fit, and what a mention of tool calls or of steps gives back.
const NO_MENTION_FACTOR: f32 = 0.9;
const MENTION_BONUS: f32 = 0.05;

/// On a library's cycle that a callee starts, and on a library that only a nearby file imports.
const CALLEE_FACTOR: f32 = 0.75;
const NEARBY_IMPORT_FACTOR: f32 = 0.8;
/// Of a loop over a library's events that reads tool calls, and of one that counts steps too.
const STREAM_STRENGTH: f32 = 0.6;
const COUNTED_STREAM_STRENGTH: f32 = 0.85;

pub struct Cycle<'i> {
    pub shape: Shape,
    /// The loop statement, the recursive call or the call into the library.
    pub line: u32,
    /// The code that repeats.
    pub code: Expr<'i>,
    pub reach: Reach<'i>,
    pub library: Option<Imported<'i>>,
    /// How surely it is a cycle of turns, from 0 to 1.
    pub fit: f32,
}

impl Cycle<'_> {
    /// Whether `step` is a single turn, and this is what goes round it.
    pub fn repeats(&self, step: &Self) -> bool {
        let is_same =
            |role| step.reach.get(role).at.is_none_or(|it| self.reach.get(role).at == Some(it));
        step.shape == Shape::Turn
            && matches!(self.shape, Shape::Loop | Shape::Recursion)
            && self.fit > step.fit
            && is_same(Role::Model)
            && is_same(Role::Dispatch)
    }
}

/// The shape that fits best.
pub fn of<'i>(program: &Program<'i>, function: Function<'i>, body: Expr<'i>) -> Cycle<'i> {
    let reach = program.reach(body, DEPTH);
    let turn = turn_fit(body, &reach);
    let whole = |shape, line, fit| Cycle { shape, line, code: body, reach, library: None, fit };
    let is_own = |it: &Expr<'_>| Function::at(program.analysis, it.file(), it.line()) == function;
    let statements = body.descendants().filter(|it| it.is(Kind::Loop) && turn > 0.0).filter(is_own);
    let loops = statements.filter_map(|it| statement(program, it));
    let recursive = (turn > 0.0).then(|| recursion(program, body)).flatten();
    let others = loops
        .chain(recursive.map(|it| whole(Shape::Recursion, it.line(), RECURSION_FACTOR * turn)));
    let alone = whole(Shape::Turn, function.unit.line, SINGLE_TURN_FACTOR * turn);
    let best = others.fold(alone, |best, next| if next.fit > best.fit { next } else { best });
    // A loop that runs no tools itself only retries or resumes the library's cycle.
    let runs_tools =
        best.shape != Shape::Turn && best.reach.strength(Role::Dispatch) > DISPATCH_THRESHOLD;
    match handoff(program, body) {
        Some((line, library, fit)) if fit > best.fit || !runs_tools && fit > EVIDENCE_THRESHOLD => {
            Cycle { library: Some(library), ..whole(Shape::Library, line, fit.max(best.fit)) }
        }
        _ => best,
    }
}

fn statement<'i>(program: &Program<'i>, code: Expr<'i>) -> Option<Cycle<'i>> {
    let cycles = Some(program.cycles(code)).filter(|&it| it > 0.0)?;
    let mut reach = program.reach(code, DEPTH);
    // The smallest agents have no tools to dispatch: they run what the model wrote.
    let change = program.reach(code, 1).get(Role::Change);
    if change.strength > CHANGE_THRESHOLD {
        let strength = INFERRED_STRENGTH * change.strength;
        reach.offer(Role::Dispatch as usize, Evidence { strength, ..change });
    }
    let waits = program.reach(code, 0).strength(Role::Input);
    let fit = cycles * (1.0 - INPUT_PENALTY * waits) * turn_fit(code, &reach);
    Some(Cycle { shape: Shape::Loop, line: code.line(), code, reach, library: None, fit })
}

/// How surely the code makes a turn. Half a turn counts for a little, as names can mislead.
fn turn_fit(code: Expr<'_>, reach: &Reach<'_>) -> f32 {
    let [reads_calls, counts_steps] =
        reach::mentions(code, [Role::ToolCall, Role::Steps]).map(|it| f32::from(it > 0));
    let tools = reach.strength(Role::Dispatch).max(INFERRED_STRENGTH * reads_calls);
    // Where a loop plainly runs tools, a model is near, whatever the call to it is named.
    let implies_model = tools > COUNTED_LOOP_THRESHOLD && counts_turns(code)
        || tools > ANY_LOOP_THRESHOLD && code.is(Kind::Loop);
    let model = reach.strength(Role::Model).max(INFERRED_STRENGTH * f32::from(implies_model));
    (BOTH_HALVES_WEIGHT * (model * tools).sqrt() + EACH_HALF_WEIGHT * (model + tools))
        * (NO_MENTION_FACTOR + MENTION_BONUS * (reads_calls + counts_steps))
}

pub fn counts_turns(code: Expr<'_>) -> bool {
    let mut head = code.children().filter(|it| code.is(Kind::Loop) && it.slot() != Slot::Body);
    head.any(|it| reach::mentions(it, [Role::Steps]) != [0])
}

/// The call that leads back to a function, perhaps in a goroutine or through handlers beside it.
fn recursion<'i>(program: &Program<'i>, function: Expr<'i>) -> Option<Expr<'i>> {
    let index = program.index;
    let folder = |it: Expr<'i>| paths::folder(index.path(it.file()));
    // Breadth first: a function, the first call on the way to it, and the number of calls.
    let (mut seen, mut next) = (vec![(function, None::<Expr<'i>>, 0)], 0);
    while let Some(&(from, first, steps)) = seen.get(next).filter(|it| it.2 < DEPTH) {
        let calls = from.descendants().filter(|&it| reach::acts(it));
        for call in calls.filter(|it| it.receiver().is_none_or(|it| it.is(Kind::Name))) {
            for &(callee, share) in program.callees(call, steps == 0).iter() {
                let is_linked = |symbol| index.linked_targets(call).iter().any(|it| it.0 == symbol);
                let is_beside = share == PER_CALL && folder(callee) == folder(function);
                if !is_beside || !index.as_symbol(callee).is_none_or(is_linked) {
                    continue;
                } else if callee == function {
                    return first.or(Some(call));
                } else if !from.contains(callee) && seen.iter().all(|it| it.0 != callee) {
                    seen.push((callee, first.or(Some(call)), steps + 1));
                }
            }
        }
        next += 1;
    }
    None
}

/// The line on which a function starts or follows a library's cycle, the library, and the fit.
fn handoff<'i>(program: &Program<'i>, body: Expr<'i>) -> Option<(u32, Imported<'i>, f32)> {
    program.model_calls.frameworks(true).next()?;
    let starts = [(0, 1.0), (1, CALLEE_FACTOR)].into_iter().filter_map(|(depth, share)| {
        let found = program.reach(body, depth).get(Role::Handoff);
        Some((found.through?.line(), found.at?, share * found.strength))
    });
    let streams = body
        .descendants()
        .filter(|&it| it.is(Kind::Loop) && program.roles(it).iter().any(|it| it.0 == Role::Events));
    let follows = streams.filter_map(|it| {
        let [calls, steps] = reach::mentions(it, [Role::ToolCall, Role::Steps]);
        let strength = if steps > 0 { COUNTED_STREAM_STRENGTH } else { STREAM_STRENGTH };
        (calls > 0).then_some((it.line(), it, strength))
    });
    let handoffs = starts.chain(follows).filter_map(|(line, at, strength)| {
        let (file, is_known) = (at.file(), program.model_calls.at(at).is_some());
        let folder = paths::folder(program.index.path(file));
        let imports = program.model_calls.frameworks(is_known);
        let near = imports.filter(|it| program.index.path(it.file).starts_with(folder));
        let import = near.min_by_key(|it| it.file != file)?;
        let nearness = if import.file == file { 1.0 } else { NEARBY_IMPORT_FACTOR };
        Some((line, import, LIBRARY_FACTOR * strength * nearness))
    });
    handoffs.reduce(|best, next| if next.2 > best.2 { next } else { best })
}
