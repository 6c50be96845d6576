//! A folder or git repository that a test fills, and runs the program in.

// Each test binary uses a part of it.
#![allow(dead_code)]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_anatomy");

/// The root lies in a temporary folder, which also holds its cache and what a test puts beside it.
pub struct Tree {
    outer: tempfile::TempDir,
    pub root: PathBuf,
}

impl Tree {
    pub fn of(files: &[(&str, &str)]) -> Self {
        Self::at("harness", files)
    }

    pub fn at(place: &str, files: &[(&str, &str)]) -> Self {
        let outer = tempfile::tempdir().unwrap();
        let tree = Self { root: outer.path().join(place), outer };
        fs::create_dir_all(&tree.root).unwrap();
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub fn committed(files: &[(&str, &str)]) -> Self {
        let tree = Self::of(files);
        tree.commit("2025-01-15");
        tree
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        self.outer.path().join(name)
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_remove("CLICOLOR_FORCE").env("COLUMNS", "80");
        command.env("ANATOMY_CACHE_DIR", self.beside("cache"));
        command.env("GIT_CONFIG_GLOBAL", self.beside("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        self.git_on("2025-01-15", args)
    }

    pub fn git_on(&self, day: &str, args: &[&str]) -> String {
        let mut git = self.command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(args);
        let noon = format!("{day}T12:00:00+0000");
        git.env("GIT_AUTHOR_DATE", &noon).env("GIT_COMMITTER_DATE", &noon);
        stdout(git.output().unwrap()).trim().to_owned()
    }

    /// Commits all that is not ignored, and returns the commit.
    pub fn commit(&self, day: &str) -> String {
        if !self.root.join(".git").exists() {
            self.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        }
        self.git(&["add", "--all"]);
        self.git_on(day, &["commit", "--quiet", "--allow-empty", "--message", day]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(PROGRAM).args(args).output().unwrap()
    }

    /// Runs a shell script, in which `$0` is the program.
    pub fn shell(&self, script: &str) -> Output {
        self.command("sh").args(["-c", script, PROGRAM]).output().unwrap()
    }

    #[track_caller]
    pub fn text(&self, args: &[&str]) -> String {
        stdout(self.run(args))
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[args, &["--format", "json"]].concat())).unwrap()
    }

    /// With its files.
    #[track_caller]
    pub fn scan(&self, args: &[&str]) -> Value {
        self.json(&[&["scan", "--by-file"], args].concat())
    }

    /// Asserts exit status 2, no output, and one error that has all of `parts`.
    #[track_caller]
    pub fn fails(&self, args: &[&str], parts: &[&str]) {
        let output = self.run(args);
        let message = stderr(&output);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{message}");
        assert_eq!(message.matches("error:").count(), 1, "{message}");
        has(&message, parts);
    }
}

/// Of a run that has to succeed.
#[track_caller]
pub fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, stderr(&output));
    String::from_utf8(output.stdout).unwrap()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Any run of white space counts as one space, so tables and wrapped prose can be quoted.
#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(flat.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// One text field of each object in a list.
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[track_caller]
pub fn with_path<'a>(list: &'a Value, path: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item["path"] == path);
    found.unwrap_or_else(|| panic!("{path} is not in {list:#}"))
}

/// The path of each key, with `*` for any item of a list, and the type of each value but null.
pub fn shape(value: &Value, place: &str) -> BTreeSet<String> {
    let (kind, inner) = match value {
        Value::Null => return BTreeSet::from([place.to_owned()]),
        Value::Bool(_) => ("boolean", Vec::new()),
        Value::Number(_) => ("number", Vec::new()),
        Value::String(_) => ("string", Vec::new()),
        Value::Array(items) => ("list", items.iter().map(|item| ("*", item)).collect()),
        // A file has only the labels that it was given, and those may be corrected.
        Value::Object(keys) if place == "/files/*/labels" => {
            ("object", keys.values().map(|item| ("*", item)).collect())
        }
        Value::Object(keys) => ("object", keys.iter().map(|it| (it.0.as_str(), it.1)).collect()),
    };
    let inner = inner.into_iter().flat_map(|(key, item)| shape(item, &format!("{place}/{key}")));
    inner.chain([place.to_owned(), format!("{place}: {kind}")]).collect()
}

/// `then` is the text of a released file. Values may differ.
#[track_caller]
pub fn has_keys_of(now: &Value, then: &str) {
    let lost = &shape(&serde_json::from_str(then).unwrap(), "") - &shape(now, "");
    assert!(lost.is_empty(), "lost {lost:#?}");
}

/// Python of `count` code lines, which shares none with that of another name.
pub fn lines(name: &str, count: usize) -> String {
    (0..count).map(|number| format!("{name}_{number} = {number}\n")).collect()
}
