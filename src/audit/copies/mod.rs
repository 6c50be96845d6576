//! `copied-block`: live product code that stands in more than one place.
//!
//! `prints` reduces each line to a hash, and `matching` finds the repeats among them. Those that
//! make up `whole_files` keep a rule of their own.

mod additions;
mod matching;
mod prints;
mod whole_files;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::additions::Additions;
use self::matching::{LEAST_LINES, Repeat, Run, Span};
use super::finding::{Finding, Rule, SourceLine, distinct, some_of};
use super::ledger::Ledger;
use crate::analysis::{Analysis, File};
use crate::inventory::tools::LineRange;

const MOST_NAMED: usize = 4;

/// Indices of files, and lines with both ends.
type Lines = (usize, u32, u32);

/// `live` has had the dead code taken out.
pub fn find(analysis: &Analysis<'_>, live: &Ledger<'_>) -> Vec<Finding> {
    let files = &analysis.files;
    let left = Vec::from_iter((0..files.len()).flat_map(|at| live.left(at).to_le_bytes()));
    let inputs = [
        env!("AUDIT_HASH").as_bytes(),
        analysis.tree_key(),
        analysis.config.text.as_bytes(),
        &left,
    ];
    let (wholes, blocks) = analysis.remember("copies", &inputs, || {
        let each = (0..files.len()).into_par_iter();
        let runs: Vec<Run> = each.flat_map_iter(|at| runs(analysis, live, at)).collect();
        let mut repeats = matching::find(&runs);
        (whole_files::take(files, &runs, &mut repeats), families(&runs, repeats))
    });
    let mut findings: Vec<Finding> =
        wholes.iter().map(|family| whole_files::finding(files, family)).collect();
    let mut taken = FxHashMap::<String, u32>::default();
    for family in blocks {
        let mut finding = finding(files, &family);
        let count = taken.entry(finding.id.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            finding.id += &format!("#{count}");
        }
        findings.push(finding);
    }
    findings
}

fn runs(analysis: &Analysis<'_>, live: &Ledger<'_>, at: usize) -> Vec<Run> {
    if live.left(at) < LEAST_LINES as u64 {
        return Vec::new();
    }
    let file = &analysis.files[at];
    let prints = prints::of(analysis, file);
    if live.left(at) == u64::from(file.facts.lines.code) {
        return vec![Run { file: at, prints }];
    }
    let rows = live.rows_left(at);
    let parts = prints.split(|print| rows.get(print.line as usize - 1) != Some(&true));
    parts.filter(|it| !it.is_empty()).map(|it| Run { file: at, prints: it.to_vec() }).collect()
}

/// Each family is an original and its copies. Repeats of much the same lines are one family.
fn families(runs: &[Run], mut repeats: Vec<Repeat>) -> Vec<Vec<Lines>> {
    repeats.sort_by_key(|it| (it.original.run, it.original.prints.start, it.original.prints.end));
    let mut families: Vec<Vec<Span>> = Vec::new();
    for Repeat { original, copy } in repeats {
        let is_same = |family: &&mut Vec<Span>| {
            let (known, new) = (&family[0].prints, &original.prints);
            let shared = known.end.min(new.end).saturating_sub(new.start);
            family[0].run == original.run && 4 * shared >= 3 * known.len().max(new.len())
        };
        match families.last_mut().filter(is_same) {
            Some(family) => family.push(copy),
            None => families.push(vec![original, copy]),
        }
    }
    let lines = |span: &Span| {
        let Run { file, prints } = &runs[span.run];
        (*file, prints[span.prints.start].line, prints[span.prints.end - 1].line)
    };
    families.iter().map(|family| family.iter().map(lines).collect()).collect()
}

fn finding(files: &[File], family: &[Lines]) -> Finding {
    let block = |&(at, start, end): &Lines| LineRange { path: files[at].path.clone(), start, end };
    let size =
        |&(at, start, end): &Lines| u64::from(files[at].facts.lines.code_between(start, end));
    let blocks: Vec<LineRange> = family.iter().map(block).collect();
    let (file, first) = (&files[family[0].0], &blocks[0]);
    let name = &file.facts.units[file.unit_at(first.start.midpoint(first.end))].name;
    let subject = if name.is_empty() { file.path.clone() } else { format!("{}:{name}", file.path) };
    let places = blocks.iter().map(|it| format!("{}:{}-{}", it.path, it.start, it.end));
    let others = blocks[1..].iter().map(|block| &block.path);
    let copied = match &distinct(others)[..] {
        [path] if *path == first.path => "in the same file".to_owned(),
        [path] => format!("in `{path}`"),
        paths => format!("in {} files", paths.len()),
    };
    let times = match blocks.len() - 1 {
        1 => String::new(),
        count => format!(" {count} times"),
    };
    let original = format!("`{}:{}-{}`", first.path, first.start, first.end);
    Finding {
        message: format!("{original} is repeated{times} {copied}"),
        lines: family[1..].iter().map(size).sum(),
        paths: distinct(blocks.iter().map(|block| &block.path)),
        notes: vec![format!("compare {}", some_of(places, MOST_NAMED))],
        help: "keep one, and pass it what differs".to_owned(),
        blocks: blocks.clone(),
        ..Finding::new(Rule::CopiedBlock, &subject, SourceLine::new(&first.path, first.start))
    }
}
