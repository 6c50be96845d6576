//! The files where most lines are in doubt, each with what tells its job.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::stakes::{self, Stake, question_mark};
use super::{Question, excerpt};
use crate::analysis::{Analysis, File};
use crate::base::label::Label;
use crate::base::{escape, paths};
use crate::config::place;
use crate::index::{Index, Link};
use crate::syntax::{Unit, UnitKind};

pub const HEADING: &str = "3. Files and definitions in doubt

The most doubtful first. A file has its lines, the runner-up label after `or`, the files that use it, its
first comment, and then its main definitions by label. Judge the file, and then each definition.
`NAME.*` is a class or type with methods: an answer for it moves them all, whatever label they are listed under.";

/// More never fit.
const MOST_FILES: usize = 220;
/// A file is listed from this multiple of the priority from which the tree names it.
const FILE_FACTOR: f32 = 5.0;
/// A definition is named from this multiple, or if it is among the first few of its file.
const DEFINITION_FACTOR: f32 = 0.5;
const LEAST_DEFINITIONS: usize = 4;
const MOST_DEFINITIONS: usize = 110;
const DEFINITIONS_IN_BRIEF: usize = 16;
/// Short definitions count as this many lines more, since each may be a subsystem's only trace.
const DEFINITION_LINES: f32 = 8.0;
/// Other subsystems hide among the methods of the loop, and take its label.
const LOOP_WEIGHT: f32 = 1.5;
const HIDDEN_IN_LOOP: f32 = 0.15;
/// Below this doubt, a file of the interface needs only a few names to confirm it.
const SURE_INTERFACE: f32 = 0.02;
const SHORTEST_DEFINITION: u32 = 4;
const LONG_DEFINITION: u32 = 100;
const MOST_USERS: usize = 2;
const DEFINITIONS_TRACED: usize = 6;
const LONGEST_COMMENT: usize = 100;

pub struct Doubtful<'a> {
    path: &'a str,
    priority: f32,
    head: String,
    /// By priority, highest first.
    definitions: Vec<Definition>,
    /// How many of them are worth naming, however much room there is.
    most: usize,
}

struct Definition {
    line: u32,
    priority: f32,
    label: Label,
    mention: String,
}

/// By priority, highest first.
pub fn doubtful<'a>(analysis: &'a Analysis<'_>, index: &Index<'_>) -> Vec<Doubtful<'a>> {
    let weighed = analysis.files.iter().enumerate().filter(|it| it.1.ruling.is_none());
    let priority = |file| Stake::of(file).priority * (1.0 + LOOP_WEIGHT * share(file, Label::Loop));
    let mut ranked = Vec::from_iter(weighed.map(|(at, file)| (priority(file), at)));
    ranked.retain(|it| it.0 > 0.0);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.truncate(MOST_FILES);
    let describe = |(priority, at): (f32, usize)| {
        let file = &analysis.files[at];
        let is_plain = share(file, Label::Interface) > 1.0 - SURE_INTERFACE;
        Doubtful {
            path: &file.path,
            priority,
            head: head(analysis, index, at),
            definitions: definitions(file),
            most: if is_plain { LEAST_DEFINITIONS } else { MOST_DEFINITIONS },
        }
    };
    ranked.into_par_iter().map(describe).collect()
}

pub fn questions<'a>(
    all: &'a [Doubtful<'_>],
    threshold: f32,
) -> impl Iterator<Item = Question> + 'a {
    all.iter().take_while(move |it| it.priority >= FILE_FACTOR * threshold).map(move |it| {
        let over_threshold =
            it.definitions.partition_point(|it| it.priority >= DEFINITION_FACTOR * threshold);
        it.question(over_threshold.clamp(LEAST_DEFINITIONS, it.most))
    })
}

impl Doubtful<'_> {
    pub fn in_brief(&self) -> Question {
        self.question(DEFINITIONS_IN_BRIEF)
    }

    fn question(&self, most: usize) -> Question {
        let mut by_label = BTreeMap::<Label, Vec<&Definition>>::new();
        for definition in self.definitions.iter().take(most) {
            by_label.entry(definition.label).or_default().push(definition);
        }
        let mut groups = Vec::from_iter(by_label);
        groups.sort_by_key(|(_, own)| Reverse(own.len()));
        let groups = groups.into_iter().map(|(label, mut own)| {
            own.sort_by_key(|it| it.line);
            format!("{label}: {}", Vec::from_iter(own.iter().map(|it| &*it.mention)).join(" "))
        });
        let more = self.definitions.len().saturating_sub(most);
        let list = Vec::from_iter(groups.chain((more > 0).then(|| format!("+{more}")))).join(" | ");
        let list = if list.is_empty() { list } else { format!("  {list}\n") };
        Question { place: self.path.to_owned(), text: format!("{}\n{list}", self.head) }
    }
}

/// The share of a file's lines that is expected to have a label, tests aside.
fn share(file: &File, label: Label) -> f32 {
    let code = file.units().filter(|it| it.1.label != Label::Test);
    let lines = code.clone().map(|(unit, it)| unit.code as f32 * it.probability(label));
    lines.sum::<f32>() / code.map(|it| it.0.code).sum::<u32>().max(1) as f32
}

fn head(analysis: &Analysis<'_>, index: &Index<'_>, at: usize) -> String {
    let (file, stake) = (&analysis.files[at], Stake::of(&analysis.files[at]));
    let main = stake.main_label();
    let others = Label::all().filter(|&it| it != main).map(|it| (share(file, it), it));
    let runner_up = others.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 >= 0.02);
    let mut text = format!("{} {} {main}", escape::terminal(&file.path), stake.code());
    text.extend(runner_up.map(|(_, label)| format!(" or {label}")));
    text.extend(users(analysis, index, at).map(|users| format!(", used by {users}")));
    text.extend(first_comment(analysis, file).map(|comment| format!(" \"{comment}\"")));
    text
}

fn definitions(file: &File) -> Vec<Definition> {
    let names = place::names(&file.facts.units);
    let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let mut same_name = BTreeMap::<String, Vec<&String>>::new();
    names.iter().for_each(|name| same_name.entry(last(name)).or_default().push(name));
    let owners = BTreeSet::from_iter(names.iter().filter_map(|it| Some(it.rsplit_once('.')?.0)));
    let hidden = HIDDEN_IN_LOOP * share(file, Label::Loop);
    let is_listed = |unit: &Unit, name: &str| {
        !unit.name.is_empty()
            && !name.is_empty()
            && unit.kind != UnitKind::Test
            && unit.code >= SHORTEST_DEFINITION
    };
    let listed = file.units().zip(&names).filter(|((unit, _), name)| is_listed(unit, name));
    let all = listed.map(|((unit, verdict), name)| {
        let is_plain = same_name[&last(name)].iter().all(|other| *other == name);
        let members = if owners.contains(name.as_str()) { place::WITH_MEMBERS } else { "" };
        let name = escape::terminal(&if is_plain { last(name) } else { name.clone() }) + members;
        let size = (unit.code >= LONG_DEFINITION).then(|| format!(" {}", unit.code));
        let hidden = if verdict.is_settled() { 0.0 } else { hidden };
        let definition = Definition {
            line: unit.line,
            priority: (unit.code as f32 + DEFINITION_LINES) * (stakes::priority(verdict) + hidden),
            label: verdict.label,
            mention: format!(
                "{name}{}{}",
                question_mark(verdict.doubt()),
                size.unwrap_or_default()
            ),
        };
        (name, definition)
    });
    let mut all = Vec::from_iter(all);
    all.sort_by(|a, b| b.1.priority.total_cmp(&a.1.priority));
    // A type and its `impl` blocks go by one name.
    let mut seen = BTreeSet::new();
    all.into_iter().filter_map(|(name, it)| seen.insert(name).then_some(it)).collect()
}

/// The product's files that use its longest definitions most.
fn users(analysis: &Analysis<'_>, index: &Index<'_>, at: usize) -> Option<String> {
    let is_distinct = |it: &_| index.named(&index.definition(*it).name).nth(1).is_none();
    let symbols = index.symbols_in(at).skip(1);
    let mut symbols = Vec::from_iter(symbols.filter(|it| !index.is_member(*it) || is_distinct(it)));
    symbols.sort_by_key(|&it| Reverse(index.definition(it).end - index.definition(it).start));
    let mut counts = BTreeMap::<usize, u32>::new();
    for symbol in symbols.into_iter().take(DEFINITIONS_TRACED) {
        let is_long_name = index.definition(symbol).name.len() >= 10;
        for (user, link) in index.users(symbol) {
            let is_sure = link != Link::ByName || is_long_name && is_distinct(&symbol);
            if is_sure && user.file() != at && analysis.files[user.file()].may_be_product() {
                *counts.entry(user.file()).or_default() += 1;
            }
        }
    }
    let mut users = Vec::from_iter(counts);
    users.sort_by_key(|it| Reverse(it.1));
    let named =
        users.iter().take(MOST_USERS).map(|it| short_name(index.path(it.0), index.path(at)));
    let more = (users.len() > MOST_USERS).then(|| format!("+{}", users.len() - MOST_USERS));
    (!users.is_empty()).then(|| Vec::from_iter(named.chain(more)).join(" "))
}

/// Its stem, after its folder's name unless it stands beside `other`.
fn short_name(path: &str, other: &str) -> String {
    let (folder, stem) = (paths::folder(path), paths::stem(path));
    escape::terminal(&match folder == paths::folder(other) || folder.is_empty() {
        true => stem.to_owned(),
        false => format!("{}/{stem}", paths::file_name(folder)),
    })
}

/// The first comment down to the head of the first definition that is neither a licence nor a directive.
fn first_comment(analysis: &Analysis<'_>, file: &File) -> Option<String> {
    const BOILERPLATE: [&str; 12] = [
        "copyright",
        "license",
        "spdx",
        "eslint",
        "@ts-",
        "noqa",
        "pylint",
        "biome-",
        "coding:",
        "/usr/bin",
        "go:build",
        "ruff:",
    ];
    let text = analysis.source.text(&file.path).filter(|_| file.facts.not_parsed.is_none())?;
    let end = file.facts.units.get(1).map_or(file.facts.lines.total(), |it| it.line + 3);
    let is_comment = |line: u32| file.facts.lines.code_between(line, line) == 0;
    let lines = Vec::from_iter((1..=end).zip(text.lines()));
    let is_joined = |a: &(u32, &str), b: &(u32, &str)| {
        // A blank line ends a run of `//` or `#`, and not a docstring.
        let is_gap = b.1.trim().is_empty() && a.1.trim_start().starts_with(['/', '#']);
        is_comment(a.0) == is_comment(b.0) && !is_gap
    };
    let comments = lines.chunk_by(is_joined).filter(|run| is_comment(run[0].0)).map(|run| {
        let bare = run.iter().map(|it| it.1.trim_matches(|it: char| "/*!#\"'-=─ \t".contains(it)));
        Vec::from_iter(bare).join(" ")
    });
    let says_something = |comment: &String| {
        let comment = comment.to_lowercase();
        comment.split_whitespace().nth(2).is_some()
            && !BOILERPLATE.iter().any(|it| comment.contains(it))
    };
    comments.into_iter().find(says_something).map(|comment| {
        let first_sentence = comment.find(". ").filter(|&end| end >= 25).unwrap_or(comment.len());
        excerpt(&comment[..first_sentence], LONGEST_COMMENT)
    })
}
