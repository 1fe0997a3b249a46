//! Finds out what has happened to a watched type. Writers do nothing for this: it is asked after
//! each turn, and reads stamps and logs in simulated time, so that a rewind wakes nobody.

use std::{any::TypeId, hash::Hash, marker::PhantomData};

use super::{
    undo::{Entry, Undo},
    wait::{Event, bucket_of},
    watchers::Watchers,
};
use crate::{
    base::{
        entity::{ByIndex, Entity},
        panics::FirstPanic,
        tick::{NEVER, Stamp},
    },
    component::{Resource, Tracked, history::HistoryEvent},
    storage::{EXISTENCE, LogKey, Subscription, Topic, backlog::Reader},
    world::World,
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

pub(super) trait Source: Send + Sync + 'static {
    /// Starts from the present, which is in simulated time.
    fn open(world: &mut World) -> Self
    where
        Self: Sized;

    /// Reports all that has happened since the last call, in any order and perhaps twice.
    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Event<'_>));

    /// Reports what `poll` would, and leaves it unread.
    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Event<'_>));

    fn follow(&mut self, _moment: HistoryEvent) {}

    fn history_bytes(&self) -> usize {
        0
    }

    /// Frees what it can without waking any of `watchers` earlier, or not at all.
    fn shrink_to_fit(&mut self, _world: &World, _watchers: &Watchers) {}
}

/// A reader of one kind of edit, which is rewound with the world.
pub(super) struct Edits(Subscription);

impl Edits {
    pub fn new(world: &mut World, ty: TypeId, topic: Topic) -> Self {
        let simulated = true;
        let subscription = world.storage.subscribe(LogKey {
            ty,
            topic,
            simulated,
        });
        // Whoever is sent back to before this starts afresh, and skips what is there.
        world.rewind_if_simulating(subscription.cursor.place(), |_| 0);
        Self(subscription)
    }

    #[inline]
    pub fn reader<'a>(&'a mut self, world: &'a World) -> Reader<'a, Entity> {
        self.0.reader(world.storage.events())
    }

    /// Passes the dead entities at the front that are no longer `wanted`, so that the log can free them.
    pub fn skip_dead(&mut self, world: &World, mut wanted: impl FnMut(Entity) -> bool) {
        (self.reader(world))
            .skip_while(|&entity| world.get_entity(entity).is_err() && !wanted(entity));
    }

    /// Shows what is unread, and leaves it so.
    #[cfg(feature = "serde")]
    pub fn peek(&self, world: &World, visit: impl FnMut(Entity)) {
        let log = world.storage.events().log(self.0.key);
        if let Some(log) = log.filter(|log| log.is_read_by(&self.0.cursor)) {
            let place = self
                .0
                .cursor
                .place()
                .load(crate::base::sync::Ordering::Relaxed);
            let mut copy = log.subscribe(place);
            Reader::new(Some(log), &mut copy)
                .read()
                .copied()
                .for_each(visit);
        }
    }
}

/// For `Wait::changed`.
pub(super) struct RowWrites<T> {
    edits: [Edits; 2],
    of: PhantomData<T>,
}

impl<T: Tracked> Source for RowWrites<T> {
    fn open(world: &mut World) -> Self {
        world.note_follower::<T>("Wait::changed");
        let edits = [TypeId::of::<T>(), EXISTENCE];
        Self {
            edits: edits.map(|ty| Edits::new(world, ty, Topic::Losses)),
            of: PhantomData,
        }
    }

    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Event<'_>)) {
        if poll.edited {
            for edits in &mut self.edits {
                edits
                    .reader(poll.world)
                    .read()
                    .for_each(|&entity| report(Event::Entity(entity)));
            }
        }
        if poll.watched {
            poll.world
                .for_each_newer_in_simulated_time::<T>(poll.since, |entity| {
                    report(Event::Entity(entity))
                });
        }
    }

    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Event<'_>)) {
        let mut report = |entity| report(Event::Entity(entity));
        self.edits
            .iter()
            .for_each(|edits| edits.peek(world, &mut report));
        world.for_each_newer_in_simulated_time::<T>(since, report);
    }

    fn shrink_to_fit(&mut self, world: &World, watchers: &Watchers) {
        for edits in &mut self.edits {
            edits.skip_dead(world, |entity| {
                watchers.of(Event::Entity(entity)).next().is_some()
            });
        }
    }
}

/// For `Wait::resource`.
pub(super) struct ResourceWrites<R>(PhantomData<R>);

impl<R: Resource> ResourceWrites<R> {
    #[inline]
    fn look(world: &World, since: Stamp, report: &mut dyn FnMut(Event<'_>)) {
        if world.resource_stamp_in_simulated_time::<R>() > Some(since) {
            report(Event::Entity(Entity::PLACEHOLDER));
        }
    }
}

impl<R: Resource> Source for ResourceWrites<R> {
    fn open(_: &mut World) -> Self {
        Self(PhantomData)
    }

    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Event<'_>)) {
        Self::look(poll.world, poll.since, report);
    }

    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Event<'_>)) {
        Self::look(world, since, report);
    }
}

/// For `Wait::key`. It has its own copy of the keys, because an index lives in ordinary time and
/// catches up whenever somebody asks it.
pub(super) struct KeyMoves<T> {
    /// As of the last poll, by the index of the entity.
    keys: ByIndex<Member<T>>,
    undo: Undo<(usize, Member<T>)>,
    removals: Edits,
}

type Member<T> = Option<(Entity, T)>;

impl<T> Entry for (usize, Member<T>) {}

impl<T: Tracked + Clone + Eq + Hash> KeyMoves<T> {
    /// Reports how the slot of `index` differs from whoever has that index now, and returns what
    /// it should hold instead.
    fn compare(
        &self,
        world: &World,
        index: usize,
        report: &mut dyn FnMut(Event<'_>),
    ) -> Option<Member<T>> {
        let occupant = world.storage.directory().occupant(index as u32);
        let new = occupant.and_then(|(entity, _)| Some((entity, world.get::<T>(entity)?)));
        let old = self.keys.get(index).and_then(Option::as_ref);
        let old = old.map(|(entity, key)| (*entity, key));
        (old != new).then(|| {
            for (_, key) in [old, new].into_iter().flatten() {
                report(Event::Key(key, bucket_of(key)));
            }
            new.map(|(entity, key)| (entity, key.clone()))
        })
    }

    fn update(&mut self, world: &World, index: usize, report: &mut dyn FnMut(Event<'_>)) {
        if let Some(new) = self.compare(world, index, report) {
            let old = std::mem::replace(self.keys.get_or_default(index), new);
            self.undo.push((index, old));
        }
    }
}

impl<T: Tracked + Clone + Eq + Hash> Source for KeyMoves<T> {
    fn open(world: &mut World) -> Self {
        world.note_follower::<T>("Wait::key");
        let removals = Edits::new(world, TypeId::of::<T>(), Topic::Losses);
        let mut moves = Self {
            keys: ByIndex::default(),
            undo: Undo::default(),
            removals,
        };
        world.for_each_newer_in_simulated_time::<T>(NEVER, |entity| {
            moves.update(world, entity.index(), &mut |_| {})
        });
        moves
    }

    fn poll(&mut self, poll: Poll<'_>, report: &mut dyn FnMut(Event<'_>)) {
        if poll.edited {
            // One at a time, so that a panic in the key's code leaves the rest unread.
            while let Some(index) = self
                .removals
                .reader(poll.world)
                .read()
                .next()
                .map(|entity| entity.index())
            {
                self.update(poll.world, index, report);
            }
        }
        poll.world
            .for_each_newer_in_simulated_time::<T>(poll.since, |entity| {
                self.update(poll.world, entity.index(), report)
            });
    }

    #[cfg(feature = "serde")]
    fn peek(&self, world: &World, since: Stamp, report: &mut dyn FnMut(Event<'_>)) {
        let mut compare = |entity: Entity| _ = self.compare(world, entity.index(), report);
        self.removals.peek(world, &mut compare);
        world.for_each_newer_in_simulated_time::<T>(since, compare);
    }

    fn follow(&mut self, history_event: HistoryEvent) {
        let mut first_panic = FirstPanic::default();
        for (index, old) in self.undo.follow(history_event) {
            first_panic.catch(|| *self.keys.get_or_default(index) = old);
        }
        first_panic.resume();
    }

    fn history_bytes(&self) -> usize {
        self.undo.bytes()
    }

    fn shrink_to_fit(&mut self, world: &World, watchers: &Watchers) {
        // The key that a dead entity had must stay until its watchers have heard.
        self.removals.skip_dead(world, |entity| {
            let member = self.keys.get(entity.index()).and_then(Option::as_ref);
            let Some((_, key)) = member.filter(|(owner, _)| *owner == entity) else {
                return false;
            };
            let is_watched = watchers
                .of(Event::Key(key, bucket_of(key)))
                .next()
                .is_some();
            if !is_watched {
                let old = self.keys.get_or_default(entity.index()).take();
                self.undo.push((entity.index(), old));
            }
            is_watched
        });
        self.keys.retain(|_, member| member.is_some());
        self.undo.shrink_to_fit();
    }
}
