//! What a tool is for, told by its whole name: `read_file` reads files, `read_email` is unknown.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::inventory::tools::Tool;
use crate::syntax::word_lists::is_in;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../queries/tool_kinds.toml")).expect("a test reads it")
});

#[derive(Deserialize)]
struct Table {
    shells: String,
    kind: Vec<Kind>,
}

/// `queries/tool_kinds.toml` explains the fields.
#[derive(Deserialize)]
pub struct Kind {
    pub does: String,
    pub buys: String,
    pub commands: Option<String>,
    names: String,
    #[cfg(test)]
    example: String,
}

pub fn kind(name: &str) -> Option<&'static Kind> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Kind>> = LazyLock::new(|| {
        TABLE
            .kind
            .iter()
            .flat_map(|kind| kind.names.split(' ').map(move |name| (name, kind)))
            .collect()
    });
    BY_NAME.get(&*plain(name)).copied()
}

/// The one tool that needs no reason: the plainest shell that a fresh install offers.
pub fn shell<'a>(tools: impl Iterator<Item = &'a Tool>) -> Option<&'a Tool> {
    let rank = |tool: &Tool| {
        let plain = plain(&tool.name);
        TABLE.shells.split(' ').position(|known| known == plain)
    };
    let shells = tools.filter_map(|tool| Some(((tool.default == Some(false), rank(tool)?), tool)));
    shells.min_by_key(|(rank, _)| *rank).map(|(_, tool)| tool)
}

pub fn is_shell(name: &str) -> bool {
    is_in(&TABLE.shells, &plain(name))
}

/// A name without what a server or a provider puts before it: `files__read` is `read`.
pub fn unqualified(name: &str) -> &str {
    let last = name.rsplit(['.', ':', '/']).next().unwrap_or(name);
    last.rsplit("__").next().unwrap_or(last)
}

fn plain(name: &str) -> String {
    let letters = name.to_lowercase().replace(['_', '-', ' '], "");
    letters.strip_suffix("tool").unwrap_or(&letters).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_example_is_of_its_kind() {
        for listed in &TABLE.kind {
            assert_eq!(kind(&listed.example).map(|it| &it.does), Some(&listed.does));
        }
    }

    #[test]
    fn only_a_whole_name_tells_a_kind() {
        for name in ["read_file", "ReadFile", "read-file", "ReadFileTool", "Read"] {
            assert_eq!(kind(name).map(|kind| &*kind.does), Some("reads files"), "{name}");
        }
        for name in ["read_email", "memory.read", "notes__write", "tool", ""] {
            assert!(kind(name).is_none(), "{name}");
        }
    }
}
