//! The rules for a harness that is only settings. The project's code is none of their business.

use std::collections::{BTreeMap, BTreeSet};

use super::Summary;
use super::budgets::Amounts;
use super::examination::Examination;
use super::finding::{Confidence, Finding, Rule, SourceLine, Usage, distinct, some_of};
use super::moves::Moves;
use super::standing::Acceptance;
use super::usage::FEWEST_RUNS;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::number::{counted, grouped};
use crate::config::budgets::Measure;
use crate::inventory::Inventory;
use crate::runs::Run;
use crate::settings::references::{self, Broken};
use crate::settings::scripts::{self, Unused};
use crate::settings::twins::{self, Twins};
use crate::settings::{Files, Kind, Load, Part, Settings};

const MOST_NAMED: usize = 3;

/// `runs` are those of [`own_runs`].
pub fn examine(
    analysis: &Analysis<'_>,
    inventory: Inventory,
    runs: &[&Run],
    moves: &Moves,
) -> Examination {
    let nothing = Settings::default();
    let (settings, files) = (inventory.settings.as_ref().unwrap_or(&nothing), Files::of(analysis));
    let mut found = Vec::from_iter(references::broken(settings, &files).into_iter().map(broken));
    found.extend(scripts::unused(settings, &files).into_iter().map(|it| script(it, analysis)));
    for load in &settings.agents {
        found.extend(twins::of(load, &files).into_iter().map(twin));
    }
    for load in &settings.agents {
        found.extend(load.parts.iter().filter_map(|part| unused(part, load, settings, runs)));
    }
    // Two agents can load the same file.
    let (mut ids, mut acceptance) = (BTreeSet::new(), Acceptance::new(&analysis.config, moves));
    found.retain(|finding| ids.insert(finding.id.clone()));
    let mut findings = Vec::from_iter(found.into_iter().filter_map(|it| acceptance.sift(it)));
    findings.extend(acceptance.stale(&findings, &analysis.source, !runs.is_empty()));

    let sure = findings.iter().filter(|it| it.confidence == Confidence::High && it.tokens > 0);
    let wasted = BTreeSet::from_iter(sure.map(|it| (&it.place.path, it.place.line)));
    let costliest = settings.agents.iter().take(1).flat_map(|load| &load.parts);
    let wasted = costliest.filter(|part| wasted.contains(&(&part.path, part.line)));
    let summary = Summary {
        prompt_tokens: Some(settings.prompt_tokens),
        tokens_to_save: wasted.filter_map(|part| part.always_tokens).sum(),
        all_prompt_tokens: Some(
            Amounts::of(Measure::AllPromptTokens, analysis, &inventory).total(),
        ),
        accepted_findings: acceptance.accepted,
        runs: (!runs.is_empty()).then_some(runs.len() as u64),
        ..Summary::default()
    };
    Examination { inventory, findings, summary, ..Examination::default() }
}

/// Logs of another agent would make everything look unused, so they are left out.
pub fn own_runs<'a>(
    settings: &Settings,
    runs: &'a [Run],
    warnings: &mut Vec<String>,
) -> Result<Vec<&'a Run>> {
    let is_known = |run: &&Run| run.tool_calls.is_some() && run.model_calls != Some(0);
    let is_own = |run: &&Run| settings.agents.iter().any(|load| wrote(load, run));
    let own = Vec::from_iter(runs.iter().filter(is_known).filter(is_own));
    let agents = Vec::from_iter(settings.agents.iter().map(|it| it.agent.as_str())).join(" or ");
    if own.is_empty() {
        return Err(Error::new(format!(
            "the logs have no run of {agents}, which these settings are for"
        ))
        .with_help("`anatomy runs` lists the harnesses in logs"));
    }
    if own.len() < runs.len() {
        let left_out = counted((runs.len() - own.len()) as u64, "run");
        warnings.push(format!("left out {left_out} with no record of what {agents} called"));
    }
    Ok(own)
}

fn wrote(load: &Load, run: &Run) -> bool {
    run.harness.as_deref().is_some_and(|harness| load.wrote(harness))
}

fn broken(reference: Broken) -> Finding {
    let Broken { path, line, target, verb, .. } = &reference;
    let mut finding = Finding {
        message: format!("{path} {verb} `{target}`, which does not exist"),
        help: match &reference.moved_to {
            Some(moved_to) => format!("did you mean `{moved_to}`? If not, delete the reference"),
            None => "mend the path, or delete the reference".to_owned(),
        },
        ..Finding::new(
            Rule::BrokenReference,
            &format!("{path}:{target}"),
            SourceLine::new(path, *line),
        )
    };
    if *verb == "imports" && reference.moved_to.is_some() {
        finding.notes.push("an import is read from the folder of the file that has it".to_owned());
    }
    if !reference.is_sure {
        finding.doubt("it may be an example, or a file that is made later or kept elsewhere");
    }
    finding
}

fn script(script: Unused, analysis: &Analysis<'_>) -> Finding {
    let path = &script.path;
    let mut finding = Finding {
        message: match script.is_hook {
            true => format!("no setting runs the hook script `{path}`"),
            false => format!("nothing uses the script `{path}`"),
        },
        lines: analysis.file(path).map_or(0, |file| file.facts.lines.code.into()),
        help: format!(
            "{}, or delete it",
            if script.is_hook { "set it up" } else { "say when to run it" }
        ),
        ..Finding::new(Rule::UnusedScript, path, SourceLine::new(path, 1))
    };
    if !script.named_in.is_empty() {
        finding.notes.push(format!("it is named in {}", some_of(script.named_in, MOST_NAMED)));
    }
    script.doubt.into_iter().for_each(|doubt| finding.doubt(doubt));
    finding
}

fn about(rule: Rule, subject: &str, part: &Part) -> Finding {
    Finding {
        tokens: part.always_tokens.unwrap_or(0),
        tools: vec![part.name.clone()],
        ..Finding::new(rule, subject, SourceLine::new(&part.path, part.line))
    }
}

fn twin(Twins { kept, copy, alike_in, percent, differ_in_model }: Twins<'_>) -> Finding {
    let named = |part: &Part| format!("the {} `{}`", part.kind.noun(), part.name);
    let mut finding = Finding {
        message: format!("{} is a twin of {}", named(copy), named(kept)),
        paths: distinct([&kept.path, &copy.path]),
        notes: vec![format!("{percent}% of its {alike_in} is shared with {}", kept.path)],
        help: "keep one of them".to_owned(),
        ..about(Rule::TwinSkill, &copy.path, copy)
    };
    if alike_in == "description" {
        finding.doubt("their texts differ, but a model chooses by the description");
    }
    if differ_in_model {
        finding.doubt("they ask for different models");
    }
    finding
}

fn unused(part: &Part, load: &Load, settings: &Settings, runs: &[&Run]) -> Option<Finding> {
    let is_server = part.kind == Kind::McpServer;
    // A file that two agents load is in use if either uses it.
    let loaders =
        settings.agents.iter().filter(|it| it.parts.iter().any(|it| it.path == part.path));
    let loaders = Vec::from_iter(loaders);
    let runs = Vec::from_iter(runs.iter().filter(|run| loaders.iter().any(|it| wrote(it, run))));
    let is_costly = is_server || (part.kind.is_listed() && part.always_tokens > Some(0));
    if !is_costly
        || !runs.iter().any(|run| wrote(load, run))
        || runs.iter().any(|run| uses(run, part))
    {
        return None;
    }
    let count = runs.len() as u64;
    let calls = runs.iter().filter_map(|run| run.model_calls).sum::<u64>();
    let carried_tokens = part.always_tokens.map(|tokens| tokens * calls);
    let (rule, subject, help) = match is_server {
        true => (Rule::UnusedServer, &part.name, "remove it, or switch it on where it is needed"),
        false => (Rule::UnusedSkill, &part.path, "delete it, or hide it from the model"),
    };
    let mut finding = Finding {
        message: format!(
            "the {} `{}` was never used in {}",
            part.kind.noun(),
            part.name,
            counted(count, "run")
        ),
        usage: Some(Usage { runs: count, runs_that_called: 0, calls: 0, carried_tokens }),
        help: help.to_owned(),
        ..about(rule, subject, part)
    };
    finding.notes.push(match carried_tokens {
        Some(tokens) => format!(
            "carrying it through {} took about {} prompt tokens",
            counted(calls, "model call"),
            grouped(tokens)
        ),
        None => "with `--capture`, the audit also says what it costs".to_owned(),
    });
    if count < FEWEST_RUNS {
        finding.doubt(format!("fewer than {FEWEST_RUNS} runs can miss one that is needed"));
    }
    Some(finding)
}

fn uses(run: &Run, part: &Part) -> bool {
    if part.kind != Kind::McpServer {
        let folder = crate::base::paths::file_name(crate::base::paths::folder(&part.path));
        // A plugin's skill is `PLUGIN:NAME`.
        let is_it = |used: &String| {
            [&part.name, folder]
                .iter()
                .any(|name| used == name || used.ends_with(&format!(":{name}")))
        };
        return run.extensions.iter().any(is_it);
    }
    // Agents spell a server's tool `mcp__my-server__get`, `mcp_my_server_get` or `my-server_get`.
    let plain = |name: &str| {
        format!("_{}_", name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "_"))
    };
    let (server, mut called) =
        (plain(&part.name), run.tool_calls.iter().flat_map(BTreeMap::keys).chain(&run.extensions));
    called.any(|tool| plain(tool).contains(&server))
}
