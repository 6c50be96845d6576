//! Passages in text and data files, which count only where product code can load them.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::passage::{self, Passage};
use super::voice::Voice;
use super::{Tree, literal, template};
use crate::analysis::File;
use crate::base::label::Label;
use crate::base::paths;
use crate::index::{Expr, Form, Kind, Slot, Symbol, name_id};
use crate::inventory::components;
use crate::inventory::knowledge::known;
use crate::syntax::prose::NamedFile;
use crate::syntax::word_lists::Words;

/// Larger files are catalogues or logs.
const LARGEST_FILE_LINES: u32 = 20_000;
const MOST_WITH_SAME_NAME: u32 = 4;

/// Code that names a file.
#[derive(Clone, Copy)]
struct Loader<'i> {
    code: &'i File,
    symbol: Symbol,
    written: &'i str,
}

pub fn passages(tree: Tree<'_>) -> Vec<Passage<'_>> {
    let (files, loaders) = (&tree.analysis.files, loaders(tree));
    let skills = files.iter().filter(|it| components::is_skill(&it.path));
    let skills: FxHashSet<&str> =
        skills.map(|it| paths::folder(&it.path)).filter(|it| !it.is_empty()).collect();
    let texts = files.iter().enumerate().filter(|(_, file)| {
        NamedFile::can_hold_prompt(&file.path)
            && file.facts.lines.total() <= LARGEST_FILE_LINES
            && !paths::ancestors(&file.path).any(|folder| skills.contains(folder))
    });
    let texts: Vec<_> = texts.map(|(at, file)| (at, file, loaders_of(file, &loaders))).collect();

    // Where code names most files of a folder one by one, it does not load the others.
    let mut named_lead = FxHashMap::<&str, i32>::default();
    for (_, file, named) in &texts {
        *named_lead.entry(paths::folder(&file.path)).or_default() +=
            if named.is_empty() { -2 } else { 1 };
    }
    let is_reached = |file: &File| {
        let (folder, any) = (
            paths::folder(&file.path),
            format!("*.{}", paths::extension(&file.path).to_lowercase()),
        );
        let mut computed =
            [any.as_str(), "*"].map(|it| loaders.get(it)).into_iter().flatten().flatten();
        named_lead[folder] <= 0
            && !folder.split('/').any(|name| name.starts_with('.'))
            && (folder != file.package()
                && known("loaded_folder").is_in(&Words::of_all(folder.rsplit('/').take(2)))
                || Words::of(paths::file_name(&file.path)).has("system_prompt system_message"))
            && computed.any(|it| it.code.path.starts_with(file.package()))
    };
    // What the product writes again and again under one name, such as a session, is no setting.
    let mut same_name = FxHashMap::<&str, u32>::default();
    texts.iter().for_each(|it| *same_name.entry(paths::file_name(&it.1.path)).or_default() += 1);
    let is_record = |file: &File| {
        same_name[paths::file_name(&file.path)] > MOST_WITH_SAME_NAME
            && !known("loaded_folder").is_in(&Words::of_all(file.path.rsplit('/').take(3)))
    };
    let loaded = texts.par_iter().filter(|(_, file, named)| {
        let is_spelled_out = named.iter().any(|it| is_spelled_out(file, it));
        match (named.is_empty(), file.may_be_product()) {
            (false, true) if is_spelled_out => file.path.contains('/') || !is_document(&file.path),
            (false, true) => !is_document(&file.path) && !is_record(file),
            (false, false) => is_spelled_out && Words::of(&file.path).has("prompt system"),
            (true, is_product) => is_product && !is_document(&file.path) && is_reached(file),
        }
    });
    let mut found: Vec<_> = loaded.flat_map_iter(|(at, _, named)| read(tree, *at, named)).collect();

    let (mut seen, mut next): (FxHashSet<_>, _) = (found.iter().map(Passage::file).collect(), 0);
    while let Some(passage) = found.get(next) {
        let fresh = included(tree, passage.literals[0]).into_iter().filter(|&it| seen.insert(it));
        found.extend(fresh.flat_map(|it| read(tree, it, &[])));
        next += 1;
    }
    found
}

/// The files that a template includes: by `{% include "a.md" %}` and its kin, or `@a.md` on a line.
pub fn included(tree: Tree<'_>, template: Expr<'_>) -> Vec<usize> {
    let tags = template.text().lines().filter(|line| {
        line.trim().starts_with('@')
            || line.contains('{') && (line.contains("include") || line.contains("extends"))
    });
    let words =
        tags.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && !"._-/".contains(it)));
    let folders = || paths::ancestors(tree.index.path(template.file()));
    let named = words.filter(|it| NamedFile::can_hold_prompt(it) && !is_document(it));
    named
        .filter_map(|it| folders().find_map(|folder| tree.index.file_at(&paths::join(folder, it))))
        .collect()
}

/// By the name of the file that they load.
fn loaders(tree: Tree<'_>) -> FxHashMap<&str, Vec<Loader<'_>>> {
    let mut loaders = FxHashMap::<_, Vec<_>>::default();
    for (at, code) in tree.analysis.files.iter().enumerate().filter(|it| it.1.may_be_product()) {
        for named in
            code.facts.named_files.iter().filter(|it| code.label_at(it.line) != Some(Label::Test))
        {
            let loader =
                Loader { code, symbol: tree.index.symbol_at(at, named.line), written: &named.path };
            loaders.entry(paths::file_name(&named.path)).or_default().push(loader);
        }
    }
    loaders
}

/// The code that names the file with the right folder or none, the nearest first.
fn loaders_of<'i>(file: &File, loaders: &FxHashMap<&str, Vec<Loader<'i>>>) -> Vec<Loader<'i>> {
    let fits = |loader: &&Loader<'_>| match paths::file_name(paths::folder(loader.written)) {
        "." | ".." => is_spelled_out(file, loader) || file.package() == loader.code.package(),
        folder => folder.is_empty() || folder == paths::file_name(paths::folder(&file.path)),
    };
    let all = loaders.get(paths::file_name(&file.path)).into_iter().flatten();
    let mut found: Vec<_> = all.filter(fits).take(64).copied().collect();
    found.sort_by_key(|it| std::cmp::Reverse(nearness(&it.code.path, &file.path)));
    found.truncate(4);
    found
}

pub fn nearness(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

fn is_spelled_out(file: &File, loader: &Loader<'_>) -> bool {
    let leads_from = |folder| paths::join(folder, loader.written) == file.path;
    loader.written.contains('/') && (leads_from(paths::folder(&loader.code.path)) || leads_from(""))
}

fn is_document(path: &str) -> bool {
    let (stem, folder) =
        (paths::file_name(path).split('.').next().unwrap_or_default(), paths::folder(path));
    // A folder of prompts may hold one for each model, and a list of agents is data.
    let has_same_name = !stem.eq_ignore_ascii_case("readme")
        && known("prompt").is_in_name(paths::file_name(folder))
        || stem == "agents" && paths::extension(path) != "md";
    // As AGENTS.md and README.md are.
    let is_notice = folder.is_empty()
        && !stem.contains(char::is_lowercase)
        && !known("prompt").is_in_name(stem)
        && !known("system").is_in_name(stem);
    is_notice
        || known("document").has_name(stem) && !has_same_name
        || folder.split('/').any(|it| known("document_folder").has_name(it))
}

fn read<'i>(tree: Tree<'i>, file: usize, named: &[Loader<'_>]) -> Vec<Passage<'i>> {
    let index = tree.index;
    // An import gives the file a name of its own.
    let importers = index.users(Symbol::of_file(file)).into_iter().map(|it| it.0);
    let mut holders: Vec<_> = importers.chain(named.iter().map(|it| it.symbol)).collect();
    if named.is_empty() {
        let stem = name_id(paths::stem(index.path(file)));
        let quotes =
            |it: Symbol| index.references_to(it, stem).iter().any(|it| it.form() == Form::Quoted);
        let users = index.mentioning(stem).iter().take(256);
        holders.extend(
            users.filter(|&&it| {
                quotes(it) && tree.is_about_prompts(it) && tree.label(it).is_product()
            }),
        );
        // An enum of prompts has a variant for each file.
        let variants = index.with_id(name_id(&paths::stem(index.path(file)).to_uppercase()));
        let variants =
            variants.iter().filter(|&&it| index.is_member(it) && tree.is_about_prompts(it));
        holders.extend(
            variants
                .flat_map(|&it| index.users(it))
                .map(|it| it.0)
                .filter(|&it| tree.label(it).is_product()),
        );
    }
    let is_among_tools = Words::of_all(index.path(file).rsplit('/').take(4)).has("tool");
    let literals = index.code(file).descendants().filter(|&it| literal::is_literal(it));
    let mut passages = passage::group(tree, literals, None, &[]);
    for passage in passages.iter_mut().filter(|it| it.is_file()) {
        let parts = included(tree, passage.scope)
            .into_iter()
            .filter_map(|it| index.code(it).get(Slot::Value));
        passage.text.extend(parts.map(|it| template::longest_rendering(&literal::spelled(it))));
        passage.voice = Voice::of(&passage.text);
    }
    passages.retain(|it| !it.text.is_empty());
    for passage in &mut passages {
        passage.label =
            named.first().map_or(if is_among_tools { Label::Tools } else { Label::Llm }, |it| {
                tree.label(it.symbol)
            });
        let constant =
            named.first().filter(|it| index.definition(it.symbol).kind == Kind::Variable);
        if let Some(constant) = constant.filter(|_| passage.is_file()) {
            passage.name_words = Words::of(tree.name(constant.symbol));
            passage.is_description = known("description").is_in(&passage.name_words);
        }
        (passage.holders, passage.is_computed) = (holders.clone(), named.is_empty());
    }
    passages
}
