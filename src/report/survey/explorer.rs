//! The data behind the HTML page's tree of folders and files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::base::label::Label;
use crate::compare::{Measured, Survey};

/// The files that a page lists by name, which weigh about a megabyte.
const MOST_FILES: usize = 24_000;

#[derive(Serialize)]
pub struct Tree<'a> {
    name: &'a str,
    /// False where the scan lists no files, and the tree holds only each label's main places.
    whole: bool,
    root: Node<'a>,
}

/// Nested and terse, because the files are most of the page's weight.
#[derive(Serialize)]
#[serde(untagged)]
enum Node<'a> {
    /// The names of folders end with `/`. Lines of no listed file go under the empty name.
    Folder(BTreeMap<&'a str, Node<'a>>),
    /// For each label: its number and its lines, and in a mixed file the ends of its longest run.
    File(Vec<Vec<u64>>),
}

pub fn trees(survey: &Survey) -> Vec<Tree<'_>> {
    let files: usize = survey.measured().map(|(_, measured)| measured.files.len()).sum();
    let fair = MOST_FILES / survey.measured().count().max(1);
    let most = if files > MOST_FILES { fair } else { usize::MAX };
    survey.measured().map(|(harness, measured)| Tree::of(&harness.name, measured, most)).collect()
}

/// At most `most` paths, taken from each label in turn, so that a small label keeps its files.
fn largest(measured: &Measured, most: usize) -> BTreeSet<&str> {
    let mut ranked = Vec::new();
    for label in Label::product() {
        let each = measured.files.iter();
        let mut own = Vec::from_iter(each.filter_map(|it| Some((it.lines.get(&label)?, &it.path))));
        own.sort_by_key(|(lines, _)| Reverse(**lines));
        ranked.extend(own.into_iter().enumerate().map(|(rank, (_, path))| (rank, path.as_str())));
    }
    ranked.sort_unstable();
    let mut kept = BTreeSet::new();
    for (_, path) in ranked {
        if kept.len() < most {
            kept.insert(path);
        }
    }
    kept
}

impl<'a> Tree<'a> {
    fn of(name: &'a str, measured: &'a Measured, most: usize) -> Self {
        let mut root = Node::Folder(BTreeMap::new());
        let (whole, kept) = (!measured.files.is_empty(), largest(measured, most));
        let (listed, others): (Vec<_>, Vec<_>) =
            measured.files.iter().partition(|file| kept.contains(file.path.as_str()));
        for file in listed {
            for (&label, &lines) in &file.lines {
                let run = file.runs.get(&label).into_iter().flat_map(|run| [run.0, run.1]);
                root.add(
                    &file.path,
                    [label as u64, lines].into_iter().chain(run.map(u64::from)).collect(),
                );
            }
        }
        for file in others {
            let folder = &file.path[..root.known_part(&file.path)];
            file.lines
                .iter()
                .for_each(|(&label, &lines)| root.add(folder, vec![label as u64, lines]));
        }
        for (&label, total) in measured.labels.iter().filter(|(l, _)| !whole && l.is_product()) {
            total.main_paths.iter().for_each(|main_path| {
                root.add(&main_path.path, vec![label as u64, main_path.code])
            });
            let listed: u64 = total.main_paths.iter().map(|main_path| main_path.code).sum();
            root.add("", vec![label as u64, total.code.saturating_sub(listed)]);
        }
        Self { name, whole, root }
    }
}

impl<'a> Node<'a> {
    fn add(&mut self, path: &'a str, part: Vec<u64>) {
        let Self::Folder(children) = self else { return };
        if let Some(slash) = path.find('/') {
            let (folder, rest) = path.split_at(slash + 1);
            children.entry(folder).or_insert(Self::Folder(BTreeMap::new())).add(rest, part);
        } else if let Self::File(parts) = children.entry(path).or_insert(Self::File(Vec::new())) {
            match parts.iter_mut().find(|known| known[0] == part[0]) {
                Some(known) => known[1] += part[1],
                None => parts.push(part),
            }
        }
    }

    /// The length of the deepest folder of `path` that the tree has.
    fn known_part(&self, path: &str) -> usize {
        let (Self::Folder(children), Some(slash)) = (self, path.find('/')) else { return 0 };
        let (folder, rest) = path.split_at(slash + 1);
        children.get(folder).map_or(0, |child| folder.len() + child.known_part(rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::{LabelledFile, scaffold_row};

    #[test]
    fn files_that_are_not_listed_keep_their_lines_in_the_nearest_folder() {
        let file = |(path, label, lines): (&str, Label, u64)| LabelledFile {
            path: path.to_owned(),
            lines: BTreeMap::from([(label, lines)]),
            runs: BTreeMap::new(),
        };
        let files = [
            ("a/big.py", Label::Llm, 90),
            ("a/b/less.py", Label::Llm, 80),
            ("a/least.py", Label::Llm, 70),
            ("turn.py", Label::Loop, 5),
        ];
        let measured = scaffold_row().unwrap().measured.unwrap();
        let measured = Measured { files: files.map(file).into(), ..measured };
        assert_eq!(
            serde_json::to_string(&Tree::of("x", &measured, 2).root).unwrap(),
            r#"{"a/":{"":[[1,150]],"big.py":[[1,90]]},"turn.py":[[0,5]]}"#
        );
    }
}
