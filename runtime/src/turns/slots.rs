//! The slots of the actors, packed so that other entities take little room.

use std::mem;

use super::roster::{ActorSlot, State};
use crate::base::memory::prefetch;

/// The position in `packed` of the one vacant slot that stands for every entity that is no actor.
const VACANT: u32 = 0;

pub(super) struct ActorSlots {
    /// Each entity's position in `packed`, by its index.
    positions: Vec<u32>,
    packed: Vec<ActorSlot>,
    /// Positions in `packed` that nobody has.
    unused: Vec<u32>,
}

impl Default for ActorSlots {
    fn default() -> Self {
        Self {
            positions: Vec::new(),
            packed: vec![ActorSlot::vacant()],
            unused: Vec::new(),
        }
    }
}

impl ActorSlots {
    #[inline]
    pub fn get(&self, index: usize) -> &ActorSlot {
        &self.packed[self.positions.get(index).copied().unwrap_or(VACANT) as usize]
    }

    /// Starts to load the position of a slot, which `prefetch_slot` reads.
    #[inline]
    pub fn prefetch_position(&self, index: usize) {
        prefetch(self.positions.as_ptr().wrapping_add(index));
    }

    #[inline]
    pub fn prefetch_slot(&self, index: usize) {
        let slot = std::ptr::from_ref(self.get(index));
        // It may lie across two cache lines.
        prefetch(slot);
        prefetch(slot.wrapping_add(1).wrapping_byte_sub(1));
    }

    /// The index of each actor is below this.
    pub fn indexes(&self) -> usize {
        self.positions.len()
    }

    /// Makes room for `actors` more, with an index below `indexes`, and no more.
    pub fn reserve(&mut self, actors: usize, indexes: usize) {
        self.positions
            .reserve_exact(indexes.saturating_sub(self.positions.len()));
        self.packed
            .reserve_exact(actors.saturating_sub(self.unused.len()));
    }

    /// It visits every slot.
    pub fn bytes(&self) -> usize {
        let waits = self.packed.iter().map(|slot| slot.wait.owned_bytes());
        size_of_val(&self.positions[..]) + size_of_val(&self.packed[..]) + waits.sum::<usize>()
    }

    pub fn shrink_to_fit(&mut self) {
        while self
            .positions
            .pop_if(|position| *position == VACANT)
            .is_some()
        {}
        self.positions.shrink_to_fit();
        let mut packed = Vec::with_capacity(self.packed.len() - self.unused.len());
        packed.push(ActorSlot::vacant());
        for position in self
            .positions
            .iter_mut()
            .filter(|position| **position != VACANT)
        {
            packed.push(mem::replace(
                &mut self.packed[*position as usize],
                ActorSlot::vacant(),
            ));
            *position = (packed.len() - 1) as u32;
        }
        (self.packed, self.unused) = (packed, Vec::new());
    }

    #[inline]
    pub fn replace(&mut self, index: usize, slot: ActorSlot) -> ActorSlot {
        if index >= self.positions.len() {
            self.positions.resize(index + 1, VACANT);
        }
        let (position, vacates) = (&mut self.positions[index], slot.state == State::Vacant);
        if *position == VACANT {
            *position = self.unused.pop().unwrap_or_else(|| {
                self.packed.push(ActorSlot::vacant());
                (self.packed.len() - 1) as u32
            });
        }
        let old = mem::replace(&mut self.packed[*position as usize], slot);
        if vacates {
            self.unused.push(mem::replace(position, VACANT));
        }
        old
    }
}
