//! Upper bounds on the stamps of all columns of one type, so that a reader can skip whole tables.
//!
//! Systems on several threads may write different tables of a type, each at its own tick, while
//! others read yet more tables. So the shared bounds only ever rise, and every access is atomic.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use super::Bits;
use crate::base::tick::{LAST_STAMP, Rebase, Stamp};

/// The columns of one block.
const BLOCK: usize = 32;

/// No column of a type is newer than this.
#[derive(Clone, Default)]
pub(crate) struct TypeBound(Arc<AtomicU32>);

impl TypeBound {
    #[inline]
    pub fn get(&self) -> Stamp {
        self.0.load(Relaxed)
    }
}

/// The bounds of some neighbouring columns. Each holds it, and raises its own slot.
struct BoundBlock {
    of_type: TypeBound,
    latest: AtomicU32,
    slots: [AtomicU32; BLOCK],
}

impl BoundBlock {
    /// Notes the newest stamp of the column in `slot`.
    #[cold]
    #[inline(never)]
    fn raise(&self, slot: u8, stamp: Stamp) {
        self.slots[usize::from(slot) % BLOCK].store(stamp, Relaxed);
        // Each level is tested, since the thread that has raised one may not have reached the next.
        for bound in [&self.latest, &*self.of_type.0] {
            if bound.load(Relaxed) < stamp {
                bound.fetch_max(stamp, Relaxed);
            }
        }
    }
}

/// No row of a column is newer than this. If the type has many tables, it keeps their bounds up too.
#[derive(Default)]
pub(crate) struct ColumnBound {
    stamp: AtomicU32,
    slot: u8,
    block: Option<Arc<BoundBlock>>,
}

impl ColumnBound {
    #[inline(always)]
    pub fn get(&self) -> Stamp {
        self.stamp.load(Relaxed)
    }

    /// Skipping the store keeps threads from fighting over the cache line.
    #[inline(always)]
    pub fn set(&self, now: Stamp) {
        if self.get() != now {
            self.stamp.store(now, Relaxed);
            if let Some(block) = &self.block {
                block.raise(self.slot, now);
            }
        }
    }

    /// Like `set`, with a plain load, which the compiler can merge with others.
    #[inline(always)]
    pub fn set_mut(&mut self, now: Stamp) {
        if *self.stamp.get_mut() != now {
            self.set(now);
        }
    }

    /// Moves it past the last stamp if it is there, and returns whether it was.
    pub fn take_last_stamp(&self) -> bool {
        (self.stamp)
            .compare_exchange(LAST_STAMP, LAST_STAMP + 1, Relaxed, Relaxed)
            .is_ok()
    }

    /// The [`ColumnBounds`] that it has joined must be renumbered too.
    pub fn renumber(&mut self, rebase: &Rebase) {
        rebase.apply(self.stamp.get_mut());
    }

    /// Raises it without telling the bounds of its type.
    #[cfg(test)]
    pub fn set_in_secret(&self, now: Stamp) {
        self.stamp.store(now, Relaxed);
    }
}

/// Bounds on one kind of stamp, for columns that are numbered from 0.
#[derive(Default)]
pub(crate) struct ColumnBounds {
    of_type: TypeBound,
    blocks: Vec<Arc<BoundBlock>>,
}

impl ColumnBounds {
    #[inline]
    pub fn of_type(&self) -> &TypeBound {
        &self.of_type
    }

    /// Follows `bound` from here on, as that of `column`. All earlier columns have joined.
    pub fn join(&mut self, column: usize, bound: &mut ColumnBound) {
        if column / BLOCK == self.blocks.len() {
            self.blocks.push(Arc::new(BoundBlock {
                of_type: self.of_type.clone(),
                latest: AtomicU32::default(),
                slots: Default::default(),
            }));
        }
        let (block, slot) = (&self.blocks[column / BLOCK], (column % BLOCK) as u8);
        block.raise(slot, bound.get());
        (bound.block, bound.slot) = (Some(Arc::clone(block)), slot);
    }

    /// Shows the items of `columns` whose bound is after `since`, in order.
    #[inline]
    pub fn for_each_newer<C>(&self, columns: &[C], since: Stamp, mut visit: impl FnMut(&C)) {
        if self.of_type.get() <= since {
            return;
        }
        for (block, columns) in self.blocks.iter().zip(columns.chunks(BLOCK)) {
            if block.latest.load(Relaxed) > since {
                // A mask spares a branch for each column, which could not be predicted.
                let add = |mask, slot: &AtomicU32| mask * 2 + u64::from(slot.load(Relaxed) > since);
                let newer = Bits(block.slots.iter().rev().fold(0, add));
                (newer.map_while(|slot| columns.get(slot))).for_each(&mut visit);
            }
        }
    }

    pub fn renumber(&mut self, rebase: &Rebase) {
        let of_blocks = (self.blocks.iter()).flat_map(|it| it.slots.iter().chain([&it.latest]));
        for bound in of_blocks.chain([&*self.of_type.0]) {
            let mut stamp = bound.load(Relaxed);
            rebase.apply(&mut stamp);
            bound.store(stamp, Relaxed);
        }
    }
}
