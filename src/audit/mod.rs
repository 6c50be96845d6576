//! Finds the code in a harness that has no reason to be there. docs/audit.md is the manual.
//!
//! An `examination` applies the rules to one revision, with a `ledger` that counts each line once.
//! `history` examines earlier revisions, for `since` and `budgets`.

mod bodies;
mod budgets;
mod copies;
pub mod costs;
mod dangling;
mod dead;
mod evidence;
mod examination;
mod field;
pub mod finding;
mod gate;
pub mod grades;
mod history;
pub mod init;
mod items;
mod justify;
mod ledger;
mod moves;
mod pasted;
mod relabelled;
pub mod removal;
mod settings;
mod since;
mod standing;
pub mod tool_kinds;
mod usage;

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use self::examination::{Examination, RuleInput};
use self::finding::Finding;
use self::gate::Gate;
use self::grades::{GradedReason, ReasonCounts};
use self::history::History;
use self::moves::Moves;
use self::rule::{Choice, Rule};
use self::since::Change;
use self::usage::Calls;
use crate::analysis::Analysis;
use crate::base::error::Result;
use crate::capture::Saved;
pub use crate::config::rule;
use crate::inventory::Captured;
use crate::runs::Logs;
use crate::settings::Settings;

const SCHEMA: u32 = 1;

pub struct Request<'a> {
    /// The path or URL that the analysis came from.
    pub target: &'a str,
    pub since: Option<&'a str>,
    pub logs: Option<&'a Logs>,
    /// That of `--capture`, in place of the one that anatomy.toml names.
    pub capture: Option<&'a Saved>,
    pub only: &'a [Choice],
    pub fail_on: &'a [Choice],
}

#[derive(Serialize, JsonSchema)]
pub struct Audit {
    /// The version of this format.
    pub schema: u32,
    /// The version of anatomy that made it.
    pub version: &'static str,
    pub name: String,
    pub commit: Option<String>,
    /// Only with `--since`.
    pub since: Option<Since>,
    /// Where one was given: the tools and `prompt_tokens` are then measured, and not estimated.
    pub capture: Option<Captured>,
    /// Of the whole tree, whatever `--since` and `--only` leave out.
    pub summary: Summary,
    /// Those that fail come first; then broken budgets, sure findings, and the costliest.
    pub findings: Vec<Finding>,
    /// What is sent with every request, the costliest first.
    pub costs: Vec<costs::Cost>,
    /// The reasons that hold, in the order of anatomy.toml.
    pub reasons: Vec<GradedReason>,
    /// The entry points that the search for dead code started from.
    pub roots: Vec<dead::Root>,
    /// What could not be checked.
    pub warnings: Vec<String>,
    /// Whether `--only` left rules out.
    #[serde(skip)]
    pub is_narrowed: bool,
    /// Only where the harness is an agent's settings. Then no line of code counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
}

#[derive(Serialize, JsonSchema)]
pub struct Since {
    pub revision: String,
    /// Findings left out because that revision had them too.
    pub older_findings: u64,
}

/// The justified, unjustified, dead and exempt lines add up to `product_lines`.
#[derive(Default, Serialize, JsonSchema)]
pub struct Summary {
    pub product_lines: u64,
    pub justified_lines: u64,
    pub unjustified_lines: u64,
    /// Of `unreachable` and `test-only` findings with high confidence.
    pub dead_lines: u64,
    /// The scaffold's baseline, and bodies too small to need a reason.
    pub exempt_lines: u64,
    /// Of dead definitions and packages with high confidence. They are among the lines above.
    pub dead_definition_lines: u64,
    /// Live lines that repeat others, without those others. They are among the lines above.
    pub copied_lines: u64,
    /// The first request, measured or by its high estimate; null where no prompt and no tool was found.
    pub prompt_tokens: Option<u64>,
    /// What the budget of this name measures; null where no prompt and no tool was found.
    pub all_prompt_tokens: Option<u64>,
    /// Of `prompt_tokens`, those of unjustified and unused tools.
    pub tokens_to_save: u64,
    /// Findings that `[reasons.findings]` answers.
    pub accepted_findings: u64,
    pub reasons: ReasonCounts,
    /// The runs of `--runs` that were counted.
    pub runs: Option<u64>,
}

impl Audit {
    pub fn of(analysis: &Analysis<'_>, request: &Request<'_>) -> Result<Self> {
        let capture = Saved::given_or_named(request.capture, analysis)?;
        let (input, name) = (RuleInput::of(analysis, capture.as_ref()), &analysis.source.name);
        let mut warnings = request.logs.map(|logs| logs.warnings.clone()).unwrap_or_default();
        let settings = input.inventory.settings.clone();
        let calls = (request.logs.filter(|_| settings.is_none()))
            .map(|logs| Calls::of(&logs.runs, name, &input.inventory.tools, &mut warnings))
            .transpose()?;
        let history = History::new(request.target, analysis, input.estimate());
        let before = request.since.filter(|name| !history.is_unborn(name));
        let before = before.map(|name| history.at(name, calls.as_ref())).transpose()?;
        let runs = (settings.as_ref().zip(request.logs))
            .map(|(settings, logs)| settings::own_runs(settings, &logs.runs, &mut warnings))
            .transpose()?;
        let examine = |input: RuleInput, moves| match &runs {
            Some(runs) => settings::examine(analysis, input.inventory, runs, moves),
            None => Examination::of(analysis, input, calls.as_ref(), moves),
        };
        let unmoved = Moves::default();
        let mut now = examine(input, before.as_ref().map_or(&unmoved, |it| &it.moves));
        if before.is_none()
            && now.may_have_lost_reasons()
            && let Some(configured) = history.configured().filter(|it| !it.moves.is_empty())
        {
            now = examine(RuleInput::of(analysis, capture.as_ref()), &configured.moves);
        }
        match &settings {
            Some(settings) => warnings.extend(settings.notes()),
            None if now.summary.product_lines == 0 => {
                warnings.push(format!("no product code found in {}", request.target));
            }
            None => warnings.extend(analysis.blind_spot()),
        }
        warnings.append(&mut now.warnings);

        let mut findings = std::mem::take(&mut now.findings);
        let is_wanted = |it: &Finding| request.only.iter().any(|choice| choice.includes(it.rule));
        findings.retain(is_wanted);
        let all = findings.len();
        let switched_on = before.as_ref().map_or(Vec::new(), |it| it.switched_on(analysis));
        if let Some(before) = &before {
            let change = Change::between(before, (analysis, &now), &switched_on);
            findings.retain_mut(|finding| change.is_new(finding));
        }
        let older_findings = (all - findings.len()) as u64;
        let broken = history.broken_budgets(&now, before.as_ref(), &switched_on, &mut warnings)?;
        let uncommitted = before.is_none().then(|| history.before_deletion()).flatten();
        let earlier = before.iter().chain(&uncommitted).filter(|_| settings.is_none());
        let dangling = earlier.flat_map(|it| dangling::find(&it.analysis, analysis, &it.moves));
        findings.extend(broken.into_iter().chain(dangling).filter(is_wanted));
        let Examination { inventory, summary, roots, reasons, .. } = now;

        let gate = Gate { config: &analysis.config, fail_on: request.fail_on };
        findings.iter_mut().for_each(|finding| gate.judge(finding));
        findings.sort_by_cached_key(|it| {
            (
                Reverse((it.fails, it.rule == Rule::OverBudget, it.confidence, it.cost())),
                it.id.clone(),
            )
        });
        Ok(Self {
            schema: SCHEMA,
            version: env!("CARGO_PKG_VERSION"),
            name: name.clone(),
            commit: analysis.source.commit.clone(),
            since: request.since.map(|name| Since { revision: name.to_owned(), older_findings }),
            summary,
            findings,
            costs: costs::of(&inventory),
            capture: inventory.capture,
            reasons,
            roots,
            warnings,
            is_narrowed: !request.only.contains(&Choice::All),
            settings,
        })
    }

    pub fn failures(&self) -> u64 {
        self.findings.iter().filter(|finding| finding.fails).count() as u64
    }
}
