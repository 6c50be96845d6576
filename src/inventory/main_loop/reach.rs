//! Follows calls through the index, to learn what some code leads to.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Site;
use super::links::Links;
use super::patterns::{self, ROLES, Role};
use super::shortlist::Function;
use crate::analysis::Analysis;
use crate::index::{Expr, Index, Kind, Slot, Symbol};
use crate::inventory::model_calls::ModelCalls;

/// How many calls away a model call or a dispatch may be.
pub const DEPTH: u8 = 3;
/// What is left of evidence behind a whole cycle: the caller only wraps the loop.
const PER_CYCLE: f32 = 0.45;
/// A method that is handed to another, as in `to_thread(client.generate)`, may be a mere field.
const METHOD_VALUE_FACTOR: f32 = 0.8;

#[derive(Clone, Copy, Default)]
pub struct Evidence<'i> {
    /// From 0, for none, to 1.
    pub strength: f32,
    pub at: Option<Expr<'i>>,
    /// The call by which the code in question leads there.
    pub through: Option<Expr<'i>>,
    /// Whether a whole cycle lies on the way.
    pub is_wrapped: bool,
}

/// The best evidence of each role.
#[derive(Clone, Copy, Default)]
pub struct Reach<'i>([Evidence<'i>; ROLES]);

impl<'i> Reach<'i> {
    pub fn get(&self, role: Role) -> Evidence<'i> {
        self.0[role as usize]
    }

    pub fn strength(&self, role: Role) -> f32 {
        self.get(role).strength
    }

    /// How surely there is both a model call and a dispatch.
    pub fn turn(&self) -> f32 {
        (self.strength(Role::Model) * self.strength(Role::Dispatch)).sqrt()
    }

    pub fn offer(&mut self, role: usize, evidence: Evidence<'i>) {
        if evidence.strength > self.0[role].strength {
            self.0[role] = evidence;
        }
    }
}

pub type Memo<K, V> = RefCell<FxHashMap<K, V>>;

pub struct Program<'i> {
    pub analysis: &'i Analysis<'i>,
    pub index: &'i Index<'i>,
    pub model_calls: ModelCalls<'i>,
    pub links: Links<'i>,
    roles: Memo<Expr<'i>, Rc<[(Role, f32)]>>,
    reaches: Memo<(Expr<'i>, u8), Reach<'i>>,
    shortlisted: RefCell<FxHashSet<Expr<'i>>>,
}

impl<'i> Program<'i> {
    pub fn new(analysis: &'i Analysis<'i>, index: &'i Index<'i>) -> Self {
        let model_calls = ModelCalls::new(analysis, index);
        let (links, roles, reaches, shortlisted) = Default::default();
        Self { analysis, index, model_calls, links, roles, reaches, shortlisted }
    }

    /// Each with its body.
    pub fn lower(&self, functions: Vec<Function<'i>>) -> Vec<(Function<'i>, Expr<'i>)> {
        self.links.files.borrow_mut().extend(functions.iter().map(|it| it.at));
        self.index.lower(functions.iter().map(|it| it.at));
        let lowered = functions.into_iter().filter_map(|it| Some((it, it.body(self)?)));
        lowered.inspect(|it| _ = self.shortlisted.borrow_mut().insert(it.1)).collect()
    }

    pub fn function_of(&self, symbol: Symbol) -> Function<'i> {
        Function::at(self.analysis, symbol.file(), self.index.definition(symbol).line)
    }

    pub fn site(&self, expr: Expr<'_>) -> Site {
        let callee = expr.get(Slot::Callee).unwrap_or(expr);
        let name = match (callee.kind(), expr.get(Slot::Subject)) {
            (Kind::Loop, Some(items)) => {
                let path = items.descendants().map(Expr::path).find(|it| !it.is_empty());
                format!("for .. in {}", path.unwrap_or_default())
            }
            (Kind::Text, _) => expr.text().to_owned(),
            (Kind::Index, _) => format!("{}[..]", expr.name()),
            _ => expr.path().trim_start_matches('.').to_owned(),
        };
        Site { path: self.index.path(expr.file()).to_owned(), line: expr.line(), name }
    }

    /// What an expression does itself.
    pub fn roles(&self, expr: Expr<'i>) -> Rc<[(Role, f32)]> {
        remembered(&self.roles, expr, || {
            let mut roles = match expr.kind() {
                Kind::Loop => patterns::of_head(expr),
                Kind::Call | Kind::Member => patterns::of_call(expr),
                _ => Vec::new(),
            };
            if let Some(call) = self.model_calls.at(expr) {
                roles.push((Role::Model, 1.0));
                roles.extend(call.runs_cycle.then_some((Role::Handoff, 1.0)));
            } else if !roles.is_empty() && self.builds_a_value(expr) {
                roles.retain(|it| !it.0.is_half_a_turn());
            }
            if expr.is(Kind::Member) {
                roles.retain(|it| it.0.is_half_a_turn() && it.1 > 0.6);
                roles.iter_mut().for_each(|it| it.1 *= METHOD_VALUE_FACTOR);
            }
            roles.into()
        })
    }

    /// A constructor, a variant or a field neither asks a model nor runs a tool, whatever its name.
    fn builds_a_value(&self, call: Expr<'_>) -> bool {
        let mut same = self.index.named(call.name()).map(|it| self.index.definition(it).kind);
        (call.is(Kind::Member) || call.name().starts_with(char::is_uppercase))
            && match same.next() {
                Some(first) => first != Kind::Function && same.all(|it| it != Kind::Function),
                None => call.is(Kind::Call) && call.receiver().is_none(),
            }
    }

    /// What the code does, itself or through `depth` calls.
    pub fn reach(&self, code: Expr<'i>, depth: u8) -> Reach<'i> {
        let mut reach = Reach::default();
        for expr in code.descendants().filter(|&it| acts(it)) {
            let (at, through) = (Some(expr), Some(expr));
            for &(role, strength) in self.roles(expr).iter() {
                reach.offer(role as usize, Evidence { strength, at, through, is_wrapped: false });
            }
            let Some(rest) = depth.checked_sub(1) else { continue };
            let callees = self.callees(expr, depth == DEPTH);
            for &(callee, share) in callees.iter().filter(|it| !it.0.contains(code)) {
                for (role, it) in self.reach_of_callee(callee, rest).0.into_iter().enumerate() {
                    reach.offer(role, Evidence { strength: it.strength * share, through, ..it });
                }
            }
        }
        reach
    }

    fn reach_of_callee(&self, callee: Expr<'i>, depth: u8) -> Reach<'i> {
        // All that is known of a shortlisted function passes up to its callers, however far.
        let depth = if self.shortlisted.borrow().contains(&callee) { DEPTH } else { depth };
        remembered(&self.reaches, (callee, depth), || {
            // A call that leads back here adds nothing.
            self.reaches.borrow_mut().insert((callee, depth), Reach::default());
            let mut reach = self.reach(callee, depth);
            let mut loops = callee.descendants().filter(|it| it.is(Kind::Loop));
            let is_cycle = |it| self.cycles(it) == 1.0 && self.reach(it, depth).turn() > 0.5;
            if reach.turn() > 0.5 && loops.any(is_cycle) {
                for it in &mut reach.0 {
                    (it.strength, it.is_wrapped) = (it.strength * PER_CYCLE, true);
                }
            }
            reach
        })
    }

    /// How likely a loop is to be a cycle of turns, given that it holds a turn.
    pub fn cycles(&self, statement: Expr<'i>) -> f32 {
        let by_head = self.roles(statement).iter().find(|it| it.0 == Role::Cycle).map(|it| it.1);
        // An endless loop that counts attempts, and knows nothing of tools or turns, only retries.
        let retries = || {
            let [retries, calls, steps] =
                mentions(statement, [Role::Retry, Role::ToolCall, Role::Steps]);
            retries * 25 > statement.end_line() - statement.line()
                && calls + steps == 0
                && self.reach(statement, 0).strength(Role::Dispatch) == 0.0
        };
        by_head.map_or(0.0, |it| if it == 1.0 && retries() { 0.55 } else { it })
    }
}

/// A call, a loop, an address, or a method that is passed on.
pub fn acts(expr: Expr<'_>) -> bool {
    match expr.kind() {
        Kind::Call => expr.slot() != Slot::Pattern,
        Kind::Loop => true,
        Kind::Text => expr.slot() != Slot::Doc && expr.text().contains('/'),
        Kind::Member => expr.slot() == Slot::Argument,
        _ => false,
    }
}

/// How many names and one-word strings of the code speak of each topic.
pub fn mentions<const N: usize>(code: Expr<'_>, topics: [Role; N]) -> [u32; N] {
    let (mut counts, mut known) = ([0; N], FxHashMap::default());
    for name in code.descendants().map(Expr::text).filter(|it| it.len() > 4 && !it.contains(' ')) {
        for (role, _) in known.entry(name).or_insert_with(|| patterns::of_name(name)).iter() {
            topics.iter().zip(&mut counts).for_each(|(it, count)| *count += u32::from(it == role));
        }
    }
    counts
}

pub fn remembered<K: Eq + Hash, V: Clone>(
    memo: &Memo<K, V>,
    key: K,
    work: impl FnOnce() -> V,
) -> V {
    if let Some(value) = memo.borrow().get(&key) {
        return value.clone();
    }
    let value = work();
    memo.borrow_mut().insert(key, value.clone());
    value
}
