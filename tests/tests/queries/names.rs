//! Names, and collections of entities.

use std::{collections::BTreeSet, hash::BuildHasher};

use pagemark::{
    all::*,
    checksum::Checksums,
    snapshot::{Loaded, Registry, Schema},
};

struct Listed;

impl Schema for Listed {
    fn register(types: &mut impl Registry) {
        types.component::<Name>("name");
        types.component::<Disabled>("disabled");
    }
}

struct Empty;

impl Schema for Empty {
    fn register(_: &mut impl Registry) {}
}

#[test]
fn names_and_disabling_are_rewound_saved_and_summed() {
    let sums = || {
        Checksums::new()
            .component::<Name>("name")
            .component::<Disabled>("disabled")
    };
    let (mut world, mut checksums) = (World::new(), sums());
    let hero = world.spawn(Name::new("Ada")).id();
    let before = world.checkpoint();
    let first = checksums.checksum(&world);
    world.get_mut::<Name>(hero).unwrap().set("Bea");
    let renamed = checksums.checksum(&world);
    world.entity_mut(hero).insert(Disabled);
    let disabled = checksums.checksum(&world);
    assert!(first != renamed && renamed != disabled);

    let refusal = world.snapshot::<Empty>().err().unwrap().to_string();
    assert!(
        refusal.contains("Name") && refusal.contains("Disabled"),
        "{refusal}"
    );
    let text = serde_json::to_string(&world.snapshot::<Listed>().unwrap()).unwrap();
    let loaded = serde_json::from_str::<Loaded<Listed>>(&text)
        .unwrap()
        .into_world();
    assert_eq!(sums().checksum(&loaded), disabled);
    assert!(loaded.query::<&Name>().query(&loaded).is_empty());

    world.rewind(before).unwrap();
    assert_eq!(world.query::<&Name>().single(&world), Ok(&"Ada".into()));
    assert_eq!(checksums.checksum(&world), first);
}

fn entity(index: u32) -> Entity {
    Entity::from_raw_u32(index).unwrap()
}

#[test]
fn a_raw_index_names_its_first_entity() {
    assert_eq!(entity(0), World::new().spawn_empty().id());
    assert_eq!(Entity::from_raw_u32(u32::MAX), None);
}

#[test]
fn equal_collections_serialize_alike() {
    let small = EntityHashSet::from_iter((0..50).map(entity));
    let mut roomy = EntityHashSet::with_capacity(5_000);
    roomy.extend(&small);
    let bytes = bincode::serialize(&small).unwrap();
    assert_eq!(bincode::serialize(&roomy).unwrap(), bytes);
    assert_eq!(
        bincode::deserialize::<EntityHashSet>(&bytes).unwrap(),
        small
    );
    assert_eq!((&small - &EntityHashSet::from([entity(3)])).len(), 49);

    let map = EntityHashMap::from_iter(small.into_iter().map(|it| (it, it.index())));
    let bytes = bincode::serialize(&map).unwrap();
    assert_eq!(
        bincode::deserialize::<EntityHashMap<usize>>(&bytes).unwrap()[&entity(7)],
        7
    );
}

#[test]
fn indexes_and_generations_both_spread_over_buckets() {
    for step in [1, 1 << 32, 1 << 42] {
        let hash = |number: u64| EntityHash.hash_one(Entity::from_bits(1 + number * step));
        let buckets = BTreeSet::from_iter((0..1_024).map(|number| hash(number) % 1_024));
        assert!(
            buckets.len() > 512,
            "{} buckets for steps of {step}",
            buckets.len()
        );
    }
}
