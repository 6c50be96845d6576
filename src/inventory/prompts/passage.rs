//! The strings that make up one text, and whether that text is a prompt.

use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::literal::{self, is_about_prompts};
use super::voice::Voice;
use super::{Tree, route, template};
use crate::base::label::Label;
use crate::base::paths;
use crate::index::{Expr, Kind, Slot, Symbol};
use crate::inventory::knowledge::known;
use crate::inventory::scorer::{Features, Goal, Scorer};
use crate::syntax::prose::Prose;
use crate::syntax::word_lists::Words;

pub static TEXTS: LazyLock<Scorer> =
    LazyLock::new(|| Scorer::new("texts", Goal::Each, include_str!("../../../model/texts.txt")));

/// The kinds of side task, with their subsystems. The first that a name has is its kind.
pub const SIDE_TASKS: [(&str, Option<Label>); 8] = [
    ("commit", None),
    ("title", Some(Label::Session)),
    ("memory", Some(Label::Context)),
    ("compaction", Some(Label::Context)),
    ("safety", Some(Label::Safety)),
    ("review", Some(Label::Orchestration)),
    ("plan", Some(Label::Loop)),
    ("subagent", Some(Label::Orchestration)),
];
/// A second "You are" of this length starts a prompt of its own.
const WHOLE_PROMPT: usize = 300;

pub struct Passage<'i> {
    /// One that gives a role comes first.
    pub literals: Vec<Expr<'i>>,
    /// The function that builds it, or what its first string is bound to.
    pub scope: Expr<'i>,
    /// The definition that holds it, or those that name its file.
    pub holders: Vec<Symbol>,
    pub name: String,
    pub text: String,
    pub voice: Voice,
    pub name_words: Words,
    pub file_words: Words,
    /// Of the two folders above it.
    pub folder_words: Words,
    /// As in `tools/builtin/prompts/`, which is further up than `folder_words` reach.
    is_below_tools: bool,
    pub label: Label,
    pub sink: Option<Expr<'i>>,
    pub is_description: bool,
    pub is_unused: bool,
    /// It stands in a file that code reaches only by a computed name.
    pub is_computed: bool,
}

pub fn side_task(words: &Words) -> Option<&'static str> {
    SIDE_TASKS.iter().map(|it| it.0).find(|kind| known(kind).is_in(words))
}

impl<'i> Passage<'i> {
    pub fn new(path: &str, mut literals: Vec<Expr<'i>>, scope: Expr<'i>, names: &[&str]) -> Self {
        // A builder often prepares its later parts first.
        let opening = literals
            .iter()
            .position(|&it| literal::spelled(it).trim_start().starts_with("You are"));
        literals[..=opening.unwrap_or(0)].rotate_right(1);
        let text = template::longest_rendering(&literal::joined(&literals));
        Self {
            sink: literal::sink(literals[0]),
            literals,
            scope,
            holders: Vec::new(),
            name: names[names.len().saturating_sub(3)..].join("."),
            voice: Voice::of(&text),
            text,
            name_words: Words::of_all(names.iter().copied()),
            file_words: Words::of(paths::stem(path)),
            folder_words: Words::of_all(paths::folder(path).rsplit('/').take(2)),
            is_below_tools: paths::folder(path).rsplit('/').take(3).any(|it| it == "tools"),
            label: Label::Llm,
            is_description: names.last().is_some_and(|it| known("description").is_in_name(it)),
            is_unused: false,
            is_computed: false,
        }
    }

    pub fn file(&self) -> usize {
        self.scope.file()
    }

    pub fn is_file(&self) -> bool {
        literal::is_file(self.literals[0])
    }

    /// Whether its own name or its file's has a word of the list.
    pub fn is_called(&self, list: &str) -> bool {
        known(list).is_in(&self.name_words) || known(list).is_in(&self.file_words)
    }

    pub fn named_task(&self) -> Option<&'static str> {
        side_task(&self.name_words).or_else(|| side_task(&self.file_words))
    }

    pub fn spoken_task(&self) -> Option<&'static str> {
        side_task(&self.voice.opening(&self.text))
    }

    pub fn is_tool_text(&self) -> bool {
        let is_among_tools = [&self.folder_words, &self.file_words, &self.name_words]
            .iter()
            .any(|it| it.has("tool"));
        let is_of_tools = self.label == Label::Tools;
        let is_side_file = self.is_file()
            && if self.is_computed { is_of_tools || self.is_below_tools } else { is_among_tools };
        let is_described =
            self.is_description && (is_of_tools || is_among_tools && self.label.is_subsystem());
        (is_side_file || is_described) && !self.voice.introduces && !self.is_unused
    }

    /// The evidence that it is written for a model.
    pub fn features(&self) -> Features {
        let (mut features, voice) = (Features::default(), &self.voice);
        let is_named = known("prompt").is_in(&self.name_words) || self.name_words.ends("system");
        let is_placed = known("prompt").is_in(&self.file_words)
            || known("prompt").is_in(&self.folder_words)
            || self.is_file() && known("system").is_in(&self.file_words);
        features.set("introduces", voice.introduces);
        features.set("agent_role", voice.introduces && voice.is_agent);
        features.set("directives", voice.directives.min(5) as f32);
        features.set("long", self.text.len() >= 200);
        features.set("short", self.text.len() < 60);
        features.set("named_prompt", is_named);
        features.set("placed_as_prompt", is_placed && !is_named);
        features.set("sent", self.sink.is_some());
        features.set("prompt_file", self.is_file() && (is_placed || is_named));
        features.set(
            "other_file",
            self.is_file()
                && !is_placed
                && !is_named
                && !voice.introduces
                && !self.label.is_subsystem(),
        );
        features.set("front_end", matches!(self.label, Label::Interface | Label::Support));
        features.set("dev", self.label == Label::Dev);
        features.set("description", self.is_description && !voice.introduces);
        features.set("unused", self.is_unused);
        features
    }

    /// Its kind if it is no system prompt; `None` if it is no prompt at all.
    pub fn kind(&self) -> Option<&'static str> {
        if self.is_tool_text() {
            return Some("tool");
        }
        let is_agent = self.voice.introduces
            && (self.label == Label::Orchestration || self.folder_words.has("agent subagent"));
        let task = || {
            self.named_task()
                .or_else(|| self.spoken_task())
                .or_else(|| side_task(&self.folder_words))
        };
        (TEXTS.score(&self.features()) > 0.0)
            .then(|| task().unwrap_or(if is_agent { "subagent" } else { "other" }))
    }
}

/// The passages of product code. Only files that may hold one are lowered.
pub fn in_code<'i>(tree: Tree<'i>) -> Vec<Passage<'i>> {
    let files = tree
        .analysis
        .files
        .par_iter()
        .enumerate()
        .with_max_len(8)
        .filter(|it| it.1.may_be_product());
    let of_file = |(at, file): (usize, &'i crate::analysis::File)| {
        let symbols: Vec<_> = tree.index.symbols_in(at).collect();
        let holders = file.facts.prose.iter().map(|it| (symbols[it.definition as usize], it));
        let holders = holders.filter(|&(symbol, prose)| is_worth_lowering(tree, symbol, prose));
        holders.flat_map(|it| of_symbol(tree, it.0)).collect::<Vec<_>>()
    };
    files.flat_map_iter(of_file).collect()
}

fn is_worth_lowering(tree: Tree<'_>, symbol: Symbol, prose: &Prose) -> bool {
    let (label, voice) = (tree.label(symbol), Voice::of(&prose.sample));
    let is_named = || tree.is_about_prompts(symbol) || tree.mentions(symbol, "sending");
    let is_described = || {
        tree.mentions(symbol, "describing") || known("description").is_in_name(tree.name(symbol))
    };
    // A front end has prompts too, but most that it calls so are questions to the user.
    let is_core = !matches!(label, Label::Interface | Label::Support | Label::Dev);
    label != Label::Test
        && (voice.has_role
            || voice.directives >= 3 && prose.bytes >= 200
            || voice.directives >= 1 && prose.longest >= 200 && is_core
            || (voice.directives >= 1 || is_core && prose.longest >= 60) && is_named()
            || runs_model(tree, symbol)
            || !senders(tree, symbol).is_empty()
            || label == Label::Tools && prose.longest >= 40 && is_described())
}

fn runs_model(tree: Tree<'_>, symbol: Symbol) -> bool {
    tree.mentions(symbol, "sending") && tree.mentions(symbol, "running")
}

/// The users of a constant that may hand it to a model, whatever it is called and however it is worded.
fn senders(tree: Tree<'_>, constant: Symbol) -> Vec<Symbol> {
    let is_constant = tree.index.definition(constant).kind == Kind::Variable;
    let users = is_constant.then(|| route::users(tree, constant)).into_iter().flatten();
    users.map(|it| it.1).filter(|&it| runs_model(tree, it)).take(2).collect()
}

fn of_symbol(tree: Tree<'_>, symbol: Symbol) -> Vec<Passage<'_>> {
    let (index, definition) = (tree.index, tree.index.definition(symbol));
    let whole = index.expr(symbol);
    let is_builder = definition.kind == Kind::Function
        && (is_about_prompts(&definition.name) || known("renderer").has_name(&definition.name));
    let literals = whole.descendants().filter(|&it| {
        literal::is_literal(it)
            && index.symbol_of(it) == symbol
            && !literal::upwards(it)
                .any(|it| it.0.slot() != Slot::Callee && literal::is_shown(it.1))
    });
    let owner = index.owner(symbol).map_or("", |it| tree.name(it));
    let mut passages =
        group(tree, literals, is_builder.then_some(whole), &[owner, &definition.name]);
    let is_constant = definition.kind == Kind::Variable;
    if let [only] = &mut passages[..] {
        let sent =
            || senders(tree, symbol).into_iter().find_map(|it| route::sink(tree, symbol, it));
        only.sink = only.sink.or_else(sent);
    }
    for passage in &mut passages {
        passage.holders.push(symbol);
        passage.label = tree.analysis.files[symbol.file()]
            .label_at(passage.literals[0].line())
            .unwrap_or(passage.label);
        passage.is_unused = is_constant && passage.sink.is_none() && index.users(symbol).is_empty();
    }
    passages
}

/// A builder makes one text. Elsewhere each name holds its own.
pub fn group<'i>(
    tree: Tree<'i>,
    literals: impl Iterator<Item = Expr<'i>>,
    builder: Option<Expr<'i>>,
    outer_names: &[&'i str],
) -> Vec<Passage<'i>> {
    let mut groups: Vec<(Vec<Expr<'i>>, Expr<'i>, Vec<&str>, bool)> = Vec::new();
    let mut open = FxHashMap::<Vec<&str>, usize>::default();
    for literal in literals {
        let mut bindings = literal::bindings(literal);
        let is_description =
            bindings.last().is_some_and(|it| known("description").is_in_name(it.0));
        bindings.retain(|it| {
            builder.is_none() || is_description || it.1.is(Kind::Pair) && names_a_prompt(it.0)
        });
        let scope = bindings.last().map(|it| it.1).or(builder).unwrap_or(literal);
        let mut names: Vec<_> =
            outer_names.iter().copied().chain(bindings.iter().map(|it| it.0)).collect();
        names.retain(|it| !it.is_empty());
        names.dedup();
        let text = literal::spelled(literal);
        let is_whole = text.len() >= WHOLE_PROMPT && text.trim_start().starts_with("You are");
        match open.get(&names).map(|&at| &mut groups[at]).filter(|it| !(it.3 && is_whole)) {
            Some(group) => {
                group.0.push(literal);
                group.3 |= is_whole;
            }
            None => {
                open.insert(names.clone(), groups.len());
                groups.push((vec![literal], scope, names, is_whole));
            }
        }
    }
    let path = |scope: Expr<'_>| tree.index.path(scope.file());
    groups
        .into_iter()
        .map(|(literals, scope, names, _)| Passage::new(path(scope), literals, scope, &names))
        .collect()
}

/// What a builder calls one of its pieces says nothing of the whole, unless it is a prompt itself.
fn names_a_prompt(key: &str) -> bool {
    known("prompt").is_in_name(key) || known("system_option").has_name(key)
}
