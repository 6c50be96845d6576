//! The tree-sitter queries, compiled on first use into one query a language.
//!
//! Each pattern has one capture with a dot in its name, such as `@definition.function`: that is the
//! rule and its node. Captures without a dot are the rule's fields.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use include_dir::{Dir, include_dir};
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

use super::language::Grammar;
use super::starts::{self, Starts};
use crate::base::error::{Error, Result};
use crate::base::files;

static EMBEDDED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/queries");

/// The query files that also run on code that is plainly not the product.
const SHALLOW_FILES: [&str; 2] = ["imports.scm", "docstrings.scm"];
/// Patterns are not tried on deeper nodes, which only generated expressions reach.
const DEEPEST_MATCH: u32 = 200;

/// How much to extract from a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Line kinds and imports.
    Shallow,
    Full,
}

#[derive(Clone)]
pub struct QueryFile {
    pub folder: String,
    pub name: String,
    pub text: String,
}

pub struct Rules {
    files: Vec<QueryFile>,
    /// The text of the user's own queries, which results and cache keys depend on.
    pub additions: String,
    compiled: [[OnceLock<Compiled>; 2]; Grammar::ALL.len()],
}

struct Compiled {
    query: Query,
    starts: Option<Starts>,
    tokens: Option<regex::bytes::Regex>,
}

impl Rules {
    pub fn embedded() -> Self {
        let files = EMBEDDED.dirs().flat_map(|folder| {
            let queries = folder.files().filter(|file| is_query(file.path()));
            queries
                .map(|file| QueryFile::new(file.path(), file.contents_utf8().unwrap_or_default()))
        });
        Self { files: files.collect(), additions: String::new(), compiled: Default::default() }
    }

    /// Adds the user's `FOLDER/LANGUAGE/*.scm`.
    pub fn with_folder(folder: &Path) -> Result<Self> {
        let listed = fs::read_dir(folder).map_err(|cause| Error::cannot("read", folder, cause))?;
        let inside = listed.flatten().filter_map(|entry| fs::read_dir(entry.path()).ok());
        let paths = inside.flatten().flatten().map(|entry| entry.path());
        let read = |path: PathBuf| files::read_text(&path).map(|text| (path, text));
        let texts = paths.filter(|path| is_query(path)).map(read).collect::<Result<_>>()?;
        Self::embedded().with_files(folder, texts)
    }

    /// These rules, and the queries among the files of `FOLDER/LANGUAGE/`.
    pub fn with_files(&self, folder: &Path, mut texts: Vec<(PathBuf, String)>) -> Result<Self> {
        let (mut files, mut additions) = (self.files.clone(), self.additions.clone());
        texts.sort();
        for (path, text) in texts.iter().filter(|(path, _)| is_query(path)) {
            let file = QueryFile::new(path, text);
            let is_user = |it: &&Grammar| it.row().query_folders.contains(&file.folder.as_str());
            let users = Vec::from_iter(Grammar::ALL.iter().filter(is_user));
            for user in &users {
                Query::new(&(user.row().tree_sitter)(), &file.text)
                    .map_err(|cause| Error::cannot("compile", path, cause))?;
            }
            if !users.is_empty() {
                additions += &format!("{}/{}\n{}", file.folder, file.name, file.text);
                files.push(file);
            }
        }
        if additions == self.additions {
            return Err(Error::new(format!("no queries in {}", folder.display())).with_help(
                "put them in LANGUAGE/NAME.scm: rust, python, typescript, tsx, go or java",
            ));
        }
        Ok(Self { files, additions, compiled: Default::default() })
    }

    pub fn files(&self, grammar: Grammar) -> impl Iterator<Item = &QueryFile> {
        let folders = grammar.row().query_folders;
        self.files.iter().filter(move |file| folders.contains(&file.folder.as_str()))
    }

    fn query(&self, grammar: Grammar, depth: Depth) -> &Compiled {
        self.compiled[grammar as usize][depth as usize].get_or_init(|| {
            let wanted = |file: &&QueryFile| {
                depth == Depth::Full || SHALLOW_FILES.contains(&file.name.as_str())
            };
            let texts: Vec<&str> =
                self.files(grammar).filter(wanted).map(|f| f.text.as_str()).collect();
            let (language, source) = ((grammar.row().tree_sitter)(), texts.join("\n"));
            let query = Query::new(&language, &source).expect("queries are checked");
            let starts = Starts::of(&query, &source, &language);
            Compiled { tokens: starts::tokens(&query), query, starts }
        })
    }

    /// The one query pass over a file. On the way, `strings` gets the letters of every string.
    pub fn run<'a>(
        &'a self,
        grammar: Grammar,
        depth: Depth,
        root: Node<'a>,
        text: &'a str,
        strings: &mut Vec<std::ops::Range<usize>>,
    ) -> Vec<Match<'a>> {
        let Compiled { query, starts, tokens } = self.query(grammar, depth);
        let names = query.capture_names();
        let mut cursor = QueryCursor::new();
        let imports_are_top_level = depth == Depth::Shallow
            && matches!(grammar, Grammar::Rust | Grammar::Go | Grammar::Java);
        let deepest = if imports_are_top_level { 3 } else { DEEPEST_MATCH };
        cursor.set_max_start_depth(Some(if starts.is_some() { 0 } else { deepest }));
        let mut found = Vec::new();
        let mut match_at = |start| {
            let mut matches = cursor.matches(query, start, text.as_bytes());
            while let Some(matched) = matches.next() {
                let captures =
                    || matched.captures().iter().map(|c| (names[c.index as usize], c.node));
                let Some((rule, node)) = captures().find(|(name, _)| name.contains('.')) else {
                    continue;
                };
                let (purpose, kind) = rule.split_once('.').expect("the name has a dot");
                let fields =
                    captures().filter(|(name, _)| !name.contains('.') && !name.starts_with('_'));
                found.push(Match { purpose, kind, node, fields: fields.collect(), source: text });
            }
        };
        let is_content = super::lower::is_content(grammar);
        starts::walk(root, deepest, (text, tokens.as_ref()), |node| {
            let kind = node.kind_id();
            if is_content(kind) {
                strings.push(node.byte_range());
            }
            if starts.as_ref().map_or(node == root, |starts| starts.has(kind)) {
                match_at(node);
            }
        });
        // The same order, whichever way they were found.
        found.sort_by_key(|found| found.node.start_byte());
        found
    }
}

impl QueryFile {
    fn new(path: &Path, text: &str) -> Self {
        let last =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            folder: path.parent().map(last).unwrap_or_default(),
            name: last(path),
            text: text.to_owned(),
        }
    }
}

fn is_query(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scm"))
}

/// One match of the rule `@PURPOSE.KIND`.
pub struct Match<'a> {
    pub purpose: &'a str,
    pub kind: &'a str,
    pub node: Node<'a>,
    fields: Vec<(&'a str, Node<'a>)>,
    source: &'a str,
}

impl<'a> Match<'a> {
    pub fn field(&self, name: &str) -> Option<Node<'a>> {
        self.fields.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    pub fn field_text(&self, name: &str) -> Option<&'a str> {
        self.field(name).map(|node| self.text_of(node))
    }

    pub fn text_of(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }
}

/// The first and last line of a node, from 1.
pub fn line_range(node: Node<'_>) -> (u32, u32) {
    let (start, end) = (node.start_position(), node.end_position());
    let ends_with_newline = end.column == 0 && end.row > start.row;
    (start.row as u32 + 1, end.row as u32 + u32::from(!ends_with_newline))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(grammar: Grammar, query: &Query, pattern: usize, snippet: &str) -> bool {
        let snippet = snippet.replace("\\n", "\n") + "\n";
        let tree = crate::syntax::parse(grammar, &snippet);
        assert!(!tree.root_node().has_error(), "the snippet does not parse: {snippet}");
        let mut cursor = QueryCursor::new();
        let mut found = cursor.matches(query, tree.root_node(), snippet.as_bytes());
        found.any(|found| found.pattern_index == pattern)
    }

    #[test]
    fn a_rule_that_needs_the_whole_pass_changes_no_other_match() {
        for grammar in Grammar::ALL {
            let (quick, mut whole) = (Rules::embedded(), Rules::embedded());
            let path = Path::new(grammar.row().query_folders[0]).join("any.scm");
            whole.files.push(QueryFile::new(&path, "(ERROR) @any.error"));
            assert!(quick.query(grammar, Depth::Full).starts.is_some());
            assert!(whole.query(grammar, Depth::Full).starts.is_none());
            assert_eq!(
                quick.query(grammar, Depth::Full).tokens.is_some(),
                grammar == Grammar::Rust
            );
            assert!(whole.query(grammar, Depth::Full).tokens.is_none());
            let lines = quick.files(grammar).flat_map(|file| file.text.lines());
            let snippets = lines.filter_map(|line| line.strip_prefix("; yes: "));
            // Below nodes that hold no other token, only a pattern's own can lead the walk to it.
            let nested = |it: &str| {
                format!("fn outer() {{ a({{ {} }}); }}", it.strip_prefix("fn f() ").unwrap_or(it))
            };
            let forms = |it: &str| {
                [it.to_owned()].into_iter().chain((grammar == Grammar::Rust).then(|| nested(it)))
            };
            for snippet in snippets.flat_map(forms) {
                let text = snippet.replace("\\n", "\n") + "\n";
                let tree = crate::syntax::parse(grammar, &text);
                let found = |rules: &Rules| {
                    let found =
                        rules.run(grammar, Depth::Full, tree.root_node(), &text, &mut Vec::new());
                    let spelled =
                        found.iter().map(|m| format!("{}.{} {:?}", m.purpose, m.kind, m.node));
                    spelled.collect::<std::collections::BTreeSet<_>>()
                };
                assert!(!found(&quick).is_empty(), "{snippet}");
                assert_eq!(found(&quick), found(&whole), "{snippet}");
            }
        }
    }

    /// The comment right above a pattern holds its snippets, as `; yes: CODE` and `; no: CODE`.
    #[test]
    fn every_rule_has_a_snippet_that_matches_and_one_that_must_not() {
        let rules = Rules::embedded();
        let mut faults = Vec::new();
        for grammar in Grammar::ALL {
            for file in rules.files(grammar) {
                let place = format!("{}/{}", file.folder, file.name);
                let query = Query::new(&(grammar.row().tree_sitter)(), &file.text)
                    .unwrap_or_else(|cause| panic!("{place}: {cause}"));
                for pattern in 0..query.pattern_count() {
                    let above = &file.text[..query.start_byte_for_pattern(pattern)];
                    let place = format!("{place}:{}", above.lines().count() + 1);
                    for (mark, wanted) in [("; yes: ", true), ("; no: ", false)] {
                        let comment = above.lines().rev().take_while(|line| line.starts_with(';'));
                        let snippets: Vec<_> =
                            comment.filter_map(|line| line.strip_prefix(mark)).collect();
                        if snippets.is_empty() {
                            faults.push(format!("{place} lacks `{mark}`"));
                        }
                        let wrong = snippets
                            .iter()
                            .filter(|s| matches(grammar, &query, pattern, s) != wanted);
                        faults.extend(
                            wrong.map(|snippet| format!("{place} is wrong on `{mark}{snippet}`")),
                        );
                    }
                }
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
