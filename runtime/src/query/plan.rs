//! What a query knows of a world's tables. It has no type parameters, so it is compiled once.

use std::fmt;

use super::{
    Footprint,
    condition::{Condition, RowTest},
    disabled::skips_disabled,
    shortlist::Shortlist,
};
use crate::{
    base::name::Name,
    component::{DISABLED, TypeKey},
    storage::{ABSENT, ColumnAddress, FEW_TABLES, Tables},
    world::{World, WorldCell, WorldId, inspection::ReaderKind},
};

/// One mention of a component in a query's data.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub(crate) key: TypeKey,
    pub(crate) usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Presence,
    Read,
    /// Reads the stamps too.
    ReadStamps,
    Write,
}

/// A query that borrows a component mutably and a second time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aliased {
    query: &'static str,
    component: &'static str,
}

impl fmt::Display for Aliased {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [query, component] = [self.query, self.component].map(Name);
        write!(
            f,
            "`{query}` borrows `{component}` mutably and a second time; keep only the `&mut`, which can read too"
        )
    }
}

/// A table that has, or may come to have, rows for the query.
pub(crate) struct Match {
    pub table: u32,
    /// Whether `test` is of the table's own columns alone. Then the query has access to every row.
    pub is_whole: bool,
    pub test: RowTest,
}

/// Invariants: (1) no type is written by one term and read or written by another; (2) `columns`
/// has, for each match in turn, the column of each term in that table or null. Those are valid
/// while the plan is up to date.
pub(crate) struct Plan {
    name: &'static str,
    world: WorldId,
    terms: Box<[Term]>,
    condition: Condition,
    matches: Vec<Match>,
    columns: Vec<ColumnAddress>,
    /// For each table seen so far, its index in `matches` or `ABSENT`.
    match_of_table: Vec<u32>,
    /// Once a query that tests stamps has had many matches.
    shortlist: Option<Box<Shortlist>>,
    /// The version of the tables that it has seen.
    version: u64,
}

impl Plan {
    /// # Errors
    /// If the terms alias.
    pub fn new(
        name: &'static str,
        world: WorldCell<'_>,
        list_terms: fn(&mut Vec<Term>),
        conditions: [fn() -> Condition; 2],
    ) -> Result<Self, Aliased> {
        let mut terms = Vec::new();
        list_terms(&mut terms);
        for (index, term) in terms.iter().enumerate() {
            let aliases = |other: &Term| {
                other.key.id == term.key.id
                    && other.usage.max(term.usage) == Usage::Write
                    && other.usage.min(term.usage) != Usage::Presence
            };
            if terms[..index].iter().any(aliases) {
                let component = term.key.name;
                return Err(Aliased {
                    query: name,
                    component,
                });
            }
        }
        Ok(Self {
            name,
            world: world.id(),
            terms: terms.into(),
            condition: Condition::all_of(conditions.map(|make| make())),
            matches: Vec::new(),
            columns: Vec::new(),
            match_of_table: Vec::new(),
            shortlist: None,
            version: 0,
        })
    }

    pub(super) fn tests_stamps(&self) -> bool {
        self.condition.tests_stamps()
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::new(&self.terms, &self.condition)
    }

    /// Tells `world` which stamps this needs, as a query outside any system.
    #[inline]
    pub fn note_stamp_uses(&self, world: &World) {
        world.note_reader(self.name, ReaderKind::Other, |note| {
            super::stamp_uses::for_each(&self.terms, &self.condition, note);
        });
    }

    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Catches up with the tables of `world`.
    ///
    /// # Panics
    /// If the plan was made for another world.
    #[inline]
    #[track_caller]
    pub fn update(&mut self, world: WorldCell<'_>) {
        if self.world != world.id() || self.version != world.tables().version() {
            self.catch_up(world.id(), world.tables());
        }
    }

    #[cold]
    #[track_caller]
    fn catch_up(&mut self, world: WorldId, tables: &Tables) {
        assert!(
            self.world == world,
            "`{}` was made for another world; make a query for each world",
            self.name
        );
        let kept = tables.kept_since(std::mem::replace(&mut self.version, tables.version()));
        let kept_matches = (self.matches).partition_point(|found| (found.table as usize) < kept);
        self.match_of_table.truncate(kept);
        self.matches.truncate(kept_matches);
        self.columns.truncate(kept_matches * self.terms.len());
        let may_skip = tables.has_had_disabled() && skips_disabled(&self.terms, &self.condition);
        for (id, table) in tables
            .all()
            .iter()
            .enumerate()
            .skip(self.match_of_table.len())
        {
            let is_skipped = || may_skip && table.column_of(DISABLED).is_some();
            let Some(test) = self.condition.for_table(table).filter(|_| !is_skipped()) else {
                self.match_of_table.push(ABSENT);
                continue;
            };
            self.match_of_table.push(self.matches.len() as u32);
            self.matches.push(Match {
                table: id as u32,
                is_whole: !test.has_sparse(),
                test,
            });
            let column = |term: &Term| table.column_address(term.key.id);
            self.columns.extend(self.terms.iter().map(column));
        }
        if let Some(shortlist) = &mut self.shortlist {
            shortlist.update(&self.condition, tables, &self.matches, kept_matches);
        } else if self.matches.len() > FEW_TABLES && self.condition.tests_stamps() {
            let shortlist = self.shortlist.insert(Box::default());
            shortlist.update(&self.condition, tables, &self.matches, 0);
        }
    }

    #[inline]
    pub(super) fn shortlist(&self) -> Option<&Shortlist> {
        self.shortlist.as_deref()
    }

    #[inline]
    pub fn matches(&self) -> &[Match] {
        &self.matches
    }

    #[inline]
    pub fn match_of_table(&self) -> &[u32] {
        &self.match_of_table
    }

    #[inline]
    pub fn columns(&self) -> &[ColumnAddress] {
        &self.columns
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::component::{Component, change::Untracked};

    struct Tag<const N: usize>;

    impl<const N: usize> Component for Tag<N> {
        type Tracking = Untracked;
    }

    #[test]
    fn a_rewind_costs_only_the_matches_of_the_tables_that_it_removes() {
        let mut world = World::new();
        let entity = world.spawn(Tag::<0>).id();
        let mut plan = Plan::new("", world.cell(), |_| {}, [|| Condition::ALWAYS; 2]).unwrap();
        let start = world.checkpoint();
        world.entity_mut(entity).insert(Tag::<1>);
        plan.update(world.cell());
        // A match that is made again loses this mark.
        (plan.matches.iter_mut()).for_each(|found| found.is_whole = false);
        world.rewind(start).unwrap();
        world.entity_mut(entity).insert(Tag::<2>);
        plan.update(world.cell());
        let are_new = Vec::from_iter(plan.matches.iter().map(|found| found.is_whole));
        assert_eq!(are_new, [false, false, true]);
    }
}
