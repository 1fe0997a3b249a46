//! The world: its storage, its clock, and what the layers above keep in it.

mod ancestry;
mod cell;
mod claimed_types;
mod clock;
mod commands;
mod debug;
mod deferred;
pub(crate) mod derived;
mod edits;
mod entity_ref;
mod entry;
mod extensions;
pub(crate) mod feed;
pub(crate) mod inspection;
pub(crate) mod joined;
mod kept;
mod last_stamp;
mod lifecycle;
mod links;
mod lookups;
#[cfg(feature = "save")]
pub(crate) mod readers;
mod reading;
mod resources;
#[cfg(feature = "save")]
pub(crate) mod resuming;
pub(crate) mod simulation;

use std::{
    any::{Any, TypeId},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

pub(crate) use cell::WorldCell;
pub(crate) use claimed_types::{ClaimedTypes, TableWord};
pub(crate) use commands::{Flush, IdSource, Queue};
pub use deferred::{DeferredWorld, EntityMut};
pub use edits::SpawnedBatch;
pub use entity_ref::{EntityRef, EntityWorldMut};
pub use entry::{ComponentEntry, OccupiedComponentEntry, VacantComponentEntry};
use extensions::Extensions;
pub(crate) use extensions::{Extension, HistoryEvents};
pub(crate) use kept::{HistoryView, NoRow};
pub(crate) use lifecycle::CloneRules;
pub use lifecycle::{ComponentHook, HookContext, run_hook};
pub use lifecycle::{EntityClonerBuilder, OptIn, OptOut};
pub(crate) use lifecycle::{Observers, as_world, with_effect};
pub(crate) use reading::TypeReader;
pub use resources::FromWorld;
pub(crate) use simulation::OrdinaryCursors;

use crate::{
    base::tick::{Clock, Stamp, Tick},
    component::history::Rewindable,
    storage::{Storage, StorageOwner},
};

/// Tells worlds apart, so that what was made for one is refused by another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WorldId(u64);

impl Default for WorldId {
    /// One that no world has had.
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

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
#[derive(Default)]
pub struct World {
    id: WorldId,
    pub(crate) storage: Storage,
    clock: Clock,
    /// The tick of the last `clear_trackers`.
    cleared: Tick,
    /// What "changed" is measured from: `cleared`, or the last run of the system that has the world.
    since: Tick,
    /// `since` as a stamp. It is computed again whenever the clock moves.
    since_stamp: Stamp,
    /// Whether the code that is running is in simulated time.
    simulating: bool,
    /// The last `clear_trackers` or `resume_simulation` that no rewind has undone. In simulated
    /// time, code that is in no system, such as a command, measures change from it.
    pub(crate) frame_start: Rewindable<Tick>,
    /// Filled by the parameters of the system that is being initialised.
    pub(crate) ordinary_cursors: OrdinaryCursors,
    /// While a rewindable schedule runs, the types without history that it may write.
    pub(crate) allowed_without_history: Option<Box<[TypeId]>>,
    /// The registry of observers, which is here because every event looks for it. `None` while it is lent.
    pub(crate) observers: Option<Box<dyn Any + Send + Sync>>,
    extensions: Extensions,
    pending: commands::Pending,
    lifecycle: lifecycle::Lifecycle,
    pub(crate) links: links::Links,
    /// Names the run of a system that has the world to itself and borrows `Derived` values, by its
    /// first tick. 0 if there is none.
    pub(crate) borrowing_run: Tick,
}

static_assertions::assert_impl_all!(World: Send, Sync);

impl StorageOwner for World {
    #[inline]
    fn storage(&self) -> &Storage {
        &self.storage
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

    /// Gives back the memory of the rows that entities have left, as after a level is unloaded. It
    /// changes no answer, id or order, and checkpoints stay usable.
    ///
    /// It copies each column that has room to spare, and frees the indexes, which are built again at
    /// their next use. 20 bytes stay for each id that can be handed out again, beside what a
    /// checkpoint holds and the removals that are still unread. Each sparse type, the actors, and
    /// each type in a [`Wait::changed`](crate::Wait::changed) also keep up to 4 bytes for every id
    /// below the highest that they still use.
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
        self.pending.shrink_to_fit();
        self.lifecycle.shrink_to_fit();
        self.links.shrink_to_fit();
        // Last, since shrinking the actors can move their cursors in its logs, which frees more.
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
}
