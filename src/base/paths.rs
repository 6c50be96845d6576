//! Paths inside a scanned tree: relative to its root, with `/` on every platform.

/// The folder that holds `path`; empty at the root.
pub fn folder(path: &str) -> &str {
    split_at_last(path, b'/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    split_at_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The file name without its last extension.
pub fn stem(path: &str) -> &str {
    split_extension(path).0
}

pub fn extension(path: &str) -> &str {
    split_extension(path).1
}

fn split_extension(path: &str) -> (&str, &str) {
    let name = file_name(path);
    split_at_last(name, b'.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

/// As `rsplit_once`, which is slower on short text.
fn split_at_last(text: &str, mark: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}

/// The folders above `path`, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |above| (!above.is_empty()).then(|| folder(above)))
}

/// `relative` as seen from `folder`, with `.` and `..` resolved.
pub fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// `com/example` of `src/main/java/com/example`, where the folders spell the name of a package.
pub fn below_source_root(folder: &str) -> Option<&str> {
    let names = Vec::from_iter(folder.split('/'));
    let is_root = |it: &[&str]| it[0] == "src" && ["java", "kotlin", "scala"].contains(&it[2]);
    let depth = names.windows(3).position(is_root)? + 3;
    Some(folder.splitn(depth + 1, '/').nth(depth).unwrap_or_default())
}
