//! Spawning and despawning entities, and adding and removing components.

use std::ops::Range;

use pagemark_harness::Workload;
use pagemark_harness::memory::release_free_pages;

use crate::stage::Stage;
use crate::{Addition, Ecs, Edit, Job, Op, Pick};

pub struct Spawn<E: Ecs> {
    ecs: E,
    ids: Vec<E::Entity>,
    rows: u32,
    batch: bool,
}

impl<E: Ecs> Spawn<E> {
    pub fn new(rows: u32, batch: bool) -> Self {
        Self {
            ecs: E::new(),
            ids: Vec::with_capacity(rows as usize),
            rows,
            batch,
        }
    }
}

impl<E: Ecs> Workload for Spawn<E> {
    fn prepare(&mut self) {
        self.ecs = E::new();
        self.ids.clear();
        release_free_pages();
    }

    fn run(&mut self) {
        if self.batch {
            self.ecs.spawn_batch(0..self.rows, &mut self.ids);
        } else {
            self.ecs.spawn(0..self.rows, &mut self.ids);
        }
    }

    fn checksum(&mut self) -> u64 {
        let mut get = self.ecs.job(Op::Get).expect("every crate has it");
        get(&mut self.ecs, &self.ids)
    }

    fn scaffold_bytes(&self) -> usize {
        self.ids.capacity() * size_of::<E::Entity>()
    }
}

pub struct Fill<E: Ecs> {
    ecs: E,
    rows: u32,
    batch: bool,
}

impl<E: Ecs> Fill<E> {
    pub fn new(rows: u32, batch: bool) -> Self {
        let ecs = E::new();
        Self { ecs, rows, batch }
    }
}

impl<E: Ecs> Workload for Fill<E> {
    /// A run of its own first, so that the caches hold this contender's memory and not the last one's.
    fn prepare(&mut self) {
        self.ecs = E::new();
        self.run();
        self.ecs = E::new();
    }

    fn run(&mut self) {
        self.ecs.fill(0..self.rows, self.batch);
    }

    fn checksum(&mut self) -> u64 {
        let mut read = self.ecs.job(Op::Read).expect("every crate has it");
        read(&mut self.ecs, &[])
    }
}

/// The same rows come and go, beside those of the stage.
pub struct Respawn<E: Ecs> {
    despawn: Job<E>,
    get: Job<E>,
    stage: Stage<E>,
    rows: Range<u32>,
    batch: bool,
}

impl<E: Ecs> Respawn<E> {
    pub fn new(mut stage: Stage<E>, count: u32, batch: bool) -> Self {
        Self {
            despawn: stage.job(Op::Despawn),
            get: stage.job(Op::Get),
            rows: stage.size.rows..stage.size.rows + count,
            stage,
            batch,
        }
    }
}

impl<E: Ecs> Workload for Respawn<E> {
    fn prepare(&mut self) {
        self.stage.run(&mut self.despawn);
        self.stage.ecs.end_frame();
    }

    fn run(&mut self) {
        self.stage.spawn(self.rows.clone(), self.batch);
    }

    fn checksum(&mut self) -> u64 {
        self.stage.run(&mut self.get)
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}

pub struct Despawn<E: Ecs> {
    despawn: Job<E>,
    read: Job<E>,
    stage: Stage<E>,
    pick: Pick,
}

impl<E: Ecs> Despawn<E> {
    pub fn new(mut stage: Stage<E>, pick: Pick) -> Self {
        Self {
            despawn: stage.job(Op::Despawn),
            read: stage.job(Op::Read),
            stage,
            pick,
        }
    }
}

impl<E: Ecs> Workload for Despawn<E> {
    fn prepare(&mut self) {
        self.stage.revive_picked();
        self.stage.ecs.end_frame();
        self.stage.pick(self.pick);
    }

    fn run(&mut self) {
        self.stage.run(&mut self.despawn);
    }

    fn checksum(&mut self) -> u64 {
        self.stage.run(&mut self.read)
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}

/// One half gains the addition while the other loses it, so that the checksum sees both steps.
pub struct AddRemove<E: Ecs> {
    insert: Job<E>,
    remove: Job<E>,
    holders: Job<E>,
    stage: Stage<E>,
    pick: Pick,
}

impl<E: Ecs> AddRemove<E> {
    pub fn new(mut stage: Stage<E>, addition: Addition, pick: Pick) -> Self {
        Self {
            insert: stage.job(Op::Insert(addition)),
            remove: stage.job(Op::Remove(addition)),
            holders: stage.job(Op::Holders(addition)),
            stage,
            pick,
        }
    }
}

/// Returns those that gain the addition, and those that lose it.
fn halves<T>(picked: &[T]) -> (&[T], &[T]) {
    picked.split_at(picked.len() / 2)
}

impl<E: Ecs> Workload for AddRemove<E> {
    fn prepare(&mut self) {
        let stage = &mut self.stage;
        (self.remove)(&mut stage.ecs, halves(&stage.picked).0);
        stage.pick(self.pick);
        (self.insert)(&mut stage.ecs, halves(&stage.picked).1);
        stage.ecs.end_frame();
    }

    fn run(&mut self) {
        let (gaining, losing) = halves(&self.stage.picked);
        (self.insert)(&mut self.stage.ecs, gaining);
        (self.remove)(&mut self.stage.ecs, losing);
    }

    fn checksum(&mut self) -> u64 {
        self.stage.run(&mut self.holders)
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}

/// Every command has an effect: only the entities that are to lose the addition begin with it.
pub struct Commands<E: Ecs> {
    commands: Job<E>,
    insert: Job<E>,
    despawn: Job<E>,
    holders: Job<E>,
    read: Job<E>,
    stage: Stage<E>,
    pick: Pick,
}

impl<E: Ecs> Commands<E> {
    pub fn new(mut stage: Stage<E>, pick: Pick) -> Self {
        Self {
            commands: stage.job(Op::Commands),
            insert: stage.job(Op::Insert(Addition::Vector)),
            despawn: stage.job(Op::Despawn),
            holders: stage.job(Op::Holders(Addition::Vector)),
            read: stage.job(Op::Read),
            stage,
            pick,
        }
    }

    fn picked_for(&self, wanted: impl Fn(Edit) -> bool) -> Vec<E::Entity> {
        let places = self.stage.picked.iter().enumerate();
        let found = places.filter(|&(place, _)| wanted(Edit::at(place)));
        found.map(|(_, &entity)| entity).collect()
    }
}

impl<E: Ecs> Workload for Commands<E> {
    fn prepare(&mut self) {
        let survivors = self.picked_for(|edit| edit != Edit::Despawn);
        (self.despawn)(&mut self.stage.ecs, &survivors);
        self.stage.revive_picked();
        self.stage.pick(self.pick);
        let losing = self.picked_for(|edit| edit == Edit::Remove);
        (self.insert)(&mut self.stage.ecs, &losing);
        self.stage.ecs.end_frame();
    }

    fn run(&mut self) {
        self.stage.run(&mut self.commands);
    }

    fn checksum(&mut self) -> u64 {
        self.stage.run(&mut self.holders).rotate_left(32) ^ self.stage.run(&mut self.read)
    }

    fn scaffold_bytes(&self) -> usize {
        self.stage.scaffold_bytes()
    }
}
