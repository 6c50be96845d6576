//! Whether a reason holds, and the findings about reasons themselves.

use toml::Spanned;

use super::finding::{Finding, Rule, SourceLine};
use super::moves::Moves;
use crate::config::reasons::{CAPABILITIES, CODE, Day, FINDINGS, Reason, TOOLS};
use crate::config::{self, Config, FILE_NAME};
use crate::source::Source;

const NEED_LOGS: [Rule; 3] = [Rule::UnusedTool, Rule::UnusedSkill, Rule::UnusedServer];

/// One line of a table under `[reasons]`.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub table: &'static str,
    pub key: &'a str,
    pub line: u32,
    pub reason: &'a Reason,
}

/// All that are not empty, in the order of the file.
pub fn entries(config: &Config) -> Vec<Entry<'_>> {
    let reasons = &config.reasons;
    let mut all = Vec::new();
    for (key, it) in &reasons.capabilities {
        all.extend(Entry::new(config, CAPABILITIES, (&key.get_ref().0, key), &it.0));
    }
    for (key, it) in &reasons.tools {
        all.extend(Entry::new(config, TOOLS, (key.get_ref(), key), &it.0));
    }
    for (key, it) in &reasons.code {
        all.extend(Entry::new(config, CODE, (&key.get_ref().written, key), &it.0));
    }
    for (key, it) in &reasons.findings {
        all.extend(Entry::new(config, FINDINGS, (&key.get_ref().0, key), &it.0));
    }
    all.sort_by_key(|entry| entry.line);
    all
}

pub fn table<'a>(config: &'a Config, table: &str) -> Vec<Entry<'a>> {
    entries(config).into_iter().filter(|entry| entry.table == table).collect()
}

impl<'a> Entry<'a> {
    /// `None` for an empty reason, which is as good as none.
    pub fn new<T>(
        config: &Config,
        table: &'static str,
        (key, written): (&'a str, &Spanned<T>),
        reason: &'a Reason,
    ) -> Option<Self> {
        let entry = || Self { table, key, line: config.line_of(written), reason };
        (!reason.reason.trim().is_empty()).then(entry)
    }

    pub fn holds(&self) -> bool {
        self.reason.review.is_none_or(|review| review.number() >= Day::today())
    }

    /// Stands in for the finding that the reason answered, and keeps its cost.
    pub fn expired(&self, answered: Finding) -> Finding {
        let day = self.reason.review.map(|day| day.0.to_string()).unwrap_or_default();
        Finding {
            message: format!("the reason for `{}` was due for review on {day}", self.key),
            lines: answered.lines,
            tokens: answered.tokens,
            tools: answered.tools,
            usage: answered.usage,
            notes: vec![format!("it is about {}:{}", answered.place.path, answered.place.line)],
            help: "if the reason still holds, set a later date; if not, remove what it kept".into(),
            ..self.finding(Rule::ExpiredReason)
        }
    }

    /// `present` is what the key could have been meant for.
    pub fn stale<'b>(&self, present: impl Iterator<Item = &'b str>) -> Finding {
        Finding {
            message: format!("`{}` in [reasons.{}] matches nothing", self.key, self.table),
            help: match config::closest(self.key, present) {
                Some(meant) => format!("did you mean `{meant}`? If not, delete the entry"),
                None => "delete the entry, or leave its reason empty".to_owned(),
            },
            ..self.finding(Rule::StaleReason)
        }
    }

    /// A warning, for a reason that holds only because a move was followed.
    pub fn moved(&self, to: &str) -> String {
        let (key, line) = (self.key, self.line);
        format!("{FILE_NAME}, line {line}: `{key}` is now `{to}`; its reason needs the new key")
    }

    pub fn id(&self, rule: Rule) -> String {
        self.finding(rule).id
    }

    fn finding(&self, rule: Rule) -> Finding {
        let subject = format!("{}.{}", self.table, self.key);
        Finding::new(rule, &subject, SourceLine::new(FILE_NAME, self.line))
    }
}

/// Takes out the findings that `[reasons.findings]` accepts.
pub struct Acceptance<'a> {
    /// Each with whether it has matched.
    entries: Vec<(Entry<'a>, bool)>,
    moves: &'a Moves,
    pub accepted: u64,
    pub warnings: Vec<String>,
}

impl<'a> Acceptance<'a> {
    pub fn new(config: &'a Config, moves: &'a Moves) -> Self {
        let mut entries = Vec::from_iter(table(config, FINDINGS).into_iter().map(|it| (it, false)));
        entries.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.key.len()));
        Self { entries, moves, accepted: 0, warnings: Vec::new() }
    }

    pub fn sift(&mut self, mut finding: Finding) -> Option<Finding> {
        let matching = |id: &str| {
            let covers = |key: &str| {
                key == id
                    || key == finding.rule.name()
                    || (key.ends_with('/') && id.starts_with(key))
            };
            self.entries.iter().position(|(entry, _)| covers(entry.key))
        };
        let direct = matching(&finding.id);
        let Some(at) = direct.or_else(|| matching(&self.moves.id(&finding))) else {
            if finding.rule.can_be_accepted() {
                let key = toml_edit::Key::new(&finding.id);
                finding.help += &format!(", or accept `{key}` under [reasons.findings]");
            }
            return Some(finding);
        };
        let (entry, had_matched) =
            (self.entries[at].0, std::mem::replace(&mut self.entries[at].1, true));
        self.warnings.extend((direct.is_none() && !had_matched).then(|| entry.moved(&finding.id)));
        self.accepted += u64::from(entry.holds());
        (!entry.holds()).then(|| if had_matched { finding } else { entry.expired(finding) })
    }

    /// Without logs, nothing is known of the tools that they found unused.
    pub fn stale(&self, findings: &[Finding], source: &Source, has_logs: bool) -> Vec<Finding> {
        let was_checked = |entry: &&Entry| {
            has_logs || !NEED_LOGS.iter().any(|rule| entry.key.starts_with(rule.name()))
        };
        let stale = |entry: &Entry| {
            let alike =
                findings.iter().filter(|finding| entry.key.starts_with(finding.rule.name()));
            let name = crate::base::paths::file_name(entry.key);
            let mut stale = entry
                .stale(alike.map(|finding| finding.id.as_str()).filter(|id| id.ends_with(name)));
            // The file is still there, so it may be anatomy that changed: an upgrade that mends a
            // wrong finding must not fail the gate that had accepted it.
            if entry.key.split_once(':').is_some_and(|(_, path)| source.entry(path).is_some()) {
                stale.schema = 2;
            }
            stale
        };
        let unmatched = self.entries.iter().filter(|(_, has_matched)| !has_matched);
        unmatched.map(|(entry, _)| entry).filter(was_checked).map(stale).collect()
    }
}
