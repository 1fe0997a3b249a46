//! A feed over several types, which tells the entities that may have changed but not their values.

use std::{any::TypeId, marker::PhantomData};

use super::{
    TypeReader,
    derived::Source,
    feed::{LEAST_ROOM, UNREAD, subscribe, take_events},
};
use crate::{
    base::{
        entity::Entity,
        sync::{
            AtomicU64,
            Ordering::{Acquire, Relaxed, Release},
        },
        tick::{NEVER, Stamp},
    },
    component::TypeKey,
    storage::{EXISTENCE, Subscription, Topic},
};

/// Stands for the components that decide whether an entity is in a set, and with what data.
pub(crate) trait Join: 'static {
    /// The same at every call.
    fn types() -> JoinedTypes;
}

pub(crate) struct JoinedTypes {
    /// The types whose values are read.
    pub values: Vec<TypeKey>,
    /// The other types whose presence matters.
    pub markers: Vec<TypeId>,
    /// Whether each entity of the set has one of `values`, so that stamps show its spawn.
    pub needs_value: bool,
}

/// How far one reader has got in the changes to the types of `J`, in ordinary time.
pub(crate) struct JoinedFeed<J> {
    values: Vec<TypeKey>,
    subscriptions: Vec<Subscription>,
    /// The tick up to which all writes are read.
    seen: AtomicU64,
    /// The count of logged events at the last read.
    heard: AtomicU64,
    join: PhantomData<fn(J) -> J>,
}

impl<J: Join> JoinedFeed<J> {
    pub fn new(reader: TypeReader<'_, J>) -> Self {
        let types = J::types();
        let of_values = types.values.iter().map(|key| (key.id, Topic::Losses));
        let of_markers =
            (types.markers.iter()).flat_map(|&ty| [(ty, Topic::Losses), (ty, Topic::Gains)]);
        let of_existence = [(EXISTENCE, Topic::Losses), (EXISTENCE, Topic::Inserts)];
        let of_existence = of_existence.into_iter().filter(|_| !types.needs_value);
        let topics = of_values.chain(of_markers).chain(of_existence);
        Self {
            subscriptions: topics
                .map(|(ty, topic)| subscribe(reader, ty, topic))
                .collect(),
            values: types.values,
            seen: AtomicU64::new(0),
            heard: AtomicU64::new(UNREAD),
            join: PhantomData,
        }
    }

    pub(super) fn values(&self) -> &[TypeKey] {
        &self.values
    }

    #[inline]
    fn seen(&self, reader: TypeReader<'_, J>) -> Stamp {
        reader.cell().stamp_of(self.seen.load(Acquire))
    }

    /// The entities with a value that was written since the last `read`, which stay unread.
    pub fn peek_writes(&self, reader: TypeReader<'_, J>) -> Vec<Entity> {
        let mut written = Vec::new();
        reader.list_newer(self, self.seen(reader), usize::MAX, &mut written);
        written
    }

    /// The entities that may have changed since the last call, unsorted and perhaps twice. `None` if
    /// any may have: at the first call, and if the list would be longer than `most`. Calls must not
    /// overlap, and `keep_events` must follow each.
    pub fn read(&self, reader: TypeReader<'_, J>, most: usize) -> Option<Vec<Entity>> {
        let mut changed = (self.heard.load(Relaxed) != UNREAD).then(Vec::new);
        for subscription in &self.subscriptions {
            let events = take_events(reader, subscription, 0);
            match (events, &mut changed) {
                (Some(events), Some(changed)) => changed.extend(events),
                _ => changed = None,
            }
        }
        if let Some(changed) = &mut changed {
            reader.list_newer(self, self.seen(reader), most, changed);
        }
        (self.seen).store(reader.cell().close_tick(self.latest(reader)), Release);
        self.heard.store(reader.cell().events().logged(), Release);
        changed.filter(|changed| changed.len() <= most)
    }

    /// Has the logs keep about `most` events each for the next `read`, and none if there are more.
    pub fn keep_events(&self, reader: TypeReader<'_, J>, most: usize) {
        for subscription in &self.subscriptions {
            take_events(reader, subscription, most.max(LEAST_ROOM));
        }
    }
}

impl<J: Join> Source<J> for JoinedFeed<J> {
    fn types() -> Vec<TypeKey> {
        J::types().values
    }

    #[inline]
    fn latest(&self, reader: TypeReader<'_, J>) -> Stamp {
        let latest = |key: &TypeKey| reader.latest_of(key.id, key.sparse);
        self.values.iter().map(latest).fold(NEVER, Stamp::max)
    }

    #[inline]
    fn has_news(&self, reader: TypeReader<'_, J>) -> bool {
        self.heard.load(Acquire) != reader.cell().events().logged()
            || self.latest(reader) > self.seen(reader)
    }

    fn restart(&self) {
        self.heard.store(UNREAD, Relaxed);
    }
}
