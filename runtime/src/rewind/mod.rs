//! Checkpoints: making them, going to them, reading them and forgetting them.

mod cache;
mod chain;
mod past;
mod seek;
#[cfg(test)]
mod tests;

use std::{error::Error, fmt};

use cache::PastCache;
pub use past::{Change, Past};

use crate::{
    base::{panics::FirstPanic, tick::Stamp},
    component::{
        history::{HistoryEvent, Serial},
        reclaim::Batch,
    },
    world::{World, WorldId},
};

/// A state of one world that it can go back to. See [`World::checkpoint`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Checkpoint {
    world: WorldId,
    serial: Serial,
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checkpoint({})", self.serial)
    }
}

/// Why a checkpoint cannot be used. The call that returned it changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HistoryError {
    /// It is older than the oldest that is kept.
    Forgotten,
    /// The world was rewound to before it, or made a checkpoint while this one lay ahead.
    Undone,
    /// Another world made it.
    OtherWorld,
    /// Part of the world's state is in use: inside a rewindable schedule, a turn, or the
    /// `resource_scope` of a resource with history. A rewind or a seek is also busy in a command of a
    /// [flush](World::flush) that has spawns left, or a relationship's edit or a linked clone to finish. A
    /// seek, or a rewind forward, is also busy in a system's command that has spawns behind it, and in the
    /// scope of `Messages`.
    Busy,
    /// A [seek](World::seek) has gone back to before it, and the call needs one that the world has reached.
    Ahead,
}

impl fmt::Display for HistoryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Forgotten => "the checkpoint was ended by `forget_before` or `forget_all`",
            Self::Undone => "the checkpoint was ended by a rewind to an earlier one, or by a `checkpoint` while it lay ahead",
            Self::Ahead => "the checkpoint lies ahead of the world, which a `seek` took back to before it; `seek` to it first",
            Self::OtherWorld => "the checkpoint belongs to another world",
            Self::Busy => "history cannot be used inside a rewindable schedule, a turn, or the `resource_scope` of a resource with `history`, and a command or the second half of a pipe cannot rewind or seek while spawns or links are queued behind it, nor can the `resource_scope` of `Messages` seek; do it before or after",
        })
    }
}

impl Error for HistoryError {}

impl World {
    /// Names the present state, so that [`rewind`](Self::rewind) and [`past`](Self::past) can
    /// return to it. It copies nothing. [Queued commands](Self::flush) are applied first.
    ///
    /// The checkpoints that a [`seek`](Self::seek) has left ahead end.
    ///
    /// The first checkpoint starts the recording. History then grows with every change, until
    /// [`forget_before`](Self::forget_before) or [`forget_all`](Self::forget_all).
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component, Clone)]
    /// #[component(history)]
    /// struct Health(u32);
    ///
    /// let mut world = World::new();
    /// let hero = world.spawn(Health(10)).id();
    /// let before = world.checkpoint();
    ///
    /// world.get_mut::<Health>(hero).unwrap().0 = 0;
    /// world.despawn(hero);
    ///
    /// world.rewind(before)?;
    /// assert_eq!(world.get::<Health>(hero).unwrap().0, 10);
    /// # Ok::<(), HistoryError>(())
    /// ```
    ///
    /// # Panics
    /// Where a rewind would be [`HistoryError::Busy`], or if a value that lay ahead panics as it is dropped.
    #[track_caller]
    pub fn checkpoint(&mut self) -> Checkpoint {
        assert!(!self.storage.undo().is_held(), "{}", HistoryError::Busy);
        self.flush();
        assert!(!self.links.are_unfinished(), "{}", HistoryError::Busy);
        if !self.storage.undo().is_recording() {
            self.insert_resource(PastCache::default());
        } else if self.storage.undo().count_ahead() != 0 {
            self.end_ahead();
        }
        // The clock moves first, as that can panic. Later writes must be newer than the checkpoint.
        let tick = self.tick();
        self.advance(1);
        let serial = self.storage.begin_interval(tick, self.stamp_of(tick));
        if serial == 1 {
            self.register_extension(PastCache::EXTENSION);
        }
        self.announce(HistoryEvent::Checkpoint(serial));
        Checkpoint {
            world: self.id(),
            serial,
        }
    }

    /// The index of a checkpoint among the kept ones that are not ahead.
    fn index_of(&self, checkpoint: Checkpoint) -> Result<usize, HistoryError> {
        let undo = self.storage.undo();
        let index = undo.place_from(checkpoint.serial);
        let found = undo.nth_checkpoint(index).map(|(serial, _)| serial);
        if checkpoint.world != self.id() {
            Err(HistoryError::OtherWorld)
        } else if undo.is_held() {
            Err(HistoryError::Busy)
        } else if found == Some(checkpoint.serial) {
            Ok(index)
        } else if index == 0 {
            Err(HistoryError::Forgotten)
        } else if undo.is_ahead(checkpoint.serial) {
            Err(HistoryError::Ahead)
        } else {
            Err(HistoryError::Undone)
        }
    }

    /// Goes back to `checkpoint`, in time that grows with what has changed since. It stays usable,
    /// and later checkpoints end. If a [`seek`](Self::seek) has left it ahead, this goes forward to it.
    ///
    /// This restores which entities exist, their ids, components and row order, the next ids to
    /// be handed out, the values of components with `history`, and resources with `history`. Other
    /// components keep their latest value. Change filters see the rows that this altered. An id that
    /// was handed out after the checkpoint will be handed out again.
    ///
    /// Immutable components get their values back too. [Queued commands](Self::flush) are applied
    /// first, and so are undone with the rest. So are the spawns that are queued behind a system's command
    /// that calls this, with a warning. No hook runs for what is undone.
    ///
    /// # Errors
    /// If the checkpoint has ended or is another world's, or history is busy.
    pub fn rewind(&mut self, checkpoint: Checkpoint) -> Result<(), HistoryError> {
        let index = self.prepare_to_go(checkpoint)?;
        if self.storage.undo().is_ahead(checkpoint.serial) && self.cannot_go_forward() {
            return Err(HistoryError::Busy);
        } else if self.awaits_spawns() {
            log::warn!(
                "a rewind in a system's command undoes the spawns that are queued behind it"
            );
        }
        if self.storage.undo().count_ahead() != 0 {
            self.seek_and_end_ahead(checkpoint, index);
            return Ok(());
        }
        let undone = self.go(index, |world, stamp| {
            let now = world.window().now;
            world.storage.rewind(index, stamp, now)
        });
        self.announce_and_drop([HistoryEvent::Rewound(checkpoint.serial)], undone);
        Ok(())
    }

    /// Each step can drop a user's value, so none is skipped for the panic of another.
    fn announce_and_drop(
        &mut self,
        events: impl IntoIterator<Item = HistoryEvent>,
        values: Vec<Batch>,
    ) {
        let mut first_panic = FirstPanic::default();
        for event in events {
            first_panic.catch(|| self.announce(event));
        }
        first_panic.catch(|| Batch::dispose_here(values));
        first_panic.resume();
    }

    /// Ahead, the ids of queued spawns may be those of other entities. And a lent `Messages` hears of the
    /// way there too late, when it would cut back the readers that have already arrived.
    fn cannot_go_forward(&self) -> bool {
        self.awaits_spawns() || self.storage.lends_extension()
    }

    /// Checks that the world can go to `checkpoint`, and applies the queued commands. Returns the index
    /// of the oldest checkpoint on the way.
    fn prepare_to_go(&mut self, checkpoint: Checkpoint) -> Result<usize, HistoryError> {
        let oldest_on_the_way = |world: &Self| match world.index_of(checkpoint) {
            Err(HistoryError::Ahead) => Ok(world.storage.undo().kept() - 1),
            other => other,
        };
        let mut index = oldest_on_the_way(self)?;
        if self.is_amid_spawns() {
            return Err(HistoryError::Busy);
        } else if self.storage.is_alert() {
            self.flush();
            index = oldest_on_the_way(self)?;
        }
        if self.links.are_unfinished() {
            return Err(HistoryError::Busy);
        }
        Ok(index)
    }

    /// Has `travel` take the storage back to the checkpoint at `index`, whose stamp it is given, and
    /// perhaps forward from there. If that panics, all history ends.
    #[inline]
    fn go(
        &mut self,
        index: usize,
        travel: impl FnOnce(&mut Self, Stamp) -> Vec<Batch>,
    ) -> Vec<Batch> {
        // A stamp of its own lets simulated time tell the rewind from writes.
        self.advance(1);
        let Past { serial, stamp, .. } = Past::new(self, index);
        (self.resource::<PastCache>()).before_rewind(&self.storage, serial, stamp);
        self.links.ancestries.clear();
        let mut panic = FirstPanic::default();
        let Some(undone) = panic.catch(|| travel(self, stamp)) else {
            self.storage.abandon_rewind();
            panic.catch(|| self.forget_all());
            panic.resume();
            unreachable!("the rewind panicked");
        };
        self.advance(1);
        undone
    }

    /// The world as it was at `checkpoint`, for reading.
    ///
    /// # Errors
    /// If the checkpoint has ended, lies ahead or is another world's, or history is busy.
    pub fn past(&self, checkpoint: Checkpoint) -> Result<Past<'_>, HistoryError> {
        self.index_of(checkpoint)
            .map(|index| Past::new(self, index))
    }

    /// Ends the checkpoints before `checkpoint`, and frees what only they needed. It visits no
    /// entity, and values with destructors are dropped on the reclaimer's thread.
    ///
    /// # Errors
    /// If the checkpoint has ended, lies ahead or is another world's, or history is busy.
    pub fn forget_before(&mut self, checkpoint: Checkpoint) -> Result<(), HistoryError> {
        let index = self.index_of(checkpoint)?;
        if index != 0 {
            self.storage.forget_before(index);
            self.resource::<PastCache>()
                .note_ended(index, self.storage.undo().kept());
            self.announce(HistoryEvent::Forgot(Some(checkpoint.serial)));
        }
        Ok(())
    }

    /// Ends every checkpoint, ahead or not, frees all history, and stops recording. The world stays as it is.
    pub fn forget_all(&mut self) {
        self.storage.forget_all();
        self.remove_resource::<PastCache>();
        self.announce(HistoryEvent::Forgot(None));
    }

    /// The memory that checkpoints hold: old and removed values, structural edits, the earlier
    /// states of actors, the messages and removals that a rewind would make unread again, and what
    /// reads of the past have indexed, and all that a seek forward would bring back. It falls as they
    /// are forgotten, so it can drive a budget.
    ///
    /// It leaves out what the kept values own on the heap, and the room that waits for the next
    /// writes, which [`shrink_to_fit`](Self::shrink_to_fit) frees. Inside a turn it leaves out actors.
    #[must_use]
    pub fn history_bytes(&self) -> usize {
        let storage = &self.storage;
        if !storage.undo().is_recording() {
            return 0;
        }
        let lanes = self.history_lanes().map(|lane| lane.bytes());
        lanes.sum::<usize>()
            + self.history_bytes_of_extensions()
            + storage.history_bytes()
            + self.frame_start.history_bytes()
    }
}
