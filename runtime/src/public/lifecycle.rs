//! Hooks, which run when a component comes or goes, and the commands that they leave.
//!
//! | `#[component(..)]` | runs |
//! |---|---|
//! | `on_add` | after the entity gains the type |
//! | `on_insert` | after it gets a value, whether or not it had one |
//! | `on_discard` | before a value is replaced or removed |
//! | `on_remove` | before the entity loses the type |
//! | `on_despawn` | before the entity is despawned, ahead of the last two |
//!
//! A hook takes a [`DeferredWorld`] and a [`HookContext`]. Rewinds, seeks and loads run none.

pub use crate::{
    component::required::required_types,
    system::commands::CommandQueue,
    world::{ComponentHook, DeferredWorld, HookContext},
};
