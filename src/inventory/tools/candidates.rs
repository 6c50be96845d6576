//! Makes a candidate of each declaration, and weighs it by its own features.

use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Declaration, Shape};
use super::knowledge::{Role, essence, is_tool_name, list, mentions_tools, names_a_tool, role};
use super::lists::{self, NameList};
use super::routes::{Route, Tracer};
use super::{gather, naming, peers, shortlist};
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::index::{Expr, Index, Kind, Slot};
use crate::inventory::scorer::{Features, Goal, Scorer};
use crate::syntax::words::parts;

pub static SCORER: LazyLock<Scorer> =
    LazyLock::new(|| Scorer::new("tools", Goal::Each, include_str!("../../../model/tools.txt")));

/// A declaration that scores no more in the first round is dropped. That round goes by the priors,
/// so that a fit does not move the features that it is fitted on.
const CANDIDATE_THRESHOLD: f32 = -3.6;
/// Tracing is slow, so only a candidate above this is followed to where it is registered.
const TRACING_THRESHOLD: f32 = CANDIDATE_THRESHOLD + 1.5;
/// A candidate above this is surely a tool.
const CONFIDENCE_THRESHOLD: f32 = 0.5;

pub struct Candidate<'i> {
    pub declared: Declaration<'i>,
    pub routes: Vec<Route<'i>>,
    pub features: Features,
    pub score: f32,
}

impl<'i> Candidate<'i> {
    /// Declarations of one style are written the same way.
    pub fn style(&self) -> (Shape, &str) {
        (
            self.declared.shape,
            self.declared.kind.split(' ').find(|it| names_a_tool(it)).unwrap_or_default(),
        )
    }

    pub fn is_core(&self) -> bool {
        parts(&self.declared.name).len() <= 3 && list("core").is_in(&self.declared.name)
    }

    /// The lists, maps and functions that first gather it.
    pub fn gatherers(&self) -> impl Iterator<Item = Expr<'i>> {
        self.routes.iter().filter_map(|route| Some(route.gathered?.1))
    }

    pub fn is_unused(&self) -> bool {
        !self.routes.is_empty()
            && self.routes.iter().all(|it| it.is_dead_end && it.gathered.is_none())
    }

    pub fn is_sure(&self) -> bool {
        self.score > CONFIDENCE_THRESHOLD
    }
}

/// Sorted by name, and then best first.
pub fn all<'i>(
    analysis: &'i Analysis<'i>,
    index: &'i Index<'i>,
) -> (Vec<Candidate<'i>>, Vec<NameList<'i>>) {
    let mut files = shortlist::declaring(analysis, index);
    let in_file = |&file: &usize| {
        let by_user = analysis.files[file].facts.declared.iter().map(|it| Declaration {
            lines: it.lines,
            text: it.text.clone(),
            ..Declaration::new(index.code(file), Shape::UsersRule, &it.name)
        });
        let found = by_user.chain(gather::in_file(index, file));
        let found = found
            .filter(|it| analysis.files[it.at.file()].label_at(it.lines.0) != Some(Label::Test));
        found
            .map(|it| weighed(analysis, it))
            .filter(|it| it.score > CANDIDATE_THRESHOLD)
            .collect::<Vec<_>>()
    };
    let mut all: Vec<_> = files.par_iter().with_max_len(1).flat_map_iter(in_file).collect();
    let mut seen = FxHashSet::default();
    all.retain(|it| seen.insert((it.declared.at, it.declared.name.clone())));
    let mut tracer = Tracer::new(analysis, index);
    for found in &mut all {
        let is_traced =
            !matches!(found.declared.shape, Shape::Data | Shape::Prose | Shape::UsersRule);
        if is_traced && found.score > TRACING_THRESHOLD {
            found.routes = tracer.routes(found.declared.at);
        }
    }
    // A class that holds a declaration is only its implementation.
    let holders: FxHashSet<_> = all
        .iter()
        .filter(|it| !it.declared.name.is_empty() && it.is_sure())
        .filter_map(|it| index.owner(index.symbol_of(it.declared.at)))
        .collect();
    all.retain(|it| {
        !it.declared.name.is_empty()
            || it.declared.shape != Shape::Class
            || !holders.contains(&index.symbol_of(it.declared.at))
    });
    for found in &mut all {
        naming::name(index, &mut tracer, found);
        found.features.set("gathered", found.routes.iter().any(|it| it.gathered.is_some()));
        found.features.set("offered", found.routes.iter().any(|it| it.is_offered));
        found.features.set("unused", found.is_unused());
        add_name_features(found);
    }
    all.retain(|it| is_tool_name(&it.declared.name));

    let mut spellings = FxHashMap::default();
    let mut likely: Vec<_> = all.iter().filter(|it| it.score > -1.0).collect();
    likely.sort_by(|a, b| a.score.total_cmp(&b.score));
    spellings.extend(
        likely
            .iter()
            .filter(|it| it.declared.shape == Shape::Class)
            .map(|it| (essence(it.declared.at.text()), it.declared.name.clone())),
    );
    spellings
        .extend(likely.iter().map(|it| (essence(&it.declared.name), it.declared.name.clone())));
    let constants = likely
        .iter()
        .filter_map(|it| Some(it.declared.parts.get(&Role::Name)?.expr))
        .filter(|it| matches!(it.kind(), Kind::Name | Kind::Member));
    files.extend(shortlist::listing(
        analysis,
        index,
        spellings.values().map(String::as_str).chain(constants.map(Expr::text)),
    ));
    files.sort_unstable();
    files.dedup();
    let mut lists: Vec<_> = files
        .par_iter()
        .with_max_len(1)
        .flat_map_iter(|&file| lists::in_file(index, file, &spellings))
        .collect();
    lists.retain(|it| analysis.files[it.at.file()].label_at(it.at.line()) != Some(Label::Test));
    add_listed(analysis, index, &mut all, &lists);
    peers::add_features(analysis, &mut all, &lists);
    all.iter_mut().for_each(|it| it.score = SCORER.score(&it.features));
    all.sort_by(|a, b| a.declared.name.cmp(&b.declared.name).then(b.score.total_cmp(&a.score)));
    (all, lists)
}

fn weighed<'i>(analysis: &Analysis<'_>, declared: Declaration<'i>) -> Candidate<'i> {
    let (at, shape, file) = (declared.at, declared.shape, &analysis.files[declared.at.file()]);
    let titles = std::iter::once(at)
        .chain(at.ancestors())
        .filter(|it| it.is(Kind::Pair) || it.kind().is_definition() || it.is(Kind::Call));
    let titles: Vec<_> = titles.map(Expr::name).filter(|it| !it.is_empty()).take(5).collect();
    let around = format!("{} {}", declared.kind, titles.join(" "));
    let own = parts(&declared.name);
    let speaks_of = |words: &str, text: &str| {
        parts(text).iter().any(|it| !own.contains(it) && list(words).is(it))
    };
    let (is_typed, is_near) = (declared.is_typed(), mentions_tools(&around));
    let is_described =
        declared.has(Role::Description) || !declared.text.is_empty() && shape != Shape::Class;
    let is_runnable = declared.has(Role::Handler) && declared.has(Role::Arguments);
    // As in `description: other.description`, which converts tools and declares none.
    let is_borrowed = declared.parts.get(&Role::Description).is_some_and(|it| {
        matches!(it.expr.kind(), Kind::Member | Kind::Call)
            && role(it.expr.name()) == Some(Role::Description)
            && it.expr.name().starts_with(char::is_lowercase)
    });
    let odds = |label| file.probability_at(declared.lines.0, label);
    let function = at.enclosing(Kind::Function).into_iter();
    let mut choices =
        function.flat_map(|it| list("forcing").words().flat_map(move |word| it.find(word)));
    let mut features = Features::default();
    for (name, holds) in [
        ("typed", is_typed),
        ("near", is_near && !is_typed),
        ("tool-path", mentions_tools(&file.path)),
        ("described", is_described),
        ("schema", declared.has(Role::Schema)),
        ("arguments", declared.has(Role::Arguments) && !declared.has(Role::Schema)),
        ("handler", declared.has(Role::Handler)),
        (
            "canonical",
            !is_typed
                && is_described
                && declared.has(Role::Name)
                && declared.has(Role::Schema)
                && (declared.has(Role::Handler) || at.children().count() <= 4),
        ),
        ("class", shape == Shape::Class),
        ("decorated", shape == Shape::Decorated),
        ("function", shape == Shape::Function),
        ("positional", shape == Shape::Positional),
        ("bare-call", shape == Shape::Positional && !is_described && !is_runnable),
        ("data", shape == Shape::Data),
        ("prose", shape == Shape::Prose),
        ("hosted", shape == Shape::Hosted),
        ("name-only", shape == Shape::Listed),
        ("users-rule", shape == Shape::UsersRule),
        ("decoy", !is_typed && !is_near && speaks_of("decoys", &around)),
        (
            "decoy-key",
            declared.has(Role::Decoy) && !declared.has(Role::Schema) && shape != Shape::Class,
        ),
        (
            "sample",
            speaks_of("samples", &around)
                || own.len() <= 2
                    && list("samples").is_in(&declared.name)
                    && own.last().is_some_and(|it| it == "tool"),
        ),
        ("borrowed", is_borrowed),
        (
            "forced",
            shape != Shape::Hosted
                && choices.any(|it| it.get(Slot::Value).is_none_or(|it| it.text() != "auto")),
        ),
    ] {
        features.set(name, holds);
    }
    features.set("tool-label", odds(Label::Tools));
    features.set("interface-label", odds(Label::Interface));
    features.set("dev-label", odds(Label::Dev) + odds(Label::Test));
    Candidate { score: SCORER.prior_score(&features), declared, routes: Vec::new(), features }
}

fn add_name_features(found: &mut Candidate<'_>) {
    let (name, features) = (&found.declared.name, &mut found.features);
    features.set("derived-name", found.declared.is_name_derived);
    let is_made_up = found.declared.is_name_derived || features.has("filed");
    let (words, adapters) = (parts(name), list("adapters"));
    let is_generic =
        name.ends_with("tool_set") || words.iter().all(|it| it == "tool" || adapters.is(it));
    features.set("adapter", is_generic || is_made_up && adapters.is_in(name));
    features.set(
        "named-by-function",
        found.declared.is_name_derived
            && found.declared.shape != Shape::Class
            && found.declared.shape != Shape::Hosted,
    );
    features.set("capital-name", name.contains(char::is_uppercase));
    features.set("dotted-name", name.contains('.'));
    features.set("placeholder", list("placeholders").is(name));
    found.score = SCORER.prior_score(features);
}

/// The names that a list has and nothing declares.
fn add_listed<'i>(
    analysis: &Analysis<'_>,
    index: &Index<'_>,
    all: &mut Vec<Candidate<'i>>,
    lists: &[NameList<'i>],
) {
    let sure: FxHashSet<_> =
        all.iter().filter(|it| it.is_sure()).map(|it| it.declared.name.clone()).collect();
    for list in lists.iter().filter(|it| it.is_complete() || it.is_sdk_option(index)) {
        let is_sole = list.is_sdk_option(index) || list.names.len() > 3.max(2 * sure.len());
        for (name, item) in list.names.iter().filter(|it| !sure.contains(&it.0)) {
            let mut found = weighed(analysis, Declaration::new(*item, Shape::Listed, name));
            found.features.set("sole-list", is_sole);
            add_name_features(&mut found);
            all.push(found);
        }
    }
}
