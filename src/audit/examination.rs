//! All that can be found in one revision, with no knowledge of another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::budgets::Amounts;
use super::dead::{self, Root};
use super::field::Field;
use super::finding::{Confidence, Finding, Rule, distinct};
use super::grades::{self, GradedReason, ReasonCounts};
use super::items::{self, Item};
use super::ledger::Ledger;
use super::moves::Moves;
use super::standing::Acceptance;
use super::usage::Calls;
use super::{Summary, copies, evidence, justify, pasted, tool_kinds};
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::capture::Saved;
use crate::config::budgets::Measure;
use crate::config::reasons::CODE;
use crate::inventory::Inventory;
use crate::inventory::tools::{LineRange, Tool, Toolbox, Traced};

/// What the rules look at.
pub struct RuleInput {
    pub inventory: Inventory,
    /// The inventory as the source alone gives it, where a capture has changed it.
    estimate: Option<Inventory>,
    toolbox: Toolbox,
    dead: dead::Dead,
}

impl RuleInput {
    pub fn of(analysis: &Analysis<'_>, capture: Option<&Saved>) -> Self {
        let inspect = || Inventory::with_toolbox(analysis);
        let ((mut inventory, mut toolbox), dead) = rayon::join(inspect, || dead::find(analysis));
        let estimate = capture.map(|capture| {
            let estimate = inventory.clone();
            capture.apply(&mut inventory, Some(analysis), analysis.source.commit.as_deref());
            take_measures(&mut toolbox, &inventory.tools);
            estimate
        });
        // A library's tool is there for its users to register.
        toolbox.unregistered.retain(|traced| !dead.public.contains(&traced.tool.path));
        Self { inventory, estimate, toolbox, dead }
    }

    pub fn estimate(&self) -> &Inventory {
        self.estimate.as_ref().unwrap_or(&self.inventory)
    }
}

/// A tool that was sent is registered, whatever the source seems to say.
fn take_measures(toolbox: &mut Toolbox, measured: &[Tool]) {
    let known = std::mem::take(&mut toolbox.registered);
    let traced = |tool: &Tool| {
        let mut all = known.iter().chain(&toolbox.unregistered);
        let found = all.find(|traced| traced.tool.name == tool.name);
        Traced {
            registered_at: Vec::new(),
            condition: Default::default(),
            tool: tool.clone(),
            ranges: found.map_or(Vec::new(), |it| it.ranges.clone()),
        }
    };
    toolbox.registered = measured.iter().map(traced).collect();
    toolbox.unregistered.retain(|traced| measured.iter().all(|it| it.name != traced.tool.name));
}

#[derive(Default)]
pub struct Examination {
    pub inventory: Inventory,
    pub estimate: Option<Inventory>,
    pub findings: Vec<Finding>,
    pub summary: Summary,
    pub roots: Vec<Root>,
    pub without_reason: Vec<Item>,
    pub code_without_reason: FxHashMap<String, u64>,
    pub reasons: Vec<GradedReason>,
    pub warnings: Vec<String>,
}

impl Examination {
    /// A reason follows what it is for through `moves`.
    pub fn of(
        analysis: &Analysis<'_>,
        input: RuleInput,
        calls: Option<&Calls>,
        moves: &Moves,
    ) -> Self {
        let RuleInput { inventory, estimate, toolbox, dead } = input;
        if inventory.settings.is_some() {
            return super::settings::examine(analysis, inventory, &[], moves);
        }
        let mut acceptance = Acceptance::new(&analysis.config, moves);
        let mut ledger = Ledger::new(analysis);
        let product_lines = ledger.total_left();

        let mut findings: Vec<Finding> =
            dead.findings.into_iter().filter_map(|finding| acceptance.sift(finding)).collect();
        let dead_files: FxHashSet<usize> = (findings.iter().filter(|it| is_surely_dead(it)))
            .flat_map(|finding| &finding.paths)
            .filter_map(|path| analysis.index_of(path))
            .collect();
        let dead_lines: u64 = dead_files.iter().map(|&file| ledger.take_file(file)).sum();
        let is_live = |traced: &&Traced| {
            analysis.index_of(&traced.tool.path).is_none_or(|file| !dead_files.contains(&file))
        };
        // Their lines do not count as dead: only the declaration is known to be unused.
        for traced in toolbox.unregistered.iter().filter(is_live) {
            match acceptance.sift(unregistered(traced)) {
                Some(finding) => findings.push(finding),
                // Whoever keeps the tool keeps its definition.
                None => findings.retain(|finding| !defines(finding, &traced.tool)),
            }
        }

        let mut live = ledger.clone();
        let unused = findings.iter().filter(is_dead_inside).flat_map(|it| &it.definitions);
        let unused =
            unused.map(|it| LineRange { path: it.path.clone(), start: it.start, end: it.end });
        live.take(&unused.collect::<Vec<_>>());
        let tools: Vec<&Traced> = toolbox.registered.iter().filter(is_live).collect();
        let shell = tool_kinds::shell(tools.iter().map(|traced| &traced.tool));
        let (mut justification, mut others) = rayon::join(
            || justify::check(analysis, &inventory, &tools, shell, moves, &mut ledger),
            || copies::find(analysis, &live),
        );
        let copied_lines = others.iter().map(|finding| finding.lines).sum();
        let mut unjustified = tools.clone();
        unjustified.retain(|traced| justification.unjustified_tools.contains(&traced.tool.name));
        // A `read` of skills or of sessions is the handle of another subsystem, and no `cat`.
        unjustified.retain(|traced| {
            let (file, line) = (analysis.file(&traced.tool.path), traced.tool.line);
            let label = file.and_then(|file| file.label_at(line));
            !matches!(label, Some(Label::Extensibility | Label::Orchestration | Label::Session))
        });

        others
            .extend(shell.and_then(|shell| evidence::covered_by_bash(&unjustified, shell, &live)));
        others.extend(evidence::too_many_tools(&inventory, &tools));
        others.extend(evidence::missing_limits(&inventory, &Field::around(analysis)));
        if let Some(calls) = calls {
            let may_be_deferred = evidence::has(&inventory, "deferred_tools");
            others.extend(tools.iter().filter_map(|traced| calls.unused(traced, may_be_deferred)));
            for finding in
                justification.findings.iter_mut().filter(|it| it.rule == Rule::UnjustifiedTool)
            {
                if let Some(traced) = tools.iter().find(|it| finding.tools.contains(&it.tool.name))
                {
                    calls.annotate(finding, &traced.tool);
                }
            }
        }
        findings.extend(others.into_iter().filter_map(|finding| acceptance.sift(finding)));
        findings.extend(acceptance.stale(&findings, &analysis.source, calls.is_some()));
        findings.append(&mut justification.findings);
        let (pasted, pasted_reasons) = pasted::find(&analysis.config);
        findings.extend(pasted);

        let mut warnings = [justification.warnings, acceptance.warnings].concat();
        let was_called = |tool: &Tool| calls.is_some_and(|calls| calls.usage(tool).calls > 0);
        let reasons = grades::of(analysis, &inventory, &findings, was_called, &mut warnings);
        let missing = justification.without_reason.len() as u64;
        let all_prompt_tokens = Amounts::of(
            Measure::AllPromptTokens,
            analysis,
            estimate.as_ref().unwrap_or(&inventory),
        )
        .total();

        let (justified_lines, unjustified_lines) =
            (justification.justified_lines, justification.unjustified_lines);
        let summary = Summary {
            product_lines,
            justified_lines,
            unjustified_lines,
            dead_lines,
            dead_definition_lines: findings.iter().filter(is_dead_inside).map(|it| it.lines).sum(),
            exempt_lines: product_lines - justified_lines - unjustified_lines - dead_lines,
            prompt_tokens: inventory.first_request.map(|request| request.counted().into()),
            copied_lines,
            all_prompt_tokens: (all_prompt_tokens > 0).then_some(all_prompt_tokens),
            reasons: ReasonCounts::of(&reasons, missing, pasted_reasons),
            tokens_to_save: tokens_to_save(&tools, &justification.unjustified_tools, &findings),
            accepted_findings: acceptance.accepted,
            runs: calls.map(Calls::runs),
        };
        Self {
            inventory,
            estimate,
            findings,
            summary,
            roots: dead.roots,
            without_reason: justification.without_reason,
            code_without_reason: justification.code_without_reason,
            reasons,
            warnings,
        }
    }

    /// What the source alone says, which is as fresh as the source.
    pub fn estimate(&self) -> &Inventory {
        self.estimate.as_ref().unwrap_or(&self.inventory)
    }

    /// The tokens of the first request, where a capture gives them.
    pub fn measured_tokens(&self) -> Option<u64> {
        let capture = self.inventory.capture.as_ref().filter(|_| self.inventory.settings.is_none());
        capture.and(self.summary.prompt_tokens)
    }

    /// Whether a move could be why a reason matches nothing, or why code has none.
    pub fn may_have_lost_reasons(&self) -> bool {
        let has_code_reasons = self.reasons.iter().any(|reason| reason.table == CODE);
        self.findings.iter().any(|finding| {
            finding.rule == Rule::StaleReason
                || (finding.rule == Rule::UnjustifiedCode && has_code_reasons)
        })
    }
}

fn is_dead_inside(finding: &&Finding) -> bool {
    (!finding.symbols.is_empty() || finding.rule == Rule::UnusedPackage)
        && finding.confidence == Confidence::High
}

fn is_surely_dead(finding: &Finding) -> bool {
    matches!(finding.rule, Rule::Unreachable | Rule::TestOnly)
        && finding.confidence == Confidence::High
}

fn defines(finding: &Finding, tool: &Tool) -> bool {
    let mut definitions = finding.definitions.iter();
    definitions.any(|it| it.path == tool.path && (it.start..=it.end).contains(&tool.line))
}

fn unregistered(traced: &Traced) -> Finding {
    let tool = &traced.tool;
    Finding {
        message: format!("the tool `{}` is defined but never registered", tool.name),
        paths: distinct(traced.ranges.iter().map(|it| &it.path).chain([&tool.path])),
        notes: vec!["other code may still call its functions directly".to_owned()],
        help: "register it, or delete its declaration and what only that uses".to_owned(),
        ..items::about_tool(Rule::UnregisteredTool, tool)
    }
}

/// Each tool counts once, whether it lacks a reason, is unused, or both.
fn tokens_to_save(tools: &[&Traced], unjustified: &[String], findings: &[Finding]) -> u64 {
    let is_unused =
        |it: &&Finding| it.rule == Rule::UnusedTool && it.confidence == Confidence::High;
    let unused = findings.iter().filter(is_unused).flat_map(|finding| &finding.tools);
    let names: FxHashSet<&String> = unused.chain(unjustified).collect();
    let dropped = tools.iter().filter(|traced| names.contains(&traced.tool.name));
    dropped.map(|traced| items::tokens_per_request(&traced.tool)).sum()
}
