//! Saves a world through any serde format, and loads it again.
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

mod catalog;
mod dry_run;
mod errors;
mod format;
mod load;
mod plan;
mod save;
mod schema;
mod values;

pub use errors::{LoadError, SaveError};
pub use load::Loaded;
pub use save::Snapshot;
pub use schema::{Registry, Schema};
