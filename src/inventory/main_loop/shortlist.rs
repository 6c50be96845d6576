//! Picks the functions that are worth lowering, from facts that are already at hand.

use rustc_hash::FxHashSet;

use super::patterns::List;
use super::reach::Program;
use crate::analysis::{Analysis, File};
use crate::base::label::Label;
use crate::classify::Verdict;
use crate::index::{Expr, Kind, Slot};
use crate::syntax::{Unit, UnitKind};

/// Taken by their label, and as many again by their words alone, so that a wrong label hides no loop.
const PER_ROUND: usize = 20;
/// The weight of the label `loop` in each of those two rounds.
const LABEL_WEIGHTS: [f32; 2] = [8.0, 1.0];
/// What a word of each list in `queries/loops.toml` adds to a function's promise.
const TOPIC_WEIGHTS: [(f32, &str); 7] = [
    (1.5, "TOOL_CALL"),
    (1.0, "DISPATCH"),
    (1.0, "MODEL"),
    (0.7, "STEPS"),
    (0.7, "TURN"),
    (0.5, "HISTORY"),
    (0.5, "CENTRAL"),
];
const CYCLE_BONUS: f32 = 1.5;
const MODEL_CALL_BONUS: f32 = 1.5;
const DEV_PENALTY: f32 = 2.0;
/// On the logarithm of the code lines, of which only so many count.
const SIZE_WEIGHT: f32 = 0.3;
const MOST_COUNTED_LINES: u32 = 300;

/// In a tree of more functions, a short one that is unlikely to be the loop is not scored.
const LARGE_TREE: usize = 1_000;
const SHORT_FUNCTION: u32 = 40;
const LOOP_THRESHOLD: f32 = 0.02;

/// In a function's relevance: the weight of the labels `llm` and `tools`, what each topic that it
/// mentions adds to that weight, and what such a topic adds by itself.
const NEAR_LABEL_WEIGHT: f32 = 0.1;
const NEAR_LABEL_BONUS: f32 = 0.2;
const TOPIC_BONUS: f32 = 0.08;

/// A labelled definition, or a statement outside every function.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    /// The number of its file.
    pub at: usize,
    pub file: &'a File,
    pub unit: &'a Unit,
    pub verdict: &'a Verdict,
}

impl PartialEq for Function<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.unit, other.unit)
    }
}

impl<'a> Function<'a> {
    pub fn at(analysis: &'a Analysis<'_>, at: usize, line: u32) -> Self {
        let file = &analysis.files[at];
        let unit = file.unit_at(line);
        Self { at, file, unit: &file.facts.units[unit], verdict: &file.verdicts[unit] }
    }

    /// Every one of the product that can hold statements.
    pub fn all(analysis: &'a Analysis<'_>) -> impl Iterator<Item = Self> {
        let files = analysis.files.iter().enumerate().filter(|it| it.1.facts.not_parsed.is_none());
        let all = files.flat_map(|(at, file)| {
            file.units().map(move |(unit, verdict)| Self { at, file, unit, verdict })
        });
        all.filter(|it| {
            let is_declaration = matches!(it.unit.kind, UnitKind::Container | UnitKind::Type);
            it.may_be_product() && !is_declaration
        })
    }

    pub fn runs(self) -> bool {
        self.unit.kind == UnitKind::Function
    }

    /// A harness of one script can look like a tool for developers.
    pub fn may_be_product(self) -> bool {
        self.verdict.label.is_product() || self.verdict.probabilities.is_some()
    }

    pub fn mentions(self, list: &str) -> bool {
        List::named(list).is_in(self.unit)
    }

    /// Roughly, how likely it is to be part of a turn.
    pub fn relevance(self) -> f32 {
        let [in_loop, llm, tools] =
            [Label::Loop, Label::Llm, Label::Tools].map(|it| self.verdict.probability(it));
        let words =
            ["TOOL_CALL", "DISPATCH", "HISTORY"].into_iter().filter(|it| self.mentions(it)).count()
                as f32;
        f32::from(self.may_be_product())
            * (in_loop
                + (llm + tools) * (NEAR_LABEL_WEIGHT + NEAR_LABEL_BONUS * words)
                + TOPIC_BONUS * words)
    }

    pub fn body<'i>(self, program: &Program<'i>) -> Option<Expr<'i>> {
        let index = program.index;
        if self.unit.kind == UnitKind::File {
            // A script can start its agent in a line that no definition holds.
            let mut loose =
                index.code(self.at).children().filter(|it| self.file.unit_at(it.line()) == 0);
            return loose
                .find(|it| it.descendants().any(|it| program.model_calls.at(it).is_some()));
        }
        let around = index.expr(index.symbol_at(self.at, self.unit.line));
        around.descendants().find(|it| {
            let is_prefix = matches!(it.slot(), Slot::Doc | Slot::Decorator);
            it.line() >= self.unit.start
                && it.end_line() == self.unit.end
                && !it.is(Kind::Module)
                && !is_prefix
        })
    }

    fn has_cycle(self) -> bool {
        self.unit.signals.iter().any(|signal| signal.ends_with("cycle"))
    }

    /// How much its words and its shape are those of a loop.
    pub fn promise(self) -> f32 {
        TOPIC_WEIGHTS.iter().filter(|it| self.mentions(it.1)).map(|it| it.0).sum::<f32>()
            + CYCLE_BONUS * f32::from(self.has_cycle())
            + SIZE_WEIGHT * libm::logf(self.unit.code.clamp(1, MOST_COUNTED_LINES) as f32)
    }
}

pub fn of<'i>(program: &Program<'i>) -> Vec<Function<'i>> {
    let holders = program.model_calls.holders();
    let files: FxHashSet<_> = holders.iter().map(|it| it.file()).collect();
    let all: Vec<_> = Function::all(program.analysis).collect();
    let is_large_tree = all.len() > LARGE_TREE;
    let promising = all.into_iter().filter_map(|it| {
        let in_loop = it.verdict.probability(Label::Loop);
        let calls_model = files.contains(&it.at)
            && holders.contains(&program.index.symbol_at(it.at, it.unit.line));
        let is_plain = in_loop < LOOP_THRESHOLD && it.unit.code < SHORT_FUNCTION && is_large_tree
            || !it.runs();
        (calls_model || it.has_cycle() || !is_plain)
            .then(|| (it.promise() + MODEL_CALL_BONUS * f32::from(calls_model), in_loop, it))
    });
    let (mut promising, mut chosen): (Vec<_>, _) = (promising.collect(), Vec::new());
    for label_weight in LABEL_WEIGHTS {
        let score = |it: &(f32, f32, Function<'_>)| {
            it.0 + label_weight * it.1.sqrt() - DEV_PENALTY * it.2.verdict.probability(Label::Dev)
        };
        promising.sort_by(|a, b| score(b).total_cmp(&score(a)));
        chosen.extend(promising.drain(..PER_ROUND.min(promising.len())).map(|it| it.2));
    }
    chosen
}
