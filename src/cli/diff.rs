//! `anatomy diff`

use std::path::Path;
use std::process::ExitCode;

use super::analysing::{self, Options};
use super::destination::{Destination, Format, Formats};
use super::{EXIT_OVER_BUDGET, output};
use crate::analysis::Analyser;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::number::grouped;
use crate::cache::Cache;
use crate::capture::{self, Capture};
use crate::compare::Material;
use crate::config::budgets::Growth;
use crate::evolution::Pair;
use crate::evolution::diff::{Diff, Side};
use crate::report::{self, evolution as render};
use crate::scan::{Detail, Scan};
use crate::source::{Source, clone, git};

/// Show what a change did to each subsystem, the tools and the prompts
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  anatomy diff HEAD                               What is not yet committed
  anatomy diff v1.0 v2.0 --repo ./harness
  anatomy diff main...HEAD --format markdown      A branch, for its pull request
  anatomy diff last-year.json ./harness
  anatomy diff old.json new.json --max-growth 5%  Two captures, section by section")]
pub struct Args {
    /// A git revision, a folder, a saved scan or a capture; or both sides, as A..B or A...B
    old: String,
    /// The same [default: the work tree]
    new: Option<String>,
    /// The folder or git URL that revisions belong to [default: the repository around here]
    #[arg(long, value_name = "REPO")]
    repo: Option<String>,
    #[command(flatten)]
    destination: Destination<Args>,
    /// List every changed file, tool and prompt, not only the largest
    #[arg(long)]
    by_file: bool,
    /// For captures: exit 1 if the first request grew by more tokens than this, such as 200 or 5%
    #[arg(long, value_name = "TOKENS", value_parser = growth)]
    max_growth: Option<Growth>,
    #[command(flatten)]
    options: Options,
}

impl Formats for Args {
    const FORMATS: &[Format] = &[Format::Json, Format::Csv, Format::Markdown];
}

pub fn run(args: Args) -> Result<ExitCode> {
    let new = args.new.as_deref().unwrap_or_default();
    match (is_capture(&args.old), is_capture(new)) {
        (true, true) => return of_captures(&args, new),
        (false, false) if args.max_growth.is_none() => {}
        _ => {
            return Err(Error::new("a capture, or --max-growth, needs a capture on both sides")
                .with_help("save each with `anatomy capture -o FILE.json -- COMMAND`"));
        }
    }
    let Pair { old, new } = args.open_both()?;
    let source = [&new.1, &old.1].into_iter().find_map(|material| match material {
        Material::Source(source) => Some(source),
        Material::Saved(_) => None,
    });
    let analyser = match source {
        Some(source) => args.options.analyser(&source.root)?,
        None => Analyser::new(Cache::default()),
    };
    // A work tree goes first, since a revision can reuse what was parsed there.
    let new = side(new, &analyser)?;
    let old = side(old, &analyser)?;
    analysing::save_cache(&analyser);

    let diff = Diff::of(Pair { old: &old, new: &new });
    analysing::warn_of_gaps(&Vec::from_iter(old.analysis.iter().chain(&new.analysis)));
    if let Some(warning) = render::diff::mixed_rules(&diff) {
        output::warn(&warning);
    }
    let page = || render::diff::page(&diff, args.by_file);
    args.destination.emit(&match args.destination.format() {
        Format::Json => output::json(&diff),
        Format::Csv if args.by_file => render::csv::diff_by_file(&diff),
        Format::Csv => render::csv::diff_by_label(&diff),
        Format::Markdown => page().markdown(),
        _ => page().terminal(args.destination.width()),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn is_capture(name: &str) -> bool {
    let text = Path::new(name).is_file().then(|| files::read_text(name.as_ref()).ok()).flatten();
    text.and_then(|text| serde_json::from_str(&text).ok()).is_some_and(|json| Capture::is_in(&json))
}

fn growth(text: &str) -> Result<Growth, &'static str> {
    Growth::try_from(text.parse().map_or_else(|_| text.into(), toml::Value::Integer))
}

fn of_captures(args: &Args, new: &str) -> Result<ExitCode> {
    let load = |name: &str| Capture::load(name.as_ref(), None);
    let diff = capture::diff::Diff::of((&args.old, &load(&args.old)?), (new, &load(new)?));
    for condition in diff.confounders() {
        output::warn(&format!("the captures differ in {condition}, which can change what is sent"));
    }
    args.destination.emit(&match args.destination.format() {
        Format::Json => output::json(&diff),
        Format::Csv => report::capture::changes(&diff, |number| number.to_string()).csv(),
        Format::Markdown => report::capture::diff(&diff).markdown(),
        _ => report::capture::diff(&diff).terminal(args.destination.width()),
    })?;
    let grown = u64::from(diff.new.tokens.saturating_sub(diff.old.tokens));
    let allowed = args.max_growth.map(|growth| growth.allowed(diff.old.tokens.into()));
    let Some(allowed) = allowed.filter(|&allowed| grown > allowed) else {
        return Ok(ExitCode::SUCCESS);
    };
    let [grown, allowed] = [grown, allowed].map(grouped);
    output::warn(&format!(
        "the first request grew by {grown} tokens, over the budget of {allowed}"
    ));
    Ok(EXIT_OVER_BUDGET.into())
}

type Named = (String, Material);

fn side((name, material): Named, analyser: &Analyser) -> Result<Side<'_>> {
    let (scan, analysis) = match material {
        Material::Saved(scan) => (*scan, None),
        Material::Source(source) => {
            let analysis =
                analysing::with_progress(analyser, *source).map_err(|cause| cause.within(&name))?;
            (Scan::of(&analysis, Detail { files: true, dirs: false }), Some(analysis))
        }
    };
    if scan.all_code() == 0 && scan.inventory.settings.is_none() {
        output::warn(&format!("no code found in {name}"));
    }
    Ok(Side { name, scan, analysis })
}

impl Args {
    fn open_both(&self) -> Result<Pair<Named>> {
        let is_range = self.new.is_none() && !self.old.contains("../") && !is_place(&self.old);
        if let Some((from, to)) = self.old.split_once("..").filter(|_| is_range) {
            return self.open_range(from, to);
        }
        let old = self.open(&self.old)?;
        let new = match &self.new {
            Some(new) => self.open(new)?,
            None => {
                let source = Source::open(&self.repository()?, None)?;
                let name = if source.is_revision() { "HEAD" } else { "work tree" };
                (name.to_owned(), Material::Source(source.into()))
            }
        };
        Ok(Pair { old, new })
    }

    /// As in git, a third dot compares with the commit where the two parted.
    fn open_range(&self, from: &str, to: &str) -> Result<Pair<Named>> {
        let repository = self.repository()?;
        let since_parting = to.strip_prefix('.');
        let [from, to] = [from, since_parting.unwrap_or(to)]
            .map(|revision| if revision.is_empty() { "HEAD" } else { revision });
        let base = match since_parting {
            Some(_) => git::merge_base(&git::repository(&repository)?, from, to)?,
            None => from.to_owned(),
        };
        let open = |name: &str, revision| {
            Ok((
                name.to_owned(),
                Material::Source(Source::open(&repository, Some(revision))?.into()),
            ))
        };
        Ok(Pair { old: open(from, &base)?, new: open(to, to)? })
    }

    fn open(&self, name: &str) -> Result<Named> {
        let material = if is_place(name) {
            let repository = self.repository();
            if repository.is_ok_and(|repository| git::resolve(repository.as_ref(), name).is_ok()) {
                return Err(Error::new(format!("`{name}` is both a path and a revision"))
                    .with_help(format!(
                        "write ./{name} for the path, or {name}~0 for the revision"
                    )));
            }
            Material::open(name)?
        } else {
            let source = self.repository().and_then(|repo| Source::open(&repo, Some(name)));
            Material::Source(source.map(Box::new).map_err(|cause| {
                cause.within(&format!("`{name}` is not a folder, a file or a revision"))
            })?)
        };
        Ok((clone::without_credentials(name), material))
    }

    fn repository(&self) -> Result<String> {
        match &self.repo {
            Some(repository) => Ok(repository.clone()),
            None => Ok(git::repository_around_here()?.to_string_lossy().into_owned()),
        }
    }
}

fn is_place(name: &str) -> bool {
    Path::new(name).exists() || clone::is_url(name)
}
