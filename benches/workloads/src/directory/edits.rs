//! The floor of spawns, moves and despawns: two packed tables, with and without the addition, and a
//! sparse set. It is meant for work that uses one kind of addition, and despawns no sparse holder.

use std::iter::{once, repeat_n};
use std::ops::Range;

use pagemark_harness::memory::prefetch;

use super::{AHEAD, Directory, Id, append};
use crate::{Addition, Ecs, Edit, Engine, Job, Op, SPEED, Vector, digest, job, names, start_of};

/// The floor for edits of untracked components.
pub const EDITS: Engine = Engine::of::<Tables<false>>(names::FLOOR);
/// The same with a stamp for each value, which moves with it.
pub const STAMPED_EDITS: Engine = Engine::of::<Tables<true>>(names::FLOOR);

/// The tables. A place is a row times two, plus its table.
const PLAIN: usize = 0;
const WITH_EXTRA: usize = 1;

#[derive(Default)]
struct Column<const STAMPED: bool> {
    values: Vec<Vector>,
    stamps: Vec<u32>,
}

impl<const STAMPED: bool> Column<STAMPED> {
    #[inline]
    fn extend(&mut self, values: impl ExactSizeIterator<Item = Vector>, stamp: u32) {
        if STAMPED {
            append(&mut self.stamps, repeat_n(stamp, values.len()));
        }
        append(&mut self.values, values);
    }

    #[inline]
    fn push(&mut self, (value, stamp): (Vector, u32)) {
        self.extend(once(value), stamp);
    }

    #[inline]
    fn take(&mut self, row: usize) -> (Vector, u32) {
        let stamp = if STAMPED {
            self.stamps.swap_remove(row)
        } else {
            0
        };
        (self.values.swap_remove(row), stamp)
    }

    #[inline]
    fn prefetch(&self, row: usize) {
        prefetch(&self.values, row);
        if STAMPED {
            prefetch(&self.stamps, row);
        }
    }
}

#[derive(Default)]
struct Table<const STAMPED: bool> {
    /// Each row's index in the directory.
    owners: Vec<u32>,
    positions: Column<STAMPED>,
    velocities: Column<STAMPED>,
}

#[derive(Default)]
struct Tables<const STAMPED: bool> {
    directory: Directory,
    tables: [Table<STAMPED>; 2],
    extras: Column<STAMPED>,
    /// By index in the directory, a holder's row in `sparse`.
    sparse_rows: Vec<u32>,
    sparse: Vec<(Id, Vector)>,
    frame: u32,
}

impl<const STAMPED: bool> Ecs for Tables<STAMPED> {
    type Entity = Id;

    fn new() -> Self {
        Self::default()
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<Id>) {
        ids.extend(rows.map(|row| self.spawn_one(row)));
    }

    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<Id>) {
        self.spawn(rows, ids);
    }

    fn fill(&mut self, rows: Range<u32>, batch: bool) {
        if !batch {
            return rows.for_each(|row| _ = self.spawn_one(row));
        }
        let table = &mut self.tables[PLAIN];
        let after = |len: usize| len as u32..(len + rows.len()) as u32;
        let places = after(table.owners.len()).map(|row| row * 2);
        append(&mut table.owners, after(self.directory.entries.len()));
        self.directory.extend(places);
        table
            .positions
            .extend(rows.clone().map(start_of), self.frame);
        table.velocities.extend(rows.map(|_| SPEED), self.frame);
    }

    fn tag(&mut self, _: Id, _: usize) {}

    fn end_frame(&mut self) {
        self.frame += 1;
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        match op {
            Op::Read => job(|this: &mut Self, _| this.read(PLAIN) + this.read(WITH_EXTRA)),
            Op::Holders(Addition::Vector) => job(|this: &mut Self, _| this.read(WITH_EXTRA)),
            Op::Insert(Addition::Vector) => Self::edits(|_| Edit::Insert),
            Op::Remove(Addition::Vector) => Self::edits(|_| Edit::Remove),
            Op::Despawn => Self::edits(|_| Edit::Despawn),
            Op::Commands => Self::edits(Edit::at),
            Op::Insert(Addition::Sparse) => job(Self::insert_sparse),
            Op::Remove(Addition::Sparse) => job(Self::remove_sparse),
            Op::Holders(Addition::Sparse) => job(|this: &mut Self, _| {
                let positions = &this.tables[PLAIN].positions.values;
                let places = this.sparse.iter().map(|&(id, _)| this.directory.place(id));
                places.map(|place| digest(&positions[place / 2])).sum()
            }),
            _ => None,
        }
    }
}

impl<const STAMPED: bool> Tables<STAMPED> {
    fn read(&self, table: usize) -> u64 {
        self.tables[table].positions.values.iter().map(digest).sum()
    }

    #[inline]
    fn spawn_one(&mut self, row: u32) -> Id {
        let table = &mut self.tables[PLAIN];
        let id = self.directory.allocate(table.owners.len() as u32 * 2);
        append(&mut table.owners, once(id.index));
        table.positions.push((start_of(row), self.frame));
        table.velocities.push((SPEED, self.frame));
        id
    }

    fn edits(edit_at: impl Fn(usize) -> Edit + 'static) -> Option<Job<Self>> {
        job(move |this: &mut Self, ids| {
            for (at, &id) in ids.iter().enumerate() {
                if let Some(place) = this.directory.look_ahead(ids, at, |&id| id) {
                    this.prefetch(place);
                }
                this.edit(id, edit_at(at));
            }
            0
        })
    }

    #[inline]
    fn prefetch(&self, place: usize) {
        let (table, row) = (&self.tables[place % 2], place / 2);
        prefetch(&table.owners, row);
        table.positions.prefetch(row);
        table.velocities.prefetch(row);
        if place % 2 == WITH_EXTRA {
            self.extras.prefetch(row);
        }
        // The last rows fill the coming gaps, and their entries are written then.
        if let Some(&owner) = table.owners.iter().nth_back(AHEAD) {
            prefetch(&self.directory.entries, owner as usize);
        }
    }

    #[inline]
    fn edit(&mut self, id: Id, edit: Edit) {
        let place = self.directory.place(id);
        let (table, row) = (&mut self.tables[place % 2], place / 2);
        let (position, velocity) = (table.positions.take(row), table.velocities.take(row));
        table.owners.swap_remove(row);
        if let Some(&moved) = table.owners.get(row) {
            self.directory.entries[moved as usize].place = place as u32;
        }
        if place % 2 == WITH_EXTRA {
            self.extras.take(row);
        }

        let to = match edit {
            Edit::Despawn => return self.directory.release(id),
            Edit::Remove => PLAIN,
            Edit::Insert => {
                self.extras.push((Vector::default(), self.frame));
                WITH_EXTRA
            }
        };
        let table = &mut self.tables[to];
        self.directory.entries[id.index as usize].place = (table.owners.len() * 2 + to) as u32;
        append(&mut table.owners, once(id.index));
        table.positions.push(position);
        table.velocities.push(velocity);
    }

    /// Checks `ids[at]`, and starts to load what a later id needs first.
    #[inline]
    fn check_for_sparse(&self, ids: &[Id], at: usize) {
        if let Some(far) = ids.get(at + 2 * AHEAD) {
            prefetch(&self.directory.entries, far.index as usize);
            prefetch(&self.sparse_rows, far.index as usize);
        }
        self.directory.place(ids[at]);
    }

    fn insert_sparse(&mut self, ids: &[Id]) -> u64 {
        self.sparse_rows.resize(self.directory.entries.len(), 0);
        for (at, &id) in ids.iter().enumerate() {
            self.check_for_sparse(ids, at);
            self.sparse_rows[id.index as usize] = self.sparse.len() as u32;
            self.sparse.push((id, Vector::default()));
        }
        0
    }

    fn remove_sparse(&mut self, ids: &[Id]) -> u64 {
        for (at, &id) in ids.iter().enumerate() {
            self.check_for_sparse(ids, at);
            if let Some(near) = ids.get(at + AHEAD) {
                prefetch(&self.sparse, self.sparse_rows[near.index as usize] as usize);
            }
            let row = self.sparse_rows[id.index as usize];
            self.sparse.swap_remove(row as usize);
            if let Some((moved, _)) = self.sparse.get(row as usize) {
                self.sparse_rows[moved.index as usize] = row;
            }
        }
        0
    }
}
