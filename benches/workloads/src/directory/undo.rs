//! The floor of a rollback: three columns with stamps, and a log of old values for each save.

use std::array;
use std::collections::VecDeque;
use std::iter::repeat_n;

use pagemark_harness::memory::prefetch;

use super::{AHEAD, Directory, Id, append};
use crate::Vector;

#[derive(Default)]
struct Column {
    values: Vec<Vector>,
    /// The period of each row's last write, so that it is logged once in each.
    stamps: Vec<u32>,
}

struct Old {
    column: u32,
    row: u32,
    value: Vector,
}

#[derive(Default)]
struct Save {
    checksum: u64,
    /// What was overwritten between this save and the next.
    log: Vec<Old>,
}

/// Entities of three vectors each, which start at zero and can go back to a recent save.
pub struct UndoLog {
    directory: Directory,
    columns: [Column; 3],
    /// Oldest first.
    saves: VecDeque<Save>,
    /// Saves that were dropped, kept for their memory.
    spare: Vec<Save>,
    window: usize,
    /// Rises with each save and each rewind.
    period: u32,
    checksum: u64,
}

impl UndoLog {
    /// Makes `rows` entities, whose ids are [`Id::first_at`], and keeps the last `window` saves.
    pub fn new(rows: usize, window: usize) -> Self {
        let column = |_| {
            let mut column = Column::default();
            append(&mut column.values, repeat_n(Vector::default(), rows));
            append(&mut column.stamps, repeat_n(0, rows));
            column
        };
        Self {
            directory: Directory::of_rows(rows),
            columns: array::from_fn(column),
            saves: VecDeque::new(),
            spare: Vec::new(),
            window,
            period: 0,
            checksum: 0,
        }
    }

    /// Adds each amount to a vector, in the column that its place in the list selects. The checksum
    /// is a sum of `hash` over the values, each with a seed of its own.
    #[inline]
    pub fn add(
        &mut self,
        writes: &[(Id, f32)],
        column_at: impl Fn(usize) -> usize,
        hash: impl Fn(u64, &Vector) -> u64,
    ) {
        let mut save = self.saves.back_mut();
        for (at, &(id, amount)) in writes.iter().enumerate() {
            if let Some(row) = self.directory.look_ahead(writes, at, |&(id, _)| id) {
                let later = &self.columns[column_at(at + AHEAD)];
                prefetch(&later.values, row);
                prefetch(&later.stamps, row);
            }
            let (column, row) = (column_at(at), self.directory.place(id));
            let Column { values, stamps } = &mut self.columns[column];
            let value = values[row];
            values[row][0] += amount;
            let seed = (row * 3 + column) as u64;
            let difference = hash(seed, &values[row]).wrapping_sub(hash(seed, &value));
            self.checksum = self.checksum.wrapping_add(difference);
            if let Some(save) = &mut save
                && stamps[row] != self.period
            {
                stamps[row] = self.period;
                let (column, row) = (column as u32, row as u32);
                save.log.push(Old { column, row, value });
            }
        }
    }

    /// Saves, and returns the checksum.
    pub fn save(&mut self) -> u64 {
        if self.saves.len() == self.window {
            self.spare.extend(self.saves.pop_front());
        }
        let mut save = self.spare.pop().unwrap_or_default();
        save.log.clear();
        save.checksum = self.checksum;
        self.saves.push_back(save);
        self.period += 1;
        self.checksum
    }

    /// Drops the newest `saves`, and goes back to the one before them.
    pub fn rewind(&mut self, saves: usize) {
        for _ in 0..=saves {
            let save = self.saves.pop_back().expect("it is in the window");
            for (at, old) in save.log.iter().enumerate() {
                if let Some(later) = save.log.get(at + AHEAD) {
                    prefetch(
                        &self.columns[later.column as usize].values,
                        later.row as usize,
                    );
                }
                self.columns[old.column as usize].values[old.row as usize] = old.value;
            }
            self.checksum = save.checksum;
            self.spare.push(save);
        }
        self.save();
    }

    /// Returns the present values of a column.
    pub fn column(&self, column: usize) -> &[Vector] {
        &self.columns[column].values
    }
}
