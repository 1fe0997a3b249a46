//! All tables, and the cached ways from one to another.

use std::{any::TypeId, collections::HashMap, ops::Index};

use super::{
    Column, ColumnType, Parts, SparseSets, Table, TypeColumns, parts::assert_distinct_types,
};
use crate::{
    base::{memory::PushSparingly, tick::Rebase, type_map::TypeMap},
    component::history::TypeHistories,
};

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
    /// Its place in `routes`: the source, the direction and the type of the parts.
    route: (u32, Direction, TypeId),
    /// How many tables there were once it was made.
    tables_then: u32,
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
    columns_by_type: TypeMap<TypeColumns>,
    has_had_disabled: bool,
    edges: Vec<Edge>,
    /// For each table and direction, the indexes in `edges` by the type of the parts.
    routes: Vec<[TypeMap<u32>; 2]>,
    /// The parts that were spawned last, and their edge. Loops spawn the same parts again.
    last_spawn: Option<(TypeId, u32)>,
    /// Rises whenever a table is made or removed.
    version: u64,
    /// For each table, the version that its making led to.
    made_at: Vec<u64>,
    /// Above the editions of all tables that were removed, whose numbers are used again.
    first_edition: u64,
}

impl Default for Tables {
    fn default() -> Self {
        let mut tables = Self {
            tables: Vec::new(),
            by_types: HashMap::new(),
            columns_by_type: TypeMap::default(),
            has_had_disabled: false,
            edges: Vec::new(),
            routes: Vec::new(),
            last_spawn: None,
            version: 0,
            made_at: Vec::new(),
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

    /// The tables that have a column of type `id`.
    #[inline]
    pub fn with_column(&self, id: TypeId) -> Option<&TypeColumns> {
        self.columns_by_type.get(&id)
    }

    /// Whether any table has ever had `Disabled`. If not, nobody need look for it or for its events.
    #[inline]
    pub fn has_had_disabled(&self) -> bool {
        self.has_had_disabled
    }

    #[inline]
    pub fn version(&self) -> u64 {
        self.version
    }

    /// How many of the tables that there were at `version` are still there. They are the first.
    pub fn kept_since(&self, version: u64) -> usize {
        self.made_at.partition_point(|&made_at| made_at <= version)
    }

    /// Removes the tables from `count` on, which are empty, so that their next use orders them.
    pub(super) fn truncate(&mut self, count: usize) {
        if count < self.tables.len() {
            assert!(self.tables[count..].iter().all(|table| table.len() == 0));
            for removed in self.tables.drain(count..) {
                self.first_edition = self.first_edition.max(removed.edition + 1);
                let mut ids: Vec<_> = removed.columns().iter().map(Column::id).collect();
                ids.sort_unstable();
                self.by_types.remove(&ids[..]);
                for id in ids {
                    self.columns_by_type.entry(id).and_modify(TypeColumns::pop);
                }
            }
            // An edge that is older than those tables cannot lead to one.
            while let Some(edge) = self.edges.pop_if(|edge| edge.tables_then as usize > count) {
                let (source, direction, parts) = edge.route;
                self.routes[source as usize][direction as usize].remove(&parts);
            }
            self.last_spawn = None;
            self.routes.truncate(count);
            self.made_at.truncate(count);
            self.version += 1;
        }
    }

    /// The types of each table from `first` on, from which `table_for` makes it again.
    pub(super) fn types_from(&self, first: usize) -> Vec<Vec<ColumnType>> {
        let types = |table: &Table| table.columns().iter().map(|it| *it.ty()).collect();
        self.tables[first..].iter().map(types).collect()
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
        match self.known_route(source, direction, parts) {
            Some(edge) => edge,
            None => {
                assert_distinct_types::<P>();
                self.add_edge(source, direction, parts, &P::list_types, sparse, histories)
            }
        }
    }

    #[inline(always)]
    pub(super) fn known_route(
        &self,
        source: u32,
        direction: Direction,
        key: TypeId,
    ) -> Option<u32> {
        (self.routes[source as usize][direction as usize].get(&key)).copied()
    }

    /// The `route` that spawns `P`.
    #[inline(always)]
    pub(super) fn spawn_route<P: Parts>(
        &mut self,
        sparse: &mut SparseSets,
        histories: &mut TypeHistories,
    ) -> u32 {
        match self.last_spawn {
            Some((parts, edge)) if parts == TypeId::of::<P>() => edge,
            _ => {
                let edge = self.route::<P>(BARE, Direction::Insert, sparse, histories);
                self.last_spawn = Some((TypeId::of::<P>(), edge));
                edge
            }
        }
    }

    /// An edge, beside the tables to use it on.
    #[inline]
    pub(super) fn edge(&mut self, edge: u32) -> (&Edge, &mut [Table]) {
        (&self.edges[edge as usize], &mut self.tables)
    }

    #[cold]
    pub(super) fn add_edge(
        &mut self,
        source: u32,
        direction: Direction,
        parts: TypeId,
        list_types: &dyn Fn(&mut Vec<ColumnType>),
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
            route: (source, direction, parts),
            tables_then: self.tables.len() as u32,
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
        self.edges.push_sparingly(edge);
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
            self.tables
                .push_sparingly(Table::new(&types, self.first_edition, histories));
            for (column, ty) in types.iter().enumerate() {
                self.has_had_disabled |= ty.key().id == crate::component::DISABLED;
                let of_type = self.columns_by_type.entry(ty.key().id).or_default();
                of_type.push(&mut self.tables, column);
            }
            let mut hooked = Vec::from_iter(
                types
                    .iter()
                    .map(ColumnType::info)
                    .filter(|ty| ty.hooks.any()),
            );
            hooked.sort_by_key(|ty| {
                let (first, _) = self.columns_by_type[&ty.id].iter(&self.tables).next()?;
                // Tables lie in the order of their first use.
                Some((std::ptr::from_ref(first), first.column_of(ty.id)))
            });
            self.tables.last_mut().expect("it was pushed above").hooked =
                (!hooked.is_empty()).then(|| Box::new(hooked));
            self.version += 1;
            self.made_at.push(self.version);
            self.routes.push_sparingly(Default::default());
            // Each table but the first has an edge to it, and those are counted.
            (self.tables.len() - 1) as u32
        })
    }

    pub(super) fn renumber_bounds(&mut self, rebase: &Rebase) {
        (self.columns_by_type.values_mut()).for_each(|columns| columns.renumber(rebase));
    }

    pub(super) fn columns_mut(&mut self) -> impl Iterator<Item = &mut Column> {
        self.tables.iter_mut().flat_map(|table| &mut table.columns)
    }
}
