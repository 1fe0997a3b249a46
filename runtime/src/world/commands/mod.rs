//! The world's own queue of commands, and the order in which it is applied.

mod promises;
mod queue;
mod subjects;

use std::{
    mem,
    sync::{Arc, Weak},
};

pub(crate) use promises::IdSource;
pub(crate) use queue::Queue;

use super::World;
use crate::base::{entity::Entity, panics::FirstPanic};

/// What the messages of commands have in place of a system's name.
const NAME: &str = "World::commands";

/// Inside so many flushes, an edit leaves its commands until the running command returns. That bounds
/// the stack, however long a chain of closures is.
const MOST_NESTED_FLUSHES: usize = 128;

/// So many empty queues keep their memory between flushes.
const MOST_SPARE_QUEUES: usize = 8;

/// When the commands that an edit sets off are applied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flush {
    Now,
    /// At the next flush. One follows every command, so a command that ends with an edit uses this,
    /// and gets the same order without recursion.
    Later,
}

#[derive(Default)]
pub(super) struct Pending {
    /// Invariant: if it has commands, the storage is alert.
    queue: Queue,
    spare: Vec<Queue>,
    /// How many flushes are under way.
    depth: usize,
    /// How many spawns they have yet to make, and one for each linked clone that is under way.
    pub unspawned: usize,
    /// The ids of the spawns of each system whose commands are being applied, or are about to be.
    awaited: Vec<Weak<[Entity]>>,
    /// Whether a hook or an observer is running, during which nothing is applied.
    pub is_held: bool,
}

impl Pending {
    pub fn shrink_to_fit(&mut self) {
        self.spare = Vec::new();
        self.awaited.retain(|ids| ids.strong_count() != 0);
        self.awaited.shrink_to_fit();
        if self.queue.is_empty() {
            self.queue = Queue::default();
        }
    }
}

impl World {
    /// The world's own queue, and the ids for its spawns.
    #[inline]
    pub(crate) fn own_queue(&mut self) -> (&mut Queue, IdSource<'_>) {
        self.storage.set_alert(true);
        let (storage, world) = (&self.storage, self.id);
        (&mut self.pending.queue, IdSource { storage, world })
    }

    /// Moves the commands of `queue` to the end of the world's own.
    ///
    /// # Panics
    /// If the ids of its spawns are not good in this world. Nothing has changed then.
    #[track_caller]
    pub(crate) fn enqueue(&mut self, queue: &mut Queue) {
        queue.promised.assert_good_in(self.id);
        self.own_queue().0.append_queue(queue);
    }

    pub(crate) fn has_queued_commands(&self) -> bool {
        !self.pending.queue.is_empty()
    }

    /// Whether a flush or a clone that is under way has yet to finish a spawn, whose id a rewind could take back.
    pub(crate) fn is_amid_spawns(&self) -> bool {
        self.pending.unspawned != 0
    }

    /// Whether systems' commands that are under way have yet to make a spawn.
    pub(crate) fn awaits_spawns(&self) -> bool {
        let is_unspawned = |&id: &Entity| self.storage.directory().is_reserved(id);
        let mut awaited = self.pending.awaited.iter().filter_map(Weak::upgrade);
        awaited.any(|ids| ids.iter().any(is_unspawned))
    }

    /// Whether a command could make a rewind that takes back the ids promised so far.
    #[inline]
    pub(crate) fn may_take_ids_back(&self) -> bool {
        self.storage.undo().is_recording() && !self.is_simulating()
    }

    /// Makes `awaits_spawns` true until all of `ids` are spawned, or the result is dropped.
    pub(crate) fn await_spawns(&mut self, ids: &[Entity]) -> Arc<[Entity]> {
        let (ids, awaited) = (Arc::from(ids), &mut self.pending.awaited);
        // Sooner than `push_weak` would, since a dead entry still holds the memory of its ids.
        awaited.retain(|ids| ids.strong_count() != 0);
        awaited.push(Arc::downgrade(&ids));
        ids
    }

    /// Applies the commands of [`commands`](Self::commands) and of hooks, in order. Those that a
    /// command sets off come before the next one.
    ///
    /// Most edits end with this, so it is needed only to see the commands' effects sooner.
    ///
    /// # Panics
    /// If a command does, once all the others are applied.
    #[inline]
    pub fn flush(&mut self) {
        if self.storage.is_alert() {
            self.apply_own_queue();
        }
    }

    /// The flush that an edit or a system ends with.
    #[inline]
    pub(crate) fn flush_implicitly(&mut self) {
        if self.storage.is_alert() && self.pending.depth < MOST_NESTED_FLUSHES {
            self.apply_own_queue();
        }
    }

    /// Sets the promised ids aside, and lets edits take the fast path if nothing is queued.
    #[inline]
    pub(super) fn settle(&mut self) {
        if self.storage.is_alert() {
            self.storage.settle_ids();
            self.storage.set_alert(self.has_queued_commands());
        }
    }

    #[inline(never)]
    fn apply_own_queue(&mut self) {
        self.settle();
        if self.pending.is_held || !self.has_queued_commands() {
            return;
        }
        // A stack, of which the first `open` have commands left.
        let (mut queues, mut open) = (mem::take(&mut self.pending.spare), 0);
        let (home, mut panic) = (self.id, FirstPanic::default());
        self.pending.depth += 1;
        loop {
            if self.has_queued_commands() {
                if open == queues.len() {
                    queues.push(Queue::default());
                }
                mem::swap(&mut queues[open], &mut self.pending.queue);
                self.pending.unspawned += queues[open].promised.hand_over();
                self.storage.set_alert(false);
                open += 1;
            } else if open == 0 {
                break;
            }
            let newest = &mut queues[open - 1];
            panic.catch(|| newest.apply_next(self, NAME));
            if newest.is_empty() {
                newest.reset();
                open -= 1;
            }
            if self.id != home {
                return abandon(&mut queues[..open], panic);
            }
            self.settle();
        }
        self.pending.depth -= 1;
        queues.truncate(MOST_SPARE_QUEUES);
        queues.shrink_to(MOST_SPARE_QUEUES);
        self.pending.spare = queues;
        panic.resume();
    }
}

/// Ends a flush in which a command has put another world in the place of its own.
#[cold]
fn abandon(unfinished: &mut [Queue], mut panic: FirstPanic) {
    for queue in &mut *unfinished {
        while panic.catch(|| queue.discard()).is_none() {}
    }
    panic.resume();
    assert!(
        unfinished.is_empty(),
        "a command has replaced the world, so the commands after it were dropped"
    );
}
