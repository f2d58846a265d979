//! The `rainband` command.

fn main() -> std::process::ExitCode {
    rainband::command()
}
