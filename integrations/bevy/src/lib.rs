//! A Bevy plugin that runs a [`pagemark`] world, and keeps a Bevy *twin* of each entity that passes a filter.
//! Bevy then pays for what is in view, and the simulation for what changed.
//!
//! ```
//! use bevy_app::App;
//! use bevy_transform::{TransformPlugin, components::Transform};
//! use pagemark::prelude::*;
//! use pagemark_bevy::{PagemarkPlugin, Simulation, Twins};
//!
//! #[derive(Component)]
//! #[component(change = "indexed")]
//! struct Height(f32);
//!
//! #[derive(Component)]
//! #[component(transient)]
//! struct InView;
//!
//! fn schedule() -> Schedule {
//!     let mut schedule = Schedule::default();
//!     schedule.add_systems(|mut all: Query<&mut Height>| all.iter_mut().for_each(|mut it| it.0 += 1.0));
//!     schedule
//! }
//!
//! let plugin = PagemarkPlugin::<With<InView>>::new(schedule)
//!     .convert(|height: &Height| Transform::from_xyz(0.0, height.0, 0.0));
//! let mut app = App::new();
//! app.add_plugins((TransformPlugin, plugin));
//!
//! let kite = app.world_mut().resource_mut::<Simulation>().spawn((Height(9.0), InView)).id();
//! app.update();
//! let twin = app.world().resource::<Twins>().get(kite).unwrap();
//! assert_eq!(app.world().get::<Transform>(twin).unwrap().translation.y, 10.0);
//! ```

#![forbid(unsafe_code)]

// Inside this crate a bare `World` or `Entity` is Bevy's, and pagemark's are `pm::World` and `pm::Entity`.
mod messages;
mod plugin;
mod simulation;
mod sync;
mod twins;

pub use plugin::{PagemarkPlugin, PagemarkSystems};
pub use simulation::Simulation;
pub use twins::{Twin, Twins};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct BevyPage;
