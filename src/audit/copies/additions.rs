//! Tells a copy that a change has made from one that it only moved or edited.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::matching::LEAST_LINES;
use super::prints::{self, Print};
use crate::analysis::Analysis;
use crate::inventory::tools::LineRange;

/// By line of code, how many more times the product has it than before.
#[derive(Default)]
pub struct Additions(FxHashMap<u32, i32>);

impl Additions {
    /// Each revision comes with its copied lines. An edit to both copies adds none.
    pub fn between(before: (&Analysis<'_>, u64), now: (&Analysis<'_>, u64)) -> Self {
        let mut gains = Self::default();
        if now.1 < before.1 + LEAST_LINES as u64 {
            return gains;
        }
        for (analysis, step) in [(before.0, -1), (now.0, 1)] {
            let product = analysis.files.par_iter().filter(|file| file.product_code() > 0);
            let all: Vec<Print> = product.flat_map_iter(|it| prints::of(analysis, it)).collect();
            all.iter().for_each(|print| *gains.0.entry(print.plain).or_default() += step);
        }
        gains
    }

    /// Whether most of a block was added.
    pub fn hold(&self, block: &LineRange, now: &Analysis<'_>) -> bool {
        let Some(file) = now.file(&block.path).filter(|_| !self.0.is_empty()) else { return false };
        let mut prints = prints::of(now, file);
        prints.retain(|print| (block.start..=block.end).contains(&print.line));
        let added = prints.iter().filter(|print| self.0.get(&print.plain) > Some(&0)).count();
        added >= LEAST_LINES && 2 * added >= prints.len()
    }
}
