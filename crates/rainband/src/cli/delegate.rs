//! Hands a verb over to a Rust topology's executable.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::Failed;

/// What every executable that calls [`main`](super::main) contains. Looking for it spares us from
/// running some other program to find out what it is.
pub(super) const MARK: &str = "rainband-topology-executable/1";

/// How ELF, 64-bit Mach-O and universal binaries start.
const MAGIC: [[u8; 4]; 3] = [*b"\x7fELF", *b"\xcf\xfa\xed\xfe", *b"\xca\xfe\xba\xbe"];

/// Whether `path` is a compiled program. Its mode says nothing, as on some file systems every file
/// is executable.
pub(super) fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && MAGIC.contains(&start)
}

/// Replaces this process by the program, with the verb and flags of `matches`. So signals and the
/// exit status need no forwarding, and this only returns if it fails.
pub(super) fn hand_over(program: &Path, grammar: &clap::Command, matches: &ArgMatches) -> Failed {
    let shown = program.display();
    let error = match fs::read(program) {
        Ok(bytes) if memchr::memmem::find(&bytes, MARK.as_bytes()).is_none() => {
            let message = format!("{shown} is not a topology: it does not call `rainband::main`");
            return Failed::Usage.because(message);
        }
        // A bare name would be looked up on the PATH.
        Ok(_) => Command::new(Path::new(".").join(program)).args(words(grammar, matches)).exec(),
        Err(error) => error,
    };
    Failed::Usage.because(format_args!("cannot run {shown}: {error}"))
}

/// The command line without its positional arguments, and with the verb first.
fn words(grammar: &clap::Command, matches: &ArgMatches) -> Vec<OsString> {
    let (verb, matches) = matches.subcommand().expect("a verb is required");
    let arguments = grammar.find_subcommand(verb).into_iter().flat_map(|it| it.get_arguments());
    let mut words = vec![verb.into()];
    for argument in arguments {
        let (id, long) = (argument.get_id().as_str(), argument.get_long());
        let flag = long.map(|long| format!("--{long}"));
        let Some(flag) = flag.or(argument.get_short().map(|short| format!("-{short}"))) else {
            continue;
        };
        if !matches.ids().any(|given| given == id)
            || matches.value_source(id) != Some(ValueSource::CommandLine)
        {
            continue;
        }
        for value in matches.get_raw(id).into_iter().flatten() {
            let word = words.push_mut(OsString::from(&flag));
            if argument.get_action().takes_values() {
                word.extend(["=".as_ref(), value]);
            }
        }
    }
    words
}
