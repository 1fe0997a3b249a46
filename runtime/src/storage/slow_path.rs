//! Tells with one test whether an edit has anything to do beside moving values.

use std::{
    any::TypeId,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{EXISTENCE, Events, Parts, Storage, Visitor, events::Topic};
use crate::{
    base::{entity::Location, type_map::bucket_of},
    component::Component,
};

/// There is a checkpoint, so every edit is logged.
pub(super) const RECORDING: u64 = 1;
/// The world has had a value with `reclaim`.
pub(super) const RECLAIMING: u64 = 2;
/// An inspector counts the moves between tables.
pub(super) const COUNTING_MOVES: u64 = 4;

/// The bits above these each stand for a share of all types.
const WORLD_FLAGS: u64 = RECORDING | RECLAIMING | COUNTING_MOVES;

/// The compiler works it out for a type that it knows. Types share bits, so a set bit is only a reason
/// to look the type up among those that are read.
#[inline(always)]
pub(super) fn type_bit(id: TypeId) -> u64 {
    (WORLD_FLAGS + 1) << bucket_of(id, WORLD_FLAGS.count_zeros() as usize)
}

/// The bits of the types of `P`.
#[inline(always)]
fn type_bits<P: Parts>() -> u64 {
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

#[derive(Clone, Copy, PartialEq, Eq)]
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
    /// False if an `edit` of the types with `bits` need not take its slow path.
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

impl Storage {
    /// Whether an `edit` of `P` must take its slow path.
    #[inline(always)]
    pub(super) fn edits_slowly<P: Parts>(&mut self, edit: EditKind) -> bool {
        let mut bits = type_bits::<P>();
        if edit == EditKind::Spawn {
            bits |= type_bit(EXISTENCE);
        }
        self.slow_path.apply_to(edit, bits) && self.is_heeded::<P>(edit)
    }

    /// Whether the world, or a reader of one of the types of `P` itself, must hear of an `edit`.
    #[cold]
    #[inline(never)]
    fn is_heeded<P: Parts>(&mut self, edit: EditKind) -> bool {
        struct AnyRead<'a>(&'a Events, bool);

        impl Visitor for AnyRead<'_> {
            #[inline(always)]
            fn visit<T: Component>(&mut self) {
                self.1 = self.1 || self.0.is_read(TypeId::of::<T>());
            }
        }

        let is_heeded = self.slow_path.apply_to(edit, 0)
            || edit == EditKind::Spawn && self.events.is_read(EXISTENCE);
        let mut any = AnyRead(&self.events, is_heeded);
        P::visit(&mut any);
        any.1
    }

    /// Whether a despawn of the entity at `location` must take its slow path.
    #[inline]
    pub(super) fn despawns_slowly(&mut self, location: Location) -> bool {
        let flags = &mut self.slow_path;
        if !flags.any(EditKind::Removal) {
            return false;
        } else if flags.apply_to(EditKind::Removal, 0) {
            return true;
        }
        let (table, events) = (&self.tables[location.table], &self.events);
        let mut is_read = flags.apply_to(EditKind::Removal, table.type_bits)
            && (table.columns().iter().map(|it| it.id()).chain([EXISTENCE]))
                .any(|ty| events.is_read(ty));
        table.presences.for_each_set(location.row as usize, |set| {
            let set = &self.sparse[set];
            is_read |= flags.apply_to(EditKind::Removal, set.type_bit)
                && events.is_read(set.column().id());
        });
        is_read
    }
}
