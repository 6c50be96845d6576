//! `unused-dependency`: one that a manifest declares for code, and that no file names.

use rustc_hash::FxHashSet;

use crate::audit::finding::{Finding, Rule, SourceLine};
use crate::base::paths;
use crate::graph::knowledge::KNOWN;
use crate::graph::packages::{Dependency, Package, kind_of};
use crate::graph::{Definitions, Kind, Node, identifiers};
use crate::index::modules::script::split_package;
use crate::index::name_id;

const LOCK_FILES: [&str; 6] =
    ["package-lock.json", "pnpm-lock.yaml", "bun.lock", "yarn.lock", "uv.lock", "poetry.lock"];

/// As if the files for which `is_gone` holds were deleted.
pub fn find(all: &Definitions<'_>, is_gone: &dyn Fn(&str) -> bool) -> Vec<Finding> {
    let nodes = all.graph.nodes();
    let users: Vec<&Node<'_>> =
        nodes.iter().filter(|node| !is_gone(node.path) && kind_of(node.path).is_none()).collect();
    let named = Named::by(&users);
    let mut findings = Vec::new();
    for package in all.graph.packages.all().iter().filter(|it| !is_gone(it.manifest)) {
        let inside = &nodes[all.graph.below(package.folder)];
        // A package with no code at all is there for its dependencies.
        let is_own = |node: &Node<'_>| {
            node.is_candidate() && node.kind == package.kind && node.code_lines() > 0
        };
        // A bundle or a file that was left out may need anything.
        let is_unread = |node: &Node<'_>| {
            node.kind == package.kind && node.file.is_none_or(|it| it.facts.not_parsed.is_some())
        };
        if !inside.iter().any(is_own) || inside.iter().any(is_unread) {
            continue;
        }
        let mut unused: Vec<&Dependency> = package.dependencies.iter().collect();
        unused.retain(|it| it.is_for_code && !KNOWN.implied_dependencies.has(&it.name));
        unused.retain(|it| match package.kind {
            Kind::Rust => !is_named_in_crate(all, package, it, is_gone),
            kind => !named.has(kind, &it.name),
        });
        // A script, a feature or a tool's settings name it a second time.
        unused.retain(|it| lines_naming(package, &it.name).count() == 1);
        unused.retain(|it| package.kind != Kind::Script || !is_run_by_a_script(package, &it.name));
        if !unused.is_empty() {
            let folders = paths::ancestors(package.manifest);
            let mut locks = folders.flat_map(|it| LOCK_FILES.map(|name| paths::join(it, name)));
            let lock = locks.find_map(|path| all.analysis.source.text(&path));
            unused.retain(|it| !lock.as_ref().is_some_and(|lock| is_peer(lock, package, &it.name)));
            let has_build_script =
                all.graph.index_of(&paths::join(package.folder, "build.rs")).is_some();
            let may_be_hidden =
                if package.kind == Kind::Rust { has_build_script } else { lock.is_none() };
            findings.extend(unused.iter().map(|it| finding(package, it, may_be_hidden)));
        }
    }
    findings
}

/// The packages that files import, or name in a string or in settings.
struct Named<'a> {
    imports: FxHashSet<(Kind, &'a str)>,
    words: FxHashSet<u32>,
}

impl<'a> Named<'a> {
    fn by(users: &[&'a Node<'a>]) -> Self {
        let (mut imports, mut words) = (FxHashSet::default(), FxHashSet::default());
        for node in users {
            let parsed = node.file.iter().flat_map(|file| &file.facts.imports);
            let all = parsed.chain(node.clues.imports.iter().filter(|_| node.kind.is_code()));
            imports.extend(all.map(|import| (node.kind, import.module.as_str())));
            words.extend(&node.clues.words);
            for name in &node.clues.names {
                let name = name.text.rsplit("node_modules/").next().unwrap_or_default();
                words.insert(name_id(split_package(name.trim_start_matches("npm:")).0));
            }
        }
        let scripts = imports.iter().filter(|(kind, _)| *kind == Kind::Script);
        words.extend(scripts.map(|(_, specifier)| name_id(split_package(specifier).0)));
        Self { imports, words }
    }

    fn has(&self, kind: Kind, name: &str) -> bool {
        let mut imports = self.imports.iter().filter(|it| it.0 == kind).map(|it| it.1);
        match kind {
            Kind::Go => imports.any(|path| path.starts_with(name)),
            // A distribution's modules are only by custom named like it.
            Kind::Python => {
                let (letters, known) = (name.replace('-', ""), KNOWN.modules.get(name));
                let is_like = |top: &str| {
                    let own = top.to_lowercase().replace('_', "");
                    known.is_some_and(|known| known == top)
                        || own.len() > 2 && letters.contains(&own)
                        || own.contains(&letters)
                };
                self.words.contains(&name_id(&name.replace('-', "_")))
                    || self.words.contains(&name_id(name))
                    || imports.filter_map(|module| module.split('.').next()).any(is_like)
            }
            _ => self.words.contains(&name_id(name)),
        }
    }
}

fn is_named_in_crate(
    all: &Definitions<'_>,
    package: &Package<'_>,
    dependency: &Dependency,
    is_gone: &dyn Fn(&str) -> bool,
) -> bool {
    let (index, name) = (all.index, dependency.name.replace('-', "_"));
    // A crate's library need not have the name of its package.
    let short = name.trim_start_matches("rust_").trim_end_matches("_rs").to_owned();
    let own = all.graph.packages.all().iter().find(|it| it.name == dependency.package);
    let library = own.and_then(Package::library_name);
    let names: Vec<String> =
        [name.replace('_', ""), short, name].into_iter().chain(library).collect();
    let inside = &all.graph.nodes()[all.graph.below(package.folder)];
    let files = inside.iter().filter(|node| node.kind == Kind::Rust && !is_gone(node.path));
    let files: Vec<usize> = files.filter_map(|node| index.file_at(node.path)).collect();
    let imports = files.iter().flat_map(|&file| &index.file(file).facts.imports);
    let ids: Vec<u32> = names.iter().map(|name| name_id(name)).collect();
    imports
        .flat_map(|import| identifiers(&import.module))
        .any(|word| names.iter().any(|it| it == word))
        || (files.iter().flat_map(|&file| index.symbols_in(file)))
            .any(|symbol| index.references(symbol).iter().any(|it| ids.contains(&it.name())))
}

fn lines_naming<'p>(
    package: &'p Package<'_>,
    name: &'p str,
) -> impl Iterator<Item = (u32, &'p str)> {
    let is_python = package.kind == Kind::Python;
    let is_in_name = move |c: char| {
        c.is_alphanumeric() || "-_".contains(c) || package.kind != Kind::Rust && "@/.".contains(c)
    };
    (1..).zip(package.text.lines()).filter(move |(_, line)| {
        let is_it = |word: &str| {
            word == name || is_python && word.to_lowercase().replace(['_', '.'], "-") == name
        };
        !line.trim_start().starts_with('#') && line.split(|c| !is_in_name(c)).any(is_it)
    })
}

/// A package's command is often a part of its name, as `email` is of `react-email`.
fn is_run_by_a_script(package: &Package<'_>, name: &str) -> bool {
    let starts_command =
        |part| ["\"", "&& "].iter().any(|lead| package.text.contains(&format!("{lead}{part} ")));
    name.split(['@', '/', '-']).filter(|part| !part.is_empty()).any(starts_command)
}

/// Whether the lock file shows that another package wants it, so that it is declared for that one.
fn is_peer(lock: &str, package: &Package<'_>, name: &str) -> bool {
    match package.kind {
        // The project's own entry names it twice in uv's, and not at all in Poetry's.
        Kind::Python => {
            lock.matches(&format!("{{ name = \"{name}\"")).count() > 2
                || lock.contains(&format!("\n{name} = "))
        }
        Kind::Script => lock.split("peerDependencies").skip(1).any(|rest| {
            let block = rest.split(['}']).next().and_then(|it| it.split("\n\n").next());
            block.is_some_and(|it| it.split(['"', '\'', ' ', ':']).any(|word| word == name))
        }),
        _ => false,
    }
}

fn finding(package: &Package<'_>, dependency: &Dependency, may_be_hidden: bool) -> Finding {
    let (manifest, name) = (package.manifest, &dependency.name);
    let (line, written) = lines_naming(package, name).next().unwrap_or((1, ""));
    let mut finding = Finding {
        message: format!("no code uses the dependency `{name}`"),
        help: format!("remove it from {manifest}, and update the lock file"),
        ..Finding::new(
            Rule::UnusedDependency,
            &format!("{manifest}:{name}"),
            SourceLine::new(manifest, line),
        )
    };
    match package.kind {
        Kind::Rust if may_be_hidden => {
            finding.doubt("code that the build script writes may use it")
        }
        Kind::Rust if written.contains("features") => {
            finding.doubt("it may be there to switch on a feature for another crate");
        }
        Kind::Python => {
            finding.doubt("its module may have another name, or another package may load it")
        }
        Kind::Script if may_be_hidden => {
            finding.doubt("no lock file tells whether another package needs it as a peer");
        }
        _ => {}
    }
    finding
}
