//! Paths inside a repository, which have `/` between their parts. The root is the empty path.

pub(crate) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of `path`, without its extension and with it.
pub(crate) fn split_name(path: &str) -> (&str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    (name.rsplit_once('.').map_or(name, |(stem, _)| stem), name)
}

/// `path` and each folder around it.
pub(super) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| folder(path)))
}

/// What follows `folder` in `path`, if it lies there.
pub(super) fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}

/// `relative` from `base`, with `.` and `..` worked out. What leaves the root keeps its `..`.
pub(super) fn join(base: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in base.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// How many folders two files share.
pub(crate) fn closeness(one: &str, other: &str) -> usize {
    one.bytes()
        .zip(other.bytes())
        .take_while(|(a, b)| a == b)
        .filter(|&(byte, _)| byte == b'/')
        .count()
}
