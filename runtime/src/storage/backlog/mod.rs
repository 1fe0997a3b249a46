//! A log with a cursor for each reader. Messages and removals both use it.

mod ahead;
mod held;
#[cfg(feature = "save")]
pub(crate) mod saving;

use std::{
    collections::{VecDeque, vec_deque},
    iter::FusedIterator,
    sync::{Arc, Weak},
};

use self::{ahead::Ahead, held::Held};
use crate::{
    base::sync::{AtomicU64, Mutex, Ordering::Relaxed, PoisonError, unique_id},
    component::history::{HistoryEvent, Rewindable},
};

/// Entries are numbered from 0, and only a rewind reuses a number.
pub(crate) struct Backlog<T> {
    id: u64,
    entries: VecDeque<T>,
    /// The number of the first of `entries`.
    first: u64,
    /// The number of each reader's next entry, and the most entries that the log keeps for it. A
    /// reader that is dropped holds nothing back.
    readers: Mutex<Vec<(Weak<AtomicU64>, u64)>>,
    /// No reader gets the entries before this, though a checkpoint may keep them.
    hidden: u64,
    /// Empty unless the log follows rewinds.
    saved: Rewindable<Extent>,
    /// The entries before `first` that are in one of the `saved` extents.
    held: Held<T>,
    /// `None` unless a seek has left checkpoints ahead.
    ahead: Option<Box<Ahead<T>>>,
}

/// The cursor of a reader that a rewind has sent back to before it was made, or that has lagged
/// beyond its limit. It has nothing to read.
pub(crate) const NOT_STARTED: u64 = u64::MAX;

/// A log at a checkpoint, which holds the entries `needed..end`. Neither bound falls from one
/// checkpoint to the next.
#[derive(Clone, Copy, Default, PartialEq)]
struct Extent {
    /// The first entry that any reader could still get.
    needed: u64,
    hidden: u64,
    end: u64,
}

impl Cursor {
    /// The number of the reader's next entry.
    pub fn place(&self) -> &Arc<AtomicU64> {
        &self.next
    }
}

/// One reader's place in one log.
pub(crate) struct Cursor {
    log: u64,
    next: Arc<AtomicU64>,
}

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Self {
            id: unique_id(),
            entries: VecDeque::new(),
            first: 0,
            readers: Mutex::default(),
            hidden: 0,
            saved: Rewindable::default(),
            held: Held::default(),
            ahead: None,
        }
    }
}

impl<T> Backlog<T> {
    /// The number of the next entry.
    #[inline]
    pub fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    #[inline]
    pub fn push(&mut self, entry: T) {
        self.entries.push_back(entry);
    }

    /// Tells this log from every other.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Whether a rewind could bring back an entry from `number` on.
    pub fn is_kept_from(&self, number: u64) -> bool {
        self.saved
            .first_that(|extent| extent.end > number)
            .is_some()
    }

    /// The last `count` entries, which no checkpoint may have.
    pub fn newest_mut(&mut self, count: usize) -> vec_deque::IterMut<'_, T> {
        self.entries.range_mut(self.entries.len() - count..)
    }

    /// Like `clear`, but returns the last `count` entries, which no checkpoint may have.
    pub fn drain(&mut self, count: usize) -> vec_deque::Drain<'_, T> {
        self.hidden = self.end();
        self.free_before(self.hidden - count as u64);
        self.first = self.hidden;
        self.entries.drain(..)
    }

    /// Whether the next `push` would allocate.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries.len() == self.entries.capacity()
    }

    /// Leaves room for as many entries again, so that trimming when full is constant per entry.
    pub fn make_room(&mut self) {
        self.entries.reserve(self.entries.len());
    }

    /// Adds a reader whose first entry is number `next`, which is at most `end`.
    pub fn subscribe(&self, next: u64) -> Cursor {
        let mut cursor = Cursor {
            log: self.id,
            next: Arc::default(),
        };
        self.adopt(&mut cursor, next);
        cursor
    }

    /// Like `subscribe`, for a reader whose log has gone.
    pub fn adopt(&self, cursor: &mut Cursor, next: u64) {
        cursor.log = self.id;
        cursor.next.store(next, Relaxed);
        let mut readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        if readers.len() == readers.capacity() {
            readers.retain(|(next, _)| next.strong_count() != 0);
        }
        readers.push((Arc::downgrade(&cursor.next), u64::MAX));
    }

    /// Reads all that is unread, for a reader that would rather start again than be kept more than
    /// `lag_limit` entries from now on. `None` if it has lagged beyond the limit of its last call.
    pub fn read_or_skip(&self, cursor: &Cursor, lag_limit: u64) -> Option<vec_deque::Iter<'_, T>> {
        let mut readers = self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let is_ours = |(next, _): &&mut (Weak<_>, _)| next.as_ptr() == Arc::as_ptr(&cursor.next);
        let old_limit = std::mem::replace(&mut readers.iter_mut().find(is_ours)?.1, lag_limit);
        let next = cursor.next.swap(self.end(), Relaxed);
        (self.end().checked_sub(next)? <= old_limit)
            .then(|| self.entries.range((next - self.first) as usize..))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn reader_count(&mut self) -> usize {
        self.live_readers().len()
    }

    #[inline]
    pub fn is_read_by(&self, cursor: &Cursor) -> bool {
        self.id == cursor.log
    }

    /// Frees the entries before `limit` that every reader has passed. Returns whether there are
    /// any readers.
    pub fn trim(&mut self, limit: u64) -> bool {
        /// A buffer of this many entries is not worth shrinking.
        const SMALL: usize = 1024;
        let slowest = self.slowest_reader();
        let (any_readers, limit) = (slowest.is_some(), limit.min(slowest.unwrap_or(limit)));
        // By what was held before, so that a steady flow keeps its buffer.
        let needed = self.entries.len().max(SMALL);
        self.free_before(limit);
        if self.entries.capacity() / 4 > needed {
            self.entries.shrink_to(needed * 2);
        }
        any_readers
    }

    fn live_readers(&mut self) -> &[(Weak<AtomicU64>, u64)] {
        let readers = self
            .readers
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        readers.retain(|(next, _)| next.strong_count() != 0);
        readers
    }

    /// Gives up on the readers that lag beyond their limits.
    fn slowest_reader(&mut self) -> Option<u64> {
        let (hidden, end) = (self.hidden, self.end());
        let cursors = self.live_readers().iter().filter_map(|(next, lag_limit)| {
            let next = next.upgrade()?;
            if end.saturating_sub(next.load(Relaxed)) > *lag_limit {
                next.store(NOT_STARTED, Relaxed);
            }
            Some(next.load(Relaxed))
        });
        cursors.min().map(|next| next.max(hidden))
    }

    /// Takes every entry away from the readers.
    pub fn clear(&mut self) {
        self.hidden = self.end();
        self.free_before(self.hidden);
    }

    /// Keeps up with `history_event`: a rewind withdraws the entries that were pushed after its
    /// checkpoint, and a seek forward gives them back. A new reader would start at `start`.
    pub fn follow(&mut self, history_event: HistoryEvent, start: u64) {
        // It is dropped last, as that may panic.
        let _ended = self.ahead.take_if(|_| history_event.ends_ahead());
        let periods = self.saved.saved_count();
        let slowest = self.slowest_reader().unwrap_or(start);
        let present = Extent {
            needed: start.min(slowest).max(self.first),
            hidden: self.hidden,
            end: self.end(),
        };
        if let HistoryEvent::Checkpoint(_) = history_event {
            // A reader that has come from another log may be behind them.
            (self.saved.newest_first_mut())
                .take_while(|earlier| earlier.needed > present.needed)
                .for_each(|earlier| earlier.needed = present.needed);
        }
        self.saved.follow_from(present, history_event);
        match (history_event, self.saved.oldest()) {
            (HistoryEvent::Checkpoint(_) | HistoryEvent::EndedAhead, _) => {}
            (HistoryEvent::Sought(_), _) => self.seek(),
            (HistoryEvent::Rewound(_), _) => self.go_back(),
            (HistoryEvent::Forgot(_), Some(oldest)) => {
                self.held.forget_before(oldest.needed, periods)
            }
            (HistoryEvent::Forgot(_), None) => drop(std::mem::take(&mut self.held)),
        }
    }

    /// Makes the log what it was at the checkpoint of `saved`.
    fn go_back(&mut self) {
        let Extent {
            needed,
            hidden,
            end,
        } = *self.saved;
        self.hidden = hidden;
        for next in (self.live_readers().iter())
            .filter_map(|(next, _)| next.upgrade())
            .filter(|next| next.load(Relaxed) != NOT_STARTED)
        {
            next.fetch_min(end, Relaxed);
        }
        let mut since = self.held.split_off(needed);
        let missing = end.min(self.first).saturating_sub(needed);
        for entry in since.drain(..missing as usize).rev() {
            self.entries.push_front(entry);
        }
        self.first = self.first.min(needed);
        // Last, as dropping an entry may panic.
        self.entries.truncate((end - self.first) as usize);
    }

    /// Frees the entries before `limit`, but sets aside those that a checkpoint needs.
    fn free_before(&mut self, limit: u64) {
        while self.first < limit {
            let first = self.first;
            let (end, is_needed) = match self.saved.first_that(|extent| extent.end > first) {
                Some(extent) if extent.needed <= first => (extent.end, true),
                Some(extent) => (extent.needed, false),
                None => (limit, false),
            };
            // First, as dropping an entry may panic.
            self.first = end.min(limit);
            let passed = self.entries.drain(..(self.first - first) as usize);
            if is_needed {
                self.held.extend(first..self.first, passed);
            }
        }
    }

    /// What it holds for checkpoints alone.
    pub fn history_bytes(&self) -> usize {
        let ahead = self.ahead.as_deref().map_or(0, Ahead::bytes);
        self.held.bytes() + self.saved.history_bytes() + ahead
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.held.shrink_to_fit();
        self.saved.shrink_to_fit();
    }
}

/// A log together with the cursor of one of its readers.
pub(crate) struct Reader<'a, T> {
    /// `None` while the log is out of the world.
    log: Option<&'a Backlog<T>>,
    next: &'a AtomicU64,
}

impl<'a, T> Reader<'a, T> {
    #[inline]
    pub fn new(log: Option<&'a Backlog<T>>, cursor: &'a mut Cursor) -> Self {
        Self {
            log: log.filter(|log| log.is_read_by(cursor)),
            next: &cursor.next,
        }
    }

    /// Reads `log` with a cursor that it need not know of.
    pub fn read_from(log: &'a Backlog<T>, next: &'a AtomicU64) -> Unread<'a, T> {
        let log = Some(log);
        Self { log, next }.unread()
    }

    /// What `cursor` has yet to read, without moving it.
    pub fn peek(log: Option<&'a Backlog<T>>, cursor: &'a Cursor) -> vec_deque::Iter<'a, T> {
        let (log, next) = (log.filter(|log| log.is_read_by(cursor)), &cursor.next);
        Self { log, next }.unread().entries
    }

    #[inline]
    pub fn read(&mut self) -> Unread<'_, T> {
        self.unread()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.unread().len()
    }

    #[inline]
    pub fn clear(&mut self) {
        if let Some(log) = self.log {
            self.next.store(log.end(), Relaxed);
        }
    }

    /// Passes the entries before the first that fails `test`.
    pub fn skip_while(&mut self, mut test: impl FnMut(&T) -> bool) {
        let count = (self.unread().entries).take_while(|it| test(it)).count();
        self.read().take(count).for_each(drop);
    }

    #[inline]
    fn unread(&self) -> Unread<'a, T> {
        let (entries, end) = self.log.map_or_else(Default::default, |log| {
            let read = self
                .next
                .load(Relaxed)
                .clamp(log.hidden, log.end())
                .saturating_sub(log.first);
            (log.entries.range(read as usize..), log.end())
        });
        Unread {
            entries,
            end,
            next: self.next,
        }
    }
}

/// Moves the cursor past each entry as it is yielded, so what is not reached stays unread.
pub(crate) struct Unread<'a, T> {
    entries: vec_deque::Iter<'a, T>,
    end: u64,
    next: &'a AtomicU64,
}

impl<'a, T> Iterator for Unread<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        let entry = self.entries.next()?;
        self.next
            .store(self.end - self.entries.len() as u64, Relaxed);
        Some(entry)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.entries.size_hint()
    }
}

impl<T> ExactSizeIterator for Unread<'_, T> {}
impl<T> FusedIterator for Unread<'_, T> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slowest_live_reader_decides_what_is_kept() {
        let mut log = Backlog::default();
        let (mut quick, mut slow) = (log.subscribe(0), log.subscribe(0));
        (0..10).for_each(|entry| log.push(entry));
        Reader::new(Some(&log), &mut quick).clear();
        Reader::new(Some(&log), &mut slow).read().nth(3);

        assert!(log.trim(log.end()));
        assert_eq!(log.entries, [4, 5, 6, 7, 8, 9]);
        drop(slow);
        assert!(log.trim(8));
        assert_eq!(log.entries, [8, 9]);
        drop(quick);
        assert!(!log.trim(log.end()));
    }

    #[test]
    fn the_buffer_of_a_burst_is_given_back() {
        let mut log = Backlog::default();
        (0..1_000_000).for_each(|entry| log.push(entry));
        log.trim(log.end());
        log.trim(log.end());
        assert!(log.entries.capacity() < 10_000);
    }
}
