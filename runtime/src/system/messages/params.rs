//! The parameters that read and write messages.
#![expect(unsafe_code, reason = "implements `ParamState`")]

use std::{any::type_name, fmt, iter::FusedIterator, marker::PhantomData, sync::Arc};

use super::{Message, MessageId, MessageIds, Messages};
use crate::{
    component::change::{Mut, Ref},
    storage::backlog::{Cursor, Reader, Unread},
    system::{Claim, Claims, ParamState, ReadOnlySystemParam, Run, SystemParam, Unavailable},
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
        world.init_resource::<Messages<M>>();
        let cursor = world.resource::<Messages<M>>().subscribe();
        world.rewind_if_simulating(cursor.place(), |world| {
            world
                .get_resource::<Messages<M>>()
                .map_or(0, |messages| messages.frames[0])
        });
        Reading {
            cursor,
            _counted: Messages::<M>::count_reader(world),
        }
    }
}

struct Reading {
    cursor: Cursor,
    _counted: Arc<()>,
}

// SAFETY: it only reads `Messages<M>`, as it claims.
unsafe impl<M: Message> ParamState<MessageReader<'static, 'static, M>> for Reading {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        let claim = Claim::resource::<Messages<M>>(false);
        claims.add(type_name::<MessageReader<M>>(), claim);
    }

    #[inline]
    unsafe fn get<'a>(
        &'a mut self,
        run: &'a Run<'a>,
    ) -> Result<MessageReader<'a, 'a, M>, Unavailable> {
        // SAFETY: the claim is ours.
        let messages = unsafe { run.resource::<Messages<M>>() };
        let messages = messages.ok().map(Ref::into_inner);
        // The resource was replaced.
        if let Some(new) = messages.filter(|messages| !messages.log.is_read_by(&self.cursor)) {
            new.log.adopt(&mut self.cursor, 0);
        }
        Ok(MessageReader {
            reader: Reader::new(messages.map(|messages| &messages.log), &mut self.cursor),
            state: PhantomData,
        })
    }
}

/// What [`MessageReader::read`] returns.
#[must_use = "messages stay unread until the iterator yields them; `clear` skips them all"]
pub struct MessageIter<'a, M>(Unread<'a, M>);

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
pub struct MessageWriter<'w, M: Message>(Mut<'w, Messages<M>>);

impl<M: Message> MessageWriter<'_, M> {
    /// Sends a message.
    #[inline]
    pub fn write(&mut self, message: M) -> MessageId<M> {
        self.0.write(message)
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
        Writing
    }
}

struct Writing;

// SAFETY: it only writes `Messages<M>`, as it claims.
unsafe impl<M: Message> ParamState<MessageWriter<'static, M>> for Writing {
    fn declare(&mut self, claims: &mut Claims<'_>) {
        let claim = Claim::resource::<Messages<M>>(true);
        claims.add(type_name::<MessageWriter<M>>(), claim);
    }

    #[inline]
    unsafe fn get<'a>(&'a mut self, run: &'a Run<'a>) -> Result<MessageWriter<'a, M>, Unavailable> {
        // SAFETY: the claim is ours.
        unsafe { run.resource_mut() }.map(MessageWriter)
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
