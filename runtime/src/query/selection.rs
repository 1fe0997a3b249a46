//! A ready list of rows, in the order of iteration.

use std::{cell::RefCell, mem, ops::Range};

use crate::change::{Patch, RowSorter, WORD, low_bits};

/// With this many rows in 64, nearly every cache line of a column is read.
const DENSE: usize = 8;

/// How many patches are counted to judge the density of a span.
const SAMPLED_PATCHES: usize = 16;

/// Some rows of one table.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// The table's place among the plan's matches.
    pub place: u32,
    pub shape: Shape,
    pub start: u32,
    pub end: u32,
}

/// What the bounds of a span count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Rows.
    Run,
    /// Patches of the span's selection.
    Scattered,
    /// Patches that together touch nearly all the memory between them.
    Dense,
}

impl Span {
    #[inline]
    pub fn new(place: usize, shape: Shape, bounds: Range<usize>) -> Self {
        Self {
            place: place as u32,
            shape,
            start: bounds.start as u32,
            end: bounds.end as u32,
        }
    }

    #[inline]
    pub fn bounds(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// How many rows it has.
    #[inline]
    pub fn len(&self, patches: &[Patch]) -> usize {
        match self.shape {
            Shape::Run => self.bounds().len(),
            _ => patches[self.bounds()].iter().map(|patch| patch.len()).sum(),
        }
    }
}

/// Invariant: no span is empty, and no patch that a span covers. No row comes twice.
#[derive(Default)]
pub(crate) struct RowList {
    pub spans: Vec<Span>,
    pub patches: Vec<Patch>,
}

impl RowList {
    /// Adds rows, at least one, and joins them to a run that they continue.
    #[inline]
    pub fn push_run(&mut self, place: usize, rows: Range<usize>) {
        self.push_span(Span::new(place, Shape::Run, rows));
    }

    /// Adds a patch that is not empty.
    #[inline]
    pub fn push_patch(&mut self, place: usize, patch: Patch) {
        let index = self.patches.len();
        self.patches.push(patch);
        self.push_span(Span::new(place, Shape::Scattered, index..index + 1));
    }

    #[inline]
    fn push_span(&mut self, span: Span) {
        match self.spans.last_mut() {
            Some(last)
                if (last.place, last.shape, last.end) == (span.place, span.shape, span.start) =>
            {
                last.end = span.end;
            }
            _ => self.spans.push(span),
        }
    }

    /// Adds rows of a table that has only `rows`, and so one word.
    #[inline]
    pub fn push_small_table(&mut self, place: usize, rows: usize, mask: u64) {
        if mask == low_bits(rows) {
            self.push_run(place, 0..rows);
        } else if mask != 0 {
            self.push_patch(place, Patch::new(0, mask));
        }
    }

    /// Makes spans of the patches from `first` on, which are of a table that has `rows`. Full
    /// words become runs.
    pub fn cover_patches(&mut self, mut first: usize, place: usize, rows: usize) {
        let Self { spans, patches } = self;
        // A last word that is short is full too, once it has all its rows.
        if let Some(last) = patches[first..].last_mut()
            && last.mask == low_bits(rows - last.base())
        {
            last.mask = u64::MAX;
        }
        while let Some(&head) = patches.get(first) {
            let rest = patches[first..].iter();
            let count;
            if head.mask == u64::MAX {
                let continues =
                    |(patch, word): &(&Patch, u32)| patch.mask == u64::MAX && patch.word == *word;
                count = rest.zip(head.word..).take_while(continues).count();
                let run = head.base()..rows.min(head.base() + count * WORD);
                spans.push(Span::new(place, Shape::Run, run));
            } else {
                count = rest.take_while(|patch| patch.mask != u64::MAX).count();
                let covered = first..first + count;
                spans.push(Span::new(
                    place,
                    shape_of(&patches[covered.clone()]),
                    covered,
                ));
            }
            first += count;
        }
    }
}

/// Only a guess, which steers prefetching.
fn shape_of(patches: &[Patch]) -> Shape {
    let words = (patches[patches.len() - 1].word - patches[0].word) as usize;
    let sample = &patches[..patches.len().min(SAMPLED_PATCHES)];
    let rows = || sample.iter().map(|patch| patch.len()).sum::<usize>();
    if words < patches.len() * 2 && rows() >= sample.len() * DENSE {
        Shape::Dense
    } else {
        Shape::Scattered
    }
}

/// A list in buffers that are borrowed from the thread.
#[derive(Default)]
pub(crate) struct Selection(pub RowList);

impl Selection {
    /// The list, to add to.
    #[inline]
    pub fn list(&mut self) -> &mut RowList {
        if self.0.spans.capacity() == 0 {
            self.borrow_buffers();
        }
        &mut self.0
    }

    fn borrow_buffers(&mut self) {
        self.0 = with_spare(|spare| spare.lists.pop()).unwrap_or_default();
        self.0.spans.reserve(1);
    }
}

impl Drop for Selection {
    #[inline]
    fn drop(&mut self) {
        fn recycle(mut list: RowList) {
            list.spans.clear();
            list.patches.clear();
            with_spare(|spare| {
                if spare.lists.len() < MOST_SPARE_LISTS {
                    spare.lists.push(list);
                }
            });
        }

        let list = mem::take(&mut self.0);
        if list.spans.capacity() != 0 {
            recycle(list);
        } else {
            // It owns nothing, which the compiler cannot see.
            mem::forget(list);
        }
    }
}

/// Buffers that each thread keeps, so that a query allocates nothing once they have grown.
#[derive(Default)]
struct Spare {
    lists: Vec<RowList>,
    /// All empty.
    sorters: Vec<RowSorter>,
}

/// A thread may be where iterators end, and never where they start.
const MOST_SPARE_LISTS: usize = 4;

thread_local! {
    static SPARE: RefCell<Spare> = const {
        RefCell::new(Spare { lists: Vec::new(), sorters: Vec::new() })
    };
}

/// A query can run in the destructor of another thread-local, after ours.
fn with_spare<T: Default>(work: impl FnOnce(&mut Spare) -> T) -> T {
    SPARE
        .try_with(|spare| work(&mut spare.borrow_mut()))
        .unwrap_or_default()
}

/// Appends to `sorted`, merged and in order, the patches that `find` finds among `rows`.
pub(super) fn sort_into(sorted: &mut Vec<Patch>, rows: usize, find: impl FnOnce(&mut RowSorter)) {
    let mut sorter = with_spare(|spare| spare.sorters.pop()).unwrap_or_default();
    find(&mut sorter);
    sorter.drain_into(rows, sorted);
    with_spare(|spare| spare.sorters.push(sorter));
}
