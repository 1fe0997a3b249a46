//! Iteration over every pair, or larger group, of a query's rows.
#![expect(unsafe_code, reason = "lends rows that differ, one group at a time")]

use std::{array, fmt, iter::FusedIterator, ops::Range, ptr};

use super::{
    Invariant, Query, QueryData, QueryFilter, QueryState, ReadOnlyQueryData,
    data::{Fetch, IN_RUN, ItemRow, Upcoming},
    selection::Shape,
};
use crate::{component::change::Bits, world::World};

/// Each set of `K` different items of a query, once.
///
/// The items of a set are in the order of iteration, and the last varies fastest. The filter is applied
/// when this is made. An item is in many sets, so mutable ones are lent a set at a time by
/// [`fetch_next`](Self::fetch_next). With read-only data this is also an [`Iterator`].
#[must_use = "an iterator does nothing until it is consumed"]
pub struct QueryCombinationIter<'w, 's, D: QueryData, F: QueryFilter, const K: usize> {
    /// One for each table that has rows.
    fetches: Vec<D::Fetch<'w>>,
    /// Invariant: these differ, each is open in its fetch, and their access is ours for `'w`.
    rows: Vec<Row>,
    /// The places in `rows` of the next set. Invariant: they ascend. After the last set, the last place
    /// is beyond `rows`.
    next: [usize; K],
    query: Invariant<(&'s (), D, F)>,
}

#[derive(Clone, Copy)]
struct Row {
    /// An index into `fetches`.
    fetch: u32,
    row: u32,
}

impl<'w, D: QueryData, F: QueryFilter, const K: usize> QueryCombinationIter<'w, '_, D, F, K> {
    fn new(query: Query<'w, '_, D, F>) -> Self {
        const {
            assert!(
                K != 0,
                "a combination has at least one item; write `iter_combinations::<2>()` for pairs"
            )
        };
        let scope = query.scope();
        // SAFETY: the query's access is ours, as it is given up, and no item has been made yet.
        let selection = unsafe { scope.begin(None) };
        let (mut fetches, mut rows) = (Vec::new(), Vec::new());
        let (mut next_span, mut bound_match) = (0, None);
        while let Some(span) = scope.next_span(&selection, &mut next_span) {
            if bound_match.replace(span.match_index) != Some(span.match_index) {
                fetches.push(scope.bind(span.match_index));
            }
            let last = fetches.len() - 1;
            // A row is opened once, though it is fetched many times. Those fetches are like reborrows of
            // one `Mut`: they share its slot in the history, and stamp its page.
            let mut open = |run: Range<usize>| {
                // SAFETY: the rows are the query's, and no span or mask is empty.
                unsafe { fetches[last].prepare(Upcoming::Run(run.clone())) };
                rows.extend(run.map(|row| Row {
                    fetch: last as u32,
                    row: row as u32,
                }));
            };
            if span.shape == Shape::Run {
                open(span.bounds());
                continue;
            }
            for row_mask in &selection.row_masks()[span.bounds()] {
                let selected = Bits(row_mask.mask).map(|bit| row_mask.base() + bit);
                selected.for_each(|row| open(row..row + 1));
            }
        }
        Self {
            fetches,
            rows,
            next: array::from_fn(|place| place),
            query: Invariant::default(),
        }
    }

    /// The next set, which must be given up before the one after.
    #[inline]
    pub fn fetch_next(&mut self) -> Option<[D::Item<'_>; K]> {
        // SAFETY: the items borrow `self`.
        unsafe { self.next_set() }
    }

    /// # Safety
    /// `'w` outlives `'a`. Unless the data is read-only, no item is used after the next call.
    #[inline(always)]
    unsafe fn next_set<'a>(&mut self) -> Option<[D::Item<'a>; K]> {
        let places = self.advance()?;
        Some(array::from_fn(|member| {
            // SAFETY: by the invariants, the places ascend to one that is in `rows`, so the rows differ,
            // and each is open in its fetch. A fetch that is valid for `'w` is so for less.
            unsafe {
                let Row { fetch, row } = *self.rows.get_unchecked(places[member]);
                let fetch = ptr::from_ref(self.fetches.get_unchecked(fetch as usize));
                (*fetch.cast::<D::Fetch<'a>>()).get::<IN_RUN>(ItemRow::row(row as usize))
            }
        }))
    }

    /// Takes the places of the next set.
    #[inline(always)]
    fn advance(&mut self) -> Option<[usize; K]> {
        let (places, rows) = (self.next, self.rows.len());
        if places[K - 1] >= rows {
            return None;
        }
        if places[K - 1] + 1 < rows {
            self.next[K - 1] += 1;
        } else {
            // The last member that has room moves on, and the later ones follow it closely.
            let mover = (0..K - 1).rfind(|&member| places[member] + (K - member) < rows);
            let mover = mover.unwrap_or(K - 1);
            self.next = array::from_fn(|member| match member.checked_sub(mover) {
                Some(behind) => places[mover] + 1 + behind,
                None => places[member],
            });
        }
        Some(places)
    }

    /// How many sets are left, if a `usize` can say.
    fn left(&self) -> Option<usize> {
        let rows = self.rows.len();
        if self.next[K - 1] >= rows {
            return Some(0);
        }
        // After the next set come those that first differ from it in each of its members.
        (self.next.iter().enumerate()).try_fold(1_usize, |left, (member, place)| {
            left.checked_add(binomial(rows - 1 - place, K - member)?)
        })
    }
}

/// In how many ways `chosen` of `all` can be picked, if a `usize` can say.
fn binomial(all: usize, chosen: usize) -> Option<usize> {
    let Some(others) = all.checked_sub(chosen) else {
        return Some(0);
    };
    (0..chosen.min(others)).try_fold(1_usize, |ways, picked| {
        usize::try_from(ways as u128 * (all - picked) as u128 / (picked + 1) as u128).ok()
    })
}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter, const K: usize> Iterator
    for QueryCombinationIter<'w, '_, D, F, K>
{
    type Item = [D::Item<'w>; K];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: the data is read-only.
        unsafe { self.next_set() }
    }

    /// Exact, unless the number is too large for a `usize`.
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.left();
        (left.unwrap_or(usize::MAX), left)
    }
}

impl<D: ReadOnlyQueryData, F: QueryFilter, const K: usize> FusedIterator
    for QueryCombinationIter<'_, '_, D, F, K>
{
}

impl<D: QueryData, F: QueryFilter, const K: usize> fmt::Debug
    for QueryCombinationIter<'_, '_, D, F, K>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryCombinationIter")
            .field("left", &self.left())
            .finish_non_exhaustive()
    }
}

impl<'s, D: QueryData, F: QueryFilter> Query<'_, 's, D, F> {
    /// Reads each set of `K` different items, once.
    #[inline]
    pub fn iter_combinations<const K: usize>(
        &self,
    ) -> QueryCombinationIter<'_, 's, D::ReadOnly, F, K> {
        QueryCombinationIter::new(self.as_readonly())
    }

    /// Visits each set of `K` different items, once and one set at a time.
    ///
    /// ```
    /// # use pagemark::all::*;
    /// # #[derive(Component)] struct Handshakes(u32);
    /// fn greet(mut guests: Query<&mut Handshakes>) {
    ///     let mut pairs = guests.iter_combinations_mut();
    ///     while let Some([mut a, mut b]) = pairs.fetch_next() {
    ///         a.0 += 1;
    ///         b.0 += 1;
    ///     }
    /// }
    ///
    /// let mut world = World::new();
    /// let guests = [0; 4].map(|count| world.spawn(Handshakes(count)).id());
    /// world.run_system_once(greet).unwrap();
    /// assert_eq!(world.get::<Handshakes>(guests[0]).unwrap().0, 3);
    /// ```
    #[inline]
    pub fn iter_combinations_mut<const K: usize>(
        &mut self,
    ) -> QueryCombinationIter<'_, 's, D, F, K> {
        QueryCombinationIter::new(self.reborrow())
    }
}

impl<D: QueryData, F: QueryFilter> QueryState<D, F> {
    /// Reads each set of `K` different items, once.
    #[inline]
    #[track_caller]
    pub fn iter_combinations<'w, const K: usize>(
        &mut self,
        world: &'w World,
    ) -> QueryCombinationIter<'w, '_, D::ReadOnly, F, K> {
        QueryCombinationIter::new(self.query(world))
    }

    /// Visits each set of `K` different items, once and one set at a time.
    #[inline]
    #[track_caller]
    pub fn iter_combinations_mut<'w, const K: usize>(
        &mut self,
        world: &'w mut World,
    ) -> QueryCombinationIter<'w, '_, D, F, K> {
        QueryCombinationIter::new(self.query_mut(world))
    }
}
