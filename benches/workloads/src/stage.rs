//! A world of bodies, and the rows that the next sample deals with.

use std::ops::Range;

use fastrand::Rng;

use crate::{Ecs, Job, Op, Pick, Size};

/// Drivers list it after their jobs, since a query of flecs must be dropped before its world.
pub struct Stage<E: Ecs> {
    pub ecs: E,
    pub size: Size,
    /// By row.
    pub entities: Vec<E::Entity>,
    pub picked: Vec<E::Entity>,
    picked_rows: Vec<u32>,
    shuffled_rows: Vec<u32>,
    /// Its seed is fixed, so that every crate gets the same rows.
    rng: Rng,
}

impl<E: Ecs> Stage<E> {
    pub fn new(size: Size) -> Self {
        assert!(size.archetypes <= 1_000, "the tags spell three digits");
        assert_eq!(size.rows % size.archetypes, 0, "the shares must be equal");
        let mut stage = Self {
            ecs: E::new(),
            size,
            entities: Vec::with_capacity(size.rows as usize),
            picked: Vec::new(),
            picked_rows: Vec::new(),
            shuffled_rows: Vec::new(),
            rng: Rng::with_seed(1),
        };
        let share = size.rows / size.archetypes;
        for first in (0..size.rows).step_by(share as usize) {
            let rows = first..first + share;
            stage.ecs.spawn_batch(rows.clone(), &mut stage.entities);
            rows.for_each(|row| stage.tag(row));
        }
        stage
    }

    /// Spells the number of the row's archetype in tags, with none for a digit of 0. The numbers
    /// fall as the rows rise, so an entity passes only through tables that are still empty.
    fn tag(&mut self, row: u32) {
        let Size {
            rows, archetypes, ..
        } = self.size;
        let number = (archetypes - 1 - row / (rows / archetypes)) as usize;
        for (place, digit) in [number % 10, number / 10 % 10, number / 100]
            .into_iter()
            .enumerate()
        {
            if digit != 0 {
                self.ecs
                    .tag(self.entities[row as usize], place * 9 + digit - 1);
            }
        }
    }

    pub fn job(&mut self, op: Op) -> Job<E> {
        let job = self.ecs.job(op);
        job.unwrap_or_else(|| panic!("{} has no job for {op:?}", std::any::type_name::<E>()))
    }

    /// Runs a job on the picked entities.
    #[inline]
    pub fn run(&mut self, job: &mut Job<E>) -> u64 {
        job(&mut self.ecs, &self.picked)
    }

    /// [`Pick::All`] lists nothing: its jobs iterate.
    pub fn pick(&mut self, pick: Pick) {
        let (rows, rng, picked) = (self.size.rows, &mut self.rng, &mut self.picked_rows);
        picked.clear();
        match pick {
            Pick::None | Pick::All => {}
            Pick::First(count) => picked.extend(0..count),
            Pick::Clustered(count) => {
                let start = rng.u32(..=rows - count);
                picked.extend(start..start + count);
            }
            Pick::Scattered(count) => {
                let shuffled = &mut self.shuffled_rows;
                shuffled.extend(shuffled.len() as u32..rows);
                for next in 0..count as usize {
                    shuffled.swap(next, rng.usize(next..rows as usize));
                }
                picked.extend(&shuffled[..count as usize]);
            }
            Pick::Percent(chance) => picked.extend((0..rows).filter(|_| rng.u8(..100) < chance)),
        }
        self.picked.clear();
        let entities = picked.iter().map(|&row| self.entities[row as usize]);
        self.picked.extend(entities);
    }

    /// Spawns the picked rows again, after they were despawned.
    pub fn revive_picked(&mut self) {
        self.picked.clear();
        for place in 0..self.picked_rows.len() {
            let row = self.picked_rows[place];
            self.ecs.spawn(row..row + 1, &mut self.picked);
            self.entities[row as usize] = self.picked[place];
            self.tag(row);
        }
    }

    /// Spawns `rows`, and picks the new entities.
    pub fn spawn(&mut self, rows: Range<u32>, batch: bool) {
        self.picked.clear();
        if batch {
            self.ecs.spawn_batch(rows, &mut self.picked);
        } else {
            self.ecs.spawn(rows, &mut self.picked);
        }
    }

    pub fn scaffold_bytes(&self) -> usize {
        (self.entities.capacity() + self.picked.capacity()) * size_of::<E::Entity>()
            + (self.picked_rows.capacity() + self.shuffled_rows.capacity()) * size_of::<u32>()
    }
}
