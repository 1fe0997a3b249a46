//! The change feed: the rows of one type that were written, gained or lost since it was last read.
//!
//! It needs only a [`TypeReader`], adds nothing to a write, and takes time that grows with the changes.
//! Writes and gains are found by their stamps. Losses leave no stamp, so it subscribes to their events.
//!
//! In [`OrdinaryTime`], a rewind is one more change. In [`SimulatedTime`], the feed is rewound with
//! the world, and tells nothing of that.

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
    component::{Component, DISABLED, Tracked, TypeKey},
    storage::{FEW_TABLES, LogKey, Subscription, Topic},
    world::{TypeReader, World, derived::Source},
};

/// A log keeps this many events for a feed, or one for each row if that is more. Beyond that, starting
/// again costs no more than the edits did.
pub(super) const LEAST_ROOM: usize = 1024;

/// Rows come so many at a time, so that a reader can overlap their cache misses.
pub(crate) const BATCH: usize = 64;

/// No count of logged events is this, so a feed that has it has news.
pub(super) const UNREAD: u64 = u64::MAX;

/// What a reader is told. An entity may come more than once, always with its present value.
pub(crate) enum News<'b, 'w, T> {
    /// The reader must forget what it knows. Every row follows.
    Reset,
    /// These entities may have changed. One has no value if it has lost its `T`, or is dead.
    Rows(&'b mut [(Entity, Option<&'w T>)]),
}

/// How far one reader has got in the changes to `T`, in the world that it was made for.
pub(crate) struct Feed<T, Time = OrdinaryTime> {
    /// Those to `Disabled` are last.
    subscriptions: Vec<Subscription>,
    /// How many are to other types.
    always_read: usize,
    time: Time,
    rows: PhantomData<fn(T) -> T>,
}

/// The feed knows what it has read, and can be read through a shared borrow.
pub(crate) struct OrdinaryTime {
    /// The tick up to which all writes are read.
    seen: AtomicU64,
    /// The count of logged events at the last read.
    heard: AtomicU64,
    /// Whether no read has ended since the last one began, as after a panic.
    interrupted: AtomicBool,
    /// How many rows the type had when they were last counted, and how many have been told since.
    rows: AtomicU64,
    told: AtomicU64,
}

/// The reader keeps the tick of its last poll in a `Rewindable`, where one can serve many feeds.
pub(crate) struct SimulatedTime;

impl<T: Component, Time> Feed<T, Time> {
    /// Subscribes to `others`, and to the losses of `T`.
    fn open(
        time: Time,
        others: &[(TypeId, Topic)],
        mut subscribe: impl FnMut(TypeId, Topic) -> Subscription,
    ) -> Self {
        let topics = (others.iter().copied()).chain([(TypeId::of::<T>(), Topic::Losses)]);
        let mut subscriptions = Vec::from_iter(topics.map(|(ty, topic)| subscribe(ty, topic)));
        subscriptions.sort_by_key(|it| it.key.ty == DISABLED);
        Self {
            always_read: subscriptions.partition_point(|it| it.key.ty != DISABLED),
            subscriptions,
            time,
            rows: PhantomData,
        }
    }

    /// How many of the subscriptions can have events, so that a world without `Disabled` reads no log of it.
    #[inline]
    fn in_use(&self, reader: TypeReader<'_, T>) -> usize {
        let all = self.subscriptions.len();
        if all != self.always_read && reader.cell().tables().has_had_disabled() {
            all
        } else {
            self.always_read
        }
    }
}

impl<T: Tracked> Feed<T, SimulatedTime> {
    /// The feed also reports the entities of the events `others`.
    pub fn in_simulated_time(world: &mut World, others: &[(TypeId, Topic)]) -> Self {
        let subscribe = |ty, topic| world.subscribe_in_simulated_time(ty, topic);
        Self::open(SimulatedTime, others, subscribe)
    }

    /// Shows the entities of the unread events. If `visit` panics, the rest stay unread.
    #[inline]
    pub fn read_events(&mut self, reader: TypeReader<'_, T>, mut visit: impl FnMut(Entity)) {
        let in_use = self.in_use(reader);
        for subscription in &mut self.subscriptions[..in_use] {
            let mut log = subscription.reader(reader.cell().events());
            log.read().for_each(|&entity| visit(entity));
        }
    }

    /// Shows the entities whose `T` was written or gained after `since`, unsorted and perhaps twice.
    #[inline]
    pub fn writes(&self, reader: TypeReader<'_, T>, since: Stamp, mut visit: impl FnMut(Entity)) {
        reader.for_each_newer::<true>(since, |entity, _| visit(entity));
    }

    /// Shows what `read_events` and `writes` would, and leaves it unread.
    #[cfg(feature = "serde")]
    pub fn peek(&self, reader: TypeReader<'_, T>, since: Stamp, mut visit: impl FnMut(Entity)) {
        for subscription in &self.subscriptions {
            subscription
                .peek(reader.cell().events())
                .for_each(&mut visit);
        }
        self.writes(reader, since, visit);
    }

    /// Passes the first events while they are of dead entities that are not `wanted`.
    pub fn skip_dead(&mut self, world: &World, mut wanted: impl FnMut(Entity) -> bool) {
        for subscription in &mut self.subscriptions {
            subscription.skip_dead(&world.storage, &mut wanted);
        }
    }
}

/// A schema gives checksums no bound but `Component`, so `new` checks that the type is tracked.
impl<T: Component> Feed<T> {
    /// The feed also reports the entities of the events `others`.
    pub fn new(reader: TypeReader<'_, T>, others: &[(TypeId, Topic)]) -> Self {
        assert!(TypeKey::of::<T>().tracked, "a feed needs stamps");
        let time = OrdinaryTime {
            seen: AtomicU64::new(0),
            heard: AtomicU64::new(UNREAD),
            interrupted: AtomicBool::new(true),
            rows: AtomicU64::new(0),
            told: AtomicU64::new(0),
        };
        Self::open(time, others, |ty, topic| subscribe(reader, ty, topic))
    }

    /// The stamp up to which all writes are read.
    #[inline]
    fn seen(&self, reader: TypeReader<'_, T>) -> Stamp {
        reader.cell().stamp_of(self.time.seen.load(Acquire))
    }

    /// Whether `read` may have anything to tell. If not, all that the last `read` did has happened
    /// before this returns, on whichever thread.
    #[inline]
    pub fn has_news(&self, reader: TypeReader<'_, T>) -> bool {
        self.time.heard.load(Acquire) != reader.cell().events().logged()
            || reader.latest() > self.seen(reader)
    }

    /// Shows the rows written since the last `read`, unsorted, and leaves them unread.
    #[inline]
    pub fn peek_writes<'w>(&self, reader: TypeReader<'w, T>, visit: impl FnMut(Entity, &'w T)) {
        reader.for_each_newer::<false>(self.seen(reader), visit);
    }

    /// About how many rows the type has. A count visits every table, so among many it waits until the
    /// feed has told as many rows.
    fn rough_rows(&self, reader: TypeReader<'_, T>) -> usize {
        let OrdinaryTime { rows, told, .. } = &self.time;
        if self.time.interrupted.load(Relaxed)
            || told.load(Relaxed) as usize + FEW_TABLES >= reader.tables()
        {
            let mut count = 0;
            reader.for_each_column(NEVER, |column, _| count += column.len());
            rows.store(count as u64, Relaxed);
            told.store(0, Relaxed);
        }
        rows.load(Relaxed) as usize
    }

    /// Tells all that has changed since the last call, unsorted. The first call starts with
    /// [`News::Reset`], as does one after a panic or after more edits than there are rows. Calls
    /// must not overlap.
    ///
    /// That ends the news, unless the clock is at its last stamp, whose rows come again until it
    /// advances. A system that writes `T` may call this only before any row has its tick.
    pub fn read<'w>(&self, reader: TypeReader<'w, T>, mut tell: impl FnMut(News<'_, 'w, T>)) {
        let rows = self.rough_rows(reader);
        // Every log is read to its end, even after one that has left the feed behind.
        let mut edited = Some(Vec::new());
        for subscription in &self.subscriptions[..self.in_use(reader)] {
            let events = take_events(reader, subscription, rows.max(LEAST_ROOM));
            match (events, &mut edited) {
                (Some(events), Some(edited)) => edited.extend(events),
                _ => edited = None,
            }
        }
        let interrupted = self.time.interrupted.load(Relaxed);
        self.time.interrupted.store(true, Relaxed);

        let (edited, since) = match edited.filter(|_| !interrupted) {
            Some(edited) => (edited, self.seen(reader)),
            None => {
                tell(News::Reset);
                (Vec::new(), NEVER)
            }
        };
        let (mut batch, mut len) = ([(Entity::PLACEHOLDER, None); BATCH], 0);
        let mut told = self.time.told.load(Relaxed);
        let mut add = |entity, value| {
            batch[len] = (entity, value);
            len += 1;
            if len == BATCH {
                tell(News::Rows(&mut batch));
                (len, told) = (0, told + BATCH as u64);
            }
        };
        for entity in edited {
            add(entity, reader.get(entity));
        }
        reader.for_each_newer::<false>(since, |entity, value| add(entity, Some(value)));
        tell(News::Rows(&mut batch[..len]));

        self.time.told.store(told + len as u64, Relaxed);
        self.time.interrupted.store(false, Relaxed);
        (self.time.seen).store(reader.cell().close_tick(reader.latest()), Release);
        (self.time.heard).store(reader.cell().events().logged(), Release);
    }
}

/// Subscribes in ordinary time. Until the first `take_events`, nothing is kept for it.
pub(super) fn subscribe<T>(reader: TypeReader<'_, T>, ty: TypeId, topic: Topic) -> Subscription {
    let subscription = reader.subscribe(LogKey {
        ty,
        topic,
        simulated: false,
    });
    take_events(reader, &subscription, 0);
    subscription
}

/// The unread events, or `None` if they were more than the `lag_limit` of the last call.
pub(super) fn take_events<'w, T>(
    reader: TypeReader<'w, T>,
    subscription: &Subscription,
    lag_limit: usize,
) -> Option<impl Iterator<Item = &'w Entity> + use<'w, T>> {
    let log = reader.cell().events().log(subscription.key)?;
    log.read_or_skip(&subscription.cursor, lag_limit as u64)
}

impl<T: Tracked> Source<T> for Feed<T> {
    fn types() -> Vec<TypeKey> {
        vec![TypeKey::of::<T>()]
    }

    #[inline]
    fn latest(&self, reader: TypeReader<'_, T>) -> Stamp {
        reader.latest()
    }

    #[inline]
    fn has_news(&self, reader: TypeReader<'_, T>) -> bool {
        self.has_news(reader)
    }

    fn restart(&self) {
        self.time.interrupted.store(true, Relaxed);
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
        feed.read(world.reader(), |news| match news {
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
        let of_marker = [Topic::Losses, Topic::Gains].map(|it| (TypeId::of::<Marker>(), it));
        let feed = Feed::new(world.reader(), &of_marker);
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
            assert!(!feed.has_news(world.reader()));
            step(&mut world, entity);
            assert!(feed.has_news(world.reader()));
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
            assert!(feed.has_news(world.reader()));
        }
        world.clear_trackers();
        assert_eq!(read(&feed, &world), [Some((entities[9], Some(2)))]);
        assert!(!feed.has_news(world.reader()));
    }
}
