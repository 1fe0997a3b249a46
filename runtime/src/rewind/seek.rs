//! Undo and redo: going to a checkpoint without ending the later ones.

use super::{Checkpoint, HistoryError, Past};
use crate::{base::panics::FirstPanic, component::history::HistoryEvent, world::World};

impl World {
    /// Goes to `checkpoint`, earlier or later, and ends none. It takes time that grows with what
    /// changed on the way.
    ///
    /// First it undoes, for good, what was done since the last `checkpoint`, `seek` or `rewind`. So
    /// systems may run and write between an undo and a redo, and an edit that is to be redone needs a
    /// checkpoint after it. The next [`checkpoint`](Self::checkpoint) ends those that lie ahead.
    ///
    /// It restores all that a [`rewind`](Self::rewind) does, and readers follow it in the same way. A
    /// component that comes back has the value that it left with, and need not be `Clone`.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component)]
    /// struct Tree;
    ///
    /// let mut world = World::new();
    /// let empty = world.checkpoint();
    /// let tree = world.spawn(Tree).id();
    /// let planted = world.checkpoint();
    ///
    /// world.seek(empty)?;
    /// assert!(world.get::<Tree>(tree).is_none());
    /// world.seek(planted)?;
    /// assert!(world.get::<Tree>(tree).is_some());
    /// # Ok::<(), HistoryError>(())
    /// ```
    ///
    /// # Errors
    /// If the checkpoint has ended or is another world's, or history is busy.
    pub fn seek(&mut self, checkpoint: Checkpoint) -> Result<(), HistoryError> {
        let index = self.prepare_to_go(checkpoint)?;
        if self.cannot_go_forward() {
            return Err(HistoryError::Busy);
        }
        self.seek_prepared(checkpoint, index);
        Ok(())
    }

    /// `index` is from `prepare_to_go`.
    fn seek_prepared(&mut self, checkpoint: Checkpoint, index: usize) {
        let left = Past::new(self, self.storage.undo().kept() - 1).serial;
        let undone = self.go(index, |world, _| {
            let (storage, clock) = world.storage_and_clock();
            storage.seek(checkpoint.serial, clock)
        });
        let sought = (checkpoint.serial != left).then_some(HistoryEvent::Sought(checkpoint.serial));
        let events = [HistoryEvent::Rewound(left)].into_iter().chain(sought);
        self.announce_and_drop(events, undone);
    }

    /// A rewind, while checkpoints lie ahead.
    #[cold]
    pub(super) fn seek_and_end_ahead(&mut self, checkpoint: Checkpoint, index: usize) {
        let mut first_panic = FirstPanic::default();
        first_panic.catch(|| self.seek_prepared(checkpoint, index));
        first_panic.catch(|| self.end_ahead());
        first_panic.resume();
    }

    #[cold]
    pub(super) fn end_ahead(&mut self) {
        let ended = self.storage.end_ahead();
        self.announce_and_drop([HistoryEvent::EndedAhead], ended);
    }
}
