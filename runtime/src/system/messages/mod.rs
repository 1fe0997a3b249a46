//! Values that systems send to each other.

mod cursor;
mod cuts;
mod id;
mod lending;
mod mutator;
mod params;
#[cfg(feature = "save")]
mod saving;

use std::{
    any::{TypeId, type_name},
    fmt,
    sync::{Arc, Weak},
};

pub use cursor::MessageCursor;
pub use id::{MessageId, MessageIds};
pub use mutator::{MessageMutIterator, MessageMutator};
pub use params::{MessageIter, MessageReader, MessageWriter};

use self::cuts::Cuts;
use crate::{
    base::{name::Name, panics::FirstPanic, type_map::TypeMap},
    component::{
        Component, Resource, ResourceKind,
        change::RowTracked,
        history::{HistoryEvent, Rewindable},
        private_resource,
    },
    storage::backlog::{Backlog, Cursor},
    world::{Extension, HistoryEvents, World},
};

/// A value that any number of systems can write, and that each reader gets once. Derive it.
///
/// ```
/// # use pagemark::prelude::*;
/// #[derive(Message)]
/// struct Hit(u32);
///
/// fn total(mut hits: MessageReader<Hit>) -> u32 {
///     hits.read().map(|hit| hit.0).sum()
/// }
///
/// let mut world = World::new();
/// world.write_message(Hit(3));
/// world.write_message(Hit(4));
/// assert_eq!(world.run_system_cached(total).unwrap(), 7);
/// assert_eq!(world.run_system_cached(total).unwrap(), 0);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a message",
    label = "not a message",
    note = "put `#[derive(Message)]` on `{Self}`"
)]
pub trait Message: Send + Sync + Sized + 'static {}

/// The resource that holds the messages of one type. The first reader or writer adds it.
///
/// A new reader starts with the messages of the last two frames, where
/// [`World::clear_trackers`] ends a frame. That call also frees the older ones that every reader
/// has passed, so a program that sends messages should make it once a frame.
///
/// Replacing or removing the resource drops what it holds, which no rewind undoes. Readers then
/// get every message of the new one.
pub struct Messages<M: Message> {
    log: Backlog<M>,
    /// The numbers of the first messages of the last frame and of this one.
    frames: Rewindable<[u64; 2]>,
    cuts: Cuts,
    /// What it has yet to hear, while it is lent. The scope owns that.
    missed: Option<Weak<HistoryEvents>>,
}

impl<M: Message> Default for Messages<M> {
    fn default() -> Self {
        Self {
            log: Backlog::default(),
            frames: Rewindable::default(),
            cuts: Cuts::default(),
            missed: None,
        }
    }
}

impl<M: Message> Component for Messages<M> {
    type Tracking = RowTracked;
}

impl<M: Message> Resource for Messages<M> {
    const KIND: ResourceKind = ResourceKind::Extension(&Extension {
        end_frame: Some(Self::end_frame),
        follow: Self::follow,
        begin_loan: Self::begin_loan,
        end_loan: Self::end_loan,
        history_bytes: Self::history_bytes,
        shrink_to_fit: Self::shrink_to_fit,
        ..Extension::of::<Self>()
    });
}

impl<M: Message> Messages<M> {
    /// Sends a message.
    #[inline]
    pub fn write(&mut self, message: M) -> MessageId<M> {
        self.catch_up();
        self.push(message)
    }

    /// `write`, for one that is in the world.
    #[inline]
    fn push(&mut self, message: M) -> MessageId<M> {
        let id = MessageId::new(self.log.end());
        self.log.push(message);
        id
    }

    /// Sends each message, whether or not the ids are read.
    pub fn write_batch(&mut self, messages: impl IntoIterator<Item = M>) -> MessageIds<M> {
        self.catch_up();
        let first = self.log.end();
        messages
            .into_iter()
            .for_each(|message| self.log.push(message));
        MessageIds::new(first..self.log.end())
    }

    /// Does nothing: [`World::clear_trackers`] frees old messages. It is here for programs that also
    /// run on `bevy_ecs`, which needs the call.
    pub fn update(&mut self) {}

    /// The number of messages that a new reader would start with. A slow reader can have more.
    #[must_use]
    pub fn len(&self) -> usize {
        (self.log.end() - self.frames[0]) as usize
    }

    /// Whether a new reader would start with no message.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Drops every message, read or not.
    pub fn clear(&mut self) {
        self.catch_up();
        *self.frames = [self.log.end(); 2];
        self.log.clear();
    }

    /// Like [`clear`](Self::clear), but returns the messages of the last two frames.
    ///
    /// # Panics
    /// If one was written before a checkpoint that is still kept, as no rewind could bring it back.
    #[track_caller]
    pub fn drain(&mut self) -> impl Iterator<Item = M> + '_ {
        self.catch_up();
        self.refuse_if_kept(self.frames[0], "drain");
        let count = self.len();
        *self.frames = [self.log.end(); 2];
        self.log.drain(count)
    }

    /// Messages need not be `Clone`, so a checkpoint has no copy of those that it needs.
    #[track_caller]
    fn refuse_if_kept(&self, first: u64, verb: &str) {
        assert!(
            !self.log.is_kept_from(first),
            "cannot {verb} a message `{}` that was written before a checkpoint, as a rewind needs it as it was; do that before the checkpoint, or read it with a `MessageReader`",
            Name::of::<M>()
        );
    }

    /// The cursor of a new parameter, and a token that counts it as a reader while it lives.
    fn add_reader(world: &mut World) -> (Cursor, Arc<()>) {
        world.init_resource::<Self>();
        let cursor = world.resource::<Self>().subscribe();
        world.rewind_if_simulating(cursor.place(), Self::first_for_simulation);
        #[cfg(feature = "save")]
        Self::list_reader(world, &cursor);
        let ReaderCounts(counts) = world.get_resource_or_init::<ReaderCounts>().into_inner();
        (
            cursor,
            Arc::clone(counts.entry(TypeId::of::<M>()).or_default()),
        )
    }

    /// Where a new reader in simulated time starts.
    fn first_for_simulation(world: &World) -> u64 {
        world.get_resource::<Self>().map_or(0, |messages| {
            let first = messages.frames[0];
            #[cfg(feature = "save")]
            let first = first.max(world.first_unseen(messages.log.id()));
            first
        })
    }

    /// If this has replaced the resource that `cursor` was reading, has it read this from the start.
    #[inline]
    fn welcome(&self, cursor: &mut Cursor) {
        if !self.log.is_read_by(cursor) {
            self.log.adopt(cursor, 0);
        }
    }

    fn history_bytes(world: &World) -> usize {
        (world.get_resource::<Self>())
            .map_or(0, |it| it.log.history_bytes() + it.frames.history_bytes())
    }

    fn shrink_to_fit(world: &mut World) {
        if let Some(mut messages) = world.get_resource_mut::<Self>() {
            let messages = messages.bypass_change_detection();
            messages.log.shrink_to_fit();
            messages.frames.shrink_to_fit();
        }
    }

    fn subscribe(&self) -> Cursor {
        self.log.subscribe(self.frames[0])
    }

    fn follow(world: &mut World, history_event: HistoryEvent) {
        if let Some(mut messages) = world.get_resource_mut::<Self>() {
            messages.bypass_change_detection().hear(history_event);
        }
    }

    fn hear(&mut self, history_event: HistoryEvent) {
        let Self {
            log, frames, cuts, ..
        } = self;
        frames.follow(history_event);
        let mut first_panic = FirstPanic::default();
        first_panic.catch(|| log.follow(history_event, frames[0]));
        cuts.follow(history_event, log.end());
        cuts.forget_up_to(frames.oldest().unwrap_or(frames)[0]);
        first_panic.resume();
    }

    fn end_frame(world: &mut World) {
        let readers = (world.get_resource())
            .and_then(|ReaderCounts(counts)| counts.get(&TypeId::of::<M>()))
            .map_or(0, |count| Arc::strong_count(count) - 1);
        if let Some(mut messages) = world.get_resource_mut::<Self>() {
            let Self { log, frames, .. } = messages.bypass_change_detection();
            **frames = [frames[1], log.end()];
            // If this has replaced another, it keeps all until each reader has found it.
            if log.reader_count() >= readers {
                log.trim(frames[0]);
            }
        }
    }
}

impl<M: Message> fmt::Debug for Messages<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(&format!("Messages<{}>", type_name::<M>()))
            .field("len", &self.len())
            .finish()
    }
}

/// For each type of message, an `Arc` of which each reader has a clone. It is kept apart from
/// `Messages`, which users can replace.
#[derive(Default)]
struct ReaderCounts(TypeMap<Arc<()>>);

private_resource!(ReaderCounts);

impl World {
    /// Sends a message. The result is always `Some`; the `Option` is for programs that also run on
    /// `bevy_ecs`.
    pub fn write_message<M: Message>(&mut self, message: M) -> Option<MessageId<M>> {
        Some(self.get_resource_or_init::<Messages<M>>().write(message))
    }
}
