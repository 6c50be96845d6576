//! Dead code: here whole files, `unreachable` and `test-only`; in the modules, the other rules.

mod clusters;
pub mod definitions;
pub mod dependencies;
mod doubts;
mod packages;
mod test_cases;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use self::clusters::Cluster;
use self::doubts::Doubts;
use super::finding::{Confidence, Finding, Rule, SourceLine, some_of};
use crate::analysis::Analysis;
use crate::base::number::counted;
use crate::graph::{Definitions, Graph, Kind, Reach, Role, State, Step, Via};
use crate::index::Symbol;
use crate::syntax::language::Language;

/// A shorter cluster is not worth a maintainer's attention.
const FEWEST_LINES: u64 = 5;
/// A file of fewer comments, and no code, is as a rule a licence header or a note.
const FEWEST_COMMENT_LINES: u64 = 30;
const MOST_EXAMPLES: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Dead {
    pub findings: Vec<Finding>,
    pub roots: Vec<Root>,
    /// The files of a library's public API.
    pub public: FxHashSet<String>,
}

/// A file that is alive whether or not anything imports it.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub struct Root {
    pub path: String,
    pub reason: String,
}

pub fn find(analysis: &Analysis<'_>) -> Dead {
    // A file that the scan leaves out still keeps alive what it names.
    let left_out = analysis.skipped.iter().filter(|it| !Language::is_binary(&it.path));
    let texts: Vec<String> =
        left_out.map(|it| analysis.source.text(&it.path).unwrap_or_default()).collect();
    let mut inputs = vec![env!("AUDIT_HASH").as_bytes(), analysis.tree_key()];
    inputs.extend(texts.iter().map(String::as_bytes));
    // A finding's symbols are no part of its JSON, so they are stored beside it.
    let (mut dead, symbols) = analysis.remember("dead code", &inputs, || {
        let dead = search(analysis);
        let symbols: Vec<_> = dead.findings.iter().map(|it| it.symbols.clone()).collect();
        (dead, symbols)
    });
    dead.findings.iter_mut().zip(symbols).for_each(|(finding, symbols)| finding.symbols = symbols);
    dead
}

fn search(analysis: &Analysis<'_>) -> Dead {
    let index = analysis.index();
    let graph = Graph::of(analysis, &index);
    let (doubts, roots) = (Doubts::of(&graph), roots(&graph));
    let clusters = clusters::find(&graph);
    let findings = clusters.iter().filter_map(|cluster| finding(&graph, cluster, &doubts, &roots));
    let mut findings: Vec<Finding> = findings.collect();
    let all = Definitions::of(analysis, &index, &graph);
    findings.extend(inside_live_files(&all, &findings));
    let roots = roots
        .into_iter()
        .map(|(index, reason)| Root { path: graph.nodes()[index].path.to_owned(), reason });
    let public = graph.nodes().iter().enumerate().filter(|it| graph.is_public_api(it.0));
    let public = public.map(|it| it.1.path.to_owned()).collect();
    Dead { findings, roots: roots.collect(), public }
}

/// `of_files` are the findings about whole files.
fn inside_live_files(all: &Definitions<'_>, of_files: &[Finding]) -> Vec<Finding> {
    let sure = of_files.iter().filter(|finding| finding.confidence == Confidence::High);
    let reported: FxHashSet<&str> = sure.flat_map(|it| &it.paths).map(String::as_str).collect();
    // A file that nobody is told to delete keeps what it uses.
    let spared = all.files().filter(|&(file, node)| {
        all.graph.state(node) == State::Unreachable && !reported.contains(all.index.path(file))
    });
    let nothing = FxHashSet::default();
    let reach = Reach::of(all, spared.map(|(file, _)| Symbol::of_file(file)), &nothing);
    let mut packages = packages::find(all.graph);
    let mut findings = definitions::find(all, &reach);
    findings.extend(dependencies::find(all, &|_| false));
    for package in &packages {
        let folder = format!("{}/", crate::base::paths::folder(&package.place.path));
        findings.retain(|finding| !finding.place.path.starts_with(&folder));
    }
    findings.append(&mut packages);
    findings
}

/// The product files at which the search entered the product.
fn roots(graph: &Graph<'_>) -> Vec<(usize, String)> {
    let nodes = graph.nodes();
    let live = (0..nodes.len()).filter(|&at| nodes[at].is_candidate() && graph.is_alive(at));
    let roots = live.filter_map(|index| match graph.step(index)? {
        Step::Root(reason) => Some((index, reason.to_string())),
        Step::From(from, link) => (nodes[*from].role != Role::Product)
            .then(|| (index, format!("used by {}:{}", nodes[*from].path, link.line))),
    });
    roots.collect()
}

fn finding(
    graph: &Graph<'_>,
    cluster: &Cluster,
    doubts: &Doubts<'_, '_>,
    roots: &[(usize, String)],
) -> Option<Finding> {
    let nodes = graph.nodes();
    let files = || cluster.files.iter().map(|&index| &nodes[index]);
    let lines: u64 = files().map(|node| node.code_lines()).sum();
    let tests = cluster.tests(graph);
    let has_own_test = tests.iter().any(|&test| doubts::is_test_of(graph, test, cluster));
    let serves_tests = !tests.is_empty() && (!has_own_test || files().any(doubts::is_test_support));
    let commented_out = files().filter(|node| node.is_commented_out()).filter_map(|node| node.file);
    let comments: u64 = commented_out.map(|file| u64::from(file.facts.lines.comment)).sum();
    if lines < FEWEST_LINES && comments < FEWEST_COMMENT_LINES || serves_tests {
        return None;
    }
    let heads = heads(graph, cluster);
    let main = *heads.iter().max_by_key(|&&index| nodes[index].code_lines())?;
    let subject = subject(graph, cluster, main);
    let mut notes = doubts.about(cluster, &heads);
    let confidence = if notes.is_empty() { Confidence::High } else { Confidence::Low };
    if comments > 0 {
        notes.push(format!(
            "{} are in files with no code at all",
            counted(comments, "comment line")
        ));
    }
    notes.extend(mentions(graph, cluster));
    notes.extend(searched_from(graph, main, roots));
    let (rule, message) = match nodes[main].kind {
        _ if !tests.is_empty() => (Rule::TestOnly, format!("only tests use {subject}")),
        Kind::Rust => (Rule::Unreachable, format!("no `mod` of any crate leads to {subject}")),
        _ => (Rule::Unreachable, format!("no entry point reaches {subject}")),
    };
    let deletion = match tests.len() as u64 {
        0 => format!("delete {}", counted(cluster.files.len() as u64, "file")),
        count => format!(
            "delete {}, with the cases that use the code in {}",
            counted(cluster.files.len() as u64, "file"),
            counted(count, "test file")
        ),
    };
    Some(Finding {
        confidence,
        schema: if cluster.files.iter().any(|&at| graph.is_newly_judged(at)) { 2 } else { 1 },
        message,
        paths: files().map(|node| node.path.to_owned()).collect(),
        lines,
        tests: tests.iter().map(|&test| nodes[test].path.to_owned()).collect(),
        notes,
        help: match confidence {
            Confidence::High => deletion,
            Confidence::Low => format!("rule out the doubt above, then {deletion}"),
        },
        ..Finding::new(rule, nodes[main].path, SourceLine::new(nodes[main].path, 1))
    })
}

/// The files of a cluster that none of the others imports; all of them, if they form a ring.
fn heads(graph: &Graph<'_>, cluster: &Cluster) -> Vec<usize> {
    let links = cluster.files.iter().flat_map(|&index| graph.links(index));
    let mut used: Vec<usize> =
        links.filter(|link| link.via != Via::Mention).map(|l| l.to).collect();
    used.sort_unstable();
    let mut heads = cluster.files.clone();
    heads.retain(|index| used.binary_search(index).is_err());
    if heads.is_empty() { cluster.files.clone() } else { heads }
}

fn subject(graph: &Graph<'_>, cluster: &Cluster, main: usize) -> String {
    let folder = clusters::dead_folder(graph, main).filter(|_| cluster.files.len() > 1);
    let (name, named) = match folder {
        Some(folder) => {
            let inside = graph.below(folder);
            (format!("{folder}/"), cluster.files.iter().filter(|at| inside.contains(at)).count())
        }
        None => (graph.nodes()[main].path.to_owned(), 1),
    };
    match (cluster.files.len() - named) as u64 {
        0 => format!("`{name}`"),
        others => format!("`{name}` and {}", counted(others, "more file")),
    }
}

fn mentions(graph: &Graph<'_>, cluster: &Cluster) -> Option<String> {
    let mut mentions = cluster.incoming.clone();
    mentions.retain(|(_, link)| link.via == Via::Mention);
    mentions.dedup_by_key(|(from, _)| *from);
    let places =
        mentions.iter().map(|(at, link)| format!("{}:{}", graph.nodes()[*at].path, link.line));
    Some(format!("still mentioned in {}", examples(places.collect())?))
}

fn searched_from(graph: &Graph<'_>, main: usize, roots: &[(usize, String)]) -> Option<String> {
    let nodes = graph.nodes();
    let mut near: Vec<usize> = roots.iter().map(|root| root.0).collect();
    near.retain(|&root| nodes[root].kind == nodes[main].kind);
    near.sort_by_key(|&root| (nodes[root].package != nodes[main].package, graph.rank(root)));
    let paths = near.iter().map(|&root| nodes[root].path.to_owned());
    Some(format!("searched from {}", examples(paths.collect())?))
}

fn examples(all: Vec<String>) -> Option<String> {
    (!all.is_empty()).then(|| some_of(all, MOST_EXAMPLES))
}
