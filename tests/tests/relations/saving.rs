//! Snapshots and checksums of relationships.

use pagemark::snapshot::{LoadError, Registry, SaveError, Schema};
use pagemark::{all::*, checksum::Checksums};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_file_whose_sides_disagree_is_refused() {
    let mut world = World::new();
    let root = world.spawn_empty().id();
    let a = world.spawn(ChildOf(root)).id();
    let b = world.spawn(ChildOf(a)).id();
    let saved: Value = serde_json::from_str(&save(&world)).unwrap();
    // The links are those of `b` and `a`, and the lists those of `root` and `a`.
    let with = |links: [Entity; 2], lists: [&[Entity]; 2]| {
        let mut file = saved.clone();
        file[3] = json!([["parent", links], ["parent#sources", lists]]);
        load(&file.to_string())
    };
    assert_eq!(children(&with([a, root], [&[a], &[b]]).unwrap(), a), [b]);
    for (loaded, fault) in [
        (with([root, root], [&[a], &[b]]), "does not name it"),
        (with([a, root], [&[a], &[]]), "does not list it"),
        (with([a, root], [&[a], &[b, b]]), "twice"),
        (
            with([a, root], [&[a], &[b, Entity::PLACEHOLDER]]),
            "does not name it",
        ),
        (with([a, a], [&[], &[b, a]]), "itself"),
    ] {
        assert!(matches!(loaded, Err(LoadError::Corrupt { cause, .. }) if cause.contains(fault)));
    }
}

#[test]
fn a_file_with_a_forbidden_cycle_is_refused() {
    #[derive(Component)]
    #[relationship(relationship_target = Followers)]
    struct Follows(Entity);

    #[derive(Component)]
    #[relationship_target(relationship = Follows)]
    struct Followers(Vec<Entity>);

    struct Lenient;

    impl Schema for Lenient {
        fn register(types: &mut impl Registry) {
            types.relationship::<Follows>("parent");
        }
    }

    let mut world = World::new();
    let a = world.spawn_empty().id();
    let b = world.spawn(Follows(a)).id();
    world.entity_mut(a).insert(Follows(b));
    let text = serde_json::to_string(&world.snapshot::<Lenient>().unwrap()).unwrap();
    assert!(Lenient::load(&mut serde_json::Deserializer::from_str(&text)).is_ok());
    assert!(load(&text).unwrap_err().to_string().contains("cycle"));
}

#[test]
fn one_side_alone_cannot_be_saved() {
    struct Half;

    impl Schema for Half {
        fn register(types: &mut impl Registry) {
            types.component::<ChildOf>("parent");
            types.skip::<Children>();
        }
    }

    let mut world = World::new();
    world.spawn(children![()]);
    assert!(matches!(
        world.snapshot::<Half>(),
        Err(SaveError::Unregistered { .. })
    ));
}

#[test]
fn a_checksum_sees_the_order() {
    let (mut world, mut sums) = (
        World::new(),
        Checksums::new().relationship::<ChildOf>("parent"),
    );
    let parent = world
        .spawn(children![(), (), (), (), (), (), (), (), (), ()])
        .id();
    let [swapped, back, again] = [(); 3].map(|()| {
        world.get_mut::<Children>(parent).unwrap().swap(0, 9);
        sums.checksum(&world)
    });
    assert!(swapped != back && swapped == again);
}
