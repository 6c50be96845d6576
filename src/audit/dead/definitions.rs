//! `unused-definition` and `test-only-definition`: dead code inside live files.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::clusters::leader;
use super::{FEWEST_LINES, MOST_EXAMPLES, doubts, test_cases};
use crate::audit::finding::{Defined, Finding, Rule, SourceLine, some_of};
use crate::base::number::counted;
use crate::graph::{Definitions, Reach, State};
use crate::index::{Kind, Symbol};

/// Up to this many lines, what tests use and what calls live code is a way into that code.
const LONGEST_WRAPPER: u64 = 10;
/// Up to this many, what tests of other code use is as a rule their helper. Longer code is reported
/// with a doubt.
const LONGEST_HELPER: u64 = 40;

/// Definitions that use each other, and so go in one commit.
#[derive(Default)]
struct Cluster {
    /// Sorted. None lies inside another.
    parts: Vec<Symbol>,
    /// Those that another of them uses.
    used: FxHashSet<Symbol>,
    /// What uses them from outside: tests, and other dead code.
    users: BTreeSet<Symbol>,
}

pub fn find(all: &Definitions<'_>, reach: &Reach<'_, '_>) -> Vec<Finding> {
    clusters(all, reach).iter().filter_map(|cluster| finding(all, reach, cluster)).collect()
}

/// The outermost definitions that are not alive, in files that are.
pub fn outermost(all: &Definitions<'_>, reach: &Reach<'_, '_>) -> Vec<Symbol> {
    let is_outermost = |&it: &Symbol| {
        !reach.is_alive(it)
            && all.index.parent(it).is_some_and(|parent| reach.is_alive(parent))
            && all.node(it.file()).is_candidate()
            && !all.is_test(it)
    };
    all.symbols().filter(is_outermost).collect()
}

fn clusters(all: &Definitions<'_>, reach: &Reach<'_, '_>) -> Vec<Cluster> {
    let mut parts = outermost(all, reach);
    parts.retain(|part| all.graph.is_alive(all.node_at(part.file())));
    let places: FxHashMap<Symbol, usize> = parts.iter().copied().zip(0..).collect();
    let part_of = |symbol| all.index.outwards(symbol).find_map(|it| places.get(&it).copied());
    let not_alive = || all.symbols().filter(|&it| !reach.is_alive(it));
    let targets = parts.iter().copied().collect();
    let mut uses = all.uses_among(not_alive(), &targets);
    let held = parts.iter().filter_map(|&part| Some((all.holder(part)?, part)));
    uses.extend(held.filter(|(holder, _)| places.contains_key(holder)));

    let mut leaders: Vec<usize> = (0..parts.len()).collect();
    let fellow = |user, used: Symbol| {
        part_of(user).filter(|&at| reach.state(parts[at]) == reach.state(used))
    };
    for &(user, used) in &uses {
        if let Some(user) = fellow(user, used) {
            let (a, b) = (leader(&mut leaders, user), leader(&mut leaders, places[&used]));
            leaders[a.max(b)] = a.min(b);
        }
    }
    let mut clusters = BTreeMap::<usize, Cluster>::new();
    for (at, &part) in parts.iter().enumerate() {
        clusters.entry(leader(&mut leaders, at)).or_default().parts.push(part);
    }
    for (user, used) in uses {
        let cluster = clusters.entry(leader(&mut leaders, places[&used])).or_default();
        match fellow(user, used) {
            Some(at) if all.holder(parts[at]) == Some(used) || parts[at] == used => {}
            Some(_) => _ = cluster.used.insert(used),
            None => _ = cluster.users.insert(user),
        }
    }
    clusters.into_values().collect()
}

fn finding(all: &Definitions<'_>, reach: &Reach<'_, '_>, cluster: &Cluster) -> Option<Finding> {
    let (index, parts) = (all.index, &cluster.parts);
    let named = || parts.iter().copied().filter(|&it| index.definition(it).kind != Kind::Impl);
    let main = named().max_by_key(|&it| {
        (!cluster.used.contains(&it), all.code_lines(it), std::cmp::Reverse(it))
    })?;
    let lines = parts.iter().map(|&part| all.code_lines(part)).sum();
    let is_tested = reach.state(main) == State::TestOnly;
    let serves_tests = |part: Symbol| {
        doubts::is_test_hook(&index.definition(part).name)
            || doubts::is_test_support(all.node(part.file()))
    };
    let is_live_function =
        |&it: &Symbol| reach.is_alive(it) && index.definition(it).kind == Kind::Function;
    let is_wrapper = lines <= LONGEST_WRAPPER && all.linked(main).iter().any(is_live_function);
    // A short one is as a rule what tests of live code look through.
    if is_tested
        && (lines < FEWEST_LINES
            || is_wrapper
            || named().filter(|it| !cluster.used.contains(it)).any(serves_tests))
    {
        return None;
    }
    let names: Vec<&str> = named().map(|it| index.definition(it).name.as_str()).collect();
    let cases: Vec<Symbol> = cluster.users.iter().copied().filter(|&it| all.is_test(it)).collect();
    let helps_tests = is_tested && !test_cases::are_about(all, reach, &cases, &names);
    if helps_tests && lines <= LONGEST_HELPER {
        return None;
    }
    let paths = |symbols: &mut dyn Iterator<Item = &Symbol>| -> Vec<String> {
        let paths: BTreeSet<&str> = symbols.map(|it| index.path(it.file())).collect();
        paths.into_iter().map(str::to_owned).collect()
    };
    let tests = paths(&mut cases.iter());
    let others = paths(&mut cluster.users.iter().filter(|&&it| !all.is_test(it)));
    let (path, title, count) = (index.path(main.file()), all.title(main), named().count() as u64);
    let subject = match (noun(all, main), count - 1) {
        (noun, 0) => format!("the {noun} `{title}`"),
        (noun, more) => format!("the {noun} `{title}` and {}", counted(more, "more definition")),
    };
    let deletion = format!("delete {}", counted(count, "definition"));
    let (rule, message, help) = match (is_tested, tests.len() as u64) {
        (false, _) => (
            Rule::UnusedDefinition,
            format!("no live code uses {subject}"),
            deletion + " (`--patch` does)",
        ),
        (true, 0) => (
            Rule::TestOnlyDefinition,
            format!("only code that tests use needs {subject}"),
            deletion,
        ),
        (true, files) => (
            Rule::TestOnlyDefinition,
            format!("only tests name {subject}"),
            format!("{deletion}, with the cases that use the code in {}", counted(files, "file")),
        ),
    };
    let place = SourceLine::new(path, index.definition(main).line);
    let mut finding = Finding {
        message,
        paths: paths(&mut parts.iter()),
        definitions: parts
            .iter()
            .filter(|&&it| index.definition(it).kind != Kind::Impl)
            .map(|&it| defined(all, it))
            .collect(),
        symbols: parts.clone(),
        lines,
        tests,
        help,
        ..Finding::new(rule, &format!("{path}:{title}"), place)
    };
    if all.node(main.file()).package.is_none() && index.definition(main).is_exported {
        finding.doubt(doubts::NO_MANIFEST);
    }
    if all.graph.is_in_typed_application(all.node(main.file()))
        && index.definition(main).is_exported
    {
        finding.doubt("its package ships `py.typed`, so other projects may import it");
    }
    if helps_tests {
        finding.doubt("its tests are not named after it, so they may need it to test other code");
    }
    if count > 1 {
        let rest = named().filter(|&it| it != main).map(|it| format!("`{}`", all.title(it)));
        finding.notes.push(format!("with it go {}", some_of(rest, MOST_EXAMPLES)));
    }
    if !others.is_empty() {
        let others = some_of(others, MOST_EXAMPLES);
        finding.notes.push(format!("the dead code that uses it must go first, in {others}"));
    }
    Some(finding)
}

pub fn defined(all: &Definitions<'_>, symbol: Symbol) -> Defined {
    let definition = all.index.definition(symbol);
    Defined {
        name: definition.name.clone(),
        kind: noun(all, symbol).into(),
        path: all.index.path(symbol.file()).to_owned(),
        line: definition.line,
        start: definition.start,
        end: definition.end,
        lines: all.code_lines(symbol),
    }
}

fn noun(all: &Definitions<'_>, symbol: Symbol) -> &'static str {
    match all.index.definition(symbol).kind {
        Kind::Function if all.index.is_member(symbol) => "method",
        Kind::Function => "function",
        Kind::Variable | Kind::Field => "constant",
        Kind::Module => "module",
        _ => "type",
    }
}
