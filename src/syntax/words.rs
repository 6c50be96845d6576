//! Splits code into words: `maxToolCalls` is "max", "tool", "call", "max_tool" and "tool_call".

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

/// Longer runs of letters and digits are hashes and encoded data.
const LONGEST_IDENTIFIER: usize = 64;
const COUNT_BITS: u32 = 0b11;

/// A word's hash, whose two lowest bits are free to say how often it occurs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Word(u32);

impl Word {
    pub fn id(self) -> u32 {
        self.0 & !COUNT_BITS
    }

    /// 0 for once, 1 for up to three times, 2 for up to seven, 3 for more.
    pub fn frequency(self) -> usize {
        (self.0 & COUNT_BITS) as usize
    }
}

/// FNV-1a. Fitted weights are stored by word, so the choice shows nowhere.
pub fn id(word: &[u8]) -> u32 {
    let hash = word
        .iter()
        .fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash ^ hash << 15) & !COUNT_BITS
}

pub fn identifiers(text: &str) -> impl Iterator<Item = &[u8]> {
    runs(text, |byte| byte == b'_')
}

fn runs(text: &str, joins: impl Fn(u8) -> bool) -> impl Iterator<Item = &[u8]> {
    let runs = text.as_bytes().split(move |&byte| !byte.is_ascii_alphanumeric() && !joins(byte));
    runs.filter(|run| (2..=LONGEST_IDENTIFIER).contains(&run.len()))
}

/// Visits the lower-case, singular words of an identifier, and each pair of neighbours.
pub fn split(identifier: &[u8], mut visit: impl FnMut(&[u8])) {
    let mut spelled = [0; 2 * LONGEST_IDENTIFIER];
    let (mut length, mut previous, mut at) = (0, None, 0);
    while at < identifier.len() {
        let part = &identifier[at..at + part_length(&identifier[at..])];
        at += part.len().max(1);
        if part.len() < 2 {
            continue;
        }
        let start = length;
        spelled[start..start + part.len()].copy_from_slice(part);
        spelled[start..start + part.len()].make_ascii_lowercase();
        length += singular(&mut spelled[start..start + part.len()]);
        visit(&spelled[start..length]);
        if let Some(previous) = previous.replace(start) {
            visit(&spelled[previous..length]);
        }
        spelled[length] = b'_';
        length += 1;
    }
}

/// The words of a name or a path in lower case, and otherwise as they are written.
pub fn parts(name: &str) -> Vec<String> {
    let (mut parts, mut at) = (Vec::new(), 0);
    while at < name.len() {
        let length = part_length(&name.as_bytes()[at..]);
        parts.extend((length > 0).then(|| name[at..at + length].to_ascii_lowercase()));
        at += length.max(1);
    }
    parts
}

/// The first word of `HTTPServer` or `toolCall`. Digits stay within a word, as in `a2a`.
pub fn part_length(rest: &[u8]) -> usize {
    if !rest[0].is_ascii_alphabetic() {
        return 0;
    }
    let capitals = rest.iter().take_while(|b| b.is_ascii_uppercase() || b.is_ascii_digit()).count();
    let small = rest[capitals..]
        .iter()
        .take_while(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        .count();
    let is_plural_acronym = small == 1 && rest[capitals] == b's';
    if capitals > 1 && small > 0 && !is_plural_acronym { capitals - 1 } else { capitals + small }
}

/// Rewrites a plural in place and returns the new length.
fn singular(word: &mut [u8]) -> usize {
    let length = word.len();
    match word {
        [_, _, .., last @ b'i', b'e', b's'] => {
            *last = b'y';
            length - 2
        }
        [.., b's' | b'u' | b'i', b's'] => length,
        [_, _, _, .., b's'] => length - 1,
        _ => length,
    }
}

/// Visits the words of a path or a name, in which a hyphen joins as an underscore does.
pub fn of_name(name: &str, mut visit: impl FnMut(&[u8])) {
    for identifier in runs(name, |byte| byte == b'_' || byte == b'-') {
        split(identifier, &mut visit);
    }
}

/// Counts the words of a range of code.
#[derive(Default)]
pub struct Bag(FxHashMap<u32, u32>);

impl Bag {
    pub fn add(&mut self, id: u32, count: u32) {
        *self.0.entry(id).or_default() += count;
    }

    pub fn add_to(&self, other: &mut Bag) {
        self.0.iter().for_each(|(&id, &count)| other.add(id, count));
    }

    /// Empties the bag into its `most` commonest words.
    pub fn take(&mut self, most: usize) -> Vec<Word> {
        let mut counted: Vec<(u32, u32)> = self.0.drain().collect();
        if counted.len() > most {
            counted.select_nth_unstable_by_key(most, |&(id, count)| (std::cmp::Reverse(count), id));
            counted.truncate(most);
        }
        let mut words: Vec<Word> =
            counted.iter().map(|&(id, count)| Word(id | count.ilog2().min(COUNT_BITS))).collect();
        words.sort_unstable();
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(name: &str, expected: &str) {
        let mut words = Vec::new();
        of_name(name, |word| words.push(String::from_utf8_lossy(word).into_owned()));
        assert_eq!(words.join(" "), expected);
    }

    #[test]
    fn every_naming_style_gives_the_same_words() {
        for name in
            ["toolCalls", "ToolCall", "tool_calls", "TOOL_CALLS", "tool-calls", "__tool_call"]
        {
            check(name, "tool call tool_call");
        }
        check("MCPServer", "mcp server mcp_server");
        check("a2a/policies.status", "a2a policy status");
        check("LLMs", "llm");
    }
}
