//! `anatomy schema`

use std::process::ExitCode;

use schemars::schema_for;

use super::output;
use crate::audit::Audit;
use crate::audit::removal::Plan;
use crate::base::error::Result;
use crate::capture::Capture;
use crate::compare::{Manifest, Survey};
use crate::config::Config;
use crate::config::review::ReviewFile;
use crate::evolution::arrival::Arrivals;
use crate::evolution::history::History;
use crate::report::inspect;
use crate::report::survey::Ranking;
use crate::scan::Scan;
use crate::{capture, evolution, runs, trial};

/// Print the JSON Schema of one of anatomy's formats
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  anatomy schema scan
  anatomy schema config > anatomy.schema.json")]
pub struct Args {
    #[arg(value_enum, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// What `anatomy scan --format json` prints
    Scan,
    /// What `anatomy audit --format json` prints
    Audit,
    /// What `anatomy capture --format json` prints
    Capture,
    /// A survey's manifest
    Manifest,
    /// A report's survey.json
    Survey,
    /// What `anatomy history --first` prints as JSON
    Arrivals,
    /// anatomy.toml
    Config,
    /// A review that is kept outside the tree
    Review,
    /// What `anatomy trial --format json` prints
    Trial,
    /// What the editor of a trial replies
    Edits,
    /// The lessons of trials
    Lessons,
    /// One line of a trial's journal
    Journal,
    /// What `anatomy audit --plan` prints as JSON
    Plan,
    /// What `anatomy compare --capability` prints as JSON
    Ranking,
    /// What `anatomy diff --format json` prints
    Diff,
    /// What `anatomy diff` of two captures prints as JSON
    CaptureDiff,
    /// What `anatomy history --format json` prints
    History,
    /// What `anatomy inspect --format json` prints
    Inspect,
    /// What `anatomy runs --format json` prints
    Runs,
    /// What the editor of a trial is given
    Brief,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let schema = match args.format {
        Format::Scan => schema_for!(Scan),
        Format::Audit => schema_for!(Audit),
        Format::Capture => schema_for!(Capture),
        Format::Manifest => schema_for!(Manifest),
        Format::Review => schema_for!(ReviewFile),
        Format::Survey => schema_for!(Survey),
        Format::Arrivals => schema_for!(Arrivals),
        Format::Config => schema_for!(Config),
        Format::Trial => schema_for!(trial::Report),
        Format::Edits => schema_for!(trial::Proposal),
        Format::Lessons => schema_for!(trial::Lessons),
        Format::Journal => schema_for!(trial::Entry),
        Format::Plan => schema_for!(Plan),
        Format::Ranking => schema_for!(Ranking<'_>),
        Format::Diff => schema_for!(evolution::diff::Diff),
        Format::CaptureDiff => schema_for!(capture::diff::Diff),
        Format::History => schema_for!(History),
        Format::Inspect => schema_for!(inspect::Json<'_>),
        Format::Runs => schema_for!(runs::Report),
        Format::Brief => schema_for!(trial::Brief<'_>),
    };
    output::print(&output::json(&schema))?;
    Ok(ExitCode::SUCCESS)
}
