//! A checksum follows the values, and nothing else.

use std::cell::Cell;
use std::collections::HashMap;

use fastrand::Rng;
use pagemark::checksum::{Checksums, Mismatch, Report};
use pagemark::prelude::*;
use pagemark_tests::{catch, for_each_seed, panic_message};
use serde::{Serialize, Serializer};

pagemark_tests::check_layouts!();

#[derive(Component, Clone, Debug, Serialize)]
#[component(change = "indexed", page = 16, history)]
struct Paged(u8);

#[derive(Component, Clone, Debug, Serialize)]
#[component(storage = "SparseSet", history)]
struct Sparse(u8);

#[derive(Component, Debug, Serialize)]
struct Plain(u8);

#[derive(Resource, Clone, Debug, Serialize)]
#[resource(history)]
struct Level(u8);

#[derive(Component)]
struct Unchecked;

fn checksums() -> Checksums {
    (Checksums::new().component::<Paged>("paged"))
        .component::<Sparse>("sparse")
        .component::<Plain>("plain")
        .resource::<Level>("level")
}

fn contents(world: &World) -> String {
    let mut rows = world.query::<(Entity, AnyOf<(&Paged, &Sparse, &Plain)>)>();
    let mut rows: Vec<_> = rows.iter(world).collect();
    rows.sort_by_key(|row| row.0);
    format!("{rows:?} {:?}", world.get_resource::<Level>())
}

fn edit(world: &mut World, random: &mut Rng, checkpoints: &mut Vec<Checkpoint>) {
    let all: Vec<Entity> = world.query::<Entity>().iter(world).collect();
    let value = random.u8(..3);
    let Some(&target) = random.choice(&all) else {
        world.spawn(Paged(value));
        return;
    };
    match random.u8(..17) {
        0 | 1 => _ = world.spawn((Paged(value), Plain(value))),
        2 => _ = world.despawn(target),
        3 => _ = world.entity_mut(target).insert((Sparse(value), Unchecked)),
        4 => _ = world.entity_mut(target).insert(Plain(value)),
        5 => _ = world.entity_mut(target).remove::<(Sparse, Plain)>(),
        6 => _ = world.entity_mut(target).remove::<(Paged, Unchecked)>(),
        7 => _ = world.get_mut::<Paged>(target).map(|mut it| it.0 = value),
        8 => (world.query::<&mut Sparse>().iter_mut(world)).for_each(|mut it| it.0 = value),
        9 => world.insert_resource(Level(value)),
        10 => _ = world.remove_resource::<Level>(),
        11 => _ = world.get_resource_mut::<Level>().map(|mut it| it.0 = value),
        12 if world.contains_resource::<Level>() => {
            world.resource_scope(|_, mut level: Mut<Level>| level.0 = value);
        }
        13 => checkpoints.push(world.checkpoint()),
        14 if !checkpoints.is_empty() => {
            checkpoints.truncate(random.usize(1..=checkpoints.len()));
            world.rewind(checkpoints[checkpoints.len() - 1]).unwrap();
        }
        15 => pagemark::__private::skip_ticks(world, 1 << random.u8(..34)),
        _ => world.clear_trackers(),
    }
}

#[test]
fn checksums_are_equal_exactly_when_contents_are() {
    for_each_seed(30, |mut random| {
        let (mut world, mut checkpoints) = (World::new(), Vec::new());
        let (mut often, mut seldom) = (checksums(), checksums());
        let (mut by_contents, mut by_checksum) = (HashMap::new(), HashMap::new());
        for _ in 0..400 {
            edit(&mut world, &mut random, &mut checkpoints);
            let (checksum, contents) = (often.checksum(&world), contents(&world));
            assert_eq!(
                *by_contents.entry(contents.clone()).or_insert(checksum),
                checksum
            );
            assert_eq!(
                *by_checksum.entry(checksum).or_insert(contents.clone()),
                contents
            );
            if random.u8(..20) == 0 {
                assert_eq!(seldom.checksum(&world), checksum);
                assert_eq!(checksums().checksum(&world), checksum);
            }
        }
    });
}

#[test]
fn a_flood_of_removals_is_not_missed() {
    let (mut world, mut kept) = (World::new(), checksums());
    let all: Vec<_> = world.spawn_batch((0..5_000).map(|_| Paged(1))).collect();
    kept.checksum(&world);
    world.despawn_batch(all[1..].iter().copied());
    for _ in 0..1_000 {
        world.spawn(Paged(2)).despawn();
    }
    assert_eq!(kept.checksum(&world), checksums().checksum(&world));
}

thread_local!(static HASHED: Cell<usize> = const { Cell::new(0) });

/// It counts how often it is hashed, and fails if it is negative.
#[derive(Component, Clone)]
#[component(change = "indexed", history)]
struct Probe(i32);

#[derive(Resource, Serialize)]
struct Holder(Probe);

impl Serialize for Probe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        HASHED.set(HASHED.get() + 1);
        let value = u32::try_from(self.0).map_err(serde::ser::Error::custom)?;
        serializer.serialize_u32(value)
    }
}

fn probes() -> Checksums {
    (Checksums::new().component::<Probe>("probe")).resource::<Holder>("holder")
}

#[test]
fn only_what_changed_is_hashed() {
    let (mut world, mut checksums) = (World::new(), probes());
    let all: Vec<_> = world.spawn_batch((0..10_000).map(Probe)).collect();
    world.insert_resource(Holder(Probe(0)));
    let mut hashed = |world: &World| (HASHED.set(0), checksums.checksum(world), HASHED.get()).2;
    assert_eq!([hashed(&world), hashed(&world)], [10_001, 0]);

    let before = world.checkpoint();
    for row in [7, 4_000, 9_999] {
        world.get_mut::<Probe>(all[row]).unwrap().0 = 1;
    }
    assert_eq!(hashed(&world), 3);
    world.rewind(before).unwrap();
    assert_eq!(hashed(&world), 3);
    world.resource_mut::<Holder>().0.0 = 1;
    assert_eq!([hashed(&world), hashed(&world)], [1, 0]);
}

#[test]
fn a_failure_names_the_type_and_loses_nothing() {
    let (mut world, mut kept) = (World::new(), probes());
    let [good, bad] = [0, 0].map(|value| world.spawn(Probe(value)).id());
    kept.checksum(&world);
    world.get_mut::<Probe>(good).unwrap().0 = 5;
    world.get_mut::<Probe>(bad).unwrap().0 = -1;
    assert!(
        catch(|| kept.checksum(&world))
            .unwrap_err()
            .contains("Probe`")
    );
    world.despawn(bad);
    assert_eq!(kept.checksum(&world), probes().checksum(&world));
}

#[test]
fn another_world_is_refused() {
    let mut checksums = checksums();
    checksums.checksum(&World::new());
    assert!(panic_message(|| checksums.checksum(&World::new())).contains("another world"));
}

fn checksum_of<T: Serialize + Send + Sync + 'static>(value: T) -> u64 {
    #[derive(Component, Serialize)]
    struct Value<T: Send + Sync + 'static>(T);

    let mut world = World::new();
    world.spawn(Value(value));
    (Checksums::new().component::<Value<T>>("value")).checksum(&world)
}

#[test]
fn what_varies_between_machines_does_not_count() {
    assert_eq!(checksum_of(vec![7_usize]), checksum_of(vec![7_u64]));
    assert_eq!(checksum_of(0x0102_u16), checksum_of([2_u8, 1]));
    assert_eq!(checksum_of(f32::NAN), checksum_of(-f32::NAN));
    assert_eq!(checksum_of(f64::NAN), checksum_of(f64::from_bits(!0 - 5)));
    let map = |shift: u32| {
        (0..50)
            .map(|key| (key, (key + shift) % 50))
            .collect::<HashMap<_, _>>()
    };
    assert_eq!(checksum_of(map(0)), checksum_of(map(0)));
    assert_ne!(checksum_of(map(0)), checksum_of(map(1)));
}

#[test]
fn values_that_behave_differently_differ() {
    #[derive(Serialize)]
    struct Pair {
        #[serde(skip_serializing_if = "Option::is_none")]
        a: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        b: Option<u8>,
    }

    #[derive(Serialize)]
    struct Named {
        #[serde(skip_serializing_if = "str::is_empty")]
        name: &'static str,
    }

    let named = |name| checksum_of(Named { name });
    assert_ne!(named(""), named("name"));
    let pair = |a, b| checksum_of(Pair { a, b });
    assert_ne!(pair(Some(1), None), pair(None, Some(1)));
    assert_ne!(checksum_of(0.0_f32), checksum_of(-0.0_f32));
    assert_ne!(checksum_of(("ab", "c")), checksum_of(("a", "bc")));
    assert_ne!(
        checksum_of([vec![1_u8], vec![]]),
        checksum_of([vec![], vec![1_u8]])
    );
    assert_ne!(checksum_of(Ok::<u8, u8>(1)), checksum_of(Err::<u8, u8>(1)));
}

/// Every platform must get this number.
#[test]
fn a_known_value_has_a_known_checksum() {
    let map = HashMap::from([('a', -1_i128), ('b', 2)]);
    let value = (
        1_usize,
        -2_isize,
        1.5_f32,
        f64::NAN,
        "é",
        vec![Some(3_u16), None],
        map,
        true,
    );
    assert_eq!(checksum_of(value), 4_274_503_047_444_861_603);
}

#[test]
fn a_report_names_the_first_type_and_entity() {
    let report = |change: fn(&mut World, [Entity; 3])| {
        let mut world = World::new();
        let ids = [1, 2, 3].map(|value| world.spawn((Paged(value), Plain(0))).id());
        world.insert_resource(Level(1));
        change(&mut world, ids);
        let sent = bincode::serialize(&checksums().report(&world)).unwrap();
        bincode::deserialize::<Report>(&sent).unwrap()
    };
    let base = report(|_, _| {});
    let against = |change| {
        base.first_difference(&report(change))
            .map(|it| it.to_string())
    };

    assert_eq!(
        against(|world, ids| _ = world.entity_mut(ids[0]).insert(Unchecked)),
        None
    );
    let swapped = against(|world, ids| {
        world.entity_mut(ids[0]).insert(Plain(9));
        world.entity_mut(ids[2]).insert(Paged(2));
        world.entity_mut(ids[1]).insert(Paged(3));
    });
    assert_eq!(
        swapped.unwrap(),
        "\"paged\" of entity 1v1 has different values"
    );
    let gone = against(|world, ids| _ = world.despawn(ids[1]));
    assert_eq!(
        gone.unwrap(),
        "\"paged\" of entity 1v1 exists only in the first report"
    );
    let extra = against(|world, ids| _ = world.entity_mut(ids[2]).insert(Sparse(0)));
    assert_eq!(
        extra.unwrap(),
        "\"sparse\" of entity 2v1 exists only in the second report"
    );
    let level = against(|world, _| world.insert_resource(Level(2)));
    assert_eq!(level.unwrap(), "\"level\" has different values");

    let other = base.first_difference(&probes().report(&World::new()));
    assert_eq!(other.unwrap().mismatch, Mismatch::Types);
}

#[test]
fn a_slip_in_the_list_of_types_is_refused() {
    use pagemark_tests::panic_message;

    let level = || Checksums::new().component::<Level>("level");
    let mut world = World::new();
    world.insert_resource(Level(1));
    assert!(panic_message(|| level().checksum(&world)).contains("list it with `resource`"));
    level().resource::<Level>("the level").checksum(&world);

    assert!(panic_message(|| level().component::<Level>("other")).contains("twice"));
    assert!(panic_message(|| level().resource::<Level>("level")).contains("twice"));
}
