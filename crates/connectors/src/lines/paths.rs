//! Finds the files that a path or a pattern stands for.
//!
//! `glob::glob` does not do the walk, because it passes over names that are not UTF-8 in silence.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use glob::{MatchOptions, Pattern};
use rainband_topology::{Error, Result};

/// The files at `path`, which is relative to `folder`, in sorted order. A path that exists is never
/// taken for a pattern, and neither is `folder`.
pub(super) fn expand(folder: &Path, path: &Path) -> Result<Vec<PathBuf>> {
    let whole = folder.join(path);
    let shown = whole.display();
    match whole.metadata() {
        Ok(found) if found.is_dir() => {
            let pattern = whole.join("*");
            let hint = format!("to read the files in it, use the pattern {}", pattern.display());
            return Err(Error::new(format_args!("{shown} is a folder; {hint}")));
        }
        Ok(_) => return Ok(vec![whole]),
        Err(error) if !is_pattern(path.as_os_str()) => return Err(unreadable(&whole, &error)),
        Err(_) => {}
    }
    let mut files = Vec::new();
    walk(folder, &path.iter().collect::<Vec<_>>(), &mut files)?;
    for folder in files.extract_if(.., |path| path.is_dir()) {
        tracing::warn!("{shown} matches the folder {}, which is not read", folder.display());
    }
    if files.is_empty() {
        return Err(Error::new(format_args!("no file matches {shown}")));
    }
    files.sort();
    files.dedup();
    Ok(files)
}

fn is_pattern(text: &OsStr) -> bool {
    text.to_string_lossy().contains(['*', '?', '['])
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::new(format_args!("cannot read {}: {error}", path.display()))
}

/// Adds to `found` whatever `steps` lead to from `at`.
fn walk(at: &Path, steps: &[&OsStr], found: &mut Vec<PathBuf>) -> Result {
    match *steps {
        [] if at.symlink_metadata().is_ok() => found.push(at.into()),
        [] => {}
        [step, ref rest @ ..] if step == "**" => {
            let anything = [OsStr::new("*")];
            walk(at, if rest.is_empty() { &anything } else { rest }, found)?;
            // Links are not followed, as they could lead in a circle.
            for child in children(at, "*")?.iter().filter(|child| !child.is_symlink()) {
                walk(child, steps, found)?;
            }
        }
        [step, ref rest @ ..] if is_pattern(step) => {
            for child in children(at, &step.to_string_lossy())? {
                walk(&child, rest, found)?;
            }
        }
        [step, ref rest @ ..] => walk(&at.join(step), rest, found)?,
    }
    Ok(())
}

/// What matches `pattern` in `folder`, if that is one. As in a shell, `*` skips hidden names.
fn children(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let pattern = Pattern::new(pattern)
        .map_err(|error| Error::new(format_args!("{pattern} is not a pattern: {}", error.msg)))?;
    let listed = Path::new(".").join(folder);
    if !listed.is_dir() {
        return Ok(Vec::new());
    }
    let mut names: Vec<_> = fs::read_dir(listed)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
        .map_err(|error| unreadable(folder, &error))?;
    names.retain(|name| pattern.matches_with(&name.to_string_lossy(), options));
    Ok(names.iter().map(|name| folder.join(name)).collect())
}
