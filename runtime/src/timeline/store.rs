//! Every value that a timeline has: present, despawned and old.
//!
//! Reads of the past lend these out while they add to the records, which is why the two are apart.

use std::borrow::Cow;

use crate::{
    Component, Entity, History, World,
    component::{
        history::{KeptNode, Link, SideHistory},
        reclaim::{Batch, ValueType},
    },
    storage::{One, ParkedEntities},
};

pub(super) struct Store {
    pub old: OldValues,
    pub parked: ParkedEntities,
    pub world: World,
}

/// By the kind of cell. A kind gets its history when it is first written.
#[derive(Default)]
pub(super) struct OldValues(Vec<Option<SideHistory>>);

impl OldValues {
    /// The history of `kind`, whose type is `T`.
    #[inline(always)]
    pub fn of<T: Component>(&mut self, kind: u16) -> &mut SideHistory {
        if usize::from(kind) >= self.0.len() {
            self.0.resize_with(usize::from(kind) + 1, || None);
        }
        self.0[usize::from(kind)].get_or_insert_with(SideHistory::new::<T>)
    }

    pub fn follow(&self, kind: u16, link: Link) -> Option<KeptNode<'_>> {
        self.0.get(usize::from(kind))?.as_ref()?.follow(link)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut SideHistory> {
        self.0.iter_mut().flatten()
    }
}

impl Store {
    /// The entity with this index, which a kept run has spawned or touched.
    pub fn entity(&self, index: u32) -> Entity {
        let holder = self.world.storage.directory().holder(index);
        holder.expect("an id is held until its runs are forgotten")
    }

    /// The last `T` of a live or despawned entity.
    pub fn latest<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.world.get(entity).or_else(|| self.parked.get(entity))
    }

    /// The entity's `T` before `writes`, which are newest first.
    pub fn value_before<'s, T: History>(
        &'s self,
        entity: Entity,
        writes: impl Iterator<Item = KeptNode<'s>>,
    ) -> Option<Cow<'s, T>> {
        let mut value = self.latest(entity).map(Cow::Borrowed);
        for node in writes {
            value = node.before(value);
        }
        value
    }

    /// Inserts or removes a transient value, and keeps no record. An entity that a later event has
    /// despawned gets none.
    pub fn set_transient<T: Component>(&mut self, entity: Entity, value: Option<T>) {
        let now = self.world.window_for_writing().now;
        let storage = &mut self.world.storage;
        match (storage.directory().locate(entity), value) {
            (Some(mut at), Some(value)) => storage.insert(entity, &mut at, One(value), now),
            (Some(mut at), None) => storage.remove::<One<T>>(entity, &mut at),
            (None, value) => self.dispose_of(value),
        }
    }

    /// Like `dispose`, for a value that never entered the world.
    pub fn dispose_of<T: Component>(&mut self, value: Option<T>) {
        if let Some(value) = value {
            let mut batch = Batch::new(ValueType::of_component::<T>());
            batch.push(value);
            self.dispose(vec![batch]);
        }
    }

    /// Drops values that have left the world, or hands them to the reclaimer if they have `reclaim`.
    #[cold]
    pub fn dispose(&mut self, batches: Vec<Batch>) {
        Batch::dispose_here(self.world.storage.spare_reclaimed(batches));
    }

    /// Takes back the newest write of a live entity's `T`. The undone value goes to the write's
    /// node, and is dropped when that is forgotten.
    pub fn undo<T: Component>(&mut self, kind: u16, entity: Entity, write: Link) {
        let history = self.old.of::<T>(kind);
        if let Some(kept) = history.replaced_mut::<T>(write) {
            *kept = exchange(&mut self.world, entity, kept.take());
        } else {
            let current = self.world.get_mut_even_if_immutable::<T>(entity);
            history.swap(write, current.expect("it was written").into_unkept());
        }
    }
}

/// Gives a live entity `value`, and returns what it had. It runs no user code.
pub(super) fn exchange<T: Component>(
    world: &mut World,
    entity: Entity,
    value: Option<T>,
) -> Option<T> {
    let locate = |world: &World| (world.storage.directory().locate(entity)).expect("it is alive");
    let Some(value) = value else {
        let taken = world.storage.take(entity, &mut locate(world));
        return taken.map(|One(old)| old);
    };
    if let Some(current) = world.get_mut_even_if_immutable::<T>(entity) {
        return Some(std::mem::replace(current.into_unkept(), value));
    }
    let (mut location, now) = (locate(world), world.window_for_writing().now);
    (world.storage).insert(entity, &mut location, One(value), now);
    None
}
