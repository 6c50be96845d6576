//! Symbols grouped by a key. They share one vector, since most groups have a single member.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Symbol;

pub struct Groups<K> {
    ranges: FxHashMap<K, Range<u32>>,
    symbols: Vec<Symbol>,
}

impl<K: Copy + Hash + Eq> Groups<K> {
    /// Each group keeps the order of `pairs`.
    pub fn of(pairs: &[(K, Symbol)]) -> Self {
        let mut ranges = FxHashMap::<K, Range<u32>>::default();
        pairs.iter().for_each(|&(key, _)| ranges.entry(key).or_default().end += 1);
        let mut total = 0;
        for range in ranges.values_mut() {
            (*range, total) = (total..total, total + range.end);
        }
        let mut symbols = vec![Symbol::of_file(0); total as usize];
        for &(key, symbol) in pairs {
            let range = ranges.get_mut(&key).expect("it was counted");
            symbols[range.end as usize] = symbol;
            range.end += 1;
        }
        Self { ranges, symbols }
    }

    pub fn get(&self, key: K) -> &[Symbol] {
        self.ranges.get(&key).map_or(&[], |it| &self.symbols[it.start as usize..it.end as usize])
    }
}
