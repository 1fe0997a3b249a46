//! The work of the shoot-out, described apart from any ECS.
//!
//! A crate enters by implementing [`Ecs`], which has one [`Job`] for each [`Op`] that it can do. The
//! drivers make each kind of [`Work`] out of those, so that set-up, the rows drawn and the checksum
//! are the same for all. `shared/` is the implementation that pagemark and bevy_ecs both compile.

mod components;
pub mod directory;
mod drivers;
mod ecs;
mod engine;
mod floor;
pub mod names;
mod stage;
mod values;
mod work;

pub use ecs::{Addition, Ecs, Edit, Job, Op, each, job};
pub use engine::Engine;
pub use floor::FLOOR;
pub use values::{SPEED, Vector, advance, advance_all, digest, nudge, start_of, take_if_different};
pub use work::{Pick, Size, Timed, Work};
