//! `unused-package`: a crate or package of a workspace that nothing depends on.

use rustc_hash::FxHashSet;

use super::FEWEST_LINES;
use crate::audit::finding::{Finding, Rule, SourceLine};
use crate::base::number::counted;
use crate::base::paths;
use crate::graph::packages::Package;
use crate::graph::{Graph, Kind, Role, Via};

pub fn find(graph: &Graph<'_>) -> Vec<Finding> {
    let all = graph.packages.all();
    let is_part = |package: &Package<'_>| {
        let has_product = all.iter().any(|it| it.kind == package.kind && it.is_product);
        let is_named = !package.name.is_empty() && !package.folder.is_empty();
        package.is_private && !package.is_product && is_named && has_product
    };
    let mut unused: Vec<&Package<'_>> = all.iter().filter(|it| is_part(it)).collect();
    unused.retain(|package| !is_used_without_a_manifest(graph, package));
    loop {
        let used =
            all.iter().filter(|it| !unused.iter().any(|other| other.manifest == it.manifest));
        let needed: FxHashSet<&str> =
            used.flat_map(|it| &it.dependencies).map(|it| it.package.as_str()).collect();
        let before = unused.len();
        unused.retain(|package| !needed.contains(package.name.as_str()));
        if unused.len() == before {
            return unused.iter().filter_map(|package| finding(graph, package)).collect();
        }
    }
}

/// Whether it holds a program or another package, or code or settings elsewhere lead into it.
fn is_used_without_a_manifest(graph: &Graph<'_>, package: &Package<'_>) -> bool {
    let (nodes, inside) = (graph.nodes(), graph.below(package.folder));
    let is_program = |at: usize| nodes[at].is_candidate() && nodes[at].clues.is_program;
    let is_nested = |it: &Package<'_>| paths::ancestors(it.folder).any(|it| it == package.folder);
    let leads_in = |from: usize| {
        let node = &nodes[from];
        // A workspace's own lists name every member.
        let is_list = ["Cargo.toml", "pnpm-workspace.yaml"].contains(&paths::file_name(node.path))
            || paths::file_name(node.path).starts_with("tsconfig");
        let is_named = || {
            let mut names = node.clues.names.iter().map(|name| name.text.as_str());
            node.clues.has_word(&package.name)
                || names.any(|it| it == package.name || it.contains(package.folder))
        };
        let mut links = graph.links(from).iter();
        links.any(|link| link.via != Via::Mention && inside.contains(&link.to))
            || package.kind != Kind::Rust && !is_list && is_named()
    };
    inside.clone().any(is_program)
        || graph.packages.all().iter().any(is_nested)
        || (0..nodes.len()).filter(|at| !inside.contains(at)).any(leads_in)
}

fn finding(graph: &Graph<'_>, package: &Package<'_>) -> Option<Finding> {
    let files = &graph.nodes()[graph.below(package.folder)];
    let code = || files.iter().filter(|node| node.is_candidate());
    let lines: u64 = code().map(|node| node.code_lines()).sum();
    let tests = || files.iter().filter(|node| node.role == Role::Test);
    // Such a package is there to hold its tests.
    let is_for_tests =
        ["test", "bench", "example", "fuzz"].iter().any(|it| package.name.contains(it));
    let noun = if package.kind == Kind::Rust { "crate" } else { "package" };
    let count = counted(files.len() as u64, "file");
    (lines >= FEWEST_LINES && !is_for_tests).then(|| Finding {
        message: format!("nothing that is built depends on the {noun} `{}`", package.name),
        paths: code().map(|node| node.path.to_owned()).collect(),
        lines,
        tests: tests().map(|node| node.path.to_owned()).collect(),
        notes: vec![
            "it holds no program, and its manifest does not let it be published".to_owned(),
        ],
        help: format!("delete `{}/`, {count}, and its entry in the workspace", package.folder),
        ..Finding::new(Rule::UnusedPackage, package.manifest, SourceLine::new(package.manifest, 1))
    })
}
