//! A place among messages that is a plain value, and so can be kept anywhere.

use std::{any::type_name, fmt, marker::PhantomData};

use super::{Message, MessageIter, MessageMutIterator, Messages, cuts::Cut};
use crate::{
    base::sync::{AtomicU64, Ordering::Relaxed},
    storage::backlog::Reader,
};

/// Reads each message of a [`Messages`] once, for code that has no [`MessageReader`](crate::MessageReader).
///
/// It holds no message back, so it misses those that it leaves unread for over two frames. After a
/// rewind it gets the messages that are written in place of the withdrawn ones, and a seek forward gives
/// it none again. To have it rewound too, as a simulation must, keep it in a resource or component with
/// `history`.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Message)] struct Hit(u32);
/// let mut hits = Messages::<Hit>::default();
/// let mut cursor = hits.get_cursor();
/// hits.write(Hit(3));
/// assert_eq!(cursor.read(&hits).count(), 1);
/// assert!(cursor.is_empty(&hits));
/// ```
pub struct MessageCursor<M: Message> {
    /// The log that `next` counts in, and its last cut as of the last read.
    seen: Option<(u64, Cut)>,
    next: AtomicU64,
    message: PhantomData<fn() -> M>,
}

impl<M: Message> MessageCursor<M> {
    /// The unread messages. Those that the iterator does not reach stay unread.
    pub fn read<'a>(&'a mut self, messages: &'a Messages<M>) -> MessageIter<'a, M> {
        self.move_to(self.first_unread(messages), messages);
        MessageIter(Reader::read_from(&messages.log, &self.next))
    }

    /// Like [`read`](Self::read), to change them.
    ///
    /// # Panics
    /// If one was written before a checkpoint that is still kept, as no rewind could undo the change.
    #[track_caller]
    pub fn read_mut<'a>(&'a mut self, messages: &'a mut Messages<M>) -> MessageMutIterator<'a, M> {
        messages.catch_up();
        self.move_to(self.first_unread(messages), messages);
        MessageMutIterator::new(messages, &self.next)
    }

    /// The number of unread messages.
    #[must_use]
    pub fn len(&self, messages: &Messages<M>) -> usize {
        (messages.log.end() - self.first_unread(messages)) as usize
    }

    /// Whether all messages are read.
    #[must_use]
    pub fn is_empty(&self, messages: &Messages<M>) -> bool {
        self.len(messages) == 0
    }

    /// How many messages have become too old since the last read, or were cleared.
    #[must_use]
    pub fn missed_messages(&self, messages: &Messages<M>) -> usize {
        messages.frames[0].saturating_sub(self.place(messages)) as usize
    }

    /// Marks all messages read.
    pub fn clear(&mut self, messages: &Messages<M>) {
        self.move_to(messages.log.end(), messages);
    }

    /// The number of the first message that it has not read, which may be gone.
    fn place(&self, messages: &Messages<M>) -> u64 {
        match self.seen {
            Some((log, cut)) if log == messages.log.id() => {
                let next = messages.cuts.translate(self.next.load(Relaxed), cut);
                next.min(messages.log.end())
            }
            _ => 0,
        }
    }

    fn first_unread(&self, messages: &Messages<M>) -> u64 {
        self.place(messages).max(messages.frames[0])
    }

    fn move_to(&mut self, next: u64, messages: &Messages<M>) {
        self.seen = Some((messages.log.id(), messages.cuts.last()));
        self.next.store(next, Relaxed);
    }
}

impl<M: Message> Default for MessageCursor<M> {
    fn default() -> Self {
        Self {
            seen: None,
            next: AtomicU64::new(0),
            message: PhantomData,
        }
    }
}

impl<M: Message> Clone for MessageCursor<M> {
    fn clone(&self) -> Self {
        Self {
            next: AtomicU64::new(self.next.load(Relaxed)),
            ..*self
        }
    }
}

impl<M: Message> fmt::Debug for MessageCursor<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(&format!("MessageCursor<{}>", type_name::<M>()))
            .field("next", &self.next.load(Relaxed))
            .finish()
    }
}

impl<M: Message> Messages<M> {
    /// A cursor that starts with the messages of the last two frames.
    #[must_use]
    pub fn get_cursor(&self) -> MessageCursor<M> {
        MessageCursor::default()
    }

    /// A cursor that gets only the messages that are written from now on.
    #[must_use]
    pub fn get_cursor_current(&self) -> MessageCursor<M> {
        let mut cursor = MessageCursor::default();
        cursor.clear(self);
        cursor
    }
}
