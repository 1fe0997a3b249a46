//! Changing messages on their way to later readers.

use std::{any::type_name, collections::vec_deque, fmt, iter::FusedIterator};

use super::{Message, MessageId, MessageIds, Messages};
use crate::{
    base::sync::{AtomicU64, Ordering::Relaxed},
    storage::backlog::{Cursor, Reader},
    system::{ParamState, ResMut, SystemParam, compose},
    world::World,
};

/// Like a [`MessageReader`](crate::MessageReader), but it can change what it reads, and write more.
/// Later readers get the changed messages.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Message)] struct Hit(u32);
/// fn armour(mut hits: MessageMutator<Hit>) {
///     hits.read().for_each(|hit| hit.0 /= 2);
/// }
/// # World::new().run_system_cached(armour).unwrap();
/// ```
pub struct MessageMutator<'w, 's, M: Message> {
    messages: ResMut<'w, Messages<M>>,
    cursor: &'s mut Cursor,
}

impl<M: Message> MessageMutator<'_, '_, M> {
    /// The unread messages. Those that the iterator does not reach stay unread.
    ///
    /// # Panics
    /// If one was written before a checkpoint that is still kept, as no rewind could undo the change.
    #[track_caller]
    pub fn read(&mut self) -> MessageMutIterator<'_, M> {
        MessageMutIterator::new(&mut self.messages, self.cursor.place())
    }

    /// The number of unread messages.
    #[must_use]
    pub fn len(&self) -> usize {
        Reader::read_from(&self.messages.log, self.cursor.place()).len()
    }

    /// Whether all messages are read.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Marks all messages read.
    pub fn clear(&mut self) {
        Reader::new(Some(&self.messages.log), self.cursor).clear();
    }

    /// Sends a message, which this parameter will read too.
    pub fn write(&mut self, message: M) -> MessageId<M> {
        self.messages.write(message)
    }

    /// Sends each message, whether or not the ids are read.
    pub fn write_batch(&mut self, messages: impl IntoIterator<Item = M>) -> MessageIds<M> {
        self.messages.write_batch(messages)
    }
}

impl<'w, 's, M: Message> SystemParam for MessageMutator<'w, 's, M> {
    type Static = MessageMutator<'static, 'static, M>;
    type Item<'a> = MessageMutator<'a, 'a, M>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, M> {
        let (name, state) = (Some(type_name::<Self>()), Messages::<M>::add_reader(world));
        compose::<Self::Static, ResMut<Messages<M>>, _, _>(
            world,
            name,
            state,
            |messages, (cursor, _)| {
                messages.welcome(cursor);
                MessageMutator { messages, cursor }
            },
        )
    }
}

impl<M: Message> fmt::Debug for MessageMutator<'_, '_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(&format!("MessageMutator<{}>", type_name::<M>()))
            .field("unread", &self.len())
            .finish()
    }
}

/// What [`MessageMutator::read`] returns.
#[must_use = "messages stay unread until the iterator yields them; `clear` skips them all"]
pub struct MessageMutIterator<'a, M> {
    unread: vec_deque::IterMut<'a, M>,
    end: u64,
    next: &'a AtomicU64,
}

impl<'a, M: Message> MessageMutIterator<'a, M> {
    #[track_caller]
    pub(super) fn new(messages: &'a mut Messages<M>, next: &'a AtomicU64) -> Self {
        let (end, count) = (
            messages.log.end(),
            Reader::read_from(&messages.log, next).len(),
        );
        messages.refuse_if_kept(end - count as u64, "change");
        let unread = messages.log.newest_mut(count);
        Self { unread, end, next }
    }
}

impl<'a, M> Iterator for MessageMutIterator<'a, M> {
    type Item = &'a mut M;

    #[inline]
    fn next(&mut self) -> Option<&'a mut M> {
        let message = self.unread.next()?;
        (self.next).store(self.end - self.unread.len() as u64, Relaxed);
        Some(message)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.unread.size_hint()
    }
}

impl<M> ExactSizeIterator for MessageMutIterator<'_, M> {}
impl<M> FusedIterator for MessageMutIterator<'_, M> {}

impl<M> fmt::Debug for MessageMutIterator<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MessageMutIterator")
            .field("left", &self.len())
            .finish()
    }
}
