//! What each word counts for: a weight that holds anywhere, one for its zone, one for its topic.

use rustc_hash::FxHashMap;

use super::features::{Feature, Zone};
use super::scores::Scores;
use super::topics;
use crate::syntax::words;

const ZONES: usize = Zone::ALL.len();

pub struct Vocabulary {
    words: FxHashMap<u32, Entry>,
    /// Row 0 is all zeros, and stands for a missing one.
    pub weights: Vec<Scores>,
    /// What each row is about: a word or `[topic]`, in a zone or anywhere.
    pub heads: Vec<(Option<Zone>, String)>,
    /// The rows of each topic, by zone. Topic 0 is none.
    topics: Vec<[u32; ZONES]>,
    topic_names: Vec<&'static str>,
    topic_words: FxHashMap<u32, &'static str>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    anywhere: u32,
    by_zone: [u32; ZONES],
    topic: u32,
}

impl Default for Vocabulary {
    /// Knows the topics' words, and has no weights.
    fn default() -> Self {
        let (mut entries, mut topic_words) = (FxHashMap::default(), FxHashMap::default());
        for (topic, (_, members)) in (1..).zip(topics::all()) {
            for word in members {
                entries.insert(words::id(word.as_bytes()), Entry { topic, ..Entry::default() });
                topic_words.insert(words::id(word.as_bytes()), word);
            }
        }
        Self {
            words: entries,
            weights: vec![Scores::default()],
            heads: vec![(None, String::new())],
            topics: vec![[0; ZONES]; topics::all().count() + 1],
            topic_names: topics::all().map(|(name, _)| name).collect(),
            topic_words,
        }
    }
}

impl Vocabulary {
    pub fn insert(&mut self, zone: Option<Zone>, word: &str, weights: Scores) {
        let row = self.weights.len() as u32;
        self.weights.push(weights);
        self.heads.push((zone, word.to_owned()));
        let topic =
            word.starts_with('[').then(|| self.topic_names.iter().position(|&it| it == word));
        if let (Some(Some(topic)), Some(zone)) = (topic, zone) {
            self.topics[topic + 1][zone as usize] = row;
        } else {
            let entry = self.words.entry(words::id(word.as_bytes())).or_default();
            *zone.map_or(&mut entry.anywhere, |zone| &mut entry.by_zone[zone as usize]) = row;
        }
    }

    /// The rows that a feature adds up: its word's, its word's in that zone, and its topic's there.
    pub fn rows(&self, feature: &Feature) -> Option<[u32; 3]> {
        let (entry, zone) = (self.words.get(&feature.word)?, feature.zone as usize);
        Some([entry.anywhere, entry.by_zone[zone], self.topics[entry.topic as usize][zone]])
    }

    pub fn score(&self, features: &[Feature]) -> Scores {
        let mut sum = Scores::default();
        for feature in features {
            for row in self.rows(feature).into_iter().flatten() {
                sum.add(&self.weights[row as usize], feature.strength);
            }
        }
        sum
    }

    pub fn spelling(&self, feature: &Feature) -> Option<&str> {
        let own = self.rows(feature)?.into_iter().take(2).find(|&row| row != 0);
        let own = own.map(|row| self.heads[row as usize].1.as_str());
        own.or_else(|| self.topic_words.get(&feature.word).copied())
    }
}
