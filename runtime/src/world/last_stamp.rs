//! Tells whether a type has changed while the clock stands at its last stamp.
//!
//! A shared borrow cannot step the clock there, so a feed repeats that stamp's rows. A `Derived` value
//! must still know for certain whether it is stale, since it may be on loan if it is not.

use std::marker::PhantomData;

use crate::{
    base::{
        sync::{Mutex, PoisonError},
        tick::{LAST_STAMP, Tick},
    },
    component::{Tracked, change::Signal},
    world::TypeReader,
};

/// Two of these are equal if nothing had exclusive access between them. They differ if a `T` was
/// written, a feed was told of an edit, or the clock advanced, as it does in a rewind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Watermark {
    tick: Tick,
    writes: u64,
    events_logged: u64,
}

/// How often any value derived from `T` has found one of its columns opened at the last stamp.
struct Writes<T>(Mutex<u64>, PhantomData<fn() -> T>);

impl Watermark {
    /// `None` unless some `T` may have the last stamp.
    #[inline]
    pub fn of<T: Tracked>(reader: TypeReader<'_, T>) -> Option<Self> {
        (reader.latest() >= LAST_STAMP).then(|| Self {
            tick: reader.tick(),
            writes: count_writes(reader),
            events_logged: reader.cell().events().logged(),
        })
    }
}

#[cold]
fn count_writes<T: Tracked>(reader: TypeReader<'_, T>) -> u64 {
    let new = || Writes::<T>(Mutex::new(0), PhantomData);
    let writes = reader.made_on_use(new).0.lock();
    let mut writes = writes.unwrap_or_else(PoisonError::into_inner);
    reader.for_each_column(LAST_STAMP - 1, |column, _| {
        *writes += u64::from(column.summary(Signal::Changed).take_last_stamp());
    });
    *writes
}
