//! The entity indexes that have had structural events since a reader last ran.
//!
//! It takes a few bits for each index, however many events there were.

use std::{collections::HashMap, mem};

use crate::{
    base::entity::EntityHash,
    component::{
        change::{Bits, WORD},
        history::{HistoryEvent, UndoEntry, UndoStack},
    },
};

/// What has happened to the 64 entity indexes from `64 * word`.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    word: u64,
    /// Any event.
    touched: u64,
    /// An event that updates an entity, if that stays a member.
    altered: u64,
}

impl UndoEntry for Marks {}

impl Marks {
    #[inline]
    pub fn of(index: usize, is_altered: bool) -> Self {
        let bit = index % WORD;
        Self {
            word: (index / WORD) as u64,
            touched: 1 << bit,
            altered: u64::from(is_altered) << bit,
        }
    }

    /// Each touched index, ascending, and whether it is altered.
    #[inline]
    pub fn indexes(self) -> impl Iterator<Item = (u32, bool)> {
        let first = self.word as usize * WORD;
        Bits(self.touched).map(move |bit| ((first + bit) as u32, self.altered >> bit & 1 != 0))
    }
}

#[derive(Default)]
pub(super) struct Inbox {
    /// `touched` and `altered` by word.
    words: HashMap<u64, [u64; 2], EntityHash>,
    /// Empty in ordinary time.
    undo: UndoStack<Marks>,
}

fn marks((word, [touched, altered]): (u64, [u64; 2])) -> Marks {
    Marks {
        word,
        touched,
        altered,
    }
}

impl Inbox {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline]
    pub fn add(&mut self, new: Marks) {
        let masks = self.words.entry(new.word).or_default();
        let old = mem::replace(masks, [masks[0] | new.touched, masks[1] | new.altered]);
        if old != *masks {
            self.undo.push(marks((new.word, old)));
        }
    }

    /// What it has, unsorted.
    pub fn iter(&self) -> impl Iterator<Item = Marks> {
        self.words
            .iter()
            .map(|(&word, &masks)| marks((word, masks)))
    }

    /// Empties it, and returns what it had, ascending.
    pub fn take(&mut self) -> Vec<Marks> {
        let mut taken = Vec::from_iter(mem::take(&mut self.words).into_iter().map(marks));
        taken.sort_unstable_by_key(|marks| marks.word);
        taken.iter().for_each(|&marks| self.undo.push(marks));
        taken
    }

    pub fn follow(&mut self, event: HistoryEvent) {
        self.undo.follow(event, |old| {
            let displaced = match old.touched {
                0 => self.words.remove(&old.word),
                _ => self.words.insert(old.word, [old.touched, old.altered]),
            };
            *old = marks((old.word, displaced.unwrap_or_default()));
        });
    }

    pub fn history_bytes(&self) -> usize {
        self.undo.history_bytes()
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.undo.shrink_to_fit();
    }
}
