//! Where a harness calls a model through a known library. `queries/model_calls.toml` lists them.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer};

use crate::analysis::Analysis;
use crate::index::{Expr, Index, Kind, Symbol, name_id};

static KNOWN: LazyLock<Known> = LazyLock::new(|| {
    toml::from_str(include_str!("../../queries/model_calls.toml")).expect("a test reads it")
});

#[derive(Deserialize)]
struct Known {
    endpoints: Vec<String>,
    library: Vec<Library>,
}

#[derive(Deserialize)]
struct Library {
    calls: String,
    #[serde(default, deserialize_with = "pattern")]
    imports: Option<Regex>,
    #[serde(default, deserialize_with = "pattern")]
    except: Option<Regex>,
    #[serde(default)]
    runs_cycle: bool,
    #[serde(default)]
    is_client: bool,
    cycles_with: Option<String>,
}

fn pattern<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Regex>, D::Error> {
    let pattern = RegexBuilder::new(&String::deserialize(from)?).unicode(false).build();
    pattern.map(Some).map_err(serde::de::Error::custom)
}

/// The import of a known library from outside the tree.
#[derive(Clone, Copy)]
pub struct Imported<'i> {
    pub file: usize,
    pub line: u32,
    pub name: &'i str,
    library: &'static Library,
}

pub struct ModelCall {
    /// Whether the library also runs the tools and calls the model again.
    pub runs_cycle: bool,
}

pub struct ModelCalls<'i> {
    index: &'i Index<'i>,
    /// By file, and then in the order of the table.
    imports: Vec<Imported<'i>>,
    /// By the last name of a call: the whole of it, and its library.
    calls: FxHashMap<&'i str, Vec<(&'i str, &'static Library)>>,
}

impl<'i> ModelCalls<'i> {
    pub fn new(analysis: &'i Analysis<'_>, index: &'i Index<'i>) -> Self {
        let mut found = Self { index, imports: Vec::new(), calls: FxHashMap::default() };
        for library in &KNOWN.library {
            library.calls.split_whitespace().for_each(|call| found.add(call, library));
        }
        for (at, file) in analysis.files.iter().enumerate().filter(|it| it.1.may_be_product()) {
            for import in &file.facts.imports {
                let module = import.module.as_str();
                for (name, library) in named(module) {
                    if [module, name].iter().any(|it| index.module(at, it).is_some())
                        || !index.visible(Symbol::of_file(at), name_id(name)).is_empty()
                    {
                        continue;
                    }
                    found.imports.push(Imported { file: at, line: import.line, name, library });
                    let is_listed = |name| library.calls.split_whitespace().any(|it| it == name);
                    let renamed = import.names.iter().filter(|it| it.alias != it.name);
                    renamed
                        .filter(|it| is_listed(&it.name))
                        .for_each(|it| found.add(&it.alias, library));
                }
            }
        }
        found
    }

    fn add(&mut self, call: &'i str, library: &'static Library) {
        let last = call.rsplit('.').next().unwrap_or(call);
        self.calls.entry(last).or_default().push((call, library));
    }

    /// The imports of libraries that can run the cycle. A provider's client seldom does.
    pub fn frameworks(&self, with_clients: bool) -> impl Iterator<Item = Imported<'i>> {
        let imports = self.imports.iter().copied();
        imports.filter(move |it| it.library.runs_cycle && (with_clients || !it.library.is_client))
    }

    fn is_usable(&self, library: &Library, file: usize) -> bool {
        let later = &self.imports[self.imports.partition_point(|it| it.file < file)..];
        let mut own = later.iter().take_while(|it| it.file == file);
        library.imports.is_none() || own.any(|it| std::ptr::eq(it.library, library))
    }

    /// The definitions that seem to hold a model call. Nothing is lowered.
    pub fn holders(&self) -> FxHashSet<Symbol> {
        let mut holders = FxHashSet::default();
        for (&last, calls) in &self.calls {
            for &symbol in self.index.mentioning(name_id(last)) {
                let is_called = |&(call, library): &(&str, &Library)| {
                    let mentions = |name: u32| self.index.references_to(symbol, name);
                    let follows = |before: u32| {
                        let mut qualifiers =
                            mentions(name_id(last)).iter().map(|it| it.qualifier());
                        qualifiers.any(|it| it.is_none_or(|it| it == before))
                            && !mentions(before).is_empty()
                    };
                    self.is_usable(library, symbol.file())
                        && call.rsplit('.').nth(1).map(name_id).is_none_or(follows)
                };
                holders.extend(calls.iter().any(is_called).then_some(symbol));
            }
        }
        holders
    }

    /// For a call, a method that is passed on, or a string with a provider's address.
    pub fn at(&self, expr: Expr<'_>) -> Option<ModelCall> {
        if expr.is(Kind::Text) {
            let is_address = |end: &String| expr.text().contains(end) && !expr.text().contains(' ');
            return KNOWN
                .endpoints
                .iter()
                .any(is_address)
                .then_some(ModelCall { runs_cycle: false });
        }
        let (calls, path) = (self.calls.get(expr.name())?, expr.path());
        let &(_, library) = calls.iter().find(|(call, library)| {
            // A lone verb such as `run` is the library's only where it is the imported name.
            let is_verb =
                library.imports.is_some() && call.bytes().all(|it| it.is_ascii_lowercase());
            let is_written = |before: &str| match is_verb {
                true => self.index.library(expr).is_some_and(|it| !named(&it.0).is_empty()),
                false => before.is_empty() || before.ends_with(['.', '_']),
            };
            self.is_usable(library, expr.file()) && path.strip_suffix(call).is_some_and(is_written)
        })?;
        let around = expr.enclosing(Kind::Function).unwrap_or(expr.root());
        let is_set =
            |options: &String| options.split(' ').any(|it| around.find(it).next().is_some());
        Some(ModelCall {
            runs_cycle: library.runs_cycle && library.cycles_with.as_ref().is_none_or(is_set),
        })
    }
}

/// The libraries that a module belongs to, each with the part of the module that names it.
fn named(module: &str) -> Vec<(&str, &'static Library)> {
    // One search rules out nearly all modules.
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        let patterns = KNOWN.library.iter().filter_map(|it| Some(it.imports.as_ref()?.as_str()));
        let any = Vec::from_iter(patterns.map(|it| format!("(?:{it})"))).join("|");
        RegexBuilder::new(&any).unicode(false).build().expect("each of them is valid")
    });
    if !ANY.is_match(module.as_bytes()) {
        return Vec::new();
    }
    let libraries = KNOWN.library.iter().filter_map(|library| {
        let name = module.get(library.imports.as_ref()?.find(module.as_bytes())?.range())?;
        let is_excepted = library.except.as_ref().is_some_and(|it| it.is_match(module.as_bytes()));
        (!is_excepted).then_some((name, library))
    });
    libraries.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Analyser;
    use crate::cache::Cache;
    use crate::source::Source;

    /// Any module can be named in TypeScript, so every example is tried there.
    #[test]
    fn each_example_is_a_model_call_and_needs_its_import() {
        let table: toml::Table =
            toml::from_str(include_str!("../../queries/model_calls.toml")).unwrap();
        let entries = table["library"].as_array().unwrap();
        let folder = tempfile::tempdir().unwrap();
        for (at, entry) in entries.iter().enumerate() {
            assert!(entry.get("origin").is_some());
            let [module, call] = [0, 1].map(|it| entry["example"][it].as_str().unwrap());
            let first = call.split('.').next().unwrap().replace("this", "other");
            let code = format!("function work() {{ {call}({{ tools, stopWhen }}) }}\n");
            let import = format!("import {{ {first} }} from '{module}'\n");
            std::fs::write(folder.path().join(format!("with{at}.ts")), import + &code).unwrap();
            std::fs::write(folder.path().join(format!("without{at}.ts")), code).unwrap();
        }
        let analyser = Analyser::new(Cache::default());
        let source = Source::open(folder.path().to_str().unwrap(), None).unwrap();
        let analysis = analyser.analyse(source, &|_, _| {}).unwrap();
        let index = analysis.index();
        let calls = ModelCalls::new(&analysis, &index);
        let holders = calls.holders();
        for (at, library) in KNOWN.library.iter().enumerate() {
            let runs_cycle = |name: &str| {
                let file = index.file_at(&format!("{name}{at}.ts")).unwrap();
                let found = index.code(file).descendants().find_map(|it| calls.at(it));
                assert_eq!(
                    found.is_some(),
                    holders.iter().any(|it| it.file() == file),
                    "{}",
                    library.calls
                );
                found.map(|it| it.runs_cycle)
            };
            assert_eq!(runs_cycle("with"), Some(library.runs_cycle), "{}", library.calls);
            assert_eq!(
                runs_cycle("without").is_some(),
                library.imports.is_none(),
                "{}",
                library.calls
            );
        }
    }
}
