//! What the names of a tree mean. It knows no labels and no harnesses.
//!
//! Questions about a [`Symbol`] are answered from the outlines alone, and are cheap for a whole tree.
//! An [`Expr`] needs its file lowered, which parses it again unless the cache has it.

mod builtins;
mod evaluate;
mod expressions;
mod groups;
mod guards;
mod imports;
pub mod modules;
mod references;
mod symbols;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::builtins::Builtin;
pub use self::evaluate::{Evaluator, Term, Truth};
pub use self::guards::{Guard, guards};
use self::modules::{Modules, Tree};
use crate::cache::{self, Cache};
use crate::source::Source;
use crate::syntax::code::Code;
pub use crate::syntax::code::{Expr, Kind, Slot};
use crate::syntax::language::Language;
pub use crate::syntax::outline::{Definition, Form, name_id};
use crate::syntax::{self, Facts};

/// What the index needs of a file.
pub struct Parsed<'a> {
    pub path: &'a str,
    pub language: Language,
    pub key: &'a cache::Key,
    pub facts: &'a Facts,
}

/// A definition that lies outside every function, or a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Symbol {
    file: u32,
    /// Its place in the file's outline.
    at: u32,
}

impl Symbol {
    pub fn of_file(file: usize) -> Self {
        Self { file: file as u32, at: 0 }
    }

    pub fn file(self) -> usize {
        self.file as usize
    }

    /// Its place in the file's outline.
    pub fn position(self) -> usize {
        self.at as usize
    }

    pub fn is_file(self) -> bool {
        self.at == 0
    }
}

/// How sure a link from a name to a definition is. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// In scope, or a member of a known type.
    Exact,
    Imported,
    /// Only the name agrees, as with dynamic dispatch.
    ByName,
}

/// Under which the cache holds a file's lowered code.
pub fn code_key(file: &cache::Key) -> cache::Key {
    cache::key(&[b"code", file])
}

/// Each table is made on first use. None is made in parallel, since other threads wait for it.
pub struct Index<'a> {
    files: Vec<Parsed<'a>>,
    by_path: FxHashMap<&'a str, usize>,
    source: &'a Source,
    cache: &'a Cache,
    modules: Modules<'a>,
    scopes: OnceLock<symbols::Scopes>,
    types: OnceLock<symbols::Types>,
    mentions: OnceLock<groups::Groups<u32>>,
    /// The other names that imports give a definition.
    aliases: OnceLock<FxHashMap<Symbol, Vec<String>>>,
    imports: Vec<OnceLock<imports::Imports>>,
    globs: Vec<OnceLock<Vec<(Symbol, Symbol)>>>,
    code: Vec<OnceLock<Code>>,
}

impl<'a> Index<'a> {
    /// `files` are sorted by path.
    pub fn new(files: Vec<Parsed<'a>>, source: &'a Source, cache: &'a Cache) -> Self {
        fn slots<T>(count: usize) -> Vec<OnceLock<T>> {
            std::iter::repeat_with(OnceLock::new).take(count).collect()
        }
        let by_path: FxHashMap<_, _> = files.iter().map(|file| file.path).zip(0..).collect();
        let tree = Tree::of(source, |path| by_path.get(path).map(|&at: &usize| files[at].language));
        let modules = Modules::of(tree, source);
        let (scopes, types, mentions, aliases) = Default::default();
        let (imports, globs, code) = (slots(files.len()), slots(files.len()), slots(files.len()));
        Self {
            files,
            by_path,
            source,
            cache,
            modules,
            scopes,
            types,
            mentions,
            aliases,
            imports,
            globs,
            code,
        }
    }

    /// Makes the tables now, on two cores, where threads that start together would wait for them.
    pub fn prepare(&self) {
        rayon::join(|| _ = self.types(), || _ = (self.mentions(), self.aliases()));
    }

    pub fn file(&self, file: usize) -> &Parsed<'a> {
        &self.files[file]
    }

    pub fn file_at(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    pub fn path(&self, file: usize) -> &'a str {
        self.files[file].path
    }

    pub fn modules(&self) -> &Modules<'a> {
        &self.modules
    }

    /// The file, lowered. One that is not code has a single `Value`: its data, or its text.
    pub fn code(&self, file: usize) -> Expr<'_> {
        let lower = || {
            let Parsed { path, language, key, facts } = self.files[file];
            let key = code_key(key);
            self.cache.get(&key).unwrap_or_else(|| {
                let text = self.source.text(path);
                let code = syntax::lower(text.as_deref().unwrap_or_default(), language, facts);
                text.inspect(|_| self.cache.put(key, &code));
                code
            })
        };
        self.code[file].get_or_init(lower).root(file)
    }

    /// Lowers files on all cores, ahead of their use.
    pub fn lower(&self, files: impl IntoIterator<Item = usize>) {
        let mut files: Vec<_> =
            files.into_iter().filter(|&it| self.code[it].get().is_none()).collect();
        files.sort_unstable();
        files.dedup();
        files.into_par_iter().with_max_len(1).for_each(|file| _ = self.code(file));
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self)
    }
}
