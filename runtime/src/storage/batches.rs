//! Edits of listed entities, which load the memory of several before they edit the first.

use std::any::TypeId;

use super::{Parts, Storage, Visitor, bundle::Shape, parts::assert_distinct_types};
use crate::{
    base::{
        entity::{Entity, Location},
        memory::{ENTRIES_AHEAD, are_scattered, load_batch},
        panics::FirstPanic,
        tick::Stamp,
    },
    component::Component,
};

/// So many edits are taken at a time, and their cache misses overlap.
const AT_ONCE: usize = ENTRIES_AHEAD;

/// Starts loading what `edits` will touch in the set of each sparse part.
struct InSets<'a, V> {
    storage: &'a Storage,
    edits: &'a [(Entity, V)],
}

impl<V> Visitor for InSets<'_, V> {
    #[inline(always)]
    fn visit<T: Component>(&mut self) {
        if T::SPARSE
            && let Some(set) = self.storage.sparse.find(TypeId::of::<T>())
        {
            load_batch(
                self.edits.len(),
                |at| set.prefetch_row_number(self.edits[at].0),
                |at| set.prefetch_value::<T>(self.edits[at].0),
            );
        }
    }
}

/// Starts loading what an edit of an entity will touch, given that its directory entry has arrived.
pub(crate) type LoadAhead = fn(&Storage, Entity);

/// Starts loading the entity's place in the set of each sparse part.
struct RowNumbers<'a>(&'a Storage, Entity);

impl Visitor for RowNumbers<'_> {
    #[inline(always)]
    fn visit<T: Component>(&mut self) {
        if T::SPARSE
            && let Some(set) = self.0.sparse.find(TypeId::of::<T>())
        {
            set.prefetch_row_number(self.1);
        }
    }
}

/// Hands the staged `reclaim` values over, however an edit ends.
pub(super) struct Flushing<'a>(pub &'a mut Storage);

impl Drop for Flushing<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.outbox.flush();
    }
}

/// What a batch edits: the storage itself, or the world around it.
pub(crate) trait StorageOwner {
    fn storage(&self) -> &Storage;
}

impl StorageOwner for Storage {
    #[inline(always)]
    fn storage(&self) -> &Storage {
        self
    }
}

/// Edits each entity that is alive, in order, and counts those. After a panic it takes no more
/// edits, but makes those that it has taken.
#[inline]
pub(crate) fn edit_each<P: Parts, O: StorageOwner, V>(
    owner: &mut O,
    moves_rows: bool,
    mut edits: impl Iterator<Item = (Entity, V)>,
    mut edit: impl FnMut(&mut O, Entity, Location, V),
) -> usize {
    assert_distinct_types::<P>();
    let (mut taken, mut panic, mut made) = (Vec::new(), FirstPanic::default(), 0);
    loop {
        panic.catch(|| taken.extend(edits.by_ref().take(AT_ONCE)));
        let is_last = taken.len() < AT_ONCE;
        owner.storage().prefetch::<P, V>(&taken, moves_rows);
        let mut left = taken.drain(..);
        while left.len() != 0 {
            made += panic
                .catch(|| edit_all(owner, &mut left, &mut edit))
                .unwrap_or(0);
        }
        if is_last || panic.happened() {
            break;
        }
    }
    // While unwinding, a second panic would abort.
    panic.catch(|| drop(edits));
    panic.resume();
    made
}

/// It is not inlined, so that the loop has the registers to itself.
#[inline(never)]
fn edit_all<O: StorageOwner, V>(
    owner: &mut O,
    edits: &mut impl Iterator<Item = (Entity, V)>,
    edit: &mut impl FnMut(&mut O, Entity, Location, V),
) -> usize {
    let mut made = 0;
    for (entity, value) in edits {
        if let Some(location) = owner.storage().directory.locate(entity) {
            edit(owner, entity, location, value);
            made += 1;
        }
    }
    made
}

impl Storage {
    /// Returns how many of `entities` were alive.
    pub(crate) fn despawn_batch(&mut self, entities: impl Iterator<Item = Entity>) -> usize {
        let edits = entities.map(|entity| (entity, ()));
        edit_each::<(), Self, _>(
            Flushing(self).0,
            true,
            edits,
            |storage, entity, location, ()| {
                storage.despawn_staging(entity, location);
            },
        )
    }

    /// Despawns the entity at `location`. The caller must flush the outbox.
    #[inline(always)]
    pub(crate) fn despawn_staging(&mut self, entity: Entity, location: Location) {
        if self.despawns_slowly(location) {
            self.despawn_slowly(entity, location);
        } else {
            self.despawn_plainly(entity);
        }
    }

    /// Returns how many of the entities were alive.
    pub(crate) fn insert_batch<P: Parts>(
        &mut self,
        edits: impl Iterator<Item = (Entity, P)>,
        now: Stamp,
    ) -> usize {
        edit_each::<P, _, _>(
            self,
            P::ANY_IN_TABLE,
            edits,
            |storage, entity, mut location, parts| {
                storage.insert(entity, &mut location, parts, now);
            },
        )
    }

    /// Returns how many of `entities` were alive.
    pub(crate) fn remove_batch<P: Parts>(
        &mut self,
        entities: impl Iterator<Item = Entity>,
    ) -> usize {
        let edits = entities.map(|entity| (entity, ()));
        edit_each::<P, _, _>(
            self,
            P::ANY_IN_TABLE,
            edits,
            |storage, entity, mut location, ()| {
                storage.remove::<P>(entity, &mut location);
            },
        )
    }

    #[inline]
    fn prefetch<P: Parts, V>(&self, edits: &[(Entity, V)], moves_rows: bool) {
        let [(first, _), .., (last, _)] = edits else {
            return;
        };
        if !are_scattered(first.index(), last.index(), edits.len()) {
            return;
        }
        let entities = || edits.iter().map(|&(entity, _)| entity);
        entities().for_each(|entity| self.directory.prefetch(entity.index() as u32));
        P::visit(&mut InSets {
            storage: self,
            edits,
        });
        if moves_rows {
            entities().for_each(|entity| self.load_row(entity));
        }
    }

    /// The [`LoadAhead`] of a despawn, or of a move between tables.
    #[inline]
    pub(crate) fn load_row(&self, entity: Entity) {
        if let Some(at) = self.directory.locate(entity) {
            self.tables[at.table].prefetch_row(at.row as usize);
        }
    }

    /// Starts loading what a write of the entity's `T` touches.
    #[inline(always)]
    pub(crate) fn load_value<T: Component>(&self, entity: Entity) {
        if let Some(at) = self.directory.locate(entity)
            && let Some((column, row)) = self.find(TypeId::of::<T>(), T::SPARSE, entity, at)
        {
            column.prefetch_row_as::<T>(row);
        }
    }

    /// The [`LoadAhead`] of an insert or a removal of `B`.
    #[inline]
    pub(crate) fn load_for<B, S: Shape<B>>(_: &S) -> LoadAhead {
        if !S::Parts::ANY_SPARSE {
            return Self::load_row;
        }
        |storage, entity| {
            S::Parts::visit(&mut RowNumbers(storage, entity));
            if S::Parts::ANY_IN_TABLE {
                storage.load_row(entity);
            }
        }
    }
}
