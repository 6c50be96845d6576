//! Two captures, section by section.

use schemars::JsonSchema;
use serde::Serialize;

use super::saved::{Capture, Conditions, Part, SCHEMA};

#[derive(Serialize, JsonSchema)]
pub struct Diff {
    /// The version of this format.
    schema: u32,
    pub old: Side,
    pub new: Side,
    /// Those that differ, the largest change first within each group.
    pub parts: Vec<Change>,
}

#[derive(Serialize, JsonSchema)]
pub struct Side {
    pub name: String,
    pub model: String,
    pub conditions: Conditions,
    /// Of the whole first request.
    pub tokens: u32,
    pub system_tokens: u32,
    pub tool_tokens: u32,
    pub message_tokens: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct Change {
    /// "system", "tools", "messages", or "settings" for the user's own share of those.
    pub group: &'static str,
    /// A tool's name, or a section's heading or tag.
    pub name: String,
    /// Its tokens. Null where that side lacks the part.
    pub old: Option<u32>,
    pub new: Option<u32>,
}

impl Change {
    pub fn growth(&self) -> i64 {
        i64::from(self.new.unwrap_or(0)) - i64::from(self.old.unwrap_or(0))
    }
}

impl Diff {
    pub fn of(old: (&str, &Capture), new: (&str, &Capture)) -> Self {
        let mut parts = Vec::new();
        for ((group, mut before), (_, mut after)) in rows(old.1).into_iter().zip(rows(new.1)) {
            drop_unchanged(&mut before, &mut after, |name| name);
            if matches!(group, "system" | "messages") {
                // Texts without a title of their own are numbered, so a new one renames those after it.
                drop_unchanged(&mut before, &mut after, without_number);
            }
            let tokens = |rows: &[(&str, u32)], name: &str| {
                rows.iter().find(|it| it.0 == name).map(|it| it.1)
            };
            let gone = before.iter().filter(|(name, _)| tokens(&after, name).is_none());
            let mut changes = Vec::from_iter(after.iter().chain(gone).map(|&(name, _)| Change {
                group,
                name: name.to_owned(),
                old: tokens(&before, name),
                new: tokens(&after, name),
            }));
            changes.sort_by_key(|change| -change.growth().abs());
            parts.extend(changes);
        }
        Self { schema: SCHEMA, old: Side::of(old), new: Side::of(new), parts }
    }

    /// Conditions that differ, and may explain a change.
    pub fn confounders(&self) -> Vec<&'static str> {
        let (old, new) = (&self.old.conditions, &self.new.conditions);
        let differs =
            |old: Option<bool>, new: Option<bool>| old.zip(new).is_some_and(|(a, b)| a != b);
        let all = [
            ("the model", self.old.model != self.new.model),
            ("the terminal", differs(old.terminal, new.terminal)),
            ("--fresh", differs(old.fresh, new.fresh)),
        ];
        all.into_iter().filter(|(_, differs)| *differs).map(|(name, _)| name).collect()
    }
}

/// Takes out the pairs of rows that agree in their tokens, and in the `key` of their names.
fn drop_unchanged(
    before: &mut Vec<(&str, u32)>,
    after: &mut Vec<(&str, u32)>,
    key: fn(&str) -> &str,
) {
    before.retain(|old| {
        let same = after.iter().position(|new| new.1 == old.1 && key(new.0) == key(old.0));
        same.map(|at| after.remove(at)).is_none()
    });
}

fn without_number(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, ' ' | ')'))
}

fn rows(capture: &Capture) -> Vec<(&'static str, Vec<(&str, u32)>)> {
    fn named(parts: &[Part]) -> Vec<(&str, u32)> {
        parts.iter().map(|part| (part.name.as_str(), part.tokens)).collect()
    }
    let groups = capture.first_request.groups().map(|(group, parts)| (group, named(parts)));
    let settings = capture.settings.iter().map(|it| (it.name.as_str(), it.tokens)).collect();
    groups.into_iter().chain([("settings", settings)]).collect()
}

impl Side {
    fn of((name, capture): (&str, &Capture)) -> Self {
        let request = &capture.first_request;
        Self {
            name: name.to_owned(),
            model: request.model.clone(),
            conditions: capture.conditions.clone(),
            tokens: request.tokens,
            system_tokens: request.system_tokens,
            tool_tokens: request.tool_tokens,
            message_tokens: request.message_tokens,
        }
    }
}
