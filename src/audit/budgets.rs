//! `over-budget`: holds a tree against `[budgets]`, and names the files that grew.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::examination::Examination;
use super::finding::{Finding, Rule, SourceLine, distinct, some_of};
use super::items::tokens_per_request;
use super::moves::Moves;
use super::relabelled;
use crate::analysis::Analysis;
use crate::base::number::{counted, grouped};
use crate::config::FILE_NAME;
use crate::config::budgets::{Limit, Measure, Unit};
use crate::inventory::Inventory;
use crate::inventory::prompts::Prompt;
use crate::settings::Settings;

const MOST_FILES: usize = 5;

#[derive(Default)]
pub struct Amounts {
    /// How much of one measure each file holds, as far as the source tells.
    by_file: BTreeMap<String, u64>,
    /// What a capture gives for all of them.
    pub measured: Option<u64>,
}

impl Amounts {
    pub fn of(measure: Measure, analysis: &Analysis<'_>, inventory: &Inventory) -> Self {
        if let Some(settings) = &inventory.settings {
            return Self::of_settings(measure, settings);
        }
        let mut amounts = Self::default();
        let tools = inventory.tools.iter();
        match measure {
            Measure::Tools => tools.for_each(|tool| amounts.add(&tool.path, 1)),
            Measure::SettingsTokens => {
                return Self::of_settings(measure, &Settings::in_tree(analysis));
            }
            Measure::DefaultTools => {
                tools.for_each(|tool| amounts.add(&tool.path, (tool.default == Some(true)).into()));
            }
            Measure::AllPromptTokens => {
                tools.for_each(|tool| amounts.add(&tool.path, tool.tokens.into()));
                // A description beside its tool is among that tool's tokens.
                let is_counted = |prompt: &&Prompt| {
                    prompt.kind == "tool" && inventory.tools.iter().any(|it| it.path == prompt.path)
                };
                for prompt in inventory.prompts.iter().filter(|prompt| !is_counted(prompt)) {
                    amounts.add(&prompt.path, prompt.tokens.into());
                }
            }
            Measure::PromptTokens => {
                tools.for_each(|tool| amounts.add(&tool.path, tokens_per_request(tool)));
                for prompt in inventory.prompts.iter().filter(|prompt| prompt.in_first_request) {
                    amounts.add(&prompt.path, prompt.tokens.into());
                }
            }
            Measure::ProductLines | Measure::Lines(_) => {
                for file in &analysis.files {
                    let counted = file.units().filter(|(_, it)| measure.counts(it.label));
                    amounts.add(&file.path, counted.map(|(unit, _)| u64::from(unit.code)).sum());
                }
            }
        }
        amounts
    }

    /// Only what git holds counts, so that a gate says the same on every machine.
    fn of_settings(measure: Measure, settings: &Settings) -> Self {
        let agents = settings.agents.iter().map(|load| {
            let mut amounts = Self::default();
            let mut replaced = load.replaced_tokens;
            for part in load.parts.iter().filter(|part| !part.ignored && !part.measured) {
                let tokens = match measure {
                    Measure::PromptTokens | Measure::SettingsTokens => [part.always_tokens, None],
                    Measure::AllPromptTokens => [part.always_tokens, part.on_demand_tokens],
                    _ => [None, None],
                };
                let tokens = tokens.into_iter().flatten().sum::<u64>();
                amounts.add(&part.path, tokens.saturating_sub(replaced));
                replaced = replaced.saturating_sub(tokens);
            }
            amounts
        });
        if measure != Measure::SettingsTokens {
            return agents.max_by_key(Self::total).unwrap_or_default();
        }
        // Of every agent, or a CLAUDE.md would hide the growth of a shorter AGENTS.md.
        let mut all = Self::default();
        for (path, tokens) in agents.flat_map(|amounts| amounts.by_file) {
            let known = all.by_file.entry(path).or_default();
            *known = tokens.max(*known);
        }
        all
    }

    fn add(&mut self, path: &str, amount: u64) {
        if amount > 0 {
            *self.by_file.entry(path.to_owned()).or_default() += amount;
        }
    }

    pub fn examined(measure: Measure, analysis: &Analysis<'_>, examination: &Examination) -> Self {
        let measured = examination.measured_tokens().filter(|_| measure == Measure::PromptTokens);
        Self { measured, ..Self::of(measure, analysis, examination.estimate()) }
    }

    pub fn estimated(&self) -> u64 {
        self.by_file.values().sum()
    }

    pub fn total(&self) -> u64 {
        self.measured.unwrap_or_else(|| self.estimated())
    }

    /// Like against like. The estimates count even beside two captures, since one may be stale.
    pub fn more_than(&self, before: &Self) -> u64 {
        let measured = self.measured.zip(before.measured);
        let measured = measured.map_or(0, |(now, before)| now.saturating_sub(before));
        measured.max(self.estimated().saturating_sub(before.estimated()))
    }

    /// The files that hold more than `before`, and by how much. The most come first.
    fn growth(&self, before: &Self, moves: &Moves) -> Vec<(&String, u64)> {
        let earlier = |path: &str| before.by_file.get(moves.file(path)).copied().unwrap_or(0);
        let all = self.by_file.iter().map(|(path, now)| (path, now.saturating_sub(earlier(path))));
        let mut grown: Vec<_> = all.filter(|(_, more)| *more > 0).collect();
        grown.sort_by_key(|(_, more)| Reverse(*more));
        grown
    }
}

/// The same measure at an earlier revision.
pub struct Before<'a> {
    pub revision: &'a str,
    pub amounts: Amounts,
    pub analysis: &'a Analysis<'a>,
    pub moves: &'a Moves,
}

pub struct Budget<'a> {
    pub measure: Measure,
    pub limit: Limit,
    pub line: u32,
    pub analysis: &'a Analysis<'a>,
    pub now: Amounts,
    /// An estimate of what has been added since the capture.
    pub uncaptured: u64,
}

impl Budget<'_> {
    fn total(&self) -> u64 {
        self.now.total() + self.uncaptured
    }

    pub fn is_over_max(&self) -> bool {
        self.limit.max.is_some_and(|max| self.total() > max)
    }

    /// Lines that were relabelled since any of the `earlier` revisions do not count. The files
    /// that grew are those of the first.
    pub fn over_max(&self, earlier: &[Before<'_>], warnings: &mut Vec<String>) -> Option<Finding> {
        let (max, now) = (self.limit.max.filter(|_| self.is_over_max())?, self.total());
        let (key, found) = (self.measure.key(), self.amount(now));
        let relabelled = earlier.iter().map(|before| self.relabelled(before)).max().unwrap_or(0);
        let complaint = format!("found {found}, over the `{key}` budget of {}", grouped(max));
        if now - max <= relabelled {
            let old = self.amount(relabelled);
            warnings.push(format!("{complaint}, but {old} only moved or changed label: raise it"));
            return None;
        }
        Some(self.finding("max", &complaint, (now - max - relabelled, relabelled), earlier.first()))
    }

    /// For tools that a change has switched on, though the count of default tools has not moved.
    pub fn over_by_switching(&self, tools: &[String]) -> Option<Finding> {
        let is_concerned = self.measure == Measure::DefaultTools && !tools.is_empty();
        let max = self.limit.max.filter(|_| is_concerned)?;
        let excess = (self.total() + tools.len() as u64).checked_sub(max).filter(|&it| it > 0)?;
        let names = some_of(tools.iter().map(|name| format!("`{name}`")), MOST_FILES);
        let complaint =
            format!("this change switches on {names}, over the `default_tools` budget of {max}");
        Some(Finding {
            tools: tools.to_vec(),
            paths: vec![FILE_NAME.to_owned()],
            notes: vec!["a condition was loosened, or a setting that it reads was changed".into()],
            help: "switch it off again, or raise the budget".to_owned(),
            ..self.finding("max", &complaint, (excess, 0), None)
        })
    }

    pub fn over_growth(&self, before: &Before<'_>) -> Option<Finding> {
        let earlier = before.amounts.total();
        let allowed = self.limit.growth?.allowed(earlier);
        let grown = Some(self.now.more_than(&before.amounts)).filter(|grown| *grown > allowed)?;
        let relabelled = self.relabelled(before);
        let grown = grown.checked_sub(relabelled).filter(|grown| *grown > allowed)?;
        let complaint = format!(
            "`{}` grew by {} since {}, over its budget of {}",
            self.measure.key(),
            self.amount(grown),
            before.revision,
            grouped(allowed)
        );
        Some(self.finding("growth", &complaint, (grown - allowed, relabelled), Some(before)))
    }

    /// What counts now and did not before, though it was there.
    pub fn relabelled(&self, before: &Before<'_>) -> u64 {
        match self.measure.unit() {
            Unit::Line => {
                relabelled::net(before.analysis, self.analysis, |it| self.measure.counts(it))
            }
            _ if before.moves.are_all(before.analysis, self.analysis) => {
                self.now.estimated().saturating_sub(before.amounts.estimated())
            }
            Unit::Tool | Unit::Token => 0,
        }
    }

    fn amount(&self, count: u64) -> String {
        match self.measure.unit() {
            Unit::Tool => counted(count, "tool"),
            Unit::Token => counted(count, "token"),
            Unit::Line => counted(count, "line"),
        }
    }

    fn finding(
        &self,
        limit: &str,
        complaint: &str,
        (excess, relabelled): (u64, u64),
        before: Option<&Before>,
    ) -> Finding {
        let grown = before.map(|it| (it.revision, self.now.growth(&it.amounts, it.moves)));
        let (lead, sign, files) = match grown.filter(|(_, files)| !files.is_empty()) {
            Some((revision, files)) => (format!("grown since {revision}"), "+", files),
            None => ("largest".into(), "", self.now.growth(&Amounts::default(), &Moves::default())),
        };
        let sized =
            files.iter().map(|(path, amount)| format!("{path} ({sign}{})", grouped(*amount)));
        let (key, unit) = (self.measure.key(), self.measure.unit());
        let mut notes = vec![format!("{lead}: {}", some_of(sized, MOST_FILES))];
        if self.uncaptured > 0 {
            let added = self.amount(self.uncaptured);
            notes.push(format!("the source has gained about {added} since the capture was made"));
        }
        if relabelled > 0 {
            notes.push(format!(
                "not counted: {} that only moved or changed label",
                self.amount(relabelled)
            ));
        }
        Finding {
            message: complaint.to_owned(),
            paths: distinct(files.iter().map(|(path, _)| *path)),
            lines: if unit == Unit::Line { excess } else { 0 },
            tokens: if unit == Unit::Token { excess } else { 0 },
            notes,
            help: format!("remove {}, or raise the budget", self.amount(excess)),
            ..Finding::new(
                Rule::OverBudget,
                &format!("{key}.{limit}"),
                SourceLine::new(FILE_NAME, self.line),
            )
        }
    }
}
