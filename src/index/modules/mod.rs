//! From what an import says to the files that it means. One file a language.

pub mod go;
pub mod java;
mod npm;
pub mod python;
pub mod rust;
pub mod script;
mod tree;
mod tsconfig;

use rustc_hash::FxHashMap;

pub use self::tree::{
    Entry, FileKind, MANIFESTS, Tree, ends_with, has_source_extension, without_extension,
};
use crate::base::paths;
use crate::source::Source;
use crate::syntax::language::Grammar;

pub struct Modules<'a> {
    pub tree: Tree<'a>,
    pub scripts: script::Scripts<'a>,
    pub go: go::Modules<'a>,
    crates: FxHashMap<String, usize>,
}

impl<'a> Modules<'a> {
    pub fn of(tree: Tree<'a>, source: &Source) -> Self {
        let (scripts, go) = (script::Scripts::of(&tree, source), go::Modules::of(&tree, source));
        Self { crates: rust::libraries(&tree, source), tree, scripts, go }
    }

    /// The likeliest file of a module; of a Go package, its first. `None` for a library.
    pub fn resolve(&self, grammar: Grammar, from: &str, module: &str) -> Option<&'a str> {
        let tree = &self.tree;
        let found = match grammar {
            Grammar::Python => python::module(tree, from, module, |_| false),
            Grammar::Rust => return self.crates.get(module).map(|&at| tree.entries[at].path),
            Grammar::Java => java::resolve(tree, module),
            Grammar::Go => {
                let is_go = |&at: &usize| tree.entries[at].kind == FileKind::Go;
                Vec::from_iter(
                    self.go.folders(module).find_map(|it| tree.directly_in(&it).find(is_go)),
                )
            }
            Grammar::TypeScript | Grammar::Tsx => {
                let mut found = self.scripts.resolve(tree, from, module);
                if module.starts_with('.') {
                    let path = module.split('?').next().unwrap_or(module);
                    found.extend(tree.at(&paths::join(paths::folder(from), path)));
                } else if found.is_empty() && module.contains('/') {
                    found = self.scripts.guess(tree, from, module);
                }
                found
            }
        };
        let distance = |path: &&str| {
            let shared = path.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
            (path.contains(".d."), *path == from, std::cmp::Reverse(shared))
        };
        found.into_iter().map(|at| tree.entries[at].path).min_by_key(distance)
    }
}
