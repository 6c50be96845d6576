//! Adds to `anatomy.toml` an empty reason for each item that has no entry, and budgets of today's size.

use toml_edit::{DocumentMut, InlineTable, Item as Node, Key, Table};

use super::budgets::Amounts;
use super::examination::{Examination, RuleInput};
use super::items::Item;
use super::moves::Moves;
use crate::analysis::Analysis;
use crate::base::catalogue;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::number::counted;
use crate::capture::Saved;
use crate::config::budgets::{Measure, Unit};
use crate::config::reasons::{CAPABILITIES, CODE, PathKey, Reasons, TOOLS};
use crate::config::{Config, FILE_NAME, SCHEMA};

const HEADER: &str = "\
# Read by `anatomy audit`. Whatever a harness has beyond one bash tool, a step limit and a cost
# limit needs a reason here: name the failure that it answers. An empty reason justifies nothing.
# To look at one again later, write: name = { reason = \"...\", review = 2030-01-31 }
";

const SETTINGS_HEADER: &str = "\
# Read by `anatomy audit`. `prompt_tokens` is what these settings load into every conversation.
";
const BUDGETS_HEADER: &str = "
# Today's size, with a little room. A change that needs more raises the figure, where a reviewer
# sees it. After a cut, `anatomy init --budgets` sets them again.
";
/// Enough to reword a sentence, and too little to add one: short ones took 8 and 9.
const SPARE_TOKENS: u64 = 5;
/// Enough for fixes, and too little for a subsystem: a fiftieth, and at least this.
const SPARE_LINES: u64 = 100;
const SPARE_SHARE: u64 = 50;

pub struct Draft {
    pub text: String,
    pub added: u64,
    /// The added entries, and those that were there but empty.
    pub empty: u64,
    pub has_budgets: bool,
}

/// A file that exists gets budgets only on request, since they can fail a gate.
pub fn draft(analysis: &Analysis<'_>, existing: Option<&str>, budgets: bool) -> Result<Draft> {
    let input = RuleInput::of(analysis, Saved::given_or_named(None, analysis)?.as_ref());
    let mut examination = Examination::of(analysis, input, None, &Moves::default());
    let mut items = std::mem::take(&mut examination.without_reason);
    let empty = items.len() as u64;
    items.retain(|item| !has_entry(&analysis.config.reasons, item));
    items.sort_by_key(|item| std::cmp::Reverse(item.finding.cost()));

    let header = if examination.inventory.settings.is_some() { SETTINGS_HEADER } else { HEADER };
    let text = existing.unwrap_or(header);
    let mut document = parse(text)?;
    if document.is_empty() {
        // Comments with no key below them would end up at the foot.
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        document = parse(&format!("{text}{gap}schema = {SCHEMA}\n"))?;
    }
    if budgets || existing.is_none() {
        set_budgets(&mut document, analysis, &examination);
    }
    for table in [CAPABILITIES, TOOLS, CODE] {
        for item in items.iter().filter(|item| item.table == table) {
            insert(&mut document, item);
        }
    }
    let mut written = document.to_string();
    if text.contains("\r\n") {
        written = written.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    // Never hand back what the next command could not read.
    let has_budgets = !Config::parse(&written)?.budgets.all().is_empty();
    Ok(Draft { text: written, added: items.len() as u64, empty, has_budgets })
}

pub fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|cause| Error::new(format!("{FILE_NAME}: {cause}")))
}

fn set_budgets(document: &mut DocumentMut, analysis: &Analysis<'_>, examination: &Examination) {
    use Measure::{
        AllPromptTokens, DefaultTools, ProductLines, PromptTokens, SettingsTokens, Tools,
    };
    let total = |measure| Amounts::examined(measure, analysis, examination).total();
    // A budget of nothing would fail the first line of a harness that is yet to be written.
    if total(ProductLines) + total(PromptTokens) == 0 {
        return;
    }
    let is_new = !document.contains_key("budgets");
    let budgets = child(document.as_item_mut(), "budgets");
    if let Some(table) = budgets.as_table_mut().filter(|_| is_new) {
        table.decor_mut().set_prefix(BUDGETS_HEADER);
    }
    let measures: &[Measure] = match examination.inventory.settings {
        Some(_) if total(SettingsTokens) > total(PromptTokens) => &[PromptTokens, SettingsTokens],
        Some(_) => &[PromptTokens],
        None => &[Tools, DefaultTools, PromptTokens, AllPromptTokens, SettingsTokens, ProductLines],
    };
    for &measure in measures {
        let now = total(measure);
        let max = match measure.unit() {
            _ if measure == SettingsTokens && now == 0 => continue,
            Unit::Tool => now,
            Unit::Token => now + SPARE_TOKENS,
            Unit::Line => (now + SPARE_LINES.max(now / SPARE_SHARE)).next_multiple_of(10),
        };
        match measure.table_and_key() {
            (Some(table), key) => set_max(child(budgets, table), key, max),
            (None, key) => set_max(budgets, key, max),
        }
    }
}

/// Keeps a `growth` beside it, and its comments.
fn set_max(parent: &mut Node, key: &str, max: u64) {
    let table = parent.as_table_like_mut().expect("the configuration was read as tables");
    let written = table.iter().map(|(it, _)| it).find(|it| it.eq_ignore_ascii_case(key));
    let key = written.unwrap_or(key).to_owned();
    let entry = table.entry(&key).or_insert(toml_edit::value(0));
    match entry.as_value_mut().filter(|value| value.is_integer()) {
        Some(value) => {
            let decor = value.decor().clone();
            *value = max.cast_signed().into();
            *value.decor_mut() = decor;
        }
        None => set_max(entry, "max", max),
    }
}

fn has_entry(reasons: &Reasons, item: &Item) -> bool {
    match item.table {
        CAPABILITIES => reasons.capabilities.keys().any(|key| key.get_ref().0 == item.key),
        TOOLS => reasons.tools.keys().any(|key| *key.get_ref() == item.key),
        _ => {
            let path = PathKey::from(item.key.clone());
            reasons.code.keys().any(|key| key.get_ref().is_same_as(&path))
        }
    }
}

fn insert(document: &mut DocumentMut, item: &Item) {
    let table = child(child(document.as_item_mut(), "reasons"), item.table);
    let mut key = Key::new(&item.key);
    if table.is_table() {
        key.leaf_decor_mut().set_prefix(format!("# {}\n", escape::terminal(&comment(item))));
    }
    let table = table.as_table_like_mut().expect("the configuration was read as tables");
    table.entry_format(&key).or_insert(toml_edit::value(""));
}

/// A missing table is made in the style of its parent.
pub fn child<'a>(parent: &'a mut Node, name: &str) -> &'a mut Node {
    let new = match parent.as_table() {
        Some(_) => {
            let mut table = Table::new();
            table.set_implicit(true);
            Node::Table(table)
        }
        None => toml_edit::value(InlineTable::new()),
    };
    let parent = parent.as_table_like_mut().expect("the configuration was read as tables");
    parent.entry(name).or_insert(new)
}

fn comment(item: &Item) -> String {
    let finding = &item.finding;
    let mut cost = counted(finding.lines, "line");
    if finding.tokens > 0 {
        cost += &format!(", {} a request", counted(finding.tokens, "token"));
    }
    match (item.table, catalogue::kind(&item.key)) {
        (CAPABILITIES, Some(kind)) => format!("{cost}. {}", kind.buys),
        (CODE, _) => format!("{cost} in {}", counted(finding.paths.len() as u64, "file")),
        _ => format!("{cost}, in {}", finding.place.path),
    }
}
