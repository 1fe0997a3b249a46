//! What `save` and `load` bring back.

use std::{collections::BTreeMap, fmt::Debug, marker::PhantomData};

use pagemark::{
    all::*,
    checksum::Checksums,
    snapshot::{Registry, SaveError, Schema},
};
use pagemark_tests::for_each_seed;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{forging::save, scene::*};

pub trait Plain: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Plain for T {}

#[derive(Resource, Serialize, Deserialize)]
pub struct Holds<T: Send + Sync + 'static>(pub T);

/// The schema of a `Holds<T>`, as a component and as a resource.
pub struct Only<T>(PhantomData<T>);

impl<T: Plain> Schema for Only<T> {
    fn register(types: &mut impl Registry) {
        types.component::<Holds<T>>("held");
        types.resource::<Holds<T>>("held");
    }
}

/// By `Debug`, under which a NaN equals itself.
pub fn assert_comes_back<T: Plain + Debug>(value: impl Fn() -> T) {
    let mut world = World::new();
    let entity = world.spawn(Holds(value())).id();
    world.insert_resource(Holds(value()));
    let world = World::load::<Only<T>>(&save::<Only<T>>(&world)[..]).unwrap();
    for Holds::<T>(loaded) in [world.get(entity).unwrap(), world.resource()] {
        assert_eq!(format!("{loaded:?}"), format!("{:?}", value()));
    }
}

pub fn save_refusal<T: Plain>(value: T) -> String {
    let (mut world, mut file) = (World::new(), Vec::new());
    world.spawn(Holds(value));
    let error = world.save::<Only<T>>(&mut file).unwrap_err();
    assert!(matches!(&error, SaveError::Unwritable { name, .. } if name == "held"));
    assert!(error.to_string().contains("Holds<") && file.is_empty());
    error.to_string()
}

#[test]
fn random_worlds_keep_their_values_order_ids_and_actors() {
    for_each_seed(10, |mut random| {
        let mut world = World::new();
        world.add_actor(wander);
        for _ in 0..5 {
            edit(&mut world, &mut random, 30);
            world.run_round();
        }
        let file = save::<Game>(&world);
        let mut loaded = World::load::<Game>(&file[..]).unwrap();
        assert_eq!(save::<Game>(&loaded), file);
        loaded.resume_simulation();
        loaded.add_actor(wander);
        for world in [&mut world, &mut loaded] {
            world.run_round();
            edit(world, &mut random.clone(), 30);
            world.run_round();
        }
        assert_eq!(describe(&loaded), describe(&world));
    });
}

#[test]
fn lists_of_many_batches_come_back() {
    let mut world = World::new();
    let text = |row| "x".repeat(if row % 1_000 == 0 { 70_000 } else { 1 });
    let rows = (0..4_096).map(|row| (Place(row, 0), Label { text: text(row) }));
    let all = Vec::from_iter(world.spawn_batch(rows));
    for &entity in all.iter().rev().step_by(2) {
        world.entity_mut(entity).insert(Follows(entity));
    }
    world.despawn_batch(all.into_iter().step_by(4));
    let loaded = World::load::<Game>(&save::<Game>(&world)[..]).unwrap();
    assert!(describe(&loaded) == describe(&world));
}

#[test]
fn what_follows_a_save_stays_in_the_reader() {
    let file = [save::<Game>(&World::new()), b"more".to_vec()].concat();
    let mut reader = &file[..];
    World::load::<Game>(&mut reader).unwrap();
    assert_eq!(reader, b"more");
}

#[test]
fn what_other_formats_get_wrong_comes_back() {
    #[derive(Debug, Serialize, Deserialize)]
    enum Mood {
        #[serde(skip)]
        #[expect(dead_code, reason = "it only shifts the others")]
        Unsaved,
        Calm,
        Angry(u8, u8),
    }

    #[derive(Debug, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Chase { whom: Entity },
    }

    #[derive(Debug, Serialize, Deserialize)]
    struct Inner {
        #[serde(skip_serializing_if = "Option::is_none", default)]
        first: Option<u8>,
        second: Option<u8>,
        #[serde(skip)]
        _cache: u8,
    }

    #[derive(Debug, Serialize, Deserialize)]
    struct Outer {
        #[serde(flatten)]
        inner: Inner,
        tagged: Tagged,
    }

    let inner = || Inner {
        first: None,
        second: Some(2),
        _cache: 0,
    };
    let whom = Entity::PLACEHOLDER;
    assert_comes_back(|| {
        let outer = Outer {
            inner: inner(),
            tagged: Tagged::Chase { whom },
        };
        (
            [Some(f32::INFINITY), Some(f32::NAN), Some(-0.0), None],
            [Mood::Calm, Mood::Angry(1, 2)],
            BTreeMap::from([((1, whom), u128::MAX)]),
            (inner(), outer, i128::MIN),
            (
                Some(Some(1)),
                Some(vec![None::<u8>]),
                Some(PhantomData::<u8>),
            ),
        )
    });
}

#[test]
fn a_some_of_nil_and_a_failed_value_are_errors_that_name_the_type() {
    #[derive(Serialize, Deserialize)]
    struct Wrapper(Option<u8>);

    #[derive(Serialize, Deserialize)]
    enum Partly {
        #[serde(skip)]
        Unsaved,
    }

    for message in [
        save_refusal(Some(None::<u8>)),
        save_refusal(BTreeMap::from([(1, vec![Some(())])])),
        save_refusal(Some(Box::new(Wrapper(None)))),
    ] {
        assert!(message.contains("Some(None)"), "{message}");
    }
    assert!(save_refusal(Partly::Unsaved).contains("Unsaved"));
}

#[test]
fn a_type_that_the_schema_lacks_is_refused() {
    let mut world = World::new();
    world.spawn(Holds(1));
    let outcome = world.save::<Game>(std::io::sink());
    assert!(matches!(outcome, Err(SaveError::Unregistered { .. })));
}

#[test]
fn a_schema_drives_checksums() {
    struct Family;

    impl Schema for Family {
        fn register(types: &mut impl Registry) {
            types.component::<Place>("place");
            types.relationship::<ChildOf>("parent");
            types.resource::<Score>("score");
            types.skip::<Flag>();
        }
    }

    let mut world = World::new();
    let parent = world.spawn((Place(1, 2), Flag)).id();
    let child = world.spawn(ChildOf(parent)).id();
    world.insert_resource(Score(3));
    let mut listed = (Checksums::new().component::<Place>("place"))
        .relationship::<ChildOf>("parent")
        .resource::<Score>("score");
    let mut sums = Checksums::new().schema::<Family>();
    assert_eq!(sums.checksum(&world), listed.checksum(&world));

    // `Flag` is untracked, and `Score` has one name as a component and as a resource.
    let mut sums = Checksums::new().schema::<Game>();
    let before = sums.report(&world);
    world.entity_mut(child).insert((Flag, Disabled));
    let difference = sums.report(&world).first_difference(&before).unwrap();
    assert_eq!(
        (&*difference.name, difference.entity),
        ("flag", Some(child))
    );
    world.entity_mut(child).remove::<Flag>();
    assert_eq!(sums.report(&world).first_difference(&before), None);
}
