use rainband_engine::testing::TestKit;
use rainband_topology::{TopologyBuilder, bolt_fn};
use tempfile::TempDir;

use crate::{add_lines, assert_has, folder};

/// The lines that are emitted, and the run's faults.
fn read(folder: &TempDir, path: &'static str, tasks: usize) -> (Vec<String>, String) {
    let mut builder = TopologyBuilder::new("read");
    add_lines(&mut builder, folder, path).tasks(tasks);
    builder.bolt("sink", || bolt_fn(|_, _| Ok(()))).shuffle("lines");
    let mut kit = TestKit::with_spouts(builder.build().unwrap());
    let faults = kit.finish().faults().join("\n");
    (kit.emitted("lines").iter().map(|tuple| tuple[0].to_string()).collect(), faults)
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for text in ["a\n\nb c\n", "a\r\n\r\nb c\r\n", "\u{feff}a\n\nb c\n", "a\n\nb c"] {
        let (lines, faults) = read(&folder(&[("in", text.as_bytes())]), "in", 1);
        assert_eq!((lines.join("|"), faults), ("a||b c".into(), String::new()), "{text:?}");
    }
}

#[test]
fn an_empty_file_has_no_lines() {
    assert_eq!(read(&folder(&[("in", b"")]), "in", 1), (Vec::new(), String::new()));
}

#[test]
fn patterns_are_read_in_sorted_order() {
    let files = folder(&[
        ("b.txt", b"b"),
        ("a.txt", b"a"),
        (".hidden.txt", b"hidden"),
        ("c.log", b"c"),
        ("d[1]", b"d"),
        ("sub.txt/deep/e.txt", b"e"),
    ]);
    let cases = [("*.txt", "ab"), ("[bc].*", "bc"), ("d[1]", "d"), ("**/?.txt", "abe")];
    for (pattern, expected) in cases.into_iter().chain([("*/deep/e.txt", "e"), ("s*/**", "e")]) {
        assert_eq!(read(&files, pattern, 1).0.concat(), expected, "{pattern}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_pattern_matches_a_name_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let files = folder(&[]);
    std::fs::write(files.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9.txt")), "a").unwrap();
    assert_eq!(read(&files, "*.txt", 1).0, ["a"]);
}

#[test]
fn several_tasks_emit_each_line_once() {
    let expected: Vec<_> = (0..30_000).map(|number| format!("{number:07}")).collect();
    let (first, second) = (expected[..20_001].join("\n"), expected[20_001..].join("\n"));
    let files = folder(&[("1", first.as_bytes()), ("2", second.as_bytes())]);
    for tasks in [2, 7] {
        let (mut lines, faults) = read(&files, "*", tasks);
        lines.sort();
        assert!(lines == expected && faults.is_empty(), "{tasks} tasks: {faults}");
    }
}

#[test]
fn a_path_without_a_file_is_refused() {
    let files = folder(&[("sub/in", b"a")]);
    assert_has(&read(&files, "gone", 1).1, "gone: No such file");
    assert_has(&read(&files, "sub", 1).1, "sub is a folder; to read the files in it");
    assert_has(&read(&files, "*.csv", 1).1, "no file matches");
    assert_has(&read(&files, "[a", 1).1, "[a is not a pattern");
}

#[test]
fn a_bad_line_is_named_and_those_before_it_are_processed() {
    let long = [b"a\nb\n", &vec![b'x'; 17 << 20][..]].concat();
    let cases: [(&[u8], &str, &str); 3] = [
        (b"a\nb\ncaf\xe9\nd\n", "ab", "in:3: byte 4 of the line (0xE9) is not UTF-8"),
        (b"\xff\xfea\0\n\0", "", "in:1: the text is UTF-16"),
        (&long, "ab", "in:3: the line is longer than the limit of 16 MiB"),
    ];
    for (bytes, before, fault) in cases {
        let (lines, faults) = read(&folder(&[("in", bytes)]), "in", 1);
        assert_eq!(lines.concat(), before);
        assert_has(&faults, fault);
    }
}
