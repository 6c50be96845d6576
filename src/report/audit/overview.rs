//! The first screen: what a maintainer can do, a few lines for each kind of work.

use crate::audit::Audit;
use crate::audit::costs::{Cost, CostKind};
use crate::audit::finding::{Confidence, Finding, Rule, some_of};
use crate::audit::rule::Group;
use crate::base::number::{counted, grouped};

pub const MOST_ROWS: usize = 5;
const MOST_COPIES: usize = 3;
/// With no more missing than this, the line names them.
const MOST_MISSING: usize = 3;

pub struct Section {
    pub title: String,
    /// A figure, which may be empty, and what it is of.
    pub rows: Vec<(String, String)>,
    /// Where to go from here.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Delete,
    Merge,
    NeverUsed,
    Consider,
    MissingReason,
}

/// `None` for something broken, which is spelt out below the sections.
fn topic(finding: &Finding) -> Option<Topic> {
    use Rule::*;
    match finding.rule {
        UnjustifiedCapability | UnjustifiedTool | UnjustifiedCode => Some(Topic::MissingReason),
        NearDuplicate | CopiedBlock => Some(Topic::Merge),
        TwinSkill => Some(Topic::Merge),
        UnusedTool | UnregisteredTool | UnusedSkill | UnusedServer => Some(Topic::NeverUsed),
        CoveredByBash => Some(Topic::Consider),
        DanglingImport => None,
        rule if rule.group() == Group::Evidence => Some(Topic::Consider),
        rule if rule.group() == Group::Dead => Some(Topic::Delete),
        _ => None,
    }
}

pub fn covers(finding: &Finding) -> bool {
    topic(finding).is_some()
}

pub fn lacks_reason(finding: &Finding) -> bool {
    topic(finding) == Some(Topic::MissingReason)
}

pub fn sections(audit: &Audit) -> Vec<Section> {
    if let Some(settings) = &audit.settings {
        return super::settings::sections(audit, settings);
    }
    let of = |wanted| {
        let mut own: Vec<&Finding> =
            audit.findings.iter().filter(|it| topic(it) == Some(wanted)).collect();
        own.sort_by_key(|it| std::cmp::Reverse((it.confidence, it.cost())));
        own
    };
    let sections = [
        delete(&of(Topic::Delete)),
        costliest(audit),
        never_used(audit, &of(Topic::NeverUsed)),
        merge(&of(Topic::Merge)),
        consider(&of(Topic::Consider)),
    ];
    sections.into_iter().flatten().collect()
}

fn delete(findings: &[&Finding]) -> Option<Section> {
    let sure = &findings[..findings.partition_point(|it| it.confidence == Confidence::High)];
    let lines: u64 = sure.iter().map(|finding| finding.lines).sum();
    let rest =
        [(sure.len().saturating_sub(MOST_ROWS), "more"), (findings.len() - sure.len(), "in doubt")];
    let rest: Vec<_> = (rest.iter().filter(|(count, _)| *count > 0))
        .map(|(count, kind)| format!("{} {kind}", grouped(*count as u64)))
        .collect();
    (!findings.is_empty()).then(|| Section {
        title: match sure.len() {
            0 => "Delete today: nothing that is surely dead".to_owned(),
            _ => format!("Delete today: {}", counted(lines, "line")),
        },
        rows: sure.iter().take(MOST_ROWS).map(|it| (figure(it.lines), located(it))).collect(),
        hint: Some(match rest.is_empty() {
            true => "`--only dead` says how".to_owned(),
            false => format!("{}: `--only dead`", rest.join(" and ")),
        }),
    })
}

fn costliest(audit: &Audit) -> Option<Section> {
    let row = |cost: &Cost| {
        let (name, path, line) = (&cost.name, &cost.place.path, cost.place.line);
        let doubt = if cost.certain { "" } else { ", if it is offered" };
        let what = match cost.kind {
            CostKind::Tool => format!("the tool `{name}`{doubt} ({path}:{line})"),
            CostKind::Prompt if name.is_empty() => format!("the prompt `{path}`"),
            CostKind::Prompt => format!("the prompt `{name}` ({path}:{line})"),
        };
        let is_estimate = audit.capture.is_some() && cost.kind == CostKind::Prompt;
        (grouped(cost.tokens), if is_estimate { what + ", estimated" } else { what })
    };
    let (shown, rest) = audit.costs.split_at(audit.costs.len().min(MOST_ROWS));
    let tokens = counted(audit.summary.prompt_tokens?, "token");
    (!shown.is_empty()).then(|| Section {
        title: match &audit.capture {
            Some(_) => format!("Sent with every request: {tokens}, measured"),
            None => format!("Sent with every request: about {tokens}"),
        },
        rows: shown.iter().map(row).collect(),
        hint: (!rest.is_empty()).then(|| {
            let tokens = grouped(rest.iter().map(|cost| cost.tokens).sum::<u64>());
            format!("{tokens} in {} more: `anatomy inspect`", rest.len())
        }),
    })
}

fn never_used(audit: &Audit, findings: &[&Finding]) -> Option<Section> {
    let tokens: u64 = findings.iter().map(|finding| finding.tokens).sum();
    let tools = audit.costs.iter().filter(|cost| cost.kind == CostKind::Tool).count();
    let hint = match audit.summary.runs {
        _ if findings.len() > MOST_ROWS => Some(format!(
            "{} more: `--only unused-tool,unregistered-tool`",
            findings.len() - MOST_ROWS
        )),
        None if tools > 1 => Some("`--runs LOGS` finds the tools that no model calls".to_owned()),
        _ => None,
    };
    let title = match (findings.len() as u64, audit.summary.runs) {
        (0, Some(runs)) => format!("Never used: no tool, in {}", counted(runs, "run")),
        (0, None) => hint.as_ref().map(|_| "Never used: not known without logs".to_owned())?,
        (count, _) if tokens == 0 => format!("Never used: {}", counted(count, "tool")),
        (count, _) => {
            format!(
                "Never used: {}, {} a request",
                counted(count, "tool"),
                counted(tokens, "token")
            )
        }
    };
    let rows = findings.iter().take(MOST_ROWS).map(|it| (figure(it.tokens), located(it)));
    Some(Section { title, rows: rows.collect(), hint })
}

fn merge(findings: &[&Finding]) -> Option<Section> {
    let more = grouped(findings.len().saturating_sub(MOST_COPIES) as u64);
    let lead = if findings.len() > MOST_COPIES { format!("{more} more") } else { "where".into() };
    let lines: u64 = findings.iter().map(|finding| finding.lines).sum();
    (!findings.is_empty()).then(|| Section {
        title: format!("Merge: {} in copies", counted(lines, "line")),
        rows: findings.iter().take(MOST_COPIES).map(|it| (figure(it.lines), located(it))).collect(),
        hint: Some(format!("{lead}: `--only copied-block,near-duplicate`")),
    })
}

fn consider(findings: &[&Finding]) -> Option<Section> {
    let row = |finding: &&Finding| match finding.rule {
        Rule::CoveredByBash => {
            let tools = finding.tools.iter().map(|name| format!("`{name}`"));
            let tokens = counted(finding.tokens, "token");
            format!("{}, which take {tokens}: {}", finding.message, some_of(tools, MOST_ROWS))
        }
        _ => super::headline(finding),
    };
    let rules: Vec<&str> = [(Rule::CoveredByBash.name(), true), (Group::Evidence.name(), false)]
        .into_iter()
        .filter(|(_, wanted)| findings.iter().any(|it| (it.rule == Rule::CoveredByBash) == *wanted))
        .map(|(name, _)| name)
        .collect();
    (!findings.is_empty()).then(|| Section {
        title: "Consider".to_owned(),
        rows: findings.iter().map(|finding| (String::new(), row(finding))).collect(),
        hint: Some(format!("why: `--only {}`", rules.join(","))),
    })
}

/// "Reasons: 12 stated, 3 seen in use, 40 missing (...)."
pub fn reasons(audit: &Audit) -> Option<String> {
    let counts = &audit.summary.reasons;
    let graded =
        [(counts.stated, "stated"), (counts.seen, "seen in use"), (counts.tested, "tested")];
    let mut parts: Vec<String> = (graded.iter().filter(|(count, _)| *count > 0))
        .map(|(count, grade)| format!("{} {grade}", grouped(*count)))
        .collect();
    parts.extend((counts.pasted > 0).then(|| format!("{} of them pasted", grouped(counts.pasted))));
    let missing: Vec<&Finding> = audit.findings.iter().filter(|it| lacks_reason(it)).collect();
    let which = match missing.len() {
        count @ ..=MOST_MISSING if count as u64 == counts.missing => {
            some_of(missing.iter().map(|it| format!("`{}`", subject(it))), MOST_MISSING)
        }
        _ => "`--only unjustified` lists them".to_owned(),
    };
    let count = grouped(counts.missing);
    parts.extend((counts.missing > 0).then(|| format!("{count} missing ({which})")));
    (!parts.is_empty()).then(|| format!("Reasons: {}.", parts.join(", ")))
}

/// The tool, capability or path that a missing reason is for.
pub fn subject(finding: &Finding) -> &str {
    finding.subject().unwrap_or(&finding.id)
}

pub fn figure(number: u64) -> String {
    if number == 0 { String::new() } else { grouped(number) }
}

pub fn located(finding: &Finding) -> String {
    let (headline, place) = (super::headline(finding), &finding.place);
    match place.line {
        _ if headline.contains(&place.path) || headline.contains("/`") => headline,
        0 | 1 => format!("{headline} ({})", place.path),
        line => format!("{headline} ({}:{line})", place.path),
    }
}
