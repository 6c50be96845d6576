//! The tree, one row a folder, down to where little is at stake.

use std::cmp::Reverse;

use super::stakes::{Stake, question_mark};
use crate::analysis::File;
use crate::base::escape;
use crate::base::label::Label;

pub const HEADING: &str = "1. The tree

A row is a folder with all its lines, and then its files and small folders by their main label.
Its other folders have rows of their own. `?` is unsure, `~` has several labels, `+N` counts those not named.";

/// A folder gets a row from this multiple of the priority from which a file is named.
const ROW_FACTOR: f32 = 7.0;
/// A folder is uniform if nearly all of it has one label, and the estimate is sure of that.
const UNIFORM_SHARE: f32 = 0.98;
const UNIFORM_DOUBT: f32 = 0.03;
/// Enough to tell what a uniform folder is.
const NAMES_OF_UNIFORM: usize = 10;
const LEAST_NAMES: usize = 3;
/// Below this share of its main label, a file or folder has several.
const MIXED: f32 = 0.85;
/// Sizes take a third of the tokens of a name, so only large ones are given.
const LARGE_LINES: u64 = 500;

/// A file, or a folder that holds more than one thing.
pub struct Node<'a> {
    /// A folder's ends with `/`, and the root's is empty.
    pub path: &'a str,
    pub stake: Stake,
    /// None for a file.
    pub children: Vec<Node<'a>>,
    /// Without tests, prose and data.
    pub files: Vec<&'a File>,
}

impl<'a> Node<'a> {
    pub fn root(files: &'a [File]) -> Self {
        Self::folder("", &Vec::from_iter(files.iter().filter(|it| Stake::of(it).code() > 0)))
    }

    fn folder(path: &'a str, files: &[&'a File]) -> Self {
        let below = |file: &'a File| {
            let end = file.path[path.len()..].find('/');
            &file.path[..end.map_or(file.path.len(), |at| path.len() + at + 1)]
        };
        let child = |files: &[&'a File]| match files {
            [file] => {
                let (stake, files) = (Stake::of(file), vec![*file]);
                Self { path: &file.path, stake, children: Vec::new(), files }
            }
            _ => {
                let (first, last) = (&files[0].path, &files[files.len() - 1].path);
                let mut ends = first.match_indices('/').map(|(at, _)| &first[..=at]);
                Self::folder(ends.rfind(|it| last.starts_with(it)).expect("they share one"), files)
            }
        };
        let children = Vec::from_iter(files.chunk_by(|a, b| below(a) == below(b)).map(child));
        let mut stake = Stake::default();
        children.iter().for_each(|child| stake.add(&child.stake));
        Self { path, stake, children, files: files.to_vec() }
    }

    pub fn is_file(&self) -> bool {
        self.children.is_empty()
    }

    fn is_uniform(&self) -> bool {
        self.stake.share(self.stake.main_label()) >= UNIFORM_SHARE
            && self.stake.mean_doubt() <= UNIFORM_DOUBT
    }

    /// Its row and those below it, with the files whose priority reaches `threshold`.
    pub fn rows(&self, threshold: f32) -> String {
        let is_collapsed = self.is_uniform();
        let (below, mut here): (Vec<_>, Vec<_>) = self.children.iter().partition(|it| {
            // The names in a wrapper, such as `src/`, tell more than its own.
            let is_most = 10 * it.stake.code() > 7 * self.stake.code();
            (is_most || !is_collapsed)
                && !it.is_file()
                && it.stake.priority >= ROW_FACTOR * threshold
        });
        here.sort_by(|a, b| b.stake.priority.total_cmp(&a.stake.priority));
        let over_threshold = here.partition_point(|it| it.stake.priority >= threshold);
        let most = if is_collapsed { NAMES_OF_UNIFORM } else { usize::MAX };
        let least = if below.is_empty() { LEAST_NAMES } else { 0 };
        let (named, unnamed) = here.split_at(over_threshold.clamp(least, most).min(here.len()));

        let lines = |label| {
            let own = here.iter().filter(|it| it.stake.main_label() == label);
            own.map(|it| it.stake.code()).sum::<u64>()
        };
        let mut labels = Vec::from_iter(Label::all().filter(|&label| lines(label) > 0));
        labels.sort_by_cached_key(|&label| Reverse(lines(label)));
        let path = if self.path.is_empty() { "./" } else { self.path };
        let mut text = format!("{} {}", escape::terminal(path), self.stake.code());
        for label in labels {
            let has_label = |it: &&&Self| it.stake.main_label() == label;
            let mut own = Vec::from_iter(named.iter().filter(has_label));
            own.sort_by_key(|it| it.path);
            let more = unnamed.iter().filter(has_label).count();
            // Odd files of another label are not worth the words.
            if !own.is_empty() || 10 * lines(label) >= self.stake.code() {
                let names = own.iter().map(|it| it.mention(self.path));
                let names = names.chain((more > 0).then(|| format!("+{more}")));
                text += &format!(" | {label}: {}", Vec::from_iter(names).join(" "));
            }
        }
        below.iter().fold(text + "\n", |text, it| text + &it.rows(threshold))
    }

    fn mention(&self, folder: &str) -> String {
        let stake = &self.stake;
        let is_mixed = stake.share(stake.main_label()) < MIXED;
        let mark = if is_mixed { "~" } else { question_mark(stake.mean_doubt()) };
        let size = (stake.code() >= LARGE_LINES).then(|| format!(" {}", stake.code()));
        let name = escape::terminal(&self.path[folder.len()..]);
        format!("{name}{mark}{}", size.unwrap_or_default())
    }
}
