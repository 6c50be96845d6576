//! The lines that declare and implement each tool.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::knowledge::{Role, essence};
use super::lists::NameList;
use super::offers::Declared;
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::base::paths;
use crate::index::{Index, Kind, Symbol};

/// Lines of one file, both ends included.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Block")]
pub struct LineRange {
    pub path: String,
    pub start: u32,
    pub end: u32,
}

/// A [`LineRange`] whose file is given by its number in the index.
pub type IndexedRange = (usize, u32, u32);

/// For each tool, ranges in order and without overlap.
pub fn of<'i>(
    analysis: &Analysis<'_>,
    index: &'i Index<'i>,
    tools: &[Declared<'_, 'i>],
    lists: &[NameList<'i>],
) -> Vec<Vec<LineRange>> {
    let is_test = |it: Symbol| {
        analysis.files[it.file()].label_at(index.definition(it).line) == Some(Label::Test)
    };
    let mut ranges = vec![Vec::new(); tools.len()];
    // The one tool that a definition is for, or `None` where several claim it.
    let mut owners = FxHashMap::<Symbol, Option<usize>>::default();
    let mut claim = |symbol, owner| {
        let known = owners.entry(symbol).or_insert(Some(owner));
        *known = known.filter(|&it| it == owner);
    };
    let by_essence: FxHashMap<_, _> =
        tools.iter().enumerate().map(|(at, it)| (essence(&it[0].declared.name), at)).collect();
    for (owner, tool) in tools.iter().enumerate() {
        for declared in tool.iter().filter(|it| it.score > 0.0).map(|it| &it.declared) {
            let (file, (start, end)) = (declared.at.file(), declared.lines);
            ranges[owner].push((file, start, end));
            let inner = index.symbol_at(file, start);
            let is_its_own = |&it: &Symbol| {
                let definition = index.definition(it);
                let name =
                    if it.is_file() { paths::stem(index.path(file)) } else { &definition.name };
                essence(name).contains(&essence(&declared.name))
                    || !it.is_file() && definition.end - definition.start <= 2 * (end - start) + 20
            };
            for around in index.outwards(inner).chain(index.owner(inner)) {
                claim(around, if is_its_own(&around) { owner } else { usize::MAX });
            }
            let handlers = declared
                .parts
                .get(&Role::Handler)
                .into_iter()
                .flat_map(|it| index.linked_targets(it.expr));
            handlers.for_each(|it| claim(it.0, owner));
        }
    }
    for (at, file) in analysis.files.iter().enumerate().filter(|it| it.1.may_be_product()) {
        for symbol in index
            .symbols_in(at)
            .filter(|&it| file.label_at(index.definition(it).line) == Some(Label::Tools))
        {
            let name = if symbol.is_file() {
                paths::stem(&file.path)
            } else {
                &index.definition(symbol).name
            };
            let (name, is_telling) =
                (essence(name), symbol.is_file() || !index.is_member(symbol) || name.len() > 8);
            let bare = ["", "run", "execute", "handle"].iter().find_map(|verb| {
                by_essence.get(name.strip_prefix(verb)?.trim_end_matches("handler"))
            });
            if let Some(&owner) =
                bare.filter(|_| is_telling && index.definition(symbol).kind != Kind::Field)
            {
                claim(symbol, owner);
            }
        }
    }
    for (name, pattern) in lists.iter().filter(|it| it.at.is(Kind::Match)).flat_map(|it| &it.names)
    {
        let is_tool_code =
            analysis.files[pattern.file()].label_at(pattern.line()) == Some(Label::Tools);
        if let Some((&owner, case)) =
            by_essence.get(&essence(name)).zip(pattern.parent()).filter(|_| is_tool_code)
        {
            ranges[owner].push((case.file(), case.line(), case.end_line()));
        }
    }
    owners.values_mut().for_each(|owner| *owner = owner.filter(|&it| it != usize::MAX));
    add_helpers(index, &mut owners, &is_test);
    for (&symbol, owner) in &owners {
        let Some(owner) = *owner else { continue };
        let parts = index
            .extensions(symbol)
            .iter()
            .copied()
            .chain(index.children(symbol).filter(|_| symbol.is_file()));
        let parts = parts.chain((!symbol.is_file()).then_some(symbol)).filter(|&it| !is_test(it));
        ranges[owner].extend(
            parts.map(|it| (it.file(), index.definition(it).start, index.definition(it).end)),
        );
        if symbol.is_file() && index.file(symbol.file()).language.is_code() {
            let tests = index.children(symbol).find(|&it| is_test(it));
            let end = tests.map_or(index.file(symbol.file()).facts.lines.total(), |it| {
                index.definition(it).start - 1
            });
            ranges[owner].push((symbol.file(), 1, end.max(1)));
        }
    }
    ranges.into_iter().map(|ranges| merged(index, ranges)).collect()
}

/// Adds the definitions that, within their file, only one tool's code uses.
fn add_helpers(
    index: &Index<'_>,
    owners: &mut FxHashMap<Symbol, Option<usize>>,
    is_test: &dyn Fn(Symbol) -> bool,
) {
    let mut files: Vec<_> = owners.keys().map(|it| it.file()).collect();
    files.sort_unstable();
    files.dedup();
    for file in files {
        let mut users = std::collections::BTreeMap::<Symbol, Vec<Symbol>>::new();
        for user in index.symbols_in(file).filter(|&it| !is_test(it)) {
            let used = index
                .uses(user)
                .linked
                .into_iter()
                .filter(|it| it.0.file() == file && !it.0.is_file());
            used.for_each(|it| users.entry(it.0).or_default().push(user));
        }
        // A tool's handler that other code calls too is shared.
        for (&helper, users) in users.iter().filter(|it| !index.is_member(*it.0)) {
            let is_function = |&user: &Symbol| index.definition(user).kind == Kind::Function;
            let own = owners.get(&helper).copied().flatten();
            let is_others = |user: &Symbol| {
                owners.get(user).copied().flatten().is_some_and(|it| Some(it) != own)
            };
            if own.is_some()
                && is_function(&helper)
                && users.iter().any(|it| is_function(it) && is_others(it))
            {
                owners.insert(helper, None);
            }
        }
        // Helpers of helpers, three deep.
        for (&helper, users) in (0..3).flat_map(|_| &users) {
            let owner = |&user: &Symbol| {
                index.outwards(user).chain(index.owner(user)).find_map(|it| *owners.get(&it)?)
            };
            if let Some(first) =
                owner(&users[0]).filter(|&first| users.iter().all(|it| owner(it) == Some(first)))
            {
                owners.entry(helper).or_insert(Some(first));
            }
        }
    }
}

pub fn merged(index: &Index<'_>, mut ranges: Vec<IndexedRange>) -> Vec<LineRange> {
    ranges.sort_unstable();
    ranges.dedup_by(|next, last| {
        let touches = next.0 == last.0 && next.1 <= last.2 + 1;
        last.2 = if touches { last.2.max(next.2) } else { last.2 };
        touches
    });
    ranges
        .into_iter()
        .map(|(file, start, end)| LineRange { path: index.path(file).to_owned(), start, end })
        .collect()
}
