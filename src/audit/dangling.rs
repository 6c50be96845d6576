//! `dangling-import`: an import that led somewhere in an earlier revision, and now leads nowhere.
//!
//! One revision alone cannot tell such an import from one of a library or of a generated file.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::finding::{Finding, Rule, SourceLine, distinct, some_of};
use super::moves::Moves;
use crate::analysis::{Analysis, File};
use crate::base::number::counted;
use crate::base::paths;
use crate::index::{Index, Symbol, name_id};
use crate::syntax::imports::{Import, Imported, ModuleDeclaration};
use crate::syntax::language::Grammar;
use crate::syntax::words;

const MOST_NAMED: usize = 5;

/// The file that an import led to, and the name in it unless it is the file that is lost.
type Lost = (String, Option<String>);

struct Revisions<'a> {
    before: (&'a Analysis<'a>, Index<'a>),
    now: (&'a Analysis<'a>, Index<'a>),
    moves: &'a Moves,
}

/// One finding for each lost file or name.
pub fn find(before: &Analysis<'_>, now: &Analysis<'_>, moves: &Moves) -> Vec<Finding> {
    let revisions = Revisions { before: (before, before.index()), now: (now, now.index()), moves };
    let found: Vec<_> =
        (0..now.files.len()).into_par_iter().flat_map_iter(|at| revisions.lost_by(at)).collect();
    let mut importers = BTreeMap::<Lost, Vec<SourceLine>>::new();
    for (lost, place) in found {
        importers.entry(lost).or_default().push(place);
    }
    importers.into_iter().map(|(lost, places)| finding(&lost, places)).collect()
}

impl Revisions<'_> {
    fn lost_by(&self, at: usize) -> Vec<(Lost, SourceLine)> {
        let file = &self.now.0.files[at];
        let mut found = Vec::new();
        for import in &file.facts.imports {
            let lost = match self.lost_module(file, import) {
                Some(path) => vec![(path.to_owned(), None)],
                None => {
                    import.names.iter().filter_map(|it| self.lost_name(at, import, it)).collect()
                }
            };
            found.extend(
                lost.into_iter().map(|lost| (lost, SourceLine::new(&file.path, import.line))),
            );
        }
        for declared in &file.facts.modules {
            let lost = self.lost_rust_module(file, declared);
            found.extend(
                lost.map(|path| ((path, None), SourceLine::new(&file.path, declared.line))),
            );
        }
        found
    }

    fn lost_module(&self, file: &File, import: &Import) -> Option<&str> {
        let grammar = file.language.grammar().filter(|grammar| *grammar != Grammar::Rust)?;
        if self.now.1.modules().resolve(grammar, &file.path, &import.module).is_some() {
            return None;
        }
        self.before.1.modules().resolve(grammar, self.moves.file(&file.path), &import.module)
    }

    fn lost_name(&self, at: usize, import: &Import, imported: &Imported) -> Option<Lost> {
        let (now, before) = (&self.now.1, &self.before.1);
        let targets = |index: &Index<'_>, file: usize| -> Vec<Symbol> {
            let bindings = index.bindings(file, name_id(&imported.alias)).iter();
            let same = bindings.filter(|it| {
                index.written(it).name == imported.name
                    && index.file(file).facts.imports[it.import].module == import.module
            });
            same.flat_map(|binding| index.imported(binding)).collect()
        };
        if !targets(now, at).is_empty() {
            return None;
        }
        let target = *targets(before, before.file_at(self.moves.file(now.path(at)))?).first()?;
        let path = before.path(target.file());
        let name = imported.name.rsplit("::").next().unwrap_or_default();
        // A module that still has the word may define it in a way that is not understood.
        let module = now.module(at, &import.module).map_or(path, |module| now.path(module.file()));
        let text = self.now.0.source.text(module).unwrap_or_default();
        if words::identifiers(&text).any(|word| word == name.as_bytes()) {
            return None;
        }
        let is_named = !target.is_file() && now.file_at(path).is_some();
        Some((path.to_owned(), is_named.then(|| name.to_owned())))
    }

    fn lost_rust_module(&self, file: &File, declared: &ModuleDeclaration) -> Option<String> {
        let ModuleDeclaration { name, within, .. } = declared;
        let found = |analysis: &Analysis<'_>, from: &str| {
            let folder = paths::folder(from);
            let folders = [folder.to_owned(), paths::join(folder, paths::stem(from))];
            let names = match &declared.path {
                Some(path) => vec![path.clone()],
                None => vec![format!("{name}.rs"), format!("{name}/mod.rs")],
            };
            let folders = folders.map(|folder| paths::join(&folder, within));
            let mut all =
                folders.iter().flat_map(|it| names.iter().map(|name| paths::join(it, name)));
            all.find(|path| analysis.source.entry(path).is_some())
        };
        let is_lost = found(self.now.0, &file.path).is_none();
        is_lost.then(|| found(self.before.0, self.moves.file(&file.path)))?
    }
}

fn finding((path, name): &Lost, mut places: Vec<SourceLine>) -> Finding {
    places.dedup();
    let (subject, what) = match name {
        Some(name) => (format!("{path}:{name}"), format!("`{name}` in `{path}`")),
        None => (path.clone(), format!("`{path}`")),
    };
    let others = places[1..].iter().map(|place| format!("{}:{}", place.path, place.line));
    let others = some_of(others, MOST_NAMED);
    Finding {
        message: format!("{} can no longer find {what}", counted(places.len() as u64, "import")),
        paths: distinct(places.iter().map(|place| &place.path)),
        notes: Vec::from_iter((places.len() > 1).then(|| format!("also at {others}"))),
        help: "mend or delete the import, or bring back what it named".to_owned(),
        ..Finding::new(Rule::DanglingImport, &subject, places[0].clone())
    }
}
