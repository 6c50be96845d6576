//! The files and tools that have another name than in an earlier revision.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::finding::Finding;
use crate::analysis::Analysis;
use crate::base::paths;
use crate::inventory::tools::Tool;
use crate::source::renames::{self, Candidate};

/// A tool's name is a part of its tokens, and can stand in its description too.
const RENAMING_TOKENS: u32 = 8;

/// From today's name to the earlier one.
#[derive(Default)]
pub struct Moves {
    files: FxHashMap<String, String>,
    tools: FxHashMap<String, String>,
    is_whole_change: OnceLock<bool>,
}

impl Moves {
    /// By content, since git does not see a move until it is staged.
    pub fn between(before: (&Analysis<'_>, &[Tool]), now: (&Analysis<'_>, &[Tool])) -> Self {
        let mut moves = Self { files: moved_files(before.0, now.0), ..Self::default() };
        let lacks = |tools: &[Tool], tool: &Tool| tools.iter().all(|it| it.name != tool.name);
        let mut gone: Vec<&Tool> = before.1.iter().filter(|tool| lacks(now.1, tool)).collect();
        for new in now.1.iter().filter(|tool| lacks(before.1, tool)) {
            let is_same = |old: &&Tool| {
                old.path == moves.file(&new.path)
                    && old.tokens.abs_diff(new.tokens) <= RENAMING_TOKENS
                    && old.lines.abs_diff(new.lines) <= old.lines / 10
            };
            if let Some(at) = gone.iter().position(is_same) {
                moves.tools.insert(new.name.clone(), gone.remove(at).name.clone());
            }
        }
        moves
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.tools.is_empty()
    }

    /// Whether files moved, and no word changed but those of their paths. What is then found anew
    /// was there before, under a name that hid it.
    pub fn are_all(&self, before: &Analysis<'_>, now: &Analysis<'_>) -> bool {
        let check = || {
            let paths = self.files.iter().flat_map(|(path, earlier)| [path, earlier]);
            let names: FxHashSet<&str> = paths.flat_map(|path| words(path)).collect();
            let content = |analysis: &Analysis<'_>, path: &str| {
                let text = analysis.source.text(path).unwrap_or_default();
                // A sum, since a formatter may sort the imports again.
                let others = words(&text).filter(|word| !names.contains(word));
                others.map(|word| FxBuildHasher.hash_one(word)).fold(0, u64::wrapping_add)
            };
            let is_same = |path: &str| content(now, path) == content(before, self.file(path));
            let moved: FxHashSet<&str> = self.files.values().map(String::as_str).collect();
            only_in(before, now).iter().all(|it| moved.contains(it) || content(before, it) == 0)
                && now.files.par_iter().all(|file| is_same(&file.path))
        };
        !self.files.is_empty() && *self.is_whole_change.get_or_init(check)
    }

    /// The path that a file had.
    pub fn file<'a>(&'a self, path: &'a str) -> &'a str {
        self.files.get(path).map_or(path, String::as_str)
    }

    /// The name that a tool had.
    pub fn tool<'a>(&'a self, name: &'a str) -> &'a str {
        self.tools.get(name).map_or(name, String::as_str)
    }

    /// The id that a finding would have had.
    pub fn id(&self, finding: &Finding) -> String {
        let Some(subject) = finding.subject() else { return finding.id.clone() };
        let (rule, path) = (finding.rule.name(), &finding.place.path);
        match subject.strip_prefix(path) {
            Some(rest) => format!("{rule}:{}{rest}", self.file(path)),
            None => format!("{rule}:{}", self.tool(subject)),
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn moved_files(before: &Analysis<'_>, now: &Analysis<'_>) -> FxHashMap<String, String> {
    let (gone, come) = (only_in(before, now), only_in(now, before));
    if gone.is_empty() || come.is_empty() {
        return FxHashMap::default();
    }
    let pairs = renames::find(&candidates(before, &gone), &candidates(now, &come));
    let mut moved: FxHashMap<&str, &str> =
        pairs.iter().map(|&(from, to)| (come[to], gone[from])).collect();
    // A file of little but imports has no line left after a move, so it follows its neighbours.
    let folders: FxHashMap<&str, &str> = pairs
        .iter()
        .map(|&(from, to)| (paths::folder(come[to]), paths::folder(gone[from])))
        .collect();
    let taken: FxHashSet<&str> = moved.values().copied().collect();
    for path in come {
        let Some(folder) = folders.get(paths::folder(path)) else { continue };
        let earlier = paths::join(folder, paths::file_name(path));
        if let Some(at) = gone.binary_search(&&*earlier).ok().filter(|_| !taken.contains(&*earlier))
        {
            moved.entry(path).or_insert(gone[at]);
        }
    }
    moved.into_iter().map(|(path, earlier)| (path.to_owned(), earlier.to_owned())).collect()
}

fn only_in<'a>(one: &'a Analysis<'_>, other: &Analysis<'_>) -> Vec<&'a str> {
    let paths = one.files.iter().map(|file| file.path.as_str());
    paths.filter(|path| other.index_of(path).is_none()).collect()
}

fn candidates<'a>(analysis: &Analysis<'_>, paths: &[&'a str]) -> Vec<Candidate<'a>> {
    let candidate = |&path: &&'a str| {
        let text = analysis.source.text(path).unwrap_or_default();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        Candidate { path, marks: lines.map(|line| FxBuildHasher.hash_one(line)).collect() }
    };
    paths.par_iter().map(candidate).collect()
}
