//! Reads the keyword rules of queries/capabilities/, whose README gives the format.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::phrases::{Occurrence, Phrase, Phrases, expand};
use crate::base::label::Label;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/queries/capabilities");

/// What a rule is looked for in.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum On {
    /// Identifiers, and strings too short to be sentences.
    #[default]
    Code,
    Definition,
    String,
    /// Any string, sentences too.
    Text,
    Path,
    Tool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vocabulary {
    /// The words of a path or a definition that is named for the capability.
    pub words: Pattern,
    /// The words of a path in which its rules mean something else.
    pub except: Pattern,
    /// The words in the name of a function that does its main work.
    pub verbs: Pattern,
    /// The subsystems beside its own in which its code is expected.
    pub also: Vec<Label>,
    rule: Vec<KeywordRule>,
}

impl Vocabulary {
    pub fn excepts(&self, found: &[Occurrence]) -> bool {
        !self.except.is_empty() && self.except.holds(found)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KeywordRule {
    /// Its place in [`KeywordRules::capabilities`].
    #[serde(skip)]
    pub capability: usize,
    /// Its first term is the anchor: everything else is looked for around that.
    pub name: Pattern,
    pub line: Pattern,
    pub near: Pattern,
    pub file: Pattern,
    pub on: On,
    pub whole: bool,
    pub inside: Option<String>,
    pub weight: f32,
    pub yes: String,
    pub no: String,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    pub text: String,
    /// Sorted phrases, and whether one of them must occur or none may.
    #[serde(skip)]
    terms: Vec<(Vec<Phrase>, bool)>,
}

impl Pattern {
    fn compile(&mut self, phrases: &mut Phrases) {
        for term in self.text.split('+').map(str::trim).filter(|term| !term.is_empty()) {
            let spelled = expand(term.trim_start_matches('!'));
            let mut any: Vec<_> = spelled.iter().map(|text| phrases.add(text)).collect();
            any.sort_unstable();
            any.dedup();
            self.terms.push((any, !term.starts_with('!')));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// An empty pattern holds everywhere.
    pub fn holds(&self, found: &[Occurrence]) -> bool {
        self.terms.iter().all(|(any, is_wanted)| {
            found.iter().any(|it| any.binary_search(&it.phrase).is_ok()) == *is_wanted
        })
    }
}

#[derive(Default)]
pub struct KeywordRules {
    /// In the order of their ids.
    pub capabilities: Vec<(String, Vocabulary)>,
    pub rules: Vec<KeywordRule>,
    pub phrases: Phrases,
    by_anchor: FxHashMap<Phrase, Vec<u16>>,
}

impl KeywordRules {
    pub fn embedded() -> &'static Self {
        static EMBEDDED: LazyLock<KeywordRules> = LazyLock::new(|| {
            let (mut tables, mut all) = (BTreeMap::new(), KeywordRules::default());
            for label in Label::product() {
                let file = FILES.get_file(format!("{}.toml", label.name()));
                let text = file.and_then(|file| file.contents_utf8()).unwrap_or_default();
                tables.append(&mut toml::from_str(text).expect("a test reads the rules"));
            }
            tables.into_iter().for_each(|(id, vocabulary)| all.add(id, vocabulary));
            all
        });
        &EMBEDDED
    }

    fn add(&mut self, id: String, mut vocabulary: Vocabulary) {
        for mut rule in std::mem::take(&mut vocabulary.rule) {
            for pattern in [&mut rule.name, &mut rule.line, &mut rule.near, &mut rule.file] {
                pattern.compile(&mut self.phrases);
            }
            for &anchor in &rule.name.terms[0].0 {
                self.by_anchor.entry(anchor).or_default().push(self.rules.len() as u16);
            }
            self.rules.push(KeywordRule { capability: self.capabilities.len(), ..rule });
        }
        for pattern in [&mut vocabulary.words, &mut vocabulary.except, &mut vocabulary.verbs] {
            pattern.compile(&mut self.phrases);
        }
        self.capabilities.push((id, vocabulary));
    }

    /// The rules that an occurrence could be the anchor of, with their numbers.
    pub fn anchored_at(&self, anchor: &Occurrence) -> impl Iterator<Item = (u16, &KeywordRule)> {
        let numbers = self.by_anchor.get(&anchor.phrase).into_iter().flatten();
        numbers.map(|&number| (number, &self.rules[usize::from(number)]))
    }

    pub fn occurrences(&self, name: &str) -> Vec<Occurrence> {
        let mut found = Vec::new();
        self.phrases.find(name.as_bytes(), 0, &mut found);
        found
    }

    /// The capabilities that a definition is named for, by their places.
    pub fn named_by(&self, name: &str) -> impl Iterator<Item = usize> {
        let found = self.occurrences(name);
        (0..self.capabilities.len()).filter(move |&at| {
            let vocabulary = &self.capabilities[at].1;
            !found.is_empty() && vocabulary.words.holds(&found) && !vocabulary.excepts(&found)
        })
    }

    /// The numbers of the rules that a path or a tool's name meets.
    pub fn met_by(&self, on: On, name: &str) -> Vec<u16> {
        let (found, mut met) = (self.occurrences(name), Vec::new());
        for anchor in &found {
            let fitting = self.anchored_at(anchor).filter(|(_, rule)| {
                rule.on == on
                    && (!rule.whole || anchor.end - anchor.start == name.len())
                    && rule.name.holds(&found)
            });
            met.extend(fitting.map(|(number, _)| number));
        }
        met.sort_unstable();
        met.dedup();
        met
    }
}
