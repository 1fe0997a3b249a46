//! Required components. Their values are made before an edit, and their columns are in its edge, so
//! the entity moves once.
#![expect(unsafe_code, reason = "moves values into columns")]

use std::any::TypeId;

use super::{
    Column, ColumnType, One, Parts, Storage, Table, Visitor,
    parts::assert_distinct_types,
    slow_path::EditKind,
    tables::{BARE, Direction},
};
use crate::{
    base::{
        entity::{Entity, Location},
        tick::Stamp,
    },
    component::{
        Component, TypeInfo,
        required::{Requirement, Resolver},
    },
};

impl<R: Requirement> Visitor for Resolver<R> {
    fn visit<T: Component>(&mut self) {
        self.add_member::<T>();
    }
}

/// Room for one value, and perhaps its constructor.
pub(super) trait Slot: Send + Sync {
    fn make(&mut self);

    /// Appends the value to a column of its type that has room.
    fn push_onto(&mut self, column: &mut Column, owner: Entity, now: Stamp);

    /// Inserts the value, which is sparse.
    fn insert(&mut self, storage: &mut Storage, entity: Entity, at: Location, now: Stamp);
}

impl<T: Component> Slot for (Option<fn() -> T>, Option<T>) {
    fn make(&mut self) {
        self.1 = self.0.map(|make| make());
    }

    fn push_onto(&mut self, column: &mut Column, owner: Entity, now: Stamp) {
        assert!(column.id() == TypeId::of::<T>() && column.has_room());
        // SAFETY: checked just now.
        unsafe { column.push(self.1.take().expect("it was made"), owner.index(), now) }
    }

    fn insert(&mut self, storage: &mut Storage, entity: Entity, mut at: Location, now: Stamp) {
        // The test keeps the code of an insert out of the build for every other type.
        if const { T::SPARSE } {
            let value = self.1.take().expect("it was made");
            storage.insert(entity, &mut at, One(value), now);
        }
    }
}

pub(super) struct Required {
    pub ty: ColumnType,
    pub slot: Box<dyn Slot>,
    /// Whether the slot has a value.
    is_made: bool,
}

impl Requirement for Required {
    fn new<T: Component>(make: fn() -> T) -> Self {
        Self {
            ty: ColumnType::of::<T>(),
            slot: Box::new((Some(make), None::<T>)),
            is_made: false,
        }
    }
}

/// All that one kind of bundle requires, with the values for one edit.
pub(crate) struct RequiredValues {
    /// The type of the bundle's parts. None of those is in `all`.
    parts: TypeId,
    parts_in_tables: usize,
    all: Vec<Required>,
    /// The order of new columns.
    order: Vec<TypeId>,
}

impl RequiredValues {
    /// # Panics
    /// If the requirements have a cycle, or `P` has a type twice.
    #[cold]
    pub fn of<P: Parts>() -> Self {
        assert_distinct_types::<P>();
        let (mut resolver, mut types) = (Resolver::new(), Vec::new());
        P::visit(&mut resolver);
        P::list_types(&mut types);
        let (all, order) = resolver.finish();
        Self {
            parts: TypeId::of::<P>(),
            parts_in_tables: types.iter().filter(|ty| !ty.key().sparse).count(),
            all,
            order,
        }
    }

    pub fn types(&self) -> impl Iterator<Item = &'static TypeInfo> {
        self.all.iter().map(|required| required.ty.info())
    }

    /// Runs the constructor of each type that `is_missing`.
    #[inline]
    pub fn make(&mut self, is_missing: impl Fn(&TypeInfo) -> bool) {
        for required in self.all.iter_mut().filter(|it| is_missing(it.ty.info())) {
            required.slot.make();
            required.is_made = true;
        }
    }

    /// The types whose values wait to be stored.
    #[inline]
    pub fn made(&self) -> impl Iterator<Item = &'static TypeInfo> {
        (self.all.iter().filter(|it| it.is_made)).map(|it| it.ty.info())
    }

    #[inline]
    fn take_made(&mut self, sparse: bool) -> impl Iterator<Item = &mut dyn Slot> {
        let made = (self.all.iter_mut()).filter(move |it| it.ty.key().sparse == sparse);
        made.filter_map(|it| std::mem::take(&mut it.is_made).then_some(&mut *it.slot as _))
    }

    /// Fills the columns that the bundle's own parts leave. `slots` are those of `route_with`'s edge.
    pub(super) fn fill_columns(
        &mut self,
        table: &mut Table,
        slots: &[u32],
        row: usize,
        now: Stamp,
    ) {
        let (slots, owner) = (&slots[self.parts_in_tables..], table.entities[row]);
        for (value, &slot) in self.take_made(false).zip(slots) {
            value.push_onto(&mut table.columns[slot as usize], owner, now);
        }
    }

    pub(super) fn fill_sets(
        &mut self,
        storage: &mut Storage,
        entity: Entity,
        at: Location,
        now: Stamp,
    ) {
        (self.take_made(true)).for_each(|value| value.insert(storage, entity, at, now));
    }
}

impl Storage {
    /// The edge from `source` that inserts `P`, and then the required types that `source` has no
    /// column for.
    ///
    /// # Panics
    /// Unless `required` is of `P`, and has made exactly those values. Nothing has changed then.
    pub(super) fn route_with<P: Parts>(&mut self, source: u32, required: &RequiredValues) -> u32 {
        assert!(required.parts == TypeId::of::<P>());
        self.note_types::<P>();
        let key = TypeId::of::<(RequiredValues, P)>();
        let route = (self.tables.known_route(source, Direction::Insert, key))
            .unwrap_or_else(|| self.add_route_with(source, key, P::list_types, required));
        let expected = &self.tables.edge(route).0.in_tables[required.parts_in_tables..];
        let made = required.made().filter(|ty| !ty.sparse).map(|ty| &ty.id);
        assert!(made.eq(expected), "the entity changed during an insert");
        route
    }

    #[cold]
    fn add_route_with(
        &mut self,
        source: u32,
        key: TypeId,
        list_types: fn(&mut Vec<ColumnType>),
        required: &RequiredValues,
    ) -> u32 {
        required.all.iter().for_each(|it| self.note_type(&it.ty));
        let table = &self.tables[source];
        let is_new = |ty: &ColumnType| !ty.key().sparse && table.column(ty.key().id).is_none();
        let mut types = Vec::new();
        list_types(&mut types);
        types.extend(required.all.iter().map(|it| it.ty).filter(is_new));

        // The target is made here, as the order of its columns is not that of the edge's slots.
        let in_order = (required.order.iter())
            .filter_map(|&id| types.iter().find(|ty| ty.key().id == id).copied());
        let old = table.columns().iter().map(|column| *column.ty());
        let columns = old.chain(in_order.filter(is_new)).collect();
        self.tables.table_for(columns, &mut self.histories);
        self.add_edge(source, Direction::Insert, key, &types)
    }

    /// `spawn`, with a value of every required type.
    pub(crate) fn spawn_with<P: Parts>(
        &mut self,
        reserved: Option<Entity>,
        parts: P,
        required: &mut RequiredValues,
        now: Stamp,
    ) -> (Entity, Location) {
        let route = self.route_with::<P>(BARE, required);
        // SAFETY: the edge starts with the parts of `P`, and `fill_columns` has a value for each other
        // column, as `route_with` checked.
        let (entity, location) = unsafe { self.spawn_along(route, reserved, parts, now) };
        let ((edge, tables), row) = (self.tables.edge(route), location.row as usize);
        required.fill_columns(&mut tables[edge.target as usize], &edge.slots, row, now);
        if self.slow_path.any(EditKind::Spawn) {
            self.note_spawns(route, row);
        }
        required.fill_sets(self, entity, location, now);
        (entity, location)
    }
}
