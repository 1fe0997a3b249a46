//! Finds out what has happened to a watched type. Writers do nothing for this: it is asked after
//! each turn, and reads stamps and logs in simulated time, so that a rewind wakes nobody.

use std::{any::TypeId, hash::Hash, marker::PhantomData};

use super::{
    wait::{Trigger, bucket_of},
    watchers::Watchers,
};
use crate::{
    base::{
        entity::{Entity, Mirror},
        panics::FirstPanic,
        tick::{NEVER, Stamp},
    },
    component::{
        DISABLED, Disabled, Resource, Tracked,
        history::{HistoryEvent, UndoStack},
    },
    storage::{EXISTENCE, Topic},
    world::{
        World,
        feed::{Feed, SimulatedTime},
    },
};

/// What to look at.
#[derive(Clone, Copy)]
pub(super) struct Poll<'w> {
    pub world: &'w World,
    /// Earlier writes have been reported.
    pub since: Stamp,
    /// Whether anything may have been spawned, inserted or removed.
    pub edited: bool,
    /// Whether anyone is waiting. If not, there is no need to report.
    pub watched: bool,
}

pub(super) trait WatchSource: Send + Sync + 'static {
    /// Starts from the present, which is in simulated time.
    fn open(world: &mut World) -> Self
    where
        Self: Sized;

    /// Reports all that has happened since the last call, in any order and perhaps twice.
    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Trigger<'_>));

    /// Reports what `poll` would, and leaves it unread.
    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Trigger<'_>));

    /// Reads the unread events without judging them, and gives `keep` those that a poll could need.
    fn set_aside(&mut self, _world: &World, _watchers: &Watchers, _keep: &mut dyn FnMut(Entity)) {}

    /// Reports what `poll` would for an event that was set aside.
    fn poll_set_aside(&mut self, _: &World, entity: Entity, report: &mut dyn FnMut(Trigger<'_>)) {
        report(Trigger::Entity(entity));
    }

    /// Reports what `poll_set_aside` would, and changes nothing.
    #[cfg(feature = "serde")]
    fn peek_set_aside(&self, _: &World, entity: Entity, report: &mut dyn FnMut(Trigger<'_>)) {
        report(Trigger::Entity(entity));
    }

    /// Forgets a dead entity unless `watchers` must still hear of it, and returns whether it did.
    fn forget(&mut self, dead: Entity, watchers: &Watchers) -> bool {
        !watchers.has_any(Trigger::Entity(dead))
    }

    fn follow(&mut self, _event: HistoryEvent) {}

    fn history_bytes(&self) -> usize {
        0
    }

    /// What it knows of the present, which counts as history while a seek has undone its opening.
    fn bytes(&self) -> usize {
        0
    }

    /// Frees what it can without waking any of `watchers` earlier, or not at all.
    fn shrink_to_fit(&mut self, _world: &World, _watchers: &Watchers) {}
}

/// For `Wait::changed`.
pub(super) struct RowWrites<T>(Feed<T, SimulatedTime>);

impl<T: Tracked> WatchSource for RowWrites<T> {
    fn open(world: &mut World) -> Self {
        world.note_follower::<T>("Wait::changed");
        let despawns = (EXISTENCE, Topic::Losses);
        Self(Feed::in_simulated_time(world, &[despawns]))
    }

    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Trigger<'_>)) {
        let mut report = |entity| report(Trigger::Entity(entity));
        if poll.edited {
            self.0.read_events(poll.world.reader(), &mut report);
        }
        if poll.watched {
            self.0.writes(poll.world.reader(), poll.since, report);
        }
    }

    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Trigger<'_>)) {
        let report = |entity| report(Trigger::Entity(entity));
        self.0.peek(world.reader(), since, report);
    }

    fn set_aside(&mut self, world: &World, watchers: &Watchers, keep: &mut dyn FnMut(Entity)) {
        self.0.read_events(world.reader(), |entity| {
            if watchers.has_any(Trigger::Entity(entity)) {
                keep(entity);
            }
        });
    }

    fn shrink_to_fit(&mut self, world: &World, watchers: &Watchers) {
        let is_watched = |entity| watchers.has_any(Trigger::Entity(entity));
        self.0.skip_dead(world, is_watched);
    }
}

/// For `Wait::resource`.
pub(super) struct ResourceWrites<R>(PhantomData<R>);

impl<R: Resource> ResourceWrites<R> {
    #[inline]
    fn look(world: &World, since: Stamp, report: &mut dyn FnMut(Trigger<'_>)) {
        if world.resource_stamp_in_simulated_time::<R>() > Some(since) {
            report(Trigger::Entity(Entity::PLACEHOLDER));
        }
    }
}

impl<R: Resource> WatchSource for ResourceWrites<R> {
    fn open(_: &mut World) -> Self {
        Self(PhantomData)
    }

    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Trigger<'_>)) {
        Self::look(poll.world, poll.since, report);
    }

    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Trigger<'_>)) {
        Self::look(world, since, report);
    }
}

/// For `Wait::key`. It has its own copy of the keys, because an index lives in ordinary time and
/// catches up whenever somebody asks it.
pub(super) struct KeyMoves<T> {
    feed: Feed<T, SimulatedTime>,
    keys: KnownKeys<T>,
}

/// Each entity's key as of the last poll, and what a rewind must put back.
struct KnownKeys<T> {
    mirror: Mirror<T>,
    undo: UndoStack<(usize, Option<(Entity, T)>)>,
}

impl<T: Tracked + Clone + Eq + Hash> KnownKeys<T> {
    /// A disabled entity has no key, as it is in no index.
    #[inline]
    fn key_of(world: &World, entity: Entity) -> Option<&T> {
        let may_hide = TypeId::of::<T>() != DISABLED && world.storage.tables().has_had_disabled();
        let is_hidden = || may_hide && world.get::<Disabled>(entity).is_some();
        world.get(entity).filter(|_| !is_hidden())
    }

    /// If what is known of `index` is out of date, reports the key that was left and the key that
    /// was entered, and returns what should be known instead.
    fn compare(
        &self,
        world: &World,
        index: usize,
        report: &mut dyn FnMut(Trigger<'_>),
    ) -> Option<Option<(Entity, T)>> {
        let occupant = world.storage.directory().occupant(index as u32);
        let new = occupant.and_then(|(entity, _)| Some((entity, Self::key_of(world, entity)?)));
        let old = self.mirror.at(index);
        (old != new).then(|| {
            for (_, key) in [old, new].into_iter().flatten() {
                report(Trigger::Key(key, bucket_of(key)));
            }
            new.map(|(entity, key)| (entity, key.clone()))
        })
    }

    fn update(&mut self, world: &World, entity: Entity, report: &mut dyn FnMut(Trigger<'_>)) {
        if let Some(new) = self.compare(world, entity.index(), report) {
            self.replace(entity.index(), new);
        }
    }

    /// The key that a dead entity had must stay until its watchers have heard.
    fn forget(&mut self, dead: Entity, watchers: &Watchers) -> bool {
        let Some(key) = self.mirror.get(dead) else {
            return true;
        };
        let is_watched = watchers.has_any(Trigger::Key(key, bucket_of(key)));
        if !is_watched {
            self.replace(dead.index(), None);
        }
        !is_watched
    }

    fn replace(&mut self, index: usize, new: Option<(Entity, T)>) {
        self.undo.push((index, self.mirror.replace(index, new)));
    }
}

impl<T: Tracked + Clone + Eq + Hash> WatchSource for KeyMoves<T> {
    fn open(world: &mut World) -> Self {
        world.note_follower::<T>("Wait::key");
        let disabling = [Topic::Gains, Topic::Losses].map(|topic| (DISABLED, topic));
        let feed = Feed::in_simulated_time(world, &disabling);
        let mut keys = KnownKeys {
            mirror: Mirror::new(),
            undo: UndoStack::default(),
        };
        let learn = |entity| keys.update(world, entity, &mut |_| {});
        feed.writes(world.reader(), NEVER, learn);
        Self { feed, keys }
    }

    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Trigger<'_>)) {
        let mut update = |entity| self.keys.update(poll.world, entity, report);
        if poll.edited {
            self.feed.read_events(poll.world.reader(), &mut update);
        }
        self.feed.writes(poll.world.reader(), poll.since, update);
    }

    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Trigger<'_>)) {
        let compare = |entity: Entity| _ = self.keys.compare(world, entity.index(), report);
        self.feed.peek(world.reader(), since, compare);
    }

    fn set_aside(&mut self, world: &World, _: &Watchers, keep: &mut dyn FnMut(Entity)) {
        let has_had_disabled = world.storage.tables().has_had_disabled();
        self.feed.read_events(world.reader(), |entity| {
            // An entity that was enabled has gained a key, and no stamp says so.
            if self.keys.mirror.get(entity).is_some()
                || has_had_disabled && KnownKeys::<T>::key_of(world, entity).is_some()
            {
                keep(entity);
            }
        });
    }

    fn poll_set_aside(
        &mut self,
        world: &World,
        entity: Entity,
        report: &mut dyn FnMut(Trigger<'_>),
    ) {
        self.keys.update(world, entity, report);
    }

    #[cfg(feature = "serde")]
    fn peek_set_aside(&self, world: &World, entity: Entity, report: &mut dyn FnMut(Trigger<'_>)) {
        self.keys.compare(world, entity.index(), report);
    }

    fn forget(&mut self, dead: Entity, watchers: &Watchers) -> bool {
        self.keys.forget(dead, watchers)
    }

    fn follow(&mut self, event: HistoryEvent) {
        let mut first_panic = FirstPanic::default();
        let KnownKeys { mirror, undo } = &mut self.keys;
        let ended = undo.follow(event, |(index, old)| {
            *old = mirror.replace(*index, old.take())
        });
        first_panic.drop_each(ended);
        first_panic.resume();
    }

    fn history_bytes(&self) -> usize {
        self.keys.undo.history_bytes()
    }

    fn bytes(&self) -> usize {
        self.keys.mirror.bytes()
    }

    fn shrink_to_fit(&mut self, world: &World, watchers: &Watchers) {
        self.feed
            .skip_dead(world, |dead| !self.keys.forget(dead, watchers));
        self.keys.mirror.shrink_to_fit();
        self.keys.undo.shrink_to_fit();
    }
}
