//! A bit for each entity index, which threads can claim.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Entity;

const WORD: usize = u64::BITS as usize;

/// It takes an index beyond its room to be absent, as a link or a list may name any.
#[derive(Default)]
pub(crate) struct IndexSet(Vec<AtomicU64>);

impl IndexSet {
    /// The number of the word that has the entity's bit.
    #[inline(always)]
    pub fn word(entity: Entity) -> usize {
        entity.index() / WORD
    }

    #[inline(always)]
    pub fn bit(entity: Entity) -> u64 {
        1 << (entity.index() % WORD)
    }

    pub fn make_room(&mut self, indexes: usize) {
        (self.0).resize_with(indexes.div_ceil(WORD), AtomicU64::default);
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        (self.0.get(Self::word(entity))).is_some_and(|it| it.load(Relaxed) & Self::bit(entity) != 0)
    }

    /// Returns whether it is new.
    ///
    /// # Panics
    /// If there is no room for it.
    #[inline]
    pub fn insert(&mut self, entity: Entity) -> bool {
        let is_new = !self.contains(entity);
        *self.0[Self::word(entity)].get_mut() |= Self::bit(entity);
        is_new
    }

    #[inline]
    pub fn remove(&mut self, entity: Entity) {
        if let Some(word) = self.0.get_mut(Self::word(entity)) {
            *word.get_mut() &= !Self::bit(entity);
        }
    }

    /// Sets `bits` in a word, and returns what it had. So only one caller finds each bit clear.
    #[inline]
    pub fn claim(&self, word: usize, bits: u64) -> Option<u64> {
        Some(self.0.get(word)?.fetch_or(bits, Relaxed))
    }

    #[inline]
    pub fn clear_word(&mut self, word: usize) {
        *self.0[word].get_mut() = 0;
    }
}
