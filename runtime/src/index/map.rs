//! What the three kinds of index have in common.

use crate::entity::Entity;

/// A map between entities and keys of type `K`. A key of `None` stands for not being in it.
pub trait KeyMap<K> {
    /// Whether `put` would change nothing.
    fn agrees(&self, entity: Entity, key: Option<&K>) -> bool;

    /// Files the entity under `key`, in place of any other generation of its id.
    fn put(&mut self, entity: Entity, key: Option<&K>);
}
