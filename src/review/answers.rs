//! What a reply says, checked against the tree.

use std::collections::{BTreeMap, BTreeSet};

use super::places::{Resolver, files_in, hint};
use super::reply::{self, Line};
use crate::analysis::Analysis;
use crate::base::catalogue::{self, CATALOGUE};
use crate::base::error::{Error, Result};
use crate::base::label::Label;
use crate::base::number::counted;
use crate::config::closest;
use crate::config::place::{self, Place};
use crate::config::review::{CapabilityFact, Outcome, Relabel, ToolDetails, ToolFact};
use crate::inventory::tools::Toolbox;

const MOST_FAULTS: usize = 20;
const LONGEST_QUOTE: usize = 120;

/// Of two answers about one thing, the later holds.
#[derive(Default)]
pub struct Answers {
    /// Each with the number of its line in the reply.
    pub relabels: Vec<(usize, Relabel)>,
    pub main_loop: Option<Place>,
    pub system_prompts: Vec<Place>,
    pub tools: BTreeMap<String, ToolFact>,
    pub capabilities: BTreeMap<&'static str, CapabilityFact>,
}

struct Reader<'a> {
    analysis: &'a Analysis<'a>,
    places: Resolver<'a>,
    earlier: Vec<Relabel>,
    /// Found on first use.
    toolbox: Option<Toolbox>,
    answers: Answers,
}

impl Answers {
    /// `name` is what messages call the reply, and `target` what the worklist calls the tree.
    pub fn read(reply: &str, name: &str, analysis: &Analysis<'_>, target: &str) -> Result<Self> {
        let lines = reply::lines(reply).ok_or_else(|| {
            Error::new(format!("{name} holds no answers")).with_help(
                "write them as `PATH = LABEL`, one a line, in a block fenced with ```answers",
            )
        })?;
        let mut reader = Reader::new(analysis, target);
        let faults = lines.iter().filter_map(|line| {
            let fault = reader.read(line).err()?;
            let quote = String::from_iter(line.text.trim().chars().take(LONGEST_QUOTE));
            Some(format!("{name}, line {}: {fault}\n    {quote}", line.number))
        });
        let faults = Vec::from_iter(faults.take(MOST_FAULTS + 1));
        if faults.is_empty() {
            return Ok(reader.answers);
        }
        let count = match faults.len() {
            ..=MOST_FAULTS => format!("the {}", counted(faults.len() as u64, "bad answer")),
            _ => "these bad answers and those after them".to_owned(),
        };
        Err(Error::new(faults.join("\n")).with_help(format!(
            "nothing was written; mend {count}, and give the whole reply again"
        )))
    }

    /// What is wrong with the first bad answer of a reply.
    pub fn first_fault(reply: &str, analysis: &Analysis<'_>, target: &str) -> Option<String> {
        let mut reader = Reader::new(analysis, target);
        reply::lines(reply)?.iter().find_map(|line| reader.read(line).err())
    }

    pub fn is_empty(&self) -> bool {
        self.main_loop.is_none()
            && self.relabels.len() + self.system_prompts.len() == 0
            && self.tools.len() + self.capabilities.len() == 0
    }
}

impl<'a> Reader<'a> {
    fn new(analysis: &'a Analysis<'a>, target: &'a str) -> Self {
        let (places, earlier) =
            (Resolver::new(analysis, target), analysis.config.review.relabels());
        Self { analysis, places, earlier, toolbox: None, answers: Answers::default() }
    }

    fn read(&mut self, line: &Line<'_>) -> Result<(), String> {
        let (left, right) = line.sides().ok_or("expected `PATH = LABEL`")?;
        let (first, rest) = left.split_once(' ').unwrap_or((&left, ""));
        let has_names = !rest.is_empty() && !rest.starts_with("if ");
        let keyword = left.to_lowercase().replace([' ', '-'], "_");
        match (keyword.as_str(), first.to_lowercase().as_str()) {
            ("main_loop" | "system_prompt" | "system_prompts", _)
                if truth(&right) == Some(true) => {}
            ("main_loop", _) => self.answers.main_loop = Some(self.site(&right)?),
            ("system_prompt" | "system_prompts", _) => {
                for place in self.places.sites(&right)? {
                    let known = &mut self.answers.system_prompts;
                    known.extend((!known.contains(&place)).then_some(place));
                }
            }
            (_, "tool" | "tools") if has_names => self.tools(rest, &right)?,
            (_, "capability" | "capabilities") if has_names => self.capabilities(rest, &right)?,
            _ => self.relabel(line.number, &left, &right)?,
        }
        Ok(())
    }

    /// One place. A line outside every named definition stands for its file.
    fn site(&self, text: &str) -> Result<Place, String> {
        let is_line = |it: &(&str, &str)| it.1.parse::<u32>().is_ok();
        let found = self.places.sites(text).or_else(|fault| {
            self.places.sites(text.rsplit_once(':').filter(is_line).ok_or(fault)?.0)
        });
        Ok(found?.remove(0))
    }

    fn relabel(&mut self, number: usize, left: &str, right: &str) -> Result<(), String> {
        let (left, before) = left.split_once(" if ").unwrap_or((left, ""));
        let (outcome, after) = right.split_once(" if ").unwrap_or((right, ""));
        let label = |word: &str| word.parse::<Label>().map_err(|_| unknown_label(word));
        let only = words(before).chain(words(after)).filter(|word| *word != "or").map(label);
        let only = Vec::from_iter(only.collect::<Result<BTreeSet<_>, _>>()?);
        let outcome = Outcome::try_from(outcome.to_owned()).map_err(|_| unknown_label(outcome))?;
        for place in self.places.list(left)? {
            let relabel = Relabel { place, outcome, only: only.clone() };
            let carried = self.carried_over(&relabel);
            for relabel in std::iter::once(relabel).chain(carried) {
                self.answers.relabels.retain(|(_, known)| !known.replaces(&relabel));
                self.answers.relabels.push((number, relabel));
            }
        }
        Ok(())
    }

    /// `ok` means "as shown", and what was shown may rest on an earlier answer for a wider place.
    fn carried_over(&self, new: &Relabel) -> Vec<Relabel> {
        let mut rules = BTreeSet::new();
        let files =
            files_in(self.analysis, &new.place).filter(|_| new.outcome == Outcome::Confirmed);
        for file in files {
            let lengths = new.place.lengths_in(&place::names(&file.facts.units));
            let shown = file.verdicts.iter().zip(lengths);
            let shown = shown.filter(|it| new.place.definition.is_none() || it.1.is_some());
            rules.extend(shown.filter_map(|it| Some(it.0.answer?.rule as usize)).filter(|&at| {
                let old = &self.earlier[at].place;
                (old.definition.is_none() || new.place.definition.is_some())
                    && old.rank(&file.path) <= new.place.rank(&file.path)
            }));
        }
        let rules = rules.into_iter().map(|at| &self.earlier[at]);
        // To confirm a folder that is only declared to be product must not undo that.
        let is_needed = |old: &&Relabel| old.outcome != Outcome::Product || old.place == new.place;
        let narrowed = |old: &Relabel| Relabel { place: new.place.clone(), ..old.clone() };
        rules.filter(is_needed).map(narrowed).collect()
    }

    fn tools(&mut self, names: &str, right: &str) -> Result<(), String> {
        let (state, place) = state_and_place(right);
        let default = match state.as_str() {
            "on" => Some(true),
            "off" => Some(false),
            _ if truth(&state).is_some() => None,
            _ => return Err(format!("expected `on`, `off` or `no`, not `{state}`")),
        };
        let at = (!place.is_empty()).then(|| self.site(place)).transpose()?;
        let analysis = self.analysis;
        let toolbox = self.toolbox.get_or_insert_with(|| Toolbox::of(analysis, &analysis.index()));
        let known = toolbox.registered.iter().chain(&toolbox.unregistered);
        let known = known.map(|it| it.tool.name.as_str());
        for name in words(names).map(|name| name.trim_end_matches('?')) {
            let earlier = analysis.config.review.tools.get(name).and_then(|it| it.0.as_ref());
            let at = at.clone().or_else(|| earlier?.at.clone());
            let is_tool = truth(&state) != Some(false);
            if is_tool && at.is_none() && !known.clone().any(|it| it == name) {
                return Err(format!(
                    "no tool `{name}` was found, so give its place, as in `tool {name} = {state} PATH::NAME`{}",
                    hint(closest(name, known))
                ));
            }
            let details = is_tool.then_some(ToolDetails { default, at });
            self.answers.tools.insert(name.to_owned(), ToolFact(details));
        }
        Ok(())
    }

    fn capabilities(&mut self, ids: &str, right: &str) -> Result<(), String> {
        let (state, place) = state_and_place(right);
        let is_present = truth(&state).filter(|_| state != "ok");
        let is_present =
            is_present.ok_or_else(|| format!("expected `yes` or `no`, not `{state}`"))?;
        let at = (is_present && !place.is_empty()).then(|| self.site(place)).transpose()?;
        for id in words(ids) {
            let kind = catalogue::kind(&id.to_lowercase()).ok_or_else(|| {
                let meant = closest(id, CATALOGUE.iter().map(|kind| kind.id));
                format!("unknown capability `{id}`{}", hint(meant))
            })?;
            self.answers
                .capabilities
                .insert(kind.id, CapabilityFact { is_present, at: at.clone() });
        }
        Ok(())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ', '|', '{', '}']).filter(|word| !word.is_empty())
}

fn truth(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "yes" | "true" | "ok" => Some(true),
        "no" | "false" => Some(false),
        _ => None,
    }
}

/// `on src/a.py::run`, or `on at src/a.py::run`.
fn state_and_place(right: &str) -> (String, &str) {
    let (state, place) = right.split_once([' ', ',']).unwrap_or((right, ""));
    let place = place.trim();
    (state.to_lowercase(), place.strip_prefix("at ").unwrap_or(place))
}

fn unknown_label(word: &str) -> String {
    let names = || Outcome::all().map(Outcome::name);
    match closest(word, names()) {
        Some(meant) => format!("unknown label `{word}`{}", hint(Some(meant))),
        None => format!(
            "unknown label `{word}`, expected one of {}",
            Vec::from_iter(names()).join(", ")
        ),
    }
}
