//! Records where Rainband's source is, for the projects that `rainband new` makes to depend on.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let package = env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets this");
    if let Some((url, revision)) = Path::new(&package).ancestors().nth(2).and_then(git_origin) {
        println!("cargo::rustc-env=RAINBAND_GIT_URL={url}");
        println!("cargo::rustc-env=RAINBAND_GIT_REVISION={revision}");
    }
}

/// The URL and revision of a checkout that Cargo made, and may delete again.
///
/// Cargo checks out `git/db/NAME` as `git/checkouts/NAME/REVISION`, and the last word of the
/// former's `FETCH_HEAD` is the URL.
fn git_origin(checkout: &Path) -> Option<(String, String)> {
    let name = checkout.parent()?.file_name()?;
    let database = checkout.ancestors().nth(3)?.join("db").join(name);
    let fetched = fs::read_to_string(database.join("FETCH_HEAD")).ok()?;
    let url = fetched.split_whitespace().next_back()?;
    Some((url.into(), checkout.file_name()?.to_str()?.into()))
}
