//! `new`: a project to start from.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, ValueEnum};
use serde_json::json;

use super::{Failed, Outcome, console};

const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("../../template/Cargo.toml.in")),
    ("src/main.rs", include_str!("../../template/main.rs")),
    ("README.md", include_str!("../../template/README.md")),
    (".gitignore", "/target\n"),
];

/// Cargo refuses a program of one of these names, or could not tell it from Rainband's crates.
const RESERVED: [&str; 5] = ["build", "deps", "examples", "incremental", "rainband"];

#[derive(Args)]
pub(super) struct NewArgs {
    /// The folder to make; its name is the project's
    name: PathBuf,
    /// The project's language; only Rust is available
    #[arg(long, value_enum, default_value_t = Language::Rust)]
    lang: Language,
    /// A checkout of Rainband, or its git URL, to depend on [default: this command's own source]
    #[arg(long, value_name = "FOLDER|URL")]
    source: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Language {
    Rust,
    Python,
    Java,
}

pub(super) fn new(NewArgs { name: folder, lang, source }: &NewArgs) -> Outcome {
    let shown = folder.display();
    if *lang != Language::Rust {
        let message = format!("{lang:?} projects are not available yet; use `--lang rust`");
        return Err(Failed::Usage.because(message));
    }
    let name = folder.file_name().and_then(|name| name.to_str()).filter(|name| is_name(name));
    let name = name.ok_or_else(|| {
        Failed::Usage.because(format_args!(
            "a project cannot be named {shown}: a name starts with a letter, has only letters, \
             digits, - and _, and is none of {}",
            RESERVED.join(", ")
        ))
    })?;
    if folder.exists() && !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Failed::Usage.because(format_args!("{shown} exists; choose another name")));
    }
    write(folder, name, &dependency(source.as_deref())?).map_err(|error| {
        Failed::WhileRunning.because(format_args!("cannot make {shown}: {error}"))
    })?;
    console::say(&format!("made {shown}; in it, `cargo run` runs it and `cargo test` tests it"));
    Ok(())
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        && !RESERVED.contains(&name)
}

/// The root of the checkout that this command was built from, which may be gone.
fn own_checkout() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap_or(package)
}

/// The keys of the project's dependency on Rainband. A JSON string is a TOML string too.
fn dependency(source: Option<&str>) -> Outcome<String> {
    let own_origin = option_env!("RAINBAND_GIT_URL").zip(option_env!("RAINBAND_GIT_REVISION"));
    let checkout = match (source, own_origin) {
        (Some(url), _) if url.contains("://") => return Ok(format!("git = {}", json!(url))),
        (None, Some((url, rev))) => {
            return Ok(format!("git = {}, rev = {}", json!(url), json!(rev)));
        }
        (Some(folder), _) => Path::new(folder),
        (None, None) => own_checkout(),
    };
    let package = checkout.join("crates/rainband").canonicalize().map_err(|_| {
        Failed::Usage.because(format_args!(
            "{} holds no checkout of Rainband; name one, or a git URL, with `--source`",
            checkout.display()
        ))
    })?;
    Ok(format!("path = {}", json!(package.to_string_lossy())))
}

fn write(folder: &Path, name: &str, dependency: &str) -> io::Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    for (path, template) in FILES {
        let text = template.replace("{{name}}", name).replace("{{dependency}}", dependency);
        fs::write(folder.join(path), text)?;
    }
    // With our lock file the project starts from versions that were tested, and are downloaded.
    let lock = fs::read(own_checkout().join("Cargo.lock")).ok();
    lock.map_or(Ok(()), |lock| fs::write(folder.join("Cargo.lock"), lock))
}
