//! The parts of a harness that can be edited as files, in the eight kinds of Harness².

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::knowledge::known;
use super::prompts::Prompt;
use crate::analysis::{Analysis, File};
use crate::base::label::Label;
use crate::base::paths;
use crate::syntax::word_lists::is_in_any_case;

const PROSE: &str = "md mdc txt";

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Component {
    pub kind: Kind,
    pub name: String,
    /// The file; for a skill or a plugin, the one that declares it.
    pub path: String,
    pub line: u32,
    /// Of the text at `path`, in o200k tokens.
    pub tokens: u32,
}

/// In the order of reports.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ComponentKind")]
pub enum Kind {
    SystemPrompt,
    Guardrails,
    Memory,
    ToolGuidance,
    Subagents,
    Skills,
    Scripts,
    Plugins,
}

use Kind::*;

impl Kind {
    pub const ALL: [Kind; 8] =
        [SystemPrompt, Guardrails, Memory, ToolGuidance, Subagents, Skills, Scripts, Plugins];

    pub fn name(self) -> &'static str {
        match self {
            SystemPrompt => "system prompt",
            Guardrails => "guardrails",
            Memory => "memory",
            ToolGuidance => "tool guidance",
            Subagents => "sub-agents",
            Skills => "skills",
            Scripts => "scripts",
            Plugins => "plugins",
        }
    }
}

/// Files that a convention names, and prompts that stand outside the code. By kind, then path.
pub fn find(analysis: &Analysis<'_>, prompts: &[Prompt]) -> Vec<Component> {
    let skills = analysis.files.iter().filter(|file| is_skill(&file.path));
    let skills: FxHashSet<&str> = skills.map(|file| paths::folder(&file.path)).collect();
    let by_convention = analysis.files.par_iter().filter_map(|file| {
        let kind = kind_of(analysis, file, &skills).filter(|_| !is_set_aside(file))?;
        let (tokens, has_front_matter) = analysis.remember("component", &[&file.key], || {
            let text = analysis.source.text(&file.path).unwrap_or_default();
            (crate::base::tokens::count(&text), text.trim_start().starts_with("---"))
        });
        // Notes about agents stand in such folders too, but a definition has its settings on top.
        let is_a_note = kind == Subagents && has_extension(&file.path, PROSE) && !has_front_matter;
        let name = name_of(&file.path, kind).to_owned();
        (tokens > 0 && !is_a_note).then(|| Component {
            kind,
            name,
            path: file.path.clone(),
            line: 1,
            tokens,
        })
    });
    let mut components: Vec<Component> = by_convention.collect();
    let taken: FxHashSet<String> = components.iter().map(|found| found.path.clone()).collect();
    let prompts = prompts.iter().filter(|prompt| !taken.contains(&prompt.path));
    components.extend(prompts.filter_map(|prompt| of_prompt(analysis, prompt)));
    components.sort_by(|a, b| (a.kind, &a.path, a.line).cmp(&(b.kind, &b.path, b.line)));
    components
}

fn of_prompt(analysis: &Analysis<'_>, prompt: &Prompt) -> Option<Component> {
    let kind = match prompt.kind.as_str() {
        "system" => SystemPrompt,
        "safety" => Guardrails,
        "tool" => ToolGuidance,
        "subagent" => Subagents,
        _ => return None,
    };
    let name = if prompt.name.is_empty() { paths::stem(&prompt.path) } else { &prompt.name };
    let is_in_code = analysis.file(&prompt.path)?.language.grammar().is_some();
    (!is_in_code).then(|| Component {
        kind,
        name: name.to_owned(),
        path: prompt.path.clone(),
        line: prompt.line,
        tokens: prompt.tokens,
    })
}

fn is_set_aside(file: &File) -> bool {
    let ruled_out = |label| matches!(label, Label::Test | Label::Generated | Label::Vendored);
    let illustrations = known("illustration_folders");
    // A skill may be called `docs`.
    let mut folders =
        paths::folder(&file.path).split('/').take_while(|name| !is_in_any_case("skills", name));
    file.ruling.as_ref().is_some_and(|ruling| ruled_out(ruling.label))
        || folders.any(|name| illustrations.has_term(name))
}

fn kind_of(analysis: &Analysis<'_>, file: &File, skills: &FxHashSet<&str>) -> Option<Kind> {
    let path = file.path.as_str();
    let (name, folder) = (paths::file_name(path), paths::folder(path));
    let is_code = file.language.is_code();
    if is_skill(path) {
        return Some(Skills);
    }
    // A skill at the root would claim the whole repository.
    let skill = paths::ancestors(path).find(|above| skills.contains(above));
    if skill.is_some_and(|skill| !skill.is_empty() || folder == "scripts") {
        return is_code.then_some(Scripts);
    }
    let parent = paths::file_name(folder);
    // Such as `.agents/hooks/`, where a harness keeps a project's settings.
    let is_setting = paths::file_name(paths::folder(folder)).starts_with('.');
    let is_setting_in = |folders| is_setting && is_in_any_case(folders, parent);
    if is_code {
        let is_plugin = is_setting && known("plugin_folders").has_term(parent);
        return is_plugin.then_some(Plugins).or(is_setting_in("tool tools").then_some(Scripts));
    }
    let lower = name.to_ascii_lowercase();
    let is_prose = has_extension(path, PROSE) && !is_in_any_case("readme index", paths::stem(path));
    let is_data = has_extension(path, "json toml yaml yml");
    let holds_agents = known("subagent_folders").has_term(parent);
    let is_dotfile = name.starts_with('.') && !name[1..].contains('.');
    let kinds = [
        (is_context_file(analysis, path), Memory),
        (known("system_prompt_files").has_term(name), SystemPrompt),
        (is_in_any_case("guardrails.md", name), Guardrails),
        (name == "TOOLS.md" || known("tool_guidance_files").has_term(name), ToolGuidance),
        (
            lower.ends_with(".agent.md") || holds_agents && (is_prose || is_data && is_setting),
            Subagents,
        ),
        (is_setting_in("rules") && lower.ends_with(".rules"), Guardrails),
        (is_data && known("guardrail_folders").has_term(parent), Guardrails),
        (is_setting && is_prose && known("memory_folders").has_term(parent), Memory),
        (parent.starts_with('.') && lower.ends_with("instructions.md"), Memory),
        (is_dotfile && known("memory_dotfile_endings").ends(&lower), Memory),
        (known("plugin_manifest_endings").ends(&lower), Plugins),
        (is_in_any_case("hooks.json", name), Plugins),
    ];
    kinds.into_iter().find(|(holds, _)| *holds).map(|(_, kind)| kind)
}

/// AGENTS.md and its kin. `agents.md` in small letters is more often a page about agents, so it
/// counts at the root alone. `NAME.md` in capitals counts beside a `.name/` folder.
fn is_context_file(analysis: &Analysis<'_>, path: &str) -> bool {
    let (stem, folder) = (paths::stem(path), paths::folder(path));
    let is_capitals = !stem.bytes().any(|byte| byte.is_ascii_lowercase());
    let has_settings_folder = || {
        let settings = paths::join(folder, &format!(".{}", stem.to_ascii_lowercase())) + "/";
        let first = analysis.files.partition_point(|file| file.path < settings);
        analysis.files.get(first).is_some_and(|file| file.path.starts_with(&settings))
    };
    has_extension(path, "md")
        && (known("context_file_stems").has_term(stem) && (is_capitals || folder.is_empty())
            || is_capitals && has_settings_folder())
}

fn name_of(path: &str, kind: Kind) -> &str {
    let mut folders = paths::folder(path).rsplit('/');
    let is_named_by_folder =
        kind == Skills || kind == Plugins && has_extension(path, "json yaml toml");
    let folder = folders.find(|name| !name.is_empty() && !name.starts_with('.'));
    folder.filter(|_| is_named_by_folder).unwrap_or(paths::file_name(path))
}

/// Outside a folder of skills, `skill.md` is more often a text about the skill tool.
pub fn is_skill(path: &str) -> bool {
    let name = paths::file_name(path);
    let is_among_skills =
        || is_in_any_case("skills", paths::file_name(paths::folder(paths::folder(path))));
    name == "SKILL.md" || is_in_any_case("skill.md", name) && is_among_skills()
}

fn has_extension(path: &str, extensions: &str) -> bool {
    is_in_any_case(extensions, paths::extension(path))
}
