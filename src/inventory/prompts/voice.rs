//! Whom a text speaks to. Help and errors say "you" to the user; a prompt speaks *of* the user.

use crate::inventory::knowledge::known;
use crate::syntax::word_lists::{Words, is_in_any_case};

/// What a prompt is for shows within this many bytes, and this many words of one sentence.
const OPENING_BYTES: usize = 400;
const OPENING_WORDS: usize = 12;
/// What a voice is like shows within this many.
const SAMPLE_BYTES: usize = 8_000;

#[derive(Default)]
pub struct Voice {
    /// Its opening says who the reader is.
    pub introduces: bool,
    /// It says so anywhere.
    pub has_role: bool,
    /// It gives the reader a name, as products do.
    pub has_proper_name: bool,
    /// The role is that of an agent or a programmer.
    pub is_agent: bool,
    pub directives: u32,
    role_at: usize,
}

impl Voice {
    pub fn of(text: &str) -> Self {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let directives = known("directive").count_in(sample);
        let mut roles = known("introduction").phrases_in(sample).filter_map(|found| {
            let role = sentence(&sample[found.end()..]);
            let first = role.split([' ', ',']).next()?.trim_matches(['*', '"', '`']);
            let is_state = known("state").has_name(first);
            let is_apposed =
                [", a", ", the"].iter().any(|it| role.starts_with(&format!("{first}{it}")));
            let is_name = !is_state
                && (is_apposed
                    || first.starts_with(|it: char| it.is_uppercase() || "{$%".contains(it)));
            let is_agent = known("agent_role").is_in(&Words::of_all(role.split(' ')));
            let is_noun = is_in_any_case("a an the part", first);
            let is_role = match sample[found.range()].starts_with(char::is_uppercase) {
                true => {
                    is_name
                        || is_noun
                        || is_agent
                            && !(is_state || first.ends_with("ing") || first.ends_with("ed"))
                }
                false => is_agent && is_noun,
            };

            is_role.then(|| Self {
                introduces: found.start() < OPENING_BYTES,
                has_role: true,
                has_proper_name: is_name || role.contains(" named "),
                is_agent,
                directives,
                role_at: found.start(),
            })
        });
        roles.next().unwrap_or(Self { directives, ..Self::default() })
    }

    /// The first words of the sentence that gives the role, or else of the first.
    pub fn opening(&self, text: &str) -> Words {
        let first = sentence(text[if self.introduces { self.role_at } else { 0 }..].trim_start());
        let words = first.split(' ').take(OPENING_WORDS);
        Words::of_all(words.filter(|word| !known("in_passing").has_name(word)))
    }
}

fn sentence(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(OPENING_BYTES / 2)];
    let line = text.split('\n').next().unwrap_or(text);
    line.split(". ").next().unwrap_or(line)
}
