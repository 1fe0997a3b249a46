//! The parameters that give a system its view of the world.

mod claimed;
mod composed;
mod deferred_world;
mod derived;
mod following;
mod local;
mod query;
mod removals;
mod resource;
mod set;

pub use composed::{If, compose};
pub(crate) use derived::derived;
pub(crate) use following::{CatchUp, following};
pub use local::Local;
pub use query::{Populated, Single};
pub use removals::{RemovedComponents, RemovedIter};
pub use resource::{Res, ResMut};
pub use set::ParamSet;
