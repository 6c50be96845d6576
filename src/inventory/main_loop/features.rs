//! What speaks for or against a cycle being the main one. `model/loops.txt` weighs it.

use super::Shape;
use super::cycle::{self, Cycle};
use super::patterns::{List, Name, Role};
use super::reach::{self, Program};
use super::shortlist::Function;
use crate::base::label::Label;
use crate::base::paths;
use crate::index::{Symbol, name_id};
use crate::inventory::scorer::Features;

/// Below this fit, a function has too little of a turn to be called a loop.
const LEAST_FIT: f32 = 0.08;
/// How many definitions are visited on the way up to an entry point.
const MOST_USERS: usize = 40;

pub fn of<'i>(program: &Program<'i>, function: Function<'i>, cycle: &Cycle<'i>) -> Features {
    let mut features = Features::default();
    of_cycle(program, cycle, &mut features);
    of_place(program, function, &mut features);
    if cycle.fit >= LEAST_FIT {
        of_users(program, function, &mut features);
    }
    features
}

fn of_cycle<'i>(program: &Program<'i>, cycle: &Cycle<'i>, features: &mut Features) {
    let [model, dispatch] = [Role::Model, Role::Dispatch].map(|it| cycle.reach.get(it));
    let [calls, steps] = reach::mentions(cycle.code, [Role::ToolCall, Role::Steps]);
    let own = program.reach(cycle.code, 0);
    features.set("no_turn", cycle.fit < LEAST_FIT);
    features.set("cycle", cycle.fit);
    features.set("model", model.strength);
    features.set("dispatch", dispatch.strength);
    features.set("joins", f32::from(model.through != dispatch.through) * cycle.reach.turn());
    features.set("wraps", model.is_wrapped || dispatch.is_wrapped);
    features.set("one_turn", cycle.shape == Shape::Turn);
    features.set("recursion", cycle.shape == Shape::Recursion);
    features.set("library", cycle.shape == Shape::Library);
    features.set("known_runner", own.strength(Role::Handoff) == 1.0);
    features.set("feeds_back", cycle.reach.strength(Role::Feedback));
    features.set("reads_calls", calls > 0);
    features.set("stops", steps > 0);
    features.set("counts_turns", cycle::counts_turns(cycle.code));
    features.set("waits", own.strength(Role::Input));
    features.set(
        "cycle_length",
        libm::logf((cycle.code.end_line() - cycle.code.line()).clamp(1, 400) as f32) / 3.0,
    );
}

fn of_place(program: &Program<'_>, function: Function<'_>, features: &mut Features) {
    let Function { file, unit, verdict, .. } = function;
    let (index, name) = (program.index, Name::of([unit.name.as_str()]));
    let symbol = index.symbol_at(function.at, unit.line);
    let (owner, place) = (index.owner(symbol), program.place(symbol));
    let folder = Name::of([paths::folder(&file.path)]);
    let bases = owner.map(|it| index.lineage(it)).unwrap_or_default();
    let is_written = |it: &Symbol| index.definition(*it).end > index.definition(*it).line + 10;
    let inherited =
        |&base: &Symbol| index.own_member(base, name_id(&unit.name)).iter().any(is_written);
    features.set("label_loop", verdict.probability(Label::Loop).sqrt());
    features.set("label_dev", verdict.probability(Label::Dev));
    features.set("label_orchestration", verdict.probability(Label::Orchestration));
    features.set("label_tools", verdict.probability(Label::Tools));
    features.set("label_llm", verdict.probability(Label::Llm));
    features.set("length", libm::logf(unit.code.clamp(1, 400) as f32) / 3.0);
    features.set("duties", List::named("DUTIES").count_in(unit).min(10) as f32 / 5.0);
    features.set("loop_name", name.has_word_of("LOOP_NAMES"));
    features.set("run_name", name.has_word_of("RUN_NAMES"));
    features.set("wrapper_name", name.has_word_of("WRAPPERS"));
    features.set("central_file", place.has_word_of("CENTRAL"));
    features.set("central_folder", folder.has_word_of("CENTRAL"));
    features.set("side_name", name.has_word_of("SIDE_JOBS") || place.has_word_of("SIDE_JOBS"));
    features.set("side_folder", folder.has_word_of("SIDE_JOBS"));
    features.set("other_folder", folder.has_word_of("OTHER_PARTS"));
    features.set("variant", bases.iter().skip(1).any(inherited));
    features.set("base_class", owner.is_some_and(|it| !index.subtypes(it).is_empty()));
}

/// Goes up from the function and its type, through their users, towards an entry point.
fn of_users<'i>(program: &Program<'i>, function: Function<'i>, features: &mut Features) {
    let index = program.index;
    let start = index.symbol_at(function.at, function.unit.line);
    let is_side = |symbol: Symbol| {
        let user = program.function_of(symbol);
        let by_label =
            matches!(user.verdict.label, Label::Tools | Label::Orchestration | Label::Dev);
        Name::of([user.unit.name.as_str(), &user.file.path]).has_word_of("SIDE_JOBS")
            || by_label && user.unit.name != "main"
    };
    let is_entry = |&symbol: &Symbol| {
        index.definition(symbol).name == "main"
            || symbol.is_file()
            || program.function_of(symbol).verdict.label == Label::Interface
    };
    let (mut seen, mut next) = (vec![start], 0);
    let (mut side, mut outside) = (0_u16, Vec::new());
    while let Some(&symbol) = seen.get(next).filter(|_| next < MOST_USERS) {
        let owner = index.owner(symbol).filter(|_| symbol.file() == start.file());
        for user in program.users(symbol).iter().copied().chain(owner) {
            let leaves_file = symbol.file() == start.file() && user.file() != start.file();
            if leaves_file && !outside.contains(&user.file()) {
                outside.push(user.file());
                side += u16::from(is_side(user));
            }
            if !seen.contains(&user)
                && seen.len() < 10 * MOST_USERS
                && (user.file() == start.file() || !is_side(user))
            {
                seen.push(user);
            }
        }
        next += 1;
    }
    let from_entry = seen.iter().any(is_entry);
    features.set("from_entry", from_entry);
    features.set("unused", outside.is_empty() && !from_entry);
    features.set("side_users", f32::from(side) / outside.len().max(1) as f32);
    features.set("users", libm::logf(1.0 + outside.len().min(20) as f32) / 2.0);
}
