use serde_json::json;

use crate::support::{Home, Launch, example};

/// A home with the fixture as `job`.
fn home(files: &[(&str, &str)]) -> Home {
    let home = Home::with(files);
    std::os::unix::fs::symlink(example("test-fixture"), home.path("job")).unwrap();
    home
}

#[test]
fn the_examples_run() {
    let home = Home::with(&[]);
    let names = home.command(example("name-count"), "-c names.total=9").done().exits(0).rows();
    assert_eq!(names.len(), 9);
    assert!(names.iter().all(|row| row["name"].as_str().unwrap().ends_with("!!!")));
    let mut words = home.command(example("random-sentences"), "-c topology.debug=true").start();
    words.await_log("emits on");
    words.signal(rustix::process::Signal::INT);
    assert!(words.wait().exits(0).rows().iter().any(|row| row["word"] == "the"));
}

#[test]
fn settings_have_the_precedence_of_storm() {
    let file =
        |by| ["file", "topology", "flag", "bolt"].map(|key| format!("by.{key}: {by}\n")).concat();
    let home = home(&[(".storm/storm.yaml", &file("home")), ("other.yaml", &file("other"))]);
    let asked = "config by.file\nconfig by.topology\nconfig by.flag\nconfig by.bolt\n";
    for (flags, file) in [("", "\"home\""), ("--config other.yaml", "\"other\"")] {
        let words = format!("-c by.flag=[1] {flags} run job -c by.bolt=flag");
        let said = home.rainband(&words).fed(asked).exits(0).rows();
        let expected = [file, "\"topology\"", "[1]", "\"bolt\""].map(|said| json!({"said": said}));
        assert_eq!(said, expected);
    }
}

#[test]
fn it_validates_and_describes_itself() {
    let home = home(&[]);
    assert_eq!(home.rainband("validate job --json").done().exits(0).json()["valid"], true);
    home.rainband("validate job -c topology.workers=0").done().exits(2).says("above 0");
    home.rainband("run job --set a=1").done().exits(2).says("no effect on a Rust topology");
    let described = home.command(home.path("job"), "describe").done().exits(0).json();
    assert_eq!(described["graph"]["components"][1]["inputs"][0]["grouping"], "shuffle");
}

#[test]
fn another_program_is_not_run() {
    Home::with(&[]).rainband("run /bin/sh").done().exits(2).says("/bin/sh is not a topology");
}

#[test]
fn timeouts_are_shown_apart_from_failures_under_the_bolt_at_fault() {
    let home = home(&[]);
    let words = "run job -c topology.message.timeout.secs=1 --summary out.json";
    let done = home.rainband(words).fed("fine\nforget\nfail one\nfail two\n").exits(1);
    let row = done.stderr.lines().find(|line| line.starts_with("obey ")).unwrap();
    assert!(row.split_whitespace().skip(5).take(2).eq(["4", "2"]), "{row}");
    done.says("warning: bolt `obey` failed 6 tuples (2 by timeout)");
    let bolt = &home.json("out.json")["components"]["obey"];
    assert_eq!((&bolt["failed"], &bolt["timed_out"]), (&json!(6), &json!(2)));
}

#[test]
fn metrics_and_errors_are_shown_without_their_escapes() {
    let done = home(&[]).rainband("run job").fed("fail \x1b[2J\u{9b}\u{202e}\n").exits(1);
    assert!(!done.stderr.contains(['\x1b', '\u{9b}', '\u{202e}']), "{}", done.stderr);
    done.says(r"error: bolt `obey` (task 2): \u{1b}[2J\u{9b}\u{202e}")
        .says(r"obey.orders\u{1b}[31m: 2")
        .says("obey.depth: 1.5")
        .says("obey.length: count 2, p50 14, p99 14");
}
