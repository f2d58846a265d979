use crate::support::{ECHO, Home, Launch};

#[test]
fn a_valid_topology_is_not_run() {
    let home = Home::with(&[("job/pyleus_topology.yaml", ECHO)]);
    let done = home.rainband("validate job").start().wait().exits(0);
    assert_eq!((&*done.stdout, &*done.stderr), ("`echo` is valid, with 2 components\n", ""));
}

#[test]
fn every_mistake_is_reported_with_its_place() {
    let broken = ECHO.replace("tasks", "taks").replace("print", "\"prin\\e\"");
    let home = Home::with(&[("job.yaml", &broken), (".storm/storm.yaml", "\ntopology.debug: 1")]);
    for verb in ["validate", "run"] {
        let done = home.rainband(&format!("{verb} job.yaml")).done().exits(2);
        assert!(done.stdout.is_empty() && !done.stderr.contains('\x1b'));
        let done = done.says("job.yaml:3").says("did you mean `tasks`?").says("job.yaml:4");
        done.says("storm.yaml:2").says("found 3 errors");
    }
    let report = home.rainband("validate job.yaml --json").done().exits(2).json();
    assert_eq!((&report["valid"], &report["problems"][1]["line"]), (&false.into(), &3.into()));
}

#[test]
fn a_path_without_a_topology_is_explained() {
    let home = Home::with(&[("project/Cargo.toml", "")]);
    home.rainband("validate gone").done().exits(2).says("cannot read gone");
    home.rainband("validate .").done().exits(2).says("holds no topology file");
    home.rainband("run project").done().exits(2).says("use `cargo run`");
}
