//! The `rainband` command.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use rainband_manifest::{Loaded, Variables};

use super::args::{CheckArgs, ConfigArgs, RunArgs, command_line};
use super::new::NewArgs;
use super::{Outcome, delegate, exit_code, new, run, validate};

/// Runs Apache Storm's model on a small, fast engine
#[derive(Parser)]
#[command(name = "rainband", version)]
struct Rainband {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    config: ConfigArgs,
}

#[derive(Subcommand)]
enum Verb {
    /// Runs a topology on this machine, until its input ends or it is stopped
    Run {
        /// A topology file, a folder that holds one, or a Rust topology's executable
        path: PathBuf,
        #[command(flatten)]
        args: RunArgs,
    },
    /// Reports all of a topology's mistakes
    Validate {
        /// A topology file, a folder that holds one, or a Rust topology's executable
        path: PathBuf,
        #[command(flatten)]
        args: CheckArgs,
    },
    /// Makes a project that runs and has a test
    New(NewArgs),
}

/// The `main` of the `rainband` command.
pub fn command() -> ExitCode {
    exit_code(dispatch())
}

fn dispatch() -> Outcome {
    let mut grammar = Rainband::command();
    let matches = grammar.try_get_matches_from_mut(command_line());
    let matches = matches.unwrap_or_else(|error| error.exit());
    let Rainband { verb, config } =
        Rainband::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match verb {
        Verb::Run { path, .. } | Verb::Validate { path, .. } if delegate::is_program(&path) => {
            Err(delegate::hand_over(&path, &grammar, &matches))
        }
        Verb::Run { path, args } => run::run(load(&path, &args.check, &config), &args),
        Verb::Validate { path, args } => validate::validate(load(&path, &args, &config), &args),
        Verb::New(args) => new::new(&args),
    }
}

fn load(path: &Path, args: &CheckArgs, config: &ConfigArgs) -> Loaded {
    let environment = std::env::vars_os()
        .filter_map(|(key, value)| key.into_string().ok().zip(value.into_string().ok()));
    let variables =
        Variables { set: args.set.iter().cloned().collect(), environment: environment.collect() };
    match config.layers() {
        Ok(layers) => rainband_manifest::load(path, &variables, &layers),
        Err(diagnostic) => Loaded::failed([diagnostic]),
    }
}
