//! What goes with some lines of code, and where the rest of the tree still refers to it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::plan::Quote;
use super::word_offsets;
use crate::audit::dead::definitions;
use crate::audit::finding::SourceLine;
use crate::base::paths;
use crate::graph::{Definitions, Kind as Language, Reach, Role, Via};
use crate::index::{Kind, Link, Symbol};
use crate::inventory::tools::LineRange;

const LONGEST_QUOTE: usize = 100;

/// What goes: whole files, and definitions of others.
pub struct Removal {
    pub files: BTreeSet<usize>,
    pub symbols: Vec<Symbol>,
}

impl Removal {
    /// What lies in `ranges`, and what is alive only through that.
    pub fn of(all: &Definitions<'_>, ranges: &[LineRange]) -> Self {
        let (index, nothing) = (all.index, FxHashSet::default());
        let (mut files, mut barred) = (BTreeSet::new(), FxHashSet::default());
        for range in ranges {
            let Some(file) = index.file_at(&range.path) else { continue };
            if range.start <= 1 && range.end >= index.file(file).facts.lines.total() {
                files.insert(file);
            }
            let is_inside = |&it: &Symbol| {
                range.start <= index.definition(it).line && index.definition(it).end <= range.end
            };
            barred.extend(index.symbols_in(file).skip(1).filter(is_inside));
        }
        let before = Reach::of(all, [], &nothing);
        loop {
            barred.extend(files.iter().flat_map(|&file| index.symbols_in(file)));
            let after = Reach::of(all, [], &barred);
            let mut symbols = definitions::outermost(all, &after);
            symbols.retain(|it| before.is_alive(*it) || barred.contains(it));
            let is_emptied = |&file: &usize| {
                let mut own = index.children(Symbol::of_file(file)).filter(|&it| !all.is_test(it));
                let passes_on = index.file(file).facts.imports.iter().any(|it| it.is_exported)
                    || !index.file(file).facts.modules.is_empty()
                    || paths::stem(index.path(file)) == "__init__";
                // A logger or the like, which nothing else needs, does not keep its file.
                let is_private = |it: Symbol| {
                    index.definition(it).kind == Kind::Variable
                        && index
                            .users(it)
                            .iter()
                            .all(|user| user.0.file() == file || user.1 == Link::ByName)
                };
                !passes_on
                    && !all.node(file).clues.is_program
                    && own.all(|it| !after.is_alive(it) || is_private(it))
            };
            let touched: BTreeSet<usize> = symbols.iter().map(|symbol| symbol.file()).collect();
            let emptied: Vec<usize> = touched.into_iter().filter(is_emptied).collect();
            if emptied.is_empty() {
                return Self { files, symbols };
            }
            files.extend(emptied);
        }
    }

    pub fn holds(&self, all: &Definitions<'_>, symbol: Symbol) -> bool {
        self.files.contains(&symbol.file())
            || all.index.outwards(symbol).any(|it| self.symbols.binary_search(&it).is_ok())
    }

    /// For each file that stays, the names by which it uses what goes, and the lines that import it.
    fn users(&self, all: &Definitions<'_>) -> BTreeMap<usize, (BTreeSet<String>, Vec<u32>)> {
        let (index, mut users) = (all.index, BTreeMap::<_, (BTreeSet<_>, Vec<_>)>::new());
        for user in all.symbols().filter(|&it| !self.holds(all, it)) {
            for &used in all.linked(user).iter().filter(|&&it| self.holds(all, it)) {
                users
                    .entry(user.file())
                    .or_default()
                    .0
                    .extend(index.names_of(used).map(str::to_owned));
            }
        }
        let gone: FxHashSet<usize> =
            self.files.iter().filter_map(|&it| all.graph.index_of(index.path(it))).collect();
        for (file, node) in all.files().filter(|(file, _)| !self.files.contains(file)) {
            let links = all.graph.links(node).iter().filter(|it| gone.contains(&it.to));
            // Go imports a package, which may well stay.
            let is_partial = |to: usize| {
                let to = &all.graph.nodes()[to];
                let mut package = all.graph.below(paths::folder(to.path));
                to.kind == Language::Go
                    && package.any(|at| all.graph.nodes()[at].is_candidate() && !gone.contains(&at))
            };
            for link in
                links.filter(|it| !matches!(it.via, Via::Package | Via::Scan) && !is_partial(it.to))
            {
                users.entry(file).or_default().1.push(link.line);
            }
        }
        users
    }

    /// The lines of code that use what goes, the tests that do, and the texts that name it.
    pub fn traces(
        &self,
        all: &Definitions<'_>,
        tools: &[String],
        is_cut: &(dyn Fn(&str, u32) -> bool + Sync),
    ) -> (Vec<Quote>, Vec<String>, Vec<Quote>) {
        let (index, users) = (all.index, self.users(all));
        let of_file = |file: usize| {
            let (node, user) = (all.node(file), users.get(&file));
            let is_read = user.is_some() || !tools.is_empty() && !node.is_record();
            let text =
                is_read.then(|| all.analysis.source.text(node.path)).flatten().unwrap_or_default();
            let mut found = Vec::new();
            for (line, content) in (1..).zip(text.lines()) {
                let is_code = node.kind.is_judged()
                    && index.file(file).facts.lines.code_between(line, line) > 0;
                let is_linked = user.is_some_and(|(names, lines)| {
                    lines.contains(&line)
                        || is_code && names.iter().any(|name| is_in_code(content, name))
                });
                let naming = tools.iter().filter_map(|tool| naming(content, tool)).max();
                if (is_linked || naming.is_some()) && !is_cut(node.path, line) {
                    let is_use = is_code && (is_linked || naming == Some(true));
                    let is_test =
                        node.role == Role::Test || all.is_test(index.symbol_at(file, line));
                    let text = content.trim().chars().take(LONGEST_QUOTE).collect();
                    found.push((
                        is_test,
                        is_use,
                        Quote { place: SourceLine::new(node.path, line), text },
                    ));
                }
            }
            found
        };
        let files: Vec<usize> =
            all.files().map(|it| it.0).filter(|file| !self.files.contains(file)).collect();
        let found: Vec<_> = files.into_par_iter().flat_map_iter(of_file).collect();
        let (mut uses, mut tests, mut mentions) = (Vec::new(), Vec::new(), Vec::new());
        for (is_test, is_use, quote) in found {
            match (is_test, is_use) {
                (true, _) => tests.push(quote.place.path),
                (_, true) => uses.push(quote),
                _ => mentions.push(quote),
            }
        }
        tests.dedup();
        (uses, tests, mentions)
    }
}

/// Whether a line has a name outside its strings.
fn is_in_code(line: &str, name: &str) -> bool {
    word_offsets(line, name)
        .any(|at| line[..at].matches('"').count().is_multiple_of(2) || line[..at].ends_with('{'))
}

/// Whether a line has a tool's name as a whole string, or else in a text. A plain word such as `read`
/// counts only where it is marked as a name.
fn naming(line: &str, tool: &str) -> Option<bool> {
    let is_compound =
        tool.contains(['_', '-', '.']) || tool.chars().skip(1).any(char::is_uppercase);
    let found = word_offsets(line, tool).filter_map(|at| {
        let (before, after) = (&line[..at], &line[at + tool.len()..]);
        let is_between = |marks: &[char]| before.ends_with(marks) && after.starts_with(marks);
        let is_string = is_between(&['"', '\'']);
        (is_string || is_compound || is_between(&['`', '*', '\\']) || after.starts_with(" tool"))
            .then_some(is_string)
    });
    found.max()
}
