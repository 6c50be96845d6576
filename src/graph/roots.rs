//! The files that are alive whether or not anything imports them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::frameworks::Frameworks;
use super::links::{Link, Via};
use super::script::{self, Scripts};
use super::tree::{Kind, Node, Role, Tree};
use super::{Graph, dynamic, go, python, rust};
use crate::base::paths;
use crate::index::modules::Modules;

/// Files in these are served or copied, not imported.
const PAYLOAD_FOLDERS: [&str; 8] =
    ["public", "static", "assets", "resources", "templates", "template", "media", "bin"];
/// So many siblings that nothing imports are more likely found by a scan than all forgotten.
const FEWEST_SCANNED: usize = 3;

pub type Reason = Cow<'static, str>;

/// Which definitions of a file may be used from outside the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Exposure {
    Closed,
    /// Its exports, unless the product imports it, and so shows what it is there for.
    Entry,
    Exports,
    /// Its exports, and the public members of the types that they lead to.
    Api,
    Whole,
}

pub type Rooted = (&'static str, Exposure);

pub struct Root {
    pub index: usize,
    pub reason: Reason,
    pub exposure: Exposure,
}

impl Root {
    pub fn new(index: usize, (reason, exposure): (impl Into<Reason>, Exposure)) -> Self {
        Self { index, reason: reason.into(), exposure }
    }
}

/// What the manifests declare.
pub fn declared(tree: &Tree<'_>, scripts: &Scripts<'_>) -> Vec<Root> {
    let mut roots = Vec::new();
    for package in &scripts.packages {
        for (key, path) in package.entries() {
            let files = if path.contains('*') {
                dynamic::matching(tree, &path, true)
            } else {
                scripts.sources_of(tree, &path)
            };
            let exposure = match key {
                "bin" | "directories" => Exposure::Closed,
                _ => script::of_entry(&package.json),
            };
            let reason = || (format!("`{key}` in {}", package.manifest), exposure);
            roots.extend(files.into_iter().map(|index| Root::new(index, reason())));
        }
    }
    for (settings, compiler) in &scripts.compilers {
        let reason = || (format!("`files` in {settings}"), Exposure::Entry);
        let files = compiler.files.iter().filter_map(|path| tree.at(path));
        roots.extend(files.map(|index| Root::new(index, reason())));
    }
    for (index, node) in tree.nodes.iter().enumerate() {
        let name = paths::file_name(node.path);
        let is_manifest =
            ["Cargo.toml", "pyproject.toml", "setup.cfg", "setup.py", "entry_points.txt"];
        let is_at_top = node.package == Some(paths::folder(node.path)) || node.kind != Kind::Python;
        let reason = match node.kind {
            _ if is_manifest.contains(&name) && is_at_top && node.role != Role::Test => {
                Some("a package manifest")
            }
            Kind::Rust if node.is_candidate() => rust::root(tree, node),
            Kind::Go if node.is_candidate() && node.clues.is_program => Some("in a `main` package"),
            _ => None,
        };
        roots.extend(reason.map(|reason| Root::new(index, (reason, Exposure::Closed))));
    }
    roots
}

pub struct Conventions<'a, 't> {
    pub tree: &'t Tree<'a>,
    pub modules: &'t Modules<'a>,
    pub libraries: python::Libraries<'a>,
    pub frameworks: Frameworks<'a>,
    pub imported_folders: FxHashSet<&'a str>,
}

fn is_named_as_payload(node: &Node<'_>) -> bool {
    paths::folder(node.inner_path()).split('/').any(|folder| PAYLOAD_FOLDERS.contains(&folder))
}

/// The folders that are named as a payload's are, but hold modules that the product imports.
pub fn imported_folders<'a>(tree: &Tree<'a>, links: &[Vec<Link>]) -> FxHashSet<&'a str> {
    let importers = tree.nodes.iter().zip(links);
    let importers = importers.filter(|(it, _)| it.is_candidate() && !is_named_as_payload(it));
    let imports = importers.flat_map(|(_, links)| links).filter(|link| link.via == Via::Import);
    let imported = imports.map(|link| &tree.nodes[link.to]).filter(|it| is_named_as_payload(it));
    // A package of nothing but files to copy is imported too, to find them.
    let modules = imported.filter(|it| paths::stem(it.path) != "__init__");
    modules.map(|it| paths::folder(it.path)).collect()
}

impl Conventions<'_, '_> {
    /// Why a product file could be used from outside the tree.
    pub fn root(&self, node: &Node<'_>) -> Option<Rooted> {
        let is_payload = || {
            is_named_as_payload(node) && !self.imported_folders.contains(paths::folder(node.path))
        };
        let whole = |reason| Some((reason, Exposure::Whole));
        let found = match node.kind {
            _ if node.role != Role::Product => return None,
            Kind::OtherCode => whole("code in a language whose imports are not followed"),
            Kind::Settings | Kind::Prose => whole("data, which a program may read"),
            _ if is_payload() => whole("in a folder of files that are served, copied or run"),
            _ if is_example(node) => whole("an example, which is there to be read"),
            Kind::Python | Kind::Script if self.frameworks.loads(node) => {
                Some(("its framework loads it by its place", Exposure::Api))
            }
            Kind::Python => self.libraries.root(self.tree, node),
            Kind::Script => script::root(&self.modules.scripts, node),
            Kind::Go => go::root(&self.modules.go, node),
            Kind::Rust | Kind::Java => None,
        };
        let exposure = found.map_or(Exposure::Closed, |(_, exposure)| exposure);
        node.clues.is_program.then_some(("it can be run as a program", exposure)).or(found)
    }

    /// The files that the first schema took to be alive, whatever used them.
    pub fn spared(&self) -> FxHashSet<usize> {
        let nodes = self.tree.nodes.iter();
        let has_glob = |it: &&Node<'_>| {
            it.clues.names.iter().any(|name| script::is_example_glob(it, &name.text))
        };
        let beside_globs = nodes.clone().filter(|it| it.kind == Kind::Script).filter(has_glob);
        let beside_globs =
            beside_globs.flat_map(|it| self.tree.directly_in(paths::folder(it.path)));
        let roots = nodes.enumerate().filter(|it| self.was_root(it.1)).map(|it| it.0);
        roots.chain(beside_globs).collect()
    }

    fn was_root(&self, node: &Node<'_>) -> bool {
        let is_in_application = |package: &str| self.libraries.run_in_place.contains(package);
        is_named_as_payload(node)
            || node.is_commented_out()
            || node.kind == Kind::Script && self.frameworks.is_beside_routes(node)
            || node.kind == Kind::Python && node.package.is_some_and(is_in_application)
    }
}

fn is_example(node: &Node<'_>) -> bool {
    paths::stem(node.path).split(['.', '-', '_']).any(|word| ["example", "sample"].contains(&word))
}

/// Whatever is neither product nor test keeps alive what it uses.
pub fn outside_product(node: &Node<'_>) -> Option<Rooted> {
    let reason = match node.kind {
        _ if node.file.is_none() => "left out of the scan",
        Kind::Settings => "settings or data",
        Kind::Prose => "documentation",
        _ => "tooling, or generated or vendored code",
    };
    (node.role == Role::Other).then_some((reason, Exposure::Whole))
}

/// Where so much looks dead that a loader or an entry point was more likely missed.
/// Also gives those among such files that cannot be plug-ins, and are judged all the same.
pub fn suspected(graph: &Graph<'_>) -> (Vec<Root>, FxHashSet<usize>) {
    let nodes = &graph.tree.nodes;
    let mut is_imported = vec![false; nodes.len()];
    for (from, links) in graph.links.iter().enumerate() {
        let imports = links.iter().filter(|link| link.via < Via::Package);
        imports.for_each(|link| is_imported[link.to] |= nodes[from].role != Role::Test);
    }
    let mut siblings = BTreeMap::<_, Vec<usize>>::new();
    let mut packages = BTreeMap::<_, Vec<usize>>::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.is_candidate()) {
        packages.entry((node.package, node.kind as u8)).or_default().push(index);
        if matches!(node.kind, Kind::Python | Kind::Script) {
            let folder = paths::folder(node.path);
            siblings.entry((folder, "")).or_default().push(index);
            // As in `plugins/*/main.py`.
            siblings
                .entry((paths::folder(folder), paths::file_name(node.path)))
                .or_default()
                .push(index);
        }
    }
    let (mut roots, mut judged) = (Vec::new(), FxHashSet::default());
    for ((folder, name), files) in &siblings {
        let is_orphan = |&&index: &&usize| {
            let node = &nodes[index];
            !graph.is_alive(index) && !is_imported[index] && node.code_lines() > 0
        };
        let orphans: Vec<&usize> = files.iter().filter(is_orphan).collect();
        if orphans.len() >= FEWEST_SCANNED && 2 * orphans.len() >= files.len() {
            let reason = "not judged: most of its siblings lack an importer too, as plug-ins do";
            // `src/*/index.ts` are the parts of the project itself.
            let is_top = dynamic::is_source_folder(&graph.tree, folder);
            for &index in orphans {
                match is_component(&nodes[index]) || is_top && paths::stem(name) == "index" {
                    true => _ = judged.insert(index),
                    false => roots.push(Root::new(index, (reason, Exposure::Api))),
                }
            }
        }
    }
    for ((folder, _), files) in siblings.iter().filter(|((_, name), _)| name.is_empty()) {
        let is_loose = |&index: &usize| nodes[index].kind == Kind::Python && !graph.is_alive(index);
        if files.iter().all(is_loose) && !python::is_package(&graph.tree, folder) {
            let reason = "not judged: a loose script, in a folder that is not a package";
            roots.extend(files.iter().map(|&index| Root::new(index, (reason, Exposure::Api))));
        }
    }
    for files in packages.values() {
        let unreached: Vec<&usize> = files.iter().filter(|&&at| !graph.is_alive(at)).collect();
        if 2 * unreached.len() > files.len() {
            let reason = "not judged: the known entry points reach under half of its package";
            roots.extend(
                unreached.into_iter().map(|&index| Root::new(index, (reason, Exposure::Api))),
            );
        }
    }
    (roots, judged)
}

/// JSX whose exports all have names. A loader would need one name that all of its files share.
fn is_component(node: &Node<'_>) -> bool {
    let Some(outline) = node.file.map(|file| &file.facts.outline) else { return false };
    let exported = outline.definitions.iter().filter(|it| it.is_exported).map(|it| &it.name);
    let mut names = exported.chain(outline.exports.iter().map(|(public, _)| public)).peekable();
    ["tsx", "jsx"].contains(&paths::extension(node.path))
        && names.peek().is_some()
        && names.all(|name| !["default", "Route", "Component", "Page"].contains(&name.as_str()))
}
