//! All tables, and the cached ways from one to another.

use std::{any::TypeId, collections::HashMap, ops::Index};

use super::{Column, ColumnType, Parts, SparseSets, Table, parts::assert_distinct_types};
use crate::{base::type_map::TypeMap, component::history::TypeHistories};

/// Stands for a column that a table does not have.
pub(crate) const ABSENT: u32 = u32::MAX;

/// The table of entities that have no table component.
pub(super) const BARE: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Insert,
    Remove,
}

/// What inserting or removing one kind of bundle does to an entity of one table.
pub(super) struct Edge {
    pub target: u32,
    /// For each column of the source, its index in the target, or `ABSENT`.
    pub moves: Box<[u32]>,
    /// For each part of the bundle that is in tables, where its value is: a column of the target for
    /// an insert, or a column of the source (or `ABSENT`) for a removal.
    pub slots: Box<[u32]>,
    /// The sets of the other parts.
    pub sparse: Box<[u32]>,
    /// The types of the parts that are in tables.
    pub in_tables: Box<[TypeId]>,
}

impl Edge {
    /// The types of all parts.
    pub fn types(&self, sets: &SparseSets) -> impl Iterator<Item = TypeId> {
        let sparse = self.sparse.iter().map(|&set| sets[set].column().id());
        self.in_tables.iter().copied().chain(sparse)
    }

    /// The columns of `source` that the target lacks.
    #[inline]
    pub fn left_behind<'t>(&self, source: &'t mut Table) -> impl Iterator<Item = &'t mut Column> {
        source
            .columns
            .iter_mut()
            .zip(&self.moves)
            .filter(|(_, index)| **index == ABSENT)
            .map(|(column, _)| column)
    }
}

/// Tables are in the order of their first use, which is the order of iteration.
pub(crate) struct Tables {
    tables: Vec<Table>,
    by_types: HashMap<Box<[TypeId]>, u32>,
    /// For each type, its tables in order, each with the index of its column there.
    columns_by_type: TypeMap<Vec<(u32, u32)>>,
    edges: Vec<Edge>,
    /// For each table and direction, the indexes in `edges` by the type of the parts.
    routes: Vec<[TypeMap<u32>; 2]>,
    /// Rises whenever a table is made or removed.
    version: u64,
    /// The version at which tables were last removed.
    truncated_at: u64,
    /// Above the editions of all tables that were removed, whose numbers are used again.
    first_edition: u64,
}

impl Default for Tables {
    fn default() -> Self {
        let mut tables = Self {
            tables: Vec::new(),
            by_types: HashMap::new(),
            columns_by_type: TypeMap::default(),
            edges: Vec::new(),
            routes: Vec::new(),
            version: 0,
            truncated_at: 0,
            first_edition: 0,
        };
        tables.table_for(Vec::new(), &mut TypeHistories::default());
        tables
    }
}

impl Index<u32> for Tables {
    type Output = Table;

    #[inline]
    fn index(&self, table: u32) -> &Table {
        &self.tables[table as usize]
    }
}

impl Tables {
    #[inline]
    pub fn all(&self) -> &[Table] {
        &self.tables
    }

    #[inline]
    pub(super) fn all_mut(&mut self) -> &mut [Table] {
        &mut self.tables
    }

    /// The tables that have a column of type `id`, each with that column.
    #[inline]
    pub fn with_column(&self, id: TypeId) -> impl Iterator<Item = (&Table, &Column)> {
        let columns_by_type = self.columns_by_type.get(&id).map_or(&[][..], Vec::as_slice);
        columns_by_type
            .iter()
            .map(|&(table, column)| (&self[table], &self[table].columns[column as usize]))
    }

    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Whether the tables that there were at `version` are all still there.
    pub fn extends(&self, version: u64) -> bool {
        self.truncated_at <= version
    }

    /// Removes the tables from `count` on, which are empty, so that their next use orders them.
    pub(super) fn truncate(&mut self, count: usize) {
        if count < self.tables.len() {
            assert!(self.tables[count..].iter().all(|table| table.len() == 0));
            for removed in self.tables.drain(count..) {
                self.first_edition = self.first_edition.max(removed.edition + 1);
            }
            self.by_types.retain(|_, table| (*table as usize) < count);
            for columns_by_type in self.columns_by_type.values_mut() {
                columns_by_type.truncate(
                    columns_by_type.partition_point(|&(table, _)| (table as usize) < count),
                );
            }
            self.edges.clear();
            self.routes = vec![Default::default(); count];
            self.version += 1;
            self.truncated_at = self.version;
        }
    }

    /// The number of the edge for `P` from `source`.
    ///
    /// # Panics
    /// If `P` has a type twice. Nothing has changed then.
    #[inline]
    pub(super) fn route<P: Parts>(
        &mut self,
        source: u32,
        direction: Direction,
        sparse: &mut SparseSets,
        histories: &mut TypeHistories,
    ) -> u32 {
        let parts = TypeId::of::<P>();
        match self.routes[source as usize][direction as usize].get(&parts) {
            Some(&edge) => edge,
            None => {
                assert_distinct_types::<P>();
                self.add_edge(source, direction, parts, P::list_types, sparse, histories)
            }
        }
    }

    /// An edge, beside the tables to use it on.
    #[inline]
    pub(super) fn edge(&mut self, edge: u32) -> (&Edge, &mut [Table]) {
        (&self.edges[edge as usize], &mut self.tables)
    }

    #[cold]
    fn add_edge(
        &mut self,
        source: u32,
        direction: Direction,
        parts: TypeId,
        list_types: fn(&mut Vec<ColumnType>),
        sparse: &mut SparseSets,
        histories: &mut TypeHistories,
    ) -> u32 {
        let mut types = Vec::new();
        list_types(&mut types);
        let in_bundle = |ty: &ColumnType| types.iter().any(|part| part.key().id == ty.key().id);
        let mut wanted: Vec<_> = self[source]
            .columns()
            .iter()
            .map(|column| *column.ty())
            .filter(|ty| !in_bundle(ty))
            .collect();
        if direction == Direction::Insert {
            wanted.extend(types.iter().filter(|ty| !ty.key().sparse));
        }
        // New columns go last, so that the order of drops does not depend on the build.
        let target = self.table_for(wanted, histories);

        let index = |table: u32, id| {
            self[table]
                .column_of(id)
                .map_or(ABSENT, |column| column as u32)
        };
        let holder = if direction == Direction::Insert {
            target
        } else {
            source
        };
        let (in_sets, in_tables): (Vec<&ColumnType>, Vec<_>) =
            types.iter().partition(|ty| ty.key().sparse);
        let edge = Edge {
            target,
            in_tables: in_tables.iter().map(|ty| ty.key().id).collect(),
            moves: self[source]
                .columns()
                .iter()
                .map(|column| index(target, column.id()))
                .collect(),
            slots: in_tables
                .iter()
                .map(|ty| index(holder, ty.key().id))
                .collect(),
            sparse: in_sets
                .iter()
                .map(|ty| sparse.register(ty, histories))
                .collect(),
        };
        let id =
            u32::try_from(self.edges.len()).expect("a world has at most 2^32 ways between tables");
        self.edges.push(edge);
        self.routes[source as usize][direction as usize].insert(parts, id);
        id
    }

    pub(super) fn table_for(
        &mut self,
        types: Vec<ColumnType>,
        histories: &mut TypeHistories,
    ) -> u32 {
        let mut ids: Box<[TypeId]> = types.iter().map(|ty| ty.key().id).collect();
        ids.sort_unstable();
        *self.by_types.entry(ids).or_insert_with(|| {
            for (ty, column) in types.iter().zip(0..) {
                let columns_by_type = self.columns_by_type.entry(ty.key().id).or_default();
                columns_by_type.push((self.tables.len() as u32, column));
            }
            self.tables
                .push(Table::new(&types, self.first_edition, histories));
            self.version += 1;
            self.routes.push(Default::default());
            // Each table but the first has an edge to it, and those are counted.
            (self.tables.len() - 1) as u32
        })
    }

    pub(super) fn columns_mut(&mut self) -> impl Iterator<Item = &mut Column> {
        self.tables.iter_mut().flat_map(|table| &mut table.columns)
    }
}
