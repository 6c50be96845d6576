//! Gathers the strings that go into a prompt, each with its chance of being sent in a fresh install.
//!
//! The evaluator decides conditions and finds fields. Which strings take part is read from the
//! references alone, so a way of joining them that it does not know loses none.

mod branches;
mod references;

use rustc_hash::FxHashMap;

use super::passage::Passage;
use super::route::Root;
use super::{Passages, Tree, files, literal};
use crate::index::{Evaluator, Expr, Kind, Slot, Symbol, Term, Truth};

/// Of a branch whose condition is not known: one such condition leaves a string in, and two do not.
const LIKELY: f32 = 0.7;
/// A string with at least this chance counts as sent to the model.
pub const SENDING_THRESHOLD: f32 = 0.5;
/// Below this chance nothing is followed.
const NEGLIGIBLE: f32 = 0.1;
/// For one prompt. The largest that were seen take a tenth of each.
const MOST_STEPS: u32 = 200_000;
const MOST_CONDITIONS: u32 = 2_000;
const DEEPEST: u32 = 300;
/// For one condition. What a fresh install decides lies a few steps away.
const FUEL: u32 = 150;

#[derive(Default)]
pub struct Assembly<'i> {
    /// In the order met.
    pub strings: Vec<(Expr<'i>, f32)>,
    /// Whether the conditions between the root and the leading text hold.
    pub leads: Option<Truth>,
}

impl<'i> Assembly<'i> {
    /// What `root` comes to when it takes the way to `head`.
    pub fn of(
        tree: Tree<'i>,
        passages: &Passages<'i>,
        head: &Passage<'i>,
        root: &Root<'i>,
    ) -> Self {
        let evaluator = tree.index.evaluator().with_fuel(FUEL);
        let (seen, found, spent) = Default::default();
        let mut walk =
            Walk { tree, evaluator, passages, head, trail: &root.trail, seen, found, spent };
        walk.definition(&root.expr.into(), root.call.map(Term::from).as_ref(), 1.0);
        // `prompt = a; prompt += b`
        if root.expr.is(Kind::Variable)
            && let Some(function) = root.expr.enclosing(Kind::Function)
        {
            let changes = function.find(root.expr.text()).filter_map(|it| match it.slot() {
                Slot::Target => it.parent(),
                Slot::Object => it.enclosing(Kind::Call),
                _ => Some(it).filter(|it| it.is(Kind::Variable)),
            });
            for change in changes.filter(|&it| it > root.expr) {
                let when = walk.evaluator.guarded(change.into(), function).when;
                walk.walk(&change.into(), [0.0, LIKELY, 1.0][when as usize]);
            }
        }
        walk.walk(&head.scope.into(), 1.0);
        let is_built = head.scope.is(Kind::Function);
        head.literals
            .iter()
            .take(if is_built { 1 } else { usize::MAX })
            .for_each(|&it| walk.walk(&it.into(), 1.0));
        passages.beside(head).for_each(|it| walk.walk(&it.scope.into(), 1.0));
        let Walk { mut found, seen, .. } = walk;
        found.strings.iter_mut().for_each(|it| it.1 = seen[&it.0]);
        found
    }

    pub fn sent(&self) -> impl Iterator<Item = Expr<'i>> {
        self.strings.iter().filter(|it| it.1 >= SENDING_THRESHOLD).map(|it| it.0)
    }

    pub fn bytes(&self) -> usize {
        self.sent().map(|it| literal::spelled(it).len()).sum()
    }
}

#[derive(Default)]
struct Spent {
    steps: u32,
    conditions: u32,
    depth: u32,
    loops: u32,
}

struct Walk<'w, 'i> {
    tree: Tree<'i>,
    evaluator: Evaluator<'i>,
    passages: &'w Passages<'i>,
    head: &'w Passage<'i>,
    trail: &'w [Symbol],
    /// The best chance with which each string and definition was met.
    seen: FxHashMap<Expr<'i>, f32>,
    found: Assembly<'i>,
    spent: Spent,
}

impl<'i> Walk<'_, 'i> {
    fn walk(&mut self, term: &Term<'i>, chance: f32) {
        self.spent.steps += 1;
        if chance >= NEGLIGIBLE && self.spent.steps < MOST_STEPS && self.spent.depth < DEEPEST {
            self.spent.depth += 1;
            self.visit(term, chance);
            self.spent.depth -= 1;
        }
    }

    fn visit(&mut self, term: &Term<'i>, chance: f32) {
        let expr = term.expr;
        let is_literal = literal::is_literal(expr);
        if is_literal || expr.kind().is_definition() {
            let before = self.seen.get(&expr).copied();
            if before >= Some(chance)
                || self.passages.of_literal(expr).is_some_and(|it| self.is_foreign(it, expr))
            {
                return;
            }
            self.seen.insert(expr, chance);
            self.found.strings.extend((is_literal && before.is_none()).then_some((expr, chance)));
        }
        match (expr.kind(), expr.text()) {
            _ if literal::is_shown(expr) => {}
            (Kind::Text, _) if literal::is_file(expr) => {
                files::included(self.tree, expr).into_iter().for_each(|it| self.file(it, chance));
            }
            (Kind::Text, name) if !is_literal => {
                let named =
                    self.passages.file_called(self.tree, name, self.tree.index.path(expr.file()));
                named.into_iter().for_each(|it| self.file(it, chance));
            }
            (Kind::Name | Kind::Member, _) => self.reference(term, None, chance),
            (Kind::Call, _) => self.call(term, chance),
            (Kind::Index, _) if expr.slot() != Slot::Callee => match term.get(Slot::Object) {
                Some(table) if self.is_followed(table.expr) => {
                    let entry = self.evaluator.values(term).into_iter().find(|it| it.expr != expr);
                    entry.into_iter().for_each(|it| self.walk(&it, chance));
                }
                _ => {}
            },
            (Kind::Block, _) => self.block(term, chance),
            (Kind::If, _) => _ = self.branch(term, chance),
            (Kind::Match, _) => self.cases(term, chance),
            (Kind::Binary, "&&") => {
                let (condition, then) = (term.get(Slot::Left), term.get(Slot::Right));
                let [of_then, _] = self.chances(condition, then.as_ref().map(|it| it.expr), None);
                then.into_iter().for_each(|it| self.walk(&it, chance * of_then));
            }
            (Kind::Try, _) => self.slots(term, &[Slot::Then], chance),
            (Kind::Loop, _) => {
                self.spent.loops += 1;
                self.slots(term, &[Slot::Subject, Slot::Body], chance);
                self.spent.loops -= 1;
            }
            (Kind::Function, _) => self.slots(term, &[Slot::Body], chance),
            (Kind::Record, _) => self.slots(term, &[Slot::Type, Slot::Item], chance),
            (Kind::Module, _) => self.file(expr.file(), chance),
            (kind, _) if kind.is_type() => {}
            _ => self.slots(
                term,
                &[Slot::Value, Slot::Item, Slot::Left, Slot::Right, Slot::Object],
                chance,
            ),
        }
    }

    fn slots(&mut self, term: &Term<'i>, slots: &[Slot], chance: f32) {
        for child in term.expr.children().filter(|it| slots.contains(&it.slot())) {
            self.walk(&term.at(child), chance);
        }
    }

    fn file(&mut self, file: usize, chance: f32) {
        let whole = self.tree.index.code(file).get(Slot::Value).filter(|it| it.is(Kind::Text));
        whole.into_iter().for_each(|it| self.walk(&it.into(), chance));
    }
}

/// A local that is given its value once is read where it is used, under the conditions there.
fn is_deferred(local: Expr<'_>) -> bool {
    let declared =
        || local.enclosing(Kind::Function).into_iter().flat_map(|it| it.find(local.text()));
    match local.kind() {
        Kind::Variable => {
            local.slot() != Slot::Parameter
                && declared().take(64).filter(|it| it.is(Kind::Variable)).count() == 1
        }
        kind => kind == Kind::Function && !local.text().is_empty(),
    }
}
