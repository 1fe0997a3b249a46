//! Floors that pay for what any ECS must: an id is checked and looked up in a directory.
//!
//! They know each list of ids beforehand, and load ahead in two stages: first an id's entry in the
//! directory, and later the row that the entry names.

mod edits;
mod frames;
mod undo;

use pagemark_harness::memory::{prefetch, vec_on_huge_pages};

pub use edits::{EDITS, STAMPED_EDITS};
pub use frames::FRAMES;
pub use undo::UndoLog;

/// How many ids ahead a row is loaded. Its entry is loaded twice as far ahead.
const AHEAD: usize = 16;

/// An entity of a floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Id {
    index: u32,
    generation: u32,
}

impl Id {
    /// The id of a row in [`Directory::of_rows`].
    pub fn first_at(row: u32) -> Self {
        Self {
            index: row,
            generation: 0,
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    generation: u32,
    place: u32,
}

/// Where each entity is.
#[derive(Default)]
pub struct Directory {
    entries: Vec<Entry>,
    free: Vec<u32>,
}

impl Directory {
    /// Makes a directory with an entity for each row.
    pub fn of_rows(rows: usize) -> Self {
        let mut directory = Self::default();
        directory.extend(0..rows as u32);
        directory
    }

    /// Returns where an entity is.
    ///
    /// # Panics
    ///
    /// If it was despawned.
    #[inline]
    pub fn place(&self, id: Id) -> usize {
        let entry = self.entries[id.index as usize];
        assert!(entry.generation == id.generation, "it was despawned");
        entry.place as usize
    }

    /// Call this before working on `list[at]`. It starts to load the entry of an id far ahead, and
    /// returns the place of a nearer one, whose row the caller should start to load.
    #[inline]
    pub fn look_ahead<T>(&self, list: &[T], at: usize, id_of: impl Fn(&T) -> Id) -> Option<usize> {
        if let Some(far) = list.get(at + 2 * AHEAD) {
            prefetch(&self.entries, id_of(far).index as usize);
        }
        let near = id_of(list.get(at + AHEAD)?);
        Some(self.entries[near.index as usize].place as usize)
    }

    /// Adds a new entity for each place.
    #[inline]
    fn extend(&mut self, places: impl ExactSizeIterator<Item = u32>) {
        let entries = places.map(|place| Entry {
            generation: 0,
            place,
        });
        append(&mut self.entries, entries);
    }

    #[inline]
    fn allocate(&mut self, place: u32) -> Id {
        let Some(index) = self.free.pop() else {
            self.extend([place].into_iter());
            return Id::first_at(self.entries.len() as u32 - 1);
        };
        let entry = &mut self.entries[index as usize];
        entry.place = place;
        Id {
            index,
            generation: entry.generation,
        }
    }

    #[inline]
    fn release(&mut self, id: Id) {
        self.entries[id.index as usize].generation += 1;
        self.free.push(id.index);
    }
}

/// Extends a column. A large one is on huge pages, as in pagemark.
#[inline]
pub fn append<T: Copy>(column: &mut Vec<T>, values: impl ExactSizeIterator<Item = T>) {
    if column.capacity() - column.len() < values.len() {
        grow(column, values.len());
    }
    column.extend(values);
}

#[cold]
fn grow<T: Copy>(column: &mut Vec<T>, more: usize) {
    let mut larger = vec_on_huge_pages((column.len() + more).max(2 * column.capacity()));
    larger.extend_from_slice(column);
    *column = larger;
}
