//! Tells whether a type has changed while the clock stands at its last stamp.
//!
//! A shared borrow cannot step the clock there, so a feed repeats that stamp's rows. An index must
//! still know for certain whether it is behind, as it may be lent if it is not.

use std::marker::PhantomData;

use crate::{
    base::{
        sync::{Mutex, PoisonError},
        tick::{LAST_STAMP, Tick},
    },
    component::Tracked,
    world::{World, feed::Feed},
};

/// Two of these are equal if nothing had exclusive access between them. They differ if a `T` was
/// written, a feed was told of an edit, or the clock advanced, as it does in a rewind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Watermark {
    tick: Tick,
    writes: u64,
    deliveries: u64,
}

/// How often any index of `T` has found one of its columns opened at the last stamp.
struct Writes<T>(Mutex<u64>, PhantomData<fn() -> T>);

impl Watermark {
    /// `None` unless some `T` may have the last stamp.
    #[inline]
    pub fn of<T: Tracked>(world: &World) -> Option<Self> {
        (Feed::<T>::latest(world) >= LAST_STAMP).then(|| Self {
            tick: world.tick(),
            writes: count_writes::<T>(world),
            deliveries: world.storage.events().logged(),
        })
    }
}

#[cold]
fn count_writes<T: Tracked>(world: &World) -> u64 {
    let new = || Writes::<T>(Mutex::new(0), PhantomData);
    let writes = world.made_on_use(new).0.lock();
    let mut writes = writes.unwrap_or_else(PoisonError::into_inner);
    Feed::<T>::for_each_summary(world, |summary| {
        *writes += u64::from(summary.take_last_stamp());
    });
    *writes
}
