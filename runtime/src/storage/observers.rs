//! Those who must hear of structural changes.

use std::any::TypeId;

use crate::entity::Entity;

#[derive(Default)]
pub(crate) struct Observers {}

impl Observers {
    /// `entity` has lost its component of type `id`. This must not panic.
    pub fn removed(&mut self, _id: TypeId, _entity: Entity) {}
}
