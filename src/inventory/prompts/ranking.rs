//! Weighs which prompt leads the main agent's system prompt.

use std::sync::LazyLock;

use rayon::prelude::*;

use super::assembly::Assembly;
use super::passage::{Passage, side_task};
use super::route::{Root, Route};
use super::{Passages, Tree, files, literal};
use crate::base::label::Label;
use crate::index::{Kind, Truth};
use crate::inventory::declared::Site;
use crate::inventory::knowledge::known;
use crate::inventory::scorer::{Features, Goal, Scorer};
use crate::syntax::word_lists::Words;

pub static PROMPTS: LazyLock<Scorer> = LazyLock::new(|| {
    Scorer::new("prompts", Goal::Best, include_str!("../../../model/prompts.txt"))
});

/// How many of the best candidates are traced to the model, and how many of those are assembled.
const TRACED: usize = 24;
const ASSEMBLED: usize = 6;
/// How many builders of one text are tried.
const ROOTS: usize = 3;
const ONE_LINER: usize = 100;
/// More than all weights together, for a text where a review says that the system prompt opens.
const DECLARED_BONUS: f32 = 100.0;

pub struct Candidate<'p, 'i> {
    pub passage: &'p Passage<'i>,
    pub features: Features,
    pub score: f32,
    pub assembly: Option<Assembly<'i>>,
    route: Route<'i>,
}

/// The best first. Each round looks closer at fewer.
pub fn rank<'p, 'i>(tree: Tree<'i>, passages: &'p Passages<'i>) -> Vec<Candidate<'p, 'i>> {
    let prompts = passages.all.par_iter().filter(|it| it.kind().is_some_and(|kind| kind != "tool"));
    let weighed = prompts.map(|passage| {
        let features = of_text(tree, passage);
        Candidate { passage, features, score: 0.0, assembly: None, route: Route::default() }
    });
    let mut ranked: Vec<_> = weighed.collect();
    let declared = tree.analysis.config.review.system_prompts.first();
    let declared = declared.and_then(|place| Site::of(tree.analysis, place));
    let bonus = |it: &Passage<'_>| {
        let (path, line) = (tree.index.path(it.file()), literal::lines(it.literals[0]).0);
        DECLARED_BONUS * f32::from(declared.as_ref().is_some_and(|site| site.holds(path, line)))
    };
    let sort = |ranked: &mut [Candidate<'_, '_>]| {
        ranked.iter_mut().for_each(|it| it.score = PROMPTS.score(&it.features) + bonus(it.passage));
        ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    };
    sort(&mut ranked);
    ranked.par_iter_mut().take(TRACED).for_each(|it| it.trace(tree));
    sort(&mut ranked);
    ranked.par_iter_mut().take(ASSEMBLED).for_each(|it| it.assemble(tree, passages));
    sort(&mut ranked);
    while let Some(best) = ranked.first_mut().filter(|it| it.assembly.is_none()) {
        best.assemble(tree, passages);
        sort(&mut ranked);
    }
    ranked
}

/// From 0 at 250 bytes to 1 at 8,000: each doubling counts alike.
fn size(bytes: usize) -> f32 {
    libm::log2f((bytes as f32 / 250.0).clamp(1.0, 32.0)) / 5.0
}

fn breadth(text: &str) -> f32 {
    known("breadth").count_in(text).min(16) as f32 / 16.0
}

/// Whether a name has a word that narrows what a prompt is for.
fn is_narrow(name: &Words) -> bool {
    let lists = ["prompt", "system", "main", "plain", "model_family"].map(known);
    name.singles().any(|word| {
        !lists.iter().any(|it| it.has_word(word)) && !word.contains(|it: char| it.is_ascii_digit())
    })
}

fn of_text(tree: Tree<'_>, it: &Passage<'_>) -> Features {
    let (mut features, voice) = (Features::default(), &it.voice);
    let is_default = |&holder: &_| {
        let (words, kind) = (Words::of(tree.name(holder)), tree.index.definition(holder).kind);
        // `system_prompt: str = "name"`
        words.has("default")
            || it.is_computed && kind != Kind::Function && words.has("system_prompt")
    };
    let path = tree.index.path(it.file());
    let mut tails =
        path.match_indices('/').map(|(at, _)| &path[at + 1..]).filter(|it| it.contains('/'));
    features.set("role", voice.has_role);
    features.set("introduces", voice.introduces);
    features.set("proper_name", voice.has_proper_name);
    features.set("agent_role", voice.is_agent);
    features.set("size", size(it.text.len()));
    features.set("breadth", breadth(&it.text));
    features.set("one_liner", it.text.len() < ONE_LINER);
    features.set("named_system", it.is_called("system"));
    features.set("named_prompt", it.is_called("prompt") || known("prompt").is_in(&it.folder_words));
    features.set("named_main", it.is_called("main"));
    features.set(
        "default_choice",
        it.is_file() && (it.holders.iter().any(is_default) || it.file_words.has("default")),
    );
    features.set("whole_file", it.is_file());
    features.set("includes", it.is_file() && !files::included(tree, it.scope).is_empty());
    features.set("computed_name", it.is_computed && it.holders.is_empty());
    features.set("override", it.is_file() && tails.any(|it| tree.index.file_at(it).is_some()));
    features.set("one_model", it.is_called("model_family"));
    features.set("narrow_name", !it.is_file() && is_narrow(&it.name_words));
    features.set("narrow_file", is_narrow(&it.file_words));
    features.set("side_name", it.named_task().is_some());
    features.set("side_opening", it.spoken_task().is_some());
    features.set(
        "side_folder",
        side_task(&it.folder_words).is_some() || known("side_folder").is_in(&it.folder_words),
    );
    features.set("retired", it.is_called("retired"));
    features.set("core_label", matches!(it.label, Label::Llm | Label::Loop));
    features
        .set("side_label", matches!(it.label, Label::Tools | Label::Orchestration | Label::Safety));
    features.set("dev", it.label == Label::Dev);
    features.set("sent", it.sink.is_some());
    features.set("sent_with_tools", it.sink.is_some_and(literal::offers_tools));
    features
}

impl<'i> Candidate<'_, 'i> {
    fn trace(&mut self, tree: Tree<'i>) {
        let (route, features) = (Route::of(tree, self.passage), &mut self.features);
        let is_system = |trail: &Vec<_>| {
            trail.last().is_some_and(|&it| known("system").is_in_name(tree.name(it)))
        };
        let is_function = |&it: &_| tree.index.definition(it).kind == Kind::Function;
        features.set("sent", !route.sinks.is_empty());
        features
            .set("sent_with_tools", route.sinks.iter().any(|it| literal::offers_tools(it.expr)));
        features.set("system_builder", route.builders.iter().any(is_system));
        features.set("side_users", route.has_side_user && !route.has_general_user);
        features.set("near_loop", route.is_near_loop);
        features.set(
            "unused",
            !route.has_users
                && route.sinks.is_empty()
                && self.passage.holders.iter().any(is_function),
        );
        self.route = route;
    }

    /// Of its builders and sinks, the one that makes most of it.
    fn assemble(&mut self, tree: Tree<'i>, passages: &Passages<'i>) {
        let head = self.passage;
        let mut builders = self.route.builders.clone();
        builders.sort_by_key(|trail| {
            let words = Words::of(tree.name(trail[trail.len() - 1]));
            (!known("system").is_in(&words), is_narrow(&words), std::cmp::Reverse(trail.len()))
        });
        let builders = builders
            .into_iter()
            .take(ROOTS)
            .map(|trail| Root::new(tree, tree.index.expr(trail[trail.len() - 1]), trail));
        let own = Root::new(tree, head.scope, head.holders.clone());
        let roots = builders.chain(self.route.sinks.iter().take(ROOTS).cloned()).chain([own]);
        let assemblies: Vec<_> =
            roots.map(|root| Assembly::of(tree, passages, head, &root)).collect();
        let leads = assemblies.iter().filter_map(|it| it.leads).max();
        let largest = assemblies.into_iter().max_by_key(Assembly::bytes).unwrap_or_default();
        self.features.set("assembled", (size(largest.bytes()) - size(head.text.len())).max(0.0));
        // The text that gives the role stands for the whole.
        if head.voice.has_role {
            let whole = literal::joined(&Vec::from_iter(largest.sent()));
            self.features.set("breadth", breadth(&whole));
            self.features.set("one_liner", whole.len() < ONE_LINER);
        }
        self.features.set("conditional", leads == Some(Truth::Unknown));
        self.features.set("ruled_out", leads == Some(Truth::False));
        self.assembly = Some(largest);
    }
}
