//! Which definitions use which, from the outlines alone.
//!
//! A local that hides a definition's name counts as a use of it, so this errs towards used.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::groups::Groups;
use super::{Form, Index, Kind, Link, Symbol, name_id};
use crate::cache;
use crate::syntax::outline::{self, Reference};

#[derive(Default)]
pub struct Uses {
    /// Sorted. None is [`Link::ByName`].
    pub linked: Vec<(Symbol, Link)>,
    /// Names that may mean any of [`Index::with_id`]. They stay names, since each can have thousands.
    pub by_name: Vec<u32>,
}

impl<'a> Index<'a> {
    /// For code that was not parsed in full, such as tests, the file's symbol has them all.
    pub fn references(&self, symbol: Symbol) -> Cow<'a, [Reference]> {
        let file = &self.files[symbol.file()];
        if !file.facts.outline.definitions.is_empty() || !file.language.is_code() {
            return Cow::Borrowed(&self.definition(symbol).references);
        }
        let key = cache::key(&[b"references", file.key]);
        let read = || {
            let references = outline::references_in(&self.source.text(file.path)?);
            self.cache.put(key, &references);
            Some(references)
        };
        Cow::Owned(self.cache.get(&key).or_else(read).unwrap_or_default())
    }

    /// What a definition uses. That of the definitions inside it is theirs.
    pub fn uses(&self, symbol: Symbol) -> Uses {
        self.uses_among(symbol, |_| true)
    }

    /// As [`Self::uses`], through the names that are `wanted`.
    pub fn uses_among(&self, symbol: Symbol, wanted: impl Fn(u32) -> bool) -> Uses {
        let mut uses = Uses::default();
        for &reference in self.references(symbol).iter().filter(|it| wanted(it.name())) {
            match self.meaning(symbol, reference) {
                Some(found) => uses.linked.extend(found.into_iter().filter(|it| it.0 != symbol)),
                None if self.with_id(reference.name()).is_empty() => {}
                None => uses.by_name.push(reference.name()),
            }
        }
        uses.linked.sort_unstable();
        uses.linked.dedup_by_key(|it| it.0);
        uses.by_name.dedup();
        uses
    }

    /// `None` where it may mean any definition of its name.
    pub fn meaning(&self, user: Symbol, reference: Reference) -> Option<Vec<(Symbol, Link)>> {
        let name = reference.name();
        if reference.form() == Form::Bare {
            let mut found = self.visible(user, name);
            // The body of a class sees its members.
            let class = self.parent(user).filter(|_| self.definition(user).kind == Kind::Field);
            let siblings =
                self.declared(class.unwrap_or(user), name).iter().filter(|_| !user.is_file());
            found.extend(siblings.map(|&it| (it, Link::Exact)));
            let is_unresolved = found.is_empty() && !self.bindings(user.file(), name).is_empty();
            return (!is_unresolved).then_some(found);
        }
        let qualifier = reference.qualifier()?;
        let scopes = match ["self", "this", "Self", "cls"].map(name_id).contains(&qualifier) {
            true => vec![(self.owner(user)?, Link::Exact)],
            false => self.visible(user, qualifier),
        };
        let is_scope = |kind: Kind| kind.is_type() || kind == Kind::Module;
        let scopes = scopes.into_iter().filter(|it| is_scope(self.definition(it.0).kind));
        let members = scopes.flat_map(|(scope, link)| {
            self.member(scope, name).into_iter().map(move |it| (it, link))
        });
        Some(members.collect::<Vec<_>>()).filter(|found| !found.is_empty())
    }

    /// The definitions that use one, in files that were parsed in full. Sorted.
    pub fn users(&self, symbol: Symbol) -> Vec<(Symbol, Link)> {
        let mut users = Vec::new();
        for name in self.names_of(symbol).map(name_id) {
            for &user in self.mentioning(name).iter().filter(|&&user| user != symbol) {
                users.extend(self.link(user, name, symbol).map(|link| (user, link)));
            }
        }
        users.sort_unstable();
        users.dedup_by_key(|it| it.0);
        users
    }

    /// How surely a name in `user` means `symbol`, if it can at all.
    pub fn link(&self, user: Symbol, name: u32, symbol: Symbol) -> Option<Link> {
        let link = |&reference: &Reference| match self.meaning(user, reference) {
            Some(found) => found.iter().find(|it| it.0 == symbol).map(|it| it.1),
            None => self.share_a_language(user.file(), symbol.file()).then_some(Link::ByName),
        };
        self.references_to(user, name).iter().filter_map(link).min()
    }

    /// Its own name, and those that imports give it.
    pub fn names_of(&self, symbol: Symbol) -> impl Iterator<Item = &str> {
        let aliases = self.aliases().get(&symbol).into_iter().flatten();
        std::iter::once(&self.definition(symbol).name).chain(aliases).map(String::as_str)
    }

    /// The definitions that have a name in them, in any form, whatever it means there. Sorted.
    pub fn mentioning(&self, name: u32) -> &[Symbol] {
        self.mentions().get(name)
    }

    /// The ways in which a definition mentions a name.
    pub fn references_to(&self, user: Symbol, name: u32) -> &'a [Reference] {
        let all = &self.definition(user).references;
        let rest = &all[all.partition_point(|it| it.name() < name)..];
        &rest[..rest.iter().take_while(|it| it.name() == name).count()]
    }

    pub fn share_a_language(&self, a: usize, b: usize) -> bool {
        let syntax =
            |file: usize| self.files[file].language.grammar().map(|it| it.row().query_folders[0]);
        syntax(a) == syntax(b)
    }

    pub(super) fn mentions(&self) -> &Groups<u32> {
        self.mentions.get_or_init(|| {
            let count = |symbol| self.definition(symbol).references.len();
            let mut pairs = Vec::with_capacity(self.symbols().map(count).sum());
            for symbol in self.symbols() {
                let references = self.definition(symbol).references.iter();
                pairs.extend(references.map(|it| (it.name(), symbol)));
            }
            pairs.dedup();
            Groups::of(&pairs)
        })
    }

    pub(super) fn aliases(&self) -> &FxHashMap<Symbol, Vec<String>> {
        self.aliases.get_or_init(|| {
            let mut aliases = FxHashMap::<_, Vec<_>>::default();
            let in_full = self
                .files
                .iter()
                .enumerate()
                .filter(|it| !it.1.facts.outline.definitions.is_empty());
            for (at, file) in in_full {
                let names = file.facts.imports.iter().flat_map(|import| &import.names);
                let renamed = names.filter(|it| !it.name.is_empty() && it.is_renamed());
                for alias in renamed.map(|it| &it.alias).filter(|alias| !alias.is_empty()) {
                    let bindings = self.bindings(at, name_id(alias)).iter();
                    for symbol in bindings.flat_map(|binding| self.imported(binding)) {
                        let known = aliases.entry(symbol).or_default();
                        if *alias != self.definition(symbol).name && !known.contains(alias) {
                            known.push(alias.clone());
                        }
                    }
                }
            }
            aliases
        })
    }
}
