//! `anatomy compare`

use std::collections::HashSet;
use std::path::Path;
use std::process::ExitCode;

use super::destination::{Destination, Format, Formats};
use super::output;
use super::{analysing, measuring, surveying};
use crate::analysis::Analyser;
use crate::base::error::{Error, Result};
use crate::cache::Cache;
use crate::compare::{self, Harness, Material, Survey};
use crate::config;
use crate::report::survey as render;
use crate::source::clone;

/// Put harnesses side by side, or one among those of the built-in survey
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  anatomy compare .                       Place this harness among all of the built-in survey
  anatomy compare . codex pi              Beside two of them, offline
  anatomy compare --capability compaction  Read the smallest real one, and the largest
  anatomy compare old.json ./new --format markdown
  anatomy compare . pi --runs pi=jobs/ -o compare.html")]
pub struct Args {
    /// Folders, git URLs, saved scans, or names from the built-in survey [default: all of those]
    #[arg(value_name = "HARNESS")]
    targets: Vec<String>,
    /// Rank the implementations of this capability by size, with links to their source
    #[arg(long, value_name = "ID", value_parser = surveying::capability)]
    capability: Option<String>,
    #[command(flatten)]
    destination: Destination<Args>,
    #[command(flatten)]
    options: surveying::Options,
}

impl Formats for Args {
    const FORMATS: &[Format] =
        &[Format::Markdown, Format::Csv, Format::Json, Format::Latex, Format::Html];
}

pub fn run(args: Args) -> Result<ExitCode> {
    let templates = args.options.templates()?;
    let mut analyser = Analyser::new(Cache::default());
    let mut harnesses: Vec<Harness> = Vec::new();
    for target in &args.targets {
        let harness = match built_in(target)? {
            Some(harness) => harness.clone(),
            None => measure(target, &args.options, &mut analyser)?,
        };
        harnesses.push(harness);
    }
    let is_among_all = harnesses.len() < 2;
    if is_among_all {
        harnesses.iter_mut().for_each(|harness| harness.is_focus = true);
        let chosen = args.targets.first().map(|target| built_in(target)).transpose()?.flatten();
        let others = Survey::embedded().harnesses.iter();
        harnesses
            .extend(others.filter(|other| chosen.is_none_or(|c| c.name != other.name)).cloned());
    }
    tell_apart(&mut harnesses);
    if is_among_all {
        compare::sort_by_size(&mut harnesses);
    }
    let names: Vec<&str> = harnesses.iter().map(|harness| harness.name.as_str()).collect();
    args.options.check_captures(&names)?;
    for (runs, harness) in args.options.read_runs(&names)?.into_iter().zip(&mut harnesses) {
        let capture = args.options.capture_of(&harness.name, None)?;
        *harness = Harness { runs, ..std::mem::take(harness) }.with_capture(capture.as_ref());
        measuring::warn_if_stale(harness.sent.as_ref().map(|sent| &sent.capture));
    }
    let survey = Survey::of(harnesses);
    surveying::warn_of_mixed_rules(&survey);
    let (width, has_colour) = (args.destination.width(), args.destination.has_colour());
    let ranking = args.capability.as_deref().map(|id| render::Ranking::of(&survey, id));
    let render = |name| render::render(&survey, ranking.as_ref(), &templates, name);
    args.destination.emit(&match (args.destination.format(), &ranking) {
        (Format::Markdown, _) => render("compare.md")?,
        (Format::Latex, _) => render("tables.tex")?,
        (Format::Html, _) => render(render::PAGE)?,
        (Format::Csv, Some(ranking)) => ranking.csv(),
        (Format::Csv, None) => render::csv(&survey),
        (Format::Json, Some(ranking)) => output::json(ranking),
        (Format::Json, None) => output::json(&survey),
        (_, Some(ranking)) => render::ranking_in_terminal(ranking, width),
        (_, None) => render::terminal(&survey, width, has_colour),
    })?;
    Ok(ExitCode::SUCCESS)
}

/// A path that exists wins over a name.
fn built_in(target: &str) -> Result<Option<&'static Harness>> {
    if Path::new(target).exists() || clone::is_url(target) {
        return Ok(None);
    }
    let survey = Survey::embedded();
    survey.harness(target).map(Some).ok_or_else(|| {
        let names = survey.harnesses.iter().map(|harness| harness.name.as_str());
        let guess = config::closest(target, names).map(|name| format!("did you mean `{name}`? "));
        Error::new(format!("`{target}` is not a folder, file, git URL or surveyed harness"))
            .with_help(guess.unwrap_or_default() + "`anatomy compare` lists the built-in survey")
    })
}

fn measure(target: &str, options: &surveying::Options, analyser: &mut Analyser) -> Result<Harness> {
    let material = Material::open(target)?;
    let (date, bar) = (material.date(), analysing::progress_bar("files"));
    let scan =
        options.scan(analyser, material, None, &|done, all| analysing::advance(&bar, done, all));
    bar.finish_and_clear();
    let scan = scan?;
    let url = clone::is_url(target).then(|| clone::without_credentials(target));
    let harness = Harness { url, date, ..Harness::named(&scan.name) }.with_scan(scan);
    surveying::warn_of_gaps(&harness);
    Ok(harness)
}

/// Numbers the later ones of harnesses that share a name, such as two versions of one.
fn tell_apart(harnesses: &mut [Harness]) {
    let mut taken = HashSet::new();
    for harness in harnesses {
        let mut numbered = (2..).map(|number| format!("{}-{number}", harness.name));
        if !taken.insert(harness.name.to_lowercase()) {
            let name = numbered.find(|name| taken.insert(name.to_lowercase()));
            harness.name = name.expect("the numbers do not run out");
            harness.title = match harness
                .version
                .as_ref()
                .or(harness.date.as_ref().filter(|_| harness.answer_key.is_some()))
            {
                Some(version) => format!("{} {version}", harness.title),
                None => harness.name.clone(),
            };
        }
    }
}
