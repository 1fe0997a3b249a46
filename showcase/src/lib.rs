//! A city of a million entities that you can edit, undo, scrub and save.
//!
//! This library is all of the game but its window. Start reading at [`City`]; `docs/city.md` says
//! which file shows which feature of pagemark.

mod city;
pub mod components;
pub mod districts;
mod edit;
mod generate;
pub mod geometry;
pub mod history;
pub mod map;
pub mod palette;
mod save;
pub mod scene;
mod selection;
mod simulation;
mod sprites;
pub mod terrain;
pub mod words;

pub use city::{City, Settings};
pub use selection::Selection;
pub use simulation::TICKS_PER_SECOND;
