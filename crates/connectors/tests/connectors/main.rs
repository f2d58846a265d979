//! The connectors, through the test kit.

mod files;
mod print;
mod retries;

use std::fs;

use rainband_connectors::LineSpout;
use rainband_topology::{SpoutBuilder, TopologyBuilder};
use tempfile::TempDir;

/// A folder with these files.
fn folder(files: &[(&str, &[u8])]) -> TempDir {
    // The brackets show that the folder's own name is never taken for a pattern.
    let folder = TempDir::with_prefix("[rainband]").unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Adds the spout `lines`.
fn add_lines<'a>(
    builder: &'a mut TopologyBuilder,
    folder: &TempDir,
    path: &'static str,
) -> SpoutBuilder<'a> {
    let folder = folder.path().to_owned();
    builder.spout("lines", move || LineSpout::file_in(&folder, path))
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}
