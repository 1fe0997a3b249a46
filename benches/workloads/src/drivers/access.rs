//! Reading and writing values.

use pagemark_harness::Workload;

use crate::stage::Stage;
use crate::{Ecs, Job, Op, Pick};

pub struct Reading<E: Ecs> {
    read: Job<E>,
    stage: Stage<E>,
    pick: Pick,
    seen: u64,
}

impl<E: Ecs> Reading<E> {
    pub fn new(mut stage: Stage<E>, op: Op, pick: Pick) -> Self {
        Self {
            read: stage.job(op),
            stage,
            pick,
            seen: 0,
        }
    }
}

impl<E: Ecs> Workload for Reading<E> {
    fn prepare(&mut self) {
        self.stage.pick(self.pick);
    }

    fn run(&mut self) {
        self.seen = self.stage.run(&mut self.read);
    }

    fn checksum(&mut self) -> u64 {
        self.seen
    }

    fn repeatable(&self) -> bool {
        self.pick == Pick::All
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}

pub struct Writing<E: Ecs> {
    write: Job<E>,
    read_back: Job<E>,
    stage: Stage<E>,
    pick: Pick,
}

impl<E: Ecs> Writing<E> {
    pub fn new(mut stage: Stage<E>, op: Op, pick: Pick) -> Self {
        let read_back = match pick {
            _ if E::ALWAYS_TRACKS => Op::Changed,
            Pick::All => Op::Read,
            _ => Op::Get,
        };
        Self {
            write: stage.job(op),
            read_back: stage.job(read_back),
            stage,
            pick,
        }
    }
}

impl<E: Ecs> Workload for Writing<E> {
    fn prepare(&mut self) {
        self.stage.ecs.end_frame();
        self.stage.pick(self.pick);
    }

    fn run(&mut self) {
        self.stage.run(&mut self.write);
    }

    fn checksum(&mut self) -> u64 {
        self.stage.run(&mut self.read_back)
    }

    fn runs_per_sample(&self) -> u64 {
        match self.pick {
            Pick::All => self.stage.size.passes,
            _ => 1,
        }
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}
