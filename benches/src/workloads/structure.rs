//! Spawning entities, and adding and removing components.

use std::marker::PhantomData;

use super::ecs::*;
use super::population::{Digest, bodies, populate};
use super::writing::digest_changes;
use super::{Part, Position};
use crate::harness::Workload;

pub struct Spawn {
    world: World,
    rows: usize,
}

impl Spawn {
    pub fn new(rows: usize) -> Self {
        Self {
            world: World::new(),
            rows,
        }
    }
}

impl Workload for Spawn {
    fn prepare(&mut self) {
        self.world = World::new();
    }

    fn run(&mut self) {
        self.world.spawn_batch(bodies(self.rows));
    }

    fn checksum(&mut self) -> u64 {
        digest_changes(&mut self.world)
    }
}

type Six<const GROUP: u8> = (
    Part<GROUP, 0>,
    Part<GROUP, 1>,
    Part<GROUP, 2>,
    Part<GROUP, 3>,
    Part<GROUP, 4>,
    Part<GROUP, 5>,
);

/// Every size of bundle contains this one.
pub type Small = Part<0, 0>;
pub type Big = Six<0>;
pub type VeryBig = (Six<0>, Six<1>, Six<2>, Six<3>, Six<4>);

/// Two halves take turns to hold the bundle, so that the checksum sees both steps.
pub struct AddRemove<B> {
    world: World,
    holders: Vec<Entity>,
    others: Vec<Entity>,
    bundle: PhantomData<B>,
}

impl<B: Bundle + Default> AddRemove<B> {
    pub fn new(rows: usize) -> Self {
        let (mut world, mut holders) = populate(2 * rows, 1);
        let others = holders.split_off(rows);
        Self::add(&mut world, &holders);
        Self {
            world,
            holders,
            others,
            bundle: PhantomData,
        }
    }

    fn add(world: &mut World, entities: &[Entity]) {
        for &entity in entities {
            world.entity_mut(entity).insert(B::default());
        }
    }
}

impl<B: Bundle + Default> Workload for AddRemove<B> {
    /// Lets bevy_ecs drop its log of removals, as it would between frames.
    fn prepare(&mut self) {
        self.world.clear_trackers();
    }

    fn run(&mut self) {
        Self::add(&mut self.world, &self.others);
        for &entity in &self.holders {
            self.world.entity_mut(entity).remove::<B>();
        }
        std::mem::swap(&mut self.holders, &mut self.others);
    }

    fn checksum(&mut self) -> u64 {
        let mut digest = Digest::default();
        let mut holders = self.world.query_filtered::<&Position, With<Small>>();
        holders.iter(&self.world).for_each(|at| digest.add(at));
        digest.0
    }
}
