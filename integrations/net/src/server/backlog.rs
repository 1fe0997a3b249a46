//! The keys at which one client may differ from what it is shown, longest-waiting first.

use std::{collections::VecDeque, ops::Range};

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
    /// Runs of neighbouring keys, so that a mass edit takes each client little memory.
    queue: VecDeque<(Range<Key>, Held)>,
    queued: KeySet,
    /// The keys that failed to encode, and wait for their next change.
    parked: HashMap<Key, Held>,
}

/// A bit for each key, in words that exist only while they have one set.
#[derive(Default)]
struct KeySet {
    words: HashMap<usize, u64>,
    len: usize,
}

impl KeySet {
    /// Says whether `key` is new.
    fn insert(&mut self, key: Key) -> bool {
        let (word, bit) = (self.words.entry(key / 64).or_default(), 1 << (key % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        self.len += usize::from(is_new);
        is_new
    }

    fn remove_member(&mut self, key: Key) {
        let word = self.words.get_mut(&(key / 64)).expect("it was inserted");
        *word &= !(1 << (key % 64));
        self.len -= 1;
        if *word == 0 {
            self.words.remove(&(key / 64));
        }
    }
}

/// How much of a backlog a draft covers. Nothing is taken off until its message is sent.
#[derive(Default)]
pub(super) struct Progress {
    keys: usize,
    failed: Vec<(Key, Held)>,
}

impl Backlog {
    pub fn len(&self) -> usize {
        self.unvisited.len() + self.queued.len
    }

    /// Whether no key waits or is parked, beside the unvisited.
    pub fn has_only_unvisited(&self) -> bool {
        self.queue.is_empty() && self.parked.is_empty()
    }

    /// Notes that `key` may differ. `held` counts only if it was not waiting.
    pub fn add(&mut self, key: Key, held: Held) {
        if self.unvisited.contains(&key) || !self.queued.insert(key) {
            return;
        }
        let parked = (!self.parked.is_empty()).then(|| self.parked.remove(&key));
        let held = parked.flatten().unwrap_or(held);
        match self.queue.back_mut() {
            Some((keys, last)) if keys.end == key && *last == held => keys.end += 1,
            _ => self.queue.push_back((key..key + 1, held)),
        }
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
        let unvisited = (self.unvisited.clone(), None);
        let runs = [unvisited].into_iter().chain(self.queue.iter().cloned());
        for (key, held) in runs.flat_map(|(keys, held)| keys.map(move |key| (key, held))) {
            let (start, was_empty) = (draft.bytes.len(), draft.is_empty());
            let written = records.write(draft, key, held, wanted(records.ledger, key));
            let failed = (written.err()).map(|_| (key, records.hold_back(draft, key, held)));
            if draft.bytes.len() > limit && !was_empty {
                draft.bytes.truncate(start);
                break;
            }
            progress.keys += 1;
            progress.failed.extend(failed);
            if draft.bytes.len() >= limit {
                break;
            }
        }
        progress
    }

    pub fn advance(&mut self, progress: Progress) {
        let visited = progress.keys.min(self.unvisited.len());
        self.unvisited.start += visited;
        for _ in visited..progress.keys {
            let (keys, _) = &mut self.queue[0];
            self.queued.remove_member(keys.start);
            keys.start += 1;
            self.queue.pop_front_if(|(keys, _)| keys.start == keys.end);
        }
        self.parked.extend(progress.failed);
        if self.queue.is_empty() {
            // Give back the room of a large burst.
            self.queue.shrink_to(4096);
            self.queued.words.shrink_to(4096);
        }
    }
}
