//! The words and shapes of a definition, each with the zone where it was found.

use crate::base::paths;
use crate::classify::File;
use crate::syntax::words::{self, Word};
use crate::syntax::{Unit, UnitKind};

/// What a word that occurs once, up to three times, up to seven times and more often counts for.
const FREQUENCY_WEIGHTS: [f32; 4] = [1.0, 1.5, 2.0, 2.5];
/// Keeps the few words of a tiny definition from counting for as much as a whole function's.
const BAG_DAMPING: f32 = 12.0;

/// The part of a definition, its file or its path in which a word stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Zone {
    Folder,
    OuterFolder,
    FileName,
    FileText,
    Import,
    Owner,
    Name,
    Body,
    Summary,
    FileSummary,
    Shape,
}

impl Zone {
    pub const ALL: [Zone; 11] = [
        Self::Folder,
        Self::OuterFolder,
        Self::FileName,
        Self::FileText,
        Self::Import,
        Self::Owner,
        Self::Name,
        Self::Body,
        Self::Summary,
        Self::FileSummary,
        Self::Shape,
    ];

    /// A word means something particular in a name, and the same in any running text.
    pub fn holds_names(self) -> bool {
        matches!(
            self,
            Self::Folder
                | Self::OuterFolder
                | Self::FileName
                | Self::Import
                | Self::Owner
                | Self::Name
        )
    }

    pub fn group(self) -> Group {
        match self {
            Self::Folder | Self::OuterFolder | Self::FileName => Group::Path,
            Self::FileText | Self::FileSummary | Self::Import => Group::File,
            Self::Owner | Self::Name | Self::Summary => Group::Names,
            Self::Body | Self::Shape => Group::Body,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Folder => "folder",
            Self::OuterFolder => "outer-folder",
            Self::FileName => "file-name",
            Self::FileText => "file",
            Self::Import => "import",
            Self::Owner => "owner",
            Self::Name => "name",
            Self::Body => "body",
            Self::Summary => "comment",
            Self::FileSummary => "file-comment",
            Self::Shape => "shape",
        }
    }
}

/// Zones whose coefficient grows or shrinks together with the length of the file.
#[derive(Clone, Copy)]
pub enum Group {
    Path,
    File,
    Names,
    Body,
}

impl Group {
    pub const ALL: [Group; 4] = [Self::Path, Self::File, Self::Names, Self::Body];

    pub fn name(self) -> &'static str {
        ["path", "file", "names", "body"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub struct Feature {
    pub zone: Zone,
    pub word: u32,
    pub strength: f32,
}

pub fn of_unit(file: &File, unit: &Unit, features: &mut Vec<Feature>) {
    let parent = &file.facts.units[unit.parent as usize];
    names(Zone::Name, [unit.name.as_str()], features);
    names(Zone::Owner, [unit.related.as_str(), &parent.name, &parent.related], features);
    bag(Zone::Body, &unit.words, features);
    bag(Zone::Summary, &unit.summary, features);
    features.extend(shapes(unit).map(shape));
}

/// The features that all definitions of a file share.
pub fn of_file(file: &File) -> Vec<Feature> {
    let mut features = Vec::new();
    if file.ruling.is_some() || !file.language.is_code() {
        return features;
    }
    let mut folders =
        paths::folder(&file.path).rsplit('/').filter(|name| !["src", "lib"].contains(name));
    let mut stem = paths::stem(&file.path);
    let nearest = folders.next().unwrap_or_default();
    if ["mod", "index", "lib", "__init__"].contains(&stem) {
        stem = nearest;
    }
    names(Zone::FileName, [stem], &mut features);
    names(Zone::Folder, [nearest], &mut features);
    names(Zone::OuterFolder, folders, &mut features);
    names(
        Zone::Import,
        file.facts.imports.iter().map(|import| import.module.as_str()),
        &mut features,
    );
    bag(Zone::FileText, &file.facts.words, &mut features);
    bag(Zone::FileSummary, &file.facts.units[0].summary, &mut features);
    features.push(shape(paths::extension(&file.path)));
    features
}

/// A definition's kind, size and query captures.
pub fn shapes(unit: &Unit) -> impl Iterator<Item = &str> {
    let kind = match unit.kind {
        UnitKind::Function if unit.code >= 60 => "long_function",
        UnitKind::Function => "function",
        UnitKind::Container | UnitKind::Type => "type",
        _ => "value",
    };
    ["any", kind].into_iter().chain(unit.signals.iter().map(String::as_str))
}

/// Shapes are spelled with an `@`, so that none is taken for a word.
pub fn shape_word(name: &str) -> String {
    format!("@{}", name.to_lowercase())
}

fn shape(name: &str) -> Feature {
    Feature { zone: Zone::Shape, word: words::id(shape_word(name).as_bytes()), strength: 0.3 }
}

fn names<'a>(zone: Zone, names: impl IntoIterator<Item = &'a str>, features: &mut Vec<Feature>) {
    let mut ids = Vec::new();
    names.into_iter().for_each(|name| words::of_name(name, |word| ids.push(words::id(word))));
    ids.sort_unstable();
    ids.dedup();
    let strength = 1.0 / (ids.len() as f32 + 1.0).sqrt();
    features.extend(ids.into_iter().map(|word| Feature { zone, word, strength }));
}

fn bag(zone: Zone, words: &[Word], features: &mut Vec<Feature>) {
    let weight = |word: &Word| FREQUENCY_WEIGHTS[word.frequency()];
    let scale = 1.0
        / (words.iter().map(|word| weight(word) * weight(word)).sum::<f32>() + BAG_DAMPING).sqrt();
    features.extend(words.iter().map(|word| Feature {
        zone,
        word: word.id(),
        strength: weight(word) * scale,
    }));
}
