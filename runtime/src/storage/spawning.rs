//! Makes entities, one at a time or in batches.
#![expect(unsafe_code, reason = "moves values into columns")]

use super::{
    EXISTENCE, Parts, Step, Storage, Table,
    slow_path::EditKind,
    tables::{BARE, Direction},
    writer::{NEW_ROW, Writer},
};
use crate::base::{
    entity::{Directory, Entity, Location},
    tick::Stamp,
};

/// Values that were written past the end of a table. They become entities however the batch ends.
struct Unfinished<'a> {
    storage: &'a mut Storage,
    route: u32,
    /// Invariant: each column of the edge's target has so many.
    rows: usize,
    now: Stamp,
}

impl Drop for Unfinished<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the invariant.
        unsafe { self.storage.adopt_rows(self.route, self.rows, self.now) }
    }
}

impl Storage {
    /// Spawns under a new id, or under `reserved`, which the directory must hold in reserve.
    #[inline]
    pub(crate) fn spawn<P: Parts>(
        &mut self,
        reserved: Option<Entity>,
        parts: P,
        now: Stamp,
    ) -> (Entity, Location) {
        let route = self.spawn_route::<P>();
        // SAFETY: the edge is for `P`.
        let (entity, location) = unsafe { self.spawn_along(route, reserved, parts, now) };
        if self.edits_slowly::<P>(EditKind::Spawn) {
            self.note_spawns(route, location.row as usize);
        }
        (entity, location)
    }

    /// `spawn`, unless that `may_be_slow`.
    #[inline]
    pub(crate) fn spawn_plainly<P: Parts>(
        &mut self,
        reserved: Option<Entity>,
        parts: P,
        now: Stamp,
    ) -> (Entity, Location) {
        let route = self.spawn_route::<P>();
        // SAFETY: the edge is for `P`.
        unsafe { self.spawn_along(route, reserved, parts, now) }
    }

    #[inline(always)]
    fn spawn_route<P: Parts>(&mut self) -> u32 {
        self.note_types::<P>();
        (self.tables).spawn_route::<P>(&mut self.sparse, &mut self.histories)
    }

    /// # Safety
    /// The edge `route` is from `BARE`, and its first slots are for `P`. The caller fills the columns of
    /// any others.
    #[inline(always)]
    pub(super) unsafe fn spawn_along<P: Parts>(
        &mut self,
        route: u32,
        reserved: Option<Entity>,
        parts: P,
        now: Stamp,
    ) -> (Entity, Location) {
        assert!(reserved.is_none_or(|entity| self.directory.is_reserved(entity)));
        let (edge, tables) = self.tables.edge(route);
        // SAFETY: an edge leads to a table, as `Tables::truncate` removes the edges with the tables.
        let table = unsafe { tables.get_unchecked_mut(edge.target as usize) };
        let (entity, location) = add_row(&mut self.directory, reserved, table, edge.target);
        let (sparse, outbox, row) = (&mut self.sparse, &mut self.outbox, location.row as usize);
        let mut writer = Writer::<NEW_ROW> {
            slots: edge.slots.iter(),
            table,
            sparse,
            histories: &mut self.histories,
            outbox,
            entity,
            row,
            now,
        };
        // SAFETY: the edge is for `P`, and `add_row` made room.
        unsafe { parts.put(&mut writer) };
        (entity, location)
    }

    /// Returns the ids of the new entities. If `batch` panics, those before stay spawned.
    #[inline]
    pub(crate) fn spawn_batch<P: Parts>(
        &mut self,
        batch: impl Iterator<Item = P>,
        now: Stamp,
    ) -> &[Entity] {
        let (expected, mut batch) = (batch.size_hint().0.max(1), batch.fuse());
        // The first item makes the table, as on the slow path. Tables decide the order of iteration, and
        // an observer that was rewound away can still decide the path.
        let Some(head) = batch.next() else {
            return &[];
        };
        self.directory.reserve(expected);
        let route = self.route::<P>(BARE, Direction::Insert);
        let (edge, tables) = self.tables.edge(route);
        let (target, table) = (edge.target, &mut tables[edge.target as usize]);
        table.reserve_batch(expected);
        let first = table.len();
        if P::ANY_SPARSE {
            self.spawn(None, head, now);
        } else {
            let mut columns = edge.slots.iter().map(|&slot| &table.columns[slot as usize]);
            let arrays =
                P::arrays(&mut || columns.next().expect("each part has one").value_at(first));
            // SAFETY: the edge is for `P`, whose parts fill all the columns, and `expected` is at least 1.
            unsafe { head.write(arrays, 0) };
            let mut unfinished = Unfinished {
                storage: self,
                route,
                rows: 1,
                now,
            };
            while unfinished.rows < expected
                && let Some(parts) = batch.next()
            {
                // SAFETY: as for `head`, and there is room for `expected` rows.
                unsafe { parts.write(arrays, unfinished.rows) };
                unfinished.rows += 1;
            }
        }
        for parts in batch {
            self.spawn(None, parts, now);
        }
        &self.tables[target].entities[first..]
    }

    /// Makes entities of the `count` values past the end of each column of the edge's target.
    ///
    /// # Safety
    /// The values are there, and the table and the directory have room for them.
    #[inline(never)]
    unsafe fn adopt_rows(&mut self, route: u32, count: usize, now: Stamp) {
        let (edge, tables) = self.tables.edge(route);
        let Table {
            entities, columns, ..
        } = &mut tables[edge.target as usize];
        let first = entities.len();
        self.directory.allocate_rows(edge.target, entities, count);
        let spawned = &entities[first..];
        for column in columns {
            // SAFETY: the caller guarantees that the values are past the column's end.
            unsafe { column.adopt(spawned, now) };
        }
        self.note_spawns(route, first);
    }

    /// Logs and announces the entities from row `first` on, which were spawned along the edge `route`.
    #[inline(never)]
    pub(super) fn note_spawns(&mut self, route: u32, first: usize) {
        let (edge, tables) = self.tables.edge(route);
        let spawned = &tables[edge.target as usize].entities[first..];
        if let Some(log) = self.undo.current() {
            log.steps.extend(spawned.iter().copied().map(Step::Spawned));
        }
        for ty in edge.types(&self.sparse).chain([EXISTENCE]) {
            self.events.announce_spawns(ty, spawned);
        }
    }
}

/// Makes an entity at the end of `table`, whose columns get room for it.
#[inline(always)]
pub(super) fn add_row(
    directory: &mut Directory,
    known: Option<Entity>,
    table: &mut Table,
    id: u32,
) -> (Entity, Location) {
    table.reserve(1);
    let location = Location {
        table: id,
        row: table.len() as u32,
    };
    let entity = match known {
        Some(entity) => {
            directory.claim(entity, location);
            entity
        }
        None => directory.allocate(location),
    };
    // SAFETY: room was reserved above.
    unsafe { table.push_entity(entity) };
    (entity, location)
}
