//! What it takes to remove a tool, a capability or a folder, and what that saves.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::extent::Removal;
use crate::analysis::Analysis;
use crate::audit::dead::{definitions, dependencies};
use crate::audit::finding::{Defined, SourceLine};
use crate::audit::items::tokens_per_request;
use crate::audit::ledger::Ledger;
use crate::base::error::{Error, Result};
use crate::base::paths;
use crate::config;
use crate::graph::{Definitions, Graph};
use crate::index::Kind;
use crate::inventory::Inventory;
use crate::inventory::tools::{LineRange, Traced};

#[derive(Serialize, JsonSchema)]
pub struct Plan {
    /// The version of this format.
    pub schema: u32,
    /// `tool:NAME`, `capability:ID` or `path:PATH`.
    #[schemars(with = "String")]
    pub target: Target,
    /// Product code lines that go.
    pub lines: u64,
    /// Estimated tokens of the tools that go, on every request.
    pub tokens: u64,
    pub tools: Vec<String>,
    /// Files that go whole.
    pub files: Vec<String>,
    /// What goes from files that stay.
    pub definitions: Vec<Defined>,
    /// Lines of the target that lie inside a definition that stays.
    pub blocks: Vec<LineRange>,
    /// Lines that register, import or call what goes, and need an edit.
    pub uses: Vec<Quote>,
    /// Test files that use what goes.
    pub tests: Vec<String>,
    /// Those that nothing else uses, as `MANIFEST:NAME`.
    pub dependencies: Vec<String>,
    /// Prompts, documents and settings that still name it.
    pub mentions: Vec<Quote>,
}

#[derive(Clone, Serialize)]
#[serde(into = "String")]
pub enum Target {
    Tool(String),
    Capability(String),
    Path(String),
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tool(name) => write!(out, "tool:{name}"),
            Self::Capability(id) => write!(out, "capability:{id}"),
            Self::Path(path) => write!(out, "path:{path}"),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Quote {
    #[serde(flatten)]
    pub place: SourceLine,
    pub text: String,
}

impl Plan {
    pub fn of(analysis: &Analysis<'_>, typed: &str) -> Result<Self> {
        let index = analysis.index();
        let (inventory, toolbox) = Inventory::with_toolbox(analysis);
        let tools: Vec<&Traced> = toolbox.registered.iter().chain(&toolbox.unregistered).collect();
        let (target, mut ranges) = locate(analysis, &inventory, &tools, typed)?;
        let graph = Graph::of(analysis, &index);
        let all = Definitions::of(analysis, &index, &graph);
        let removal = Removal::of(&all, &ranges);

        let goes = |path: &str, line: u32| {
            index.file_at(path).is_some_and(|file| removal.holds(&all, index.symbol_at(file, line)))
        };
        let blocks =
            ranges.iter().filter(|it| !goes(&it.path, it.start) && !goes(&it.path, it.end));
        let blocks: Vec<LineRange> = blocks.cloned().collect();
        let is_cut = |path: &str, line: u32| {
            goes(path, line)
                || blocks.iter().any(|it| it.path == path && (it.start..=it.end).contains(&line))
        };
        let tools = tools.iter().map(|traced| &traced.tool).filter(|tool| match &target {
            Target::Tool(name) => tool.name == *name,
            _ => is_cut(&tool.path, tool.line),
        });
        let (names, tokens): (Vec<String>, Vec<u64>) =
            tools.map(|it| (it.name.clone(), tokens_per_request(it))).unzip();
        let files: Vec<String> =
            removal.files.iter().map(|&file| index.path(file).to_owned()).collect();
        let (uses, tests, mentions) = removal.traces(&all, &names, &is_cut);

        ranges.extend(files.iter().map(|path| LineRange {
            path: path.clone(),
            start: 1,
            end: u32::MAX,
        }));
        ranges.extend(removal.symbols.iter().map(|&it| {
            let (path, it) = (index.path(it.file()).to_owned(), index.definition(it));
            LineRange { path, start: it.start, end: it.end }
        }));
        let unused = |is_gone: &dyn Fn(&str) -> bool| -> BTreeSet<String> {
            let found = dependencies::find(&all, is_gone).into_iter();
            found.filter_map(|it| it.subject().map(str::to_owned)).collect()
        };
        let left_unused =
            unused(&|path| files.binary_search_by(|it| it.as_str().cmp(path)).is_ok());
        let named = removal.symbols.iter().filter(|&&it| index.definition(it).kind != Kind::Impl);
        Ok(Self {
            schema: 1,
            lines: Ledger::new(analysis).take(&ranges),
            tokens: tokens.iter().sum(),
            tools: names,
            definitions: named.map(|&it| definitions::defined(&all, it)).collect(),
            dependencies: left_unused.difference(&unused(&|_| false)).cloned().collect(),
            target,
            files,
            blocks,
            uses,
            tests,
            mentions,
        })
    }
}

/// What the user means, and its lines.
fn locate(
    analysis: &Analysis<'_>,
    inventory: &Inventory,
    tools: &[&Traced],
    typed: &str,
) -> Result<(Target, Vec<LineRange>)> {
    let name = |kind: &str| typed.strip_prefix(kind).unwrap_or(typed);
    let mut found = Vec::new();
    if let Some(traced) = tools.iter().find(|it| it.tool.name == name("tool:")) {
        found.push((Target::Tool(traced.tool.name.clone()), traced.ranges.clone()));
    }
    if let Some(capability) =
        inventory.capabilities.get(name("capability:")).filter(|it| it.present)
    {
        found.push((Target::Capability(name("capability:").to_owned()), capability.ranges()));
    }
    let path = paths::join("", &name("path:").replace('\\', "/"));
    let inside = analysis
        .files
        .iter()
        .filter(|it| it.path == path || paths::ancestors(&it.path).any(|it| it == path));
    let inside: Vec<LineRange> =
        inside.map(|it| LineRange { path: it.path.clone(), start: 1, end: u32::MAX }).collect();
    if !inside.is_empty() && !path.is_empty() {
        found.push((Target::Path(path), inside));
    }
    if found.len() > 1 {
        let names: Vec<String> = found.iter().map(|it| format!("`{}`", it.0)).collect();
        return Err(Error::new(format!("`{typed}` names several things"))
            .with_help(format!("say {}", names.join(" or "))));
    }
    found.pop().ok_or_else(|| {
        let present =
            inventory.capabilities.iter().filter(|it| it.1.present).map(|it| it.0.as_str());
        let known = tools.iter().map(|it| it.tool.name.as_str()).chain(present);
        let error = Error::new(format!("no tool, capability, folder or file is called `{typed}`"));
        error.with_help(match config::closest(typed.rsplit(':').next().unwrap_or(typed), known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`anatomy inspect` lists the tools and capabilities".to_owned(),
        })
    })
}
