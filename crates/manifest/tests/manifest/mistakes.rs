use rainband_manifest::Variables;

use crate::{START, listed, load_with};

#[track_caller]
fn refused(text: impl AsRef<[u8]>) -> Vec<String> {
    let loaded = load_with(text, &Variables::default());
    assert!(loaded.topology.is_none());
    listed(&loaded)
}

#[test]
fn each_mistake_is_reported_once_with_its_line_and_its_fix() {
    for case in include_str!("mistakes.txt").split("\n\n").skip(1) {
        let (rest, expected) = case.split_once("\n=> ").unwrap();
        let expected: Vec<_> = expected.trim_end().split("\n=> ").collect();
        let text = format!("{START}{rest}\n");
        assert_eq!(refused(&text), expected);
        assert_eq!(refused(format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
    }
}

#[test]
fn a_mistake_is_shown_under_its_line() {
    let loaded =
        load_with(format!("{START}config: {{é: 1, a: \"${{b}}\"}}"), &Variables::default());
    let shown = loaded.diagnostics[0].to_string();
    let excerpt = "topology.yaml:4:19
  |
4 | config: {é: 1, a: \"${b}\"}
  |                   ^^^^^^
";
    assert!(shown.contains(excerpt), "{shown}");
}

#[test]
fn files_beyond_the_limits_or_in_odd_encodings_are_refused() {
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let bomb = format!("a0: &a0 x\n{}", (0..20).map(level).collect::<String>());
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(900));
    for (text, complaint) in [
        ("#".repeat(2 << 20).into_bytes(), "larger than the limit of 1 MiB"),
        (format!("{}{}", "[".repeat(40), "]".repeat(40)).into(), "limit of 32 levels"),
        (bomb.into(), "limit of 50000 values"),
        (wide.into(), "4 MiB of text"),
        (b"name: a\n# caf\xe9\n".into(), "topology.yaml:2: the file is not UTF-8"),
        ("name:\u{a0}a\nworkers: 1".into(), "no-break spaces"),
        (b"\xff\xfen\0".into(), "not as UTF-16"),
    ] {
        let said = refused(text).concat();
        assert!(said.contains(complaint), "{said}");
    }
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let text = include_str!("../../../../examples/word-count/topology.yaml");
    for at in 0..text.len() {
        for filler in ["", "é: [", "\r"] {
            let damaged = format!("{}{filler}{}", &text[..at], &text[at + 1..]);
            let loaded = load_with(damaged, &Variables::default());
            assert!(loaded.topology.is_some() || !listed(&loaded).is_empty());
        }
    }
}
