//! Fingerprints the code and data behind each result, so that no stale fact is ever reused.
//!
//! Comments, layout, tests, documents and unrelated crates are left out, since they change no result.

use std::fs;
use std::path::{Path, PathBuf};

/// The crates that read files or count tokens, by the starts of their names.
const CRATES: [&str; 10] = [
    "tree-sitter",
    "tokei",
    "tiktoken",
    "regex",
    "saphyr",
    "toml",
    "json5",
    "encoding_rs",
    "rustc-hash",
    "postcard",
];

/// What goes into one file's facts, into a scan on top of that, and into an audit on top of both.
const READING: [&str; 2] = ["src/base", "src/syntax"];
const JUDGING: [&str; 9] = [
    "src/analysis.rs",
    "src/classify",
    "src/config",
    "src/index",
    "src/inventory",
    "src/scan",
    "src/settings",
    "queries",
    "model",
];
const AUDITING: [&str; 2] = ["src/graph", "src/audit"];

fn main() {
    let query_folders = listed(Path::new("queries")).into_iter().filter(|path| path.is_dir());
    let reading: Vec<_> = READING.map(PathBuf::from).into_iter().chain(query_folders).collect();
    fingerprint("EXTRACTION_HASH", &reading);
    fingerprint("RULES_HASH", &[&reading[..], &JUDGING.map(PathBuf::from)].concat());
    fingerprint("AUDIT_HASH", &AUDITING.map(PathBuf::from));
    for read in ["templates", "corpus-manifests", "Cargo.lock"] {
        if Path::new(read).exists() {
            println!("cargo::rerun-if-changed={read}");
        }
    }
}

fn fingerprint(variable: &str, roots: &[PathBuf]) {
    let mut text = String::new();
    for root in roots {
        println!("cargo::rerun-if-changed={}", root.display());
        add(root, &mut text);
    }
    let lock = fs::read_to_string("Cargo.lock").unwrap_or_default();
    let crates =
        lock.split("name = \"").filter(|it| CRATES.iter().any(|name| it.starts_with(name)));
    text.extend(crates.flat_map(|entry| entry.lines().take(2)));
    // FNV-1a: unlike the standard hasher, it is the same in every toolchain.
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    println!("cargo::rustc-env={variable}={hash:016x}");
}

fn listed(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn add(path: &Path, text: &mut String) {
    listed(path).iter().for_each(|inner| add(inner, text));
    let comment = match path.extension().and_then(|extension| extension.to_str()) {
        _ if path.ends_with("tests.rs") => return,
        _ if path.ends_with("first-request.json") => "//",
        Some("rs") => "//",
        Some("scm") => ";",
        Some("toml" | "txt") => "# ",
        _ => return,
    };
    let file = fs::read_to_string(path).unwrap_or_default().replace('\r', "");
    let lines =
        file.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default().lines().map(str::trim);
    text.extend(
        lines
            .filter(|line| !line.is_empty() && !line.starts_with(comment))
            .flat_map(|line| [line, "\n"]),
    );
}
