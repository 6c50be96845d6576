//! The files that are worth lowering, chosen from their outlines.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gather::may_be_tool;
use super::knowledge::{list, mentions_tools, names_a_tool};
use crate::analysis::{Analysis, File};
use crate::base::label::Label;
use crate::base::paths;
use crate::index::{Index, Kind, Symbol, name_id};
use crate::inventory::knowledge::known;
use crate::syntax::words;

/// Longer data files are recordings and data sets.
const LONGEST_DATA: u32 = 12_000;

fn is_product(analysis: &Analysis<'_>, index: &Index<'_>, symbol: Symbol) -> bool {
    let file = &analysis.files[symbol.file()];
    file.may_be_product() && file.label_at(index.definition(symbol).line) != Some(Label::Test)
}

/// Whether it is data or text that the product may read.
pub fn is_data(file: &File, extensions: &[&str]) -> bool {
    extensions.contains(&paths::extension(&file.path))
        && file.may_be_product()
        && file.facts.lines.total() <= LONGEST_DATA
}

fn mentioning(index: &Index<'_>, names: impl IntoIterator<Item = u32>) -> FxHashSet<Symbol> {
    names.into_iter().flat_map(|name| index.mentioning(name)).copied().collect()
}

/// Those that may declare a tool.
pub fn declaring(analysis: &Analysis<'_>, index: &Index<'_>) -> Vec<usize> {
    let [described, with_schema, with_json, with_hosted] =
        ["tool_description", "tool_schema", "json_schema", "hosted_tool"]
            .map(|list| mentioning(index, known(list).identifiers.iter().copied()));
    let declaring_calls = list("declarers").words().filter(|it| *it != "tool");
    let with_options =
        mentioning(index, list("sdk_options").words().chain(declaring_calls).map(name_id));
    let declarers = index
        .symbols()
        .map(|it| index.definition(it))
        .filter(|it| it.kind != Kind::Field && it.kind != Kind::Variable);
    let imported =
        analysis.files.iter().flat_map(|file| &file.facts.imports).flat_map(|it| &it.names);
    let declarers = declarers.map(|it| &it.name).chain(imported.map(|it| &it.alias));
    let declarers = declarers.map(String::as_str).chain(["Tool"]);
    let declarers: FxHashSet<_> =
        declarers.filter(|it| names_a_tool(it) && *it != "tool").collect();
    let with_declarer = mentioning(index, declarers.into_iter().map(name_id));
    let [tool, description, parameter] =
        ["tool", "description", "parameter"].map(|it| words::id(it.as_bytes()));
    let with_tool = mentioning(index, [name_id("tool")]);
    let may_declare = |symbol: Symbol| {
        let (definition, file) = (index.definition(symbol), &analysis.files[symbol.file()]);
        let (kind, name) = (definition.kind, &definition.name);
        let has = |name: &str| !index.references_to(symbol, name_id(name)).is_empty();
        let is_in = |symbols: &FxHashSet<Symbol>| symbols.contains(&symbol);
        let has_word = |id| file.facts.units[file.unit_at(definition.line)].has_word(id);
        let is_near = || has_word(tool) || mentions_tools(&file.path);
        let is_named = kind != Kind::Field && mentions_tools(name);

        let is_record = || {
            let has_name = || is_near() || has("name") || has("Name");
            is_in(&described) && (is_in(&with_schema) && has_name() || is_in(&with_declarer))
        };
        let marks_a_tool = |decorator: &String| {
            names_a_tool(decorator.split('(').next().unwrap_or(decorator))
                || decorator.starts_with("derive") && decorator.contains("Tool")
        };
        let is_call = || {
            let is_python = file.path.ends_with(".py");
            let is_imported = || !index.bindings(symbol.file(), name_id("tool")).is_empty();
            is_in(&with_options) && !file.path.ends_with(".rs")
                || is_in(&with_tool) && (is_python || is_imported() || has("server"))
                || is_in(&with_declarer) && (is_named || is_in(&with_json))
                || is_in(&with_hosted) && (has("type") && has("name") || has("tools"))
                || is_python && (has("tools") || is_named)
        };
        let is_prose = || {
            has_word(description)
                && (has_word(parameter) && (is_near() || file.path.contains("prompt"))
                    || is_named && name.contains("description"))
        };
        let lists_names = || {
            let is_value = kind != Kind::Function && definition.references.len() > 3;
            words::parts(name).len() <= 3
                && (kind == Kind::Enum || is_value && name.to_lowercase().contains("name"))
        };
        !kind.is_type() && is_record()
            || definition.decorators.iter().any(marks_a_tool)
            || may_be_tool(index, symbol)
            || matches!(kind, Kind::Function | Kind::Variable | Kind::Module)
                && (is_call() || is_prose())
            || is_named && lists_names()
    };
    let is_worth = |&at: &usize| {
        let file = &analysis.files[at];
        let says = |marks: &[&str]| {
            analysis
                .source
                .text(&file.path)
                .is_some_and(|text| marks.iter().any(|it| text.contains(it)))
        };
        match file.language.is_code() {
            true => {
                !file.facts.declared.is_empty()
                    || file.may_be_product()
                        && index
                            .symbols_in(at)
                            .any(|it| may_declare(it) && is_product(analysis, index, it))
            }
            false if is_data(file, &["json", "yaml", "yml", "toml"]) => {
                (mentions_tools(&file.path) || file.path.contains("function"))
                    && !file.path.contains("schema/")
                    || file.path.ends_with("package.json") && says(&["languageModelTools"])
            }
            false => {
                is_data(file, &["md", "txt", "xml", "j2", "jinja"])
                    && file.path.contains("prompt")
                    && says(&["Description:", "<description>"])
            }
        }
    };
    (0..analysis.files.len()).into_par_iter().filter(is_worth).collect()
}

/// Those that may list tools by name: code that quotes three of `names`, and settings of agents.
pub fn listing<'n>(
    analysis: &Analysis<'_>,
    index: &Index<'_>,
    names: impl Iterator<Item = &'n str>,
) -> Vec<usize> {
    let mut counts = FxHashMap::<Symbol, u32>::default();
    for id in names.map(name_id).collect::<FxHashSet<_>>() {
        let is_meant = |&&user: &&Symbol| {
            !index.with_id(id).is_empty()
                && index
                    .with_id(id)
                    .iter()
                    .all(|&it| index.definition(it).kind != Kind::Function && !index.is_member(it))
                || index
                    .references_to(user, id)
                    .iter()
                    .any(|it| it.form() == crate::index::Form::Quoted)
        };
        index
            .mentioning(id)
            .iter()
            .filter(is_meant)
            .for_each(|&user| *counts.entry(user).or_default() += 1);
    }
    let code = counts
        .into_iter()
        .filter(|&(symbol, count)| count >= 3 && is_product(analysis, index, symbol));
    let is_settings = |file: &File| {
        is_data(file, &["yaml", "yml", "toml", "json"])
            && file.facts.lines.total() < 2_000
            && (list("usual").is_in(&file.path) || file.path.contains("config"))
            && analysis.source.text(&file.path).is_some_and(|text| text.contains("tool"))
    };
    let data = analysis.files.iter().enumerate().filter(|it| is_settings(it.1));
    code.map(|it| it.0.file()).chain(data.map(|it| it.0)).collect()
}
