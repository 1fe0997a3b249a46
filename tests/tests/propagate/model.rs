//! Random edits, against a walk up from every entity. `Changed` and `RemovedComponents` say which
//! entities a run must write.

use fastrand::Rng;
use pagemark::{__private, all::*};
use pagemark_tests::for_each_seed;

use crate::threads::pool;

trait Number: Component {
    fn new(value: u64) -> Self;
    fn get(&self) -> u64;
}

/// Depends on the order of the whole path.
fn mix(parent: Option<u64>, local: u64) -> u64 {
    parent.unwrap_or(7).wrapping_mul(1_000_003) ^ local
}

#[derive(Component)]
#[relationship(relationship_target = Parts)]
struct PartOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = PartOf, linked_spawn)]
struct Parts(Vec<Entity>);

macro_rules! kinds {
    ($($module:ident: $Along:ty, $local:tt, $global:tt;)*) => {$(
        mod $module {
            use super::*;

            kinds!(Own $local);
            kinds!(Global $global);

            impl Inherit for Global {
                type Local = Own;
                type Along = $Along;

                fn inherit(parent: Option<&Self>, local: &Own) -> Self {
                    Self(mix(parent.map(Number::get), local.0))
                }
            }

            #[test]
            fn in_ordinary_time() {
                for_each_seed(12, |rng| play::<Global>(rng, Schedule::default()));
            }

            #[test]
            fn in_simulated_time() {
                for_each_seed(12, |rng| play::<Global>(rng, Schedule::rewindable()));
            }

            #[test]
            fn on_threads() {
                let is_kept = stringify!($global).contains("history");
                for_each_seed(1, |rng| pool(3).install(|| play_large::<Global>(rng, is_kept)));
            }
        }
    )*};
    ($Name:ident [$($option:tt)*]) => {
        #[derive(Component, Clone)]
        #[component($($option)*)]
        struct $Name(u64);

        impl Number for $Name {
            fn new(value: u64) -> Self {
                Self(value)
            }

            fn get(&self) -> u64 {
                self.0
            }
        }
    };
}

kinds! {
    indexed: ChildOf, [change = "indexed", history], [change = "indexed", history];
    half_kept: ChildOf, [history], [change = "indexed"];
    sparse: PartOf, [storage = "SparseSet"], [storage = "SparseSet", history];
}

type AnyChanged<G> = Or<(
    Changed<G>,
    Changed<<G as Inherit>::Local>,
    Changed<<G as Inherit>::Along>,
)>;

fn news<G: Inherit>(
    changed: Query<Entity, (AnyChanged<G>, Allow<Disabled>)>,
    mut values: RemovedComponents<G>,
    mut locals: RemovedComponents<G::Local>,
    mut links: RemovedComponents<G::Along>,
) -> EntityHashSet {
    let lost = values.read().chain(locals.read()).chain(links.read());
    changed.iter().chain(lost).collect()
}

#[derive(Resource)]
struct Seeds(EntityHashSet);

fn note_seeds<G: Inherit>(world: &mut World) {
    let seeds = world.run_system_cached(news::<G>).unwrap();
    world.insert_resource(Seeds(seeds));
}

/// The entity, and then its ancestors.
fn path<G: Inherit>(world: &World, entity: Entity) -> Vec<Entity> {
    let parent = |&it: &Entity| world.get::<G::Along>(it).map(Relationship::get);
    std::iter::successors(Some(entity), parent).collect()
}

fn all_entities(world: &mut World) -> Vec<Entity> {
    let mut query = world.query_filtered::<Entity, Allow<Disabled>>();
    query.iter(world).collect()
}

fn check_values<G: Inherit<Local: Number> + Number>(world: &mut World) {
    for entity in all_entities(world) {
        let local = |it| world.get::<G>(it).and(world.get::<G::Local>(it));
        if local(entity).is_some() {
            let locals = path::<G>(world, entity).into_iter().rev().filter_map(local);
            let expected = locals.fold(None, |above, it| Some(mix(above, it.get())));
            assert_eq!(world.get(entity).map(G::get), expected, "{entity}");
        }
    }
}

fn check_writes<G: Inherit>(world: &mut World) {
    let written = world.run_system_cached(news::<G>).unwrap();
    let Seeds(seeds) = world.remove_resource().unwrap();
    let expected = all_entities(world).into_iter().filter(|&entity| {
        (world.get::<G>(entity).and(world.get::<G::Local>(entity))).is_some()
            && path::<G>(world, entity).iter().any(|it| seeds.contains(it))
    });
    assert_eq!(written, expected.collect());
}

fn edit<G: Inherit<Local: Number> + Number>(world: &mut World, rng: &mut Rng, pool: &[Entity]) {
    let (value, other) = (rng.u64(..), *rng.choice(pool).unwrap());
    let link = (world.get_entity(other).is_ok()).then(|| <G::Along as Relationship>::from(other));
    let Ok(mut entity) = world.get_entity_mut(*rng.choice(pool).unwrap()) else {
        return;
    };
    match rng.u8(..24) {
        0 => _ = entity.remove::<G>(),
        1 => _ = entity.remove::<G::Local>(),
        2 => _ = entity.remove::<G::Along>(),
        3 | 4 => _ = entity.insert(G::new(value)),
        5 | 6 => _ = entity.insert(G::Local::new(value)),
        7 | 8 => _ = link.map(|link| _ = entity.insert(link)),
        9 => _ = entity.insert(Disabled),
        10 => _ = entity.remove::<Disabled>(),
        11 => _ = entity.get_mut().map(|mut it| *it = G::new(value)),
        12 if rng.u8(..4) == 0 => entity.despawn(),
        _ => _ = entity.get_mut().map(|mut it| *it = G::Local::new(value)),
    }
}

/// Adds entities, in bushes or in chains, of which few or most lack a component.
fn grow<G: Inherit<Local: Number> + Number>(world: &mut World, rng: &mut Rng, count: usize) {
    let mut pool = all_entities(world);
    let (reach, bare) = (1 << rng.u8(..7), [1, 4, 15][rng.usize(..3)]);
    for _ in 0..count {
        let mut entity = world.spawn_empty();
        if rng.u8(..16) >= bare {
            entity.insert((G::new(0), G::Local::new(rng.u64(..))));
        }
        if let Some(&parent) = pool.iter().nth_back(rng.usize(..reach)) {
            entity.insert(<G::Along as Relationship>::from(parent));
        }
        pool.push(entity.id());
    }
}

fn add_checked_run<G: Inherit<Local: Number> + Number>(schedule: &mut Schedule) {
    schedule.allow_without_history::<G>();
    let checks = (check_values::<G>, check_writes::<G>);
    schedule.add_systems((note_seeds::<G>, propagate::<G>, checks).chain());
}

/// Enough entities for threads, wide levels and journals. With history, each run is rewound and made again.
fn play_large<G: Inherit<Local: Number> + Number>(mut rng: Rng, is_kept: bool) {
    let (world, rng, mut schedule) = (&mut World::new(), &mut rng, Schedule::rewindable());
    add_checked_run::<G>(&mut schedule);
    let mut pool = Vec::new();
    // Many small trees, whose members lie together or far apart, and then one wide one.
    for at in 0..9_000 {
        let parent = match at {
            ..3_000 => (at % 6 != 0).then(|| at - rng.usize(1..=at % 6)),
            3_000..4_500 => Some(rng.usize(..3_000)),
            4_500 => None,
            _ => Some(4_500),
        };
        let mut entity = world.spawn((G::new(0), G::Local::new(rng.u64(..))));
        if let Some(parent) = parent {
            entity.insert(<G::Along as Relationship>::from(pool[parent]));
        }
        pool.push(entity.id());
    }
    let values = |world: &World| Vec::from_iter(pool.iter().map(|&it| world.get(it).map(G::get)));
    for edits in [20, 1_500] {
        (0..edits).for_each(|_| edit::<G>(world, rng, &pool));
        let (start, before) = (world.checkpoint(), values(world));
        schedule.run(world);
        if is_kept {
            world.rewind(start).unwrap();
            assert!(values(world) == before);
            schedule.run(world);
        }
    }
}

fn play<G: Inherit<Local: Number> + Number>(mut rng: Rng, mut schedule: Schedule) {
    add_checked_run::<G>(&mut schedule);
    let (world, rng) = (&mut World::new(), &mut rng);
    let (has_history, mut checkpoints) = (rng.u8(..4) != 0, Vec::new());
    grow::<G>(world, rng, 80);
    for _ in 0..70 {
        match rng.u8(..16) {
            0 | 1 => grow::<G>(world, rng, 12),
            2 | 3 if has_history => checkpoints.push(world.checkpoint()),
            4 | 5 if !checkpoints.is_empty() => {
                checkpoints.truncate(rng.usize(1..=checkpoints.len()));
                world.rewind(*checkpoints.last().unwrap()).unwrap();
            }
            6 => world.shrink_to_fit(),
            7 => {
                let left = __private::stamps_left(world);
                __private::skip_ticks(world, left.saturating_sub(rng.u64(..6)));
            }
            8..12 => schedule.run(world),
            _ => {
                let pool = all_entities(world);
                for _ in 0..pool.len().min(1 << rng.u8(..8)) {
                    edit::<G>(world, rng, &pool);
                }
            }
        }
    }
    schedule.run(world);
}
