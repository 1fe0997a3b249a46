//! The traits that public types are promised to have, or to lack. It passes by compiling.
//!
//! `api/pagemark.txt` has the explicit impls. A new public type needs its auto traits here.

use std::{error::Error, fmt::Debug};

use pagemark::{
    all::*,
    checksum::{Checksums, Difference, Mismatch},
    feed::{ComponentFeed, FeedRead, ResourceFeed},
    inspect::{Advice, ComponentReport, Inspector, Setting},
    rollback::{Advance, Rollback, RollbackError},
    snapshot::{LoadError, Loaded, SaveError, Snapshot},
    timeline::{EventId, Moment, Timeline, TimelineError, TimelineErrorKind},
    transform::{GlobalTransform, Transform},
};
use static_assertions::{assert_impl_all, assert_not_impl_any};

#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[index]
struct Plain;

#[derive(Component, Clone, Debug)]
#[component(history)]
struct Kept;

#[derive(Resource, Debug)]
struct Score;

#[derive(Resource, Clone, Debug)]
#[resource(history)]
struct KeptScore;

#[derive(Message, Debug)]
struct Ping;

struct Count;

impl Total for Count {
    type Data = &'static Plain;
    type Filter = ();
    type Key = ();
    type Value = u32;

    fn part(_: &Plain) -> ((), u32) {
        ((), 1)
    }

    fn combine(a: &u32, b: &u32) -> u32 {
        a + b
    }
}

type Writing = &'static mut Plain;
type Keeping = &'static mut Kept;
type Listed = std::vec::IntoIter<Entity>;

macro_rules! each {
    ($assert:ident $traits:tt: $($ty:ty),* $(,)?) => {$(each!(@ $assert $ty, $traits);)*};
    (@ $assert:ident $ty:ty, [$($trait:path),*]) => {$assert!($ty: $($trait),*);};
}

each!(assert_impl_all [Error, Send, Sync]:
    HistoryError, IndexError, LoadError, NoSuchEntity, QueryEntityError, QuerySingleError,
    RollbackError, RunSystemError, SaveError, ScheduleBuildError, TimelineError,
    SystemParamValidationError, TryRunScheduleError,
);

each!(assert_impl_all [Debug, Send, Sync]:
    World, Entity, EntityRef, EntityWorldMut, SpawnedBatch, Mut<Plain>, Ref<Kept>, SliceMut<Plain>,
    QueryState<Keeping, Changed<Kept>>, Query<Writing, Changed<Plain>>, Query<&Kept>, TableRows,
    With<Plain>, Without<Plain>, Added<Plain>, Changed<Plain>, Or<()>, Has<Plain>, AnyOf<()>,
    Single<Writing>, Res<KeptScore>, ResMut<Score>, Local<u8>, In<u8>, SystemId<In<u8>, u8>,
    RemovedComponents<Plain>, RemovedIter, Messages<Ping>, MessageReader<Ping>, MessageWriter<Ping>,
    MessageIter<Ping>, MessageId<Ping>, MessageIds<Ping>,
    Schedule, ScheduleConfigs<ScheduleSystem>, ScheduleConfigs<ScheduleSet>, Condition, Threading,
    Index<Plain>, HashedIndex<u8>, OrderedIndex<f32>, SpatialIndex<[f32; 2]>, IndexEntities,
    Hashed, Ordered, Spatial, ByValue, Declared,
    Checkpoint, Past, Change<Kept>, Turn<Plain>, Wait, Wake, EventId, TimelineErrorKind,
    Snapshot<()>, Loaded<()>, Checksums, pagemark::checksum::Report, Difference, Mismatch, Rollback,
    Advance<u8>,
    Inspector, pagemark::inspect::Report, ComponentReport, Advice, Setting,
    ChildOf, Children, EntityList, Name, Disabled, Transform, GlobalTransform,
    EntityHashMap<u8>, EntityHashSet, EntityMut, ComponentEntry<Plain>, MappedMut<Plain, u8>,
    DeferredWorld, HookContext, CommandQueue, Observer, On<Add<Plain>>, RelatedSpawner<ChildOf>,
    Populated<Writing>, If<Res<Score>>, SystemState<Res<Score>>, MessageCursor<Ping>,
    MessageMutator<Ping>, QueryChanges<&Plain>, ValueChanges<Plain>, Totals<Count>,
    ComponentFeed<Plain>, FeedRead<Plain>, ResourceFeed<Score>,
);

each!(assert_impl_all [Debug, Send]:
    Timeline, QueryIter<Writing, ()>, QuerySlices<Writing, ()>, LocatedSlices<Writing, ()>,
    QueryParIter<Writing, ()>, QueryManyIter<Writing, (), Listed>,
    QueryManyMatchedIter<Writing, (), Listed>, QueryManyUnwrappedIter<Writing, (), Listed>,
);

// Only a system's own thread may wait for its turn at the ids.
each!(assert_impl_all [Debug, Sync]: Commands, EntityCommands, ParamSet<(Res<Score>,)>);
each!(assert_not_impl_any [Send]: Commands, EntityCommands, ParamSet<(Res<Score>,)>);

// The rows of a parallel loop share it.
assert_impl_all!(ParallelCommands: Debug, Sync);

// A write to a type with history goes to the recorder of the thread that fetched it.
each!(assert_not_impl_any [Send]:
    Mut<Kept>, SliceMut<Kept>, ResMut<KeptScore>, Single<Keeping>, QueryIter<Keeping, ()>,
    QuerySlices<Keeping, ()>, LocatedSlices<Keeping, ()>, MappedMut<Kept, u8>,
);

// Reading a timeline's past fills a cache, without a lock.
assert_impl_all!(Moment: Debug);
assert_not_impl_any!(Moment: Send, Sync);
assert_not_impl_any!(Timeline: Sync);
