//! Finds the bodies of Rust test functions, so that the parser can step over them.
//!
//! Tests are half the lines of a large Rust harness, and all that is wanted of their bodies is where
//! the comments are. Rust's comments and strings need no grammar, so a scan of the bytes is exact.

use std::ops::Range;

use tree_sitter::Point;

const TEST_MODULE: &[u8] = b"#[cfg(test)]";
/// A shorter body costs less to parse than to step over.
const LEAST_BODY_BYTES: usize = 100;

#[derive(Default)]
pub struct TestBodies {
    /// What lies between each one's braces, in order.
    bodies: Vec<Range<usize>>,
    /// The comments inside them.
    pub comments: Vec<Range<usize>>,
}

/// What the next `{` opens.
#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Other,
    TestModule,
    Body,
}

impl TestBodies {
    /// `all` takes every function, and not only those in a `#[cfg(test)]` module.
    pub fn find(text: &str, all: bool) -> Self {
        let bytes = text.as_bytes();
        let mut found = Self::default();
        if !all && memchr::memmem::find(bytes, TEST_MODULE).is_none() {
            return found;
        }
        let mut open: Vec<(Opening, usize)> = Vec::new();
        let is_inside =
            |open: &[(Opening, usize)], wanted| open.iter().any(|brace| brace.0 == wanted);
        let (mut next, mut after_attribute, mut at) = (Opening::Other, false, 0);
        let may_matter = |byte: &u8| {
            is_word(byte) || matches!(byte, b'/' | b'"' | b'\'' | b'#' | b'{' | b'}' | b';')
        };
        while let Some(gap) = bytes.get(at..).unwrap_or_default().iter().position(may_matter) {
            at += gap;
            let token = at..at + token_length(&bytes[at..]);
            at = token.end;
            match &bytes[token.clone()] {
                [b'/', b'/' | b'*', ..] if is_inside(&open, Opening::Body) => {
                    found.comments.push(token)
                }
                b"#" if bytes[token.start..].starts_with(TEST_MODULE) => after_attribute = true,
                b"mod" if after_attribute => next = Opening::TestModule,
                b"fn"
                    if (all || is_inside(&open, Opening::TestModule))
                        && !is_inside(&open, Opening::Body) =>
                {
                    next = Opening::Body
                }
                [mark @ (b'{' | b'}' | b';')] => {
                    if *mark == b'{' {
                        open.push((next, at));
                    } else if *mark == b'}'
                        && let Some((Opening::Body, start)) = open.pop()
                        && token.start - start >= LEAST_BODY_BYTES
                    {
                        found.bodies.push(start..token.start);
                    }
                    (next, after_attribute) = (Opening::Other, false);
                }
                _ => {}
            }
        }
        found
    }

    /// The rest of the text, for the parser.
    pub fn ranges_around(&self, lines: &[Range<usize>]) -> Vec<tree_sitter::Range> {
        let point = |byte: usize| {
            let row = lines.partition_point(|line| line.start <= byte).saturating_sub(1);
            Point { row, column: byte - lines.get(row).map_or(0, |line| line.start) }
        };
        let starts = [0].into_iter().chain(self.bodies.iter().map(|body| body.end));
        let ends = self.bodies.iter().map(|body| (body.start, point(body.start)));
        let open_end =
            (u32::MAX as usize, Point { row: u32::MAX as usize, column: u32::MAX as usize });
        let range = |(start_byte, (end_byte, end_point))| tree_sitter::Range {
            start_byte,
            end_byte,
            start_point: point(start_byte),
            end_point,
        };
        starts.zip(ends.chain([open_end])).map(range).collect()
    }
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii()
}

/// The length of the comment, literal, word or single byte that `rest` starts with.
fn token_length(rest: &[u8]) -> usize {
    let length = match rest {
        [b'/', b'/', ..] => memchr::memchr(b'\n', rest),
        [b'/', b'*', ..] => block_comment_length(rest),
        [b'"', ..] => quoted_length(rest, b'"'),
        [b'\'', b'\\', ..] => quoted_length(rest, b'\''),
        [b'\'', first, ..] => {
            // One character between quotes, or else a lifetime.
            let width = (first.leading_ones() as usize).max(1);
            Some(if rest.get(1 + width) == Some(&b'\'') { width + 2 } else { 1 })
        }
        [first, ..] if is_word(first) => {
            let word = rest.iter().take_while(|byte| is_word(byte)).count();
            let is_raw_prefix = matches!(&rest[..word], b"r" | b"br" | b"cr");
            Some(word + if is_raw_prefix { raw_string_length(&rest[word..]) } else { 0 })
        }
        _ => Some(1),
    };
    length.unwrap_or(rest.len())
}

fn block_comment_length(rest: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match rest.get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

fn quoted_length(rest: &[u8], quote: u8) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(quote, b'\\', rest.get(at..)?)?;
        if rest[at] == quote {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Of `##"..."##`; 0 for a raw identifier.
fn raw_string_length(rest: &[u8]) -> usize {
    let hashes = rest.iter().take_while(|&&byte| byte == b'#').count();
    if rest.get(hashes) != Some(&b'"') {
        return 0;
    }
    let closing = [b"\"", &rest[..hashes]].concat();
    let inside = memchr::memmem::find(&rest[hashes + 1..], &closing);
    inside.map_or(rest.len(), |inside| 2 * (hashes + 1) + inside)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::syntax::language::Grammar;
    use crate::syntax::{lines, parse};

    const STATEMENTS: [&str; 14] = [
        "// a } comment",
        "/* a /* nested */ {\n comment */",
        "let a = \"// not a comment }\";",
        "let a = \"two\n// lines \\\" {\";",
        "let a = r\"D:\\\";",
        "let a = br##\"\"# /* }\n\"##;",
        "let a = '\"';",
        "let a = '}';",
        "let a = '\\'';",
        "let a = 'é';",
        "let a: &'static str = r#type;",
        "'outer: loop { break 'outer; }",
        "fn inner<'a>(a: &'a u8) {} // trailing",
        "let a = b / c;",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_scan_agrees_with_the_grammar(picks in prop::collection::vec(prop::sample::select(&STATEMENTS[..]), 12..20)) {
            let body = format!("\n{}\n", picks.join("\n"));
            let text = format!("fn real() {{{body}}}\n#[cfg(test)]\nmod tests {{\nfn probe() {{{body}}}\n}}\n");
            let found = TestBodies::find(&text, false);
            let start = text.rfind(&body).unwrap();
            prop_assert_eq!(found.bodies.len(), 1);
            prop_assert_eq!(found.bodies[0].clone(), start..start + body.len());
            let mut expected = lines::comments(parse(Grammar::Rust, &text).root_node(), &text, b'/');
            expected.retain(|comment| comment.start > start);
            prop_assert_eq!(found.comments, expected);
        }
    }
}
