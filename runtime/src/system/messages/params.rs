//! The parameters that read and write messages.

use std::{any::type_name, fmt, iter::FusedIterator, marker::PhantomData};

use super::{Message, MessageId, MessageIds, Messages};
use crate::{
    storage::backlog::{Reader, Unread},
    system::{ParamState, ReadOnlySystemParam, Res, ResMut, SystemParam, compose},
    world::World,
};

/// Reads each [`Message`] of one type once, in the order written.
///
/// Once its system is initialised it misses none, however rarely the system runs. Until it has
/// read them they take memory, so a system that is not interested should [`clear`](Self::clear).
pub struct MessageReader<'w, 's, M: Message> {
    reader: Reader<'w, M>,
    state: PhantomData<&'s ()>,
}

impl<M: Message> MessageReader<'_, '_, M> {
    /// The unread messages. Those that the iterator does not reach stay unread.
    #[inline]
    pub fn read(&mut self) -> MessageIter<'_, M> {
        MessageIter(self.reader.read())
    }

    /// The number of unread messages.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.reader.len()
    }

    /// Whether all messages are read.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Marks all messages read.
    #[inline]
    pub fn clear(&mut self) {
        self.reader.clear();
    }
}

impl<M: Message> ReadOnlySystemParam for MessageReader<'_, '_, M> {}

impl<'w, 's, M: Message> SystemParam for MessageReader<'w, 's, M> {
    type Static = MessageReader<'static, 'static, M>;
    type Item<'a> = MessageReader<'a, 'a, M>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, 's, M> {
        let (name, state) = (Some(type_name::<Self>()), Messages::<M>::add_reader(world));
        compose::<Self::Static, Option<Res<Messages<M>>>, _, _>(
            world,
            name,
            state,
            |messages, (cursor, _)| {
                let messages = messages.map(Res::into_inner);
                let log = messages.inspect(|it| it.welcome(cursor)).map(|it| &it.log);
                MessageReader {
                    reader: Reader::new(log, cursor),
                    state: PhantomData,
                }
            },
        )
    }
}

/// What [`MessageReader::read`] returns.
#[must_use = "messages stay unread until the iterator yields them; `clear` skips them all"]
pub struct MessageIter<'a, M>(pub(super) Unread<'a, M>);

impl<'a, M> Iterator for MessageIter<'a, M> {
    type Item = &'a M;

    #[inline]
    fn next(&mut self) -> Option<&'a M> {
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<M> ExactSizeIterator for MessageIter<'_, M> {}
impl<M> FusedIterator for MessageIter<'_, M> {}

/// Sends [`Message`]s of one type. Readers later in the schedule get them in the same run.
pub struct MessageWriter<'w, M: Message>(ResMut<'w, Messages<M>>);

impl<M: Message> MessageWriter<'_, M> {
    /// Sends a message.
    #[inline]
    pub fn write(&mut self, message: M) -> MessageId<M> {
        self.0.push(message)
    }

    /// Sends each message, whether or not the ids are read.
    #[inline]
    pub fn write_batch(&mut self, messages: impl IntoIterator<Item = M>) -> MessageIds<M> {
        self.0.write_batch(messages)
    }
}

impl<'w, M: Message> SystemParam for MessageWriter<'w, M> {
    type Static = MessageWriter<'static, M>;
    type Item<'a> = MessageWriter<'a, M>;

    fn init(world: &mut World) -> impl ParamState<Self::Static> + use<'w, M> {
        world.init_resource::<Messages<M>>();
        let name = Some(type_name::<Self>());
        compose::<Self::Static, ResMut<Messages<M>>, _, _>(world, name, (), |it, _| {
            MessageWriter(it)
        })
    }
}

impl<M: Message> fmt::Debug for MessageReader<'_, '_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(&format!("MessageReader<{}>", type_name::<M>()))
            .field("unread", &self.len())
            .finish()
    }
}

impl<M> fmt::Debug for MessageIter<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MessageIter")
            .field("left", &self.len())
            .finish()
    }
}

impl<M: Message> fmt::Debug for MessageWriter<'_, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MessageWriter<{}>", type_name::<M>())
    }
}
