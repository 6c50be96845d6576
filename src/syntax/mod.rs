//! Bytes in, facts out. Nothing here does I/O or knows a file's path, so facts cache by content.

pub mod code;
mod declared;
mod describe;
pub mod imports;
pub mod keywords;
pub mod language;
mod lines;
mod lower;
mod origin;
pub mod outline;
pub mod prose;
mod rules;
mod starts;
mod test_bodies;
mod units;
pub mod word_lists;
pub mod words;

use std::cell::RefCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tree_sitter::{Parser, Tree};

use self::imports::{Import, ModuleDeclaration};
use self::language::{Grammar, Language};
use self::lines::LineKind;
pub use self::lines::Lines;
pub use self::origin::Origin;
pub use self::rules::{Depth, Rules};
use self::test_bodies::TestBodies;
pub use self::units::{Unit, UnitKind, owners};
use self::words::Word;
use crate::base::{files, limits};

/// How far into a file NUL bytes are looked for, as git does.
const BINARY_PROBE: usize = 8_000;

/// All that later stages know of one file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Facts {
    pub lines: Lines,
    pub not_parsed: Option<NotParsed>,
    pub has_syntax_errors: bool,
    pub origin: Option<Origin>,
    /// The first is the file itself. Prose and data have none.
    pub units: Vec<Unit>,
    #[serde(with = "crate::base::packed")]
    pub words: Vec<Word>,
    pub imports: Vec<Import>,
    pub modules: Vec<ModuleDeclaration>,
    pub outline: outline::Outline,
    pub prose: Vec<prose::Prose>,
    pub named_files: Vec<prose::NamedFile>,
    pub keywords: Vec<keywords::KeywordMatch>,
    /// Each unit that is named for a capability, with that capability's place among the rules.
    pub named_units: Vec<(usize, usize)>,
    pub declared: Vec<declared::Declared>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NotParsed {
    NoGrammar,
    Bundle,
    TooLarge,
    TooDeep,
}

impl NotParsed {
    pub fn reason(self) -> String {
        match self {
            Self::NoGrammar => "no grammar for its language".to_owned(),
            Self::Bundle => "a minified or bundled file".to_owned(),
            Self::TooLarge => {
                format!("larger than the limit of {} MiB", limits::PARSED_BYTES >> 20)
            }
            Self::TooDeep => format!("nested deeper than the limit of {}", limits::NESTING),
        }
    }
}

/// `None` for a binary file.
pub fn extract(bytes: &[u8], language: Language, depth: Depth, rules: &Rules) -> Option<Facts> {
    extract_and_lower(bytes, language, depth, rules, |_| false).map(|(facts, _)| facts)
}

/// With what [`lower`] would give, from the same parse, where the facts pass `wants_code`.
pub fn extract_and_lower(
    bytes: &[u8],
    language: Language,
    depth: Depth,
    rules: &Rules,
    wants_code: fn(&Facts) -> bool,
) -> Option<(Facts, Option<code::Code>)> {
    let text = files::decode_source(bytes);
    if text.as_bytes()[..text.len().min(BINARY_PROBE)].contains(&0) && language.grammar().is_none()
    {
        return None;
    }
    if !language.is_code() {
        return Some((Facts { lines: Lines::estimate(&text, None), ..Facts::default() }, None));
    }
    let bundle = language.is_bundled().then(|| origin::of_bundle(&text)).flatten();
    let obstacle = match language.grammar() {
        _ if bundle.is_some() => NotParsed::Bundle,
        _ if text.len() > limits::PARSED_BYTES => NotParsed::TooLarge,
        None => NotParsed::NoGrammar,
        Some(_) if is_too_deep(&text) => NotParsed::TooDeep,
        Some(grammar) => {
            let (facts, tree) = parsed(&text, grammar, depth, rules);
            let code = (depth == Depth::Full && wants_code(&facts))
                .then(|| lower::lower(grammar, tree.root_node(), &text, false));
            // A copy has no spare capacity, which would be a tenth of a scan's memory.
            return Some((facts.clone(), code));
        }
    };
    let mut facts =
        unparsed(&text, language, if bundle.is_some() { Depth::Shallow } else { depth });
    facts.not_parsed = Some(obstacle);
    facts.origin = bundle.or(facts.origin);
    Some((facts, None))
}

/// The bodies of a file whose facts are `facts`. Code that was not parsed gives one string.
pub fn lower(text: &str, language: Language, facts: &Facts) -> code::Code {
    use lower::data::{self, Format};
    use tokei::LanguageType::{Json, Toml, Yaml};
    match (language.grammar(), language.0) {
        _ if text.len() > limits::PARSED_BYTES => data::lower("", Format::Text),
        (Some(grammar), _) if facts.not_parsed.is_none() => {
            let tests = (grammar == Grammar::Rust).then(|| TestBodies::find(text, false));
            let ranges = tests.map(|tests| tests.ranges_around(&lines::ranges(text)));
            let tree = parse_ranges(grammar, text, &ranges.unwrap_or_default());
            lower::lower(grammar, tree.root_node(), text, false).clone()
        }
        (_, Some(Json | Yaml)) => data::lower(text, Format::Yaml),
        (_, Some(Toml)) => data::lower(text, Format::Toml),
        _ => data::lower(text, Format::Text),
    }
}

pub fn parse(grammar: Grammar, text: &str) -> Tree {
    parse_ranges(grammar, text, &[])
}

/// No ranges means all of the text.
fn parse_ranges(grammar: Grammar, text: &str, ranges: &[tree_sitter::Range]) -> Tree {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&(grammar.row().tree_sitter)()).expect("the grammar fits the library");
        parser.set_included_ranges(ranges).expect("the ranges are in order");
        parser.parse(text, None).expect("nothing cancels the parse")
    })
}

fn is_too_deep(text: &str) -> bool {
    let mut depth = 0_usize;
    text.bytes().any(|byte| {
        depth = (depth + usize::from(matches!(byte, b'(' | b'[' | b'{')))
            .saturating_sub(usize::from(matches!(byte, b')' | b']' | b'}')));
        depth > limits::NESTING
    })
}

fn unparsed(text: &str, language: Language, depth: Depth) -> Facts {
    let lines = Lines::estimate(text, language.0);
    let is_comment = |line: &&str| line.trim_start().starts_with(['/', '*', '#', '-', '<']);
    let origin = origin::of_header(text.lines().take(20).filter(is_comment));
    let mut facts =
        Facts { units: vec![Unit::whole_file(&lines)], lines, origin, ..Facts::default() };
    if depth == Depth::Full {
        let head = &text[..text.floor_char_boundary(limits::PARSED_BYTES)];
        describe::words_of(&mut facts, head, vec![vec![0..head.len()]]);
        facts.named_files = prose::named_files(head, &[]);
    }
    facts
}

fn parsed(text: &str, grammar: Grammar, depth: Depth, rules: &Rules) -> (Facts, Tree) {
    let ranges = lines::ranges(text);
    let unread = match grammar {
        Grammar::Rust => TestBodies::find(text, depth == Depth::Shallow),
        _ => TestBodies::default(),
    };
    let tree = parse_ranges(grammar, text, &unread.ranges_around(&ranges));
    let root = tree.root_node();
    let mut strings = Vec::new();
    let matches = rules.run(grammar, depth, root, text, &mut strings);
    let of_purpose = |purpose| matches.iter().filter(move |found| found.purpose == purpose);

    let mut comments = lines::comments(root, text, grammar.row().comment_lead);
    comments.extend(of_purpose("comment").map(|found| found.node.byte_range()));
    comments.extend(unread.comments);
    comments.sort_by_key(|comment| comment.start);
    let kinds = lines::kinds(text, &ranges, &comments);

    let is_test_only = of_purpose("test").any(|found| found.kind == "file");
    let mut facts = Facts {
        lines: Lines::of_kinds(&kinds),
        has_syntax_errors: root.has_error(),
        origin: is_test_only
            .then_some(Origin::TestOnly)
            .or_else(|| header_origin(text, &ranges, &kinds))
            .or_else(|| {
                (grammar == Grammar::TypeScript).then(|| origin::of_generated_types(text))?
            }),
        imports: imports::imports(&matches, grammar, text),
        modules: imports::module_declarations(&matches),
        ..Facts::default()
    };
    if depth == Depth::Shallow {
        facts.units = vec![Unit::whole_file(&facts.lines)];
    } else {
        facts.units = units::find(&matches, &kinds);
        describe::units(&mut facts, text, &ranges, &kinds, &matches);
        facts.named_files = prose::named_files(text, &comments);
        let (units, shapes) = (&facts.units, keywords::shapes(&matches));
        let haystack =
            keywords::Haystack { text, lines: &ranges, comments: &comments, units, shapes };
        let rules = keywords::rules::KeywordRules::embedded();
        facts.keywords = haystack.matches(rules, |at| keywords::context(root, text, at));
        let named = |at: usize| rules.named_by(&units[at].name).map(move |it| (at, it));
        facts.named_units = (0..units.len()).flat_map(named).collect();
        facts.declared = declared::of(&matches);
        let mut unread = comments;
        unread.extend(of_purpose("import").map(|found| found.node.byte_range()));
        unread.sort_by_key(|range| range.start);
        let skeleton = lower::lower(grammar, root, text, true);
        facts.outline = outline::of(&skeleton, text, &ranges, &unread, &strings);
        facts.prose = prose::of(text, &strings, &unread, &facts.outline.definitions);
    }
    (facts, tree)
}

/// The header is the comments above the first few lines of code.
fn header_origin(text: &str, ranges: &[Range<usize>], kinds: &[LineKind]) -> Option<Origin> {
    let mut code_lines = 0;
    let top = ranges.iter().zip(kinds).take_while(|(_, kind)| {
        code_lines += u32::from(**kind == LineKind::Code);
        code_lines <= 2
    });
    origin::of_header(
        top.filter(|(_, kind)| **kind == LineKind::Comment).map(|(range, _)| &text[range.clone()]),
    )
}
