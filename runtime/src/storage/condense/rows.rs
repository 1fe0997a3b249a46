//! Works out where a reversal would put each entity, without moving any.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::{
    base::entity::{Entity, Location},
    storage::{Step, Storage},
};

pub(super) type Map<K, V> = HashMap<K, V, FixedState>;

/// The rows of a storage after some steps were reversed. It holds only what differs from the present.
pub(super) struct Rows<'a> {
    storage: &'a Storage,
    places: Map<Entity, Option<Location>>,
    occupants: Map<Location, Entity>,
    lengths: Map<u32, u32>,
    /// The keys of `places`, in an order that is the same in every build.
    pub touched: Vec<Entity>,
}

impl<'a> Rows<'a> {
    pub fn new(storage: &'a Storage) -> Self {
        let (places, occupants, lengths, touched) = Default::default();
        Self {
            storage,
            places,
            occupants,
            lengths,
            touched,
        }
    }

    pub fn locate(&self, entity: Entity) -> Option<Location> {
        (self.places.get(&entity).copied()).unwrap_or_else(|| self.storage.directory.locate(entity))
    }

    fn length(&mut self, table: u32) -> &mut u32 {
        (self.lengths.entry(table)).or_insert_with(|| self.storage.tables[table].len() as u32)
    }

    /// The row nearest to `wanted` that an entity can be put in.
    pub fn nearest(&mut self, wanted: Location) -> Location {
        let row = wanted.row.min(*self.length(wanted.table));
        Location { row, ..wanted }
    }

    pub fn reverse(&mut self, step: Step) {
        match step {
            Step::Spawned(entity) => self.take_out(entity),
            Step::Despawned(entity, was) => self.put_in(entity, was),
            Step::Moved(entity, was) => {
                self.take_out(entity);
                self.put_in(entity, was);
            }
            Step::Displaced(entity, row) => self.swap(entity, row),
            Step::Exchanged(..)
            | Step::Replaced(..)
            | Step::SparseReplaced(..)
            | Step::SparseAdded(..)
            | Step::SparseRemoved(..)
            | Step::ResourceAdded(_)
            | Step::ResourceRemoved(_) => {}
        }
    }

    fn place(&mut self, entity: Entity, at: Option<Location>) {
        if self.places.insert(entity, at).is_none() {
            self.touched.push(entity);
        }
        self.occupants.extend(at.map(|at| (at, entity)));
    }

    /// Moves whoever is in `row` of the table of `to` there.
    fn fill(&mut self, to: Location, row: u32) {
        if row != to.row {
            let occupant = self.occupants.get(&Location { row, ..to }).copied();
            let present = || self.storage.tables[to.table].entities()[row as usize];
            self.place(occupant.unwrap_or_else(present), Some(to));
        }
    }

    fn take_out(&mut self, entity: Entity) {
        let hole = self.locate(entity).expect("later steps have been undone");
        *self.length(hole.table) -= 1;
        let last = *self.length(hole.table);
        self.fill(hole, last);
        self.place(entity, None);
    }

    fn put_in(&mut self, entity: Entity, at: Location) {
        let row = *self.length(at.table);
        *self.length(at.table) += 1;
        self.fill(Location { row, ..at }, at.row);
        self.place(entity, Some(at));
    }

    fn swap(&mut self, entity: Entity, row: u32) {
        let at = self.locate(entity).expect("later steps have been undone");
        self.fill(at, row);
        self.place(entity, Some(Location { row, ..at }));
    }
}
