//! Divides a file among its definitions, so that each line has exactly one owner.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::lines::{LineKind, Lines};
use super::rules::{Match, line_range};
use super::words::Word;

/// A function this long is often a module in disguise, whose inner functions have their own jobs.
const DIVISIBLE_LINES: u32 = 150;
const INNER_FUNCTION_LINES: u32 = 10;
/// Shorter top-level statements stay with the rest of the file.
const STATEMENT_LINES: u32 = 4;

/// Where two kinds claim the same lines, the earlier one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum UnitKind {
    /// What no definition holds: imports and short statements.
    File,
    Test,
    Function,
    /// A class, `impl` block or module. It owns the lines that its members leave.
    Container,
    Type,
    Constant,
    Statement,
}

/// The thing that gets a label.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unit {
    pub kind: UnitKind,
    pub name: String,
    /// The type that a method belongs to where it does not stand inside it, or the trait or base.
    pub related: String,
    pub parent: u32,
    /// From the comments and attributes above it to its end.
    pub start: u32,
    pub end: u32,
    /// The line that the definition proper starts on.
    pub line: u32,
    /// Code lines that it owns, without those of units inside it.
    pub code: u32,
    #[serde(with = "crate::base::packed")]
    pub words: Vec<Word>,
    /// The words of the comment or docstring that introduces it.
    #[serde(with = "crate::base::packed")]
    pub summary: Vec<Word>,
    /// Hashes of the compound identifiers in it, which tie it to their definitions.
    #[serde(with = "crate::base::packed")]
    pub mentions: Vec<u32>,
    /// The kinds of the `@signal` captures in it.
    pub signals: Vec<String>,
}

impl Unit {
    pub fn new(kind: UnitKind, (start, end): (u32, u32)) -> Self {
        Self {
            kind,
            name: String::new(),
            related: String::new(),
            parent: 0,
            start,
            end,
            line: start,
            code: 0,
            words: Vec::new(),
            summary: Vec::new(),
            mentions: Vec::new(),
            signals: Vec::new(),
        }
    }

    pub fn whole_file(lines: &Lines) -> Self {
        Self { code: lines.code, ..Self::new(UnitKind::File, (1, lines.total())) }
    }

    pub fn length(&self) -> u32 {
        self.end + 1 - self.start
    }

    /// By its [`super::words::id`].
    pub fn has_word(&self, id: u32) -> bool {
        self.words.binary_search_by_key(&id, |word| word.id()).is_ok()
    }

    fn admits(&self, inner: &Unit) -> bool {
        match (self.kind, inner.kind) {
            (UnitKind::Test, _) => false,
            (_, UnitKind::Test) => true,
            (UnitKind::File, UnitKind::Statement) => inner.length() >= STATEMENT_LINES,
            (UnitKind::File, _) => true,
            (UnitKind::Container, _) => inner.start > self.line,
            (_, UnitKind::Function | UnitKind::Container) => {
                self.length() >= DIVISIBLE_LINES
                    && inner.length() >= INNER_FUNCTION_LINES
                    && inner.start > self.line
            }
            _ => false,
        }
    }
}

/// The file itself first, then its definitions in order, each after the one that holds it.
pub fn find(matches: &[Match<'_>], kinds: &[LineKind]) -> Vec<Unit> {
    let total = kinds.len() as u32;
    let mut leads_in: Vec<bool> = kinds.iter().map(|&kind| kind == LineKind::Comment).collect();
    for attribute in matches.iter().filter(|found| found.purpose == "prefix") {
        let (start, end) = line_range(attribute.node);
        leads_in[start as usize - 1..end.min(total) as usize].fill(true);
    }
    let mut candidates: Vec<Unit> = matches.iter().filter_map(candidate).collect();
    candidates.sort_by_key(|unit| (unit.start, Reverse(unit.end), unit.kind));

    let mut units = vec![Unit::new(UnitKind::File, (1, total))];
    // The open units, each with the last line that its members have taken.
    let mut open = vec![(0, 0)];
    for mut unit in candidates {
        while open.len() > 1 && units[open[open.len() - 1].0].end < unit.start {
            open.pop();
        }
        let (parent, taken) = *open.last().expect("the file stays open");
        unit.end = unit.end.min(units[parent].end);
        if unit.start <= taken || unit.start > unit.end || !units[parent].admits(&unit) {
            continue;
        }
        while unit.start - 1 > taken && leads_in[unit.start as usize - 2] {
            unit.start -= 1;
        }
        unit.parent = parent as u32;
        open.last_mut().expect("the file stays open").1 = unit.end;
        open.push((units.len(), unit.line));
        units.push(unit);
    }
    units
}

fn candidate(found: &Match<'_>) -> Option<Unit> {
    let (kind, node) = match (found.purpose, found.kind) {
        ("definition", "function") => (UnitKind::Function, found.node),
        ("definition", "container") => (UnitKind::Container, found.node),
        ("definition", "type") => (UnitKind::Type, found.node),
        ("definition", "constant") => (UnitKind::Constant, found.node),
        ("definition", "statement") => (UnitKind::Statement, found.node),
        ("test", "attribute") => (UnitKind::Test, attributed_item(found.node)?),
        _ => return None,
    };
    let name = found.field("name").or_else(|| node.child_by_field_name("name"));
    let related = found
        .field("related")
        .or_else(|| RELATED_FIELDS.iter().find_map(|field| node.child_by_field_name(field)));
    let short = |node: Option<Node<'_>>| {
        let first_line = node.and_then(|node| found.text_of(node).lines().next());
        first_line.unwrap_or_default().chars().take(100).collect()
    };
    Some(Unit { name: short(name), related: short(related), ..Unit::new(kind, line_range(node)) })
}

/// Optional in their nodes, so that a pattern that captured them would match twice.
const RELATED_FIELDS: [&str; 3] = ["trait", "superclasses", "receiver"];

/// The item that a Rust attribute stands above.
pub fn attributed_item(attribute: Node<'_>) -> Option<Node<'_>> {
    let mut following =
        std::iter::successors(attribute.next_named_sibling(), Node::next_named_sibling);
    following.find(|node| node.kind() != "attribute_item" && !node.kind().ends_with("comment"))
}

/// The unit that owns each line.
pub fn owners(units: &[Unit]) -> Vec<u32> {
    let mut owners = vec![0; units[0].end as usize];
    for (index, unit) in units.iter().enumerate().skip(1) {
        owners[unit.start as usize - 1..unit.end as usize].fill(index as u32);
    }
    owners
}
