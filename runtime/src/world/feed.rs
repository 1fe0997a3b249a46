//! The change feed: the rows of one type that were written, gained or lost since it was last read.
//!
//! It needs only `&World`, adds nothing to a write, and takes time that grows with the changes and
//! with the number of the type's tables. Writes and gains are found by their stamps. Losses leave no
//! stamp, so it subscribes to their events.

use std::{any::TypeId, marker::PhantomData};

use crate::{
    base::{
        entity::Entity,
        sync::{
            AtomicBool, AtomicU64,
            Ordering::{Acquire, Relaxed, Release},
        },
        tick::{NEVER, Stamp},
    },
    component::{
        Tracked,
        change::{Signal, Summary},
    },
    storage::{LogKey, Subscription, Topic},
    world::World,
};

/// A log keeps this many events for a feed, or one for each row if that is more. Beyond that, starting
/// again costs no more than the edits did.
const LEAST_ROOM: usize = 1024;

/// Rows come so many at a time, so that a reader can overlap their cache misses.
pub(crate) const BATCH: usize = 64;

/// No count of logged events is this, so a feed that has it has news.
const UNREAD: u64 = u64::MAX;

/// What a reader is told. An entity may come more than once, always with its present value.
pub(crate) enum News<'b, 'w, T> {
    /// The reader must forget what it knows. Every row follows.
    Reset,
    /// These entities may have changed. One has no value if it has lost its `T`, or is dead.
    Rows(&'b mut [(Entity, Option<&'w T>)]),
}

/// One reader's place in the changes to `T`, in the world that it was made for.
pub(crate) struct Feed<T> {
    subscriptions: Vec<Subscription>,
    /// The tick up to which all writes are read.
    seen: AtomicU64,
    /// The count of logged events at the last read.
    heard: AtomicU64,
    /// Whether no read has ended since the last one began, as after a panic.
    interrupted: AtomicBool,
    rows: PhantomData<fn(T) -> T>,
}

impl<T: Tracked> Feed<T> {
    /// The feed also reports each entity that gains or loses one of `markers`.
    pub fn new(world: &World, markers: &[TypeId]) -> Self {
        let of_markers = markers
            .iter()
            .flat_map(|&ty| [(ty, Topic::Losses), (ty, Topic::Gains)]);
        let subscribe = |(ty, topic)| {
            let simulated = false;
            let subscription = world.storage.subscribe(LogKey {
                ty,
                topic,
                simulated,
            });
            // Until its first read, a feed needs nothing kept.
            Self::take_events(world, &subscription, 0);
            subscription
        };
        Self {
            subscriptions: (of_markers.chain([(TypeId::of::<T>(), Topic::Losses)]))
                .map(subscribe)
                .collect(),
            seen: AtomicU64::new(0),
            heard: AtomicU64::new(UNREAD),
            interrupted: AtomicBool::new(true),
            rows: PhantomData,
        }
    }

    fn take_events<'w>(
        world: &'w World,
        subscription: &Subscription,
        lag_limit: usize,
    ) -> Option<impl Iterator<Item = &'w Entity> + use<'w, T>> {
        (world.storage.events().log(subscription.key)?)
            .read_or_skip(&subscription.cursor, lag_limit as u64)
    }

    /// Shows the summary of the writes to each column of `T`.
    #[inline]
    pub fn for_each_summary(world: &World, mut visit: impl FnMut(&Summary)) {
        world.for_each_column::<T>(|column, _| visit(column.summary(Signal::Changed)));
    }

    /// No `T` is newer than this.
    #[inline]
    pub fn latest(world: &World) -> Stamp {
        let mut latest = NEVER;
        Self::for_each_summary(world, |summary| latest = latest.max(summary.latest()));
        latest
    }

    /// Whether `read` may have anything to tell. If not, all that the last `read` did has happened
    /// before this returns, on whichever thread.
    #[inline]
    pub fn has_news(&self, world: &World) -> bool {
        self.heard.load(Acquire) != world.storage.events().logged()
            || Self::latest(world) > world.stamp_of(self.seen.load(Acquire))
    }

    /// Shows the rows written since the last `read`, unsorted, and leaves them unread.
    #[inline]
    pub fn peek<'w>(&self, world: &'w World, visit: impl FnMut(Entity, &'w T)) {
        world.for_each_newer(world.stamp_of(self.seen.load(Relaxed)), visit);
    }

    /// Tells all that has changed since the last call, unsorted. The first call starts with
    /// [`News::Reset`], as does one after a panic or after more edits than there are rows. Calls
    /// must not overlap.
    ///
    /// That ends the news, unless the clock is at its last stamp, whose rows come again until it
    /// advances. A system that writes `T` may call this only before any row has its tick.
    pub fn read<'w>(&self, world: &'w World, mut tell: impl FnMut(News<'_, 'w, T>)) {
        let mut rows = 0;
        world.for_each_column::<T>(|column, _| rows += column.len());
        // Every log is read to its end, even after one that has left the feed behind.
        let mut edited = Some(Vec::new());
        for subscription in &self.subscriptions {
            match (
                Self::take_events(world, subscription, rows.max(LEAST_ROOM)),
                &mut edited,
            ) {
                (Some(events), Some(edited)) => edited.extend(events),
                _ => edited = None,
            }
        }
        let interrupted = self.interrupted.load(Relaxed);
        self.interrupted.store(true, Relaxed);

        let (edited, since) = match edited.filter(|_| !interrupted) {
            Some(edited) => (edited, world.stamp_of(self.seen.load(Relaxed))),
            None => {
                tell(News::Reset);
                (Vec::new(), NEVER)
            }
        };
        let (mut batch, mut len) = ([(Entity::PLACEHOLDER, None); BATCH], 0);
        let mut add = |entity, value| {
            batch[len] = (entity, value);
            len += 1;
            if len == BATCH {
                tell(News::Rows(&mut batch));
                len = 0;
            }
        };
        for entity in edited {
            add(entity, world.get(entity));
        }
        world.for_each_newer(since, |entity, value| add(entity, Some(value)));
        tell(News::Rows(&mut batch[..len]));

        let closed = world.clock().close(Self::latest(world));
        self.interrupted.store(false, Relaxed);
        self.seen
            .store(closed.unwrap_or_else(|| world.tick() - 1), Release);
        self.heard.store(world.storage.events().logged(), Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::{
        Component,
        change::{PageTracked, Untracked},
    };

    struct Value(u32);

    impl Component for Value {
        type Tracking = PageTracked<256>;
    }

    struct Marker;

    impl Component for Marker {
        type Tracking = Untracked;
    }

    /// The rows of one read, with `None` for a reset.
    fn read(feed: &Feed<Value>, world: &World) -> Vec<Option<(Entity, Option<u32>)>> {
        let mut told = Vec::new();
        feed.read(world, |news| match news {
            News::Reset => told.push(None),
            News::Rows(rows) => {
                let numbers = rows
                    .iter()
                    .map(|(e, value)| (*e, value.map(|value| value.0)));
                told.extend(numbers.map(Some));
            }
        });
        told
    }

    fn crowd() -> (World, Vec<Entity>, Feed<Value>) {
        let mut world = World::new();
        let entities = world.spawn_batch((0..5_000).map(Value)).collect();
        let feed = Feed::new(&world, &[TypeId::of::<Marker>()]);
        assert_eq!(read(&feed, &world).len(), 1 + 5_000);
        (world, entities, feed)
    }

    #[test]
    fn each_change_is_told_once_though_no_tick_passes() {
        let (mut world, entities, feed) = crowd();
        let entity = entities[77];
        type Step = (fn(&mut World, Entity), Option<u32>);
        let steps: [Step; 5] = [
            (|world, e| world.get_mut::<Value>(e).unwrap().0 = 1, Some(1)),
            (|world, e| _ = world.entity_mut(e).insert(Marker), Some(1)),
            (
                |world, e| _ = world.entity_mut(e).remove::<Marker>(),
                Some(1),
            ),
            (|world, e| _ = world.entity_mut(e).take::<Value>(), None),
            (|world, e| _ = world.entity_mut(e).insert(Value(2)), Some(2)),
        ];
        for (step, value) in steps {
            assert!(!feed.has_news(&world));
            step(&mut world, entity);
            assert!(feed.has_news(&world));
            assert_eq!(read(&feed, &world), [Some((entity, value))]);
        }
    }

    #[test]
    fn a_feed_that_is_left_unread_starts_again() {
        let (mut world, entities, feed) = crowd();
        for _ in 0..5_001 {
            let mut entity = world.entity_mut(entities[0]);
            entity.insert(Marker).remove::<Marker>();
        }
        let told = read(&feed, &world);
        assert_eq!((told[0], told.len()), (None, 1 + 5_000));
    }

    #[test]
    fn the_rows_of_the_last_stamp_come_until_the_clock_advances() {
        let (mut world, entities, feed) = crowd();
        world.advance(i32::MAX as u64 - world.tick());
        for value in [1, 2] {
            world.get_mut::<Value>(entities[9]).unwrap().0 = value;
            assert!(read(&feed, &world).contains(&Some((entities[9], Some(value)))));
            assert!(feed.has_news(&world));
        }
        world.clear_trackers();
        assert_eq!(read(&feed, &world), [Some((entities[9], Some(2)))]);
        assert!(!feed.has_news(&world));
    }
}
