//! The one path for structural events.
//!
//! Every spawn, insert, replacement, removal and despawn goes through [`Events::announce`], with its
//! cause. That appends the entity to the log of each [`Topic`] that it falls under, if somebody has
//! subscribed to that topic for the type. An entity's existence counts as a type, [`EXISTENCE`].

mod drains;

use std::{
    any::TypeId,
    mem,
    sync::{
        Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

pub(crate) use drains::Drain;
use drains::{Drains, ENTRIES_PER_DRAIN};

use super::{Storage, slow_path::type_bit};
use crate::{
    base::{entity::Entity, once_map::OnceMap},
    component::history::HistoryEvent,
    storage::backlog::{Backlog, Cursor, Reader},
};

/// No component has this type, so a spawn can be announced as its addition, and a despawn as its removal.
pub(crate) const EXISTENCE: TypeId = TypeId::of::<Entity>();

/// What happened to one entity's value of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Added,
    Replaced,
    Removed,
}

/// The edit that an event is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Spawn,
    Insert,
    Remove,
    Despawn,
    Rewind,
    /// A timeline has taken a despawn back.
    Repair,
}

/// The events of one type that a reader can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// A value was added, but not by a spawn. Readers find those by their stamps.
    Gains,
    /// A value was added or replaced.
    Inserts,
    Losses,
    /// A value was added by a spawn or a rewind, either of which may give an id to another entity.
    Spawns,
}

impl Topic {
    const ALL: [Self; 4] = [Self::Gains, Self::Inserts, Self::Losses, Self::Spawns];

    fn covers(self, kind: EventKind, cause: Cause) -> bool {
        match self {
            Self::Gains => kind == EventKind::Added && cause != Cause::Spawn,
            Self::Inserts => kind != EventKind::Removed,
            Self::Losses => kind == EventKind::Removed,
            Self::Spawns => {
                kind == EventKind::Added && matches!(cause, Cause::Spawn | Cause::Rewind)
            }
        }
    }
}

/// Names one log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LogKey {
    pub ty: TypeId,
    pub topic: Topic,
    /// A rewind adds its events to an ordinary log, but cuts a simulated one back to the checkpoint.
    pub simulated: bool,
}

impl LogKey {
    /// The log of the entities that lost a `ty`.
    pub fn losses(ty: TypeId, simulated: bool) -> Self {
        Self {
            ty,
            topic: Topic::Losses,
            simulated,
        }
    }
}

/// Made by its first reader, and dropped once it is found to have none.
type LazyLog = OnceLock<Box<Backlog<Entity>>>;

#[derive(Default)]
struct TypeLogs {
    /// For each topic, the ordinary log and the simulated one.
    by_topic: [[LazyLog; 2]; Topic::ALL.len()],
    /// Whether the type is in `Events::busy`.
    is_busy: bool,
    /// Whether the type is in `Events::simulated`.
    is_simulated: AtomicBool,
}

impl TypeLogs {
    fn mark_busy(&mut self, ty: TypeId, busy: &mut Vec<TypeId>) {
        if !mem::replace(&mut self.is_busy, true) {
            busy.push(ty);
        }
    }

    /// Frees what every reader has passed, and the logs without readers. Returns whether there were
    /// any entries.
    fn trim_and(&mut self, then: fn(&mut Backlog<Entity>)) -> bool {
        let mut had_entries = false;
        for lazy in self.by_topic.as_flattened_mut() {
            let Some(log) = lazy.get_mut() else { continue };
            had_entries |= !log.is_empty();
            if log.trim(log.end()) {
                then(log);
            } else {
                lazy.take();
            }
        }
        had_entries
    }
}

#[derive(Default)]
pub(crate) struct Events {
    logs: OnceMap<TypeLogs>,
    logged: u64,
    /// The types in which `trim` may find anything to free.
    busy: Vec<TypeId>,
    /// The types that have had a simulated log, which are all that `follow` visits.
    simulated: Mutex<Vec<TypeId>>,
    drains: Drains,
}

impl Events {
    /// Tells the readers of `ty` that `kind` has happened to each of `entities`. It runs no user code.
    #[inline]
    pub(super) fn announce(
        &mut self,
        kind: EventKind,
        ty: TypeId,
        entities: &[Entity],
        cause: Cause,
    ) {
        let Some(of_type) = self.logs.get_mut(ty) else {
            return;
        };
        let logged_before = self.logged;
        let clocks = if cause == Cause::Rewind { 1 } else { 2 };
        for (topic, logs) in Topic::ALL.into_iter().zip(&mut of_type.by_topic) {
            if topic.covers(kind, cause) {
                for log in logs[..clocks].iter_mut().filter(|log| log.get().is_some()) {
                    entities.iter().for_each(|&entity| push(log, entity));
                    // A log that turns out to have no reader is dropped, and needs no trim.
                    self.logged += u64::from(log.get().is_some());
                }
            }
        }
        if self.logged != logged_before {
            of_type.mark_busy(ty, &mut self.busy);
            self.count_for_drains(entities.len());
        }
    }

    /// Like `announce`, in parts, so that a log whose readers are drained never holds all of `entities`.
    #[inline]
    pub(super) fn announce_spawns(&mut self, ty: TypeId, entities: &[Entity]) {
        for part in entities.chunks(ENTRIES_PER_DRAIN) {
            self.announce(EventKind::Added, ty, part, Cause::Spawn);
        }
    }

    /// Whether `announce` may have anyone to tell about `ty`.
    #[inline]
    pub(super) fn is_read(&self, ty: TypeId) -> bool {
        self.logs.get(ty).is_some()
    }

    /// Rises whenever any log gets an entry.
    #[inline]
    pub fn logged(&self) -> u64 {
        self.logged
    }

    #[inline]
    pub fn log(&self, key: LogKey) -> Option<&Backlog<Entity>> {
        let log = &self.logs.get(key.ty)?.by_topic[key.topic as usize][usize::from(key.simulated)];
        log.get().map(Box::as_ref)
    }

    /// Appends to one log what was unread in it at a save. It must have a reader.
    #[cfg(feature = "save")]
    fn refill(&mut self, key: LogKey, entities: &[Entity]) {
        let of_type = self.logs.get_mut(key.ty).expect("it has a reader");
        let log = &mut of_type.by_topic[key.topic as usize][usize::from(key.simulated)];
        entities.iter().for_each(|&entity| push(log, entity));
        of_type.mark_busy(key.ty, &mut self.busy);
    }

    /// Frees what every reader has passed.
    #[inline]
    pub(super) fn trim(&mut self) {
        if !self.busy.is_empty() {
            self.trim_busy();
        }
    }

    fn trim_busy(&mut self) {
        self.busy.retain(|&ty| {
            let of_type = self.logs.get_mut(ty).expect("it has had entries");
            // One more trim follows the one that empties a log, and that gives its room back.
            of_type.is_busy = of_type.trim_and(|_| {});
            of_type.is_busy
        });
    }

    pub(super) fn shrink_to_fit(&mut self) {
        (self.logs).for_each_mut(&mut |of_type| _ = of_type.trim_and(Backlog::shrink_to_fit));
    }

    pub(super) fn follow(&mut self, history_event: HistoryEvent) {
        let simulated = self.simulated.get_mut();
        for &ty in &*simulated.unwrap_or_else(PoisonError::into_inner) {
            let of_type = self.logs.get_mut(ty).expect("it has had a log");
            let mut has_entries = false;
            for log in (of_type.by_topic.iter_mut()).filter_map(|[_, log]| log.get_mut()) {
                log.follow(history_event, log.end());
                has_entries |= !log.is_empty();
            }
            if has_entries {
                of_type.mark_busy(ty, &mut self.busy);
            }
        }
    }

    pub(super) fn history_bytes(&self) -> usize {
        let mut bytes = 0;
        self.logs.for_each(&mut |logs| {
            let logs = logs
                .by_topic
                .as_flattened()
                .iter()
                .filter_map(OnceLock::get);
            bytes += logs.map(|log| log.history_bytes()).sum::<usize>();
        });
        bytes
    }
}

/// A full log is trimmed first, so that it stays small in a world whose frames never end.
#[inline]
fn push(lazy: &mut LazyLog, entity: Entity) {
    let Some(log) = lazy.get_mut() else { return };
    if log.is_full() {
        if !log.trim(log.end()) {
            return drop(lazy.take());
        }
        log.make_room();
    }
    log.push(entity);
}

/// One reader's cursor in one log. Dropping it unsubscribes.
pub(crate) struct Subscription {
    pub key: LogKey,
    pub cursor: Cursor,
}

impl Subscription {
    #[inline]
    pub fn reader<'a>(&'a mut self, events: &'a Events) -> Reader<'a, Entity> {
        Reader::new(events.log(self.key), &mut self.cursor)
    }

    /// What is unread, which stays so.
    pub fn peek<'a>(&'a self, events: &'a Events) -> impl Iterator<Item = Entity> {
        Reader::peek(events.log(self.key), &self.cursor).copied()
    }

    /// Passes the dead entities at the front that are not `wanted`, so that the log can free them.
    pub fn skip_dead(&mut self, storage: &Storage, mut wanted: impl FnMut(Entity) -> bool) {
        (self.reader(&storage.events))
            .skip_while(|&entity| storage.directory().locate(entity).is_none() && !wanted(entity));
    }
}

impl Storage {
    /// Like `subscribe`, for a reader that has `unread` yet to read.
    #[cfg(feature = "save")]
    pub(crate) fn subscribe_behind(&mut self, key: LogKey, unread: &[Entity]) -> Subscription {
        let subscription = self.subscribe(key);
        self.events.refill(key, unread);
        subscription
    }

    /// Adds a reader of the events that happen from now on.
    pub(crate) fn subscribe(&self, key: LogKey) -> Subscription {
        self.slow_path.add_reader(type_bit(key.ty), key.topic);
        let logs = self.events.logs.get_or_init(key.ty, Default::default);
        if key.simulated && !logs.is_simulated.swap(true, Relaxed) {
            let simulated = self.events.simulated.lock();
            (simulated.unwrap_or_else(PoisonError::into_inner)).push(key.ty);
        }
        let log =
            logs.by_topic[key.topic as usize][usize::from(key.simulated)].get_or_init(Box::default);
        let cursor = log.subscribe(log.end());
        Subscription { key, cursor }
    }
}

#[cfg(test)]
mod tests;
