//! Hands out ids, and maps each live one to its row.

use std::{
    collections::HashSet,
    sync::{
        Mutex, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use super::Entity;
use crate::base::memory::{self, LargeVec};

/// A row of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub(crate) table: u32,
    pub(crate) row: u32,
}

impl Location {
    pub(crate) const NOWHERE: Self = Self {
        table: u32::MAX,
        row: 0,
    };

    /// That of a handle whose entity is gone. Its table has no columns, so reads find nothing.
    pub(crate) const GONE: Self = Self {
        table: 0,
        row: u32::MAX,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct IdSlot {
    /// The generation of the live entity, or `VACANT`.
    pub generation: u32,
    pub location: Location,
}

/// No id has this generation, so one comparison tells whether an id is alive.
pub(super) const VACANT: u32 = 0;

/// The last index belongs to `Entity::PLACEHOLDER`.
const MAX_INDEXES: usize = u32::MAX as usize;

#[derive(Default)]
pub(crate) struct Directory {
    pub(super) slots: LargeVec<IdSlot>,
    /// The ids to hand out next, last first.
    pub(super) free: Vec<Entity>,
    /// How many ids `reserve_id` has promised since `settle`.
    promised: AtomicUsize,
    /// The first of those that are from `free`. Only `is_promised` fills it.
    promised_index: OnceLock<Mutex<HashSet<Entity>>>,
    id_undo: IdUndo,
}

/// What it takes to put the id allocator back as it was at a checkpoint.
#[derive(Default)]
pub(crate) struct IdUndo {
    /// How many slots there were.
    slots: u32,
    /// The free list is unchanged below this index.
    floor: u32,
    /// The ids that were above `floor`, in the order that they were handed out.
    spent: Vec<Entity>,
}

impl IdUndo {
    pub fn bytes(&self) -> usize {
        self.spent.capacity() * size_of::<Entity>()
    }
}

impl IdSlot {
    /// The slot of an id that is settled, but not yet spawned.
    fn reserved_for(entity: Entity) -> Self {
        let location = Location {
            table: u32::MAX,
            row: entity.generation(),
        };
        Self {
            generation: VACANT,
            location,
        }
    }
}

/// The part of a directory that finds entities.
#[derive(Clone, Copy)]
pub(crate) struct Locator<'a>(&'a [IdSlot]);

impl Locator<'_> {
    #[inline]
    pub fn locate(self, entity: Entity) -> Option<Location> {
        let slot = self.0.get(entity.index())?;
        (slot.generation == entity.generation()).then_some(slot.location)
    }
}

impl Directory {
    #[inline]
    pub fn locator(&self) -> Locator<'_> {
        Locator(&self.slots)
    }

    #[inline]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        self.locator().locate(entity)
    }

    /// Makes room for `count` calls of `allocate`.
    #[inline]
    pub fn reserve(&mut self, count: usize) {
        let fresh = count.saturating_sub(self.free.len());
        if fresh > self.slots.capacity().min(MAX_INDEXES) - self.slots.len() {
            self.grow(fresh);
        }
    }

    #[cold]
    fn grow(&mut self, fresh: usize) {
        assert!(
            fresh <= MAX_INDEXES - self.slots.len(),
            "cannot spawn {fresh} more entities: a world holds at most {MAX_INDEXES}"
        );
        let capacity = (self.slots.len() + fresh).max(self.slots.capacity() * 2);
        self.slots.grow(capacity);
        self.slots.expect_pushes(fresh);
    }

    /// Every slot stays, since a stale id must never name a newer entity.
    pub fn shrink_to_fit(&mut self) {
        self.slots.shrink_to_fit();
        self.free.shrink_to_fit();
    }

    /// Makes a live entity at `location`.
    ///
    /// # Panics
    /// If no id is left. Nothing has changed then.
    #[inline]
    pub fn allocate(&mut self, location: Location) -> Entity {
        if let Some(entity) = self.free.pop() {
            if self.free.len() < self.id_undo.floor as usize {
                self.note_spent(entity);
            }
            self.slots[entity.index()] = IdSlot {
                generation: entity.generation(),
                location,
            };
            return entity;
        }
        if self.slots.len() == self.slots.capacity() || self.slots.len() == MAX_INDEXES {
            self.grow(1);
        }
        let generation = Entity::FIRST_GENERATION;
        let entity = Entity::new(self.slots.len() as u32, generation);
        self.slots.push(IdSlot {
            generation,
            location,
        });
        entity
    }

    /// Makes `count` live entities, as `allocate` would, in the rows of `table` after `entities`.
    pub fn allocate_rows(&mut self, table: u32, entities: &mut LargeVec<Entity>, count: usize) {
        self.reserve(count);
        let reused = count.min(self.free.len());
        for _ in 0..reused {
            let row = entities.len() as u32;
            entities.push(self.allocate(Location { table, row }));
        }
        let (index, row) = (self.slots.len() as u32, entities.len() as u32);
        let (steps, generation) = (0..(count - reused) as u32, Entity::FIRST_GENERATION);
        entities.extend(
            steps
                .clone()
                .map(|step| Entity::new(index + step, generation)),
        );
        self.slots.extend(steps.map(|step| IdSlot {
            generation,
            location: Location {
                table,
                row: row + step,
            },
        }));
    }

    #[cold]
    fn note_spent(&mut self, entity: Entity) {
        self.id_undo.floor -= 1;
        self.id_undo.spent.push(entity);
    }

    /// One more than the highest index that was ever handed out.
    #[inline]
    pub fn indexes(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn prefetch(&self, index: u32) {
        let slot = self.slots.as_ptr().wrapping_add(index as usize);
        memory::prefetch(slot);
        // One slot in eight ends in the next cache line.
        memory::prefetch(slot.wrapping_add(1).wrapping_byte_sub(1));
    }

    /// Where the live entity with `index` is, and its id.
    #[inline]
    pub fn occupant(&self, index: u32) -> Option<(Entity, Location)> {
        let slot = self
            .slots
            .get(index as usize)
            .filter(|slot| slot.generation != VACANT)?;
        Some((Entity::new(index, slot.generation), slot.location))
    }

    /// Starts an `IdUndo` from the present state, and returns the one before.
    pub fn start_undo(&mut self) -> IdUndo {
        let id_undo = IdUndo {
            slots: self.slots.len() as u32,
            floor: self.free.len() as u32,
            spent: Vec::new(),
        };
        std::mem::replace(&mut self.id_undo, id_undo)
    }

    /// Returns the `IdUndo`, and records no more.
    pub fn end_undo(&mut self) -> IdUndo {
        std::mem::take(&mut self.id_undo)
    }

    pub fn id_undo(&self) -> &IdUndo {
        &self.id_undo
    }

    /// Goes back to the start of `id_undo`, once its spawns and despawns have been undone. Ids that
    /// were reserved since are reserved no longer.
    pub fn undo_to(&mut self, id_undo: IdUndo) {
        let mut undone = self.slots.iter().skip(id_undo.slots as usize);
        assert!(undone.all(|slot| slot.generation == VACANT));
        assert!(id_undo.spent.iter().all(|&entity| self.is_vacant(entity)));
        self.slots.truncate(id_undo.slots as usize);
        self.free.truncate(id_undo.floor as usize);
        for entity in id_undo.spent.into_iter().rev() {
            self.vacate(entity);
            self.free.push(entity);
        }
    }

    /// What leads back to the present state once `id_undo` has been followed, in either direction.
    pub fn inverse_of(&self, id_undo: &IdUndo) -> IdUndo {
        let above_floor = &self.free[id_undo.floor as usize..];
        IdUndo {
            slots: self.slots.len() as u32,
            floor: id_undo.floor,
            spent: above_floor.iter().rev().copied().collect(),
        }
    }

    /// Adds the empty slots that the spawns on the way forward to `id_undo` need.
    pub fn make_slots_for(&mut self, id_undo: &IdUndo) {
        let empty = IdSlot {
            generation: VACANT,
            location: Location::NOWHERE,
        };
        let length = self.slots.len().max(id_undo.slots as usize);
        self.slots.resize(length, empty);
    }

    /// Whether the index of `entity` has a slot, and nobody lives in it.
    pub fn is_vacant(&self, entity: Entity) -> bool {
        (self.slots.get(entity.index())).is_some_and(|slot| slot.generation == VACANT)
    }

    /// Stops offering the indexes of entities that an unfinished rewind has brought back.
    pub fn withdraw_live_indexes(&mut self) {
        let slots = &self.slots;
        (self.free).retain(|entity| slots[entity.index()].generation == VACANT);
    }

    /// Makes an entity's slot empty, without offering its index for reuse.
    #[inline]
    pub fn vacate(&mut self, entity: Entity) {
        self.slots[entity.index()] = IdSlot {
            generation: VACANT,
            location: Location::NOWHERE,
        };
    }

    /// Promises the id that `allocate` would hand out next. `settle` must come before any edit.
    #[inline]
    pub fn reserve_id(&self) -> Entity {
        self.promised_after(self.promised.fetch_add(1, Relaxed))
    }

    /// Like `reserve_id`, with the `promised_count` before it.
    pub fn reserve_numbered_id(&self) -> (usize, Entity) {
        let before = self.promised.fetch_add(1, Relaxed);
        (before, self.promised_after(before))
    }

    /// How many ids were promised since `settle`.
    pub fn promised_count(&self) -> usize {
        self.promised.load(Relaxed)
    }

    #[inline]
    fn promised_after(&self, before: usize) -> Entity {
        let Some(fresh) = before.checked_sub(self.free.len()) else {
            return self.free[self.free.len() - 1 - before];
        };
        let index = self.slots.len() + fresh;
        assert!(
            index < MAX_INDEXES,
            "a world holds at most {MAX_INDEXES} entities"
        );
        Entity::new(index as u32, Entity::FIRST_GENERATION)
    }

    /// Whether `reserve_id` has returned `entity` since `settle`.
    pub fn is_promised(&self, entity: Entity) -> bool {
        let promised = self.promised.load(Relaxed);
        if let Some(fresh) = entity.index().checked_sub(self.slots.len()) {
            return fresh < promised.saturating_sub(self.free.len())
                && entity.generation() == Entity::FIRST_GENERATION;
        }
        promised != 0 && {
            let index = self.promised_index.get_or_init(Mutex::default);
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            let known = index.len();
            index.extend(self.free.iter().rev().take(promised).skip(known));
            index.contains(&entity)
        }
    }

    /// Sets the promised ids aside for `claim`.
    #[inline]
    pub fn settle(&mut self) {
        if *self.promised.get_mut() != 0 {
            self.set_promised_aside();
        }
    }

    #[inline(never)]
    fn set_promised_aside(&mut self) {
        let promised = std::mem::take(self.promised.get_mut());
        self.promised_index.take();
        self.reserve(promised);
        for _ in 0..promised {
            let entity = self.allocate(Location::NOWHERE);
            self.slots[entity.index()] = IdSlot::reserved_for(entity);
        }
    }

    #[inline]
    pub fn is_reserved(&self, entity: Entity) -> bool {
        self.slots.get(entity.index()) == Some(&IdSlot::reserved_for(entity))
    }

    /// Makes a reserved or revived id a live entity at `location`.
    #[inline]
    pub fn claim(&mut self, entity: Entity, location: Location) {
        self.slots[entity.index()] = IdSlot {
            generation: entity.generation(),
            location,
        };
    }

    /// Ends a live entity, and keeps its id reserved.
    pub fn withhold(&mut self, entity: Entity) {
        self.slots[entity.index()] = IdSlot::reserved_for(entity);
    }

    /// The id with `index` that is alive or reserved.
    pub fn holder(&self, index: u32) -> Option<Entity> {
        let slot = self.slots.get(index as usize)?;
        let generation = match slot.generation {
            VACANT => slot.location.row,
            live => live,
        };
        (generation != VACANT).then(|| Entity::new(index, generation))
    }

    /// Gives up an id that is reserved and will not be spawned.
    pub fn cancel_reserved(&mut self, entity: Entity) {
        if self.is_reserved(entity) {
            self.release(entity);
        }
    }

    /// Ends a live entity. An index whose generations are used up is never handed out again.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        self.vacate(entity);
        if let Some(next) = entity.successor() {
            self.free.push(next);
        }
    }

    #[inline]
    pub fn relocate(&mut self, entity: Entity, location: Location) {
        self.slots[entity.index()].location = location;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_retires_with_its_last_generation() {
        let here = Location { table: 0, row: 0 };
        let mut directory = Directory::default();
        let first = directory.allocate(here);
        directory.release(first);
        directory.free[0] = Entity::new(0, u32::MAX);
        let last = directory.allocate(here);
        directory.release(last);

        assert_eq!(directory.allocate(here), Entity::new(1, 1));
        assert_eq!(directory.locate(first), None);
        assert_eq!(directory.locate(last), None);
    }
}
