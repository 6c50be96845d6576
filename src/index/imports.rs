//! Follows names through imports, aliases and re-exports.

use std::collections::VecDeque;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Index, Kind, Symbol, name_id};
use crate::syntax::imports::{Import, Imported};
use crate::syntax::language::Grammar;

/// Longer chains of re-exports are not followed.
const LONGEST_TRAIL: usize = 12;

/// The imports that are being followed, so that none leads back to itself: the file, the alias,
/// and whether it is a glob.
type Trail = Vec<(u32, u32, bool)>;

pub struct Binding {
    /// Its place among the file's imports.
    pub import: usize,
    /// Its place among the names of that import.
    position: usize,
    alias: u32,
    /// The module that it stands in.
    scope: Symbol,
    /// The file that the import names, and that which the name does if it is a module itself.
    module: Option<Symbol>,
    submodule: Option<Symbol>,
    /// What it leads to, once that has been asked from outside any other import.
    targets: OnceLock<Box<[Symbol]>>,
}

/// Those of one file.
#[derive(Default)]
pub struct Imports {
    /// Sorted by alias.
    bindings: Vec<Binding>,
    /// Those of `bindings`, side by side, which is quicker to search.
    aliases: Vec<u32>,
    exports: FxHashMap<u32, u32>,
}

impl<'a> Index<'a> {
    fn imports_of(&self, file: usize) -> &Imports {
        self.imports[file].get_or_init(|| {
            let (parsed, mut imports) = (&self.files[file], Imports::default());
            let grammar = parsed.language.grammar();
            for (at, import) in parsed.facts.imports.iter().enumerate() {
                let scope = self.module_at(file, import.line);
                let is_rust = grammar == Some(Grammar::Rust);
                let module = if is_rust { None } else { self.module(file, &import.module) };
                for (position, imported) in import.names.iter().enumerate() {
                    let separator = if import.module.ends_with('.') { "" } else { "." };
                    let inner = || format!("{}{separator}{}", import.module, imported.name);
                    let may_be_module =
                        grammar == Some(Grammar::Python) && !imported.name.is_empty();
                    let submodule = may_be_module.then(|| self.module(file, &inner())).flatten();
                    let (alias, targets) = (name_id(&imported.alias), OnceLock::new());
                    imports.bindings.push(Binding {
                        import: at,
                        position,
                        alias,
                        scope,
                        module,
                        submodule,
                        targets,
                    });
                }
            }
            imports.bindings.sort_by_key(|binding| binding.alias);
            imports.aliases = imports.bindings.iter().map(|binding| binding.alias).collect();
            let exports = parsed.facts.outline.exports.iter();
            imports.exports =
                exports.map(|(public, local)| (name_id(public), name_id(local))).collect();
            imports
        })
    }

    /// The file that a file means by a specifier, a dotted name, a package path or a crate's name.
    pub fn module(&self, from: usize, module: &str) -> Option<Symbol> {
        let from = &self.files[from];
        let path = self.modules().resolve(from.language.grammar()?, from.path, module)?;
        self.file_at(path).map(Symbol::of_file)
    }

    /// The imports that give a file this name.
    pub fn bindings(&self, file: usize, alias: u32) -> &[Binding] {
        let Imports { bindings, aliases, .. } = self.imports_of(file);
        let start = aliases.partition_point(|&it| it < alias);
        &bindings[start..][..aliases[start..].iter().take_while(|&&it| it == alias).count()]
    }

    /// Its name and alias, as the import has them.
    pub fn written(&self, binding: &Binding) -> &'a Imported {
        &self.files[binding.scope.file()].facts.imports[binding.import].names[binding.position]
    }

    /// What a binding leads to in the tree. Nothing for a library.
    pub fn imported(&self, binding: &Binding) -> Vec<Symbol> {
        self.bound(binding, &mut Vec::new())
    }

    fn bound(&self, binding: &Binding, trail: &mut Trail) -> Vec<Symbol> {
        if !trail.is_empty() {
            return self.resolve(binding, trail);
        }
        // No thread waits for another here, since two imports may lead through each other.
        if binding.targets.get().is_none() {
            let _ = binding.targets.set(self.resolve(binding, trail).into());
        }
        binding.targets.get().map_or(Vec::new(), |targets| targets.to_vec())
    }

    fn resolve(&self, binding: &Binding, trail: &mut Trail) -> Vec<Symbol> {
        let Imported { name, alias } = self.written(binding);
        let step = (binding.scope.file, binding.alias, alias.is_empty());
        if trail.len() > LONGEST_TRAIL || trail.contains(&step) {
            return Vec::new();
        }
        trail.push(step);
        let mut found = match binding.module {
            _ if self.is_rust(binding.scope) => {
                self.follow(binding.scope, name.split("::").filter(|it| *it != Import::ALL), trail)
            }
            None => Vec::new(),
            Some(module) => {
                let parts =
                    name.split('.').filter(|it| ![Import::MODULE, Import::ALL].contains(it));
                parts.fold(vec![module], |outer, part| {
                    outer
                        .first()
                        .map_or_else(Vec::new, |&it| self.in_module(it, name_id(part), trail))
                })
            }
        };
        trail.pop();
        if found.is_empty() {
            // A text file, or what `module.exports` is.
            found.extend(binding.submodule.or(binding.module.filter(|_| name == "default")));
        }
        found
    }

    fn is_rust(&self, symbol: Symbol) -> bool {
        self.files[symbol.file()].language.grammar() == Some(Grammar::Rust)
    }

    /// What a path of modules leads to, seen from inside `scope`.
    pub(super) fn follow<'p>(
        &self,
        scope: Symbol,
        path: impl Iterator<Item = &'p str>,
        trail: &mut Trail,
    ) -> Vec<Symbol> {
        let is_rust = self.is_rust(scope);
        let mut found = vec![scope];
        for (at, part) in path.map(str::trim).enumerate() {
            let is_module = |it: &&Symbol| self.definition(**it).kind == Kind::Module;
            let Some(&here) = found.iter().find(is_module).or(found.first()) else { break };
            found = match part {
                "self" if is_rust => vec![here],
                "super" if is_rust => Vec::from_iter(self.outer_module(here)),
                "crate" if is_rust => {
                    let outwards = std::iter::successors(Some(here), |&it| self.outer_module(it));
                    Vec::from_iter(outwards.take(64).last())
                }
                _ if at > 0 => self.in_module(here, name_id(part), trail),
                _ => match self.module(here.file(), part).filter(|_| is_rust) {
                    Some(library) if self.declared(here, name_id(part)).is_empty() => vec![library],
                    _ => {
                        let scopes = self.outwards(here);
                        let mut found = scopes.map(|it| self.in_module(it, name_id(part), trail));
                        found.find(|it| !it.is_empty()).unwrap_or_default()
                    }
                },
            };
        }
        found
    }

    fn outer_module(&self, module: Symbol) -> Option<Symbol> {
        self.parent(module).or_else(|| self.scopes().declared_in.get(&module).copied())
    }

    pub(super) fn in_module(&self, module: Symbol, name: u32, trail: &mut Trail) -> Vec<Symbol> {
        if !self.scopes().in_modules.contains(&name) && self.with_id(name).is_empty() {
            return Vec::new();
        }
        let (mut pending, mut seen) = (VecDeque::new(), FxHashSet::default());
        let mut first = Some(module);
        while let Some(module) = first.take().or_else(|| pending.pop_front()) {
            let name = self.imports_of(module.file()).exports.get(&name).copied().unwrap_or(name);
            let bindings =
                self.bindings(module.file(), name).iter().filter(|it| it.scope == module);
            let mut found = self.declared(module, name).to_vec();
            let is_bound = bindings.clone().next().is_some();
            found.extend(bindings.flat_map(|binding| self.bound(binding, trail)));
            if is_bound || !found.is_empty() {
                found.dedup();
                return found;
            }
            // Finding what a glob means must not need another, since both would wait for it.
            if trail.first().is_none_or(|first| !first.2) {
                let globs = self.globs(module.file()).iter().filter(|glob| glob.0 == module);
                pending.extend(globs.map(|glob| glob.1).filter(|&it| seen.insert(it)));
            }
        }
        Vec::new()
    }

    /// Each module that takes all the names of another, with that other.
    fn globs(&self, file: usize) -> &[(Symbol, Symbol)] {
        self.globs[file].get_or_init(|| {
            let globs = self.bindings(file, name_id("")).iter();
            globs
                .flat_map(|glob| self.imported(glob).into_iter().map(|it| (glob.scope, it)))
                .collect()
        })
    }
}
