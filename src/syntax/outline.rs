//! What is known of a file without lowering its bodies: its definitions, and the names in each.

use std::hash::BuildHasher;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::code::{Code, Expr, Kind, Slot};

/// Longer runs of letters are data.
const LONGEST_NAME: usize = 128;
const LONGEST_DECORATOR: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The file itself, and then all that lie outside functions, in order.
    /// Empty for a file that was not parsed in full.
    pub definitions: Vec<Definition>,
    /// The public and the local name of each `export { local as public }` and default export.
    pub exports: Vec<(String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Definition {
    /// One for which [`Kind::is_definition`] holds. A variable that holds a lambda is a function.
    pub kind: Kind,
    pub name: String,
    pub parent: u32,
    /// From the comments and decorators above it to its end.
    pub start: u32,
    pub end: u32,
    /// The line that the definition proper starts on.
    pub line: u32,
    pub bytes: (u32, u32),
    /// `pub`, `export`, a capital in Go, no underscore in Python.
    pub is_exported: bool,
    /// The type that it belongs to though it stands outside: of an `impl`, or of a Go method.
    pub owner: String,
    /// Base classes, interfaces, traits and embedded structs, as `a.B`.
    pub bases: Vec<String>,
    /// Decorators, attributes and field tags as written, without `@` or `#[]`.
    pub decorators: Vec<String>,
    /// Sorted. Those of the definitions inside it are theirs.
    #[serde(with = "crate::base::packed")]
    pub references: Vec<Reference>,
}

/// A name that is mentioned, by its [`name_id`], with its form and the name before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Reference(#[serde(with = "postcard::fixint::le")] u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Bare,
    /// After `.` or `::`.
    Member,
    /// A string of one word, or a part of a dotted name in a string.
    Quoted,
}

impl Reference {
    fn new(name: u32, form: Form, qualifier: u32) -> Self {
        Self(u64::from(name) << 32 | u64::from(qualifier) << 2 | form as u64)
    }

    pub fn name(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn form(self) -> Form {
        [Form::Bare, Form::Member, Form::Quoted][(self.0 & 3) as usize]
    }

    /// `a` of `a.b`. `None` after a call or a bracket.
    pub fn qualifier(self) -> Option<u32> {
        Some(self.0 as u32 >> 2).filter(|&id| id != 0 && self.form() == Form::Member)
    }

    /// Whether it is the `a` of `a.b`.
    pub fn is_qualifier(self) -> bool {
        self.form() == Form::Bare && self.0 as u32 >> 2 != 0
    }
}

/// Thirty bits, so that a reference fits in one word.
pub fn name_id(name: &str) -> u32 {
    (rustc_hash::FxBuildHasher.hash_one(name) as u32 >> 2).max(1)
}

/// `unread` holds the comments and imports, and `strings` the letters of strings. Both are sorted.
pub fn of(
    skeleton: &Code,
    text: &str,
    lines: &[Range<usize>],
    unread: &[Range<usize>],
    strings: &[Range<usize>],
) -> Outline {
    let mut outline = Outline::default();
    let mut open: Vec<(Expr<'_>, u32)> = Vec::new();
    let mut lists = Vec::new();
    for expr in skeleton.root(0).descendants() {
        if expr.is(Kind::Export) {
            // To be exported is not yet to be used. `export default class A {}` is no list.
            let (start, end) = expr.bytes();
            let is_list = outline.definitions[1..].last().is_none_or(|it| it.bytes.1 <= start);
            lists.extend(is_list.then_some(start as usize..end as usize));
            let local = expr.get(Slot::Value).map_or("", Expr::text);
            outline.exports.push((expr.text().to_owned(), local.to_owned()));
        }
        while open.last().is_some_and(|(outer, _)| !outer.contains(expr)) {
            open.pop();
        }
        let is_member = open.last().is_none_or(|(outer, _)| {
            let is_named = !expr.text().is_empty();
            is_named && (outer.is(Kind::Module) || outer.kind().is_type())
        });
        if expr.kind().is_definition() && is_member {
            let parent = open.last().map_or(0, |outer| outer.1);
            open.push((expr, outline.definitions.len() as u32));
            outline.definitions.push(definition(expr, parent, lines));
        }
    }
    let exported: rustc_hash::FxHashSet<_> = outline.exports.iter().map(|it| &it.1).collect();
    for definition in outline.definitions.iter_mut().filter(|it| it.parent == 0) {
        definition.is_exported |= exported.contains(&definition.name);
    }
    let mut unread = [unread, &lists].concat();
    unread.sort_by_key(|range| range.start);
    add_references(&mut outline.definitions, text, &unread, strings);
    outline
}

fn definition(expr: Expr<'_>, parent: u32, lines: &[Range<usize>]) -> Definition {
    let holds_lambda = expr.get(Slot::Value).is_some_and(|value| value.is(Kind::Function));
    let owner = expr.get(Slot::Receiver).map(|it| it.get(Slot::Type).unwrap_or(it));
    let decorators = expr.all(Slot::Decorator).map(Expr::text);
    let bases = expr.all(Slot::Base).filter(|base| !base.is(Kind::Pair)).map(Expr::path);
    Definition {
        kind: if holds_lambda { Kind::Function } else { expr.kind() },
        name: expr.text().to_owned(),
        parent,
        start: lines.partition_point(|line| line.start <= expr.bytes().0 as usize) as u32,
        end: expr.end_line(),
        line: expr.line(),
        bytes: expr.bytes(),
        is_exported: expr.is_exported(),
        owner: owner.map(Expr::path).unwrap_or_default(),
        bases: bases.filter(|base| !base.is_empty()).collect(),
        decorators: decorators
            .map(|it| it[..it.floor_char_boundary(LONGEST_DECORATOR)].to_owned())
            .collect(),
        references: Vec::new(),
    }
}

fn add_references(
    definitions: &mut [Definition],
    text: &str,
    unread: &[Range<usize>],
    strings: &[Range<usize>],
) {
    // The innermost open definition, the next to open, and whether its own name is still to come.
    let (mut owner, mut next, mut awaits_name) = (0, 1, false);
    scan(text, unread, strings, |at, name, reference| {
        while definitions.get(next).is_some_and(|it| it.bytes.0 as usize <= at) {
            (owner, next, awaits_name) = (next, next + 1, definitions[next].kind != Kind::Impl);
        }
        while owner > 0 && definitions[owner].bytes.1 as usize <= at {
            (owner, awaits_name) = (definitions[owner].parent as usize, false);
        }
        if awaits_name && reference.form() == Form::Bare && name == definitions[owner].name {
            awaits_name = false;
        } else {
            definitions[owner].references.push(reference);
        }
    });
    for definition in definitions {
        definition.references.sort_unstable();
        definition.references.dedup();
        definition.references.shrink_to_fit();
    }
}

/// Every name in a text that was not parsed in full, those in comments and strings too.
pub fn references_in(text: &str) -> Vec<Reference> {
    let mut references = Vec::new();
    scan(text, &[], &[], |_, _, reference| references.push(reference));
    references.sort_unstable();
    references.dedup();
    references
}

/// It reads the text, since a walk over the tree's leaves would cost a tenth of a scan.
fn scan(
    text: &str,
    mut unread: &[Range<usize>],
    mut strings: &[Range<usize>],
    mut visit: impl FnMut(usize, &str, Reference),
) {
    let bytes = text.as_bytes();
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80;
    // The end and id of the name before, and the start of the string that was last entered.
    let (mut at, mut previous, mut entered, mut is_word) = (0, (0, 0), usize::MAX, false);
    let mut unread_end = 0;
    while let Some(skipped) = bytes[at..].iter().position(is_letter) {
        let start = at + skipped;
        let ended =
            |ranges: &[Range<usize>]| ranges.iter().take_while(|it| it.end <= start).count();
        (unread, strings) = (&unread[ended(unread)..], &strings[ended(strings)..]);
        if let Some(range) = unread.first().filter(|range| range.start <= start) {
            at = range.end.min(bytes.len());
            unread_end = at;
            continue;
        }
        at = start + bytes[start..].iter().take_while(|byte| is_letter(byte)).count();
        let before = bytes[..start].trim_ascii_end();
        // JavaScript's `#private` and `$name`.
        let is_marked = start > 0 && (bytes[start - 1] == b'$' || before.ends_with(b".#"));
        let start = start - usize::from(is_marked);
        let (before, name) = (bytes[..start].trim_ascii_end(), &text[start..at]);
        if name.len() > LONGEST_NAME || bytes[start].is_ascii_digit() {
            continue;
        }
        let id = name_id(name);
        let separator = before
            .strip_suffix(b"::")
            .or(before.strip_suffix(b".").filter(|it| !it.ends_with(b".")))
            // The full stop of a comment.
            .filter(|_| before.len() > unread_end);
        if let Some(string) = strings.first().filter(|range| range.start <= start) {
            if std::mem::replace(&mut entered, string.start) != string.start {
                let whole = &text[string.clone()];
                is_word = whole.len() <= LONGEST_NAME
                    && (!whole.contains(' ') || whole.contains(['[', '|']));
                if is_word {
                    visit(start, "", Reference::new(name_id(whole), Form::Quoted, 0));
                }
            }
            if bytes[start - 1] == b'{' {
                visit(start, "", Reference::new(id, Form::Bare, 0));
            } else if is_word || bytes[start - 1] == b'.' {
                visit(start, "", Reference::new(id, Form::Quoted, 0));
            }
        } else if let Some(left) = separator {
            let left = left.trim_ascii_end();
            let end = left.len() - usize::from(left.ends_with(b"?") || left.ends_with(b"!"));
            let qualifier = if end == previous.0 { previous.1 } else { 0 };
            visit(start, name, Reference::new(id, Form::Member, qualifier));
        } else if matches!(bytes[at..], [b'!', b'(' | b'[' | b'{' | b' ', ..]) {
            // A macro of Rust's needs no import.
            visit(start, name, Reference::new(id, Form::Bare, 0));
            visit(start, name, Reference::new(id, Form::Member, 0));
        } else {
            let is_qualifier = matches!(bytes[at..], [b'.', ..] | [b':', b':', ..]);
            visit(start, name, Reference::new(id, Form::Bare, u32::from(is_qualifier)));
        }
        previous = (at, id);
    }
}
