//! A checksum follows the values, and nothing else.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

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
    assert_eq!(checksum_of(-7_isize), checksum_of(-7_i64));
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

#[track_caller]
fn assert_all_differ(checksums: &[u64]) {
    for (place, checksum) in checksums.iter().enumerate() {
        let first = checksums.iter().position(|other| other == checksum);
        assert_eq!(first, Some(place), "these two hash alike");
    }
}

/// An untagged enum shows serde only what its variant holds, so each of these could be a variant.
macro_rules! assert_all_differ {
    ($($value:expr),* $(,)?) => { assert_all_differ(&[$(checksum_of($value)),*]) };
}

#[test]
fn the_same_bytes_of_another_kind_differ() {
    struct Bytes(&'static [u8]);

    impl Serialize for Bytes {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bytes(self.0)
        }
    }

    assert_all_differ![
        0_u8,
        0_i8,
        false,
        "\0",
        Bytes(&[0]),
        [0_u8],
        vec![0_u8],
        Some(0_u8)
    ];
    assert_all_differ![
        0_u16,
        0_i16,
        [0_u8; 2],
        (0_u8, 0_i8),
        (0_i8, 0_u8),
        ((0_u8,), 0_u8)
    ];
    assert_all_differ![0_u32, 0_i32, 0_f32, '\0', u32::MAX, -1_i32, f32::NAN];
    assert_all_differ![
        0_u64,
        0_i64,
        0_f64,
        "",
        Bytes(&[]),
        HashMap::<u8, u8>::new()
    ];
    assert_all_differ![0_u128, 0_i128, [0_u64; 2]];
}

#[test]
fn values_that_hold_nothing_differ() {
    #[derive(Serialize)]
    struct Red;
    #[derive(Serialize)]
    struct Blue;
    #[derive(Serialize)]
    struct Braces {}
    #[derive(Serialize)]
    struct Brackets();

    assert_all_differ![
        (),
        Red,
        Blue,
        Braces {},
        Brackets(),
        None::<()>,
        Some(()),
        Some(None::<()>),
        [(); 0],
        [(); 1],
        [(); 2],
        vec![(); 0],
        vec![(); 1],
        vec![(); 2],
        vec![vec![(); 0]],
        "",
        HashMap::<(), ()>::new(),
        HashMap::from([((), ())]),
        ((), 1_u8),
        (1_u8, ()),
    ];
}

#[test]
fn untagged_variants_differ_by_their_names() {
    #[derive(Serialize)]
    struct Metres(u32);
    #[derive(Serialize)]
    struct Feet(u32);
    #[derive(Serialize)]
    enum Door {
        Open,
    }
    #[derive(Serialize)]
    enum Shop {
        Open,
    }

    #[derive(Serialize)]
    #[serde(untagged)]
    enum Job {
        Dig { depth: u32 },
        Build { floor: u32 },
        North { steps_to_walk_north: u32 },
        South { steps_to_walk_south: u32 },
        Left { left_hand_holds_item: u32 },
        Lent { lent_hand_holds_item: u32 },
        Split { a: u16, bc: u16 },
        Moved { ab: u16, c: u16 },
        Swapped { bc: u16, a: u16 },
        Count(u32),
        Far(Metres),
        High(Feet),
        Enter(Door),
        Buy(Shop),
        Rest,
    }

    assert_all_differ![
        Job::Dig { depth: 0 },
        Job::Build { floor: 0 },
        Job::North {
            steps_to_walk_north: 0
        },
        Job::South {
            steps_to_walk_south: 0
        },
        Job::Left {
            left_hand_holds_item: 0
        },
        Job::Lent {
            lent_hand_holds_item: 0
        },
        Job::Split { a: 0, bc: 0 },
        Job::Moved { ab: 0, c: 0 },
        Job::Swapped { bc: 0, a: 0 },
        Job::Count(0),
        Job::Far(Metres(0)),
        Job::High(Feet(0)),
        Job::Enter(Door::Open),
        Job::Buy(Shop::Open),
        Job::Rest,
    ];
}

#[test]
fn flattened_and_skipped_fields_differ_where_serde_shows_it() {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Load {
        Ore { ore: u8 },
        Debt { ore: i8 },
        Gas { gas: u8 },
    }

    #[derive(Serialize)]
    struct Cart {
        #[serde(flatten)]
        load: Option<Load>,
        #[serde(skip_serializing_if = "Option::is_none")]
        gas: Option<u8>,
    }

    #[derive(Serialize)]
    struct Hands(
        #[serde(skip_serializing_if = "Option::is_none")] Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")] Option<i8>,
    );

    let cart = |load, gas| Cart { load, gas };
    assert_all_differ![
        cart(None, None),
        cart(None, Some(1)),
        cart(Some(Load::Ore { ore: 1 }), None),
        cart(Some(Load::Debt { ore: 1 }), None),
        cart(Some(Load::Gas { gas: 1 }), None),
        Hands(None, None),
        Hands(Some(1), None),
        Hands(None, Some(1)),
    ];
}

/// The manual's caveats.
#[test]
fn what_serde_does_not_show_is_not_seen() {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Change {
        Heal(u8),
        Hurt(u8),
    }

    #[derive(Serialize)]
    struct Hands(
        #[serde(skip_serializing_if = "Option::is_none")] Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")] Option<u8>,
    );

    #[derive(Serialize)]
    struct Foot {
        toes: u8,
    }

    #[derive(Serialize)]
    struct Feet {
        #[serde(flatten)]
        left: Foot,
        #[serde(flatten)]
        right: Foot,
    }

    assert_eq!(checksum_of(Change::Heal(1)), checksum_of(Change::Hurt(1)));
    assert_eq!(
        checksum_of(Hands(Some(1), None)),
        checksum_of(Hands(None, Some(1)))
    );
    let feet = |toes: [u8; 2]| {
        let [left, right] = toes.map(|toes| Foot { toes });
        checksum_of(Feet { left, right })
    };
    assert_eq!(feet([4, 5]), feet([5, 4]));
}

#[test]
fn untagged_trees_hash_alike_exactly_when_they_are_equal() {
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
    #[serde(untagged)]
    enum Tree {
        Unit,
        Unsigned(u8),
        Signed(i8),
        Text(String),
        Maybe(Option<Box<Tree>>),
        Pair(Box<Tree>, Box<Tree>),
        Left { left: Box<Tree> },
        Right { right: Box<Tree> },
        Tagged(Result<Box<Tree>, Box<Tree>>),
        List(Vec<Tree>),
        Map(BTreeMap<Tree, Tree>),
    }

    fn grow(random: &mut Rng, depth: u8) -> Tree {
        let (kind, count) = (random.u8(..if depth == 0 { 4 } else { 14 }), random.u8(..4));
        let mut child = || grow(random, depth - 1);
        match kind {
            0 => Tree::Unit,
            1 => Tree::Unsigned(count % 2),
            2 => Tree::Signed(count as i8 % 2),
            3 => Tree::Text("\0".repeat(count.into())),
            4 => Tree::Maybe((count != 0).then(|| child().into())),
            5 => Tree::Pair(child().into(), child().into()),
            6 => Tree::Left {
                left: child().into(),
            },
            7 => Tree::Right {
                right: child().into(),
            },
            8 => Tree::Tagged(Ok(child().into())),
            9 => Tree::Tagged(Err(child().into())),
            10 => Tree::Map((0..count).map(|_| (child(), child())).collect()),
            _ => Tree::List((0..count).map(|_| child()).collect()),
        }
    }

    #[derive(Resource, Serialize)]
    struct Root(Tree);

    for_each_seed(2, |mut random| {
        let (mut world, mut checksums) = (World::new(), Checksums::new().resource::<Root>("root"));
        let (mut by_tree, mut by_checksum) = (HashMap::new(), HashMap::new());
        for depth in (1..4).cycle().take(15_000) {
            let tree = grow(&mut random, depth);
            world.insert_resource(Root(tree.clone()));
            let checksum = checksums.checksum(&world);
            assert_eq!(*by_checksum.entry(checksum).or_insert(tree.clone()), tree);
            assert_eq!(*by_tree.entry(tree).or_insert(checksum), checksum);
        }
    });
}

/// Every platform must get this number, whatever its byte order.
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
        Ok::<_, ()>(std::time::Duration::new(1, 2)),
    );
    assert_eq!(checksum_of(value), 4_233_095_537_179_255_077);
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

#[test]
fn a_slip_is_refused_after_earlier_checksums_too() {
    let refuses = |checksums: &mut Checksums, world: &World| {
        panic_message(|| checksums.checksum(world)).contains("list it with `resource`")
    };
    let (mut world, mut early) = (World::new(), Checksums::new().component::<Level>("level"));
    world.insert_resource(Holder(Probe(0)));
    early.checksum(&world);
    world.remove_resource::<Holder>();
    world.insert_resource(Level(1));
    assert!(refuses(&mut early, &world));
    assert!(refuses(&mut early, &world));

    let mut late = Checksums::new();
    late.checksum(&world);
    assert!(refuses(&mut late.component::<Level>("level"), &world));
}
