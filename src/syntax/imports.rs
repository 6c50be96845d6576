//! What a file imports, as written.

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::language::Grammar;
use super::rules::{Match, line_range};
use super::units::attributed_item;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Import {
    /// `./x`, `a.b`, `crate::a::{b, c}` or a Go package path.
    pub module: String,
    pub names: Vec<Imported>,
    /// Whether the file passes them on, as `pub use` and `export from` do.
    pub is_exported: bool,
    pub line: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Imported {
    /// In the module, or [`Import::MODULE`] or [`Import::ALL`]. In Rust and Java it may be a path.
    pub name: String,
    /// In the importing file. Empty where all names are taken.
    pub alias: String,
}

impl Imported {
    /// Whether its alias is not the last part of its name.
    pub fn is_renamed(&self) -> bool {
        self.name
            .strip_suffix(&self.alias)
            .is_none_or(|path| !path.is_empty() && !path.ends_with(':'))
    }
}

impl Import {
    pub const MODULE: &str = "";
    pub const ALL: &str = "*";

    pub fn bind(&mut self, name: &str, alias: &str) {
        self.names.push(Imported { name: name.to_owned(), alias: alias.to_owned() });
    }

    /// The names that it takes out of the module.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        let names = self.names.iter().map(|imported| imported.name.as_str());
        names.filter(|name| ![Self::MODULE, Self::ALL].contains(name))
    }
}

/// Rust's `mod NAME;`.
#[derive(Clone, Serialize, Deserialize)]
pub struct ModuleDeclaration {
    pub name: String,
    /// The folders of the inline modules around it, outermost first, joined by `/`.
    pub within: String,
    /// From a `#[path]` attribute.
    pub path: Option<String>,
    pub line: u32,
}

pub fn imports(matches: &[Match<'_>], grammar: Grammar, text: &str) -> Vec<Import> {
    let imports = matches.iter().filter(|found| found.purpose == "import").map(|found| {
        let module = unquoted(found.field_text("module").unwrap_or_default());
        let mut import = Import { module, line: line_range(found.node).0, ..Import::default() };
        (grammar.row().syntax.bind_import)(&mut import, found.node, text);
        import
    });
    imports.collect()
}

pub fn module_declarations(matches: &[Match<'_>]) -> Vec<ModuleDeclaration> {
    let of_kind =
        |kind| matches.iter().filter(move |found| (found.purpose, found.kind) == ("module", kind));
    let paths: Vec<_> = of_kind("path")
        .map(|found| (attributed_item(found.node), found.field_text("path")))
        .collect();
    let path_of = |item| {
        let written = paths.iter().find(|path| path.0 == Some(item)).and_then(|path| path.1);
        written.map(|path| unquoted(path).replace("\\\\", "/"))
    };
    let declarations = of_kind("declaration").map(|found| ModuleDeclaration {
        name: found.field_text("name").unwrap_or_default().trim_start_matches("r#").to_owned(),
        within: enclosing_modules(found, path_of),
        path: path_of(found.node),
        line: line_range(found.node).0,
    });
    declarations.collect()
}

fn enclosing_modules<'t>(
    found: &Match<'t>,
    path_of: impl Fn(Node<'t>) -> Option<String>,
) -> String {
    let above = std::iter::successors(found.node.parent(), Node::parent);
    let modules = above.filter(|node| node.kind() == "mod_item");
    let name_of = |node: Node<'t>| {
        Some(found.text_of(node.child_by_field_name("name")?).trim_start_matches("r#").to_owned())
    };
    let mut names: Vec<_> = modules.filter_map(|it| path_of(it).or_else(|| name_of(it))).collect();
    names.reverse();
    names.join("/")
}

fn unquoted(text: &str) -> String {
    text.trim_matches(['"', '\'', '`']).to_owned()
}
