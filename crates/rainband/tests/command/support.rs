//! Starts programs in a folder of their own, and waits for what they say.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Once;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value as Json;
use tempfile::TempDir;

pub const RAINBAND: &str = env!("CARGO_BIN_EXE_rainband");
pub const WORD_COUNT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/word-count");

/// Prints the lines of standard input.
pub const ECHO: &str = "name: echo
topology:
  - spout: {name: lines, type: stdin, tasks: 2}
  - bolt: {name: out, type: print, groupings: [shuffle_grouping: lines]}
";

fn target_folder() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// Cargo, offline, with the target folder that these tests were built in.
pub fn cargo(folder: impl AsRef<Path>, args: &[&str]) -> Done {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", target_folder());
    cargo.args(["--offline", "--quiet"]).args(args).done().exits(0)
}

/// The executable of one of the package's examples.
pub fn example(name: &str) -> PathBuf {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| drop(cargo(env!("CARGO_MANIFEST_DIR"), &["build", "--examples"])));
    target_folder().join("debug/examples").join(name)
}

/// The working folder and the home of a test's programs.
pub struct Home(TempDir);

impl Home {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let home = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| home.write(name, text));
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn json(&self, name: &str) -> Json {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// `words` are separated by spaces.
    pub fn command(&self, program: impl AsRef<OsStr>, words: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("HOME", self.0.path()).env("TERM", "xterm");
        command.env_remove("RAINBAND_LOG").env_remove("RUST_BACKTRACE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.args(words.split_whitespace());
        command
    }

    pub fn rainband(&self, words: &str) -> Command {
        self.command(RAINBAND, words)
    }

    /// Runs the word-count example.
    pub fn word_count(&self, words: &str) -> Command {
        let mut command = self.rainband(&format!("run {words}"));
        command.arg(WORD_COUNT);
        command
    }
}

pub trait Launch {
    fn start(&mut self) -> Running;

    fn done(&mut self) -> Done;

    /// Runs to the end with this standard input.
    fn fed(&mut self, input: &str) -> Done {
        let mut running = self.start();
        running.send(input);
        running.close_input();
        running.wait()
    }
}

impl Launch for Command {
    fn start(&mut self) -> Running {
        Running(Some(self.spawn().unwrap()))
    }

    fn done(&mut self) -> Done {
        self.output().unwrap().into()
    }
}

/// A process, which is killed if its test fails.
pub struct Running(Option<Child>);

impl Running {
    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn send(&mut self, text: &str) {
        self.child().stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn close_input(&mut self) {
        self.child().stdin = None;
    }

    pub fn signal(&mut self, signal: Signal) {
        kill_process(Pid::from_child(self.child()), signal).unwrap();
    }

    #[track_caller]
    pub fn await_result(&mut self, part: &str) {
        read_until(self.child().stdout.as_mut().unwrap(), part);
    }

    #[track_caller]
    pub fn await_log(&mut self, part: &str) {
        read_until(self.child().stderr.as_mut().unwrap(), part);
    }

    /// Waits for its end, with its standard input left open.
    pub fn wait(mut self) -> Done {
        let _input = self.child().stdin.take();
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// Reads up to the end of `part`, and no further.
#[track_caller]
pub fn read_until(reader: impl Read, part: &str) -> String {
    let (mut reader, mut read) = (BufReader::with_capacity(1, reader), Vec::new());
    while !read.ends_with(part.as_bytes()) {
        let count = reader.read_until(*part.as_bytes().last().unwrap(), &mut read).unwrap_or(0);
        assert!(count > 0, "{:?} ends before {part:?}", String::from_utf8_lossy(&read));
    }
    String::from_utf8(read).unwrap()
}

pub struct Done {
    code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Done {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }
}

impl Done {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "{}\nlacks {part:?}", self.stderr);
        self
    }

    /// Each line of its standard output.
    pub fn rows(&self) -> Vec<Json> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// All of its standard output.
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
