//! A value that is derived from a feed, and lent only when it is fresh.
#![expect(unsafe_code, reason = "lends the value without a lock or a count")]

use std::{any::type_name, cell::UnsafeCell};

use super::{TypeReader, World, last_stamp::Watermark};
use crate::{
    base::{
        name::Name,
        sync::{
            AtomicBool, AtomicU64, Mutex,
            Ordering::{Acquire, Relaxed, Release},
            PoisonError,
        },
        tick::Stamp,
    },
    component::TypeKey,
};

/// A feed in ordinary time: a `Feed` of the component `T`, or a `JoinedFeed` of the join `T`.
/// [`Derived`] trusts these two, and there must be no other.
pub(crate) trait Source<T>: Send + Sync + 'static {
    /// The types whose writes it follows.
    fn types() -> Vec<TypeKey>;

    /// No value of those types is newer than this.
    fn latest(&self, reader: TypeReader<'_, T>) -> Stamp;

    /// Whether a read may have anything to tell. If not, the last read began before this returns.
    fn has_news(&self, reader: TypeReader<'_, T>) -> bool;

    /// Makes the next read like the first.
    fn restart(&self);
}

/// How to keep a value up to date with `T`. A world has one such value for each implementing type.
/// A wrong implementation gives wrong answers, but cannot corrupt memory.
pub(crate) trait Derivation<T>: 'static {
    type Feed: Source<T>;
    type Value: Send + Sync + 'static;

    /// The method of `World` that gives the value, for messages.
    const METHOD: &'static str;

    fn open(reader: TypeReader<'_, T>) -> Self::Feed;

    /// The types whose presence on an entity the value depends on.
    fn tested_types() -> Vec<TypeKey>;

    /// The value for a world without entities.
    fn empty(reader: TypeReader<'_, T>) -> Self::Value;

    /// Reads the feed, and takes in what it tells.
    fn catch_up(value: &mut Self::Value, feed: &Self::Feed, reader: TypeReader<'_, T>);

    /// Whether the unread writes would change nothing.
    fn agrees(value: &Self::Value, feed: &Self::Feed, reader: TypeReader<'_, T>) -> bool;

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
    feed: D::Feed,
    value: UnsafeCell<D::Value>,
    /// Set while catching up, and left set by a panic.
    is_unfinished: AtomicBool,
    /// Held while catching up. At the clock's last stamp, where the feed cannot say that the value
    /// is fresh, it has the watermark of the last read.
    upkeep: Mutex<Option<Watermark>>,
    /// The `World::borrowing_run` of the last system that had this as a parameter.
    borrower: AtomicU64,
}

// SAFETY: the value is `Send + Sync`, and by the invariant nobody reads it while it changes.
unsafe impl<T, D: Derivation<T>> Sync for Derived<T, D> {}

impl<T: 'static, D: Derivation<T>> Derived<T, D> {
    #[inline]
    fn of(reader: TypeReader<'_, T>) -> &Self {
        reader.made_on_use(|| {
            reader.note_derived(type_name::<D>(), &D::Feed::types(), Self::bytes);
            Self {
                feed: D::open(reader),
                value: UnsafeCell::new(D::empty(reader)),
                is_unfinished: AtomicBool::new(false),
                upkeep: Mutex::new(None),
                borrower: AtomicU64::new(0),
            }
        })
    }

    /// The feed comes first: whoever sees that it has been read also sees the flag that was set before.
    #[inline]
    fn is_stale(&self, reader: TypeReader<'_, T>) -> bool {
        self.feed.has_news(reader) || self.is_unfinished.load(Acquire)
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
        if this.is_stale(world.reader()) {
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
        if this.is_stale(reader) {
            assert!(
                this.feed.latest(reader) < now,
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
        let mut read_at = self.upkeep.lock().unwrap_or_else(PoisonError::into_inner);
        if !self.is_stale(reader) {
            return;
        }
        let run = reader.borrowing_run();
        if run != 0 && run == self.borrower.load(Relaxed) {
            return self.refuse_changes(reader);
        }
        let watermark = Watermark::of(&self.feed, reader);
        if watermark.is_some() && watermark == *read_at {
            return;
        }
        // SAFETY: the value is stale, so by the invariant it is not lent. Other threads wait for
        // the lock, as it stays stale for them until the flag is cleared, after the last use of this.
        let value = unsafe { &mut *self.value.get() };
        if self.is_unfinished.swap(true, Relaxed) {
            self.feed.restart();
            *value = D::empty(reader);
        }
        D::catch_up(value, &self.feed, reader);
        assert!(
            watermark.is_some() || !self.feed.has_news(reader),
            "catching up reads the feed"
        );
        self.is_unfinished.store(false, Release);
        *read_at = watermark;
    }

    /// A system that holds the value cannot edit the world, so only its writes need a look.
    #[cold]
    #[track_caller]
    fn refuse_changes(&self, reader: TypeReader<'_, T>) {
        // SAFETY: nothing changes a value that is held.
        let value = unsafe { &*self.value.get() };
        assert!(
            D::agrees(value, &self.feed, reader),
            "`world.{}` would change `{}`, which the running system holds as a parameter; use the parameter, which shows the world as the run began, or remove it",
            D::METHOD,
            Name::of::<D>()
        );
    }
}
