//! `near-duplicate`: provider and tool files that are copies from end to end.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::matching::{Repeat, Run};
use super::prints::Print;
use crate::analysis::File;
use crate::audit::finding::{Finding, Rule, SourceLine, distinct};
use crate::base::label::Label;
use crate::base::number::grouped;
use crate::base::paths;
use crate::syntax::UnitKind;

/// Fewer shared lines are what any two implementations of one interface have in common.
const LEAST_SHARED_LINES: u32 = 50;
/// Of the lines of each file. At 75, two different tools matched by their boilerplate alone.
const LEAST_SHARED_PERCENT: u32 = 80;
const MOST_NOTES: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Pair {
    files: [usize; 2],
    shared: u32,
    /// Of the longer file's lines.
    percent: u32,
}

pub fn is_provider_or_tool(file: &File) -> bool {
    let own = || file.units().filter(|(_, it)| matches!(it.label, Label::Llm | Label::Tools));
    let lines: u64 = own().map(|(unit, _)| u64::from(unit.code)).sum();
    lines * 2 > file.product_code() && own().any(|(unit, _)| unit.kind == UnitKind::Function)
}

/// The families of such files. The repeats within one are taken out of `repeats`.
pub fn take(files: &[File], runs: &[Run], repeats: &mut Vec<Repeat>) -> Vec<Vec<Pair>> {
    let files_of = |repeat: &Repeat| [&repeat.original, &repeat.copy].map(|it| runs[it.run].file);
    let mut related: Vec<[usize; 2]> = repeats.iter().map(files_of).collect();
    related.sort_unstable();
    related.dedup();
    related.retain(|pair| pair[0] != pair[1]);
    related.retain(|pair| pair.iter().all(|&at| is_provider_or_tool(&files[at])));
    let mut pairs: Vec<Pair> = related.into_iter().filter_map(|pair| compare(runs, pair)).collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.percent));

    // A family of n files keeps its n - 1 closest pairs, and is headed by its first file.
    let mut parents: Vec<usize> = (0..files.len()).collect();
    pairs.retain(|pair| {
        let [a, b] = pair.files.map(|at| head(&mut parents, at));
        parents[a.max(b)] = a.min(b);
        a != b
    });
    repeats.retain(|repeat| {
        let [a, b] = files_of(repeat);
        head(&mut parents, b) == b || head(&mut parents, a) != head(&mut parents, b)
    });
    let mut families = BTreeMap::<usize, Vec<Pair>>::new();
    for pair in pairs {
        families.entry(head(&mut parents, pair.files[0])).or_default().push(pair);
    }
    families.into_values().collect()
}

fn head(parents: &mut [usize], mut at: usize) -> usize {
    while parents[at] != at {
        parents[at] = parents[parents[at]];
        at = parents[at];
    }
    at
}

fn compare(runs: &[Run], files: [usize; 2]) -> Option<Pair> {
    let [a, b] = files.map(|file| {
        let own = runs[runs.partition_point(|run| run.file < file)..].iter();
        own.take_while(|run| run.file == file).flat_map(|run| &run.prints).collect::<Vec<&Print>>()
    });
    let mut unmatched = FxHashMap::<u32, u32>::default();
    a.iter().for_each(|print| *unmatched.entry(print.nameless).or_default() += 1);
    let alike: FxHashMap<u32, u32> = a.iter().map(|print| (print.plain, print.nameless)).collect();
    let mut shared = 0;
    for print in &b {
        let left = unmatched.get_mut(alike.get(&print.plain).unwrap_or(&print.nameless));
        if let Some(left @ 1..) = left {
            *left -= 1;
            shared += 1;
        }
    }
    let percent = shared * 100 / a.len().max(b.len()) as u32;
    let is_alike = shared >= LEAST_SHARED_LINES && percent >= LEAST_SHARED_PERCENT;
    is_alike.then_some(Pair { files, shared, percent })
}

pub fn finding(files: &[File], family: &[Pair]) -> Finding {
    let paths = distinct(family.iter().flat_map(|pair| pair.files).map(|at| &files[at].path));
    let is_shared =
        |folder: &&str| paths.iter().all(|path| paths::ancestors(path).any(|it| it == *folder));
    let common = paths::ancestors(&paths[0]).find(is_shared).unwrap_or_default().len();
    let short = |path: &str| format!("`{}`", path[common..].trim_start_matches('/'));
    let note = |pair: &Pair| {
        let [a, b] = pair.files.map(|at| short(&files[at].path));
        let both = if family.len() == 1 { "they".to_owned() } else { format!("{a} and {b}") };
        format!("{both} share {} lines, {}% of the longer", grouped(pair.shared), pair.percent)
    };
    Finding {
        message: match &paths[..] {
            [a, b] => format!("{} and {} are nearly the same", short(a), short(b)),
            _ => format!(
                "{} and {} more files are nearly the same",
                short(&paths[0]),
                paths.len() - 1
            ),
        },
        lines: family.iter().map(|pair| u64::from(pair.shared)).sum(),
        notes: family.iter().take(MOST_NOTES).map(note).collect(),
        help: "keep one, and pass it what differs".to_owned(),
        paths: paths.clone(),
        ..Finding::new(Rule::NearDuplicate, &paths[0], SourceLine::new(&paths[0], 1))
    }
}
