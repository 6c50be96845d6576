//! Adds a request up by section and tool, and by where each token came from.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::blocks::{self, Block, Group};
use super::matcher::Matcher;
use super::own::Own;
use super::placement::{self, IndexedLine};
use super::saved::{Capture, Measurement, Origin, Part, Placement, SCHEMA, Setting};
use super::{apply, sections};
use crate::analysis::Analysis;
use crate::base::label::Label;
use crate::inventory::Inventory;
use crate::wire::Request;

/// A harness's source, and what a scan found in it.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub analysis: &'a Analysis<'a>,
    pub inventory: &'a Inventory,
}

#[derive(Clone, Copy)]
enum Provenance<'a> {
    /// The kind and name of one of the user's settings.
    Own(&'a str, &'a str),
    Source(IndexedLine),
    Unknown,
}

pub fn request(request: &Request, own: Option<&Own>, tree: Option<Tree<'_>>) -> Capture {
    let (blocks, nothing) = (blocks::of(request), Own::default());
    let (matcher, own) = (Matcher::new(&blocks), own.unwrap_or(&nothing));
    let servers = Vec::from_iter(blocks.iter().map(|block| own.server_of(block)));
    let mut owners = own.owners(&matcher, &blocks);
    for (owner, word) in owners.iter_mut().zip(&matcher.words) {
        *owner = servers[word.block].map(Own::server).or(*owner);
    }
    let declared = |block: usize| {
        let (tree, block) = (tree?, Some(&blocks[block]).filter(|it| it.group == Group::Tool)?);
        let tool = &tree.inventory.tools[apply::find(&tree.inventory.tools, &block.name)?];
        Some(IndexedLine { file: tree.analysis.index_of(&tool.path)?, line: tool.line })
    };
    let is_own = Vec::from_iter(owners.iter().map(Option::is_some));
    let source_lines = tree.map_or(vec![None; is_own.len()], |tree| {
        placement::of(&matcher, tree.analysis, &is_own, |block| Some(declared(block)?.file))
    });
    let of_word = |word: usize| match (owners[word], source_lines[word]) {
        (Some((kind, name)), _) => Provenance::Own(kind, name),
        (None, source_line) => source_line.map_or(Provenance::Unknown, Provenance::Source),
    };

    let mut parts: Vec<(Group, String, Vec<Provenance<'_>>)> = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        let word = |byte| matcher.word_at(at, byte).map(of_word);
        // A schema's keys and types stand in the code that describes its last parameter.
        let in_block =
            (0..source_lines.len()).rev().filter(|&word| matcher.words[word].block == at);
        let last = in_block.filter_map(|word| source_lines[word]).next();
        let is_code = |source_line: &IndexedLine| {
            tree.is_some_and(|it| it.analysis.files[source_line.file].language.is_code())
        };
        let schema = last.filter(is_code).or(declared(at)).or(last);
        let mut between = match (servers[at].map(Own::server), block.group) {
            (Some((kind, name)), _) => Provenance::Own(kind, name),
            (None, Group::Tool) => schema.map_or(Provenance::Unknown, Provenance::Source),
            (None, _) => Provenance::Unknown,
        };
        let tokens = Vec::from_iter(block.token_starts.iter().map(|&byte| {
            let provenance = word(byte).unwrap_or(between);
            if block.group != Group::Tool {
                between = provenance;
            }
            provenance
        }));
        let is_quoted = |byte| matches!(word(byte), Some(Provenance::Own(..)));
        for (name, bytes) in cut(&blocks, at, is_quoted) {
            let is_same = |it: &(Group, String, _)| it.0 == block.group && it.1 == name;
            let same = parts.iter().position(is_same).unwrap_or_else(|| {
                parts.push((block.group, name.clone(), Vec::new()));
                parts.len() - 1
            });
            parts[same].2.extend(&tokens[block.tokens_in(&bytes)]);
        }
    }

    let group = |group: Group| {
        let members = parts.iter().filter(|(of, ..)| *of == group);
        Vec::from_iter(members.map(|(_, name, tokens)| Part {
            server:
                (group == Group::Tool).then(|| Some(own.server_named(name)?.to_owned())).flatten(),
            ..part(group, name, tokens, tree)
        }))
    };
    let [system, tools, messages] = [Group::System, Group::Tool, Group::Message].map(group);
    let [system_tokens, tool_tokens, message_tokens] =
        [&system, &tools, &messages].map(|parts| parts.iter().map(|part| part.tokens).sum());
    let first_request = Measurement {
        api: request.api,
        model: request.model.clone(),
        tokens: system_tokens + tool_tokens + message_tokens,
        system_tokens,
        tool_tokens,
        message_tokens,
        tools,
        system,
        messages,
    };
    Capture {
        schema: SCHEMA,
        holds_text: false,
        conditions: Default::default(),
        settings: settings(parts.iter().flat_map(|(.., tokens)| tokens)),
        side_requests: Vec::new(),
        source: tree.map(|tree| summary(&first_request, tree)),
        first_request,
        request: None,
    }
}

/// A block's named parts. Text with no heading is numbered among the blocks of its kind.
fn cut(
    blocks: &[Block],
    at: usize,
    is_quoted: impl Fn(usize) -> bool,
) -> Vec<(String, Range<usize>)> {
    let block = &blocks[at];
    if block.group == Group::Tool {
        return vec![(block.name.clone(), 0..block.text.len())];
    }
    let number = blocks[..=at].iter().filter(|other| other.name == block.name).count();
    let untitled = || format!("({} {number})", block.name);
    let sections = sections::of(&block.text, is_quoted).into_iter();
    sections.map(|section| (section.title.unwrap_or_else(untitled), section.bytes)).collect()
}

fn part(group: Group, name: &str, tokens: &[Provenance<'_>], tree: Option<Tree<'_>>) -> Part {
    let part = Part { name: name.to_owned(), tokens: tokens.len() as u32, ..Part::default() };
    let Some(tree) = tree else { return part };
    let (mut by_file, mut unplaced) = (BTreeMap::<usize, Origin>::new(), 0);
    for token in tokens {
        match *token {
            Provenance::Source(source_line) => {
                by_file
                    .entry(source_line.file)
                    .or_insert_with(|| origin(source_line, group, tree))
                    .tokens += 1;
            }
            Provenance::Unknown => unplaced += 1,
            Provenance::Own(..) => {}
        }
    }
    let mut origins = Vec::from_iter(by_file.into_values());
    origins.sort_by_key(|origin| Reverse(origin.tokens));
    Part { origins, unplaced: Some(unplaced), ..part }
}

/// Prose and data have no labels, so they go with the prompt that they hold, or the part.
fn origin(IndexedLine { file, line }: IndexedLine, group: Group, tree: Tree<'_>) -> Origin {
    let file = &tree.analysis.files[file];
    let mut prompts = tree.inventory.prompts.iter();
    let prompt =
        prompts.rfind(|it| it.path == file.path && (it.line..it.line + it.lines).contains(&line));
    let usual = if group == Group::Tool { Label::Tools } else { Label::Llm };
    let subsystem = file.label_at(line).or(prompt.map(|it| it.subsystem)).unwrap_or(usual);
    Origin { path: file.path.clone(), line, subsystem, tokens: 0 }
}

fn settings<'a>(tokens: impl Iterator<Item = &'a Provenance<'a>>) -> Vec<Setting> {
    let mut counts = BTreeMap::new();
    for token in tokens {
        if let Provenance::Own(kind, name) = token {
            *counts.entry((*kind, *name)).or_default() += 1;
        }
    }
    let mut settings = Vec::from_iter(counts.into_iter().map(|((kind, name), tokens)| Setting {
        kind: kind.to_owned(),
        name: name.to_owned(),
        tokens,
    }));
    settings.sort_by_key(|setting| Reverse(setting.tokens));
    settings
}

fn summary(request: &Measurement, tree: Tree<'_>) -> Placement {
    let parts = || request.groups().into_iter().flat_map(|(_, parts)| parts);
    let found = &tree.inventory.tools;
    let own_tools = request.tools.iter().filter(|tool| tool.server.is_none());
    let matches =
        Vec::from_iter(own_tools.map(|tool| (&tool.name, apply::find(found, &tool.name))));
    let is_sent = |at: &usize| matches.iter().any(|(_, found)| *found == Some(*at));
    let unfound = matches.iter().filter(|(_, found)| found.is_none());
    Placement {
        name: tree.analysis.source.name.clone(),
        placed_tokens: parts().flat_map(|part| &part.origins).map(|origin| origin.tokens).sum(),
        unplaced_tokens: parts().filter_map(|part| part.unplaced).sum(),
        sent_not_found: unfound.map(|(name, _)| (*name).clone()).collect(),
        found_not_sent: (0..found.len())
            .filter(|at| !is_sent(at))
            .map(|at| found[at].name.clone())
            .collect(),
    }
}
