use std::fs::File;
use std::io;

use serde_json::json;

use crate::support::{Done, ECHO, Home, Launch, WORD_COUNT};

/// The counts that were printed, as `uniq -c` shows them but for its padding.
fn counts(done: &Done) -> Vec<String> {
    let mut rows = done.rows();
    rows.sort_by(|a, b| a["word"].as_str().cmp(&b["word"].as_str()));
    rows.iter().map(|row| format!("{} {}", row["count"], row["word"].as_str().unwrap())).collect()
}

#[test]
fn the_word_count_equals_that_of_the_standard_tools() {
    let home = Home::with(&[("odd.txt", "a\x0bb\x0ca\r\n\n\t\u{a0}é \"q\\ a\u{85}\x1c a")]);
    let text = format!("{WORD_COUNT}/ecclesiastes.txt");
    for (flags, file) in [("", &*text), ("--set input=odd.txt", "odd.txt")] {
        let mut tools = home.command("sh", "-c");
        tools.arg("tr -s '[:space:]' '\\n' | sort | uniq -c").env("LC_ALL", "C");
        let expected = tools.stdin(File::open(home.path(file)).unwrap()).done().exits(0).stdout;
        let expected: Vec<_> = expected.lines().map(str::trim_ascii_start).collect();
        assert_eq!(counts(&home.word_count(flags).done().exits(0)), expected);
    }
}

#[test]
fn a_path_is_relative_to_where_it_was_written() {
    let file = |path| ECHO.replace("stdin", &format!("file, options: {{path: '{path}'}}"));
    let home = Home::with(&[
        ("job/whole.yaml", &file("${input:-in.txt}")),
        ("job/part.yaml", &file("in.${kind}")),
        ("job/in.txt", "beside"),
        ("in.txt", "here"),
    ]);
    for (words, line) in [
        ("run job/whole.yaml", "beside"),
        ("run job/whole.yaml --set input=in.txt", "here"),
        ("run job/whole.yaml --set input=*.txt", "here"),
        ("run job/part.yaml --set kind=txt", "beside"),
    ] {
        assert_eq!(home.rainband(words).done().exits(0).json(), json!({"line": line}), "{words}");
    }
}

#[test]
fn a_pipe_can_stand_for_a_file() {
    let done = Home::with(&[]).word_count("--set input=/dev/stdin").fed("a b\na");
    assert_eq!(counts(&done.exits(0)), ["2 a", "1 b"]);
}

#[test]
fn the_summary_and_the_table_hold_the_counts() {
    let home = Home::with(&[("in", "a b\na\n")]);
    let done = home.word_count("--set input=in --summary out.json --json").done().exits(0);
    let summary = home.json("out.json");
    assert_eq!(done.rows().last(), Some(&summary));
    assert!(summary["seconds"].is_f64());
    let keys = ["emitted", "executed", "acked", "failed", "timed_out", "dropped", "restarts"];
    let counts = |name| json!(keys.map(|key| &summary["components"][name][key]));
    assert_eq!(counts("lines"), json!([2, 0, 2, 0, 0, 0, 0]));
    assert_eq!(counts("words"), json!([3, 2, 2, 0, 0, 0, 0]));
    let row = done.stderr.lines().find(|line| line.starts_with("words")).unwrap();
    assert!(row.split_whitespace().take(8).eq(["words", "2", "3", "2", "2", "0", "0", "0"]));
    assert!(!done.stderr.contains(['\r', '\x1b']), "a progress line is only for a terminal");
}

#[test]
fn bad_input_fails_the_run_after_what_precedes_it() {
    let home = Home::with(&[("echo.yaml", ECHO)]);
    home.write("in", b"a a\nb\xff\n");
    let done = home.word_count("--set input=in --summary out.json").done();
    assert_eq!(counts(&done.exits(1).says("in:2: byte 2 of the line (0xFF)")), ["2 a"]);
    assert_eq!(home.json("out.json")["faults"].as_array().unwrap().len(), 1);

    let piped = home.rainband("run echo.yaml").stdin(File::open(home.path("in")).unwrap()).done();
    assert_eq!(piped.exits(1).says("<stdin>:2: byte 2").rows().len(), 1);
    home.word_count("--set input=gone").done().exits(1).says("cannot read gone: No such file");
    home.word_count("--set input=/dev/zero")
        .done()
        .exits(1)
        .says("/dev/zero:1: the line is longer");
}

#[test]
fn closed_outputs_cause_no_panic() {
    let home = Home::with(&[("echo.yaml", ECHO)]);
    let closed = || io::pipe().unwrap().1;
    let complaint = "cannot write to standard output";
    home.word_count("").stdout(closed()).done().exits(1).says(complaint).says("closed the pipe");
    home.word_count("").stdout(closed()).stderr(closed()).done().exits(1);
    home.word_count("-c topology.debug=true").stderr(closed()).done().exits(0);
    home.rainband("validate echo.yaml").stdout(closed()).done().exits(1).says(complaint);
    home.rainband("validate gone").stderr(closed()).done().exits(2);
}

#[test]
fn lines_of_several_printers_never_mix() {
    let home =
        Home::with(&[("topology.yaml", &ECHO.replace("print", "print, parallelism_hint: 4"))]);
    let line = "x".repeat(9000);
    home.write("in", format!("{line}\n").repeat(500));
    let done = home.rainband("run .").stdin(File::open(home.path("in")).unwrap()).done().exits(0);
    assert!(done.rows() == vec![json!({"line": line}); 500]);
}

#[test]
fn a_value_from_the_environment_is_not_echoed_while_running() {
    let file = ECHO.replace("stdin", "file, options: {path: '${ENV-PLACE}/in'}");
    let home = Home::with(&[("topology.yaml", &file)]);
    let done = home.rainband("run . --json").env("PLACE", "swordfish").done().exits(1);
    assert!(!format!("{}{}", done.stdout, done.stderr).contains("swordfish"));
    done.says("cannot read ${ENV-PLACE}/in");
}

#[test]
fn bad_usage_exits_with_2() {
    let home = Home::with(&[]);
    for (flags, complaint) in [
        ("--duration -1", "from 0 to 1e9"),
        ("-w nan", "from 0 to 1e9"),
        ("--set input", "needs an ="),
        ("--set inptu=x", "did you mean `input`?"),
        ("-c topology.debug=3", "(from `-c`)"),
        ("--config gone.yaml", "cannot read gone.yaml"),
        ("--summary gone/out.json", "cannot write the summary to gone/out.json"),
    ] {
        assert_eq!(home.word_count(flags).done().exits(2).says(complaint).stdout, "");
    }
    home.word_count("").env("RAINBAND_LOG", "loud").done().exits(2).says("RAINBAND_LOG must be");
}
