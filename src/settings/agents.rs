//! What each agent loads, and when: the data of queries/settings/.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use super::Kind;
use crate::base::paths;
use crate::wire::Api;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/queries/settings");

pub static AGENTS: LazyLock<Vec<Agent>> = LazyLock::new(|| {
    let texts =
        FILES.files().filter(|file| paths::extension(&file.path().to_string_lossy()) == "toml");
    let texts = texts.filter_map(|file| file.contents_utf8());
    texts.map(|text| toml::from_str(text).expect("the built-in agents are tested")).collect()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    /// The harness that its run logs name.
    pub logged_as: String,
    /// What tells its captures from those of the others.
    pub api: Api,
    /// Any of these shows that it is used here. Agents also read each other's files.
    pub signs: Vec<String>,
    /// Where it looks for settings. The first is its own.
    pub folders: Vec<String>,
    /// A root with all the paths of one list is its own folder: a user's dotfiles, or a plugin.
    #[serde(default)]
    pub homes: Vec<Vec<String>>,
    /// Whether the first skill, command or sub-agent of a name hides the others.
    #[serde(default)]
    pub one_per_name: bool,
    /// How long the list of a project's skills and commands may be.
    #[serde(rename = "room")]
    pub listing_limit: Option<LengthLimit>,
    pub settings: Keys,
    pub instructions: Instructions,
    pub listings: Vec<Listing>,
    /// Its own skills that one of the same name replaces, with the tokens of their entries.
    #[serde(default)]
    pub built_in: BTreeMap<String, u64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LengthLimit {
    Characters(usize),
    Bytes(usize),
}

/// Its settings files, and JSON pointers to what in them changes the prompt.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub files: Vec<String>,
    pub servers: Option<String>,
    pub disabled_servers: Option<String>,
    pub plugins: Option<String>,
    /// Files of instructions to try after those of `first_of`.
    pub fallback_names: Option<String>,
    /// Globs of further instructions.
    pub more_files: Option<String>,
    /// Globs of instructions to leave out.
    pub excludes: Option<String>,
    /// Instructions written into the settings.
    pub text: Option<String>,
    pub max_bytes: Option<String>,
    /// By skill: "on", "name-only", or a word that hides it.
    pub skill_overrides: Option<String>,
    pub style: Option<Style>,
}

/// `key` names one of `files`, which is added to the system prompt.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Style {
    pub key: String,
    pub files: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Instructions {
    /// It loads the first list of which a file exists: the root's always, a folder's on demand.
    pub first_of: Vec<Vec<String>>,
    /// Always loaded, unless `paths` in the front matter narrows them.
    pub rules: Vec<String>,
    /// Its own words before all the files, and around each beside the file's path.
    pub preamble_tokens: u64,
    pub file_tokens: u64,
    /// How many steps of `@path` it follows.
    pub import_depth: usize,
    /// Whether it drops front matter and comments that stand alone.
    pub strips_notes: bool,
    pub max_bytes: Option<u64>,
}

/// Files that it lists by their descriptions, and loads on demand.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    pub kind: Kind,
    pub files: Vec<String>,
    pub named_by: Naming,
    /// What the prompt holds for each; nothing if the model is not told of them.
    pub entry: Option<String>,
    /// The fields that make up the description, if not `description` alone.
    pub description: Option<Vec<String>>,
    /// Whether the body's first line stands in for a missing description.
    #[serde(default)]
    pub or_first_line: bool,
    pub max_characters: Option<usize>,
    /// Fields that keep one out of the prompt, with the value that does so or `*`.
    #[serde(default)]
    pub hidden_by: BTreeMap<String, String>,
    pub hidden_by_file: Option<OptOut>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Naming {
    Path,
    Field,
    FieldOrPath,
}

/// A file beside a skill, and the text in it that hides the skill.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OptOut {
    pub path: String,
    pub text: String,
}

impl Agent {
    /// The files and folders of the root that it opens by name.
    pub fn places(&self) -> impl Iterator<Item = &String> {
        let instructions = self.instructions.first_of.iter().flatten();
        instructions.chain(&self.settings.files).chain(&self.folders)
    }

    pub fn reads(&self, path: &str) -> bool {
        self.places().any(|place| path == place || is_below(path, place))
    }
}

pub fn is_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}
