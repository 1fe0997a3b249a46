//! One thread's part: claims a list, joins nearby rows into runs, loads those and visits them.
#![expect(unsafe_code, reason = "writes the rows that it has claimed")]

use super::{Trail, WriteOnce, bind};
use crate::{
    base::{
        entity::{Entity, IndexSet, Location},
        memory::Hint,
    },
    component::{Tracked, change::Exclusive},
    query::{
        QueryFilter, ReadOnlyQueryData,
        data::{Fetch, ItemRow, SCATTERED},
    },
    storage::View,
};

/// So many rows of each run are loaded beforehand. A longer one loads as far ahead as it goes.
const ROWS_AHEAD: usize = 24;

/// With more lone rows than one in so many entities, readers may as well scan the pages.
const INDEXES_PER_LONE_ROW: usize = 64;

/// A row joins a run if it is at most so far outside. Siblings are often a little out of order, as the
/// last row of a table takes the place of one that leaves.
const NEAR: u32 = 4;

/// Claimed entities that follow each other in the list, and lie close together in a table.
#[derive(Clone, Copy)]
struct Run {
    /// The lowest of their rows.
    first: Location,
    /// From that to the highest.
    span: u32,
    /// Where they start and end in the list.
    listed: [u32; 2],
}

impl Run {
    fn new(first: Location, listed_at: u32) -> Self {
        Self {
            first,
            span: 1,
            listed: [listed_at, listed_at + 1],
        }
    }

    /// Takes in another entity if it fits, and returns whether it did.
    #[inline(always)]
    fn extend(&mut self, at: Location, listed_at: u32) -> bool {
        let start = self.first.row.min(at.row);
        let span = (self.first.row + self.span).max(at.row + 1) - start;
        let fits =
            at.table == self.first.table && listed_at == self.listed[1] && span - self.span <= NEAR;
        if fits {
            (self.first.row, self.span, self.listed[1]) = (start, span, listed_at + 1);
        }
        fits
    }
}

/// It is not `Send`, as history has a recorder for each thread.
pub(crate) struct Writer<'a, 'w, 's, T: Tracked, D: ReadOnlyQueryData, F: QueryFilter> {
    of: &'a WriteOnce<'w, 's, T, D, F>,
    exclusive: Option<Exclusive>,
    /// The first view that it readied for writing.
    model: Option<View<'w, T>>,
    runs: Vec<Run>,
    /// Where each listed entity is.
    locations: Vec<Location>,
    trail: Trail,
    most_lone_rows: usize,
}

/// The right to write one value.
///
/// Invariant: the row is claimed for this alone, was opened on this thread, and is or will be reported.
pub(crate) struct Place<'a, 'w, T> {
    view: &'a View<'w, T>,
    row: usize,
}

impl<'w, T: Tracked> Place<'_, 'w, T> {
    #[inline(always)]
    pub fn write(self, value: T) -> &'w T {
        // SAFETY: the invariant. The claim stays, so nobody writes the row again during `'w`.
        let place = unsafe { self.view.get_opened(self.row) };
        let place = place.with_stamped_bound(true).into_inner();
        *place = value;
        place
    }
}

impl<'a, 'w, 's, T: Tracked, D: ReadOnlyQueryData, F: QueryFilter> Writer<'a, 'w, 's, T, D, F> {
    /// # Safety
    /// If there is a token, it is that of the query, and `of` has no other writer during `'a`.
    pub(super) unsafe fn new(
        of: &'a WriteOnce<'w, 's, T, D, F>,
        exclusive: Option<Exclusive>,
    ) -> Self {
        let context = of.values.context;
        let most = (context.storage.directory().indexes()).div_ceil(INDEXES_PER_LONE_ROW);
        Self {
            of,
            exclusive,
            model: None,
            runs: Vec::new(),
            locations: Vec::new(),
            trail: Trail::default(),
            most_lone_rows: context.exclusive.map_or(0, |_| most),
        }
    }

    /// Claims the entities of a short list, and visits in order those that are alive, match `D` and were
    /// not claimed before. `visit` gets what is listed beside each, its data, and the place of any `T`.
    #[inline]
    pub fn for_each<X: Copy>(
        &mut self,
        list: &[(Entity, X)],
        mut visit: impl FnMut(X, D::Item<'w>, Option<Place<'_, 'w, T>>),
    ) {
        assert!(u32::try_from(list.len()).is_ok());
        self.claim(list);
        self.load_runs();
        for index in 0..self.runs.len() {
            let run = self.runs[index];
            let Some(data) = bind(self.of.data, run.first.table) else {
                continue;
            };
            let listed = run.listed[0] as usize..run.listed[1] as usize;
            // A sparse value has another row in its column, and is a run of its own.
            let column =
                (self.of.column_at(run.first)).map(|(view, row)| (self.open(view, row, run), row));
            for (&(_, beside), at) in list[listed.clone()].iter().zip(&self.locations[listed]) {
                let row = at.row as usize;
                if run.span as usize > ROWS_AHEAD {
                    data.prefetch(Hint::Row(row + ROWS_AHEAD));
                    if let Some((view, _)) = &column {
                        view.prefetch(Hint::Row(row + ROWS_AHEAD), true);
                    }
                }
                // SAFETY: the directory gave the row, every row of the table has the data, and that is
                // ours to read.
                let item = unsafe { data.get::<SCATTERED>(ItemRow::row(row)) };
                let place = column.as_ref().map(|(view, only_row)| Place {
                    view,
                    row: if T::SPARSE { *only_row } else { row },
                });
                visit(beside, item, place);
            }
        }
    }

    /// Fills `runs` and `locations`. Neighbours in the list that share a word of the set are claimed
    /// together.
    #[inline(never)]
    fn claim<X>(&mut self, list: &[(Entity, X)]) {
        let (storage, claims) = (self.of.values.context.storage, &*self.of.claims);
        let (directory, locator) = (storage.directory(), storage.directory().locator());
        for &(entity, _) in list {
            directory.prefetch(entity.index_u32());
            D::Fetch::prefetch_entry(storage, entity);
        }
        self.runs.clear();
        self.locations.resize(list.len(), Location::NOWHERE);
        let (mut unfilled, mut listed_at, mut last) = (&mut self.locations[..], 0, None::<Run>);
        for group in list.chunk_by(|a, b| IndexSet::word(a.0) == IndexSet::word(b.0)) {
            let (locations, later) = unfilled.split_at_mut(group.len());
            unfilled = later;
            let mut wanted = 0;
            for (&(entity, _), at) in group.iter().zip(&mut *locations) {
                // A stale id must not claim the index of the entity that has it now.
                let found = locator.locate(entity);
                wanted |= found.map_or(0, |_| IndexSet::bit(entity));
                *at = found.unwrap_or(Location::NOWHERE);
            }
            let word = IndexSet::word(group[0].0);
            let before = claims.claim(word, wanted).unwrap_or(u64::MAX);
            if before == 0 {
                self.trail.words.push(word as u32);
            }
            let mut ours = wanted & !before;
            for (&(entity, _), &at) in group.iter().zip(&*locations) {
                if ours & IndexSet::bit(entity) != 0 && at.table != Location::NOWHERE.table {
                    ours ^= IndexSet::bit(entity);
                    if T::SPARSE || !last.as_mut().is_some_and(|run| run.extend(at, listed_at)) {
                        self.runs.extend(last.replace(Run::new(at, listed_at)));
                    }
                }
                listed_at += 1;
            }
        }
        self.runs.extend(last);
    }

    #[inline(never)]
    fn load_runs(&self) {
        for run in &self.runs {
            let len = (run.span as usize).min(ROWS_AHEAD);
            if let Some(data) = bind(self.of.data, run.first.table) {
                data.prefetch(Hint::Rows(run.first.row as usize, len));
            }
            if let Some((view, row)) = self.of.column_at(run.first) {
                view.prefetch(Hint::Rows(row, len), true);
            }
        }
    }

    /// Readies a run's values, of which the first is in `row` of the column, for their places.
    #[inline(always)]
    fn open(&mut self, view: View<'w, T>, row: usize, run: Run) -> View<'w, T> {
        let model = (self.model).get_or_insert_with(|| view.for_writing(self.exclusive));
        // SAFETY: the model is of this world and this thread, and the column has the rows. With the
        // token there is no other writer, and the places of earlier runs are gone.
        unsafe {
            let view = view.for_overwriting_like(model);
            if self.exclusive.is_some() {
                view.expect_scattered(0);
            }
            view.open_unreported((run.listed[1] - run.listed[0]) as usize);
            if run.span == 1
                && self.trail.lone_rows.len() < self.most_lone_rows
                && !view.page_is_stamped(row)
            {
                self.trail.lone_rows.push(run.first);
            } else {
                view.report_all(row..row + run.span as usize);
            }
            view
        }
    }
}

impl<T: Tracked, D: ReadOnlyQueryData, F: QueryFilter> Drop for Writer<'_, '_, '_, T, D, F> {
    fn drop(&mut self) {
        let mut all = self.of.trail();
        all.words.append(&mut self.trail.words);
        all.lone_rows.append(&mut self.trail.lone_rows);
    }
}
