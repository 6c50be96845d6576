//! The lists of `queries/prompts.toml` and `queries/conventions.toml`.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::index::name_id;
use crate::syntax::word_lists::{Words, any_of};
use crate::syntax::words;

/// An entry as it is written.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    words: String,
    names: String,
    phrases: String,
    identifiers: String,
    terms: String,
}

#[derive(Deserialize)]
#[serde(from = "Entry")]
pub struct List {
    words: FxHashSet<Vec<u8>>,
    names: FxHashSet<String>,
    search: Option<AhoCorasick>,
    /// As [`name_id`] gives them.
    pub identifiers: Vec<u32>,
    pub terms: Vec<String>,
}

impl From<Entry> for List {
    fn from(Entry { words, names, phrases, identifiers, terms }: Entry) -> Self {
        Self {
            words: words.split(' ').map(Vec::from).collect(),
            names: names.split(' ').map(letters).collect(),
            search: (!phrases.is_empty()).then(|| any_of(&phrases)),
            identifiers: identifiers.split(' ').map(name_id).collect(),
            terms: terms.split_whitespace().map(str::to_owned).collect(),
        }
    }
}

const TABLE: &str = concat!(
    include_str!("../../queries/prompts.toml"),
    include_str!("../../queries/conventions.toml")
);

pub fn known(list: &str) -> &'static List {
    static LISTS: LazyLock<FxHashMap<String, List>> =
        LazyLock::new(|| toml::from_str(TABLE).expect("a test reads it"));
    &LISTS[list]
}

/// The same for every naming style.
fn letters(name: &str) -> String {
    let mut letters = name.to_ascii_lowercase();
    letters.retain(|it| it != '_' && it != '-');
    letters
}

impl List {
    pub fn is_in(&self, words: &Words) -> bool {
        words.all().any(|word| self.has_word(word))
    }

    pub fn is_in_name(&self, name: &str) -> bool {
        let mut is_in = false;
        words::of_name(name, |word| is_in |= self.words.contains(word));
        is_in
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word.as_bytes())
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains(&letters(name))
    }

    /// In any letter case.
    pub fn has_term(&self, text: &str) -> bool {
        self.terms.iter().any(|term| term.eq_ignore_ascii_case(text))
    }

    pub fn ends(&self, text: &str) -> bool {
        self.terms.iter().any(|term| text.ends_with(term))
    }

    pub fn phrases_in<'t>(&'t self, text: &'t str) -> impl Iterator<Item = aho_corasick::Match> {
        self.search.iter().flat_map(move |search| search.find_iter(text))
    }

    /// How many different phrases a text has.
    pub fn count_in(&self, text: &str) -> u32 {
        self.phrases_in(text).fold(0_u64, |seen, it| seen | 1 << it.pattern().as_u32()).count_ones()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_list_has_an_origin_and_matches_its_example() {
        for (name, entry) in TABLE.parse::<toml::Table>().unwrap() {
            let (list, example) = (known(&name), entry["example"].as_str().unwrap());
            let words = Words::of_all(example.split([' ', '.']));
            let is_identifier = list.identifiers.contains(&name_id(example));
            assert!(
                is_identifier
                    || list.is_in(&words)
                    || list.has_name(example)
                    || example.split(['/', '.', '(']).any(|part| list.has_term(part))
                    || list.ends(example)
                    || list.count_in(example) > 0,
                "{name}"
            );
            let phrases = list.search.as_ref().map_or(0, AhoCorasick::patterns_len);
            assert!(entry["origin"].is_str() && phrases <= 64, "{name}");
        }
    }
}
