//! The `rainband` command and Rust topologies' executables, as real processes.

mod executable;
mod new;
mod run;
mod stop;
mod support;
mod terminal;
mod tutorial;
mod validate;
