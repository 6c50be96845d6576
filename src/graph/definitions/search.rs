//! Follows uses from the live files, and then from the tests.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::uses::{Mention, opened_by};
use super::{Definitions, implied};
use crate::base::paths;
use crate::graph::roots::Exposure;
use crate::graph::{Kind as Language, Role, State};
use crate::index::{Kind, Symbol, name_id};

/// The state of every definition.
pub struct Reach<'d, 'a> {
    all: &'d Definitions<'a>,
    states: Vec<Vec<State>>,
    /// What is taken to be gone.
    barred: &'d FxHashSet<Symbol>,
    /// What a definition becomes when it is reached.
    phase: State,
    pending: Vec<Symbol>,
    /// Those that are used, by the holder that is not yet.
    waiting: FxHashMap<Symbol, Vec<Symbol>>,
    mentioned: FxHashSet<Mention>,
    to_open: Vec<(Symbol, Exposure)>,
    opened: FxHashSet<(Symbol, Exposure)>,
}

impl<'d, 'a> Reach<'d, 'a> {
    /// `kept` stays whatever uses it, and `barred` goes whatever does.
    pub fn of(
        all: &'d Definitions<'a>,
        kept: impl IntoIterator<Item = Symbol>,
        barred: &'d FxHashSet<Symbol>,
    ) -> Self {
        let mut reach = Self {
            all,
            states: all.entries.iter().map(|file| vec![State::Unreachable; file.len()]).collect(),
            barred,
            phase: State::Alive,
            pending: Vec::new(),
            waiting: FxHashMap::default(),
            mentioned: FxHashSet::default(),
            to_open: Vec::new(),
            opened: FxHashSet::default(),
        };
        let graph = all.graph;
        for (file, node) in all.files().filter(|&(_, node)| graph.is_run(node)) {
            reach.mark(Symbol::of_file(file));
            reach.to_open.push((Symbol::of_file(file), graph.exposure(node)));
        }
        for (at, left_out) in graph.nodes().iter().enumerate().filter(|it| it.1.file.is_none()) {
            left_out
                .clues
                .identifiers
                .iter()
                .for_each(|&word| reach.mention(Mention::anywhere(word)));
            reach
                .to_open
                .extend(graph.links(at).iter().filter_map(|it| opened_by(all, left_out, it)));
        }
        kept.into_iter().for_each(|symbol| reach.keep(symbol));
        let implied =
            all.symbols().filter(|&it| all.entry(it).is_implied && !all.entry(it).is_test);
        implied.for_each(|symbol| reach.want(symbol));
        reach.run();
        reach.second_thoughts().into_iter().for_each(|symbol| reach.want(symbol));
        reach.run();

        reach.phase = State::TestOnly;
        let is_for_tests = |&symbol: &Symbol| match symbol.is_file() {
            true => graph.state(all.node_at(symbol.file())) != State::Unreachable,
            false => {
                all.entry(symbol).is_test
                    && graph.state(all.node_at(symbol.file())) != State::Unreachable
            }
        };
        all.symbols().filter(is_for_tests).for_each(|symbol| reach.mark(symbol));
        reach.run();
        reach
    }

    pub fn state(&self, symbol: Symbol) -> State {
        self.states[symbol.file()][symbol.position()]
    }

    pub fn is_alive(&self, symbol: Symbol) -> bool {
        self.state(symbol) == State::Alive
    }

    fn keep(&mut self, symbol: Symbol) {
        self.mark(symbol);
        self.all.index.children(symbol).for_each(|inner| self.keep(inner));
    }

    fn mark(&mut self, symbol: Symbol) {
        if self.state(symbol) == State::Unreachable && !self.barred.contains(&symbol) {
            self.states[symbol.file()][symbol.position()] = self.phase;
            self.pending.push(symbol);
        }
    }

    fn want(&mut self, symbol: Symbol) {
        let entry = self.all.entry(symbol);
        if self.state(symbol) != State::Unreachable || entry.is_test && self.phase == State::Alive {
            return;
        }
        match entry.holder {
            Some(holder) if self.state(holder) == State::Unreachable => {
                self.waiting.entry(holder).or_default().push(symbol);
            }
            Some(_) => self.mark(symbol),
            // The graph has the say on files.
            None => {}
        }
    }

    fn mention(&mut self, mention: Mention) {
        let all = self.all;
        if self.mentioned.insert(mention) {
            let named = all.index.with_id(mention.name).iter();
            named.filter(|&&it| mention.fits(all, it)).for_each(|&it| self.want(it));
        }
    }

    fn run(&mut self) {
        let all = self.all;
        loop {
            if let Some(symbol) = self.pending.pop() {
                let uses = &all.entry(symbol).uses;
                let waiting = self.waiting.remove(&symbol).unwrap_or_default();
                waiting.iter().chain(&uses.linked).for_each(|&used| self.want(used));
                uses.named.iter().for_each(|&mention| self.mention(mention));
                match self.phase {
                    State::Alive => self.to_open.extend(&uses.opened),
                    // What only tests use is reported whole, so all that it uses stays with it.
                    _ => all.members(symbol).for_each(|member| self.mark(member)),
                }
            } else if let Some((symbol, exposure)) = self.to_open.pop() {
                let is_known = all.nodes[symbol.file()].is_some();
                if is_known
                    && exposure >= Exposure::Exports
                    && self.opened.insert((symbol, exposure))
                {
                    self.open(symbol, exposure);
                }
            } else {
                return;
            }
        }
    }

    fn open(&mut self, symbol: Symbol, exposure: Exposure) {
        let (all, index) = (self.all, self.all.index);
        let kind = index.definition(symbol).kind;
        let is_type = |it: &&Symbol| index.definition(**it).kind.is_type();
        let is_public = |it: &Symbol| {
            let definition = index.definition(*it);
            let is_restricted = all.node(it.file()).clues.restricted.contains(&definition.line);
            exposure == Exposure::Whole
                || definition.kind == Kind::Field
                || definition.is_exported && !is_restricted
        };
        let mut contents = Vec::new();
        if kind == Kind::Module {
            contents.extend(index.children(symbol).filter(is_public));
            contents.extend(
                symbol.is_file().then(|| self.passed_on(symbol.file())).into_iter().flatten(),
            );
        } else if exposure == Exposure::Api {
            contents.extend(all.members(symbol).filter(is_public));
            contents.extend(all.linked(symbol).iter().filter(is_type));
        } else if exposure == Exposure::Whole {
            let family =
                index.lineage(symbol).into_iter().chain(index.subtypes(symbol).iter().copied());
            for relative in family {
                all.members(relative).for_each(|member| self.want(member));
            }
            self.to_open.extend(index.subtypes(symbol).iter().map(|&heir| (heir, exposure)));
        }
        for inner in contents {
            if all.nodes[inner.file()].is_some() {
                self.want(inner);
                self.to_open.push((inner, exposure));
            }
        }
    }

    /// What a file exports that it does not define.
    fn passed_on(&self, file: usize) -> Vec<Symbol> {
        let (all, index) = (self.all, self.all.index);
        let (facts, mut found) = (index.file(file).facts, Vec::new());
        let is_package = paths::stem(index.path(file)) == "__init__";
        let imports = facts.imports.iter().filter(|import| import.is_exported || is_package);
        let aliases = imports.flat_map(|import| &import.names).map(|name| &name.alias);
        for alias in aliases.chain(facts.outline.exports.iter().map(|(_, local)| local)) {
            for binding in index.bindings(file, name_id(alias)) {
                let imported = index.imported(binding);
                // Each platform may have its own module, where the index follows one.
                let is_unsure = imported.is_empty() || all.node(file).kind == Language::Rust;
                let name = index.written(binding).name.rsplit(':').next().filter(|_| is_unsure);
                let same_name = name.into_iter().flat_map(|name| index.named(name));
                found.extend(same_name.filter(|it| index.share_a_language(file, it.file())));
                found.extend(imported);
            }
        }
        for list in index.children(Symbol::of_file(file)).filter(|&it| all.is_export_list(it)) {
            let listed = index.definition(list).references.iter();
            found.extend(listed.flat_map(|it| index.visible(list, it.name())).map(|it| it.0));
        }
        let links = all.graph.links(all.node_at(file)).iter();
        let public = links.filter(|link| all.node(file).clues.public_modules.contains(&link.line));
        let public = public.filter_map(|link| index.file_at(all.graph.nodes()[link.to].path));
        found.extend(public.map(Symbol::of_file));
        found
    }

    /// Those that nothing names, but that a closer look shows to be needed.
    fn second_thoughts(&self) -> Vec<Symbol> {
        let (all, index) = (self.all, self.all.index);
        let live = || all.files().filter(|&(file, _)| self.is_alive(Symbol::of_file(file)));
        let nodes = || live().map(|(file, _)| all.node(file)).filter(|it| it.role == Role::Product);
        let (mut prefixes, mut suffixes) = (FxHashSet::default(), FxHashSet::default());
        for node in nodes() {
            let (reflection, language) = (&node.clues.reflection, node.kind);
            prefixes.extend(reflection.prefixes.iter().map(|it| (language, it.as_str())));
            suffixes.extend(reflection.suffixes.iter().map(|it| (language, it.as_str())));
        }
        let is_built = |language: Language, name: &str| {
            let mut parts = name.char_indices().skip(1).map(|(at, _)| name.split_at(at));
            parts.any(|(start, end)| {
                prefixes.contains(&(language, start)) || suffixes.contains(&(language, end))
            })
        };
        let of_file = |file: usize| {
            let is_open =
                |&it: &Symbol| !self.is_alive(it) && !all.entry(it).is_implied && !all.is_test(it);
            let mut open: Vec<Symbol> = index.symbols_in(file).filter(is_open).collect();
            if !open.is_empty() {
                let text = all.analysis.source.text(index.path(file)).unwrap_or_default();
                open.retain(|&it| {
                    is_built(all.node(file).kind, &index.definition(it).name)
                        || implied::on_a_closer_look(all, it, &text)
                });
            }
            open
        };
        let files: Vec<usize> = live().map(|(file, _)| file).collect();
        files.into_par_iter().flat_map_iter(of_file).collect()
    }
}
