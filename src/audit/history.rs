//! Earlier revisions of the audited tree, for `--since` and for budgets.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::budgets::{Amounts, Before, Budget};
use super::examination::{Examination, RuleInput};
use super::finding::Finding;
use super::moves::Moves;
use super::usage::Calls;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::escape;
use crate::base::number::counted;
use crate::capture::Saved;
use crate::config::budgets::{Measure, Unit};
use crate::config::{Config, FILE_NAME};
use crate::inventory::tools::{self, Tool};
use crate::inventory::{Captured, Inventory};
use crate::source::{Source, git};
use crate::syntax::language::Language;

const HEAD: &str = "HEAD";
const SHORT_COMMIT: usize = 7;

pub struct History<'a> {
    /// The path or URL that `now` came from.
    target: &'a str,
    now: &'a Analysis<'a>,
    tools: Vec<Tool>,
    configured: OnceCell<Option<Revision<'a>>>,
}

pub struct Revision<'a> {
    name: String,
    pub analysis: Analysis<'a>,
    pub examination: Examination,
    pub moves: Moves,
}

impl<'a> History<'a> {
    pub fn new(target: &'a str, now: &'a Analysis<'a>, inventory: &Inventory) -> Self {
        Self { target, now, tools: inventory.tools.clone(), configured: OnceCell::new() }
    }

    /// A revision with its own reasons, but today's `exclude` and `[labels]`: like against like.
    pub fn at(&self, name: &str, calls: Option<&Calls>) -> Result<Revision<'a>> {
        let source = Source::open(self.target, Some(name)).map_err(|error| match error.help() {
            Some(_) => error,
            None => error
                .with_help("comparing needs git history; a shallow clone may lack the revision"),
        })?;
        // The change that mends a broken anatomy.toml must be able to pass.
        let config = source.settings_text(FILE_NAME)?.and_then(|text| Config::parse(&text).ok());
        let config = config.unwrap_or_default().counting_like(&self.now.config);
        let analysis = self.now.analyser.analyse_with(source, config, &|_, _| {})?;
        let capture = Saved::given_or_named(None, &analysis).ok().flatten();
        let examination = Examination::of(
            &analysis,
            RuleInput::of(&analysis, capture.as_ref()),
            calls,
            &Moves::default(),
        );
        self.require_whole(name, &analysis.source)?;
        let moves =
            Moves::between((&analysis, &examination.estimate().tools), (self.now, &self.tools));
        Ok(Revision { name: name.to_owned(), moves, analysis, examination })
    }

    /// The tree that today's reasons and budgets were written for: the last commit that changed
    /// anatomy.toml, or else the latest. `None` without git.
    pub fn configured(&self) -> Option<&Revision<'a>> {
        self.configured.get_or_init(|| self.named(&self.last_change(FILE_NAME)?)).as_ref()
    }

    /// The tree that a capture was made of: its commit, or else the last that changed its file.
    fn captured(&self, capture: &Captured) -> Option<Revision<'a>> {
        let commit =
            capture.commit.as_ref().and_then(|it| git::resolve(&self.now.source.root, it).ok());
        let is_named =
            self.now.config.capture.as_ref().is_some_and(|it| it.ends_with(&capture.file));
        self.named(&commit.or_else(|| self.last_change(&capture.file).filter(|_| is_named))?)
    }

    /// `HEAD`, if it has a source file that the work tree lacks.
    pub fn before_deletion(&self) -> Option<Revision<'a>> {
        let source = &self.now.source;
        // All files of a revision have an object.
        source.commit.as_ref().filter(|_| source.entries.iter().any(|it| it.object.is_none()))?;
        let listing = git::run(&source.root, &["ls-tree", "-r", "-z", "--name-only", HEAD]).ok()?;
        let is_deleted = |path: &str| {
            source.entry(path).is_none()
                && Language::of_path(path).is_some_and(|language| language.grammar().is_some())
                && !source.root.join(path).exists()
                && git::run(&source.root, &["cat-file", "-e", &format!("{HEAD}:{path}")]).is_ok()
        };
        let has_deletion = String::from_utf8_lossy(&listing).split('\0').any(is_deleted);
        has_deletion.then(|| self.at(HEAD, None).ok())?
    }

    /// The latest commit where none has changed the file.
    fn last_change(&self, path: &str) -> Option<String> {
        let root = &self.now.source.root;
        let latest = self.now.source.commit.clone().or_else(|| git::resolve(root, HEAD).ok())?;
        let last = git::run(root, &["rev-list", "-n", "1", &latest, "--", path]).ok()?;
        Some(if last.is_empty() { latest } else { String::from_utf8_lossy(&last).trim().into() })
    }

    fn named(&self, commit: &str) -> Option<Revision<'a>> {
        let is_head = git::resolve(&self.now.source.root, HEAD).is_ok_and(|head| head == commit);
        let name = if is_head { HEAD } else { &commit[..SHORT_COMMIT] };
        Some(Revision { name: name.to_owned(), ..self.at(commit, None).ok()? })
    }

    /// What a partial clone lacks of a revision would pass for new. A file that is missing on both
    /// sides misleads no comparison.
    fn require_whole(&self, name: &str, then: &Source) -> Result<()> {
        let missing_now =
            BTreeSet::from_iter(self.now.source.lapses().into_iter().map(|it| it.path));
        let mut missing = then.lapses();
        missing.retain(|it| then.entry(&it.path).is_some() && !missing_now.contains(&it.path));
        let Some(first) = missing.first() else { return Ok(()) };
        let (files, path) = (counted(missing.len() as u64, "file"), escape::terminal(&first.path));
        let lack = format!("the clone lacks {files} of it, such as {path}");
        Err(Error::new(format!("cannot compare with `{name}`: {lack}"))
            .with_help(git::how_to_complete(then.commit.as_deref().unwrap_or(name))))
    }

    /// Before a repository's first commit, as a commit hook meets it, everything is new.
    pub fn is_unborn(&self, name: &str) -> bool {
        let commits = || git::run(&self.now.source.root, &["rev-list", "-n", "1", "--all"]);
        name == HEAD && commits().is_ok_and(|commits| commits.is_empty())
    }

    /// With `since`, a budget that was broken then is left out unless its measure has grown.
    pub fn broken_budgets(
        &self,
        examination: &Examination,
        since: Option<&Revision<'a>>,
        switched_on: &[String],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Finding>> {
        let config = &self.now.config;
        let budget = |(key, limit): (toml::Spanned<Measure>, _)| {
            let (measure, line) = (*key.get_ref(), config.line_of(&key));
            let now = Amounts::examined(measure, self.now, examination);
            // A capture knows nothing of what was added after it.
            let capture = examination.inventory.capture.as_ref().filter(|_| now.measured.is_some());
            let then = capture.and_then(|capture| self.captured(capture));
            let then = then.map(|revision| revision.before(measure).amounts.estimated());
            let uncaptured = then.map_or(0, |then| now.estimated().saturating_sub(then));
            Budget { measure, limit, line, analysis: self.now, now, uncaptured }
        };
        let budgets: Vec<Budget> = config.budgets.all().into_iter().map(budget).collect();
        let has_growth = budgets.iter().any(|budget| budget.limit.growth.is_some());
        let is_over = budgets.iter().any(Budget::is_over_max);
        let pinned = config.budgets.since.as_deref().filter(|_| has_growth || is_over);
        let pinned = pinned.map(|name| self.at(name, None)).transpose()?;
        let start = pinned.as_ref().or(since);
        if has_growth && start.is_none() {
            warnings.push(
                "growth budgets were not checked: pass --since, or set `since` under [budgets]"
                    .into(),
            );
        }

        let mut findings = Vec::new();
        for budget in &budgets {
            if since.is_some_and(|since| since.had_as_much(budget)) {
                findings.extend(budget.over_by_switching(switched_on));
                continue;
            }
            if budget.is_over_max() {
                let named = since.or(start);
                // Labels drift over many changes, each of which has passed.
                let needs_more = named.is_none() || budget.measure.unit() == Unit::Line;
                let earlier =
                    named.into_iter().chain(needs_more.then(|| self.configured()).flatten());
                let earlier: Vec<Before> = earlier.map(|it| it.before(budget.measure)).collect();
                findings.extend(budget.over_max(&earlier, warnings));
            }
            findings.extend(start.and_then(|it| budget.over_growth(&it.before(budget.measure))));
        }
        Ok(findings)
    }
}

impl Revision<'_> {
    /// The tools that have been switched on since. A move switches on none.
    pub fn switched_on(&self, now: &Analysis<'_>) -> Vec<String> {
        let moves = &self.moves;
        let (file, tool) = (|it: &str| moves.file(it).into(), |it: &str| moves.tool(it).into());
        let mut names = tools::switched_on((&self.analysis, now), &file, &tool);
        names.retain(|_| !moves.are_all(&self.analysis, now));
        names
    }

    /// Whether it had the same budget, and was no smaller but for labels.
    fn had_as_much(&self, budget: &Budget) -> bool {
        let is_same = |(key, limit): &(toml::Spanned<Measure>, _)| {
            (*key.get_ref(), *limit) == (budget.measure, budget.limit)
        };
        let before = self.before(budget.measure);
        let growth = budget.now.more_than(&before.amounts);
        let was_over = budget.limit.max.is_some_and(|max| before.amounts.total() > max);
        self.analysis.config.budgets.all().iter().any(is_same)
            && (growth == 0 || (was_over && growth <= budget.relabelled(&before)))
    }

    fn before(&self, measure: Measure) -> Before<'_> {
        let amounts = Amounts::examined(measure, &self.analysis, &self.examination);
        Before { revision: &self.name, amounts, analysis: &self.analysis, moves: &self.moves }
    }
}
