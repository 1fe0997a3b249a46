//! The world: its storage, its clock, and the edits of entities.
#![expect(
    unsafe_code,
    reason = "turns borrows of the world into borrows of rows"
)]

mod cell;
mod debug;
mod entity_ref;
mod extensions;
pub(crate) mod feed;
pub(crate) mod inspection;
mod reading;
mod resources;
mod simulated;
pub(crate) mod simulation;

use std::{
    any::{Any, TypeId},
    fmt,
    iter::{Copied, FusedIterator},
    slice,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

pub(crate) use cell::WorldCell;
pub use entity_ref::{EntityRef, EntityWorldMut};
pub(crate) use extensions::Extension;
use extensions::Extensions;
pub use resources::FromWorld;
use simulated::FrameStart;
pub(crate) use simulated::OrdinaryCursors;

use crate::{
    base::{
        entity::{Entity, Location, NoSuchEntity},
        tick::{Clock, NEVER, Stamp, Tick, Window},
    },
    component::{Component, change::Mut},
    storage::{
        Storage, View,
        bundle::{Bundle, Shape},
    },
};

/// Tells worlds apart, so that what was made for one is refused by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WorldId(u64);

/// Entities, their components, and resources.
///
/// ```
/// # use pagemark::prelude::*;
/// #[derive(Component)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Health(10)).id();
/// world.get_mut::<Health>(hero).unwrap().0 -= 3;
/// assert_eq!(world.get::<Health>(hero).unwrap().0, 7);
/// ```
pub struct World {
    id: WorldId,
    pub(crate) storage: Storage,
    clock: Clock,
    /// The tick of the last `clear_trackers`.
    cleared: Tick,
    /// What "changed" is measured from: `cleared`, or the last run of the system that has the world.
    since: Tick,
    since_stamp: Stamp,
    /// Whether what is running lives in simulated time.
    simulating: bool,
    pub(crate) frame_start: FrameStart,
    /// Filled by the parameters of the system that is being initialised.
    pub(crate) ordinary_cursors: OrdinaryCursors,
    extensions: Extensions,
    /// The first tick of the system that is running on its own and has indexes, or 0.
    pub(crate) index_holder: Tick,
}

static_assertions::assert_impl_all!(World: Send, Sync);

impl Default for World {
    fn default() -> Self {
        static WORLDS: AtomicU64 = AtomicU64::new(0);
        let id = WorldId(WORLDS.fetch_add(1, Relaxed));
        Self {
            id,
            storage: Storage::default(),
            clock: Clock::default(),
            cleared: 0,
            since: 0,
            since_stamp: NEVER,
            simulating: false,
            frame_start: FrameStart::default(),
            ordinary_cursors: OrdinaryCursors::default(),
            extensions: Extensions::default(),
            index_holder: 0,
        }
    }
}

impl World {
    /// An empty world.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    #[inline]
    pub(crate) fn id(&self) -> WorldId {
        self.id
    }

    /// The world's one `V`, which `make` makes at the first call.
    #[inline]
    pub(crate) fn made_on_use<V: Any + Send + Sync>(&self, make: impl Fn() -> V) -> &V {
        let value = (self.extensions.caches).get_or_init(TypeId::of::<V>(), || Box::new(make()));
        // SAFETY: the value under this type's id was made just above, from this type.
        unsafe { &*(&raw const **value).cast() }
    }

    #[inline]
    pub(crate) fn clock(&self) -> &Clock {
        &self.clock
    }

    #[inline]
    pub(crate) fn window(&self) -> Window {
        Window {
            since: self.since_stamp,
            now: self.clock.now(),
            simulated: self.simulating,
        }
    }

    /// The window of someone who writes nothing, and so needs no `now`.
    #[inline]
    pub(crate) fn window_for_reading(&self) -> Window {
        Window {
            since: self.since_stamp,
            now: NEVER,
            simulated: self.simulating,
        }
    }

    #[inline]
    pub(crate) fn window_for_writing(&mut self) -> Window {
        Window {
            now: self.clock.now_for_writing(),
            ..self.window_for_reading()
        }
    }

    #[inline]
    pub(crate) fn is_simulating(&self) -> bool {
        self.simulating
    }

    #[inline]
    pub(crate) fn set_simulating(&mut self, simulating: bool) {
        self.simulating = simulating;
    }

    #[inline]
    pub(crate) fn advance(&mut self, ticks: Tick) {
        self.clock.advance(ticks, &mut self.storage);
        self.since_stamp = self.clock.stamp_of(self.since);
    }

    /// The tick that writes are dated to.
    #[inline]
    pub(crate) fn tick(&self) -> Tick {
        self.clock.tick()
    }

    /// Valid until the next `advance`.
    #[inline]
    pub(crate) fn stamp_of(&self, tick: Tick) -> Stamp {
        self.clock.stamp_of(tick)
    }

    /// Measures change from `since`, which is in the past, while `work` runs. A `clear_trackers`
    /// inside it still ends the world's own frame.
    pub(crate) fn with_since<T>(&mut self, since: Tick, work: impl FnOnce(&mut Self) -> T) -> T {
        struct Restore<'w> {
            world: &'w mut World,
            id: WorldId,
            outer: Tick,
            cleared: Tick,
        }

        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                if self.world.id == self.id {
                    let ended_frame = self.world.cleared != self.cleared;
                    self.world.set_since(if ended_frame {
                        self.world.cleared
                    } else {
                        self.outer
                    });
                }
            }
        }

        let restore = Restore {
            id: self.id,
            outer: self.since,
            cleared: self.cleared,
            world: self,
        };
        restore.world.set_since(since);
        work(restore.world)
    }

    #[inline]
    fn set_since(&mut self, since: Tick) {
        (self.since, self.since_stamp) = (since, self.clock.stamp_of(since));
    }

    /// Ends a frame: what has been added or written so far no longer counts as changed for a
    /// [`QueryState`](crate::QueryState), or for a [`Mut`] from the world. It visits no entity.
    #[inline]
    pub fn clear_trackers(&mut self) {
        self.cleared = self.clock.tick();
        self.since = self.cleared;
        self.frame_start.tick = self.cleared;
        self.advance(1);
        self.storage.end_frame();
        self.end_frame_of_extensions();
    }

    /// Makes an entity with the components of `bundle`.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> EntityWorldMut<'_> {
        let (entity, location) =
            self.storage
                .spawn(None, B::shape().split(bundle), self.clock.now_for_writing());
        EntityWorldMut::new(self, entity, location)
    }

    /// Spawns under an id from `Directory::reserve_id`, if it is still reserved.
    #[inline]
    pub(crate) fn spawn_reserved<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Option<EntityWorldMut<'_>> {
        if !self.storage.directory().is_reserved(entity) {
            return None;
        }
        let (_, location) = self.storage.spawn(
            Some(entity),
            B::shape().split(bundle),
            self.clock.now_for_writing(),
        );
        Some(EntityWorldMut::new(self, entity, location))
    }

    /// Makes an entity with no components.
    #[inline]
    pub fn spawn_empty(&mut self) -> EntityWorldMut<'_> {
        self.spawn(())
    }

    /// Makes an entity for each bundle, much faster than a loop of [`spawn`](Self::spawn).
    ///
    /// All are spawned before this returns, whether or not their ids are read. If the iterator
    /// panics, the entities before that stay.
    pub fn spawn_batch<I: IntoIterator<Item: Bundle>>(&mut self, bundles: I) -> SpawnedBatch<'_> {
        let shape = I::Item::shape();
        let batch = bundles.into_iter().map(|bundle| shape.split(bundle));
        SpawnedBatch(
            self.storage
                .spawn_batch(batch, self.clock.now_for_writing())
                .iter()
                .copied(),
        )
    }

    /// Removes an entity and drops its components. Returns whether it existed.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> bool {
        self.storage.despawn(entity)
    }

    /// Despawns each of `entities` that exists, and returns how many did. Their `reclaim` values
    /// go to the reclaimer together. For scattered entities, it is faster than a loop.
    pub fn despawn_batch(&mut self, entities: impl IntoIterator<Item = Entity>) -> usize {
        self.storage.despawn_batch(entities.into_iter())
    }

    /// [Inserts](EntityWorldMut::insert) each bundle into its entity, in order. For scattered
    /// entities, it is faster than a loop.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// # #[derive(Component)] struct Burning(u32);
    /// let mut world = World::new();
    /// let [oak, elm] = [(); 2].map(|()| world.spawn_empty().id());
    /// world.insert_batch([oak, elm].map(|tree| (tree, Burning(5))));
    /// world.remove_batch::<Burning>([oak]);
    /// assert!(world.entity(elm).contains::<Burning>() && !world.entity(oak).contains::<Burning>());
    /// ```
    ///
    /// # Panics
    /// If an entity does not exist, after making the other inserts.
    #[track_caller]
    pub fn insert_batch<B: Bundle>(&mut self, inserts: impl IntoIterator<Item = (Entity, B)>) {
        let mut listed = 0;
        let made = self.try_insert_batch(inserts.into_iter().inspect(|_| listed += 1));
        assert!(
            made == listed,
            "`insert_batch` found no entity for {} of its {listed} inserts, and made the others; use `try_insert_batch` where entities may be gone",
            listed - made
        );
    }

    /// Like [`insert_batch`](Self::insert_batch), but drops the bundles of dead entities. Returns
    /// how many inserts it made.
    pub fn try_insert_batch<B: Bundle>(
        &mut self,
        inserts: impl IntoIterator<Item = (Entity, B)>,
    ) -> usize {
        let shape = B::shape();
        let inserts = inserts
            .into_iter()
            .map(|(entity, bundle)| (entity, shape.split(bundle)));
        self.storage
            .insert_batch(inserts, self.clock.now_for_writing())
    }

    /// [Removes](EntityWorldMut::remove) `B` from each of `entities`, in order. Returns how many
    /// items of the list name a living entity, with or without a `B`. For scattered entities, it is
    /// faster than a loop.
    pub fn remove_batch<B: Bundle>(&mut self, entities: impl IntoIterator<Item = Entity>) -> usize {
        fn remove<B, S: Shape<B>>(
            storage: &mut Storage,
            _: &S,
            entities: impl Iterator<Item = Entity>,
        ) -> usize {
            storage.remove_batch::<S::Parts>(entities)
        }

        remove::<B, _>(&mut self.storage, &B::shape(), entities.into_iter())
    }

    /// Gives back the memory of the rows that entities have left, as after a level is unloaded. It
    /// changes no answer, id or order, and checkpoints stay usable.
    ///
    /// It copies each column that has room to spare, and frees the indexes, which are built again at
    /// their next use. 20 bytes stay for each id that can be handed out again, beside what a
    /// checkpoint holds and the removals that are still unread. Each sparse type, the actors, and
    /// each type in a [`Wait::changed`](crate::Wait::changed) also keep 4 bytes for every id below
    /// the highest that they still use.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// # #[derive(Component)] struct Tree(u32);
    /// let mut world = World::new();
    /// let forest: Vec<Entity> = world.spawn_batch((0..100_000).map(Tree)).collect();
    /// world.despawn_batch(forest);
    /// world.shrink_to_fit();
    /// ```
    pub fn shrink_to_fit(&mut self) {
        self.shrink_extensions();
        self.frame_start.shrink_to_fit();
        // Last, since actors may have read on in its logs.
        self.storage.shrink_to_fit();
    }

    /// Waits until the reclaimer has dropped all that this world has handed to it.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// # use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    /// static RELEASED: AtomicUsize = AtomicUsize::new(0);
    ///
    /// #[derive(Component)]
    /// #[component(reclaim = release)]
    /// struct Texture(u32);
    ///
    /// fn release(textures: Vec<Texture>) {
    ///     RELEASED.fetch_add(textures.len(), Relaxed);
    /// }
    ///
    /// let mut world = World::new();
    /// let level: Vec<Entity> = world.spawn_batch((0..100).map(Texture)).collect();
    /// world.despawn_batch(level);
    /// world.wait_reclaimed();
    /// assert_eq!(RELEASED.load(Relaxed), 100);
    /// ```
    pub fn wait_reclaimed(&self) {
        self.storage.outbox().wait();
    }

    /// Describes the panics in this world's destructors and `reclaim` functions that the
    /// reclaimer has caught since the last call, up to 64 of them. The panic hook sees them too.
    #[must_use]
    pub fn take_reclaim_panics(&mut self) -> Vec<String> {
        self.storage.outbox_mut().take_panics()
    }

    /// How many entities exist.
    #[must_use]
    pub fn entity_count(&self) -> u32 {
        let tables = self.storage.tables().all();
        tables.iter().map(|table| table.len() as u32).sum()
    }

    /// The entity's `T`, if the entity exists and has one.
    #[inline]
    #[must_use]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.get_at(entity, self.storage.directory().locate(entity)?)
    }

    /// The entity's `T` for writing, if the entity exists and has one.
    #[inline]
    #[must_use]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<Mut<'_, T>> {
        self.get_mut_at(entity, self.storage.directory().locate(entity)?)
    }

    /// Finds the `T` of a live entity, which is at `location`.
    #[inline(always)]
    fn view_at<T: Component>(
        &self,
        entity: Entity,
        location: Location,
        window: Window,
    ) -> Option<(View<'_, T>, usize)> {
        let (column, owners, row) =
            self.storage
                .find_with_owners(TypeId::of::<T>(), T::SPARSE, entity, location)?;
        // SAFETY: `find` gives a column of `T`.
        Some((unsafe { View::new(column, owners, window) }, row))
    }

    #[inline]
    fn get_at<T: Component>(&self, entity: Entity, location: Location) -> Option<&T> {
        // SAFETY: the row is the entity's, and `&self` keeps writers away.
        self.view_at(entity, location, self.window_for_reading())
            .map(|(view, row)| unsafe { view.get(row) })
    }

    #[inline(always)]
    fn get_mut_at<T: Component>(
        &mut self,
        entity: Entity,
        location: Location,
    ) -> Option<Mut<'_, T>> {
        let window = self.window_for_writing();
        let (view, row) = self.view_at(entity, location, window)?;
        // SAFETY: the row is the entity's, and `&mut self` keeps everyone else away.
        Some(unsafe { view.get_only(row) })
    }

    /// A handle for reading one entity.
    ///
    /// # Panics
    /// If the entity does not exist.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn entity(&self, entity: Entity) -> EntityRef<'_> {
        or_panic(self.get_entity(entity))
    }

    /// A handle for editing one entity.
    ///
    /// # Panics
    /// If the entity does not exist.
    #[inline]
    #[track_caller]
    pub fn entity_mut(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        or_panic(self.get_entity_mut(entity))
    }

    /// A handle for reading one entity.
    ///
    /// # Errors
    /// If the entity does not exist.
    #[inline]
    pub fn get_entity(&self, entity: Entity) -> Result<EntityRef<'_>, NoSuchEntity> {
        let location = self
            .storage
            .directory()
            .locate(entity)
            .ok_or(NoSuchEntity { entity })?;
        Ok(EntityRef::new(self, entity, location))
    }

    /// A handle for editing one entity.
    ///
    /// # Errors
    /// If the entity does not exist.
    #[inline]
    pub fn get_entity_mut(&mut self, entity: Entity) -> Result<EntityWorldMut<'_>, NoSuchEntity> {
        let location = self
            .storage
            .directory()
            .locate(entity)
            .ok_or(NoSuchEntity { entity })?;
        Ok(EntityWorldMut::new(self, entity, location))
    }
}

#[inline]
#[track_caller]
fn or_panic<T>(found: Result<T, NoSuchEntity>) -> T {
    match found {
        Ok(handle) => handle,
        Err(error) => panic!("{error}"),
    }
}

/// The ids of the entities that [`World::spawn_batch`] made, in order.
#[derive(Clone)]
pub struct SpawnedBatch<'w>(Copied<slice::Iter<'w, Entity>>);

impl Iterator for SpawnedBatch<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.0.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for SpawnedBatch<'_> {}
impl FusedIterator for SpawnedBatch<'_> {}

impl fmt::Debug for SpawnedBatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
