//! A point in a schedule at which commands apply.

use super::{IntoSystemSet, set::SetKey};
use crate::{
    system::{IntoSystem, System},
    world::World,
};

/// A system that does nothing, and before which all queued commands are applied.
///
/// A schedule already applies them between systems that are ordered, so few programs need it.
#[derive(Clone, Copy, Debug, Default)]
pub struct ApplyDeferred;

/// Commands apply before any system that has `&mut World`.
fn apply_deferred(_: &mut World) {}

impl IntoSystem<(), (), ()> for ApplyDeferred {
    type Params = &'static mut World;

    fn erase(self) -> System<(), ()> {
        apply_deferred.erase()
    }
}

impl IntoSystemSet<()> for ApplyDeferred {
    fn into_key(self) -> SetKey {
        SetKey::of_function::<Self>()
    }
}
