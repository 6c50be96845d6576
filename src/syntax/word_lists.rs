//! Tests names against the lists that rules are written as: words with single spaces between them.

use aho_corasick::AhoCorasick;

use super::words;

pub fn is_in(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == word.as_bytes())
}

pub fn is_in_any_case(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}

/// A search, in any letter case, for phrases. They may hold spaces, so `|` separates them.
pub fn any_of(phrases: &str) -> AhoCorasick {
    let search = AhoCorasick::builder().ascii_case_insensitive(true).build(phrases.split('|'));
    search.expect("the phrases are few")
}

/// The lower-case, singular words of some names, and each pair of neighbours joined by `_`.
pub struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        Self::of_all([name])
    }

    pub fn of_all<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        let mut found = Vec::new();
        for name in names {
            words::of_name(name, |word| found.push(String::from_utf8_lossy(word).into_owned()));
        }
        Self(found)
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Without the pairs.
    pub fn singles(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.all().filter(|word| !word.contains('_'))
    }

    pub fn has(&self, list: &str) -> bool {
        self.0.iter().any(|word| is_in(list, word))
    }

    pub fn ends(&self, list: &str) -> bool {
        self.singles().next_back().is_some_and(|word| is_in(list, word))
    }
}
