//! The components in each mode, and worlds of them.

use pagemark::prelude::*;

pub const ROWS: u32 = 20_000;

pub trait Value: Component {
    fn new(number: u32) -> Self;
    fn get(&self) -> u32;
    fn bump(&mut self);
}

macro_rules! value {
    ($name:ident, $($attribute:tt)*) => {
        #[derive(Component, Clone)]
        #[component($($attribute)*)]
        pub struct $name<const N: u8 = 0>([u32; 3]);

        impl<const N: u8> Value for $name<N> {
            fn new(number: u32) -> Self {
                Self([number; 3])
            }

            fn get(&self) -> u32 {
                self.0[0]
            }

            fn bump(&mut self) {
                self.0[0] += 1;
            }
        }
    };
}
value!(Untracked, change = "none");
value!(Ticked, change = "default");
value!(Indexed, change = "indexed");
value!(Recorded, history);
value!(SparseUntracked, change = "none", storage = "SparseSet");
value!(SparseTicked, change = "default", storage = "SparseSet");
value!(SparseIndexed, change = "indexed", storage = "SparseSet");

/// A world of `T`s, and its entities in a scattered order.
pub fn populate<T: Value>() -> (World, Vec<Entity>) {
    const PRIME_STRIDE: usize = 7_919;
    let mut world = World::new();
    let spawned: Vec<_> = world.spawn_batch((1..=ROWS).map(T::new)).collect();
    world.clear_trackers();
    let scattered = (0..spawned.len()).map(|n| spawned[n * PRIME_STRIDE % spawned.len()]);
    (world, scattered.collect())
}

pub fn sum<'a, T: Value>(values: impl Iterator<Item = &'a T>) -> u64 {
    values.map(|value| u64::from(value.get())).sum()
}

pub fn total<T: Value>(world: &World) -> u64 {
    sum(world.query::<&T>().iter(world))
}

pub fn bump_each<T: Value>(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        world.get_mut::<T>(entity).expect("it has one").bump();
    }
}

/// A world of 64 archetypes, each of 10 `T`s.
pub fn populate_fragments<T: Value>() -> (World, Vec<Entity>) {
    #[derive(Component)]
    struct Bit<const N: usize>;

    fn spell<const N: usize>(world: &mut World, entity: Entity, number: usize) {
        if number >> N & 1 == 1 {
            world.entity_mut(entity).insert(Bit::<N>);
        }
    }

    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch((1..=640).map(T::new)).collect();
    for (number, &entity) in entities.iter().enumerate() {
        for spell in [
            spell::<0>, spell::<1>, spell::<2>, spell::<3>, spell::<4>, spell::<5>,
        ] {
            spell(&mut world, entity, number);
        }
    }
    world.clear_trackers();
    (world, entities)
}
