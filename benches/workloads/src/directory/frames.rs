//! The floor of tracked writes and their reader: one table, with stamps and a journal.

use std::ops::Range;

use pagemark_harness::memory::prefetch;

use super::{AHEAD, Directory, Id, append};
use crate::{
    Ecs, Engine, Job, Op, SPEED, Vector, advance_all, digest, job, names, nudge, start_of,
};

/// The floor for work that writes values and finds them.
pub const FRAMES: Engine = Engine::of::<Table>(names::FLOOR);

#[derive(Default)]
struct Table {
    directory: Directory,
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
    /// The frame of each row's last write.
    stamps: Vec<u32>,
    frame: u32,
    /// The rows that were written by id in this frame, each once.
    journal: Vec<u32>,
    all_written: bool,
}

impl Ecs for Table {
    type Entity = Id;

    const ALWAYS_TRACKS: bool = true;

    fn new() -> Self {
        Self::default()
    }

    fn spawn(&mut self, rows: Range<u32>, ids: &mut Vec<Id>) {
        self.spawn_batch(rows, ids);
    }

    fn spawn_batch(&mut self, rows: Range<u32>, ids: &mut Vec<Id>) {
        let first = self.positions.len() as u32;
        let places = first..first + rows.len() as u32;
        ids.extend(places.map(|place| self.directory.allocate(place)));
        append(&mut self.positions, rows.clone().map(start_of));
        append(&mut self.velocities, rows.clone().map(|_| SPEED));
        append(&mut self.stamps, rows.map(|_| self.frame));
    }

    fn tag(&mut self, _: Id, _: usize) {}

    fn end_frame(&mut self) {
        self.frame += 1;
        self.journal.clear();
        self.all_written = false;
    }

    fn job(&mut self, op: Op) -> Option<Job<Self>> {
        match op {
            Op::Changed => job(|table: &mut Self, _| table.read_changed()),
            Op::GetMut | Op::QueryGetMut | Op::WriteListed => job(|table: &mut Self, ids| {
                table.write(ids);
                0
            }),
            Op::WriteFieldsInLoop | Op::WriteFieldsInForEach => job(|table: &mut Self, _| {
                advance_all(&mut table.positions, &table.velocities, |p| p, |v| v);
                table.stamps.fill(table.frame);
                table.all_written = true;
                0
            }),
            _ => None,
        }
    }
}

impl Table {
    fn write(&mut self, ids: &[Id]) {
        for (at, &id) in ids.iter().enumerate() {
            if let Some(row) = self.directory.look_ahead(ids, at, |&id| id) {
                prefetch(&self.positions, row);
                prefetch(&self.stamps, row);
            }
            let row = self.directory.place(id);
            nudge(&mut self.positions[row]);
            if self.stamps[row] != self.frame {
                self.stamps[row] = self.frame;
                self.journal.push(row as u32);
            }
        }
    }

    fn read_changed(&self) -> u64 {
        if self.all_written {
            return self.positions.iter().map(digest).sum();
        }
        let read = |(at, &row): (usize, &u32)| {
            if let Some(&later) = self.journal.get(at + AHEAD) {
                prefetch(&self.positions, later as usize);
            }
            digest(&self.positions[row as usize])
        };
        self.journal.iter().enumerate().map(read).sum()
    }
}
