//! Tells whether a type has changed while the clock stands at its last stamp.
//!
//! A shared borrow cannot step the clock there, so a feed repeats that stamp's rows. A `Derived` value
//! must still know for certain whether it is stale, since it may be on loan if it is not.

use crate::{
    base::{
        sync::{Mutex, PoisonError},
        tick::{LAST_STAMP, Tick},
        type_map::TypeMap,
    },
    component::{TypeKey, change::Signal},
    world::{TypeReader, derived::Source},
};

/// Two of these are equal if nothing had exclusive access between them. They differ if a value was
/// written, a feed was told of an edit, or the clock advanced, as it does in a rewind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Watermark {
    tick: Tick,
    writes: u64,
    events_logged: u64,
}

/// For each type, how often any value derived from it has found one of its columns opened at the
/// last stamp.
#[derive(Default)]
struct Writes(Mutex<TypeMap<u64>>);

impl Watermark {
    /// `None` unless some value that `feed` follows may have the last stamp.
    #[inline]
    pub fn of<T, S: Source<T>>(feed: &S, reader: TypeReader<'_, T>) -> Option<Self> {
        (feed.latest(reader) >= LAST_STAMP).then(|| Self {
            tick: reader.tick(),
            writes: (S::types().into_iter().map(|key| count_writes(reader, key))).sum(),
            events_logged: reader.cell().events().logged(),
        })
    }
}

#[cold]
fn count_writes<T>(reader: TypeReader<'_, T>, key: TypeKey) -> u64 {
    let by_type = reader.made_on_use(Writes::default).0.lock();
    let mut by_type = by_type.unwrap_or_else(PoisonError::into_inner);
    let writes = by_type.entry(key.id).or_default();
    reader.for_each_column_of(key.id, key.sparse, LAST_STAMP - 1, |column, _| {
        *writes += u64::from(column.summary(Signal::Changed).take_last_stamp());
    });
    *writes
}
