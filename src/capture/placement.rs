//! Gives each word of a request the file and line that it came from.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::matcher::{Matcher, Run};
use crate::analysis::{Analysis, File};
use crate::base::label::Label;

/// Shorter runs are common turns of phrase, unless they make up a whole line or string.
const TELLING_WORDS: usize = 6;
/// A gap of up to this many words between two runs of one file is a value in its template.
const HOLE_WORDS: usize = 8;

#[derive(Clone, Copy)]
pub struct IndexedLine {
    /// Its index in the analysis.
    pub file: usize,
    pub line: u32,
}

/// One for each of the matcher's words. `declared` is the file that declares a block's tool.
pub fn of(
    matcher: &Matcher,
    analysis: &Analysis<'_>,
    is_taken: &[bool],
    declared: impl Fn(usize) -> Option<usize>,
) -> Vec<Option<IndexedLine>> {
    let files = &analysis.files;
    let found: Vec<Vec<Run>> = files.par_iter().map(|file| runs(matcher, analysis, file)).collect();
    let mut by_block = BTreeMap::<usize, BTreeMap<usize, Vec<&Run>>>::new();
    for (file, runs) in found.iter().enumerate() {
        for run in runs {
            let candidates = by_block.entry(matcher.words[run.start].block).or_default();
            candidates.entry(file).or_default().push(run);
        }
    }
    let in_all: Vec<usize> =
        found.iter().map(|runs| runs.iter().map(|run| run.lines.len()).sum()).collect();
    let mut source_lines: Vec<Option<IndexedLine>> = vec![None; matcher.words.len()];
    for (block, candidates) in by_block {
        // The file that explains most goes first, so a variant for another model gets nothing.
        loop {
            let is_open = |word: usize| source_lines[word].is_none() && !is_taken[word];
            let offers =
                candidates.iter().map(|(&file, runs)| (file, offer(matcher, runs, is_open)));
            let best = offers.filter(|(_, words)| !words.is_empty()).max_by_key(|(file, words)| {
                let is_declared = declared(block) == Some(*file);
                let is_product = files[*file].may_be_product();
                (is_product, words.len(), is_declared, in_all[*file], Reverse(*file))
            });
            let Some((file, words)) = best else { break };
            words
                .into_iter()
                .for_each(|(word, line)| source_lines[word] = Some(IndexedLine { file, line }));
        }
    }
    fill_holes(matcher, &mut source_lines);
    source_lines
}

/// A test that holds the whole prompt is not where it came from. The longest runs come first.
fn runs(matcher: &Matcher, analysis: &Analysis<'_>, file: &File) -> Vec<Run> {
    if file.ruling.as_ref().is_some_and(|ruling| ruling.label == Label::Test) {
        return Vec::new();
    }
    let (mut runs, _) = matcher.runs(&analysis.source.text(&file.path).unwrap_or_default());
    runs.retain(|run| {
        (matcher.length(run.words()) >= TELLING_WORDS || matcher.holds_a_phrase(run))
            && file.label_at(run.lines[0]) != Some(Label::Test)
    });
    runs.sort_by_key(|run| Reverse(run.lines.len()));
    runs
}

/// The open words that one file's runs explain, with their lines.
fn offer(
    matcher: &Matcher,
    runs: &[&Run],
    is_open: impl Fn(usize) -> bool,
) -> BTreeMap<usize, u32> {
    let mut words = BTreeMap::new();
    for run in runs {
        let open = Vec::from_iter(run.words().zip(&run.lines).filter(|(word, _)| is_open(*word)));
        // What is left of a run that another file has mostly explained must tell by itself.
        let is_whole = open.len() == run.lines.len() && matcher.holds_a_phrase(run);
        if is_whole || matcher.length(open.iter().map(|(word, _)| *word)) >= TELLING_WORDS {
            for (word, line) in open {
                words.entry(word).or_insert(*line);
            }
        }
    }
    words
}

fn fill_holes(matcher: &Matcher, source_lines: &mut [Option<IndexedLine>]) {
    let placed =
        Vec::from_iter(source_lines.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))));
    for pair in placed.windows(2) {
        let [(before, first), (after, second)] = [pair[0], pair[1]];
        let is_one_text =
            first.file == second.file && matcher.words[before].block == matcher.words[after].block;
        if is_one_text && after - before <= HOLE_WORDS + 1 {
            source_lines[before + 1..after].fill(Some(first));
        }
    }
}
