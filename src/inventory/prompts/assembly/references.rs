//! Which names are followed, and which texts belong to another prompt.

use super::{Walk, is_deferred};
use crate::base::paths;
use crate::index::{Builtin, Expr, Kind, Link, Slot, Symbol, Term};
use crate::inventory::knowledge::known;
use crate::inventory::prompts::passage::{Passage, side_task};
use crate::inventory::prompts::{files, literal};
use crate::syntax::word_lists::Words;

/// Side tasks that have a prompt of their own. The others are as often a section of the main one.
const SEPARATE_TASKS: [&str; 5] = ["compaction", "title", "review", "plan", "subagent"];

impl<'i> Walk<'_, 'i> {
    pub(super) fn call(&mut self, call: &Term<'i>, chance: f32) {
        let builtin = self.evaluator.builtin(call.expr).map(|it| it.0);
        let Some(callee) = call.get(Slot::Callee) else { return };
        let is_named = matches!(callee.expr.kind(), Kind::Name | Kind::Member);
        let is_defined = builtin.is_none() && is_named && !self.targets(callee.expr).is_empty();
        // A chain of builder calls, or a text that is trimmed or filled in.
        let receiver = call.expr.receiver().filter(|it| !is_defined || it.is(Kind::Call));
        receiver.into_iter().for_each(|it| self.walk(&call.at(it), chance));
        match (is_named, builtin) {
            (false, _) => self.walk(&callee, chance),
            (true, None) => self.reference(&callee, Some(call), chance),
            (true, Some(_)) => {}
        }
        // What `.expect(..)` and its kin are given is for people.
        if !matches!(Builtin::of(call.expr), Some((Builtin::Same, Some(it))) if it.slot() == Slot::Object)
        {
            let loops = u32::from(builtin == Some(Builtin::Map));
            self.spent.loops += loops;
            self.slots(call, &[Slot::Argument], chance);
            self.spent.loops -= loops;
        }
    }

    pub(super) fn reference(&mut self, term: &Term<'i>, call: Option<&Term<'i>>, chance: f32) {
        let (index, expr) = (self.tree.index, term.expr);
        if let Some(local) = index.local(expr) {
            return self.definition(
                &term.at(local),
                call,
                if is_deferred(local) { chance } else { 0.0 },
            );
        }
        let targets = self.targets(expr);
        for &target in &targets {
            let is_renderer = |it: &Symbol| known("renderer").has_name(self.tree.name(*it));
            let members: Vec<_> = match index.definition(target).kind.is_type() {
                true => {
                    let parts = index.extensions(target).iter().chain([&target]);
                    parts
                        .flat_map(|&it| index.children(it).chain([it]))
                        .filter(is_renderer)
                        .collect()
                }
                false => vec![target],
            };
            for member in members {
                self.definition(&index.expr(member).into(), call, chance);
                self.guidance(member, chance);
            }
        }
        let object = term.get(Slot::Object).filter(|_| targets.is_empty() && call.is_none());
        if let Some(object) =
            object.filter(|it| literal::is_about_prompts(expr.text()) || self.is_followed(it.expr))
        {
            let field = self.evaluator.field(object, expr.text()).into_iter().next();
            field.into_iter().for_each(|it| self.walk(&it, chance));
        }
    }

    pub(super) fn definition(&mut self, term: &Term<'i>, call: Option<&Term<'i>>, chance: f32) {
        let function = term.get(Slot::Value).unwrap_or_else(|| term.clone());
        match function.expr.is(Kind::Function) {
            true => self.walk(&self.evaluator.enter(&function, call), chance),
            false => self.walk(term, chance),
        }
    }

    /// A function that reads a file by a computed name, once for each tool, reads the tools' guidance.
    fn guidance(&mut self, function: Symbol, chance: f32) {
        let (file, lines) =
            (&self.tree.analysis.files[function.file()], self.tree.index.definition(function));
        let mut named = file.facts.named_files.iter().filter(|_| self.spent.loops > 0);
        if named.any(|it| it.path.starts_with("*.") && (lines.start..=lines.end).contains(&it.line))
        {
            let is_below = |it: &Passage<'_>| {
                self.tree.index.path(it.file()).starts_with(paths::folder(&file.path))
            };
            let texts = self
                .passages
                .all
                .iter()
                .filter(|it| it.is_computed && it.is_tool_text() && is_below(it));
            texts
                .map(Passage::file)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| self.file(it, chance));
        }
    }

    pub(super) fn is_followed(&self, name: Expr<'i>) -> bool {
        !name.is_self()
            && (self.tree.index.local(name).is_some_and(is_deferred)
                && literal::is_about_prompts(name.text())
                || !self.targets(name).is_empty())
    }

    /// The definitions that a name may mean, of those that can add to this prompt.
    pub(super) fn targets(&self, name: Expr<'i>) -> Vec<Symbol> {
        let (tree, index) = (self.tree, self.tree.index);
        let adds = |it: Symbol| {
            let is_text = it.is_file() && !tree.analysis.files[it.file()].language.is_code();
            let is_helper = it.file() == name.file() && !index.definition(it).kind.is_type();
            let words = Words::of(tree.name(it));
            let is_foreign = side_task(&words).is_some_and(|it| SEPARATE_TASKS.contains(&it))
                || known("model_family").is_in(&words) && !self.head.is_called("model_family")
                || self.passages.held_by(it).any(|it| self.is_rival(it) && it.literals.len() > 1);
            self.trail.contains(&it)
                || (is_text
                    || is_helper
                    || tree.is_about_prompts(it)
                    || self.passages.held_by(it).next().is_some())
                    && !is_foreign
                    && (is_text || tree.label(it).is_product())
        };
        // Resolving a member may lower other files, so its name must promise something.
        if name.is_self() || name.is(Kind::Member) && !index.named(name.text()).take(64).any(adds) {
            return Vec::new();
        }
        let mut targets = index.targets(name);
        let is_guess = targets.len() > 1 && targets[0].1 == Link::ByName;
        targets.retain(|it| adds(it.0) && (!is_guess || literal::is_about_prompts(name.text())));
        // In a loop, a method of many classes is called on each of them.
        // A constant that is set in each branch of an `if` has one value.
        if is_guess && self.spent.loops == 0 || !is_guess && targets.len() > 1 {
            let from = index.path(name.file());
            let best = targets.iter().max_by_key(|it| {
                (self.trail.contains(&it.0), files::nearness(from, index.path(it.0.file())))
            });
            targets = Vec::from_iter(best.copied());
        }
        targets.into_iter().map(|it| it.0).collect()
    }

    /// Another prompt in its own right.
    fn is_rival(&self, other: &Passage<'i>) -> bool {
        let introduces = |it: Expr<'i>| {
            self.passages
                .of_literal(it)
                .is_some_and(|it| it.voice.introduces && it.scope != other.scope)
        };
        other.voice.introduces
            && !self.head.text.contains(&other.text)
            && (self.head.voice.introduces || self.found.strings.iter().any(|it| introduces(it.0)))
    }

    pub(super) fn is_foreign(&self, other: &Passage<'i>, literal: Expr<'i>) -> bool {
        other.literals[0] != self.head.literals[0]
            && (other.is_description
                || literal == other.literals[0] && self.is_rival(other)
                || other.is_file()
                    && !other.is_tool_text()
                    && (other.named_task().is_some_and(|it| SEPARATE_TASKS.contains(&it))
                        || other.is_called("model_family")))
    }
}
