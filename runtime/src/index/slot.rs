//! One index of one world: its maps, and their upkeep through a shared borrow.
#![expect(unsafe_code, reason = "lends the maps without a lock or a count")]

use std::{cell::UnsafeCell, marker::PhantomData};

use super::{
    Index, IndexFilter, IndexKind, Indexer, indexer::Maps, is_valid_cell, last_stamp::Watermark,
};
use crate::{
    base::{
        entity::Entity,
        name::Name,
        sync::{AtomicU64, Mutex, Ordering::Relaxed, PoisonError},
        tick::Stamp,
    },
    component::Tracked,
    world::{
        World,
        feed::{Feed, News},
    },
};

/// Invariant: the maps are lent only when they are up to date, and changed only when they are not.
///
/// They fall behind only through an edit, or a borrow of some `T` for writing. That ends every
/// earlier loan: it takes a `&mut World`, or a claim that excludes `&World` and the indexes of other
/// systems. The exception is a system's own parameter, which `holder` guards. So no loan needs to be
/// counted, and none of this rests on what a user's `Hash` or `key` does.
pub(super) struct Slot<T: Tracked, F, I: Indexer<T>> {
    feed: Feed<T>,
    maps: UnsafeCell<Maps<T, I>>,
    /// Held while catching up. At the clock's last stamp, where the feed cannot say that the maps
    /// are up to date, it has the watermark of the last read.
    upkeep: Mutex<Option<Watermark>>,
    /// The `World::index_holder` of the last system that had this as a parameter.
    holder: AtomicU64,
    filter: PhantomData<fn() -> F>,
}

// SAFETY: the maps are `Send + Sync`, and by the invariant nobody reads them while they change.
unsafe impl<T: Tracked, F, I: Indexer<T>> Sync for Slot<T, F, I> {}

impl<T: Tracked, F: IndexFilter, I: Indexer<T>> Slot<T, F, I> {
    #[inline]
    fn of(world: &World) -> &Self {
        const {
            assert!(
                !I::Kind::NEEDS_CELL || is_valid_cell(I::CELL),
                "an `Indexer` of kind `Spatial` needs a positive, finite `const CELL: f32`; make it about the usual search radius"
            );
        }
        world.made_on_use(|| {
            Self::note_for_inspectors(world);
            let mut markers = Vec::new();
            F::list_types(&mut markers);
            Self {
                feed: Feed::new(world, &markers),
                maps: UnsafeCell::new(I::Kind::empty(I::CELL)),
                upkeep: Mutex::new(None),
                holder: AtomicU64::new(0),
                filter: PhantomData,
            }
        })
    }

    fn note_for_inspectors(world: &World) {
        use crate::world::inspection::{Need, ReaderKind};
        let bytes = |world: &World| {
            let slot = Self::of(world);
            let _upkeep = slot.upkeep.lock().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: the maps change only under that lock.
            I::Kind::bytes(unsafe { &*slot.maps.get() })
        };
        let (id, name) = (
            std::any::TypeId::of::<T>(),
            std::any::type_name::<Index<T, F, I>>(),
        );
        world.note_reader(name, ReaderKind::Index(bytes), |note| note(id, Need::Feed));
    }

    /// The maps as of now.
    #[inline]
    #[track_caller]
    pub fn current(world: &World) -> &Maps<T, I> {
        let slot = Self::of(world);
        if slot.feed.has_news(world) {
            slot.catch_up(world);
        }
        // SAFETY: they are up to date or held, and stay so while the world is borrowed.
        unsafe { &*slot.maps.get() }
    }

    /// Catches up for a system whose writes will be stamped `now`, and keeps the maps so until it
    /// ends.
    #[inline]
    pub fn hold(world: &World, now: Stamp) {
        let slot = Self::of(world);
        if slot.feed.has_news(world) {
            assert!(
                Feed::<T>::latest(world) < now,
                "a system with an index must start at a tick of its own"
            );
            slot.catch_up(world);
        }
        slot.holder.store(world.index_holder, Relaxed);
    }

    /// The maps as `hold` left them.
    ///
    /// # Safety
    /// The running system has called `hold`, and no other system writes `T` while this is in use.
    #[inline]
    pub unsafe fn held(world: &World) -> &Maps<T, I> {
        // SAFETY: if the system writes `T`, no other uses the index meanwhile, and its own `&World`
        // respects `holder`. If not, the maps stay up to date.
        unsafe { &*Self::of(world).maps.get() }
    }

    #[inline(never)]
    #[track_caller]
    fn catch_up(&self, world: &World) {
        // After a panic in here, the feed starts again with a reset.
        let mut read_at = self.upkeep.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.feed.has_news(world) {
            return;
        }
        if world.index_holder != 0 && world.index_holder == self.holder.load(Relaxed) {
            return self.refuse_changes(world);
        }
        let watermark = Watermark::of::<T>(world);
        if watermark.is_some() && watermark == *read_at {
            return;
        }
        // SAFETY: the maps are behind, so by the invariant they are not lent. Other threads wait for
        // the lock, as the feed has news for them until `read` is done with the closure.
        let maps = || unsafe { &mut *self.maps.get() };
        self.feed.read(world, |news| match news {
            News::Reset => *maps() = I::Kind::empty(I::CELL),
            News::Rows(rows) => {
                for (entity, value) in &mut *rows {
                    *value = Self::member(world, *entity, *value);
                }
                I::Kind::put(maps(), rows, I::key);
            }
        });
        *read_at = watermark;
    }

    /// A system that holds an index cannot edit the world, so only its writes need a look.
    #[cold]
    #[track_caller]
    fn refuse_changes(&self, world: &World) {
        // SAFETY: nothing changes maps that are held.
        let maps = unsafe { &*self.maps.get() };
        let mut agrees = true;
        self.feed.peek(world, |entity, value| {
            let value = Self::member(world, entity, Some(value));
            agrees &= I::Kind::agrees(maps, entity, value, I::key);
        });
        assert!(
            agrees,
            "`world.index` would change `{}`, which the running system holds as a parameter; use the parameter, which shows the world as the run began, or remove it",
            Name::of::<Index<T, F, I>>()
        );
    }

    #[inline]
    fn member<'v>(world: &World, entity: Entity, value: Option<&'v T>) -> Option<&'v T> {
        value.filter(|_| F::passes(&world.storage, entity))
    }
}
