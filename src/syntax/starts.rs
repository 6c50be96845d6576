//! The nodes at which a query's patterns can start.
//!
//! A query cursor does much work on every node. Walking the tree here, and running the query only
//! on the few nodes of the right kind, finds the same matches sooner.

use std::sync::LazyLock;

use regex::{Regex, bytes};
use tree_sitter::{Language, Node, Query};

/// Whether a pattern starts at it, for each kind of node.
pub struct Starts(Vec<bool>);

impl Starts {
    /// `None` if a pattern starts at a wildcard or a supertype, or spans siblings.
    pub fn of(query: &Query, source: &str, language: &Language) -> Option<Self> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#";.*|"(?:[^"\\]|\\.)*"|\([[:space:]]*[[:word:]#]*|@[[:word:].-]+|[!-~]"#)
                .expect("the pattern is valid")
        });
        (0..query.pattern_count()).all(|pattern| query.is_pattern_rooted(pattern)).then_some(())?;
        let mut kinds = vec![false; language.node_kind_count()];
        let mut mark = |name: &str, is_named: bool| {
            let kind = language.id_for_node_kind(name, is_named);
            let slot = kinds.get_mut(usize::from(kind)).filter(|_| kind != 0)?;
            language.node_kind_is_visible(kind).then(|| *slot = true)
        };
        // For each open parenthesis, whether it is a mere group.
        let mut open: Vec<bool> = Vec::new();
        for token in TOKEN.find_iter(source).map(|token| token.as_str()) {
            let is_outermost = open.iter().all(|&is_group| is_group);
            if let Some(name) = token.strip_prefix('(').map(str::trim) {
                open.push(name.is_empty());
                if is_outermost && !name.is_empty() && !name.starts_with('#') {
                    mark(name, true)?;
                }
            } else if token == ")" {
                open.pop();
            } else if is_outermost && !token.starts_with([';', '@', '[', ']']) {
                mark(token.strip_prefix('"')?.strip_suffix('"')?, false)?;
            }
        }
        Some(Self(kinds))
    }

    pub fn has(&self, kind: u16) -> bool {
        self.0.get(usize::from(kind)) == Some(&true)
    }
}

/// Finds the tokens that patterns declare with `(#set! tokens "a b")`: a pattern matches only at the
/// root, or at a node that holds one of its own. `None` unless every pattern declares them.
pub fn tokens(query: &Query) -> Option<bytes::Regex> {
    // Strings are gathered on the same walk.
    let mut all = vec!["[\"'`]".to_owned()];
    for pattern in 0..query.pattern_count() {
        let setting = query.property_settings(pattern).iter().find(|it| &*it.key == "tokens")?;
        all.extend(setting.value.iter().flat_map(|it| it.split_whitespace()).map(|token| {
            let edge = if token.starts_with(char::is_alphabetic) { r"(?-u:\b)" } else { "" };
            format!("{edge}{}{edge}", regex::escape(token))
        }));
    }
    bytes::Regex::new(&all.join("|")).ok()
}

/// In the order of the text, down to `deepest` levels below `root`, and only into nodes that hold
/// one of `tokens`.
pub fn walk<'t>(
    root: Node<'t>,
    deepest: u32,
    (text, tokens): (&str, Option<&bytes::Regex>),
    mut visit: impl FnMut(Node<'t>),
) {
    let (mut cursor, mut depth, mut token_end) = (root.walk(), 0, 0);
    let mut has_token = |node: Node<'_>| {
        let Some(tokens) = tokens else { return true };
        if token_end <= node.start_byte() {
            let found = tokens.shortest_match_at(text.as_bytes(), node.start_byte());
            token_end = found.unwrap_or(usize::MAX);
        }
        token_end <= node.end_byte()
    };
    loop {
        let node = cursor.node();
        visit(node);
        if depth < deepest && has_token(node) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::language::Grammar;

    fn visited(source: &str) -> Option<Vec<String>> {
        let language = (Grammar::Python.row().tree_sitter)();
        let starts = Starts::of(&Query::new(&language, source).unwrap(), source, &language)?;
        let tree = crate::syntax::parse(Grammar::Python, "def run():\n    while go(): pass\n");
        let mut kinds = Vec::new();
        walk(tree.root_node(), 9, ("", None), |node| {
            kinds.extend(starts.has(node.kind_id()).then(|| node.kind().to_owned()))
        });
        Some(kinds)
    }

    #[test]
    fn only_the_outermost_nodes_of_patterns_are_visited() {
        let source = r#"; a comment on é (identifier)
            [(while_statement) (function_definition name: (identifier))] @a.b
            ((call (identifier) @name) @a.c (#match? @name "\"é\\)[(]"))"#;
        assert_eq!(visited(source).unwrap(), ["function_definition", "while_statement", "call"]);
        assert_eq!(visited("\"while\" @a.b").unwrap(), ["while"]);
    }

    #[test]
    fn patterns_that_start_at_no_one_kind_need_the_whole_pass() {
        for source in [
            "(_ (identifier)) @a.b",
            "_ @a.b",
            "(expression) @a.b",
            "(ERROR) @a.b",
            "name: (identifier) @a.b",
            "((comment) (call) @a.b)",
        ] {
            assert_eq!(visited(source), None, "{source}");
        }
    }
}
