//! One small form for the code of every language, and for JSON, YAML and TOML.
//!
//! A file is a tree of [`Expr`]s. Each has a [`Kind`], a text, and children that each fill a [`Slot`].

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::outline::name_id;

/// Each comment gives the meaning of the text, and then the slots of the children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// A file or a namespace: `Item`s. A file that is not code has one `Value`.
    Module,
    /// Also a struct or a type alias. Its name: `Base`s, `Item`s.
    Class,
    /// Also a trait.
    Interface,
    /// Its variants are `Field`s.
    Enum,
    /// The name of the type that it extends: `Receiver`, `Base` for the trait, `Item`s.
    Impl,
    /// Its name, empty for a lambda: `Receiver`, `Parameter`s, `Type` returned, `Body`.
    Function,
    /// A constant, local, parameter, or name in a pattern: `Type`, `Value`.
    Variable,
    /// A variable of a type.
    Field,
    /// The public name: a `Value` that names what is exported.
    Export,
    /// A string, with its escapes resolved.
    Text,
    Number,
    /// `true` or `false`.
    Bool,
    Null,
    /// `Item`s that are joined into one string.
    Template,
    /// A macro's name ends with `!`.
    Name,
    /// `a.b` or `a::b`. The member's name: `Object`.
    Member,
    /// `a[b]` or `A<B>`: `Object`, `Key`s.
    Index,
    /// Also `new`, a macro or a JSX element: `Callee`, `Argument`s. A named argument is a `Pair`.
    Call,
    /// An object, map or struct literal: `Type`, and `Item`s that are `Pair`s or `Spread`s.
    Record,
    /// The key, where it is written out: `Key` where it is computed, `Value`.
    Pair,
    /// Also a tuple or a set: `Type`, `Item`s. A comprehension holds one `Loop`.
    List,
    /// `Value`.
    Spread,
    /// The operator, with `not` as `!`: `Value`.
    Unary,
    /// The operator, spelled as in C: `Left`, `Right`.
    Binary,
    /// `Item`s, and the `Value` that it ends with.
    Block,
    /// The operator: `Target`, `Value`. Also a declaration whose target is a pattern.
    Assign,
    /// `Condition`, `Then`, `Else`.
    If,
    /// `Subject`, and `Item`s that are `Case`s.
    Match,
    /// `Pattern`s, none for the default; `Condition`; `Body`, perhaps several.
    Case,
    /// Its keyword: `Target` and `Subject`, or `Condition`, or neither; `Body`.
    Loop,
    /// `Then`, an `Else` for each handler, and an `Item` that always runs.
    Try,
    /// `Value`.
    Return,
    Yield,
    Throw,
    /// Its label.
    Break,
    Continue,
    /// Go's `go`: `Value`.
    Spawn,
    Other,
}

impl Kind {
    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Enum | Self::Impl)
    }

    /// These may also have `Decorator`s, and a `Doc` for each comment right above.
    pub fn is_definition(self) -> bool {
        self.is_type()
            || matches!(self, Self::Module | Self::Function | Self::Variable | Self::Field)
    }
}

/// What a child is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Slot {
    Item,
    Value,
    Type,
    Base,
    Receiver,
    Parameter,
    Decorator,
    Doc,
    Body,
    Callee,
    Argument,
    Object,
    Key,
    Left,
    Right,
    Target,
    Subject,
    Condition,
    Then,
    Else,
    Pattern,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Node {
    pub kind: Kind,
    pub slot: Slot,
    pub is_exported: bool,
    pub parent: u32,
    /// How many nodes lie below it. They follow it directly.
    pub size: u32,
    pub lines: (u32, u32),
    /// A definition's bytes start at the comments and decorators above it.
    pub bytes: (u32, u32),
    /// Its place in [`Code::texts`].
    pub text: (u32, u32),
}

/// One lowered file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Code {
    pub(super) nodes: Vec<Node>,
    pub(super) texts: String,
    /// The sorted ids of the nodes' texts, and beside each its node.
    #[serde(skip)]
    by_text: OnceLock<(Vec<u32>, Vec<u32>)>,
    /// The byte at which each definition ends, and its node. Sorted.
    #[serde(skip)]
    definitions: OnceLock<Vec<(u32, u32)>>,
}

impl Code {
    /// `file` is the caller's number for the file, which every expression carries.
    pub fn root(&self, file: usize) -> Expr<'_> {
        Expr { code: self, file: file as u32, id: 0 }
    }

    /// Nodes that are added before [`Self::close`] are its children.
    pub(super) fn open(&mut self, kind: Kind, slot: Slot, text: &str, parent: u32) -> u32 {
        let (id, none) = (self.nodes.len() as u32, (0, 0));
        let (lines, bytes, is_exported) = (none, none, false);
        self.nodes.push(Node {
            kind,
            slot,
            is_exported,
            parent,
            size: 0,
            lines,
            bytes,
            text: none,
        });
        self.set_text(id, text);
        id
    }

    pub(super) fn close(&mut self, id: u32, lines: (u32, u32), bytes: (u32, u32)) {
        let size = self.nodes.len() as u32 - id - 1;
        let node = &mut self.nodes[id as usize];
        (node.size, node.lines, node.bytes) = (size, lines, bytes);
    }

    pub(super) fn set_text(&mut self, id: u32, text: &str) {
        let start = self.texts.len() as u32;
        self.texts.push_str(text);
        self.nodes[id as usize].text = (start, self.texts.len() as u32);
    }

    pub(super) fn text(&self, id: u32) -> &str {
        let (start, end) = self.nodes[id as usize].text;
        &self.texts[start as usize..end as usize]
    }
}

/// An expression, statement or definition. They sort by file, and then parents first.
#[derive(Clone, Copy)]
pub struct Expr<'c> {
    code: &'c Code,
    file: u32,
    id: u32,
}

impl<'c> Expr<'c> {
    fn node(self) -> &'c Node {
        &self.code.nodes[self.id as usize]
    }

    fn at(self, id: u32) -> Self {
        Self { id, ..self }
    }

    fn after(self) -> u32 {
        self.id + 1 + self.node().size
    }

    pub fn file(self) -> usize {
        self.file as usize
    }

    pub fn kind(self) -> Kind {
        self.node().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn slot(self) -> Slot {
        self.node().slot
    }

    pub fn text(self) -> &'c str {
        self.code.text(self.id)
    }

    pub fn line(self) -> u32 {
        self.node().lines.0
    }

    pub fn end_line(self) -> u32 {
        self.node().lines.1
    }

    pub fn bytes(self) -> (u32, u32) {
        self.node().bytes
    }

    pub fn is_exported(self) -> bool {
        self.node().is_exported
    }

    pub fn root(self) -> Self {
        self.at(0)
    }

    pub fn parent(self) -> Option<Self> {
        (self.id > 0).then(|| self.at(self.node().parent))
    }

    /// Nearest first, without itself.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |above| above.parent())
    }

    pub fn enclosing(self, kind: Kind) -> Option<Self> {
        self.ancestors().find(|above| above.is(kind))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |id: u32| (id < self.after()).then(|| self.at(id));
        std::iter::successors(within(self.id + 1), move |child| within(child.after()))
    }

    pub fn all(self, slot: Slot) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.slot() == slot)
    }

    pub fn get(self, slot: Slot) -> Option<Self> {
        self.all(slot).next()
    }

    /// Its earlier siblings, nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        let before = |expr: &Self| {
            let last = expr.at(expr.id.checked_sub(1)?);
            let mut upwards = std::iter::once(last).chain(last.ancestors());
            let parent = expr.node().parent;
            upwards
                .find(|it| it.id <= parent || it.node().parent == parent)
                .filter(|it| it.id > parent)
        };
        std::iter::successors(before(&self), before)
    }

    /// Itself and all below it, in order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.id..self.after()).map(move |id| self.at(id))
    }

    /// All below it, but not inside the functions that it holds.
    pub fn own_descendants(self) -> impl Iterator<Item = Self> {
        let within = move |id: u32| (id < self.after()).then(|| self.at(id));
        std::iter::successors(within(self.id + 1), move |last| {
            within(if last.is(Kind::Function) { last.after() } else { last.id + 1 })
        })
    }

    /// Whether `other` is itself or lies below it.
    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && (self.id..self.after()).contains(&other.id)
    }

    /// The descendants with this text, in order. It takes no walk.
    pub fn find(self, text: &str) -> impl DoubleEndedIterator<Item = Self> {
        self.with_id(name_id(text))
            .iter()
            .map(move |&id| self.at(id))
            .filter(move |it| it.text() == text)
    }

    fn with_id(self, text: u32) -> &'c [u32] {
        let (texts, ids) = self.code.by_text.get_or_init(|| {
            let named = self.root().descendants().filter(|expr| !expr.text().is_empty());
            let mut pairs: Vec<_> = named.map(|expr| (name_id(expr.text()), expr.id)).collect();
            pairs.sort_unstable();
            pairs.into_iter().unzip()
        });
        let ids =
            &ids[texts.partition_point(|&it| it < text)..texts.partition_point(|&it| it <= text)];
        &ids[ids.partition_point(|&id| id < self.id)..ids.partition_point(|&id| id < self.after())]
    }

    /// The definition of its file with this name that ends at this byte.
    pub fn definition_at(self, name: &str, byte: u32) -> Option<Self> {
        let all = self.code.definitions.get_or_init(|| {
            let all = self.root().descendants().filter(|it| it.kind().is_definition());
            let mut all = Vec::from_iter(all.map(|it| (it.bytes().1, it.id)));
            all.sort_unstable();
            all
        });
        let ending =
            all[all.partition_point(|it| it.0 < byte)..].iter().take_while(|it| it.0 == byte);
        ending.map(|it| self.at(it.1)).find(|it| !name.is_empty() && it.text() == name)
    }

    /// `self`, `this`, `Self` or `cls`.
    pub fn is_self(self) -> bool {
        self.is(Kind::Name) && is_self(self.text())
    }

    /// What a call calls, a record builds or a path ends in: `c` of `a.b.c<T>(..)`.
    pub fn name(self) -> &'c str {
        match self.head() {
            Some(inner) => inner.name(),
            None if matches!(self.kind(), Kind::Name | Kind::Member) => self.text(),
            None if self.kind().is_definition() || self.is(Kind::Pair) => self.text(),
            None => "",
        }
    }

    /// As [`Self::name`], but whole: `a.b.c`. Calls along the way leave no trace.
    pub fn path(self) -> String {
        match (self.head(), self.get(Slot::Object)) {
            (Some(inner), _) => inner.path(),
            (None, Some(object)) => object.path() + "." + self.text(),
            (None, None) => self.name().to_owned(),
        }
    }

    fn head(self) -> Option<Self> {
        match self.kind() {
            Kind::Call => self.get(Slot::Callee),
            Kind::Index => self.get(Slot::Object),
            Kind::Record | Kind::List => self.get(Slot::Type),
            _ => None,
        }
    }

    /// `a` of the call `a.b()`.
    pub fn receiver(self) -> Option<Self> {
        let callee = self.get(Slot::Callee)?;
        let callee = if callee.is(Kind::Index) { callee.get(Slot::Object)? } else { callee };
        callee.get(Slot::Object).filter(|_| callee.is(Kind::Member))
    }

    /// A call's arguments that have no name.
    pub fn arguments(self) -> impl Iterator<Item = Self> {
        self.all(Slot::Argument).filter(|argument| !argument.is(Kind::Pair))
    }

    /// The value of a named argument, or of a key that is written in a record.
    pub fn named(self, key: &str) -> Option<Self> {
        self.children().find(|it| it.is(Kind::Pair) && it.text() == key)?.get(Slot::Value)
    }

    /// The expressions that a function returns or yields, the one that it ends with last.
    pub fn returns(self) -> impl Iterator<Item = Self> {
        let explicit =
            self.own_descendants().filter(|it| matches!(it.kind(), Kind::Return | Kind::Yield));
        let last = self.get(Slot::Body).and_then(|body| match body.kind() {
            Kind::Block => body.get(Slot::Value),
            _ => Some(body),
        });
        explicit.filter_map(|it| it.get(Slot::Value)).chain(last)
    }

    /// A definition's docstring, or else the comments right above it.
    pub fn doc(self) -> String {
        let first = self.get(Slot::Body).unwrap_or(self).get(Slot::Item);
        match first.filter(|first| first.is(Kind::Text)) {
            Some(docstring) => docstring.text().to_owned(),
            None => self.all(Slot::Doc).map(Self::text).collect::<Vec<_>>().join("\n"),
        }
    }

    fn key(self) -> (u32, u32) {
        (self.file, self.id)
    }
}

pub fn is_self(name: &str) -> bool {
    matches!(name, "self" | "this" | "Self" | "cls")
}

impl PartialEq for Expr<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Expr<'_> {}

impl PartialOrd for Expr<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Expr<'_> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

impl std::hash::Hash for Expr<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

/// As `Call(Callee:Name'f' Argument:Number'1')`.
impl std::fmt::Debug for Expr<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}", self.kind())?;
        if !self.text().is_empty() {
            write!(out, "'{}'", self.text())?;
        }
        for (at, child) in self.children().enumerate() {
            out.write_str(if at == 0 { "(" } else { " " })?;
            match child.slot() {
                Slot::Item => write!(out, "{child:?}")?,
                slot => write!(out, "{slot:?}:{child:?}")?,
            }
        }
        out.write_str(if self.node().size > 0 { ")" } else { "" })
    }
}
