//! Tells with one test whether an edit has anything to do beside moving values.

use std::{
    any::TypeId,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{Parts, Visitor, events::Topic};
use crate::{base::type_map::bucket_of, component::Component};

/// There is a checkpoint, so every edit is logged.
pub(super) const RECORDING: u64 = 1;
/// The world has had a value with `reclaim`.
pub(super) const RECLAIMING: u64 = 2;
/// An inspector counts the moves between tables.
pub(super) const COUNTING_MOVES: u64 = 4;

/// The bits above these each stand for a share of all types.
const WORLD_FLAGS: u64 = RECORDING | RECLAIMING | COUNTING_MOVES;

/// The compiler works it out for a type that it knows. Types that share a bit only send each other's
/// edits down the slow path, where nothing is logged for them.
#[inline(always)]
pub(super) fn type_bit(id: TypeId) -> u64 {
    (WORLD_FLAGS + 1) << bucket_of(id, WORLD_FLAGS.count_zeros() as usize)
}

/// The bits of the types of `P`.
#[inline(always)]
pub(super) fn type_bits<P: Parts>() -> u64 {
    struct Union(u64);

    impl Visitor for Union {
        #[inline(always)]
        fn visit<T: Component>(&mut self) {
            self.0 |= type_bit(TypeId::of::<T>());
        }
    }

    let mut union = Union(0);
    P::visit(&mut union);
    union.0
}

#[derive(Clone, Copy)]
pub(super) enum EditKind {
    Spawn,
    Insert,
    /// Of components, or of a whole entity.
    Removal,
}

/// For each kind of edit: the flags of the world that concern it, and the bits of the types whose
/// events are read. They are atomic so that a reader can subscribe through a shared borrow. Edits
/// have `&mut`, and use plain loads.
#[derive(Default)]
pub(super) struct SlowPathFlags([AtomicU64; 3]);

impl SlowPathFlags {
    /// Whether an `edit` of the types with `bits` must take its slow path.
    #[inline(always)]
    pub fn apply_to(&mut self, edit: EditKind, bits: u64) -> bool {
        self.any(edit) && *self.0[edit as usize].get_mut() & (bits | WORLD_FLAGS) != 0
    }

    /// False if no `edit` of any type need take its slow path.
    #[inline(always)]
    pub fn any(&mut self, edit: EditKind) -> bool {
        *self.0[edit as usize].get_mut() != 0
    }

    #[inline]
    pub fn has(&mut self, flag: u64) -> bool {
        *self.0[EditKind::Removal as usize].get_mut() & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u64, on: bool) {
        let concerns = [RECORDING, RECORDING | COUNTING_MOVES, WORLD_FLAGS];
        for (bits, concerns) in self.0.iter_mut().map(AtomicU64::get_mut).zip(concerns) {
            *bits = if on {
                *bits | flag & concerns
            } else {
                *bits & !flag
            };
        }
    }

    pub fn add_reader(&self, type_bit: u64, topic: Topic) {
        let edits: &[EditKind] = match topic {
            Topic::Gains => &[EditKind::Insert],
            Topic::Inserts => &[EditKind::Spawn, EditKind::Insert],
            Topic::Losses => &[EditKind::Removal],
        };
        for &edit in edits {
            self.0[edit as usize].fetch_or(type_bit, Relaxed);
        }
    }
}
