//! Finding the rows that changed.

use pagemark_harness::Workload;

use crate::stage::Stage;
use crate::{Ecs, Job, Op, Pick, Timed};

pub struct Changes<E: Ecs> {
    read: Job<E>,
    write: Job<E>,
    stage: Stage<E>,
    pick: Pick,
    timed: Timed,
    seen: u64,
}

impl<E: Ecs> Changes<E> {
    /// Times the reader alone.
    pub fn reader(mut stage: Stage<E>, op: Op, pick: Pick) -> Self {
        let mut read = stage.job(op);
        // To its first run, every row is new.
        stage.run(&mut read);
        let write = stage.job(match pick {
            Pick::All => Op::WriteInForEach,
            _ => Op::GetMut,
        });
        Self {
            read,
            write,
            stage,
            pick,
            timed: Timed::Read,
            seen: 0,
        }
    }

    /// Times the writes too.
    pub fn frame(stage: Stage<E>, pick: Pick) -> Self {
        Self {
            timed: Timed::Whole,
            ..Self::reader(stage, Op::Changed, pick)
        }
    }

    /// Gives the writer the whole list, if the crate has a call for that.
    pub fn listed_frame(stage: Stage<E>, pick: Pick, timed: Timed) -> Self {
        let mut this = Self::reader(stage, Op::Changed, pick);
        this.timed = timed;
        if let Some(write) = this.stage.ecs.job(Op::WriteListed) {
            this.write = write;
        }
        this
    }

    fn write_next_frame(&mut self) {
        self.stage.ecs.end_frame();
        if self.pick != Pick::None {
            self.stage.run(&mut self.write);
        }
    }
}

impl<E: Ecs> Workload for Changes<E> {
    fn prepare(&mut self) {
        self.stage.pick(self.pick);
        if self.timed == Timed::Read {
            self.write_next_frame();
        }
    }

    fn run(&mut self) {
        if self.timed != Timed::Read {
            self.write_next_frame();
        }
        if self.timed != Timed::Write {
            self.seen = self.stage.run(&mut self.read);
        }
    }

    fn checksum(&mut self) -> u64 {
        match self.timed {
            Timed::Write => self.stage.run(&mut self.read),
            Timed::Read | Timed::Whole => self.seen,
        }
    }

    /// A second read of the same changes would find them in the cache, or not at all.
    fn repeatable(&self) -> bool {
        self.pick == Pick::None
    }

    fn runs_per_sample(&self) -> u64 {
        if self.timed == Timed::Whole {
            self.stage.size.passes
        } else {
            1
        }
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}
