//! Reads topology files, and the settings that surround any topology.
//!
//! A file is parsed into a tree that remembers its places, its placeholders are filled in, and the
//! tree is read into a graph. Reading goes on past a mistake, so that all are reported at once.
//!
//! ```
//! use rainband_manifest::{Layers, Variables, load};
//!
//! let folder = tempfile::tempdir()?;
//! let file = "name: echo\ntopology:\n  - spout: {name: lines, type: stdni}\n";
//! std::fs::write(folder.path().join("topology.yaml"), file)?;
//!
//! let loaded = load(folder.path(), &Variables::default(), &Layers::default());
//! assert!(loaded.topology.is_none());
//! assert_eq!(loaded.diagnostics[0].hint, "did you mean `stdin`?");
//! assert_eq!(loaded.diagnostics[0].place.as_ref().unwrap().line(), 3);
//! # Ok::<(), std::io::Error>(())
//! ```

mod builtins;
mod component;
mod config;
mod diagnostic;
mod document;
mod groupings;
mod layers;
mod load;
mod secrets;
mod source;
mod substitute;
mod wiring;
mod yaml;

pub use diagnostic::Diagnostic;
pub use layers::Layers;
pub use load::{Loaded, check, load};
pub use secrets::Secrets;
pub use source::Place;
pub use substitute::Variables;
