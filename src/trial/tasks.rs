//! Tasks are folders, each with an instruction and a check. A set of small ones is built in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::betting::BatchPosition;
use super::files::{self, Listing};
use crate::base::error::{Error, Result};
use crate::base::files::{decode_source, write_atomically};

const INSTRUCTION: &str = "instruction.md";
pub const CHECK: &str = "check";
/// Linux takes no longer variable or argument.
const MOST_INSTRUCTION_BYTES: usize = 130_000;

pub struct Task {
    pub name: String,
    pub folder: PathBuf,
    pub instruction: String,
    /// Of all its files. Runs of an earlier version of the task do not count.
    pub digest: String,
    pub has_check: bool,
    pub place: BatchPosition,
}

/// In an order that has nothing to do with their names' meaning, and is the same everywhere.
pub fn read(folder: &Path, trial_folder: &Path) -> Result<Vec<Task>> {
    let failed = |cause| Error::cannot("read", folder, cause);
    let mut tasks = Vec::new();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let path = files::resolved(&path);
        if path.is_dir() && !name.starts_with('.') && !trial_folder.starts_with(&path) {
            tasks.push(Task::read(name, path)?);
        }
    }
    if tasks.is_empty() || folder.join(INSTRUCTION).exists() {
        return Err(Error::new(format!("{} is not a folder of tasks", folder.display()))
            .with_help(format!(
                "it needs one folder for each task, with {INSTRUCTION} and an executable {CHECK}"
            )));
    }
    tasks.sort_by_cached_key(|task| *blake3::hash(task.name.as_bytes()).as_bytes());
    Ok(tasks)
}

impl Task {
    fn read(name: String, folder: PathBuf) -> Result<Self> {
        let path = named(&folder, INSTRUCTION);
        let bytes = fs::read(&path).map_err(|cause| {
            Error::cannot("read", &path, cause).with_help("every folder of --tasks is a task")
        })?;
        let instruction = decode_source(&bytes).into_owned();
        let fault = match &instruction {
            text if text.trim().is_empty() => Some("it is empty"),
            text if text.contains('\0') => Some("it is not UTF-8 text"),
            text if text.len() > MOST_INSTRUCTION_BYTES => Some("a variable cannot hold so much"),
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(Error::cannot("use", &path, fault)))?;
        let check = folder.join(CHECK);
        let has_check = check.symlink_metadata().is_ok();
        if has_check && !files::is_executable(&check) {
            return Err(Error::cannot("run", &check, "it is not an executable file")
                .with_help(format!("chmod +x {CHECK}")));
        }
        let script = fs::read(&check).unwrap_or_default();
        let first_line = script.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let is_marked = first_line.starts_with(b"\xef\xbb\xbf");
        if is_marked || (first_line.starts_with(b"#!") && first_line.ends_with(b"\r")) {
            return Err(Error::cannot("run", &check, "it has CRLF line ends or a byte-order mark")
                .with_help("save it as plain UTF-8 with LF line ends"));
        }
        let (digest, _) = Listing::of_all(&folder)?.measure()?;
        Ok(Self { name, folder, instruction, digest, has_check, place: BatchPosition::default() })
    }
}

/// In any letter case.
fn named(folder: &Path, name: &str) -> PathBuf {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let other = entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name));
    let exact = folder.join(name);
    other.filter(|_| !exact.exists()).map_or(exact, |entry| entry.path())
}

/// Puts tasks in the order of the batches that they came in. `batches` names each of them.
pub fn arrange(tasks: Vec<Task>, batches: &[Vec<String>]) -> Vec<Task> {
    let mut by_name = BTreeMap::from_iter(tasks.into_iter().map(|task| (task.name.clone(), task)));
    let mut arranged = Vec::new();
    for (batch, names) in batches.iter().enumerate() {
        let members = Vec::from_iter(names.iter().filter_map(|name| by_name.remove(name)));
        let lefts = (1..=members.len()).rev();
        let placed = members.into_iter().zip(lefts);
        arranged.extend(
            placed.map(|(task, left)| Task { place: BatchPosition { batch, left }, ..task }),
        );
    }
    arranged
}

pub fn write_bundled(folder: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Bundled {
        instruction: String,
        check: String,
        #[serde(default)]
        files: BTreeMap<String, String>,
    }
    let text = include_str!("../../recipes/tasks.toml").replace("\r\n", "\n");
    let all: BTreeMap<String, Bundled> = toml::from_str(&text).expect("a test reads the file");
    for (name, Bundled { instruction, check, mut files }) in all {
        files.insert(INSTRUCTION.to_owned(), instruction + "\n");
        files.insert(CHECK.to_owned(), format!("#!/bin/sh\n{check}\n"));
        for (path, text) in files {
            write_atomically(&folder.join(&name).join(path), text.as_bytes())?;
        }
        let check = folder.join(&name).join(CHECK);
        files::make_executable(&check).map_err(|cause| Error::cannot("write", &check, cause))?;
    }
    Ok(())
}
