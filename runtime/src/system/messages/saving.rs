//! Messages and their readers in a save.

use std::{any::TypeId, sync::Arc};

use super::{Message, Messages};
use crate::{
    base::sync::Ordering::Relaxed,
    storage::backlog::Cursor,
    world::{
        World,
        readers::{Log, Reader},
    },
};

impl<M: Message> Messages<M> {
    fn reader_at(cursor: &Cursor) -> Reader {
        let log = Log::Messages(TypeId::of::<Self>(), |world| {
            Some(&world.get_resource::<Self>()?.log)
        });
        Reader::Log(Arc::downgrade(cursor.place()), log)
    }

    /// Adds a new `cursor` to the system that is being initialised.
    pub(super) fn list_reader(world: &mut World, cursor: &Cursor) {
        if world.is_simulating() {
            (cursor.place()).store(Self::first_for_simulation(world), Relaxed);
        }
        world.list_reader(Self::reader_at(cursor));
    }

    /// The messages to save, and where in them the last two frames begin.
    ///
    /// They are those from `slowest`, the place of the simulation's slowest reader. If the simulation has
    /// none, they are what any reader has yet to read, and a new one gets them all.
    pub(crate) fn unread(
        &self,
        slowest: Option<u64>,
    ) -> (impl ExactSizeIterator<Item = &M>, [u64; 2]) {
        let place = slowest.or_else(|| self.log.slowest_place());
        let unread = self.log.entries_from(place.unwrap_or(self.frames[0]));
        let first = self.log.end() - unread.len() as u64;
        let [last, this] = self.frames.map(|start| start.saturating_sub(first));
        (unread, [slowest.map_or(0, |_| last), this])
    }

    /// Ends the loading of a new log. Returns its id and its end, or `None` if `frames` do not fit it.
    pub(crate) fn set_frames(&mut self, frames: [u64; 2]) -> Option<(u64, u64)> {
        let fit = frames[0] <= frames[1] && frames[1] <= self.log.end();
        fit.then(|| *self.frames = frames)?;
        Some((self.log.id(), self.log.end()))
    }

    /// A reader of at most the last `unread` of the loaded messages.
    pub(crate) fn stand_in(world: &mut World, unread: u64) -> (Reader, Cursor) {
        let log = &world.get_resource_or_init::<Self>().into_inner().log;
        let cursor = log.subscribe(log.end().saturating_sub(unread));
        (Self::reader_at(&cursor), cursor)
    }
}
