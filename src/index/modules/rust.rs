//! Rust: from `mod` items and the names of crates to files.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::tree::Tree;
use crate::base::paths;
use crate::source::Source;
use crate::syntax::imports::ModuleDeclaration;

/// Where the file of a `mod` item may lie, likeliest first.
pub fn module_paths(declared_in: &str, module: &ModuleDeclaration) -> Vec<String> {
    let folder = paths::folder(declared_in);
    let (own, beside) = (paths::join(folder, paths::stem(declared_in)), folder.to_owned());
    // Any other file owns its folder too if Cargo.toml or a `#[path]` leads to it.
    let bases = match paths::stem(declared_in) {
        _ if module.path.is_some() && module.within.is_empty() => vec![beside],
        "mod" => vec![beside],
        // Deeper down, these are ordinary modules unless a manifest says otherwise.
        "lib" | "main" if paths::file_name(folder) == "src" => vec![beside, own],
        _ => vec![own, beside],
    };
    let files = match &module.path {
        Some(path) => vec![path.clone()],
        None => vec![format!("{}.rs", module.name), format!("{}/mod.rs", module.name)],
    };
    let folders = bases.iter().map(|base| paths::join(base, &module.within));
    folders.flat_map(|base| files.iter().map(move |file| paths::join(&base, file))).collect()
}

/// The root of each library, by every name that a manifest of the tree gives it.
pub fn libraries(tree: &Tree<'_>, source: &Source) -> FxHashMap<String, usize> {
    let entries = Vec::from_iter(tree.named(|name| name == "Cargo.toml"));
    let manifests = entries.par_iter().filter_map(|entry| {
        Some((paths::folder(entry.path), source.text(entry.path)?.parse::<toml::Table>().ok()?))
    });
    let manifests: Vec<_> = manifests.collect();
    let mut roots = FxHashMap::default();
    for (folder, manifest) in &manifests {
        let text = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
        if let Some(root) =
            tree.at(&paths::join(folder, text("lib", "path").unwrap_or("src/lib.rs")))
        {
            let names = [text("package", "name"), text("lib", "name")].into_iter().flatten();
            roots.extend(names.map(|name| (name.replace('-', "_"), root)));
        }
    }
    for (_, manifest) in &manifests {
        let shared = manifest.get("workspace").and_then(|it| it.get("dependencies"));
        let tables = [manifest.get("dependencies"), shared].into_iter().flatten();
        for (name, dependency) in tables.filter_map(toml::Value::as_table).flatten() {
            let package = dependency.get("package").and_then(toml::Value::as_str);
            if let Some(&root) = package.and_then(|it| roots.get(&it.replace('-', "_"))) {
                roots.entry(name.replace('-', "_")).or_insert(root);
            }
        }
    }
    roots
}
