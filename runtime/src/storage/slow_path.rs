//! Tells with one test whether an edit has anything to do beside moving values.

use std::{
    any::TypeId,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{EXISTENCE, Events, Parts, Storage, Visitor, events::Topic};
use crate::{
    base::{
        entity::{Entity, Location},
        type_map::bucket_of,
    },
    component::Component,
};

/// There is a checkpoint, so every edit is logged.
pub(super) const RECORDING: u64 = 1;
/// The world has had a value with `reclaim`.
pub(super) const RECLAIMING: u64 = 2;
/// An inspector counts the moves between tables.
pub(super) const COUNTING_MOVES: u64 = 4;

/// The world must see the next edit: it may have queued commands, ids to settle, or a handle whose
/// entity is gone.
const ALERT: u64 = 8;
/// The world has had a value with hooks, or observers of edits, which a despawn must look for.
pub(super) const REACTING: u64 = 16;

/// The flags that send the edits of every type along the storage's slow path.
const NOTING: u64 = RECORDING | RECLAIMING | COUNTING_MOVES;

/// The bits above these each stand for a share of all types.
const WORLD_FLAGS: u64 = NOTING | ALERT | REACTING;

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
pub(crate) enum EditKind {
    Spawn,
    Insert,
    /// Of components, or of a whole entity.
    Removal,
}

/// How an edit is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Path {
    Plain,
    /// The storage logs or announces it.
    Noted,
    /// Hooks, observers or commands may run.
    ThroughWorld,
}

/// For each kind of edit: the flags of the world that concern it, and the bits of the types whose
/// events are read or observed. They are atomic so that a reader can subscribe through a shared borrow. Edits
/// have `&mut`, and use plain loads.
#[derive(Default)]
pub(super) struct SlowPathFlags {
    by_edit: [AtomicU64; 3],
    /// The bits of the types that have observers.
    observed: u64,
}

impl SlowPathFlags {
    /// False if an `edit` of the types with `bits` need not take its slow path.
    #[inline(always)]
    pub fn apply_to(&mut self, edit: EditKind, bits: u64) -> bool {
        self.any(edit) && *self.by_edit[edit as usize].get_mut() & (bits | NOTING | ALERT) != 0
    }

    /// Whether every `edit` is logged or counted.
    #[inline(always)]
    fn note_every(&mut self, edit: EditKind) -> bool {
        *self.by_edit[edit as usize].get_mut() & NOTING != 0
    }

    pub fn raise_alert(&self) {
        for bits in self
            .by_edit
            .iter()
            .filter(|bits| bits.load(Relaxed) & ALERT == 0)
        {
            bits.fetch_or(ALERT, Relaxed);
        }
    }

    /// False if no `edit` of any type need take its slow path.
    #[inline(always)]
    pub fn any(&mut self, edit: EditKind) -> bool {
        *self.by_edit[edit as usize].get_mut() != 0
    }

    #[inline]
    pub fn has(&mut self, flag: u64) -> bool {
        *self.by_edit[EditKind::Removal as usize].get_mut() & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u64, on: bool) {
        let concerns = [
            RECORDING | ALERT,
            RECORDING | ALERT | COUNTING_MOVES,
            WORLD_FLAGS,
        ];
        for (bits, concerns) in self
            .by_edit
            .iter_mut()
            .map(AtomicU64::get_mut)
            .zip(concerns)
        {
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
            Topic::Spawns => &[EditKind::Spawn],
        };
        for &edit in edits {
            self.by_edit[edit as usize].fetch_or(type_bit, Relaxed);
        }
    }
}

impl Storage {
    #[inline(always)]
    pub(crate) fn is_alert(&mut self) -> bool {
        self.slow_path.has(ALERT)
    }

    #[inline]
    pub(crate) fn set_alert(&mut self, on: bool) {
        self.slow_path.set(ALERT, on);
    }

    /// Sends the edits of `ty`, or of every type, through the world from now on.
    pub(crate) fn observe(&mut self, ty: Option<TypeId>) {
        let (flags, bits) = (&mut self.slow_path, ty.map_or(!WORLD_FLAGS, type_bit));
        flags.observed |= bits;
        (flags.by_edit.iter_mut()).for_each(|edit| *edit.get_mut() |= bits);
        flags.set(REACTING, true);
    }

    /// The one test of the fast path. False if an `edit` of `P` only has to move values.
    #[inline(always)]
    pub(crate) fn may_be_slow<P: Parts>(&mut self, edit: EditKind) -> bool {
        let mut bits = type_bits::<P>();
        if edit == EditKind::Spawn {
            bits |= type_bit(EXISTENCE);
        }
        self.slow_path.apply_to(edit, bits)
    }

    /// Whether an edit of `P` must go through the world, even if `P` has no hooks.
    #[inline(always)]
    pub(crate) fn needs_world<P: Parts>(&mut self) -> bool {
        self.is_alert() || self.slow_path.observed & type_bits::<P>() != 0
    }

    /// The path of an `edit` of `P`, which has no hooks.
    #[inline(always)]
    pub(crate) fn path_of<P: Parts>(&mut self, edit: EditKind) -> Path {
        if !self.may_be_slow::<P>(edit) {
            return Path::Plain;
        }
        std::hint::cold_path();
        if self.needs_world::<P>() {
            Path::ThroughWorld
        } else if self.slow_path.note_every(edit) || self.is_read::<P>(edit) {
            Path::Noted
        } else {
            Path::Plain
        }
    }

    /// Whether an `edit` of `P` must take the storage's slow path.
    #[inline(always)]
    pub(super) fn edits_slowly<P: Parts>(&mut self, edit: EditKind) -> bool {
        self.may_be_slow::<P>(edit) && {
            std::hint::cold_path();
            self.slow_path.note_every(edit) || self.is_read::<P>(edit)
        }
    }

    /// Whether a reader of one of the types of `P` itself must hear of an `edit`.
    #[cold]
    #[inline(never)]
    fn is_read<P: Parts>(&self, edit: EditKind) -> bool {
        struct AnyRead<'a>(&'a Events, bool);

        impl Visitor for AnyRead<'_> {
            #[inline(always)]
            fn visit<T: Component>(&mut self) {
                self.1 = self.1 || self.0.is_read(TypeId::of::<T>());
            }
        }

        let is_read = edit == EditKind::Spawn && self.events.is_read(EXISTENCE);
        let mut any = AnyRead(&self.events, is_read);
        P::visit(&mut any);
        any.1
    }

    #[inline(always)]
    pub(crate) fn despawns_are_plain(&mut self) -> bool {
        !self.slow_path.any(EditKind::Removal)
    }

    /// False if `despawn_needs_world` is false for every entity.
    #[inline(always)]
    pub(crate) fn any_despawn_needs_world(&mut self) -> bool {
        self.slow_path.has(ALERT | REACTING)
    }

    /// Whether hooks, observers or commands may run in a despawn of the entity at `location`.
    #[inline]
    pub(crate) fn despawn_needs_world(&mut self, location: Location) -> bool {
        self.despawn_needs_world_beyond(location, 0)
    }

    /// Whether the hooks of one type in its table are all that may run in a despawn of `entity`.
    #[inline]
    pub(crate) fn despawn_needs_only_one_type(&mut self, entity: Entity) -> bool {
        (self.directory.locate(entity)).is_some_and(|at| !self.despawn_needs_world_beyond(at, 1))
    }

    fn despawn_needs_world_beyond(&mut self, location: Location, hooked_types: usize) -> bool {
        let (is_alert, observed) = (self.is_alert(), self.slow_path.observed);
        let table = &self.tables[location.table];
        let hooked = table.hooked.as_ref().map_or(0, |types| types.len());
        if is_alert || hooked > hooked_types || table.type_bits & observed != 0 {
            return true;
        }
        let mut needs = false;
        table.presences.for_each_set(location.row as usize, |set| {
            let set = &self.sparse[set];
            needs |= set.type_bit & observed != 0 || set.column().ty().info().hooks.any();
        });
        needs
    }

    /// Whether a despawn of the entity at `location` must take its slow path.
    #[inline]
    pub(super) fn despawns_slowly(&mut self, location: Location) -> bool {
        let flags = &mut self.slow_path;
        if !flags.any(EditKind::Removal) {
            return false;
        } else if flags.note_every(EditKind::Removal) {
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
