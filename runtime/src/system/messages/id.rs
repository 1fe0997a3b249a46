//! The numbers of messages.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    iter::FusedIterator,
    marker::PhantomData,
    ops::Range,
};

/// A message's number among all those of its type in its world. Later ones are greater.
pub struct MessageId<M>(u64, PhantomData<fn() -> M>);

impl<M> MessageId<M> {
    #[inline]
    pub(super) fn new(number: u64) -> Self {
        Self(number, PhantomData)
    }
}

impl<M> Clone for MessageId<M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for MessageId<M> {}

impl<M> PartialEq for MessageId<M> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<M> Eq for MessageId<M> {}

impl<M> PartialOrd for MessageId<M> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<M> Ord for MessageId<M> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<M> Hash for MessageId<M> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<M> fmt::Debug for MessageId<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MessageId").field(&self.0).finish()
    }
}

/// The ids of a batch of messages, in order.
pub struct MessageIds<M>(Range<u64>, PhantomData<fn() -> M>);

impl<M> MessageIds<M> {
    pub(super) fn new(numbers: Range<u64>) -> Self {
        Self(numbers, PhantomData)
    }
}

impl<M> Iterator for MessageIds<M> {
    type Item = MessageId<M>;

    fn next(&mut self) -> Option<MessageId<M>> {
        self.0.next().map(MessageId::new)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<M> ExactSizeIterator for MessageIds<M> {}
impl<M> FusedIterator for MessageIds<M> {}

impl<M> fmt::Debug for MessageIds<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MessageIds").field(&self.0).finish()
    }
}
