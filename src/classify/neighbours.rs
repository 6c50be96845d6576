//! What the code around a definition looks like: the same file and folder, its users, what it uses.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Own;
use super::scores::Scores;
use crate::base::paths;
use crate::classify::{File, UnitId};
use crate::syntax::words;

/// A name with more definitions than this says nothing about which one a mention means.
const MOST_WITH_SAME_NAME: usize = 3;
/// Other files count in full from this size, relative to the file that is labelled. With no such
/// limit, a file of one line relabelled a fifth of the 163 lines beside it.
const FULL_WEIGHT_RATIO: f32 = 0.6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    SameFile,
    Adjacent,
    Users,
    Used,
    FileUsers,
    FileUsed,
    SamePrefix,
    SameFolder,
    OuterFolder,
    SamePackage,
}

impl Relation {
    pub const ALL: [Relation; 10] = [
        Self::SameFile,
        Self::Adjacent,
        Self::Users,
        Self::Used,
        Self::FileUsers,
        Self::FileUsed,
        Self::SamePrefix,
        Self::SameFolder,
        Self::OuterFolder,
        Self::SamePackage,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SameFile => "rest-of-file",
            Self::Adjacent => "definitions-beside-it",
            Self::Users => "code-that-uses-it",
            Self::Used => "code-that-it-uses",
            Self::FileUsers => "files-that-use-its-file",
            Self::FileUsed => "files-that-its-file-uses",
            Self::SamePrefix => "files-named-alike",
            Self::SameFolder => "rest-of-folder",
            Self::OuterFolder => "folder-above",
            Self::SamePackage => "rest-of-package",
        }
    }
}

/// The label shares of each relation's code, in the order of [`Relation::ALL`].
pub type Surroundings = [Scores; Relation::ALL.len()];

/// Sums of label probabilities, weighted by size. A unit that is not weighed has all zeros.
pub struct Neighbourhood<'a> {
    files: &'a [File],
    units: Vec<Vec<UnitSums>>,
    by_file: Vec<FileSums>,
    prefixes: FxHashMap<(&'a str, u32), Scores>,
    folders: FxHashMap<&'a str, Scores>,
    subtrees: FxHashMap<&'a str, Scores>,
    packages: FxHashMap<&'a str, Scores>,
}

#[derive(Clone, Copy, Default)]
struct UnitSums {
    own: Scores,
    /// `own`, scaled to add up to 1.
    normalised: Scores,
    users: Scores,
    used: Scores,
}

#[derive(Clone, Copy, Default)]
struct FileSums {
    total: Scores,
    /// `total`, scaled so that one huge file does not speak for its folder.
    damped: Scores,
    users: Scores,
    used: Scores,
}

impl<'a> Neighbourhood<'a> {
    /// `scores` holds each unit's own score, if it is weighed.
    pub fn new(files: &'a [File], scores: &[Vec<Option<Own>>]) -> Self {
        let sums = |(file, scores): (&File, &Vec<Option<Own>>)| {
            let own = file.facts.units.iter().zip(scores).map(|(unit, score)| {
                score.map_or_else(Scores::default, |score| {
                    score.total().probabilities().scaled((unit.code as f32).sqrt())
                })
            });
            own.map(|own| UnitSums { own, normalised: normalised(own), ..UnitSums::default() })
                .collect::<Vec<_>>()
        };
        let mut all = Self {
            files,
            units: files.par_iter().zip(scores).map(sums).collect(),
            by_file: vec![FileSums::default(); files.len()],
            prefixes: FxHashMap::default(),
            folders: FxHashMap::default(),
            subtrees: FxHashMap::default(),
            packages: FxHashMap::default(),
        };
        all.sum_places();
        all.follow_mentions();
        all
    }

    fn sum_places(&mut self) {
        for ((file, units), sums) in self.files.iter().zip(&self.units).zip(&mut self.by_file) {
            units.iter().for_each(|unit| sums.total.add(&unit.own, 1.0));
            if sums.total.sum() == 0.0 {
                continue;
            }
            sums.damped = sums.total.scaled(1.0 / sums.total.sum().sqrt());
            self.prefixes.entry(prefix(&file.path)).or_default().add(&sums.damped, 1.0);
            self.folders.entry(paths::folder(&file.path)).or_default().add(&sums.damped, 1.0);
            self.packages.entry(file.package()).or_default().add(&sums.damped, 1.0);
            for folder in paths::ancestors(&file.path) {
                self.subtrees.entry(folder).or_default().add(&sums.damped, 1.0);
            }
        }
    }

    /// Ties each definition to those whose names it mentions. That needs no import to resolve.
    fn follow_mentions(&mut self) {
        let is_weighed = |&(at, index): &UnitId| self.units[at][index].own.sum() > 0.0;
        let weighed_in =
            |at: usize| (0..self.units[at].len()).map(move |it| (at, it)).filter(is_weighed);
        let unit = |(at, index): UnitId| &self.files[at].facts.units[index];
        let mut defined: FxHashMap<u32, Vec<UnitId>> = FxHashMap::default();
        for id in (0..self.files.len()).flat_map(weighed_in) {
            defined.entry(words::id(unit(id).name.as_bytes())).or_default().push(id);
        }
        defined.retain(|_, same_name| same_name.len() <= MOST_WITH_SAME_NAME);
        let links_from = |at: usize| {
            let mut links = Vec::new();
            for user in weighed_in(at) {
                let named = unit(user).mentions.iter().filter_map(|name| defined.get(name));
                for same_name in named.filter(|it| !it.contains(&user)) {
                    let is_local = same_name.iter().any(|it| it.0 == at);
                    let share = 1.0 / if is_local { 1 } else { same_name.len() } as f32;
                    let meant = same_name.iter().filter(|it| !is_local || it.0 == at);
                    links.extend(meant.map(|&used| (user, used, share)));
                }
            }
            links
        };
        let links: Vec<_> = (0..self.files.len()).into_par_iter().map(links_from).collect();
        // In order, since a sum of floats depends on it.
        for ((at, index), (other, target), share) in links.into_iter().flatten() {
            let user = self.units[at][index].normalised;
            let used = self.units[other][target].normalised;
            self.units[other][target].users.add(&user, share);
            self.units[at][index].used.add(&used, share);
            if other != at {
                self.by_file[other].users.add(&user, share);
                self.by_file[at].used.add(&used, share);
            }
        }
    }

    /// The surroundings of each unit of a file, by its index.
    pub fn in_file(&self, at: usize) -> impl Fn(usize) -> Surroundings {
        let (file, sums, units) = (&self.files[at], &self.by_file[at], &self.units[at]);
        let others = |all: Option<&Scores>| without(all.copied().unwrap_or_default(), &sums.damped);
        let folder = paths::folder(&file.path);
        // The rest of the tree, or of a folder, that is tiny beside this file says little about it.
        let weight = |others: Scores| {
            let ratio = others.sum() / sums.damped.sum().max(f32::MIN_POSITIVE);
            let part = (ratio / FULL_WEIGHT_RATIO).min(1.0);
            part * part * part
        };
        let of_place = |all| shares(others(all)).scaled(weight(others(all)));
        let of_links = |links| shares(links).scaled(weight(others(self.subtrees.get(""))));
        let shared = [
            of_links(sums.users),
            of_links(sums.used),
            of_place(self.prefixes.get(&prefix(&file.path))),
            of_place(self.folders.get(folder)),
            of_place(self.subtrees.get(paths::folder(folder))),
            of_place(self.packages.get(file.package())),
        ];
        move |index| {
            let mut adjacent = Scores::default();
            for other in (index.saturating_sub(2).max(1)..units.len().min(index + 3))
                .filter(|&other| other != index)
            {
                adjacent.add(&units[other].normalised, 1.0 / other.abs_diff(index) as f32);
            }
            let unit = &units[index];
            let own = [without(sums.total, &unit.own), adjacent, unit.users, unit.used].map(shares);
            std::array::from_fn(|relation| {
                *own.get(relation).unwrap_or_else(|| &shared[relation - own.len()])
            })
        }
    }
}

/// A file's folder and the first word of its name.
fn prefix(path: &str) -> (&str, u32) {
    let mut first = None;
    words::of_name(paths::stem(path), |word| first = first.or(Some(words::id(word))));
    (paths::folder(path), first.unwrap_or_default())
}

fn without(mut all: Scores, part: &Scores) -> Scores {
    all.add(part, -1.0);
    Scores(all.0.map(|sum| sum.max(0.0)))
}

fn normalised(sums: Scores) -> Scores {
    sums.scaled(1.0 / sums.sum().max(f32::MIN_POSITIVE))
}

/// Few neighbours count for less than many, and the root lets a small share still be heard.
fn shares(sums: Scores) -> Scores {
    Scores(sums.scaled(1.0 / (sums.sum() + 1.0)).0.map(f32::sqrt))
}
