//! Schemas, which list what a saved world holds, and snapshots through any serde format.
//!
//! With the feature `save`, `World::save` and `World::load` take the same [`Schema`], and bring a
//! format of their own.
//!
//! Ids, the order of iteration and the next ids to be handed out all survive, so an [`Entity`]
//! inside a component needs no mapping.
//!
//! ```
//! use pagemark::prelude::*;
//! use pagemark::snapshot::{Registry, Schema};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Component, Serialize, Deserialize)]
//! struct Health(u32);
//!
//! struct SavedGame;
//!
//! impl Schema for SavedGame {
//!     fn register(types: &mut impl Registry) {
//!         types.component::<Health>("health");
//!     }
//! }
//!
//! let mut world = World::new();
//! let hero = world.spawn(Health(10)).id();
//! let text = serde_json::to_string(&world.snapshot::<SavedGame>()?)?;
//!
//! let loaded = SavedGame::load(&mut serde_json::Deserializer::from_str(&text))?;
//! assert_eq!(loaded.get::<Health>(hero).unwrap().0, 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Entity`]: crate::Entity

mod assemble;
mod catalog;
mod dry_run;
mod errors;
#[cfg(feature = "save")]
mod file;
mod format;
mod load;
mod plan;
mod save;
mod schema;
mod values;
mod visit;

pub use errors::{LoadError, SaveError};
#[cfg(feature = "save")]
pub use file::DEFAULT_LIMIT;
pub use load::Loaded;
pub use save::Snapshot;
pub use schema::{Registry, Schema};
pub use visit::{SchemaVisitor, SerdeSide, visit_schema};
