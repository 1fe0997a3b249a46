//! Edits of listed entities, which load the memory of later ones while they edit earlier ones.

use std::{any::TypeId, collections::VecDeque, mem};

use super::{Parts, Storage, Visitor};
use crate::{component::Component, entity::Entity, panics::FirstPanic, tick::Stamp};

/// So many edits wait. An entity's slot is loaded as it joins them, and its rows halfway through.
const WAITING: usize = 16;

/// Starts loading an entity's place in the set of each sparse part or, with `values`, its value.
struct InSets<'a> {
    storage: &'a Storage,
    entity: Entity,
    values: bool,
}

impl Visitor for InSets<'_> {
    #[inline(always)]
    fn visit<T: Component>(&mut self) {
        if T::SPARSE
            && let Some(set) = self.storage.sparse.find(TypeId::of::<T>())
        {
            if self.values {
                set.prefetch_value::<T>(self.entity);
            } else {
                set.prefetch_place(self.entity);
            }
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

impl Storage {
    /// Returns how many of `entities` were alive.
    pub(crate) fn despawn_batch(&mut self, entities: impl Iterator<Item = Entity>) -> usize {
        let edits = entities.map(|entity| (entity, ()));
        (Flushing(self).0).edit_each::<(), _>(true, edits, |storage, entity, ()| {
            if storage.duties.any() {
                storage.despawn_with_duties(entity)
            } else {
                storage.despawn(entity)
            }
        })
    }

    /// Returns how many of the entities were alive.
    pub(crate) fn insert_batch<P: Parts>(
        &mut self,
        edits: impl Iterator<Item = (Entity, P)>,
        now: Stamp,
    ) -> usize {
        self.edit_each::<P, _>(P::ANY_IN_TABLE, edits, |storage, entity, parts| {
            let location = storage.directory.locate(entity);
            location
                .map(|mut at| storage.insert(entity, &mut at, parts, now))
                .is_some()
        })
    }

    /// Returns how many of `entities` were alive.
    pub(crate) fn remove_batch<P: Parts>(
        &mut self,
        entities: impl Iterator<Item = Entity>,
    ) -> usize {
        let edits = entities.map(|entity| (entity, ()));
        self.edit_each::<P, _>(P::ANY_IN_TABLE, edits, |storage, entity, ()| {
            let location = storage.directory.locate(entity);
            location
                .map(|mut at| storage.remove::<P>(entity, &mut at))
                .is_some()
        })
    }

    /// Makes each edit in order, and counts those that say `true`. After a panic it takes no more,
    /// but makes those that it has taken.
    #[inline]
    fn edit_each<P: Parts, V>(
        &mut self,
        moves_rows: bool,
        mut edits: impl Iterator<Item = (Entity, V)>,
        mut edit: impl FnMut(&mut Self, Entity, V) -> bool,
    ) -> usize {
        let (mut waiting, mut panic) = (VecDeque::new(), FirstPanic::default());
        let (mut made, mut previous, mut has_more) = (0, 0, true);
        // How long the queue may be. The processor loads neighbours ahead by itself, so they do not wait.
        let mut room = 0;
        loop {
            let (entity, value) = if waiting.len() > room {
                waiting.pop_front().expect("it is not empty")
            } else if !has_more {
                break;
            } else if let Some(Some((entity, value))) = panic.catch(|| edits.next()) {
                let distance = mem::replace(&mut previous, entity.index()).abs_diff(entity.index());
                room = if distance > 1 {
                    WAITING
                } else {
                    room.saturating_sub(1)
                };
                if room == 0 && waiting.is_empty() {
                    (entity, value)
                } else {
                    waiting.push_back((entity, value));
                    self.prefetch_slots::<P>(entity);
                    if let Some(place) = waiting.len().checked_sub(WAITING / 2) {
                        self.prefetch_rows::<P>(waiting[place].0, moves_rows);
                    }
                    continue;
                }
            } else {
                (has_more, room) = (false, 0);
                continue;
            };
            match panic.catch(|| edit(self, entity, value)) {
                Some(was_made) => made += usize::from(was_made),
                None => (has_more, room) = (false, 0),
            }
        }
        panic.resume();
        made
    }

    #[inline(always)]
    fn prefetch_slots<P: Parts>(&self, entity: Entity) {
        self.directory.prefetch(entity.index() as u32);
        P::visit(&mut InSets {
            storage: self,
            entity,
            values: false,
        });
    }

    #[inline(always)]
    fn prefetch_rows<P: Parts>(&self, entity: Entity, moves_rows: bool) {
        P::visit(&mut InSets {
            storage: self,
            entity,
            values: true,
        });
        if moves_rows && let Some(at) = self.directory.locate(entity) {
            self.tables[at.table].prefetch_row(at.row as usize);
        }
    }
}
