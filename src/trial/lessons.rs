//! What trials have shown, with the evidence, for the next trial to read.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::decide::{Cause, Verdict};
use super::edit::Edit;
use super::report::{Finding, Report};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::runs::Estimate;

pub const FILE: &str = "lessons.json";
const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Lessons {
    /// The version of this format.
    pub schema: u32,
    pub lessons: Vec<Lesson>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Lesson {
    /// One sentence.
    pub lesson: String,
    /// One, or those of a combination.
    pub edits: Vec<Edit>,
    /// "adopt" or "reject".
    pub verdict: Verdict,
    /// The `harness` of the trial's report.
    pub harness: String,
    pub model: Option<String>,
    /// The names of the tasks that showed it.
    pub tasks: Vec<String>,
    /// In points.
    pub margin: f64,
    /// With the edits less without them, in points.
    pub pass_rate: Estimate,
    /// With the edits over without them.
    pub tokens_per_run: Option<Estimate>,
}

impl Lessons {
    pub fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self { schema: SCHEMA, lessons: Vec::new() });
        }
        let malformed =
            |cause| Error::cannot("read", path, format!("it is not a file of lessons: {cause}"));
        let json: Value = serde_json::from_str(&files::read_text(path)?).map_err(malformed)?;
        if let Some(schema) = json["schema"].as_u64().filter(|&schema| schema > SCHEMA.into()) {
            return Err(Error::from_newer_version(&path.display().to_string(), schema, SCHEMA));
        }
        serde_json::from_value(json).map_err(malformed)
    }

    /// Another model may do without what this one needs.
    pub fn rejects(&self, edit: &Edit, model: &str) -> bool {
        self.lessons.iter().any(|it| {
            it.verdict == Verdict::Reject
                && it.edits == std::slice::from_ref(edit)
                && it.model.as_deref().is_none_or(|it| it == model)
        })
    }

    /// A lesson of the same harness about the same edits is replaced.
    pub fn add_to(path: &Path, report: &Report) -> Result<()> {
        // Read anew, since another trial may have added its own meanwhile.
        let (mut all, new) = (Self::read(path)?, Self::of(report));
        let is_demoted = |old: &Lesson| {
            report.edits.iter().any(|it| it.cause == Cause::FailsTogether && it.edits == old.edits)
        };
        all.lessons.retain(|old| {
            old.harness != report.harness
                || !(is_demoted(old) || new.iter().any(|it| it.edits == old.edits))
        });
        if new.is_empty() && !path.exists() {
            return Ok(());
        }
        all.lessons.extend(new);
        let json =
            serde_json::to_string_pretty(&all).map_err(|it| Error::cannot("write", path, it))?;
        files::write_atomically(path, (json + "\n").as_bytes())
    }

    fn of(report: &Report) -> Vec<Lesson> {
        let lesson = |finding: &Finding| {
            let pass_rate = finding.pass_rate?;
            let costs_more = finding.tokens_per_run.is_some_and(|it| it.low > Some(1.0));
            // An edit that made no difference teaches nothing.
            let has_shown = match finding.cause {
                Cause::Holds | Cause::Helps | Cause::Loses => true,
                Cause::DoesNotHelp => pass_rate.high < Some(0.0),
                Cause::SavesNothing => costs_more,
                _ => false,
            };
            has_shown.then(|| Lesson {
                lesson: finding.summary(),
                edits: finding.edits.clone(),
                verdict: finding.verdict,
                harness: report.harness.clone(),
                model: report.model.clone(),
                tasks: finding.pairs.iter().map(|pair| pair.task.clone()).collect(),
                margin: report.margin,
                pass_rate,
                tokens_per_run: finding.tokens_per_run,
            })
        };
        report.edits.iter().chain(&report.combination).filter_map(lesson).collect()
    }
}
