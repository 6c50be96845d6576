//! What the names in lowered code mean. Types are followed only where they are written out.

use super::{Builtin, Expr, Index, Kind, Link, Slot, Symbol, name_id};
use crate::syntax::imports::Import;
use crate::syntax::language::Grammar;

/// A name with more definitions than this says nothing about which one is meant.
const MOST_BY_NAME: usize = 3;
/// How many variables, members and calls are followed to learn a type.
const TYPE_STEPS: u8 = 8;

impl Index<'_> {
    /// The lowered definition. For a variable that holds a lambda, the variable.
    pub fn expr(&self, symbol: Symbol) -> Expr<'_> {
        let (root, definition) = (self.code(symbol.file()), self.definition(symbol));
        let found =
            (!symbol.is_file()).then(|| root.definition_at(&definition.name, definition.bytes.1));
        found.flatten().unwrap_or(root)
    }

    /// The innermost symbol that holds an expression, or that it is.
    pub fn symbol_of(&self, expr: Expr<'_>) -> Symbol {
        let (start, end) = expr.bytes();
        self.innermost(expr.file(), |it| it.bytes.0 <= start, |it| end <= it.bytes.1)
    }

    /// `None` for a local definition.
    pub fn as_symbol(&self, definition: Expr<'_>) -> Option<Symbol> {
        Some(self.symbol_of(definition)).filter(|&it| self.expr(it) == definition)
    }

    /// The parameter, variable, function or class that a name means, if it is no symbol.
    pub fn local<'i>(&self, name: Expr<'i>) -> Option<Expr<'i>> {
        let grammar = self.files[name.file()].language.grammar().filter(|_| name.is(Kind::Name))?;
        // In Rust, `tools::new` is in a module even beside a variable `tools`. Only `::` is two bytes.
        let is_path =
            |it: Expr<'_>| name.bytes().1 as usize + 2 + it.text().len() == it.bytes().1 as usize;
        if grammar == Grammar::Rust
            && name.slot() == Slot::Object
            && name.parent().is_some_and(is_path)
        {
            return None;
        }
        let has_blocks = grammar.row().syntax.has_block_scopes;
        let is_scope = |it: &Expr<'_>| match it.kind() {
            Kind::Function => true,
            Kind::Loop => {
                has_blocks
                    || it.ancestors().all(|above| !above.is(Kind::Function))
                    || it.get(Slot::Body).is_some_and(|body| !body.is(Kind::Block))
            }
            Kind::Block | Kind::Case | Kind::If | Kind::Match => has_blocks,
            _ => false,
        };
        name.ancestors().filter(is_scope).find_map(|scope| {
            let declared = scope.find(name.text()).filter(|&it| {
                let binds = matches!(it.kind(), Kind::Variable | Kind::Function | Kind::Class);
                let is_member = it.parent().is_some_and(|above| above.kind().is_type())
                    || it.is(Kind::Function) && it.slot() == Slot::Value;
                binds && !is_member && it.ancestors().find(is_scope) == Some(scope)
            });
            // In `let a = f(a)` the second is an earlier one.
            let is_in_own_value = |it: &Expr<'_>| {
                let is_pattern = |above: &Expr<'_>| above.slot() == Slot::Target;
                let pattern = it.ancestors().take_while(|above| *above != scope).find(is_pattern);
                let whole =
                    pattern.and_then(Expr::parent).filter(|it| it.is(Kind::Assign)).unwrap_or(*it);
                !it.is(Kind::Function)
                    && whole.contains(name)
                    && name.enclosing(Kind::Function) == it.enclosing(Kind::Function)
            };
            let (before, after): (Vec<_>, Vec<_>) =
                declared.filter(|it| !is_in_own_value(it)).partition(|it| *it < name);
            let is_hoisted = |it: &&Expr<'_>| {
                !has_blocks
                    || !it.is(Kind::Variable)
                    || name.enclosing(Kind::Function) != it.enclosing(Kind::Function)
            };
            if has_blocks { before.last() } else { before.first() }
                .or(after.iter().find(is_hoisted))
                .copied()
        })
    }

    /// The symbols that a name, a member, a call or a struct literal refers to. None is lowered.
    ///
    /// A member of an unknown type gives all members of its name, which can be thousands.
    pub fn targets(&self, expr: Expr<'_>) -> Vec<(Symbol, Link)> {
        self.first_targets(expr, usize::MAX)
    }

    fn first_targets(&self, expr: Expr<'_>, most_by_name: usize) -> Vec<(Symbol, Link)> {
        let Some(expr) = head(expr) else { return Vec::new() };
        let linked = self.linked(expr, TYPE_STEPS);
        if !linked.is_empty() || expr.is(Kind::Name) || self.library(expr).is_some() {
            return linked;
        }
        let named = self.named(expr.text()).filter(|&it| self.is_member(it));
        let named = named.filter(|it| self.share_a_language(it.file(), expr.file()));
        named.take(most_by_name).map(|it| (it, Link::ByName)).collect()
    }

    /// As [`Self::targets`], but never by name.
    pub fn linked_targets(&self, expr: Expr<'_>) -> Vec<(Symbol, Link)> {
        head(expr).map_or_else(Vec::new, |expr| self.linked(expr, TYPE_STEPS))
    }

    fn linked(&self, expr: Expr<'_>, steps: u8) -> Vec<(Symbol, Link)> {
        let name = name_id(expr.text().trim_end_matches('!'));
        match expr.get(Slot::Object) {
            Some(object) => {
                let members = self.scope(object, steps).map(|scope| self.member(scope, name));
                let link = |it: Symbol| {
                    if it.file() == expr.file() { Link::Exact } else { Link::Imported }
                };
                members.into_iter().flatten().map(|it| (it, link(it))).collect()
            }
            None if expr.is_self() => {
                Vec::from_iter(self.own_type(expr).map(|it| (it, Link::Exact)))
            }
            None if self.local(expr).is_some() => Vec::new(),
            None => self.visible(self.symbol_of(expr), name),
        }
    }

    /// As [`Self::targets`], but lowered and with locals. A name that many share gives nothing.
    pub fn definitions<'i>(&'i self, expr: Expr<'i>) -> Vec<(Expr<'i>, Link)> {
        if let Some(local) = head(expr).and_then(|name| self.local(name)) {
            return vec![(local, Link::Exact)];
        }
        let mut targets = self.first_targets(expr, MOST_BY_NAME + 1);
        if targets.len() > MOST_BY_NAME {
            targets.retain(|it| it.1 != Link::ByName);
        }
        targets.into_iter().map(|(symbol, link)| (self.expr(symbol), link)).collect()
    }

    /// The type of the tree that a value has, or the type or module that a name means.
    pub fn type_of(&self, expr: Expr<'_>) -> Option<Symbol> {
        self.scope(expr, TYPE_STEPS)
    }

    fn own_type(&self, expr: Expr<'_>) -> Option<Symbol> {
        let symbol = self.symbol_of(expr);
        let kind = self.definition(symbol).kind;
        if kind.is_type() && kind != Kind::Impl { Some(symbol) } else { self.owner(symbol) }
    }

    fn scope(&self, expr: Expr<'_>, steps: u8) -> Option<Symbol> {
        let steps = steps.checked_sub(1)?;
        let is_scope = |&it: &Symbol| {
            let kind = self.definition(it).kind;
            kind.is_type() || kind == Kind::Module
        };
        let is_rust = self.files[expr.file()].language.grammar() == Some(Grammar::Rust);
        match expr.kind() {
            Kind::Name if expr.text() == "super" && !is_rust => {
                self.bases(self.own_type(expr)?).first().copied()
            }
            Kind::Name | Kind::Member => {
                if let Some(local) = self.local(expr) {
                    return self.scope(local, steps);
                }
                let linked: Vec<_> = self.linked(expr, steps).into_iter().map(|it| it.0).collect();
                match (linked.iter().copied().find(is_scope), linked.first()) {
                    (Some(scope), _) => Some(scope),
                    (_, Some(&variable)) => self.scope(self.expr(variable), steps),
                    _ if is_rust && expr.is(Kind::Name) => {
                        let inside = self.module_at(expr.file(), expr.line());
                        self.follow(inside, [expr.text()].into_iter(), &mut Vec::new()).pop()
                    }
                    _ => self.scope(assignments(expr).next()?, steps),
                }
            }
            Kind::Variable | Kind::Field | Kind::Assign | Kind::Function => {
                let written = expr.all(Slot::Type).flat_map(Expr::descendants).take(8);
                let mut names = written.filter(|it| matches!(it.kind(), Kind::Name | Kind::Member));
                let declared = names.find_map(|it| {
                    let mut found = self.linked(it, steps).into_iter().map(|it| it.0);
                    found.find(|&it| self.definition(it).kind.is_type())
                });
                declared.or_else(|| self.scope(expr.get(Slot::Value)?, steps))
            }
            Kind::Call => match Builtin::of(expr) {
                Some((Builtin::Same, Some(subject))) => self.scope(subject, steps),
                _ => self.scope(head(expr)?, steps),
            },
            Kind::Record => self.scope(head(expr)?, steps),
            Kind::Unary => self.scope(expr.get(Slot::Value)?, steps),
            _ => None,
        }
    }

    /// Where a name or a path comes from, if from outside the tree: the module, and the name in it.
    ///
    /// `tool` of `import { tool } from "ai"` gives `ai` and `tool`; `openai.chat.create` gives
    /// `openai` and `chat.create`. In Rust the module is the crate.
    pub fn library(&self, expr: Expr<'_>) -> Option<(String, String)> {
        let path = head(expr)?;
        let first = std::iter::successors(Some(path), |it| it.get(Slot::Object)).last()?;
        let binding = self.bindings(expr.file(), name_id(first.text())).first();
        let binding = binding.filter(|it| first.is(Kind::Name) && self.imported(it).is_empty())?;
        let import = &self.files[expr.file()].facts.imports[binding.import];
        let (module, name) = match self.written(binding).name.as_str() {
            _ if self.local(first).is_some() => return None,
            Import::MODULE | "default" => (import.module.as_str(), ""),
            name => name.split_once("::").unwrap_or((&import.module, name)),
        };
        let written = path.path();
        let name = format!("{}{}", name.replace("::", "."), written.get(first.text().len()..)?);
        Some((module.to_owned(), name.trim_start_matches('.').to_owned()))
    }

    /// The names and members that refer to a definition, which may be local. Lowers its users.
    pub fn sites<'i>(&'i self, definition: Expr<'i>) -> Vec<(Expr<'i>, Link)> {
        let Some(symbol) = self.as_symbol(definition) else {
            let scope = definition.enclosing(Kind::Function).unwrap_or(definition.root());
            let names =
                scope.find(definition.text()).filter(|&it| self.local(it) == Some(definition));
            return names.map(|it| (it, Link::Exact)).collect();
        };
        let mut sites = Vec::new();
        // A name such as `new` would have half of the tree lowered.
        let is_rare = self.with_id(name_id(&self.definition(symbol).name)).len() <= MOST_BY_NAME;
        let is_likely = |&(user, link): &(Symbol, Link)| {
            is_rare || link != Link::ByName || user.file() == symbol.file()
        };
        for (user, _) in self.users(symbol).into_iter().filter(is_likely) {
            let names = self.names_of(symbol).flat_map(|name| self.expr(user).find(name));
            for site in names.filter(|it| matches!(it.kind(), Kind::Name | Kind::Member)) {
                let link = match &self.linked(site, TYPE_STEPS)[..] {
                    _ if self.symbol_of(site) != user => None,
                    [] => (site.is(Kind::Member)
                        && self.is_member(symbol)
                        && self.library(site).is_none())
                    .then_some(Link::ByName),
                    linked => linked.iter().find(|it| it.0 == symbol).map(|it| it.1),
                };
                sites.extend(link.map(|link| (site, link)));
            }
        }
        sites
    }

    /// The calls of a function or a class. Those of a constructor are the calls of its class.
    pub fn callers<'i>(&'i self, function: Expr<'i>) -> Vec<(Expr<'i>, Link)> {
        let named = match function.parent() {
            Some(class) if is_constructor(function) => class,
            Some(variable) if function.slot() == Slot::Value && variable.kind().is_definition() => {
                variable
            }
            _ => function,
        };
        let sites = self.sites(named).into_iter().filter(|site| site.0.slot() == Slot::Callee);
        sites.filter_map(|(site, link)| Some((site.parent()?, link))).collect()
    }
}

pub fn is_constructor(function: Expr<'_>) -> bool {
    function.is(Kind::Function) && matches!(function.text(), "__init__" | "constructor")
}

/// For `self.a`, each `self.a = ..` of its class.
pub fn assignments(member: Expr<'_>) -> impl Iterator<Item = Expr<'_>> {
    let is_own = |it: &Expr<'_>| it.get(Slot::Object).is_some_and(Expr::is_self);
    let class = Some(member).filter(is_own).and_then(|it| it.enclosing(Kind::Class));
    let same = class.into_iter().flat_map(move |class| class.find(member.text()));
    same.filter(move |it| it.slot() == Slot::Target && is_own(it)).filter_map(Expr::parent)
}

/// The name or member that an expression calls, builds or is.
fn head(expr: Expr<'_>) -> Option<Expr<'_>> {
    match expr.kind() {
        Kind::Name | Kind::Member => Some(expr),
        Kind::Call => head(expr.get(Slot::Callee)?),
        Kind::Record => head(expr.get(Slot::Type)?),
        Kind::Index
            if matches!(expr.slot(), Slot::Callee | Slot::Type | Slot::Base | Slot::Receiver) =>
        {
            head(expr.get(Slot::Object)?)
        }
        _ => None,
    }
}
