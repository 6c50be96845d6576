//! The places where code or data switches something on or off by its name.

use std::collections::{BTreeMap, BTreeSet};

use crate::index::{Expr, Kind, Slot};
use crate::inventory::knowledge::{List, known};
use crate::syntax::words::parts;

/// How many keys and definitions around a value make up its name.
const MOST_TITLES: usize = 4;
/// A larger expression or function computes something, and is no setting.
const MOST_NODES: usize = 32;

pub type Words = BTreeSet<String>;

/// What a file says of some subjects, each under the names around the place that says it.
#[derive(Default)]
pub struct Toggles<'i> {
    /// 1 for on, -1 for off, and 0 for a value that is neither.
    values: BTreeMap<Vec<&'i str>, i32>,
    /// The same for the items of lists such as `disabled_tools`.
    lists: BTreeMap<Vec<&'i str>, Vec<(Words, i32)>>,
}

/// The same for `enable_web_search`, `WebSearchTool` and `WEB_SEARCH`.
pub fn telling_words(name: &str) -> Words {
    let ignored = ["setting_stop_words", "switched_off", "switched_on"].map(known);
    let is_telling = |word: &String| !ignored.iter().any(|list| list.has_word(word));
    parts(name).into_iter().filter(is_telling).collect()
}

impl<'i> Toggles<'i> {
    pub fn of(code: &[Expr<'i>]) -> Self {
        let mut toggles = Self::default();
        let [off, on] = ["switched_off", "switched_on"].map(known);
        for &expr in code.iter().filter(|it| it.is(Kind::List) || title(**it).is_some()) {
            let around = std::iter::once(expr).chain(expr.ancestors());
            let titles: Vec<&str> = around.filter_map(title).take(MOST_TITLES).collect();
            let says = |list: &List, nearest: usize| {
                let mut all = titles.iter().take(nearest).flat_map(|it| parts(it));
                all.any(|word| list.has_word(&word))
            };
            let sign = |is_on| if is_on { 1 } else { -1 };
            if !expr.is(Kind::List) {
                let is_negative = says(off, subject_at(&titles).unwrap_or(0) + 2);
                let value = truth(expr).map_or(0, |is_true| sign(is_true != is_negative));
                toggles.values.entry(titles).or_insert(value);
            } else if says(off, 2) || says(on, 2) {
                let (items, sign) = (expr.all(Slot::Item), sign(!says(off, 2)));
                let names = items.map(|it| if it.is(Kind::Text) { it.text() } else { it.name() });
                let list = toggles.lists.entry(titles).or_default();
                list.extend(names.map(|name| (telling_words(name), sign)));
            }
        }
        toggles
    }

    /// How far each subject has moved towards on. A key that is new or gone has not moved.
    pub fn shifts_since(&self, before: &Self) -> Vec<(Words, i32)> {
        let values = self.values.iter().filter_map(|(titles, &now)| {
            let shift = now - before.values.get(titles).filter(|_| now != 0)?;
            Some((telling_words(titles[subject_at(titles)?]), shift))
        });
        // A new list that allows tools is as a rule for a new agent or mode, unless one was renamed.
        let has_renamed = before.lists.keys().any(|titles| !self.lists.contains_key(titles));
        let lists = self.lists.iter().flat_map(|(titles, items)| {
            let is_old = has_renamed || before.lists.contains_key(titles);
            items.iter().filter(move |(_, sign)| is_old || *sign < 0)
        });
        let gone = before.lists.values().flatten().map(|(subject, sign)| (subject.clone(), -sign));
        let all = values.chain(lists.cloned()).chain(gone);
        all.filter(|(subject, shift)| !subject.is_empty() && *shift != 0).collect()
    }
}

/// `enabled` and `default` are about whatever holds them.
fn subject_at(titles: &[&str]) -> Option<usize> {
    titles.iter().position(|it| !telling_words(it).is_empty())
}

fn title(expr: Expr<'_>) -> Option<&str> {
    let title = match expr.kind() {
        Kind::Assign => expr.get(Slot::Target)?.name(),
        Kind::Impl => expr.get(Slot::Receiver)?.name(),
        Kind::Case => expr.get(Slot::Pattern)?.text(),
        kind if kind == Kind::Pair || kind.is_definition() => expr.text(),
        _ => return None,
    };
    Some(title).filter(|it| !it.is_empty())
}

/// The last truth value in it, which is the fallback of `a ?? true` or of `flag("a", true)`.
fn truth(holder: Expr<'_>) -> Option<bool> {
    let inner = || holder.descendants().skip(1);
    if inner().nth(MOST_NODES).is_some() || inner().any(|it| it.is(Kind::Record)) {
        return None;
    }
    let word = |it: Expr<'_>| match it.kind() {
        Kind::Bool | Kind::Text => it.text().to_lowercase().parse().ok(),
        // As `default_true`, which serde needs in place of a literal.
        Kind::Name => parts(it.text()).pop()?.parse().ok(),
        _ => None,
    };
    inner().filter_map(word).last()
}
