//! The same rollback on plain arrays, with a log of old values.

use std::array;

use pagemark_harness::Workload;
use pagemark_workloads::directory::{Id, UndoLog};

use super::rollback::{COLUMNS, Game, Rollback, SAVES};
use super::window::{MILLION, digest};

pub fn by_undo_log() -> Box<dyn Workload> {
    Box::new(Rollback::new(UndoLog::new(MILLION, SAVES)))
}

impl Game for UndoLog {
    type Id = Id;

    fn id_of(&self, row: usize) -> Id {
        Id::first_at(row as u32)
    }

    fn add(&mut self, writes: &[(Id, f32)]) {
        UndoLog::add(self, writes, |write| write % COLUMNS, |_, _| 0);
    }

    fn save(&mut self) {
        UndoLog::save(self);
    }

    fn load(&mut self) {
        self.rewind(SAVES - 1);
    }

    fn digests(&self) -> [u64; COLUMNS] {
        array::from_fn(|column| digest(self.column(column).iter().copied()))
    }
}
