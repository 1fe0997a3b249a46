//! The large world of each tracking mode.

use criterion::{BenchmarkGroup, measurement::WallTime};
use fastrand::Rng;
use pagemark::prelude::*;

pub const ROWS: usize = 1_000_000;
pub const WRITES: usize = 1_000;

pub type Group<'a> = BenchmarkGroup<'a, WallTime>;

/// A position of 12 bytes, in one mode.
pub trait Position: Component + Default {
    const MODE: &str;

    fn x(&self) -> f32;
    fn step(&mut self, by: [f32; 3]);
}

macro_rules! position {
    ($name:ident, $change:tt, $mode:literal) => {
        #[derive(Component, Default)]
        #[component(change = $change)]
        pub struct $name([f32; 3]);

        impl Position for $name {
            const MODE: &str = $mode;

            #[inline]
            fn x(&self) -> f32 {
                self.0[0]
            }

            #[inline]
            fn step(&mut self, by: [f32; 3]) {
                self.0 = std::array::from_fn(|axis| self.0[axis] + by[axis]);
            }
        }
    };
}

position!(Untracked, "none", "untracked");
position!(Plain, "default", "default");
position!(Indexed, "indexed", "indexed");

#[derive(Component)]
#[component(change = "none")]
pub struct Velocity(pub [f32; 3]);

pub const STEP: [f32; 3] = [1.0, 0.5, 0.25];

/// `ROWS` entities with a `P` and a `Velocity`.
pub struct Crowd<P> {
    pub world: World,
    pub in_order: Vec<Entity>,
    /// In the same random order for every mode.
    pub shuffled: Vec<Entity>,
    mode: std::marker::PhantomData<P>,
}

impl<P: Position> Default for Crowd<P> {
    fn default() -> Self {
        let mut world = World::new();
        let rows = (0..ROWS).map(|_| (P::default(), Velocity(STEP)));
        let in_order: Vec<Entity> = world.spawn_batch(rows).collect();
        let mut shuffled = in_order.clone();
        Rng::with_seed(1).shuffle(&mut shuffled);
        Self {
            world,
            in_order,
            shuffled,
            mode: std::marker::PhantomData,
        }
    }
}

/// Writes the `P` of each entity, through `World::get_mut`.
pub fn move_each<P: Position>(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        world.get_mut::<P>(entity).expect("all have one").step(STEP);
    }
}
