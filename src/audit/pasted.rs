//! `pasted-reason`: one text that stands as the reason for many things.

use std::collections::BTreeMap;

use super::finding::{Finding, Rule, SourceLine, some_of};
use super::standing::{self, Entry};
use crate::config::{Config, FILE_NAME};

/// A family of tools can honestly share a reason. So a text counts as pasted where it stands
/// `MANY` times, or `SEVERAL` times and for half of all that has a reason.
const SEVERAL: usize = 4;
const MANY: usize = 10;
const MOST_NAMED: usize = 5;

/// The findings, and how many reasons they are about.
pub fn find(config: &Config) -> (Vec<Finding>, u64) {
    let mut entries = standing::entries(config);
    entries.retain(Entry::holds);
    let mut by_text = BTreeMap::<String, Vec<&Entry>>::new();
    for entry in &entries {
        // A script can as well put each thing's name into the same sentence.
        let (text, key) = (entry.reason.reason.to_lowercase(), entry.key.to_lowercase());
        let text = text.replacen(&key, "", 1);
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        by_text.entry(words.collect::<Vec<_>>().join(" ")).or_default().push(entry);
    }
    by_text.retain(|_, all| all.len() >= MANY.min(SEVERAL.max(entries.len().div_ceil(2))));
    let finding = |all: &Vec<&Entry>| {
        let subject = format!("{}.{}", all[0].table, all[0].key);
        let mut finding = Finding {
            message: format!("{} of {} reasons have the same text", all.len(), entries.len()),
            notes: vec![format!(
                "it stands for {}",
                some_of(all.iter().map(|entry| format!("`{}`", entry.key)), MOST_NAMED)
            )],
            help: "name the failure that each one answers".to_owned(),
            ..Finding::new(Rule::PastedReason, &subject, SourceLine::new(FILE_NAME, all[0].line))
        };
        finding.doubt("things that belong together can share a reason");
        finding
    };
    (by_text.values().map(finding).collect(), by_text.values().map(|all| all.len() as u64).sum())
}
