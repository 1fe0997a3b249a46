//! The keys at which one client may differ from what it is shown, longest-waiting first.

use std::{
    collections::{VecDeque, hash_map::Entry},
    ops::Range,
};

use foldhash::HashMap;
use pagemark::Entity;

use super::{
    ledger::{Held, Ledger},
    records::{Draft, Records},
};
use crate::wire::Key;

/// At any other key, the client has been sent all that it is shown. A key waits once, however often it
/// changes, so a client that never answers holds memory in proportion to the world at most.
#[derive(Default)]
pub(super) struct Backlog {
    /// Keys at which the client has nothing yet. They go first, and a join needs no memory for them.
    pub unvisited: Range<Key>,
    queue: VecDeque<(Key, Held)>,
    /// Each key in `queue`, and each that failed to encode and waits for its next change.
    waiting: HashMap<Key, Waiting>,
}

#[derive(Clone, Copy)]
enum Waiting {
    Queued,
    Parked(Held),
}

/// How much of a backlog a draft covers. Nothing is taken off until its message is sent.
#[derive(Default)]
pub(super) struct Progress {
    keys: usize,
    failed: Vec<(Key, Held)>,
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.unvisited.len() + self.queue.len()
    }

    /// Whether no key waits or is parked, beside the unvisited.
    pub fn has_only_unvisited(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Notes that `key` may differ. `held` counts only if it was not waiting.
    pub fn add(&mut self, key: Key, held: Held) {
        if self.unvisited.contains(&key) {
            return;
        }
        let held = match self.waiting.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(Waiting::Queued);
                held
            }
            Entry::Occupied(mut entry) => match entry.insert(Waiting::Queued) {
                Waiting::Queued => return,
                Waiting::Parked(held) => held,
            },
        };
        self.queue.push_back((key, held));
    }

    /// Writes records until the next would pass `limit`. The first may be longer.
    pub fn write(
        &self,
        draft: &mut Draft,
        limit: usize,
        records: &mut Records<'_>,
        wanted: impl Fn(&Ledger, Key) -> Option<Entity>,
    ) -> Progress {
        let mut progress = Progress::default();
        let unvisited = self.unvisited.clone().map(|key| (key, None));
        for (key, held) in unvisited.chain(self.queue.iter().copied()) {
            let (start, was_empty) = (draft.bytes.len(), draft.is_empty());
            if records
                .write(draft, key, held, wanted(records.ledger, key))
                .is_err()
            {
                progress.failed.push((key, held));
            }
            if draft.bytes.len() > limit && !was_empty {
                draft.bytes.truncate(start);
                break;
            }
            progress.keys += 1;
            if draft.bytes.len() >= limit {
                break;
            }
        }
        progress
    }

    pub fn advance(&mut self, progress: Progress) {
        let visited = progress.keys.min(self.unvisited.len());
        self.unvisited.start += visited;
        for (key, _) in self.queue.drain(..progress.keys - visited) {
            self.waiting.remove(&key);
        }
        let parked = progress.failed.into_iter();
        self.waiting
            .extend(parked.map(|(key, held)| (key, Waiting::Parked(held))));
        if self.queue.is_empty() {
            // Give back the room of a large burst.
            self.queue.shrink_to(4096);
            self.waiting.shrink_to(4096);
        }
    }
}
