//! Growth for the lists that every world has, and that are short in a small one.

use std::collections::VecDeque;

/// A list of up to this many items has no spare room. A longer one doubles as usual.
const SHORT: usize = 16;

pub(crate) trait PushSparingly<T> {
    /// Appends `item`.
    fn push_sparingly(&mut self, item: T);
}

impl<T> PushSparingly<T> for Vec<T> {
    #[inline]
    fn push_sparingly(&mut self, item: T) {
        self.reserve_exact(usize::from(self.len() < SHORT));
        self.push(item);
    }
}

impl<T> PushSparingly<T> for VecDeque<T> {
    #[inline]
    fn push_sparingly(&mut self, item: T) {
        if self.len() == self.capacity() && self.len() < SHORT {
            self.reserve_exact(1);
        }
        self.push_back(item);
    }
}
