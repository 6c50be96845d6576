//! Makes the command that sends its requests to the endpoint, from recipes/launch.toml.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use serde::Deserialize;
use tempfile::TempDir;

use super::session::Plan;
use crate::base::error::{Error, Result};
use crate::source::git;

const DUMMY_KEY: &str = "anatomy-dummy-key";

static TABLE: LazyLock<LaunchTable> = LazyLock::new(|| {
    toml::from_str(include_str!("../../recipes/launch.toml")).expect("a test reads the file")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LaunchTable {
    keys: Vec<String>,
    other_credentials: Vec<String>,
    homes: Vec<String>,
    env: BTreeMap<String, String>,
    /// By the name of the program.
    recipe: BTreeMap<String, Recipe>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Recipe {
    model: Option<String>,
    /// Treated as the book's, for this program alone: others add tools for each key that they find.
    keys: Vec<String>,
    /// Point it at the endpoint.
    args: Vec<String>,
    env: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
    /// Give it a task to run by itself, unless one of `has_task` shows that the user did.
    task: Vec<String>,
    has_task: Vec<String>,
    prints_version: Option<bool>,
}

pub struct Launch<'a> {
    plan: &'a Plan,
    url: &'a str,
    recipe: Option<&'static Recipe>,
    /// Holds the recipe's files, and a fresh install's home and repository.
    scratch: TempDir,
}

impl<'a> Launch<'a> {
    pub fn prepare(plan: &'a Plan, url: &'a str) -> Result<Self> {
        let recipe = TABLE.recipe.get(&plan.program());
        if plan.model.is_some() && recipe.is_none() {
            let known = Vec::from_iter(TABLE.recipe.keys().map(String::as_str)).join(", ");
            return Err(Error::new(format!("--model works only with {known}"))
                .with_help("name the model in the command itself"));
        }
        let failed = |cause| Error::cannot("write to", &env::temp_dir(), cause);
        let scratch = tempfile::Builder::new().prefix("anatomy-").tempdir().map_err(failed)?;
        let launch = Self { plan, url, recipe, scratch };
        for (name, text) in recipe.iter().flat_map(|recipe| &recipe.files) {
            let text = launch.fill(text).unwrap_or_default();
            fs::write(launch.scratch.path().join(name), text).map_err(failed)?;
        }
        if plan.is_fresh {
            fs::create_dir(launch.fresh("home")).map_err(failed)?;
            git::run(launch.scratch.path(), &["init", "--quiet", "project"])?;
        }
        Ok(launch)
    }

    pub fn knows(program: &str) -> bool {
        TABLE.recipe.contains_key(program)
    }

    pub fn has_recipe(&self) -> bool {
        self.recipe.is_some()
    }

    pub fn command(&self) -> Command {
        let (mut command, own) = (self.program(), &self.plan.command[1..]);
        if let Some(recipe) = self.recipe {
            // The task approves everything, so it is never given where a real model answers.
            let needs_task = self.plan.upstream.is_none()
                && !self.plan.has_terminal
                && !own.iter().any(|arg| recipe.has_task.iter().any(|flag| is_flag(arg, flag)));
            let args = recipe.args.iter().chain(recipe.task.iter().filter(|_| needs_task));
            command.args(args.filter_map(|arg| self.fill(arg)));
        }
        command.args(own.iter().map(|arg| self.anchored(arg)));
        command
    }

    /// Only for a program that is known to take the flag.
    pub fn version_command(&self) -> Option<Command> {
        self.recipe.filter(|recipe| recipe.prints_version != Some(false))?;
        let mut command = self.program();
        command.arg("--version");
        Some(command)
    }

    fn program(&self) -> Command {
        let program = &self.plan.command[0];
        let is_path = Path::new(program).components().count() > 1;
        let mut command =
            Command::new(if is_path { self.anchored(program) } else { program.clone() });
        for (name, value) in TABLE.env.iter().chain(self.recipe.iter().flat_map(|it| &it.env)) {
            command.envs(self.fill(value).map(|value| (name, value)));
        }
        let host = self.url.trim_start_matches("http://").rsplit_once(':').map_or("", |it| it.0);
        let direct =
            env::var("NO_PROXY").or(env::var("no_proxy")).map(|list| format!("{list},{host}"));
        let direct = direct.unwrap_or(host.to_owned());
        command.env("NO_PROXY", &direct).env("no_proxy", &direct);
        let keys = TABLE.keys.iter().chain(self.recipe.into_iter().flat_map(|it| &it.keys));
        match &self.plan.upstream {
            None => {
                command.envs(keys.map(|key| (key, DUMMY_KEY)));
                for name in &TABLE.other_credentials {
                    command.env_remove(name);
                }
            }
            // A local server wants no key, yet harnesses refuse to start without one.
            Some(upstream) if upstream.is_local() => {
                let unset = keys.filter(|key| env::var_os(key).is_none());
                command.envs(unset.map(|key| (key, DUMMY_KEY)));
            }
            Some(_) => {}
        }
        if self.plan.is_fresh {
            for name in &TABLE.homes {
                command.env_remove(name);
            }
            let (home, project) = (self.fresh("home"), self.fresh("project"));
            command.env("HOME", &home).env("USERPROFILE", &home).env("PWD", &project);
            command.current_dir(project);
        }
        if let Some(folder) = &self.plan.folder {
            command.current_dir(folder).env("PWD", folder);
        }
        command.envs(self.plan.variables.iter().cloned());
        command
    }

    fn fresh(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// A fresh install runs in another folder, from which a script's relative path leads nowhere.
    fn anchored(&self, arg: &OsStr) -> OsString {
        let is_file = self.plan.is_fresh && Path::new(arg).is_file();
        std::path::absolute(arg).ok().filter(|_| is_file).map_or(arg.to_owned(), Into::into)
    }

    /// `None` where it needs a model, and there is none.
    fn fill(&self, template: &str) -> Option<String> {
        let model = self.plan.model.as_ref().or(self.recipe.and_then(|it| it.model.as_ref()));
        let text = template.replace("{url}", self.url);
        let text = text.replace("{dir}", &self.scratch.path().to_string_lossy());
        if text.contains("{model}") { Some(text.replace("{model}", model?)) } else { Some(text) }
    }
}

fn is_flag(arg: &OsStr, flag: &str) -> bool {
    arg.to_string_lossy().split('=').next() == Some(flag)
}
