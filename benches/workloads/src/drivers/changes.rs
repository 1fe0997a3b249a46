//! Finding the rows that changed.

use pagemark_harness::Workload;

use crate::stage::Stage;
use crate::{Ecs, Job, Op, Pick};

pub struct Changes<E: Ecs> {
    read: Job<E>,
    write: Job<E>,
    stage: Stage<E>,
    pick: Pick,
    times_writes: bool,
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
            times_writes: false,
            seen: 0,
        }
    }

    /// Times the writes too.
    pub fn frame(stage: Stage<E>, pick: Pick) -> Self {
        Self {
            times_writes: true,
            ..Self::reader(stage, Op::Changed, pick)
        }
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
        if !self.times_writes {
            self.write_next_frame();
        }
    }

    fn run(&mut self) {
        if self.times_writes {
            self.write_next_frame();
        }
        self.seen = self.stage.run(&mut self.read);
    }

    fn checksum(&mut self) -> u64 {
        self.seen
    }

    /// A second read of the same changes would find them in the cache, or not at all.
    fn repeatable(&self) -> bool {
        self.pick == Pick::None
    }

    fn runs_per_sample(&self) -> u64 {
        if self.times_writes {
            self.stage.size.passes
        } else {
            1
        }
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}
