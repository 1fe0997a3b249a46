//! Growth for the lists that every world has, and that are short in a small one.

use std::{collections::VecDeque, sync::Weak};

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

/// Appends `weak` to a list whose dead members are swept out when it is full.
pub(crate) fn push_weak<T: ?Sized>(list: &mut Vec<Weak<T>>, weak: Weak<T>) {
    if list.len() == list.capacity() {
        list.retain(|it| it.strong_count() != 0);
        // Else a sweep that frees little would be repeated a few pushes later.
        list.reserve(list.len());
    }
    list.push(weak);
}
