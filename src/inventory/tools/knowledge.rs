//! The words of `queries/tools.toml`.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::syntax::words::parts;

#[derive(Deserialize)]
pub struct List {
    #[serde(deserialize_with = "split")]
    words: FxHashSet<String>,
}

fn split<'d, D: serde::Deserializer<'d>>(text: D) -> Result<FxHashSet<String>, D::Error> {
    Ok(String::deserialize(text)?.split_whitespace().map(str::to_owned).collect())
}

pub fn list(name: &str) -> &'static List {
    static LISTS: LazyLock<FxHashMap<String, List>> = LazyLock::new(|| {
        toml::from_str(include_str!("../../../queries/tools.toml")).expect("a test reads it")
    });
    &LISTS[name]
}

impl List {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    pub fn is(&self, word: &str) -> bool {
        self.words.contains(word)
            || word.strip_suffix('s').is_some_and(|it| self.words.contains(it))
    }

    /// Whether it has a part of a name or a path.
    pub fn is_in(&self, name: &str) -> bool {
        parts(name).iter().any(|part| self.is(part))
    }
}

/// What a field, method or argument is to a tool.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Name,
    /// Names the tool where nothing else does.
    Id,
    Description,
    Schema,
    Arguments,
    Handler,
    Gate,
    Decoy,
}

/// `input_schema`, `InputSchema` and `getInputSchema` have the same.
pub fn role(key: &str) -> Option<Role> {
    static ROLES: LazyLock<FxHashMap<&str, Role>> = LazyLock::new(|| {
        use Role::*;
        let names = "name id description schema argument handler gate decoy".split(' ');
        let roles = names.zip([Name, Id, Description, Schema, Arguments, Handler, Gate, Decoy]);
        roles
            .flat_map(|(name, role)| {
                list(&format!("{name}_keys")).words().map(move |it| (it, role))
            })
            .collect()
    });
    let mut plain = key.to_ascii_lowercase();
    plain.retain(|letter| letter.is_ascii_alphanumeric());
    let strip = |text: &'_ str, prefix: &str| {
        if text.starts_with(prefix) && text != prefix { prefix.len() } else { 0 }
    };
    let bare = &plain[strip(&plain, "get") + strip(&plain, "with")..];
    ROLES.get(bare).or(ROLES.get(&bare[strip(bare, "tool")..])).copied()
}

fn may_mention_tools(name: &str) -> bool {
    // Asked of every name in a tree, so it compares four letters at once, each in lower case.
    let lower = |letters: &[u8; 4]| u32::from_ne_bytes(*letters) | 0x2020_2020;
    name.as_bytes().array_windows().any(|letters| lower(letters) == lower(b"tool"))
}

pub fn mentions_tools(name: &str) -> bool {
    let is_tool = |part: &String| {
        matches!(part.trim_end_matches(['s', '2']), "tool" | "toolset" | "toolkit" | "toolbox")
    };
    may_mention_tools(name) && parts(name).iter().any(is_tool)
}

/// `Tool`, `ToolSpec`, `defineTool` and `FunctionDeclaration` do; `ToolCall` and `runTool` do not.
pub fn names_a_tool(path: &str) -> bool {
    let last = || path.rsplit('.').next().unwrap_or(path);
    if !may_mention_tools(path) {
        return path.contains('F')
            && ["FunctionDecl", "FunctionDef"].iter().any(|it| last().starts_with(it));
    }
    let words = parts(path);
    let at = words.iter().rposition(|word| word.trim_end_matches('2') == "tool");
    at.is_some_and(|at| words[at + 1..].iter().all(|next| list("declaring").is(next)))
        && parts(last()).first().is_none_or(|verb| !list("using").is(verb))
}

/// Whether a provider would take it as a tool's name.
pub fn is_tool_name(text: &str) -> bool {
    (2..=64).contains(&text.len())
        && text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && !text.ends_with(['_', '-', '.'])
}

/// A name without its spelling: `ReadFileTool`, `read_file` and `readFile` have the same.
pub fn essence(name: &str) -> String {
    let mut words = parts(name);
    words.retain(|word| word != "tool");
    words.concat()
}
