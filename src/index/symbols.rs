//! The definitions of a tree, and which scope or type holds each.

use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::Groups;
use super::{Definition, Index, Kind, Link, Symbol, modules, name_id};
use crate::base::paths;
use crate::syntax::language::Grammar;

/// Guards against types that extend each other.
const MOST_ANCESTORS: usize = 32;

/// Stands for a file that has no outline.
static WHOLE_FILE: Definition = Definition {
    kind: Kind::Module,
    name: String::new(),
    parent: 0,
    start: 1,
    end: u32::MAX,
    line: 1,
    bytes: (0, u32::MAX),
    is_exported: false,
    owner: String::new(),
    bases: Vec::new(),
    decorators: Vec::new(),
    references: Vec::new(),
};

pub struct Scopes {
    by_name: Groups<u32>,
    members: Groups<(Symbol, u32)>,
    /// The names of imports, exports and Rust modules. Most that are not here or in `by_name` are locals.
    pub(super) in_modules: FxHashSet<u32>,
    /// The names that an import or an export gives to something with another name.
    renamed: FxHashSet<u32>,
    /// For each file, the one that stands for its module: in Go and Java, the first of its package.
    modules: Vec<Symbol>,
    /// For a Rust file, the module that declares it.
    pub(super) declared_in: FxHashMap<Symbol, Symbol>,
}

pub struct Types {
    /// The type of each `impl`, and of each method with a receiver.
    owners: FxHashMap<Symbol, Symbol>,
    /// Those that stand outside their type: in an `impl`, or with a receiver.
    members: Groups<(Symbol, u32)>,
    extensions: Groups<Symbol>,
    bases: Groups<Symbol>,
    subtypes: Groups<Symbol>,
}

impl<'a> Index<'a> {
    fn outline(&self, file: usize) -> &'a [Definition] {
        match &self.files[file].facts.outline.definitions[..] {
            [] => std::slice::from_ref(&WHOLE_FILE),
            definitions => definitions,
        }
    }

    pub fn definition(&self, symbol: Symbol) -> &'a Definition {
        &self.outline(symbol.file())[symbol.at as usize]
    }

    /// The file itself first.
    pub fn symbols_in(&self, file: usize) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.outline(file).len() as u32).map(move |at| Symbol { file: file as u32, at })
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        (0..self.files.len()).flat_map(|file| self.symbols_in(file))
    }

    /// The definition that it is written in.
    pub fn parent(&self, symbol: Symbol) -> Option<Symbol> {
        (!symbol.is_file()).then(|| Symbol { at: self.definition(symbol).parent, ..symbol })
    }

    /// Itself, and then the definitions around it.
    pub fn outwards(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        std::iter::successors(Some(symbol), |&inner| self.parent(inner))
    }

    /// The definitions that are written right inside it.
    pub fn children(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        let end = self.definition(symbol).bytes.1;
        let later = (symbol.at..).zip(&self.outline(symbol.file())[symbol.at as usize..]).skip(1);
        let inside = later.take_while(move |(_, it)| it.bytes.0 < end);
        inside
            .filter(move |(_, it)| it.parent == symbol.at)
            .map(move |(at, _)| Symbol { at, ..symbol })
    }

    /// The innermost one that holds a line.
    pub fn symbol_at(&self, file: usize, line: u32) -> Symbol {
        self.innermost(file, |it| it.start <= line, |it| line <= it.end)
    }

    pub(super) fn innermost(
        &self,
        file: usize,
        has_begun: impl Fn(&Definition) -> bool,
        lasts: impl Fn(&Definition) -> bool,
    ) -> Symbol {
        let at = self.outline(file)[1..].partition_point(has_begun) as u32;
        let mut around = self.outwards(Symbol { file: file as u32, at });
        around.find(|&it| lasts(self.definition(it))).unwrap_or(Symbol::of_file(file))
    }

    /// Every definition of this name, in any language.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Symbol> {
        self.with_id(name_id(name))
            .iter()
            .copied()
            .filter(move |&it| self.definition(it).name == name)
    }

    pub fn with_id(&self, name: u32) -> &[Symbol] {
        self.scopes().by_name.get(name)
    }

    /// Whether the name can mean a definition that is called otherwise.
    pub fn is_renamed(&self, name: u32) -> bool {
        self.scopes().renamed.contains(&name)
    }

    /// The type that a method or field belongs to, or that an `impl` extends.
    pub fn owner(&self, symbol: Symbol) -> Option<Symbol> {
        match (self.definition(symbol), self.parent(symbol)?) {
            (definition, _) if !definition.owner.is_empty() => {
                self.types().owners.get(&symbol).copied()
            }
            (_, parent) if self.definition(parent).kind == Kind::Impl => self.owner(parent),
            (_, parent) => Some(parent).filter(|&it| self.definition(it).kind.is_type()),
        }
    }

    /// Whether it is a method, a field or a variant.
    pub fn is_member(&self, symbol: Symbol) -> bool {
        let definition = self.definition(symbol);
        definition.kind != Kind::Impl && !definition.owner.is_empty()
            || self.parent(symbol).is_some_and(|parent| self.definition(parent).kind.is_type())
    }

    /// The `impl` blocks of a Rust type, or the methods of a Go type.
    pub fn extensions(&self, of_type: Symbol) -> &[Symbol] {
        self.types().extensions.get(of_type)
    }

    /// The types of the tree that it extends, implements or embeds directly.
    pub fn bases(&self, of_type: Symbol) -> &[Symbol] {
        self.types().bases.get(of_type)
    }

    pub fn subtypes(&self, of_type: Symbol) -> &[Symbol] {
        self.types().subtypes.get(of_type)
    }

    /// Itself, and then its bases and theirs, nearest first.
    pub fn lineage(&self, of_type: Symbol) -> Vec<Symbol> {
        let (mut lineage, mut next) = (vec![of_type], 0);
        while next < lineage.len().min(MOST_ANCESTORS) {
            for &base in self.bases(lineage[next]) {
                lineage.extend((!lineage.contains(&base)).then_some(base));
            }
            next += 1;
        }
        lineage
    }

    /// What `scope.name` means: in a module with its imports, or in a type with its bases.
    pub fn member(&self, scope: Symbol, name: u32) -> Vec<Symbol> {
        if !self.definition(scope).kind.is_type() {
            return self.in_module(scope, name, &mut Vec::new());
        }
        let mut found = self.lineage(scope).into_iter().map(|it| self.own_member(it, name));
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// Of a type, without its bases.
    pub fn own_member(&self, of_type: Symbol, name: u32) -> Vec<Symbol> {
        [self.declared(of_type, name), self.types().members.get((of_type, name))].concat()
    }

    /// The file that stands for a file's module: in Go and Java, the first of its package.
    pub fn module_of(&self, file: usize) -> Symbol {
        self.scopes().modules[file]
    }

    pub(super) fn declared(&self, scope: Symbol, name: u32) -> &[Symbol] {
        let scopes = self.scopes();
        let scope = if scope.is_file() { scopes.modules[scope.file()] } else { scope };
        scopes.members.get((scope, name))
    }

    /// What a bare name means inside a definition, locals aside.
    pub fn visible(&self, inside: Symbol, name: u32) -> Vec<(Symbol, Link)> {
        // Java's members need no `this`.
        let sees_members = self.files[inside.file()].language.grammar() == Some(Grammar::Java);
        let is_scope = |kind: Kind| kind == Kind::Module || sees_members && kind.is_type();
        for scope in self.outwards(inside).filter(|&it| is_scope(self.definition(it).kind)) {
            let found = self.member(scope, name);
            if !found.is_empty() {
                let declared = self.declared(scope, name);
                let link = |it| if declared.contains(&it) { Link::Exact } else { Link::Imported };
                return found.into_iter().map(|it| (it, link(it))).collect();
            }
        }
        Vec::new()
    }

    fn type_at(&self, scope: Symbol, path: &str) -> Option<Symbol> {
        let found = self.follow(scope, path.split('.'), &mut Vec::new());
        found.into_iter().find(|&it| self.definition(it).kind.is_type())
    }

    pub(super) fn scopes(&self) -> &Scopes {
        self.scopes.get_or_init(|| {
            let (mut by_name, mut members, mut modules) = (Vec::new(), Vec::new(), Vec::new());
            let (mut in_modules, mut renamed) = (FxHashSet::default(), FxHashSet::default());
            let (mut packages, mut declared_in) = (FxHashMap::default(), FxHashMap::default());
            for (at, file) in self.files.iter().enumerate() {
                let package = match file.language.grammar() {
                    Some(Grammar::Go) => Some((Grammar::Go as u8, paths::folder(file.path))),
                    Some(Grammar::Java) => {
                        Some((Grammar::Java as u8, modules::java::package(file.path)))
                    }
                    _ => None,
                };
                let own = Symbol::of_file(at);
                let module = package.map_or(own, |package| *packages.entry(package).or_insert(own));
                modules.push(module);
                let imported = file.facts.imports.iter().flat_map(|import| &import.names);
                let exports = file.facts.outline.exports.iter();
                let by_import = imported.clone().filter(|it| it.is_renamed()).map(|it| &it.alias);
                let by_export = exports.clone().filter(|it| it.0 != it.1).map(|it| &it.0);
                renamed.extend(by_import.chain(by_export).map(|name| name_id(name)));
                let exported = exports.map(|(public, _)| public);
                let declared = file.facts.modules.iter().map(|module| &module.name);
                let names = imported.map(|it| &it.alias).chain(exported).chain(declared);
                in_modules.extend(names.map(|name| name_id(name)));
                for symbol in self.symbols_in(at).skip(1) {
                    let definition = self.definition(symbol);
                    let id = name_id(&definition.name);
                    if definition.kind != Kind::Impl {
                        by_name.push((id, symbol));
                    }
                    if definition.owner.is_empty() && definition.kind != Kind::Impl {
                        let scope =
                            self.parent(symbol).filter(|it| !it.is_file()).unwrap_or(module);
                        members.push(((scope, id), symbol));
                    }
                }
                for declaration in &file.facts.modules {
                    let paths = modules::rust::module_paths(file.path, declaration);
                    if let Some(child) = paths.iter().find_map(|path| self.file_at(path)) {
                        let (child, scope) =
                            (Symbol::of_file(child), self.module_at(at, declaration.line));
                        members.push(((scope, name_id(&declaration.name)), child));
                        declared_in.entry(child).or_insert(scope);
                    }
                }
            }
            let (by_name, members) = (Groups::of(&by_name), Groups::of(&members));
            Scopes { by_name, members, in_modules, renamed, modules, declared_in }
        })
    }

    pub(super) fn module_at(&self, file: usize, line: u32) -> Symbol {
        self.innermost(file, |it| it.start <= line, |it| it.kind == Kind::Module && line <= it.end)
    }

    pub(super) fn types(&self) -> &Types {
        self.types.get_or_init(|| {
            let (mut extensions, mut members, mut bases) = (Vec::new(), Vec::new(), Vec::new());
            for symbol in self.symbols() {
                let (definition, Some(scope)) = (self.definition(symbol), self.parent(symbol))
                else {
                    continue;
                };
                let mut of_type = symbol;
                if !definition.owner.is_empty() {
                    let Some(owner) = self.type_at(scope, &definition.owner) else { continue };
                    of_type = owner;
                    extensions.push((owner, symbol));
                    let method = Some(symbol).filter(|_| definition.kind != Kind::Impl);
                    for member in self.children(symbol).chain(method) {
                        let id = name_id(&self.definition(member).name);
                        members.push(((owner, id), member));
                    }
                }
                let found = definition.bases.iter().filter_map(|path| self.type_at(scope, path));
                bases.extend(found.map(|base| (of_type, base)));
            }
            Types {
                owners: extensions.iter().map(|&(owner, symbol)| (symbol, owner)).collect(),
                members: Groups::of(&members),
                extensions: Groups::of(&extensions),
                bases: Groups::of(&bases),
                subtypes: Groups::of(&Vec::from_iter(
                    bases.iter().map(|&(subtype, base)| (base, subtype)),
                )),
            }
        })
    }
}
