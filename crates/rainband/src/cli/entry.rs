//! The command line of a Rust topology's executable.

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use rainband_manifest::{Diagnostic, Loaded};
use rainband_topology::TopologyBuilder;

use super::args::{CheckArgs, ConfigArgs, RunArgs, command_line};
use super::{Failed, Outcome, console, delegate, exit_code, run, validate};

/// A Rainband topology. Without a command, it runs on this machine
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Executable {
    #[command(subcommand)]
    verb: Option<Verb>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    config: ConfigArgs,
}

#[derive(Subcommand)]
enum Verb {
    /// Runs the topology on this machine, until its input ends or it is stopped
    Run(RunArgs),
    /// Reports all of the topology's mistakes
    Validate(CheckArgs),
    /// Prints the topology's graph as JSON
    Describe,
}

/// Makes a program a topology's executable. Return its result from your own `main`.
///
/// The program then runs the topology on this machine, with the flags of `rainband run`. Given
/// `validate` it reports the topology's mistakes, and given `describe` it prints its graph as JSON.
///
/// A run handles Ctrl-C and SIGTERM. It sends `tracing`'s events to standard error, unless the
/// program has installed a subscriber of its own.
pub fn main(builder: TopologyBuilder) -> ExitCode {
    let Executable { verb, run, config } = Executable::parse_from(command_line());
    exit_code(match verb.unwrap_or(Verb::Run(run)) {
        Verb::Run(args) => run::run(check(builder, &args.check.set, &config), &args),
        Verb::Validate(args) => validate::validate(check(builder, &args.set, &config), &args),
        Verb::Describe => describe(builder),
    })
}

fn check(builder: TopologyBuilder, set: &[(String, String)], config: &ConfigArgs) -> Loaded {
    if let Some((name, _)) = set.first() {
        let message = format!("`--set {name}` has no effect on a Rust topology");
        let hint = format!("pass `-c {name}=VALUE`, and read it from the context's config");
        return Loaded::failed([Diagnostic::error(message, hint)]);
    }
    match (builder.build(), config.layers()) {
        (Ok(topology), Ok(layers)) => rainband_manifest::check(topology, &layers),
        (Err(invalid), _) => Loaded::failed(invalid.0.into_iter().map(Into::into)),
        (_, Err(diagnostic)) => Loaded::failed([diagnostic]),
    }
}

/// The graph has the topology's own settings only, as those of this machine do not belong to it.
fn describe(builder: TopologyBuilder) -> Outcome {
    let graph = builder.build().map_err(|invalid| Failed::Usage.because(invalid))?.graph;
    // `black_box` keeps the mark in one piece in the executable, where `delegate` looks for it.
    let format = std::hint::black_box(delegate::MARK);
    console::result(format_args!("{:#}", serde_json::json!({"format": format, "graph": graph})))
}
