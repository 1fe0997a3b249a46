//! Inserts that do more than overwrite: they add required values, leave present ones alone, or keep
//! the immutable ones that they replace for a rewind.
#![expect(unsafe_code, reason = "moves values into columns")]

use super::{
    Column, EditLog, Parts, RequiredValues, SparseSets, Step, Storage, Table,
    edits::move_row_evicting,
    parts::Sink,
    slow_path::EditKind,
    tables::Direction,
    writer::{OLD_ROW, Writer},
};
use crate::{
    base::{
        entity::{Entity, Location},
        tick::Stamp,
    },
    component::{Component, TypeInfo, change::Tracking, history::Keeps, is_transient},
};

/// What an insert does with a value that the entity has already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InsertMode {
    Replace,
    Keep,
}

/// One entity's value of one type.
struct Held<'a> {
    column: &'a mut Column,
    row: usize,
    owner: Entity,
    /// What the log says if the value is replaced.
    step: Step,
}

impl<'a> Held<'a> {
    /// The value of the entity in `row` of `table`. A column that has yet to get that row has none.
    #[inline]
    fn find(
        ty: &TypeInfo,
        table: &'a mut Table,
        row: usize,
        sparse: &'a mut SparseSets,
    ) -> Option<Self> {
        let owner = table.entities[row];
        let (row, column, step) = if ty.sparse {
            let set = sparse.index_of(ty.id)?;
            let step = Step::SparseReplaced(owner, set);
            (sparse[set].row_of(owner)?, sparse[set].column_mut(), step)
        } else {
            let index = table.column_of(ty.id)?;
            let step = Step::Replaced(owner, index as u32);
            (row, &mut table.columns[index], step)
        };
        (row < column.len()).then_some(Self {
            column,
            row,
            owner,
            step,
        })
    }

    /// Moves the value to `log`, and puts `value` in its place, as added `now`.
    fn supplant<T: Component>(&mut self, value: T, log: &mut EditLog, now: Stamp) {
        assert!(self.column.id() == TypeInfo::of::<T>().id);
        log.steps.push(self.step);
        log.keep_removed(self.column, self.row, self.owner);
        // SAFETY: the type is checked, and the old value has left room.
        unsafe { self.column.push(value, self.owner.index(), now) };
        self.column.swap_with_last(self.row);
    }

    /// Replaces an immutable value, and returns it unless a rewind needs it.
    #[inline]
    fn replace<T: Component>(
        mut self,
        value: T,
        log: Option<&mut EditLog>,
        now: Stamp,
    ) -> Option<T> {
        assert!(self.column.id() == TypeInfo::of::<T>().id);
        let log = log.filter(|_| !is_transient::<T>());
        let old = if let (Some(log), Keeps::Nothing) = (log, T::Tracking::KEEPS) {
            let added = self.column.added_stamp(self.row);
            self.supplant(value, log, now);
            self.column.restamp(self.row, [added, now]);
            None
        } else {
            // SAFETY: the type and the row are checked, and the column is borrowed exclusively.
            unsafe { self.column.replace(self.row, value, now) }
        };
        // SAFETY: an edit has the storage to itself.
        unsafe { self.column.note_own_change(self.row, self.owner, now) };
        old
    }
}

/// Sees to the parts that the entity has already, where the plain writer would not do.
struct CarefulWriter<'a> {
    writer: Writer<'a, OLD_ROW>,
    log: Option<&'a mut EditLog>,
    mode: InsertMode,
}

impl Sink for CarefulWriter<'_> {
    #[inline]
    unsafe fn put<T: Component>(&mut self, value: T) -> Option<T> {
        let (writer, ty) = (&mut self.writer, TypeInfo::of::<T>());
        if (T::IS_IMMUTABLE || self.mode == InsertMode::Keep)
            && let Some(held) = Held::find(ty, writer.table, writer.row, writer.sparse)
        {
            let unwanted = match self.mode {
                InsertMode::Keep => Some(value),
                InsertMode::Replace => held.replace(value, self.log.as_deref_mut(), writer.now),
            };
            if !T::SPARSE {
                writer.slots.next();
            }
            return writer.replaced(unwanted);
        }
        // SAFETY: the same contract, and each earlier part in a table has used one slot.
        unsafe { writer.put(value) }
    }
}

impl Storage {
    /// `insert`, in any mode and with the `required` values that the entity lacks.
    pub(crate) fn insert_carefully<P: Parts>(
        &mut self,
        entity: Entity,
        location: &mut Location,
        (parts, mut required): (P, Option<&mut RequiredValues>),
        mode: InsertMode,
        now: Stamp,
    ) {
        self.debug_assert_at(entity, *location);
        let route = match &mut required {
            Some(required) => {
                let route = self.route_with::<P>(location.table, required);
                required.fill_sets(self, entity, *location, now);
                route
            }
            None => self.route::<P>(location.table, Direction::Insert),
        };
        if required.is_some() && self.slow_path.any(EditKind::Insert)
            || self.edits_slowly::<P>(EditKind::Insert)
        {
            self.note_insert(route, entity, *location, mode);
        }
        let (edge, tables) = self.tables.edge(route);
        if edge.target != location.table {
            *location = move_row_evicting(&mut self.directory, tables, edge, *location, false);
        }
        let (table, row) = (&mut tables[location.table as usize], location.row as usize);
        if let Some(required) = required {
            required.fill_columns(table, &edge.slots, row, now);
        }
        let writer = Writer {
            slots: edge.slots.iter(),
            table,
            sparse: &mut self.sparse,
            histories: &mut self.histories,
            outbox: &mut self.outbox,
            entity,
            row,
            now,
        };
        let log = self.undo.current();
        // SAFETY: the slots start with those of `P`. The columns that lack the row have room for it.
        let unwanted = unsafe { parts.put(&mut CarefulWriter { writer, log, mode }) };
        if P::ANY_RECLAIMED {
            self.outbox.flush();
        }
        if P::ANY_IMMUTABLE {
            self.review_edits_after_removal();
        }
        drop(unwanted);
    }

    /// Readies the entity's `T` for a change in place that counts as a new value, added `now`. If there
    /// is a `clone`, it takes the place of the value, which a rewind brings back.
    ///
    /// # Panics
    /// If there is no such value, or a `clone` but no checkpoint.
    pub(crate) fn renew<T: Component>(&mut self, entity: Entity, clone: Option<T>, now: Stamp) {
        let at = self.directory.locate(entity).expect("it is alive");
        let table = &mut self.tables.all_mut()[at.table as usize];
        let held = Held::find(
            TypeInfo::of::<T>(),
            table,
            at.row as usize,
            &mut self.sparse,
        );
        let mut held = held.expect("it has the value");
        let Some(clone) = clone else {
            return held.column.restamp(held.row, [now; 2]);
        };
        held.supplant(clone, self.undo.current().expect("there is a log"), now);
        self.review_edits_after_removal();
    }

    /// Notes that an immutable value, if there is one, is about to be written in place.
    pub(crate) fn note_own_change(&mut self, ty: &TypeInfo, at: Location, now: Stamp) {
        let table = &mut self.tables.all_mut()[at.table as usize];
        if let Some(held) = Held::find(ty, table, at.row as usize, &mut self.sparse) {
            // SAFETY: `&mut self` keeps everyone else away.
            unsafe { held.column.note_own_change(held.row, held.owner, now) };
        }
    }
}
