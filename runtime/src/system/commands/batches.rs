//! Commands that insert into many entities.

use super::Commands;
use crate::{base::entity::Entity, storage::bundle::Bundle};

/// Their iterators run when they are applied.
impl Commands<'_, '_> {
    /// Inserts each bundle into its entity, as [`World::insert_batch`](crate::World::insert_batch)
    /// does. Applying it panics if an entity is dead.
    pub fn insert_batch<I, B: Bundle>(&mut self, inserts: I)
    where
        I: IntoIterator<Item = (Entity, B)> + Send + 'static,
    {
        self.queue.push(|world, _| world.insert_batch(inserts));
    }

    /// Like [`insert_batch`](Self::insert_batch), but drops the bundles of dead entities.
    pub fn try_insert_batch<I, B: Bundle>(&mut self, inserts: I)
    where
        I: IntoIterator<Item = (Entity, B)> + Send + 'static,
    {
        (self.queue).push(|world, _| _ = world.try_insert_batch(inserts));
    }

    /// Like [`insert_batch`](Self::insert_batch), but keeps the components that an entity has.
    pub fn insert_batch_if_new<I, B: Bundle>(&mut self, inserts: I)
    where
        I: IntoIterator<Item = (Entity, B)> + Send + 'static,
    {
        (self.queue).push(|world, _| world.insert_batch_if_new(inserts));
    }

    /// Like [`insert_batch_if_new`](Self::insert_batch_if_new), but drops the bundles of dead entities.
    pub fn try_insert_batch_if_new<I, B: Bundle>(&mut self, inserts: I)
    where
        I: IntoIterator<Item = (Entity, B)> + Send + 'static,
    {
        (self.queue).push(|world, _| _ = world.try_insert_batch_if_new(inserts));
    }
}
