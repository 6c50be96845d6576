//! What all commands that read a harness share: their flags, progress and warnings.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::output;
use crate::analysis::{Analyser, Analysis};
use crate::base::error::Result;
use crate::base::escape;
use crate::cache::Cache;
use crate::classify::model::Model;
use crate::config::pattern::{self, PatternSet};
use crate::config::review::Review;
use crate::config::{FILE_NAME, Pattern};
use crate::review;
use crate::source::Source;
use crate::syntax::Rules;

/// Each hint reads every path, and no more warnings than this are shown.
const MOST_HINTS: usize = 10;
/// Quicker work is over before a bar could be read.
const PROGRESS_AFTER: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Target {
    /// A folder, a file, or a git URL
    #[arg(default_value = ".")]
    pub target: String,
    /// Read this git revision, and leave the work tree alone
    #[arg(long, value_name = "REV")]
    pub rev: Option<String>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    /// Leave out paths, written as in .gitignore (repeatable)
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Pattern>,
    /// Add your own tree-sitter queries, from DIR/LANGUAGE/*.scm
    #[arg(long, value_name = "DIR")]
    queries: Option<PathBuf>,
    /// Take labels and facts from a review that is kept outside the tree
    #[arg(long, value_name = "FILE")]
    pub review: Option<PathBuf>,
    /// Neither read nor write the cache of parsed files
    #[arg(long)]
    no_cache: bool,
}

impl Target {
    pub fn analyse<T>(&self, report: impl FnOnce(&Analysis<'_>) -> Result<T>) -> Result<T> {
        // Reading the weights takes as long as listing the files, and each keeps one core busy.
        std::thread::spawn(Model::embedded);
        self.options.analyse(Source::open(&self.target, self.rev.as_deref())?, report)
    }
}

impl Options {
    pub fn analyser(&self, root: &Path) -> Result<Analyser> {
        let cache = if self.no_cache { Cache::default() } else { Cache::for_root(root) };
        Ok(Analyser {
            rules: self
                .queries
                .as_deref()
                .map_or_else(|| Ok(Rules::embedded()), Rules::with_folder)?,
            cache,
            exclude: self.exclude.clone(),
            review: self.review.as_deref().map(Review::read).transpose()?,
            model: None,
        })
    }

    /// Analyses `source` for `report`, and keeps what both computed in the cache.
    pub fn analyse<T>(
        &self,
        source: Source,
        report: impl FnOnce(&Analysis<'_>) -> Result<T>,
    ) -> Result<T> {
        let analyser = self.analyser(&source.root)?;
        let analysis = with_progress(&analyser, source)?;
        let reported = report(&analysis);
        warn_of_gaps(&[&analysis]);
        warn_of_unmatched_settings(&analysis);
        save_cache(&analyser);
        // The command is about to end, and freeing a large tree takes a tenth of a warm scan.
        std::mem::forget(analysis.files);
        reported
    }
}

pub fn with_progress(analyser: &Analyser, source: Source) -> Result<Analysis<'_>> {
    let bar = progress_bar("files");
    let analysis = analyser.analyse(source, &|done, total| advance(&bar, done, total));
    bar.finish_and_clear();
    analysis
}

pub fn save_cache(analyser: &Analyser) {
    if let Err(cause) = analyser.cache.save() {
        output::warn(&format!("the cache was not saved: {cause}"));
    }
}

/// Hidden until [`advance`] finds that the work is long, and always off a terminal.
pub fn progress_bar(noun: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(&format!("{{bar:30}} {{human_pos}}/{{human_len}} {noun}"));
    ProgressBar::hidden().with_style(style.expect("the template is valid"))
}

pub fn advance(bar: &ProgressBar, done: usize, total: usize) {
    if bar.length().is_none() && bar.elapsed() > PROGRESS_AFTER {
        bar.set_length(total as u64);
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    bar.set_position(done as u64);
}

/// Says what was not read and what had no effect, once the work on states of one tree is done.
pub fn warn_of_gaps(oldest_first: &[&Analysis<'_>]) {
    let mut warnings = Vec::new();
    for analysis in oldest_first {
        let unread = analysis.skipped.iter().filter(|skipped| skipped.warning).cloned();
        let unread: BTreeSet<_> = unread.chain(analysis.source.lapses()).collect();
        warnings.extend(
            unread.iter().map(|it| format!("{}: {}", escape::terminal(&it.path), it.reason)),
        );
    }
    output::warn_of_many(&warnings, "`anatomy scan --format json`");
    if let Some(newest) = oldest_first.last() {
        let sources = Vec::from_iter(oldest_first.iter().map(|analysis| &analysis.source));
        warn_of_unmatched("--exclude", &newest.analyser.exclude, &sources);
    }
}

pub fn warn_of_unmatched_settings(analysis: &Analysis<'_>) {
    let (config, sources) = (&analysis.config, [&analysis.source]);
    warn_of_unmatched(&format!("`exclude` of {FILE_NAME}"), &config.exclude, &sources);
    warn_of_unmatched(&format!("[labels] of {FILE_NAME}"), config.labels.keys(), &sources);
    if !analysis.source.is_one_file {
        output::warn_of_many(&review::warnings(analysis), "`anatomy review`");
    }
}

fn warn_of_unmatched<'a>(
    place: &str,
    patterns: impl IntoIterator<Item = &'a Pattern>,
    sources: &[&Source],
) {
    let patterns = Vec::from_iter(patterns);
    let Some(newest) = sources.last().filter(|it| !it.is_one_file && !patterns.is_empty()) else {
        return;
    };
    // A skipped path may be a folder, which a pattern that ends with `/` has to meet as one.
    let skipped = sources.iter().flat_map(|source| &source.skipped);
    let folders = Vec::from_iter(skipped.map(|skipped| format!("{}/*", skipped.path)));
    let files = sources.iter().flat_map(|source| &source.entries).map(|entry| entry.path.as_str());
    let paths = Vec::from_iter(files.chain(folders.iter().map(String::as_str)));
    let set = PatternSet::of(patterns);
    let unmatched = set.unmatched(&paths, &newest.root);
    for pattern in unmatched.iter().take(MOST_HINTS) {
        let meant = pattern::likely_meant(pattern, &paths);
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        let (text, name) = (&pattern.text, &newest.name);
        output::warn(&escape::terminal(&format!(
            "`{text}` in {place} matches nothing in {name}{hint}"
        )));
    }
    if unmatched.len() > MOST_HINTS {
        output::warn(&format!("{} patterns in {place} match nothing", unmatched.len()));
    }
}
