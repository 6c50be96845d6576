//! Tells from a file's metadata that its content is still what it was, as git's index does.

use std::path::Path;

use crate::cache::Key;

/// What any change of the file changes. `None` while a change could still go unnoticed.
#[cfg(unix)]
pub fn of(path: &Path) -> Option<Key> {
    use std::os::unix::fs::MetadataExt;

    /// The coarsest clock of a file system, FAT's, ticks every two seconds.
    const SETTLING_SECONDS: i64 = 2;

    /// Another user may not be allowed to read what the cache knows.
    static READER: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        use rustix::process::{getegid, geteuid, getgroups};
        format!("{:?}", (geteuid(), getegid(), getgroups()))
    });

    let now = std::time::UNIX_EPOCH.elapsed().ok()?.as_secs() as i64;
    let file = path.metadata().ok().filter(|it| it.is_file())?;
    // A program can set `mtime` back, but not `ctime`.
    let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
    let place = [file.dev(), file.ino(), file.size()];
    let name = path.as_os_str().as_encoded_bytes();
    (file.mtime().max(file.ctime()) < now - SETTLING_SECONDS).then(|| {
        let [times, place] = [bytemuck::bytes_of(&times), bytemuck::bytes_of(&place)];
        crate::cache::key(&[name, times, place, READER.as_bytes()])
    })
}

/// Here the standard library has no time of a file that programs cannot set.
#[cfg(not(unix))]
pub fn of(_: &Path) -> Option<Key> {
    None
}
