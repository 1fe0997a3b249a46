//! The workloads that `benches/instructions.sh` counts. With no argument it lists them; with a
//! name it runs that one and prints a checksum.
//!
//! It is built against old commits too, so it keeps to the oldest API and needs no other crate.

use std::hint::black_box;
use std::process::ExitCode;

use pagemark::prelude::*;

const ROWS: u32 = 20_000;

/// Callgrind counts what runs inside this function, which it finds by name.
#[inline(never)]
fn counted(work: &mut dyn FnMut()) {
    black_box(work)();
    // Not a tail call, so that the function is still on the stack during the work.
    black_box(());
}

trait Value: Component {
    fn new(number: u32) -> Self;
    fn get(&self) -> u32;
    fn bump(&mut self);
}

macro_rules! value {
    ($name:ident, $($attribute:tt)*) => {
        #[derive(Component)]
        #[component($($attribute)*)]
        struct $name<const N: u8 = 0>([u32; 3]);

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
value!(SparseUntracked, change = "none", storage = "SparseSet");
value!(SparseTicked, change = "default", storage = "SparseSet");
value!(SparseIndexed, change = "indexed", storage = "SparseSet");

/// A world of `T`s, and its entities in a scattered order.
fn populate<T: Value>() -> (World, Vec<Entity>) {
    const PRIME_STRIDE: usize = 7_919;
    let mut world = World::new();
    let spawned: Vec<_> = world.spawn_batch((1..=ROWS).map(T::new)).collect();
    world.clear_trackers();
    let scattered = (0..spawned.len()).map(|n| spawned[n * PRIME_STRIDE % spawned.len()]);
    (world, scattered.collect())
}

fn sum<'a, T: Value>(values: impl Iterator<Item = &'a T>) -> u64 {
    values.map(|value| u64::from(value.get())).sum()
}

fn total<T: Value>(world: &World) -> u64 {
    sum(world.query::<&T>().iter(world))
}

fn spawn<T: Value>() -> u64 {
    let mut world = World::new();
    counted(&mut || (0..ROWS).for_each(|n| _ = world.spawn(T::new(n))));
    total::<T>(&world)
}

fn spawn_batch<T: Value>() -> u64 {
    let mut world = World::new();
    counted(&mut || _ = world.spawn_batch((0..ROWS).map(T::new)));
    total::<T>(&world)
}

fn despawn<T: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    counted(&mut || entities[1..].iter().for_each(|&e| _ = world.despawn(e)));
    total::<T>(&world)
}

fn insert_on<Extra: Value>(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        world.entity_mut(entity).insert(Extra::new(1));
    }
}

fn insert<T: Value, Extra: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    counted(&mut || insert_on::<Extra>(&mut world, &entities));
    total::<Extra>(&world)
}

fn remove<T: Value, Extra: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    insert_on::<Extra>(&mut world, &entities);
    counted(&mut || {
        for &entity in &entities[1..] {
            world.entity_mut(entity).remove::<Extra>();
        }
    });
    total::<Extra>(&world)
}

fn get<T: Value>() -> u64 {
    let (world, entities) = populate::<T>();
    let mut found = 0;
    counted(&mut || found = sum(entities.iter().filter_map(|&e| world.get::<T>(e))));
    found
}

fn bump_each<T: Value>(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        world.get_mut::<T>(entity).expect("it has one").bump();
    }
}

fn get_mut<T: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    counted(&mut || bump_each::<T>(&mut world, &entities));
    total::<T>(&world)
}

fn query_get_mut<T: Value>() -> u64 {
    let (mut world, entities) = populate::<T>();
    let mut query = world.query::<&mut T>();
    counted(&mut || {
        for &entity in &entities {
            let value = query.get_mut(&mut world, entity);
            value.expect("it has one").bump();
        }
    });
    total::<T>(&world)
}

fn iter_mut<T: Value>() -> u64 {
    let (mut world, _) = populate::<T>();
    let mut query = world.query::<&mut T>();
    counted(&mut || {
        for mut value in query.iter_mut(&mut world) {
            value.bump();
        }
    });
    total::<T>(&world)
}

fn changed<T: Value + Tracked>() -> u64 {
    let (mut world, entities) = populate::<T>();
    bump_each::<T>(&mut world, &entities[..entities.len() / 20]);
    let mut query = world.query_filtered::<&T, Changed<T>>();
    let mut found = 0;
    counted(&mut || found = sum(query.iter(&world)));
    found
}

type Workload = (&'static str, fn() -> u64);

fn in_any_mode<T: Value, Table: Value, Sparse: Value>() -> Vec<Workload> {
    vec![
        ("spawn", spawn::<T>),
        ("spawn_batch", spawn_batch::<T>),
        ("despawn", despawn::<T>),
        ("insert table", insert::<T, Table>),
        ("remove table", remove::<T, Table>),
        ("insert sparse", insert::<T, Sparse>),
        ("remove sparse", remove::<T, Sparse>),
        ("get", get::<T>),
        ("get_mut", get_mut::<T>),
        ("query get_mut", query_get_mut::<T>),
        ("iter_mut", iter_mut::<T>),
    ]
}

fn with_tracking<T: Value + Tracked, Table: Value, Sparse: Value>() -> Vec<Workload> {
    let mut workloads = in_any_mode::<T, Table, Sparse>();
    workloads.push(("Changed", changed::<T>));
    workloads
}

fn main() -> ExitCode {
    let none = in_any_mode::<Untracked, Untracked<1>, SparseUntracked>();
    let default = with_tracking::<Ticked, Ticked<1>, SparseTicked>();
    let indexed = with_tracking::<Indexed, Indexed<1>, SparseIndexed>();
    let modes = [("none", none), ("default", default), ("indexed", indexed)];
    let mut all = modes.into_iter().flat_map(|(mode, workloads)| {
        let named = move |(name, run)| (format!("{name}, {mode}"), run);
        workloads.into_iter().map(named)
    });

    let Some(wanted) = std::env::args().nth(1) else {
        all.for_each(|(name, _)| println!("{name}"));
        return ExitCode::SUCCESS;
    };
    let Some((_, run)) = all.find(|(name, _)| *name == wanted) else {
        eprintln!("no workload is called {wanted:?}; run with no argument for the list");
        return ExitCode::FAILURE;
    };
    println!("{}", run());
    ExitCode::SUCCESS
}
