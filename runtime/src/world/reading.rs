//! Reads columns in bulk. A `&World` keeps their writers away, so the layers above need no `unsafe`.
#![expect(
    unsafe_code,
    reason = "turns a borrow of the world into borrows of columns"
)]

use std::{
    any::{Any, TypeId},
    marker::PhantomData,
    mem,
};

use super::{
    World, WorldCell,
    inspection::{Need, ReaderKind},
    joined::{Join, JoinedFeed},
};
use crate::{
    base::{
        entity::Entity,
        memory::prefetch,
        tick::{NEVER, Stamp, Tick},
    },
    component::{
        Component, Resource, TypeKey,
        change::{Bits, Signal, WORD},
        history::Lane,
    },
    storage::{Column, LogKey, Storage, Subscription, TypeColumns},
};

/// How many rows are found ahead of the one that is shown.
const LOOKAHEAD: usize = 16;

/// Reads the components of type `T`, and what only a `&mut World` can change.
///
/// Invariant: nobody writes a `T` while this is in use. Other types may be written meanwhile, so
/// no method reads their values or gives `world` away. A `T` that is a [`Join`] stands for each of
/// the types whose values that lists.
pub struct TypeReader<'w, T> {
    world: &'w World,
    of: PhantomData<fn(T) -> T>,
}

impl<T> Clone for TypeReader<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for TypeReader<'_, T> {}

impl<'w, T> TypeReader<'w, T> {
    #[inline]
    pub(crate) fn cell(self) -> WorldCell<'w> {
        self.world.cell()
    }

    pub(super) fn tick(self) -> Tick {
        self.world.tick()
    }

    pub(super) fn subscribe(self, key: LogKey) -> Subscription {
        self.world.storage.subscribe(key)
    }

    #[inline]
    pub(super) fn made_on_use<V: Any + Send + Sync>(self, make: impl Fn() -> V) -> &'w V {
        self.world.made_on_use(make)
    }

    #[inline]
    pub(super) fn borrowing_run(self) -> Tick {
        self.world.borrowing_run
    }

    /// Tells inspectors of a value that is derived from `types`. Its memory counts for the first.
    pub(super) fn note_derived(
        self,
        name: &'static str,
        types: &[TypeKey],
        bytes: fn(&World) -> usize,
    ) {
        let mut kind = ReaderKind::Index(bytes);
        for key in types {
            (self.world).note_reader(name, kind, |note| note(key.id, Need::Feed));
            kind = ReaderKind::Other;
        }
    }

    /// No value of the type `id` is newer than this.
    #[inline(always)]
    pub(super) fn latest_of(self, id: TypeId, is_sparse: bool) -> Stamp {
        self.world.storage.latest_change(id, is_sparse)
    }

    /// Like `for_each_column`, for the type `id`. A column gives values only to `unsafe` code.
    #[inline(always)]
    pub(super) fn for_each_column_of(
        self,
        id: TypeId,
        is_sparse: bool,
        since: Stamp,
        mut visit: impl FnMut(&'w Column, &'w [Entity]),
    ) {
        let storage = &self.world.storage;
        let mut offer = |column: &'w Column, entities| {
            if column.summary(Signal::Changed).latest() > since {
                visit(column, entities);
            }
        };
        if is_sparse {
            if let Some(set) = storage.sparse().find(id) {
                offer(set.column(), set.entities());
            }
        } else if let Some(columns) = storage.tables().with_column(id) {
            columns.for_each_candidate(Signal::Changed, since, |table, column| {
                let table = &storage.tables()[table];
                offer(&table.columns()[column], table.entities());
            });
        }
    }

    /// Appends the entities that have a value of `feed` stamped after `since`, unsorted and perhaps
    /// twice. It stops soon after `found` has more than `most`.
    pub(super) fn list_newer(
        self,
        feed: &JoinedFeed<T>,
        since: Stamp,
        most: usize,
        found: &mut Vec<Entity>,
    ) where
        T: Join,
    {
        for key in feed.values() {
            self.for_each_column_of(key.id, key.sparse, since, |column, entities| {
                if found.len() > most {
                    return;
                }
                let add = |word: usize, mask| {
                    if mask != 0 && found.len() <= most {
                        found.extend(Bits(mask).map(|bit| entities[word * WORD + bit]));
                    }
                };
                let summary = column.summary(Signal::Changed);
                // SAFETY: the column is of a value of the join, so by the invariant nobody writes it.
                unsafe {
                    (summary.reader()).for_each_newer(column.stamps(Signal::Changed), since, add)
                };
            });
        }
    }
}

impl<'w, T: Component> TypeReader<'w, T> {
    #[inline]
    pub(crate) fn get(self, entity: Entity) -> Option<&'w T> {
        self.world.get(entity)
    }

    /// Whether `entity` is alive and has a `C`. It reads no value.
    #[inline]
    pub(crate) fn has<C: Component>(self, entity: Entity) -> bool {
        let storage = &self.world.storage;
        let find = |at| storage.find(TypeId::of::<C>(), C::SPARSE, entity, at);
        storage.directory().locate(entity).and_then(find).is_some()
    }

    /// No `T` is newer than this.
    #[inline]
    pub(super) fn latest(self) -> Stamp {
        self.latest_of(TypeId::of::<T>(), T::SPARSE)
    }

    /// How many tables have a column of `T`.
    pub(super) fn tables(self) -> usize {
        let columns = self.world.storage.tables().with_column(TypeId::of::<T>());
        columns.map_or(0, TypeColumns::len)
    }

    /// Shows each column of `T` that was borrowed for writing after `since`, with the entities of its
    /// rows. For `NEVER`, that includes every column that has rows.
    #[inline]
    pub(super) fn for_each_column(self, since: Stamp, visit: impl FnMut(&'w Column, &'w [Entity])) {
        self.for_each_column_of(TypeId::of::<T>(), T::SPARSE, since, visit);
    }

    /// Shows each `T` that is stamped after `since`, unsorted and perhaps twice. In simulated time,
    /// it leaves out the rows that only a rewind has stamped.
    #[inline]
    pub(crate) fn for_each_newer<const SIMULATED: bool>(
        self,
        since: Stamp,
        mut visit: impl FnMut(Entity, &'w T),
    ) {
        assert!(TypeKey::of::<T>().tracked);
        self.for_each_column(since, |column, entities| {
            let mut show = |row: usize| {
                let entity = entities[row];
                if SIMULATED && self.world.storage.undo().last_rewind > since {
                    // SAFETY: `T` is tracked, the column has the row, and nobody writes it.
                    let stamps = unsafe { column.simulated_stamps(row, entity) };
                    if stamps[Signal::Changed as usize] <= since {
                        return;
                    }
                }
                // SAFETY: the column is of `T` and has the row, and nobody writes it.
                visit(entity, unsafe { &*column.first_value::<T>().add(row) });
            };
            let summary = column.summary(Signal::Changed);
            // The rows wait in a ring while their entities and values are loaded.
            let (mut waiting, mut found) = ([0; LOOKAHEAD], 0);
            let add = |word, mask| {
                for row in Bits(mask).map(|bit| word * WORD + bit) {
                    prefetch(entities.as_ptr().wrapping_add(row));
                    prefetch(column.first_value::<T>().wrapping_add(row));
                    let due = mem::replace(&mut waiting[found % LOOKAHEAD], row as u32) as usize;
                    if found >= LOOKAHEAD {
                        show(due);
                    }
                    found += 1;
                }
            };
            // SAFETY: by the invariant, nobody writes the column.
            unsafe {
                summary
                    .reader()
                    .for_each_newer(column.stamps(Signal::Changed), since, add)
            };
            for number in found.saturating_sub(LOOKAHEAD)..found {
                show(waiting[number % LOOKAHEAD] as usize);
            }
        });
    }
}

impl Storage {
    /// No value of the type `id` is newer than this.
    #[inline(always)]
    pub(super) fn latest_change(&self, id: TypeId, is_sparse: bool) -> Stamp {
        let latest = if is_sparse {
            (self.sparse().find(id)).map(|set| set.column().summary(Signal::Changed).latest())
        } else {
            let tables = self.tables();
            (tables.with_column(id)).map(|columns| columns.latest(tables.all(), Signal::Changed))
        };
        latest.unwrap_or(NEVER)
    }
}

impl World {
    #[inline]
    pub(crate) fn reader<T>(&self) -> TypeReader<'_, T> {
        TypeReader {
            world: self,
            of: PhantomData,
        }
    }

    /// When `R` was last written, as if there had been no rewind.
    #[inline]
    pub(crate) fn resource_stamp_in_simulated_time<R: Resource>(&self) -> Option<Stamp> {
        let resources = self.storage.resources();
        let stamp = resources.find::<R>().map(|column| {
            // SAFETY: resources are tracked, the column has its row, and `&self` keeps writers away.
            unsafe { column.simulated_stamps(0, Entity::PLACEHOLDER)[Signal::Changed as usize] }
        });
        // The caller may be inside the resource's `resource_scope`.
        stamp.max(resources.lent_stamp::<R>())
    }

    /// A table's values of type `T`, if it has that column.
    #[cfg(feature = "serde")]
    pub(crate) fn column_values<T: Component>(&self, table: u32) -> Option<&[T]> {
        let column = self.storage.tables()[table].column(TypeId::of::<T>())?;
        // SAFETY: the column was found by the type, its rows are live, and `&self` keeps writers away.
        Some(unsafe { std::slice::from_raw_parts(column.first_value(), column.len()) })
    }

    /// The entities that have a `T`, disabled ones too, a column at a time.
    #[cfg(feature = "checksum")]
    pub(crate) fn owners_of<T: Component>(&self) -> impl Iterator<Item = &[Entity]> {
        let (id, tables) = (TypeId::of::<T>(), self.storage.tables().all().iter());
        (tables.filter(move |table| table.column(id).is_some()))
            .map(|table| table.entities())
            .chain(self.storage.sparse().find(id).map(|set| set.entities()))
    }

    /// The stamps of a row of one of this world's tracked columns, as simulated time sees them.
    #[cfg(feature = "save")]
    pub(crate) fn simulated_stamps(
        &self,
        column: &Column,
        row: usize,
        owner: Entity,
    ) -> [Stamp; 2] {
        assert!(column.ty().key().tracked && row < column.len());
        // SAFETY: checked just now, and `&self` keeps writers away.
        unsafe { column.simulated_stamps(row, owner) }
    }

    pub(crate) fn history_lanes(&self) -> impl Iterator<Item = &Lane> {
        // SAFETY: `&self` keeps writers away.
        unsafe { self.storage.histories().lanes() }
    }

    /// Every column of components, each with the other columns of its table.
    #[cfg_attr(not(feature = "inspect"), allow(dead_code))]
    pub(crate) fn idle_columns(
        &self,
    ) -> impl Iterator<Item = (crate::storage::IdleColumn<'_>, &[Column])> {
        // SAFETY: `&self` keeps writers away.
        unsafe { self.storage.idle_columns() }
    }
}
