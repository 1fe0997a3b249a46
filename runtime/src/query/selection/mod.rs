//! A ready list of rows, in the order of iteration.

use std::{cell::Cell, mem::ManuallyDrop, ops::Range};

use crate::component::change::{Patch, RowSorter, WORD, low_bits};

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

    /// Adds a patch, which may be empty or full, of a table that has `rows`.
    #[inline(always)]
    pub fn push_word(&mut self, place: usize, rows: usize, patch: Patch) {
        if patch.mask == 0 {
            return;
        }
        if patch.mask == low_bits(rows - patch.base()) {
            self.push_run(place, patch.base()..rows.min(patch.base() + WORD));
        } else {
            self.push_patch(place, patch);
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
    /// While these are spare: the thread's next, and how many follow.
    next: Option<Box<Self>>,
    followers: usize,
}

/// A thread may be where iterators end, and never where they start.
const MOST_SPARE: usize = 4;

thread_local! {
    /// A query can run in the destructor of another thread-local, after this one's.
    static SPARE: Cell<Option<Box<Buffers>>> = const { Cell::new(None) };
}

impl Selection {
    #[inline(always)]
    pub fn spans(&self) -> &[Span] {
        self.0.as_ref().map_or(&[], |buffers| &buffers.list.spans)
    }

    #[inline(always)]
    pub fn patches(&self) -> &[Patch] {
        self.0.as_ref().map_or(&[], |buffers| &buffers.list.patches)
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
            buffers.list.patches.clear();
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
