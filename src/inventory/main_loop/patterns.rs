//! What a name says about its part in a turn. `queries/loops.toml` holds the patterns.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::index::{Expr, Kind, Slot};
use crate::syntax::{Unit, words};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../queries/loops.toml")).expect("a test reads it")
});
static LISTS: LazyLock<FxHashMap<&str, List>> =
    LazyLock::new(|| TABLE.lists.keys().map(|name| (name.as_str(), List::of(name))).collect());
/// With the words that rule it out, and its patterns.
type CompiledGroup = (&'static Group, List, Vec<Pattern<List>>);
static PATTERNS: LazyLock<Vec<CompiledGroup>> = LazyLock::new(|| {
    let patterns = |group: &Group| group.patterns.iter().map(Pattern::compiled).collect::<Vec<_>>();
    TABLE.group.iter().map(|group| (group, List::of(&group.not), patterns(group))).collect()
});

/// The part that an expression can play in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Model,
    Dispatch,
    /// Starts a cycle that a library may run.
    Handoff,
    /// Adds to the conversation.
    Feedback,
    /// Starts a process or writes a file.
    Change,
    /// Waits for a person, as a REPL does.
    Input,
    Cycle,
    /// A loop over what arrives on a stream or a channel.
    Events,
    ToolCall,
    /// The count of turns, or what ends them.
    Steps,
    Retry,
}

impl Role {
    pub fn is_half_a_turn(self) -> bool {
        matches!(self, Self::Model | Self::Dispatch)
    }
}

pub const ROLES: usize = Role::Retry as usize + 1;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Form {
    Call,
    Table,
    Head,
    Name,
}

#[derive(Deserialize)]
struct Table {
    lists: BTreeMap<String, String>,
    group: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    role: Role,
    of: Form,
    #[serde(default)]
    not: String,
    patterns: Vec<Pattern<String>>,
}

#[derive(Deserialize)]
struct Pattern<L> {
    strength: f32,
    starts: Option<L>,
    has: Option<L>,
    and: Option<L>,
    ends: Option<L>,
    only: Option<L>,
    on: Option<L>,
    given: Option<Vec<L>>,
}

impl Pattern<String> {
    fn compiled(&self) -> Pattern<List> {
        let lists = [&self.starts, &self.has, &self.and, &self.ends, &self.only, &self.on];
        let [starts, has, and, ends, only, on] = lists.map(|it| it.as_deref().map(List::of));
        let given = self.given.as_ref().map(|all| all.iter().map(|it| List::of(it)).collect());
        Pattern { strength: self.strength, starts, has, and, ends, only, on, given }
    }
}

impl Pattern<List> {
    fn fits(&self, receiver: &Name, name: &Name, arguments: &dyn Fn() -> Name) -> bool {
        let any = |list: &Option<List>, words: &[u32]| list.as_ref().is_none_or(|it| it.any(words));
        any(&self.starts, &name.singles[..name.singles.len().min(1)])
            && any(&self.has, &name.all)
            && any(&self.and, &name.all)
            && any(&self.ends, &name.singles[name.subject.saturating_sub(1)..name.subject])
            && any(&self.on, &receiver.all)
            && self.only.as_ref().is_none_or(|list| {
                !name.singles.is_empty() && name.singles.iter().all(|it| list.0.contains(it))
            })
            && self.given.iter().flatten().all(|list| list.any(&arguments().all))
    }
}

/// The ids of some words.
pub struct List(Vec<u32>);

impl List {
    fn of(text: &str) -> Self {
        let ids = text.split_whitespace().flat_map(|word| match TABLE.lists.get(word) {
            Some(list) => Self::of(list).0,
            None => vec![words::id(word.as_bytes())],
        });
        Self(ids.collect())
    }

    pub fn named(name: &str) -> &'static Self {
        &LISTS[name]
    }

    fn any(&self, words: &[u32]) -> bool {
        words.iter().any(|word| self.0.contains(word))
    }

    /// How many of them a definition uses. It need not be lowered.
    pub fn count_in(&self, unit: &Unit) -> usize {
        self.0.iter().filter(|&&id| unit.has_word(id)).count()
    }

    pub fn is_in(&self, unit: &Unit) -> bool {
        self.0.iter().any(|&id| unit.has_word(id))
    }
}

/// The ids of a name's words.
#[derive(Default)]
pub struct Name {
    singles: Vec<u32>,
    /// With the pairs of neighbours.
    all: Vec<u32>,
    /// How many of the singles come before a word such as "with".
    subject: usize,
}

impl Name {
    pub fn of<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut name = Self::default();
        for text in texts {
            words::of_name(text, |word| {
                name.all.push(words::id(word));
                name.singles.extend((!word.contains(&b'_')).then(|| words::id(word)));
            });
        }
        if name.singles.len() > 1 && List::named("LEADS").any(&name.singles[..1]) {
            name.singles.remove(0);
        }
        let joins = List::named("JOINS");
        name.subject = name.singles.iter().take_while(|it| !joins.0.contains(it)).count();
        name
    }

    fn below<'i>(exprs: impl Iterator<Item = Expr<'i>>, first: Option<&'i str>) -> Self {
        let names = exprs.flat_map(Expr::descendants).take(64).map(Expr::text);
        Self::of(first.into_iter().chain(names.filter(|it| !it.contains(' '))))
    }

    pub fn has_word_of(&self, list_name: &str) -> bool {
        List::named(list_name).any(&self.all)
    }

    pub fn is_single(&self) -> bool {
        self.all.len() <= 1
    }

    pub fn shares_a_word(&self, other: &Self) -> bool {
        self.singles.iter().any(|word| other.singles.contains(word))
    }
}

/// The roles of a call, or of a method that is passed on.
pub fn of_call(call: Expr<'_>) -> Vec<(Role, f32)> {
    let callee = call.get(Slot::Callee).unwrap_or(call);
    let key = callee.get(Slot::Key).filter(|key| key.name().starts_with(char::is_lowercase));
    let receiver = match call.receiver().or(call.get(Slot::Object)) {
        Some(receiver) if receiver.is_self() => "self",
        Some(receiver) => receiver.name(),
        None => "none",
    };
    let form = if key.is_some() { Form::Table } else { Form::Call };
    let arguments = || Name::below(call.all(Slot::Argument), None);
    roles(form, &Name::of([receiver]), &Name::of([call.name()]), &arguments)
}

pub fn of_head(statement: Expr<'_>) -> Vec<(Role, f32)> {
    let keyword = if statement.get(Slot::Subject).is_some() { "for" } else { "while" };
    let rest = statement.children().filter(|it| !matches!(it.slot(), Slot::Target | Slot::Body));
    let receiver = Name::below(statement.all(Slot::Target), Some(keyword));
    let calls = || Name::of(statement.descendants().filter(|it| it.is(Kind::Call)).map(Expr::name));
    roles(Form::Head, &receiver, &Name::below(rest, None), &calls)
}

pub fn of_name(name: &str) -> Vec<(Role, f32)> {
    roles(Form::Name, &Name::default(), &Name::of([name]), &Name::default)
}

fn roles(
    form: Form,
    receiver: &Name,
    name: &Name,
    arguments: &dyn Fn() -> Name,
) -> Vec<(Role, f32)> {
    let rest = name.singles.get(1..name.subject).unwrap_or_default();
    let groups = PATTERNS.iter().filter(|(group, not, _)| group.of == form && !not.any(rest));
    let roles = groups.filter_map(|(group, _, patterns)| {
        Some((group.role, patterns.iter().find(|it| it.fits(receiver, name, arguments))?.strength))
    });
    roles.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sign_is_the_first_to_fit_its_example() {
        let table: toml::Table =
            toml::from_str(include_str!("../../../queries/loops.toml")).unwrap();
        for (written, (group, _, patterns)) in
            table["group"].as_array().unwrap().iter().zip(&*PATTERNS)
        {
            assert!(written.get("origin").is_some());
            for (at, pattern) in written["patterns"].as_array().unwrap().iter().enumerate() {
                let example = pattern["example"].as_str().unwrap();
                let (path, given) = example.split_once('(').unwrap_or((example, ""));
                let mut parts = path.rsplit('.').chain(["none"]).map(|it| Name::of([it]));
                let (name, receiver) = (parts.next().unwrap(), parts.next().unwrap());
                let arguments = || Name::of([given]);
                let first = patterns.iter().position(|it| it.fits(&receiver, &name, &arguments));
                assert_eq!(first, Some(at), "{example}");
                let found = roles(group.of, &receiver, &name, &arguments);
                assert!(found.contains(&(group.role, patterns[at].strength)), "{example}");
            }
        }
    }
}
