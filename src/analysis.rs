//! The full, private picture of one tree: every file with its facts and labels.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::Result;
use crate::base::number::percent;
use crate::base::paths;
use crate::cache::{self, Cache};
pub use crate::classify::File;
use crate::classify::model::Model;
use crate::classify::{self, Layout, relabel};
use crate::config::review::Review;
use crate::config::{self, Config, Pattern};
use crate::index::{self, Index, Parsed};
use crate::source::Skipped;
use crate::source::{Entry, Source};
use crate::syntax::language::{Family, Language};
use crate::syntax::{self, Depth, Facts, Rules, words};

const BINARY: &str = "binary file";

/// What stays the same from one tree to the next.
pub struct Analyser {
    pub rules: Rules,
    pub cache: Cache,
    /// Paths to leave out, beside those of each tree's `anatomy.toml`.
    pub exclude: Vec<Pattern>,
    /// In place of the `[review]` of the tree's `anatomy.toml`.
    pub review: Option<Review>,
    /// In place of the weights that are built in.
    pub model: Option<Arc<Model>>,
}

pub struct Analysis<'a> {
    pub analyser: &'a Analyser,
    pub source: Source,
    pub config: Config,
    /// Code, prose and data, sorted by path.
    pub files: Vec<File>,
    pub skipped: Vec<Skipped>,
    pub relabelled: relabel::Effect,
    /// The analyser's queries and those that the tree names, if it names any.
    own_rules: Option<Rules>,
    tree_key: OnceLock<cache::Key>,
}

impl Analyser {
    pub fn new(cache: Cache) -> Self {
        Self { rules: Rules::embedded(), cache, exclude: Vec::new(), review: None, model: None }
    }

    /// `progress` hears how many files are done, and of how many.
    pub fn analyse(
        &self,
        source: Source,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Analysis<'_>> {
        let settings = source.settings_text(config::FILE_NAME)?;
        let config = settings.map(|text| Config::parse(&text)).transpose()?.unwrap_or_default();
        let config = self.review.iter().cloned().fold(config, Config::with_review);
        self.analyse_with(source, config, progress)
    }

    /// With `config` in place of the tree's own `anatomy.toml`.
    pub fn analyse_with(
        &self,
        source: Source,
        config: Config,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Analysis<'_>> {
        let own_rules = config.queries.as_deref().map(|it| self.rules_with(&source, it));
        let own_rules = own_rules.transpose()?;
        let rules = own_rules.as_ref().unwrap_or(&self.rules);
        let (layout, relabels) = (Layout::of(&source), relabel::Rules::of(&config));
        let done = AtomicUsize::new(0);
        let read = |entry: &Entry| {
            let file = self.read(&source, entry, &layout, &config, (rules, &relabels));
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, source.entries.len());
            file.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left)
        };
        let prepare = || {
            if self.cache.is_cold() {
                // Loaded later, it would keep every other thread waiting.
                crate::base::tokens::load();
            }
            self.model.as_deref().unwrap_or_else(|| Model::embedded())
        };
        let (model, (mut files, mut skipped)): (_, (Vec<File>, Vec<Skipped>)) =
            rayon::join(prepare, || source.entries.par_iter().with_max_len(16).partition_map(read));
        skipped.extend(source.skipped.iter().cloned());
        skipped.sort();
        skipped.dedup_by(|a, b| a.path == b.path);

        // The scores of other weights than the built-in ones must not outlive the run.
        let scores = if self.model.is_some() { &Cache::default() } else { &self.cache };
        let relabelled = classify::label(&mut files, &layout, &relabels, model, scores);
        Ok(Analysis {
            analyser: self,
            source,
            config,
            files,
            skipped,
            relabelled,
            own_rules,
            tree_key: OnceLock::new(),
        })
    }

    /// Its queries, and those of a folder of the tree.
    fn rules_with(&self, source: &Source, folder: &str) -> Result<Rules> {
        let folder = paths::join("", folder);
        let inside = source.entries.iter().map(|entry| entry.path.as_str());
        let inside = inside.filter(|path| paths::folder(paths::folder(path)) == folder);
        let texts = inside.filter_map(|path| Some((path.into(), source.text(path)?)));
        let added = self.rules.with_files(Path::new(&folder), texts.collect());
        added.map_err(|cause| cause.within(&format!("`queries` of {}", config::FILE_NAME)))
    }

    fn read(
        &self,
        source: &Source,
        entry: &Entry,
        layout: &Layout<'_>,
        config: &Config,
        (rules, relabels): (&Rules, &relabel::Rules<'_>),
    ) -> Result<File, Skipped> {
        let path = &entry.path;
        let skip = |reason: &str| Skipped::new(path.clone(), reason);
        let given = self.exclude.iter().find(|pattern| pattern.matches(path));
        if let Some(pattern) = given.or_else(|| config.exclusion_of(path)) {
            return Err(skip(&format!("excluded by `{}`", pattern.text)));
        }
        if Language::is_binary(path) {
            return Err(skip(BINARY));
        }
        let unreadable = |cause| Skipped::unreadable(path.clone(), cause);
        let load = || source.read(entry).map_err(unreadable);
        let (digest, mut bytes) = source.digest(entry, &self.cache).map_err(unreadable)?;
        let language = match Language::of_path(path) {
            Some(language) => language,
            None => {
                let read = bytes.take().map_or_else(load, Ok)?;
                Language::of_shebang(bytes.insert(read))
            }
        };

        let ruling = layout.ruling(path, language, &|_, _| false);
        let is_plain = ruling.is_some()
            && !relabels.need_definitions(path)
            && relabels
                .overruling(path)
                .is_none_or(|it| layout.ruling(path, language, &it).is_some());
        let depth = if is_plain { Depth::Shallow } else { Depth::Full };
        let reader =
            [env!("EXTRACTION_HASH"), &rules.additions, language.name()].map(str::as_bytes);
        let key = cache::key(&[reader[0], reader[1], reader[2], &[depth as u8], &digest]);
        let facts = match self.cache.get::<Option<Facts>>(&key) {
            Some(facts) => facts,
            None => {
                let bytes = bytes.map_or_else(load, Ok)?;
                let (facts, code) =
                    syntax::extract_and_lower(&bytes, language, depth, rules, is_likely_lowered)
                        .unzip();
                code.flatten().inspect(|code| self.cache.put(index::code_key(&key), code));
                self.cache.put(key, &facts);
                facts
            }
        };
        let facts = facts.ok_or_else(|| skip(BINARY))?;
        let package_length = layout.package_of(path).len();
        Ok(File {
            path: path.clone(),
            language,
            key,
            facts,
            ruling,
            verdicts: Vec::new(),
            package_length,
        })
    }
}

/// Whether the inventory will probably need a file's bodies, which then spares it a second parse.
/// In five harnesses, it needed 70 to 94% of the lines in files that say "tool" about this often.
fn is_likely_lowered(facts: &Facts) -> bool {
    facts.words.iter().any(|word| word.id() == words::id(b"tool") && word.frequency() >= 2)
}

impl Analysis<'_> {
    /// The queries that its files were read with.
    pub fn rules(&self) -> &Rules {
        self.own_rules.as_ref().unwrap_or(&self.analyser.rules)
    }

    /// It numbers files as `files` does. Its tables are made on first use, so share one.
    pub fn index(&self) -> Index<'_> {
        let files = self.files.iter().map(|file| {
            let File { path, language, key, facts, .. } = file;
            Parsed { path, language: *language, key, facts }
        });
        Index::new(files.collect(), &self.source, &self.analyser.cache)
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.index_of(path).map(|index| &self.files[index])
    }

    /// A warning, if much of the product is in languages in which only lines can be counted.
    pub fn blind_spot(&self) -> Option<String> {
        let unparsed = self.files.iter().filter(|file| file.language.family() == Family::OtherCode);
        let (blind, all) = (
            unparsed.clone().map(File::product_code).sum::<u64>(),
            self.files.iter().map(File::product_code).sum::<u64>(),
        );
        let largest =
            unparsed.max_by_key(|file| file.product_code()).filter(|_| 5 * blind > all)?;
        Some(format!(
            "{} of the product is in languages that are not parsed, such as {}: no loop, tool, capability or dead code was looked for there",
            percent(blind, all),
            largest.language.name()
        ))
    }

    /// Caches work that depends on nothing but `inputs`, such as a [`File::key`] or a text.
    pub fn remember<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        inputs: &[&[u8]],
        work: impl FnOnce() -> T,
    ) -> T {
        let key =
            cache::key(&[&[env!("RULES_HASH").as_bytes(), purpose.as_bytes()], inputs].concat());
        self.analyser.cache.get(&key).unwrap_or_else(|| {
            let value = work();
            // The work may have read a file that no longer is what its key says.
            if self.source.is_steady() {
                self.analyser.cache.put(key, &value);
            }
            value
        })
    }

    /// Caches work that may depend on any file of the tree, on their labels and on the settings.
    pub fn remember_for_tree<T: Serialize + DeserializeOwned>(
        &self,
        purpose: &str,
        work: impl FnOnce() -> T,
    ) -> T {
        self.remember(purpose, &[self.tree_key()], work)
    }

    pub fn tree_key(&self) -> &cache::Key {
        self.tree_key.get_or_init(|| self.hash_tree())
    }

    fn hash_tree(&self) -> cache::Key {
        let settings = self.source.settings_text(config::FILE_NAME).ok().flatten();
        let texts = [&self.source.name, &settings.unwrap_or_default(), &self.config.review.text];
        let mut inputs = texts.map(String::as_str).join("\0").into_bytes();
        for file in &self.files {
            let label = file.ruling.as_ref().map_or("", |ruling| ruling.label.name());
            inputs
                .extend([file.path.as_bytes(), b"\0", &file.key, label.as_bytes(), b"\0"].concat());
            inputs.extend(file.verdicts.iter().map(|verdict| verdict.label as u8));
        }
        // A manifest that the scan leaves out still says how imports resolve.
        for skipped in &self.skipped {
            let is_manifest =
                [".json", ".toml", "go.mod"].iter().any(|end| skipped.path.ends_with(end));
            let text = is_manifest.then(|| self.source.text(&skipped.path)).flatten();
            inputs
                .extend([&skipped.path, "\0", &text.unwrap_or_default(), "\0"].concat().as_bytes());
        }
        cache::key(&[&inputs])
    }

    /// Cached, because loading the tokenizer alone takes a fifth of a warm scan.
    pub fn count_tokens(&self, text: &str) -> u32 {
        let key = cache::key(&[env!("EXTRACTION_HASH").as_bytes(), b"tokens", text.as_bytes()]);
        self.analyser.cache.get_or_put(key, || crate::base::tokens::count(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::code::Code;

    #[test]
    fn only_what_may_be_needed_is_extracted_and_lowered() {
        let folder = tempfile::tempdir().unwrap();
        let tools = "fn run(tool: Tool) {\n    log!(\"{tool}\", tool.name);\n    tool.call()\n}\n";
        for (path, text) in [("a.rs", "fn run() {}\n"), ("b.rs", tools), ("c_test.rs", tools)] {
            std::fs::write(folder.path().join(path), text).unwrap();
        }
        let analyser = Analyser::new(Cache::default());
        let source = Source::folder(folder.path()).unwrap();
        let files = analyser.analyse(source, &|_, _| {}).unwrap().files;
        assert_eq!(Vec::from_iter(files.iter().map(|it| it.facts.units.len())), [2, 2, 1]);

        let bytes = |code: Code| postcard::to_stdvec(&code).unwrap();
        let lowered = files.iter().map(|it| analyser.cache.get(&index::code_key(&it.key)));
        let parsed_again = syntax::lower(tools, files[1].language, &files[1].facts);
        assert_eq!(
            Vec::from_iter(lowered.map(|it| it.map(bytes))),
            [None, Some(bytes(parsed_again)), None]
        );
    }
}
