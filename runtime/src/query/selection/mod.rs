//! A ready list of rows, in the order of iteration.

use std::{cell::Cell, mem::ManuallyDrop, ops::Range};

use crate::component::change::{JournalEntry, RowMask, RowSorter, WORD, low_bits};

/// With this many rows in 64, nearly every cache line of a column is read.
const DENSE: usize = 8;

/// The most row masks of a table whose spans are [`Shape::Few`].
const FEW_MASKS: usize = 8;

/// How many row masks are counted to judge the density of a span.
const SAMPLED_MASKS: usize = 16;

/// Some rows of one table.
#[derive(Clone, Copy)]
pub(crate) struct RowSpan {
    /// The table's index among the plan's matches.
    pub match_index: u32,
    pub shape: Shape,
    pub start: u32,
    pub end: u32,
}

/// What the bounds of a span count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Rows.
    Run,
    /// Indexes into the selection's `row_masks`.
    Scattered,
    /// The same, for row masks that together touch nearly every cache line between them.
    Dense,
    /// The same, for a table that has too few row masks to load ahead within it.
    Few,
}

impl RowSpan {
    #[inline]
    pub fn new(match_index: usize, shape: Shape, bounds: Range<usize>) -> Self {
        Self {
            match_index: match_index as u32,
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
    pub fn len(&self, row_masks: &[RowMask]) -> usize {
        match self.shape {
            Shape::Run => self.bounds().len(),
            _ => row_masks[self.bounds()]
                .iter()
                .map(|row_mask| row_mask.len())
                .sum(),
        }
    }
}

/// Invariant: no span is empty, and no row mask that a span covers. No row comes twice.
#[derive(Default)]
pub(crate) struct RowList {
    pub spans: Vec<RowSpan>,
    pub row_masks: Vec<RowMask>,
}

impl RowList {
    /// Adds rows, at least one, and joins them to a run that they continue.
    #[inline]
    pub fn push_run(&mut self, match_index: usize, rows: Range<usize>) {
        self.push_span(RowSpan::new(match_index, Shape::Run, rows));
    }

    /// Adds a row mask that is not empty.
    #[inline]
    pub fn push_row_mask(&mut self, match_index: usize, row_mask: RowMask) {
        let index = self.row_masks.len();
        self.row_masks.push(row_mask);
        self.push_span(RowSpan::new(
            match_index,
            Shape::Scattered,
            index..index + 1,
        ));
    }

    #[inline]
    fn push_span(&mut self, span: RowSpan) {
        match self.spans.last_mut() {
            Some(last)
                if (last.match_index, last.shape, last.end)
                    == (span.match_index, span.shape, span.start) =>
            {
                last.end = span.end;
            }
            _ => self.spans.push(span),
        }
    }

    /// Adds a row mask, which may be empty or full, of a table that has `rows`.
    #[inline(always)]
    pub fn push_word(&mut self, match_index: usize, rows: usize, row_mask: RowMask) {
        if row_mask.mask == 0 {
            return;
        }
        if row_mask.mask == low_bits(rows - row_mask.base()) {
            self.push_run(
                match_index,
                row_mask.base()..rows.min(row_mask.base() + WORD),
            );
        } else {
            self.push_row_mask(match_index, row_mask);
        }
    }

    /// Makes spans of the row masks from `first` on, which are of a table that has `rows`. Full
    /// words become runs.
    pub fn cover_row_masks(&mut self, mut first: usize, match_index: usize, rows: usize) {
        let Self { spans, row_masks } = self;
        let are_few = row_masks.len() - first <= FEW_MASKS;
        // A last word that is short is full too, once it has all its rows.
        if let Some(last) = row_masks[first..].last_mut()
            && last.mask == low_bits(rows - last.base())
        {
            last.mask = u64::MAX;
        }
        while let Some(&head) = row_masks.get(first) {
            let rest = row_masks[first..].iter();
            let count;
            if head.mask == u64::MAX {
                let continues = |(row_mask, word): &(&RowMask, u32)| {
                    row_mask.mask == u64::MAX && row_mask.word == *word
                };
                count = rest.zip(head.word..).take_while(continues).count();
                let run = head.base()..rows.min(head.base() + count * WORD);
                spans.push(RowSpan::new(match_index, Shape::Run, run));
            } else {
                // Whole chunks come first, as their loop is unrolled.
                let is_partial = |row_mask: &RowMask| row_mask.mask != u64::MAX;
                let (chunks, _) = rest.as_slice().as_chunks::<8>();
                let skipped = 8 * chunks
                    .iter()
                    .take_while(|it| it.iter().all(is_partial))
                    .count();
                count = skipped + rest.skip(skipped).take_while(|it| is_partial(it)).count();
                let covered = first..first + count;
                let shape = if are_few {
                    Shape::Few
                } else {
                    shape_of(&row_masks[covered.clone()])
                };
                spans.push(RowSpan::new(match_index, shape, covered));
            }
            first += count;
        }
    }
}

/// Only a guess, which steers prefetching.
fn shape_of(row_masks: &[RowMask]) -> Shape {
    let words = (row_masks[row_masks.len() - 1].word - row_masks[0].word) as usize;
    let sample = &row_masks[..row_masks.len().min(SAMPLED_MASKS)];
    let rows = || sample.iter().map(|row_mask| row_mask.len()).sum::<usize>();
    if words < row_masks.len() * 2 && rows() >= sample.len() * DENSE {
        Shape::Dense
    } else {
        Shape::Scattered
    }
}

/// A list in buffers that each thread keeps, so that a query allocates nothing once they have grown.
///
/// It is one pointer, and dropping it passes that on by value. Otherwise the iterator that holds it
/// would have to stay in memory, and could not live in registers.
#[derive(Default)]
pub(crate) struct Selection(ManuallyDrop<Option<Box<Buffers>>>);

#[derive(Default)]
pub(crate) struct Buffers {
    pub list: RowList,
    /// Empty between uses.
    pub sorter: RowSorter,
    /// Room for the indexes of the matches that a search visits.
    pub candidates: Vec<u32>,
    /// While these are spare: the thread's next, and how many follow.
    next: Option<Box<Self>>,
    followers: usize,
}

impl Buffers {
    /// Lists the written rows among `entries`, which are of a table that has `rows`.
    #[inline(never)]
    pub fn push_entries(&mut self, match_index: usize, rows: usize, entries: &[JournalEntry]) {
        let Self { list, sorter, .. } = self;
        let first = list.row_masks.len();
        sorter.sort_entries(entries, rows, &mut list.row_masks);
        let added = first..list.row_masks.len();
        if entries.len() > FEW_MASKS {
            list.cover_row_masks(first, match_index, rows);
        } else if !added.is_empty() {
            (list.spans).push(RowSpan::new(match_index, Shape::Few, added));
        }
    }
}

/// Without a limit, a thread that only drops iterators made on others would hoard their buffers.
const MOST_SPARE: usize = 4;

thread_local! {
    /// A query can run in the destructor of another thread-local, after this one's.
    static SPARE: Cell<Option<Box<Buffers>>> = const { Cell::new(None) };
}

impl Selection {
    #[inline(always)]
    pub fn spans(&self) -> &[RowSpan] {
        self.0.as_ref().map_or(&[], |buffers| &buffers.list.spans)
    }

    #[inline(always)]
    pub fn row_masks(&self) -> &[RowMask] {
        self.0
            .as_ref()
            .map_or(&[], |buffers| &buffers.list.row_masks)
    }

    /// The buffers, to add to.
    #[inline(always)]
    pub fn buffers(&mut self) -> &mut Buffers {
        self.0.get_or_insert_with(|| {
            let spare = SPARE.try_with(|spare| {
                let mut first = spare.take()?;
                spare.set(first.next.take());
                Some(first)
            });
            spare.ok().flatten().unwrap_or_default()
        })
    }
}

impl Drop for Selection {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn recycle(buffers: Option<Box<Buffers>>) {
            let Some(mut buffers) = buffers else { return };
            buffers.list.spans.clear();
            buffers.list.row_masks.clear();
            buffers.sorter.clear();
            _ = SPARE.try_with(|spare| {
                buffers.next = spare.take();
                buffers.followers = buffers.next.as_ref().map_or(0, |next| next.followers + 1);
                spare.set(if buffers.followers < MOST_SPARE {
                    Some(buffers)
                } else {
                    buffers.next
                });
            });
        }

        if self.0.is_some() {
            recycle(self.0.take());
        }
    }
}

#[cfg(test)]
mod tests;
