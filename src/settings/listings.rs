//! Skills, commands and sub-agents: a line each in every conversation, and a body on demand.

use std::collections::BTreeSet;

use super::agents::{Agent, LengthLimit, Listing, Naming};
use super::markdown::Document;
use super::options::{self, Options};
use super::{Files, Kind, Load, Part, absolute};
use crate::base::number::grouped;
use crate::base::paths;

/// Of a first line that stands in for a description.
const FIRST_LINE_CHARACTERS: usize = 100;

pub fn add(load: &mut Load, agent: &Agent, options: &Options, files: &Files<'_>) {
    let (mut found, mut seen, mut names) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for listing in &agent.listings {
        for path in listing.files.iter().flat_map(|glob| files.matching(glob)) {
            let Some(text) = files.text(path).filter(|_| seen.insert(files.real(path))) else {
                continue;
            };
            let document = read(&text, path);
            let (name, description) =
                (name(listing, &document, path), description(listing, &document));
            let Some(name) = name.filter(|_| description.is_some() || listing.entry.is_none())
            else {
                // A README among the sub-agents was never meant to be one.
                if listing.kind == Kind::Skill || text.starts_with("---") {
                    let path = files.real(path);
                    load.notes.push(format!(
                        "{path} is skipped: no name or description can be read in it"
                    ));
                }
                continue;
            };
            let is_first = names.insert((listing.kind == Kind::SubAgent, name.clone()));
            if agent.one_per_name && !is_first {
                continue;
            }
            if listing.kind != Kind::SubAgent {
                load.replaced_tokens += agent.built_in.get(&name).unwrap_or(&0);
            }
            let overrides = options.members(agent.settings.skill_overrides.as_deref());
            let state =
                overrides.filter(|it| *it.1 == name && listing.kind != Kind::SubAgent).last();
            let entry = match (&listing.entry, state.and_then(|it| it.2.as_str()).unwrap_or("on")) {
                _ if is_hidden(listing, &document, path, files) => String::new(),
                (Some(_), "name-only") => format!("- {name}\n"),
                (Some(entry), "on") => {
                    let alias = document.field("name").filter(|alias| *alias != name);
                    (entry.replace("{name}", &name))
                        .replace("{alias}", &alias.map(|it| format!(" ({it})")).unwrap_or_default())
                        .replace("{path}", &absolute(files.real(path)))
                        .replace("{tools}", document.field("tools").unwrap_or("All tools"))
                        .replace("{description}", &description.unwrap_or_default())
                }
                _ => String::new(),
            };
            let part = Part::new(listing.kind, &name, path, files);
            found.push((part.costing(files.tokens(&entry), files.tokens(document.body)), entry));
        }
    }
    if let Some(limit) = agent.listing_limit {
        fit(&mut found, limit, &mut load.notes);
    }
    load.parts.extend(found.into_iter().map(|(part, _)| part));
}

/// In TOML, the strings are the fields and the whole file is the body.
pub fn read<'a>(text: &'a str, path: &str) -> Document<'a> {
    if paths::extension(path) != "toml" {
        return Document::of(text);
    }
    let table = options::parse(text, path).unwrap_or_default();
    let fields = table.as_object().into_iter().flatten();
    let fields = fields.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())));
    Document { fields: fields.collect(), body: text }
}

fn name(listing: &Listing, document: &Document<'_>, path: &str) -> Option<String> {
    let by_path = match listing.kind {
        Kind::Skill => paths::file_name(paths::folder(path)).to_owned(),
        // `.claude/commands/git/push.md` is `git:push`.
        _ => {
            let folders = paths::folder(path).split('/').skip(2);
            Vec::from_iter(folders.chain([paths::stem(path)])).join(":")
        }
    };
    let by_field = document.field("name").map(str::to_owned);
    match listing.named_by {
        Naming::Path => Some(by_path),
        Naming::Field => by_field,
        Naming::FieldOrPath => by_field.or(Some(by_path)),
    }
}

fn description(listing: &Listing, document: &Document<'_>) -> Option<String> {
    let fields: Vec<&str> = match &listing.description {
        Some(keys) => keys.iter().filter_map(|key| document.field(key)).collect(),
        None => document.field("description").into_iter().collect(),
    };
    let (text, most) = match fields.join(" - ") {
        text if text.is_empty() && listing.or_first_line => {
            let first = document.body.trim_start().lines().next()?;
            (first.trim_start_matches(['#', ' ']).to_owned(), Some(FIRST_LINE_CHARACTERS))
        }
        // Generated descriptions spell out their line breaks.
        text => (text.replace("\\n", "\n"), listing.max_characters),
    };
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (!text.is_empty()).then(|| text.chars().take(most.unwrap_or(usize::MAX)).collect())
}

fn is_hidden(listing: &Listing, document: &Document<'_>, path: &str, files: &Files<'_>) -> bool {
    let by_field = listing.hidden_by.iter().any(|(key, hiding)| {
        document.field(key).is_some_and(|value| hiding == "*" || value.eq_ignore_ascii_case(hiding))
    });
    let by_file = listing.hidden_by_file.as_ref().is_some_and(|file| {
        let text = files.text(&paths::join(paths::folder(path), &file.path));
        text.is_some_and(|text| text.lines().any(|line| line.trim().starts_with(&file.text)))
    });
    by_field || by_file
}

/// Which descriptions an agent cuts depends on the user's habits, so each gives up the same share.
fn fit(found: &mut [(Part, String)], limit: LengthLimit, notes: &mut Vec<String>) {
    let (limit, unit, size): (_, _, fn(&str) -> usize) = match limit {
        LengthLimit::Characters(limit) => (limit as u64, "characters", |text| text.chars().count()),
        LengthLimit::Bytes(limit) => (limit as u64, "bytes", str::len),
    };
    let mut listed: Vec<_> = found.iter_mut().filter(|it| it.0.kind != Kind::SubAgent).collect();
    let needed = listed.iter().map(|(_, entry)| size(entry) as u64).sum::<u64>();
    if needed > limit {
        for tokens in listed.iter_mut().filter_map(|(part, _)| part.always_tokens.as_mut()) {
            *tokens = (*tokens * limit + needed / 2) / needed;
        }
        notes.push(format!(
            "the list of skills needs {} {unit} and has room for {}, so descriptions are cut",
            grouped(needed),
            grouped(limit)
        ));
    }
}
