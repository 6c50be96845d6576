//! Follows an expression through names, calls and branches to where its value is made.

use super::{Evaluator, Term, Truth};
use crate::base::paths;
use crate::index::expressions::assignments;
use crate::index::modules::ends_with;
use crate::index::{Builtin, Expr, Kind, Link, Slot, Symbol};

/// How a term bears on a value.
#[derive(Clone)]
pub enum Change<'i> {
    /// It is one of the things that the value may start as.
    Is,
    Push,
    Extend,
    /// Under this key.
    Insert(Term<'i>),
}

#[derive(Clone)]
pub struct Part<'i> {
    pub change: Change<'i>,
    pub term: Term<'i>,
}

impl<'i> Evaluator<'i> {
    pub(super) fn flow(&self, term: &Term<'i>) -> Vec<Part<'i>> {
        let parts = self.step(|| self.reduce(term)).flatten().filter(|parts| !parts.is_empty());
        parts.unwrap_or_else(|| vec![Part { change: Change::Is, term: term.clone() }])
    }

    pub(super) fn flow_all(&self, terms: impl IntoIterator<Item = Term<'i>>) -> Vec<Part<'i>> {
        let mut parts: Vec<_> = terms.into_iter().flat_map(|term| self.flow(&term)).collect();
        parts.sort_by_key(|part| {
            matches!(part.change, Change::Is) && part.term.when == Truth::False
        });
        parts
    }

    /// `None` for a term that goes no further.
    fn reduce(&self, term: &Term<'i>) -> Option<Vec<Part<'i>>> {
        let expr = term.expr;
        let next = match (expr.kind(), expr.text()) {
            (Kind::Name, _) if expr.is_self() => vec![self.this(term)?],
            (Kind::Name, _) => {
                let definitions = self.index.definitions(expr).into_iter();
                return Some(
                    definitions.flat_map(|it| self.variable(&term.at(it.0), expr)).collect(),
                );
            }
            (Kind::Variable | Kind::Field, _) => return Some(self.variable(term, expr)),
            (Kind::Member, _) => return self.member(term),
            (Kind::Index, _) if matches!(expr.slot(), Slot::Callee | Slot::Type) => {
                vec![term.get(Slot::Object)?]
            }
            (Kind::Index, _) => self.element(&term.get(Slot::Object)?, &term.get(Slot::Key)?),
            (Kind::Call, _) => self.call(term)?,
            (Kind::Block, _) | (Kind::Unary, "&" | "*") => vec![term.get(Slot::Value)?],
            (Kind::If, _) => {
                let truth = self.truth(term.get(Slot::Condition)?);
                let then = term.get(Slot::Then).map(|it| it.given(truth));
                then.into_iter().chain(term.get(Slot::Else).map(|it| it.given(!truth))).collect()
            }
            (Kind::Match, _) => {
                let cases = expr.all(Slot::Item).filter_map(|case| case.all(Slot::Body).last());
                cases.map(|body| self.guarded(term.at(body), expr)).collect()
            }
            (Kind::Binary, "&&") => {
                let right = term.get(Slot::Right)?;
                vec![right.given(self.truth(term.get(Slot::Left)?))]
            }
            (Kind::Binary, "||" | "??") => {
                self.or_else(term.get(Slot::Left)?, term.get(Slot::Right)?)
            }
            _ => return None,
        };
        Some(self.flow_all(next))
    }

    pub(super) fn this(&self, term: &Term<'i>) -> Option<Term<'i>> {
        let bound =
            term.frames().find_map(|frame| frame.this.clone()).map(|it| it.given(term.when));
        let class = || self.index.type_of(term.expr).map(|it| term.at(self.index.expr(it)));
        bound.or_else(class)
    }

    /// A setting that is not known to be set is taken to be unset.
    fn or_else(&self, first: Term<'i>, fallback: Term<'i>) -> Vec<Term<'i>> {
        let mut known = self.values(&first);
        known.retain(|it| {
            !matches!(
                it.expr.kind(),
                Kind::Null | Kind::Name | Kind::Member | Kind::Variable | Kind::Field | Kind::Index
            )
        });
        known.retain(|it| {
            !matches!(Builtin::of(it.expr), Some((Builtin::Environment | Builtin::Get, _)))
        });
        let is_sure = known.iter().any(|it| it.when == first.when && !it.expr.is(Kind::Call));
        match (is_sure, known.is_empty()) {
            (true, _)
                if first.expr.parent().is_some_and(|it| it.text() == "||")
                    && self.truth(&first) == Truth::False =>
            {
                vec![fallback]
            }
            (true, _) => vec![first, fallback.given(Truth::False)],
            (_, true) => vec![fallback],
            _ => vec![fallback, first.given(Truth::Unknown)],
        }
    }

    fn member(&self, term: &Term<'i>) -> Option<Vec<Part<'i>>> {
        let (expr, object) = (term.expr, term.get(Slot::Object)?);
        let is_own = object.expr.is_self();
        let has_instance = term.frames().any(|frame| frame.this.is_some());
        let linked = self.index.linked_targets(expr);
        let is_free = |it: &(Symbol, Link)| !self.index.is_member(it.0);
        if linked.iter().any(is_free) {
            return Some(self.flow_all(linked.iter().map(|it| term.at(self.index.expr(it.0)))));
        }
        let mut found = self.field(&object, expr.text());
        if found.is_empty() && is_own && !has_instance {
            found.extend(
                assignments(expr).filter_map(|it| it.get(Slot::Value)).map(|it| term.at(it)),
            );
        }
        if found.is_empty() && self.index.library(expr).is_none() {
            // A Rust variant's `.value` and the like are no members of the tree.
            if matches!(expr.text(), "value" | "name")
                && self.value(&object).is_some_and(|it| it.expr.is(Kind::Text))
            {
                return Some(self.flow(&object));
            }
            let definitions = self.index.definitions(expr);
            let is_sure =
                definitions.len() == 1 || definitions.iter().all(|it| it.1 != Link::ByName);
            let callable = definitions.iter().filter(|it| {
                is_sure
                    && (it.1 != Link::ByName
                        || it.0.is(Kind::Function) == (expr.slot() == Slot::Callee))
            });
            found.extend(callable.map(|it| {
                term.at(it.0).within(
                    Vec::new(),
                    self.value(&object)
                        .filter(|it| matches!(it.expr.kind(), Kind::Record | Kind::Call)),
                )
            }));
        }
        let mut parts =
            self.flow_all(found.into_iter().flat_map(|it| self.unwrap_getter(it, expr)));
        if let Some(class) = expr.ancestors().find(|it| it.kind().is_type()).filter(|_| is_own) {
            let uses = class
                .find(expr.text())
                .filter(|it| it.get(Slot::Object).is_some_and(Expr::is_self));
            let changes = uses.flat_map(|it| self.changes(&term.at(it), class));
            parts.extend(changes.filter(|part| !matches!(part.change, Change::Is)));
        }
        Some(parts)
    }

    fn unwrap_getter(&self, found: Term<'i>, member: Expr<'i>) -> Vec<Term<'i>> {
        let is_property = found.expr.all(Slot::Decorator).any(|it| it.name().ends_with("property"));
        if is_property && member.slot() != Slot::Callee {
            self.results(&found, None)
        } else {
            vec![found]
        }
    }

    /// `object[key]`. With a key that is not known, any entry.
    pub(super) fn element(&self, object: &Term<'i>, key: &Term<'i>) -> Vec<Term<'i>> {
        match (self.number(key), self.string(key)) {
            (Some(at), _) => Vec::from_iter(self.items(object).into_iter().nth(at as usize)),
            (_, Some(name)) => self.field(object, &name),
            _ => self
                .entries(object)
                .into_iter()
                .map(|entry| entry.1.given(Truth::Unknown))
                .collect(),
        }
    }

    fn call(&self, term: &Term<'i>) -> Option<Vec<Term<'i>>> {
        let expr = term.expr;
        let Some((builtin, subject)) = self.builtin(expr) else {
            let callees = self.values(term.get(Slot::Callee)?).into_iter();
            let functions = callees.filter(|callee| callee.expr.is(Kind::Function));
            return Some(
                functions.flat_map(|function| self.results(&function, Some(term))).collect(),
            );
        };
        let mut operands = Builtin::operands(expr, subject).map(|it| term.at(it));
        let subject = subject.map(|it| term.at(it));
        let forced = |value: Term<'i>| match value.expr.kind() {
            Kind::Function => self.results(&value, None),
            _ => vec![value],
        };
        Some(match builtin {
            Builtin::Same => forced(subject?),
            Builtin::Environment => vec![operands.next()?],
            Builtin::Fallback => {
                self.or_else(subject?, forced(operands.next()?).into_iter().next()?)
            }
            Builtin::Default => match (expr.named("default"), expr.named("default_factory")) {
                (Some(value), _) => vec![term.at(value)],
                (_, Some(factory)) => forced(self.value(term.at(factory))?),
                _ => {
                    vec![operands.next().or(subject.filter(|it| it.expr.slot() == Slot::Argument))?]
                }
            },
            Builtin::Get => {
                let found = self.element(&subject?, &operands.next()?);
                if found.is_empty() { vec![operands.next()?] } else { found }
            }
            Builtin::Read => vec![term.at(self.index.code(self.file_named(&subject?)?))],
            _ => return None,
        })
    }

    /// What a call does, unless the tree defines what it calls.
    pub fn builtin(&self, call: Expr<'i>) -> Option<(Builtin, Option<Expr<'i>>)> {
        let is_local = || call.get(Slot::Callee).is_some_and(|it| self.index.local(it).is_some());
        let is_function = |it: &(Symbol, Link)| self.index.definition(it.0).kind != Kind::Field;
        Builtin::of(call)
            .filter(|_| !is_local() && !self.index.linked_targets(call).iter().any(is_function))
    }

    /// The file of the tree that a path means: beside the code or above it, or the only one that ends so.
    pub fn file_named(&self, path: &Term<'i>) -> Option<usize> {
        let text = self.text(path);
        let tail = text.pieces.rsplit(|piece| piece.is_hole).next()?;
        let from = self.index.path(tail.first()?.origin.file());
        let written: String =
            tail.iter().filter(|it| !it.is_alternative).map(|it| &*it.text).collect();
        let near =
            paths::ancestors(from).find_map(|it| self.index.file_at(&paths::join(it, &written)));
        near.or_else(|| {
            let ending = paths::join("", &written);
            (!paths::extension(&ending).is_empty() && !ending.contains(' ')).then_some(())?;
            let mut found =
                (0..self.index.files.len()).filter(|&it| ends_with(self.index.path(it), &ending));
            found.next().filter(|_| found.next().is_none())
        })
    }
}
