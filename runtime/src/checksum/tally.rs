//! The hash of each value of one type, and their sum.
//!
//! A sum does not care in what order it was made, and one term can be exchanged for another.

use crate::base::{
    entity::Entity,
    memory::{self, LargeVec},
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Slot {
    owner: Option<Entity>,
    /// 0 without an owner.
    hash: u64,
}

#[derive(Clone)]
pub(super) struct Tally {
    name: &'static str,
    /// By the owner's index. A resource has the first, under `Entity::PLACEHOLDER`.
    slots: LargeVec<Slot>,
    sum: u64,
}

impl Tally {
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            slots: LargeVec::new(),
            sum: 0,
        }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn sum(&self) -> u64 {
        self.sum
    }

    /// Ascending.
    pub fn hashes(&self) -> impl Iterator<Item = (Entity, u64)> {
        (self.slots.iter()).filter_map(|slot| Some((slot.owner?, slot.hash)))
    }

    #[inline]
    fn replace(&mut self, index: usize, new: Slot) -> Slot {
        let old = std::mem::replace(&mut self.slots[index], new);
        self.sum = self.sum.wrapping_sub(old.hash).wrapping_add(new.hash);
        old
    }
}

/// What some updates overwrote, oldest first: the place of the tally, the index, and its slot.
#[derive(Default)]
pub(crate) struct Log(Vec<(u32, u32, Slot)>);

#[cfg(feature = "ggrs")]
impl Log {
    /// An empty log with room for as much as this one has.
    pub fn successor(&self) -> Self {
        Self(Vec::with_capacity(self.0.len() + self.0.len() / 8))
    }

    pub(super) fn undo(&self, tallies: &mut [Tally]) {
        for &(tally, index, old) in self.0.iter().rev() {
            tallies[tally as usize].replace(index as usize, old);
        }
    }
}

/// Changes one tally, and logs the changes if asked to.
pub(super) struct Edits<'a> {
    tally: &'a mut Tally,
    place: u32,
    log: Option<&'a mut Log>,
}

impl<'a> Edits<'a> {
    pub fn new(tally: &'a mut Tally, place: u32, log: Option<&'a mut Log>) -> Self {
        Self { tally, place, log }
    }

    #[inline]
    pub fn prefetch(&self, index: usize) {
        memory::prefetch(self.tally.slots.as_ptr().wrapping_add(index));
    }

    #[inline]
    pub fn set(&mut self, index: usize, owner: Entity, hash: u64) {
        if index >= self.tally.slots.len() {
            self.cover(index);
        }
        let owner = Some(owner);
        self.put(index, Slot { owner, hash });
    }

    #[cold]
    fn cover(&mut self, index: usize) {
        let (slots, length) = (&mut self.tally.slots, (index + 1).next_multiple_of(64));
        slots.resize(length, Slot::default());
    }

    /// Leaves the slot be if another generation of the index has it by now.
    #[inline]
    pub fn remove(&mut self, index: usize, owner: Entity) {
        if (self.tally.slots.get(index)).is_some_and(|slot| slot.owner == Some(owner)) {
            self.put(index, Slot::default());
        }
    }

    pub fn clear(&mut self) {
        (0..self.tally.slots.len()).for_each(|index| self.put(index, Slot::default()));
    }

    #[inline]
    fn put(&mut self, index: usize, new: Slot) {
        let old = self.tally.replace(index, new);
        if let Some(Log(log)) = self.log
            && old != new
        {
            log.push((self.place, index as u32, old));
        }
    }
}
