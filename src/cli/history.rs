//! `anatomy history`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;

use super::analysing::{self, Options};
use super::destination::{Destination, Format, Formats};
use super::surveying::capability;
use super::{EXIT_ERROR, output};
use crate::analysis::Analyser;
use crate::base::error::{Error, Result};
use crate::base::number::counted;
use crate::evolution::arrival::Arrivals;
use crate::evolution::history::History;
use crate::evolution::sample::{self, Period, Plan, Revision, Step};
use crate::report::evolution as render;
use crate::report::templates::Templates;
use crate::scan::{Detail, Scan};
use crate::source::{Source, git};

/// Chart how each subsystem grew over a repository's history, or find when a capability arrived
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  anatomy history
  anatomy history ./harness --since 2025-07 -o growth.svg
  anatomy history --tags 'v*.0' --format csv
  anatomy history --by week --since 2026 --most 12
  anatomy history ../codex ../pi --first skills,hooks")]
pub struct Args {
    /// A clone, bare or not; several with --first [default: the repository around here]
    repo: Vec<String>,
    /// Find the commit that brought each of these capabilities, by bisection
    #[arg(long, value_name = "ID,...", value_delimiter = ',', value_parser = capability)]
    #[arg(conflicts_with_all = ["by", "tags", "most"])]
    first: Vec<String>,
    /// Measure the last commit of each month or week, or each tag [default: month]
    #[arg(long, value_enum, ignore_case = true)]
    by: Option<Step>,
    /// Measure the tags that match this glob
    #[arg(long, value_name = "GLOB")]
    tags: Option<String>,
    /// Start in this year, month or day, such as 2025-07
    #[arg(long, value_name = "DATE")]
    since: Option<Period>,
    /// End with this year, month or day
    #[arg(long, value_name = "DATE")]
    until: Option<Period>,
    /// Follow the history that leads to this revision [default: HEAD, or all tags]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Measure at most this many revisions, evenly spaced from the first to the last
    #[arg(long, value_name = "N", default_value_t = 24)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(2..))]
    most: usize,
    #[command(flatten)]
    destination: Destination<Args>,
    /// Prefer the templates in this folder to the built-in ones
    #[arg(long, value_name = "DIR")]
    templates: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Formats for Args {
    const FORMATS: &[Format] = &[Format::Json, Format::Csv, Format::Markdown, Format::Svg];
}

pub fn run(args: Args) -> Result<ExitCode> {
    let templates = Templates::new(args.templates.as_deref())?;
    let plan = args.plan()?;
    let mut repositories = match args.repo.as_slice() {
        [] => vec![git::repository_around_here()?],
        given => given.iter().map(|it| git::repository(it)).collect::<Result<_>>()?,
    };
    if !args.first.is_empty() {
        return find_arrivals(&args, &repositories, &templates);
    } else if repositories.len() > 1 {
        return Err(Error::new("growth is charted for one repository at a time")
            .with_help("name one, or add --first ID to find when each gained a capability"));
    }
    let repository = repositories.remove(0);
    let all = plan.revisions(&repository)?;
    let mut warnings = Vec::new();
    if sample::is_shallow(&repository) {
        warnings.push("The clone is shallow; git fetch --unshallow gets the rest.".to_owned());
    }
    if all.len() > args.most {
        let (most, all) = (args.most, all.len());
        warnings.push(format!("Measured {most} of {all} revisions; --most {all} measures all."));
    }
    let analyser = args.options.analyser(&repository)?;
    let scans = measure(&analyser, &repository, sample::thin(&all, args.most), &mut warnings);
    analysing::save_cache(&analyser);

    let history = History::of(plan.step, scans, warnings.clone());
    if history.is_none() || !matches!(args.destination.format(), Format::Table | Format::Markdown) {
        warnings.iter().for_each(|warning| output::warn(warning));
    }
    let history = history.ok_or_else(|| Error::new("no revision could be measured"))?;
    let width = args.destination.width();
    args.destination.emit(&match args.destination.format() {
        Format::Json => output::json(&history),
        Format::Csv => render::csv::history(&history),
        Format::Markdown => render::history::page(&history, usize::MAX).markdown(),
        Format::Svg => render::chart::svg(&history, &templates)?,
        _ => render::history::page(&history, width).terminal(width),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// A repository that cannot be read costs only its own rows.
fn find_arrivals(args: &Args, repositories: &[PathBuf], templates: &Templates) -> Result<ExitCode> {
    let mut wanted = args.first.clone();
    let mut seen = std::collections::BTreeSet::new();
    wanted.retain(|id| seen.insert(id.clone()));
    let (mut arrivals, plan) = (Arrivals::of(wanted), args.plan()?);
    let bar = analysing::progress_bar("repositories");
    for (done, repository) in repositories.iter().enumerate() {
        let analyser = args.options.analyser(repository)?;
        let progress = || analysing::advance(&bar, done, repositories.len());
        let searched = arrivals.search(&analyser, repository, &plan, &progress);
        analysing::save_cache(&analyser);
        if let Err(cause) = searched {
            if repositories.len() == 1 {
                bar.finish_and_clear();
                return Err(cause);
            }
            arrivals.warnings.push(format!("{} is left out: {cause}", repository.display()));
        }
    }
    bar.finish_and_clear();
    if !matches!(args.destination.format(), Format::Table | Format::Markdown) {
        arrivals.warnings.iter().for_each(|warning| output::warn(warning));
    }
    args.destination.emit(&match args.destination.format() {
        Format::Json => output::json(&arrivals),
        Format::Csv => render::arrivals::csv(&arrivals),
        Format::Markdown => render::arrivals::page(&arrivals).markdown(),
        Format::Svg => render::arrivals::chart(&arrivals).svg(templates)?,
        _ => render::arrivals::page(&arrivals).terminal(args.destination.width()),
    })?;
    let is_whole = arrivals.repositories.len() == repositories.len();
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::from(EXIT_ERROR) })
}

impl Args {
    fn plan(&self) -> Result<Plan<'_>> {
        let step = match (self.by, &self.tags) {
            (None | Some(Step::Tag), Some(_)) => Step::Tag,
            (Some(_), Some(_)) => return Err(Error::new("--tags goes only with --by tag")),
            (by, None) => by.unwrap_or(Step::Month),
        };
        Ok(Plan {
            step,
            tip: self.rev.as_deref(),
            tags: self.tags.as_deref(),
            since: self.since.as_ref(),
            until: self.until.as_ref(),
        })
    }
}

/// Nobody can mend an old revision, so one that fails costs only its own point.
fn measure(
    analyser: &Analyser,
    repository: &Path,
    revisions: Vec<Revision>,
    warnings: &mut Vec<String>,
) -> Vec<(Revision, Scan)> {
    let (bar, total) = (analysing::progress_bar("revisions"), revisions.len());
    let (mut scans, mut unmatched) = (Vec::new(), analyser.exclude.clone());
    for (done, revision) in revisions.into_iter().enumerate() {
        let analysis = Source::revision(repository, &revision.commit).and_then(|source| {
            analyser.analyse(source, &|_, _| analysing::advance(&bar, done, total))
        });
        for entry in analysis.iter().flat_map(|analysis| &analysis.source.entries) {
            unmatched.retain(|pattern| !pattern.matches(&entry.path));
        }
        let name = &revision.name;
        match analysis.map(|analysis| Scan::of(&analysis, Detail::default())) {
            Ok(scan) => {
                if scan.unread_files() > 0 {
                    let files = counted(scan.unread_files(), "file");
                    warnings.push(format!("{name} lacks {files} that could not be read."));
                }
                scans.push((revision, scan));
            }
            Err(cause) => warnings.push(format!("{name} is left out: {cause}")),
        }
    }
    bar.finish_and_clear();
    warnings.extend(unmatched.iter().map(|it| format!("--exclude {} matches nothing.", it.text)));
    scans
}
