//! What one definition names. Where the index cannot tell what a name means, it means all that fit.

use std::collections::BTreeSet;

use super::Definitions;
use crate::graph::clues::Subject;
use crate::graph::roots::Exposure;
use crate::graph::{Kind, Link, Node, Role, Via};
use crate::index::{self, Form, Symbol, name_id};
use crate::syntax::NotParsed;
use crate::syntax::imports::Import;
use crate::syntax::outline::Reference;

#[derive(Default)]
pub struct Uses {
    pub linked: Vec<Symbol>,
    pub named: Vec<Mention>,
    /// Modules and types whose contents it may use without naming them.
    pub opened: Vec<(Symbol, Exposure)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mention {
    pub name: u32,
    among: Among,
    /// `None` for any.
    language: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Among {
    Members,
    /// The members in one Go package, which alone can name those that are not exported.
    MembersIn(Symbol),
    /// And members.
    Exports,
    /// All but members.
    Items,
    ExportedItems,
    /// What a string can lead to while the program runs.
    Reflected,
    All,
}

impl Mention {
    pub fn anywhere(name: u32) -> Self {
        Self { name, among: Among::All, language: None }
    }

    /// Whether it may mean a definition that has its name.
    pub fn fits(&self, all: &Definitions<'_>, symbol: Symbol) -> bool {
        let (index, kind) = (all.index, all.node(symbol.file()).kind);
        let (is_member, is_exported) =
            (index.is_member(symbol), index.definition(symbol).is_exported);
        self.language.is_none_or(|language| language == kind as u8)
            && match self.among {
                Among::Members => is_member,
                Among::MembersIn(package) => {
                    is_member && (is_exported || index.module_of(symbol.file()) == package)
                }
                Among::Exports => is_member || is_exported,
                Among::Items => !is_member,
                Among::ExportedItems => !is_member && is_exported,
                Among::Reflected if kind == Kind::Go => is_member && is_exported,
                Among::Reflected => kind != Kind::Rust,
                Among::All => true,
            }
    }
}

struct Reader<'d, 'a> {
    all: &'d Definitions<'a>,
    user: Symbol,
    node: &'a Node<'a>,
    uses: Uses,
}

impl Uses {
    pub fn of(all: &Definitions<'_>, user: Symbol) -> Self {
        let mut reader = Reader { all, user, node: all.node(user.file()), uses: Self::default() };
        let is_bundle = all.index.file(user.file()).facts.not_parsed == Some(NotParsed::Bundle);
        if reader.node.kind.is_judged() && !is_bundle && !all.is_export_list(user) {
            all.index.references(user).iter().for_each(|&reference| reader.reference(reference));
        }
        reader.reflection();
        if user.is_file() {
            reader.file();
        } else if all.index.owner(user).is_some_and(|it| reader.is_interface(it)) {
            reader.mention(name_id(&all.index.definition(user).name), Among::Members);
        }
        let mut uses = reader.uses;
        uses.linked.sort_unstable();
        uses.linked.dedup();
        uses.named.sort_unstable();
        uses.named.dedup();
        uses
    }
}

impl Reader<'_, '_> {
    fn is(&self, symbol: Symbol, kind: index::Kind) -> bool {
        self.all.index.definition(symbol).kind == kind
    }

    fn is_interface(&self, symbol: Symbol) -> bool {
        let bases = &self.all.index.definition(symbol).bases;
        self.is(symbol, index::Kind::Interface) || bases.iter().any(|it| it.ends_with("Protocol"))
    }

    fn mention(&mut self, name: u32, among: Among) {
        // Generated bindings call into another language.
        let language = (self.node.role != Role::Other).then_some(self.node.kind as u8);
        if !self.all.index.with_id(name).is_empty() {
            self.uses.named.push(Mention { name, among, language });
        }
    }

    fn word(&mut self, name: u32) {
        if !self.all.index.with_id(name).is_empty() {
            self.uses.named.push(Mention::anywhere(name));
        }
    }

    fn reference(&mut self, reference: Reference) {
        let (index, name) = (self.all.index, reference.name());
        let is_outlined = self.node.role == Role::Product && self.node.is_parsed();
        if reference.form() == Form::Quoted && !index.with_id(name).is_empty() {
            let is_code = self.node.kind == Kind::Rust && self.may_expand_names();
            let among = if is_code { Among::All } else { Among::Reflected };
            self.uses.named.push(Mention { name, among, language: None });
        }
        if self.node.kind == Kind::Go && is_outlined {
            return self.go_reference(reference);
        }
        let bindings = index.bindings(self.user.file(), name);
        if bindings.is_empty()
            && (index.with_id(name).is_empty() || reference.form() == Form::Quoted)
        {
            return;
        }
        // After `import a.b`, the module is passed around as `a.b`.
        let is_dotted = reference.form() == Form::Member && self.node.kind == Kind::Python;
        if is_dotted && !bindings.is_empty() {
            let modules = bindings.iter().filter(|it| index.written(it).name == Import::MODULE);
            let modules: Vec<_> = modules.flat_map(|it| index.imported(it)).collect();
            let is_looked_into =
                || index.references(self.user).iter().any(|it| it.qualifier() == Some(name));
            if !modules.is_empty() && !is_looked_into() {
                self.uses.opened.extend(modules.into_iter().map(|it| (it, Exposure::Exports)));
            }
        }
        let found = match reference.form() {
            // As in a type that is written as a string.
            Form::Quoted => Some(index.visible(self.user, name)),
            _ => index.meaning(self.user, reference),
        };
        // In the others, macros and globs bring in names that the index does not see.
        let is_dynamic = matches!(self.node.kind, Kind::Python | Kind::Script);
        let is_resolved = is_dynamic || self.node.kind == Kind::Go;
        let has_globs = !index.bindings(self.user.file(), name_id("")).is_empty();
        let is_plain_rust = reference.form() == Form::Bare
            && is_outlined
            && self.node.kind == Kind::Rust
            && !self.may_expand_names();
        let among = match &found {
            // A method needs a receiver or a path.
            Some(found) if is_plain_rust && !found.is_empty() => Among::ExportedItems,
            _ if is_plain_rust => Among::Items,
            None if reference.form() == Form::Bare && is_resolved => Among::Exports,
            None => Among::All,
            Some(found) if found.is_empty() && (!is_resolved || !is_outlined) => Among::All,
            Some(found) if found.is_empty() && has_globs || !is_resolved => Among::Exports,
            Some(_) => Among::Members,
        };
        self.mention(name, among);
        if among != Among::Members {
            for original in
                bindings.iter().filter_map(|it| index.written(it).name.rsplit(':').next())
            {
                self.mention(name_id(original), Among::All);
            }
        }
        for (target, _) in found.into_iter().flatten() {
            let is_passed_on =
                is_dynamic && reference.form() == Form::Bare && !reference.is_qualifier();
            if !self.is(target, index::Kind::Module) {
                self.uses.linked.extend((target != self.user).then_some(target));
            } else if is_passed_on {
                self.uses.opened.push((target, Exposure::Exports));
            }
        }
    }

    /// Go has no macros, so a name means what its package or an imported one declares, or a method.
    fn go_reference(&mut self, reference: Reference) {
        let (index, file, name) = (self.all.index, self.user.file(), reference.name());
        if reference.form() == Form::Quoted || index.with_id(name).is_empty() {
            return;
        }
        let is_member = reference.form() == Form::Member;
        // An interface that is written in place lists methods by their bare names.
        if is_member || self.has_word("interface") {
            self.mention(name, Among::MembersIn(index.module_of(file)));
        }
        let mut found = match is_member {
            true => {
                index.meaning(self.user, reference).into_iter().flatten().map(|it| it.0).collect()
            }
            false => index.own_member(Symbol::of_file(file), name),
        };
        // A package need not be named like its folder, and `import .` needs no name at all.
        if found.is_empty() && (!is_member || reference.qualifier().is_some()) {
            let graph = self.all.graph;
            let links = graph.links(self.all.node_at(file)).iter();
            let imported = links.filter(|link| link.via == Via::Import);
            let files = imported.filter_map(|link| index.file_at(graph.nodes()[link.to].path));
            let mut packages: Vec<Symbol> = files.map(|file| index.module_of(file)).collect();
            packages.dedup();
            found.extend(packages.into_iter().flat_map(|package| index.own_member(package, name)));
            found.retain(|&it| index.definition(it).is_exported);
        }
        self.uses.linked.extend(found.into_iter().filter(|&it| it != self.user));
    }

    fn has_word(&self, word: &str) -> bool {
        !self.all.index.references_to(self.user, name_id(word)).is_empty()
    }

    /// Whether an attribute or a macro of Rust's may turn a string or a bare name into any call.
    fn may_expand_names(&self) -> bool {
        let (lines, user) = (&self.node.clues.expansions, self.all.index.definition(self.user));
        let first = lines.get(lines.partition_point(|&line| line < user.start));
        first.is_some_and(|&line| line <= user.end)
    }

    fn reflection(&mut self) {
        let (index, user) = (self.all.index, self.user);
        let lines = self.node.clues.reflection.lines.iter();
        for &(_, subject) in lines.filter(|it| index.symbol_at(user.file(), it.0) == user) {
            let owner = index.owner(user);
            let opened = match subject {
                Subject::OwnModule => vec![Symbol::of_file(user.file())],
                Subject::OwnType => Vec::from_iter(owner),
                // The value may have been made, or its type given, anywhere in the type around it.
                Subject::OtherType => {
                    let around = owner.into_iter().flat_map(|it| index.children(it)).chain([user]);
                    let used = around.flat_map(|it| index.uses(it).linked).map(|it| it.0);
                    let types = used.filter(|&it| index.definition(it).kind.is_type());
                    types.chain(owner).collect()
                }
            };
            self.uses.opened.extend(opened.into_iter().map(|it| (it, Exposure::Whole)));
        }
    }

    /// What the file as a whole names, beyond its statements.
    fn file(&mut self) {
        let (all, clues) = (self.all, &self.node.clues);
        if self.node.is_parsed() || !self.node.kind.is_judged() {
            clues.identifiers.iter().for_each(|&word| self.word(word));
        }
        let imported = clues.imports.iter().flat_map(|import| import.members());
        imported.for_each(|name| self.word(name_id(name)));
        // `use Kind::*` uses the enum.
        let imports = self.node.file.iter().flat_map(|file| &file.facts.imports);
        for path in imports.flat_map(|import| &import.names) {
            let outer =
                path.name.rsplit("::").nth(1).filter(|it| it.starts_with(char::is_uppercase));
            outer.into_iter().for_each(|outer| self.mention(name_id(outer), Among::All));
        }
        let links = all.graph.links(all.node_at(self.user.file()));
        links.iter().for_each(|link| self.link(link));
    }

    /// What the file may use of another, beyond the imports that the index follows.
    fn link(&mut self, link: &Link) {
        let (all, index) = (self.all, self.all.index);
        let Some(module) = index.file_at(all.graph.nodes()[link.to].path) else { return };
        let member = |name| index.member(Symbol::of_file(module), name);
        let opened = opened_by(all, self.node, link);
        if opened.is_some() || matches!(link.via, Via::Name | Via::Scan) {
            self.uses.linked.extend(member(name_id("default")));
        }
        let spelled: Vec<Symbol> = match opened {
            Some((_, Exposure::Exports)) if link.via == Via::Import => {
                self.names_taken(link).into_iter().flat_map(member).collect()
            }
            _ => Vec::new(),
        };
        // Code that spells out one name of a module is taken to spell out all that it uses.
        self.uses.opened.extend(opened.filter(|_| spelled.is_empty()));
        self.uses.linked.extend(spelled);
    }

    /// The names that an import may take from its module. None, if it takes the module whole.
    fn names_taken(&self, link: &Link) -> BTreeSet<u32> {
        let (index, file) = (self.all.index, self.user.file());
        let imports = &index.file(file).facts.imports;
        let mut own = imports.iter().filter(|import| import.line == link.line);
        if own.any(|import| import.members().count() < import.names.len()) {
            return BTreeSet::new();
        }
        let mut names: BTreeSet<u32> =
            imports.iter().flat_map(Import::members).map(name_id).collect();
        for symbol in index.symbols_in(file) {
            names.extend(index.references(symbol).iter().map(|it| it.name()));
        }
        names
    }
}

/// The file that a link lays open, and how far.
pub fn opened_by(
    all: &Definitions<'_>,
    from: &Node<'_>,
    link: &Link,
) -> Option<(Symbol, Exposure)> {
    let to = all.graph.nodes()[link.to].kind;
    let exposure = match to {
        _ if !link.is_opaque || link.via == Via::Mention => return None,
        // It is shipped as text, to be run or compiled elsewhere.
        _ if from.role == Role::Product && (to != from.kind || to == Kind::Go) => Exposure::Whole,
        Kind::Python | Kind::Script => Exposure::Exports,
        _ => return None,
    };
    Some((Symbol::of_file(all.index.file_at(all.graph.nodes()[link.to].path)?), exposure))
}
