//! Where each label mostly lives: places that hold much of it and little else.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::MainPath;
use crate::analysis::File;
use crate::base::label::Label;

const MOST_PATHS: usize = 5;

type ByLabel = [u64; Label::Vendored as usize + 1];

pub fn find(files: &[File]) -> BTreeMap<Label, Vec<MainPath>> {
    let mut places: FxHashMap<&str, ByLabel> = FxHashMap::default();
    let mut whole = ByLabel::default();
    for file in files.iter().filter(|file| file.language.is_code()) {
        let mut lines = ByLabel::default();
        file.units()
            .for_each(|(unit, verdict)| lines[verdict.label as usize] += u64::from(unit.code));
        let add =
            |sums: &mut ByLabel| sums.iter_mut().zip(lines).for_each(|(sum, lines)| *sum += lines);
        add(&mut whole);
        let folders = file.path.match_indices('/').map(|(at, _)| &file.path[..=at]);
        folders.chain([file.path.as_str()]).for_each(|place| add(places.entry(place).or_default()));
    }
    Label::all().map(|label| (label, best(&places, label, whole[label as usize]))).collect()
}

fn best(places: &FxHashMap<&str, ByLabel>, label: Label, total: u64) -> Vec<MainPath> {
    // Tests beside product code do not make a folder any less of a main path.
    let rivals = if label.is_product() { Label::product().count() } else { Label::all().count() };
    let fit = |lines: &ByLabel| {
        lines[label as usize] as f64 / (total + lines[..rivals].iter().sum::<u64>()) as f64
    };
    let holding = places.iter().filter(|(_, lines)| lines[label as usize] > 0);
    let mut ranked: Vec<(f64, &str, u64)> =
        holding.map(|(&path, lines)| (fit(lines), path, lines[label as usize])).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.len().cmp(&a.1.len())).then(a.1.cmp(b.1)));
    let holds = |outer: &str, inner: &str| outer.ends_with('/') && inner.starts_with(outer);
    let mut main_paths: Vec<MainPath> = Vec::new();
    for (_, path, code) in ranked {
        if main_paths.len() < MOST_PATHS
            && !main_paths.iter().any(|it| holds(&it.path, path) || holds(path, &it.path))
        {
            main_paths.push(MainPath { path: path.to_owned(), code });
        }
    }
    main_paths
}
