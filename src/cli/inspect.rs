//! `anatomy inspect`

use std::process::ExitCode;

use super::analysing::Target;
use super::destination::{Destination, Format, Formats};
use super::{measuring, output};
use crate::base::error::Result;
use crate::report::inspect;
use crate::scan::{Detail, Scan};

/// Find a harness's loop, tools, prompts and capabilities, each with its path and line
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  anatomy inspect
  anatomy inspect https://github.com/SWE-agent/mini-swe-agent --rev v2.4.5
  anatomy inspect ./harness -o harness.md
  anatomy inspect ./harness --format json | jq '.tools[].name'")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    destination: Destination<Args>,
    #[command(flatten)]
    measuring: measuring::Options,
}

impl Formats for Args {
    const FORMATS: &[Format] = &[Format::Json, Format::Markdown];
}

pub fn run(args: Args) -> Result<ExitCode> {
    let capture = args.measuring.read()?;
    let (scan, mut warnings) = args.target.analyse(|analysis| {
        let scan = Scan::with_capture(analysis, Detail::default(), capture.as_ref())?;
        let blind_spot = analysis.blind_spot().filter(|_| scan.inventory.settings.is_none());
        Ok((scan, Vec::from_iter(blind_spot)))
    })?;
    if scan.all_code() == 0 && scan.inventory.settings.is_none() {
        warnings.push(format!("no code found in {}", args.target.target));
    }
    warnings.iter().for_each(|warning| output::warn(warning));
    measuring::warn_if_stale(scan.inventory.capture.as_ref());
    args.destination.emit(&match args.destination.format() {
        Format::Json => output::json(&inspect::Json::of(&scan, &warnings)),
        Format::Markdown => inspect::document(&scan).markdown(),
        _ => inspect::document(&scan).terminal(args.destination.width()),
    })?;
    Ok(ExitCode::SUCCESS)
}
