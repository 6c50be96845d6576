//! The way from a text to the model: the definitions that build on it, and the call that sends it.

use super::passage::{Passage, side_task};
use super::{Tree, literal};
use crate::base::label::Label;
use crate::index::{Expr, Kind, Link, Slot, Symbol, name_id};
use crate::inventory::knowledge::known;
use crate::syntax::word_lists::Words;

/// How many definitions are visited, and how many lie at most between a text and the model.
const MOST_STEPS: usize = 60;
const LONGEST_ROUTE: usize = 6;
/// A name that more definitions mention says nothing of who uses this one.
const MOST_MENTIONS: usize = 100;
/// How many users are lowered to look for the call.
const MOST_LOWERED: usize = 4;

/// An expression that a whole prompt is the value of.
#[derive(Clone)]
pub struct Root<'i> {
    pub expr: Expr<'i>,
    /// The definitions that lead from it down to the text.
    pub trail: Vec<Symbol>,
    /// For a function, the call that gives it its arguments.
    pub call: Option<Expr<'i>>,
}

impl<'i> Root<'i> {
    /// Of the first few calls of a function, the one that passes most is taken for the main agent's.
    pub fn new(tree: Tree<'i>, expr: Expr<'i>, trail: Vec<Symbol>) -> Self {
        let is_function = |it: &&Symbol| {
            tree.index.definition(**it).kind == Kind::Function && tree.index.expr(**it) == expr
        };
        let callers = trail.last().filter(is_function).into_iter().flat_map(|&it| users(tree, it));
        let sites =
            callers.take(MOST_LOWERED).flat_map(|it| tree.index.expr(it.1).find(expr.text()));
        let calls = sites.filter(|it| it.slot() == Slot::Callee).filter_map(Expr::parent);
        Self { expr, call: calls.max_by_key(|it| it.descendants().count()), trail }
    }
}

#[derive(Default)]
pub struct Route<'i> {
    /// Nearest first.
    pub builders: Vec<Vec<Symbol>>,
    pub sinks: Vec<Root<'i>>,
    pub is_near_loop: bool,
    pub has_users: bool,
    /// Some user is not named for a side task.
    pub has_general_user: bool,
    pub has_side_user: bool,
}

impl<'i> Route<'i> {
    pub fn of(tree: Tree<'i>, passage: &Passage<'i>) -> Self {
        let (index, mut route) = (tree.index, Self::default());
        route.sinks.extend(passage.sink.map(|expr| Root {
            expr,
            trail: passage.holders.clone(),
            call: None,
        }));
        // Each trail has whether all of it is about prompts.
        let mut trails: Vec<_> = passage.holders.iter().map(|&it| (vec![it], true)).collect();
        let (mut next, mut lowered) = (0, 0);
        while let Some((trail, builds)) = trails.get(next).filter(|_| next < MOST_STEPS).cloned() {
            next += 1;
            let symbol = trail[trail.len() - 1];
            route.has_users |= !is_rare(tree, symbol);
            route.is_near_loop |= tree.label(symbol) == Label::Loop;
            let builds = builds
                && (tree.is_about_prompts(symbol)
                    || trail.len() == 1 && index.definition(symbol).kind != Kind::Function);
            if builds && (trail.len() > 1 || symbol.file() != passage.file()) && !symbol.is_file() {
                route.builders.push(trail.clone());
            }
            for (used, user) in
                users(tree, symbol).into_iter().filter(|_| trail.len() < LONGEST_ROUTE)
            {
                let is_general = side_task(&Words::of(tree.name(user))).is_none();
                route.has_users = true;
                route.has_general_user |= is_general;
                route.has_side_user |= !is_general;
                if !is_general || trails.iter().any(|it| it.0.last() == Some(&user)) {
                    continue;
                }
                let longer = [&trail[..], &[user]].concat();
                if builds && lowered < MOST_LOWERED && tree.mentions(user, "sending") {
                    lowered += 1;
                    let sink = sink(tree, used, user);
                    route.sinks.extend(sink.map(|expr| Root {
                        expr,
                        trail: longer.clone(),
                        call: None,
                    }));
                }
                trails.push((longer, builds));
            }
        }
        route
    }
}

/// Where a user makes a system prompt of what it uses.
pub fn sink(tree: Tree<'_>, used: Symbol, user: Symbol) -> Option<Expr<'_>> {
    let sites = tree.index.names_of(used).flat_map(|name| tree.index.expr(user).find(name));
    sites.filter(|it| matches!(it.kind(), Kind::Name | Kind::Member)).find_map(literal::sink)
}

/// Each user of a definition, with what it uses: a section's text is used by way of its class.
pub fn users(tree: Tree<'_>, symbol: Symbol) -> Vec<(Symbol, Symbol)> {
    let index = tree.index;
    let class = index.owner(symbol).filter(|_| known("renderer").has_name(tree.name(symbol)));

    let of = |used: Symbol| {
        let is_sure = move |link: Link| {
            link != Link::ByName
                || tree.is_about_prompts(used)
                || index.named(tree.name(used)).count() == 1
        };
        let users = index.users(used).into_iter();
        users
            .filter(move |it| is_sure(it.1) && tree.label(it.0).is_product())
            .map(move |it| (used, it.0))
    };
    class.into_iter().chain([symbol]).filter(|&it| is_rare(tree, it)).flat_map(of).collect()
}

fn is_rare(tree: Tree<'_>, symbol: Symbol) -> bool {
    tree.index.mentioning(name_id(tree.name(symbol))).len() <= MOST_MENTIONS
}
