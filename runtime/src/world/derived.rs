//! A value that is derived from one type's feed, and lent only when it is fresh.
#![expect(unsafe_code, reason = "lends the value without a lock or a count")]

use std::{
    any::{TypeId, type_name},
    cell::UnsafeCell,
};

use super::{
    TypeReader, World,
    feed::{Feed, News},
    last_stamp::Watermark,
};
use crate::{
    base::{
        entity::Entity,
        name::Name,
        sync::{AtomicU64, Mutex, Ordering::Relaxed, PoisonError},
        tick::Stamp,
    },
    component::Tracked,
    storage::Topic,
};

/// How to keep a value up to date with the components of type `T`. A world has one such value for
/// each implementing type. A wrong implementation gives wrong answers, but cannot corrupt memory.
pub(crate) trait Derivation<T>: 'static {
    type Value: Send + Sync + 'static;

    /// The value for a world without a `T`.
    fn empty() -> Self::Value;

    /// Appends the types whose presence on an entity matters too.
    fn list_markers(types: &mut Vec<TypeId>);

    /// Takes in a batch of [`News::Rows`].
    fn apply(value: &mut Self::Value, rows: &mut [(Entity, Option<&T>)], reader: TypeReader<'_, T>);

    /// Whether applying this row would change nothing.
    fn agrees(value: &Self::Value, entity: Entity, row: &T, reader: TypeReader<'_, T>) -> bool;

    /// The memory that it holds, for inspectors.
    fn bytes(value: &Self::Value) -> usize;
}

/// Invariant: `value` is lent only when it is fresh, and changed only when it is stale.
///
/// It goes stale only through an edit, or a borrow of some `T` for writing. That ends every earlier
/// loan: it takes a `&mut World`, or a claim that excludes `&World` and the parameters of other
/// systems that are derived from `T`. The exception is a system's own parameter, which `borrower`
/// guards. So no loan needs to be counted, and none of this rests on what `D` does.
pub(crate) struct Derived<T, D: Derivation<T>> {
    feed: Feed<T>,
    value: UnsafeCell<D::Value>,
    /// Held while catching up. At the clock's last stamp, where the feed cannot say that the value
    /// is fresh, it has the watermark of the last read.
    upkeep: Mutex<Option<Watermark>>,
    /// The `World::borrowing_run` of the last system that had this as a parameter.
    borrower: AtomicU64,
}

// SAFETY: the value is `Send + Sync`, and by the invariant nobody reads it while it changes.
unsafe impl<T, D: Derivation<T>> Sync for Derived<T, D> {}

impl<T: Tracked, D: Derivation<T>> Derived<T, D> {
    #[inline]
    fn of(reader: TypeReader<'_, T>) -> &Self {
        reader.made_on_use(|| {
            reader.note_derived(type_name::<D>(), Self::bytes);
            let mut markers = Vec::new();
            D::list_markers(&mut markers);
            let topics = |ty| [(ty, Topic::Losses), (ty, Topic::Gains)];
            Self {
                feed: Feed::new(
                    reader,
                    &Vec::from_iter(markers.into_iter().flat_map(topics)),
                ),
                value: UnsafeCell::new(D::empty()),
                upkeep: Mutex::new(None),
                borrower: AtomicU64::new(0),
            }
        })
    }

    fn bytes(world: &World) -> usize {
        let this = Self::of(world.reader());
        let _upkeep = this.upkeep.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the value changes only under that lock.
        D::bytes(unsafe { &*this.value.get() })
    }

    /// The value as of now. It panics if that would change the running system's parameter.
    #[inline]
    #[track_caller]
    pub fn current(world: &World) -> &D::Value {
        let this = Self::of(world.reader());
        if this.feed.has_news(world.reader()) {
            this.catch_up(world.reader());
        }
        // SAFETY: it is fresh or held, and stays so while the world is borrowed.
        unsafe { &*this.value.get() }
    }

    /// Catches up for a system whose writes will be stamped `now`, and keeps the value so until
    /// that system ends.
    #[inline]
    pub fn hold(reader: TypeReader<'_, T>, now: Stamp) {
        let this = Self::of(reader);
        if this.feed.has_news(reader) {
            assert!(
                reader.latest() < now,
                "a system with an index must start at a tick of its own"
            );
            this.catch_up(reader);
        }
        this.borrower.store(reader.borrowing_run(), Relaxed);
    }

    /// The value as `hold` left it. It reads no `T`.
    ///
    /// # Safety
    /// The running system has called `hold`, and no other system writes `T` while this is in use.
    #[inline]
    pub unsafe fn held(reader: TypeReader<'_, T>) -> &D::Value {
        // SAFETY: if the system writes `T`, no other uses the value meanwhile, and its own `&World`
        // respects `borrower`. If not, the value stays fresh.
        unsafe { &*Self::of(reader).value.get() }
    }

    #[inline(never)]
    #[track_caller]
    fn catch_up(&self, reader: TypeReader<'_, T>) {
        // After a panic in here, the feed starts again with a reset.
        let mut read_at = self.upkeep.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.feed.has_news(reader) {
            return;
        }
        let run = reader.borrowing_run();
        if run != 0 && run == self.borrower.load(Relaxed) {
            return self.refuse_changes(reader);
        }
        let watermark = Watermark::of(reader);
        if watermark.is_some() && watermark == *read_at {
            return;
        }
        // SAFETY: the value is stale, so by the invariant it is not lent. Other threads wait for
        // the lock, as the feed has news for them until `read` is done with the closure.
        let value = || unsafe { &mut *self.value.get() };
        self.feed.read(reader, |news| match news {
            News::Reset => *value() = D::empty(),
            News::Rows(rows) => D::apply(value(), rows, reader),
        });
        *read_at = watermark;
    }

    /// A system that holds the value cannot edit the world, so only its writes need a look.
    #[cold]
    #[track_caller]
    fn refuse_changes(&self, reader: TypeReader<'_, T>) {
        // SAFETY: nothing changes a value that is held.
        let value = unsafe { &*self.value.get() };
        let mut agrees = true;
        let check = |entity, row| agrees &= D::agrees(value, entity, row, reader);
        self.feed.peek_writes(reader, check);
        assert!(
            agrees,
            "`world.index` would change `{}`, which the running system holds as a parameter; use the parameter, which shows the world as the run began, or remove it",
            Name::of::<D>()
        );
    }
}
