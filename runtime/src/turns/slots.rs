//! The slots of the actors, packed so that other entities take little room.

use std::mem;

use super::roster::{Slot, State};

/// The place of the one vacant slot that stands for every entity that is no actor.
const VACANT: u32 = 0;

pub(super) struct Slots {
    /// By the index of the entity.
    places: Vec<u32>,
    packed: Vec<Slot>,
    /// Places in `packed` that nobody has.
    unused: Vec<u32>,
}

impl Default for Slots {
    fn default() -> Self {
        Self {
            places: Vec::new(),
            packed: vec![Slot::vacant()],
            unused: Vec::new(),
        }
    }
}

impl Slots {
    #[inline]
    pub fn get(&self, index: usize) -> &Slot {
        &self.packed[self.places.get(index).copied().unwrap_or(VACANT) as usize]
    }

    /// The index of each actor is below this.
    pub fn indexes(&self) -> usize {
        self.places.len()
    }

    /// Makes room for `actors` more, with an index below `indexes`, and no more.
    pub fn reserve(&mut self, actors: usize, indexes: usize) {
        self.places
            .reserve_exact(indexes.saturating_sub(self.places.len()));
        self.packed
            .reserve_exact(actors.saturating_sub(self.unused.len()));
    }

    pub fn shrink_to_fit(&mut self) {
        while self.places.pop_if(|place| *place == VACANT).is_some() {}
        self.places.shrink_to_fit();
        let mut packed = Vec::with_capacity(self.packed.len() - self.unused.len());
        packed.push(Slot::vacant());
        for place in self.places.iter_mut().filter(|place| **place != VACANT) {
            packed.push(mem::replace(
                &mut self.packed[*place as usize],
                Slot::vacant(),
            ));
            *place = (packed.len() - 1) as u32;
        }
        (self.packed, self.unused) = (packed, Vec::new());
    }

    #[inline]
    pub fn replace(&mut self, index: usize, slot: Slot) -> Slot {
        if index >= self.places.len() {
            self.places.resize(index + 1, VACANT);
        }
        let (place, vacates) = (&mut self.places[index], slot.state == State::Vacant);
        if *place == VACANT {
            *place = self.unused.pop().unwrap_or_else(|| {
                self.packed.push(Slot::vacant());
                (self.packed.len() - 1) as u32
            });
        }
        let old = mem::replace(&mut self.packed[*place as usize], slot);
        if vacates {
            self.unused.push(mem::replace(place, VACANT));
        }
        old
    }
}
