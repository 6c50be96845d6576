//! Text that is written for a model to read.

mod assembly;
mod files;
mod listing;
mod literal;
mod passage;
mod ranking;
mod request;
mod route;
mod template;
mod voice;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::passage::{Passage, TEXTS};
use self::ranking::PROMPTS;
pub use self::request::{Calibration, FirstRequest};
use super::scorer::Judgement;
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::base::paths;
use crate::index::{Expr, Index, Kind, Symbol};
use crate::inventory::knowledge::known;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Prompt {
    /// "system" for the main agent's system prompt and its alternatives. Else "compaction",
    /// "title", "subagent", "review", "plan", "memory", "safety", "commit", "tool" or "other".
    pub kind: String,
    /// The definition or key that holds it; empty for a whole file.
    pub name: String,
    pub subsystem: Label,
    pub path: String,
    pub line: u32,
    /// Lines of the source that hold its text.
    pub lines: u32,
    pub tokens: u32,
    /// Whether it is summed into `first_request`. A system prompt that is not is an alternative,
    /// or an optional section.
    pub in_first_request: bool,
    /// Whether a review says so.
    #[serde(default)]
    pub declared: bool,
}

/// System prompts first, the likeliest at the head; then the rest by kind and size.
pub fn find<'i>(analysis: &'i Analysis<'i>, index: &'i Index<'i>) -> Vec<Prompt> {
    let tree = Tree { analysis, index };
    let passages = Passages::of(tree);
    let found = listing::of(tree, &passages, &ranking::rank(tree, &passages));
    super::declared::prompts(found, analysis, index)
}

/// Whether each text is a prompt, and then whether each prompt leads the system prompt.
pub fn judgements(analysis: &Analysis<'_>, index: &Index<'_>) -> Vec<Judgement> {
    let tree = Tree { analysis, index };
    let passages = Passages::of(tree);
    let judge = |scorer, passage: &Passage<'_>, features, is_taken| {
        let lines = || passage.literals.iter().map(|&it| literal::lines(it));
        let (start, end) = (lines().map(|it| it.0).min(), lines().map(|it| it.1).max());
        let path = index.path(passage.file()).to_owned();
        let name = if passage.name.is_empty() { paths::file_name(&path) } else { &passage.name }
            .to_owned();
        Judgement {
            scorer,
            name,
            path,
            start: start.unwrap_or(1),
            end: end.unwrap_or(1),
            features,
            is_taken,
        }
    };
    let texts = passages.all.iter().filter(|it| !it.is_tool_text());
    let texts = texts.map(|it| judge(&*TEXTS, it, it.features(), it.kind().is_some()));
    let ranked = ranking::rank(tree, &passages).into_iter().enumerate();
    let ranked =
        ranked.map(|(at, it)| judge(&*PROMPTS, it.passage, it.features, at == 0 && it.score > 0.0));
    texts.chain(ranked).collect()
}

/// The index, with the labels that it does not know.
#[derive(Clone, Copy)]
struct Tree<'i> {
    analysis: &'i Analysis<'i>,
    index: &'i Index<'i>,
}

impl<'i> Tree<'i> {
    fn name(self, symbol: Symbol) -> &'i str {
        &self.index.definition(symbol).name
    }

    fn label(self, symbol: Symbol) -> Label {
        let line = self.index.definition(symbol).line;
        self.analysis.files[symbol.file()].label_at(line).unwrap_or(Label::Llm)
    }

    /// Whether it has one of a list's identifiers in it.
    fn mentions(self, symbol: Symbol, list: &str) -> bool {
        known(list).identifiers.iter().any(|&it| !self.index.references_to(symbol, it).is_empty())
    }

    /// By its name, its class's, its file's or its folder's.
    fn is_about_prompts(self, symbol: Symbol) -> bool {
        let owner = self.index.owner(symbol).map_or("", |it| self.name(it));
        let mut places = self.index.path(symbol.file()).rsplit('/').take(2);
        [self.name(symbol), owner].into_iter().any(literal::is_about_prompts)
            || places.any(|it| known("prompt").is_in_name(it))
    }
}

/// Every text that may be a prompt.
struct Passages<'i> {
    all: Vec<Passage<'i>>,
    by_literal: FxHashMap<Expr<'i>, usize>,
    by_holder: FxHashMap<Symbol, Vec<usize>>,
    /// Whole files, by the name that code knows them by.
    by_file_name: FxHashMap<&'i str, Vec<usize>>,
}

impl<'i> Passages<'i> {
    fn of(tree: Tree<'i>) -> Self {
        let (mut all, in_files) = rayon::join(|| passage::in_code(tree), || files::passages(tree));
        all.extend(in_files);
        let (by_literal, by_holder, by_file_name) = Default::default();
        let mut passages = Self { all, by_literal, by_holder, by_file_name };
        for (at, passage) in passages.all.iter().enumerate() {
            passages.by_literal.extend(passage.literals.iter().map(|&it| (it, at)));
            passage
                .holders
                .iter()
                .for_each(|&it| passages.by_holder.entry(it).or_default().push(at));
            let path = tree.index.path(passage.file());
            let stem = (passage.is_computed && !passage.is_tool_text()).then(|| paths::stem(path));
            for name in
                stem.into_iter().chain([paths::file_name(path)]).filter(|_| passage.is_file())
            {
                passages.by_file_name.entry(name).or_default().push(passage.file());
            }
        }
        passages
    }

    fn of_literal(&self, literal: Expr<'i>) -> Option<&Passage<'i>> {
        self.by_literal.get(&literal).map(|&at| &self.all[at])
    }

    fn held_by(&self, symbol: Symbol) -> impl Iterator<Item = &Passage<'i>> {
        self.by_holder.get(&symbol).into_iter().flatten().map(|&at| &self.all[at])
    }

    /// The text file that a string means, the nearest to the code if there are several.
    fn file_called(&self, tree: Tree<'i>, written: &str, from: &str) -> Option<usize> {
        let files = self.by_file_name.get(paths::file_name(written))?.iter().copied();
        let ending = written.trim_start_matches(['.', '/']);
        files.max_by_key(|&it| {
            let path = tree.index.path(it);
            (path.ends_with(ending), files::nearness(from, path), std::cmp::Reverse(path.len()))
        })
    }

    /// The texts beside it in its record or class that are sent with it, such as the first message.
    fn beside(&self, head: &Passage<'i>) -> impl Iterator<Item = &Passage<'i>> {
        let is_entry =
            matches!(head.scope.kind(), Kind::Pair | Kind::Field) && !head.scope.text().is_empty();
        let entries = head.scope.parent().filter(|_| is_entry).into_iter().flat_map(Expr::children);
        let is_sent_too = |it: &Expr<'i>| {
            known("first_message").is_in_name(it.text())
                || known("system").is_in_name(it.text()) && known("section").is_in_name(it.text())
        };
        entries.filter(is_sent_too).flat_map(Expr::descendants).filter_map(|it| self.of_literal(it))
    }
}
