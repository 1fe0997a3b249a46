//! Which types have old values from each period that has ended.

use std::collections::VecDeque;

use crate::{
    base::memory::PushSparingly,
    component::history::{Serial, give_back_room},
};

/// A period is named by the checkpoint that began it, and a type by its index.
#[derive(Default)]
pub(super) struct WrittenTypes {
    /// Oldest first, each with how many of `types` are its own, which is at least one.
    periods: VecDeque<(Serial, usize)>,
    types: VecDeque<u32>,
}

impl WrittenTypes {
    /// No period that it has is newer than `period`.
    #[inline]
    pub fn push(&mut self, period: Serial, index: u32) {
        match self.periods.back_mut() {
            Some((newest, count)) if *newest == period => *count += 1,
            _ => self.periods.push_sparingly((period, 1)),
        }
        // Doubling would waste a noticeable share of a small world.
        if self.types.len() == self.types.capacity() && self.types.len() < 256 {
            self.types.reserve_exact(16);
        }
        self.types.push_back(index);
    }

    /// The types of the periods from `checkpoint` on.
    pub fn since(&self, checkpoint: Serial) -> impl Iterator<Item = u32> {
        let periods = (self.periods.iter().rev()).take_while(|(period, _)| *period >= checkpoint);
        let count = periods.map(|(_, count)| count).sum();
        self.types.iter().rev().take(count).copied()
    }

    /// Takes out a type of the periods from `checkpoint` on.
    #[inline]
    pub fn pop_since(&mut self, checkpoint: Serial) -> Option<u32> {
        self.periods.back_mut().filter(|it| it.0 >= checkpoint)?.1 -= 1;
        self.periods.pop_back_if(|(_, count)| *count == 0);
        self.types.pop_back()
    }

    /// Takes out a type of the periods before `checkpoint`.
    #[inline]
    pub fn pop_before(&mut self, checkpoint: Serial) -> Option<u32> {
        self.periods.front_mut().filter(|it| it.0 < checkpoint)?.1 -= 1;
        self.periods.pop_front_if(|(_, count)| *count == 0);
        self.types.pop_front()
    }

    /// `per_period` is about how many types the next period will add.
    pub fn give_back_room(&mut self, per_period: usize) {
        give_back_room(&mut self.periods, 1);
        give_back_room(&mut self.types, per_period);
    }

    pub fn shrink_to_fit(&mut self) {
        self.periods.shrink_to_fit();
        self.types.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.periods.capacity() * size_of::<(Serial, usize)>()
            + self.types.capacity() * size_of::<u32>()
    }
}
