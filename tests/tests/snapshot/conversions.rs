//! Files that outlive a game's types.

use pagemark::{
    all::*,
    snapshot::{LoadError, Registry, Schema},
};
use pagemark_tests::{for_each_seed, panic_message};
use serde::{Deserialize, Serialize};

use crate::{forging::save, saves::*, scene::*};

/// Saves a component as an `Old`, and loads it as a `New`.
fn reread<Old: Plain, New: Plain>(old: Old) -> Result<New, LoadError> {
    let mut world = World::new();
    let entity = world.spawn(Holds(old)).id();
    let mut world = World::load::<Only<New>>(&save::<Only<Old>>(&world)[..])?;
    Ok(world.entity_mut(entity).take::<Holds<New>>().unwrap().0)
}

#[test]
fn fields_and_variants_go_by_name() {
    #[derive(Serialize, Deserialize)]
    enum Old {
        Purse { gold: u32, debt: u32, hp: u32 },
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum New {
        Empty,
        Purse {
            hp: f32,
            #[serde(default)]
            gems: u32,
            debt: u32,
        },
    }

    let (gold, debt, hp) = (500, 0, 100);
    let (hp_now, gems) = (100.0, 0);
    let expected = New::Purse {
        hp: hp_now,
        gems,
        debt,
    };
    assert_eq!(reread(Old::Purse { gold, debt, hp }), Ok(expected));

    for error in [reread::<_, u8>(300_u32), reread::<_, u8>(1.5_f32)].map(Result::unwrap_err) {
        assert!(matches!(&error, LoadError::Unreadable { name: Some(it), .. } if it == "held"));
        assert!(error.to_string().contains("\"held\""), "{error}");
    }
}

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
struct Distance(i64);

impl From<Place> for Distance {
    fn from(Place(x, y): Place) -> Self {
        Self(i64::from(x) + i64::from(y))
    }
}

#[derive(Resource, Debug, PartialEq, Serialize, Deserialize)]
struct Points(String);

impl From<Score> for Points {
    fn from(Score(score): Score) -> Self {
        Self(score.to_string())
    }
}

impl From<Follows> for Holds<Entity> {
    fn from(Follows(whom): Follows) -> Self {
        Self(whom)
    }
}

/// `Game`, with two types converted.
struct Converted;

impl Schema for Converted {
    fn register(types: &mut impl Registry) {
        types.component::<Distance>("place/2");
        types.component_from::<Place, Distance>("place");
        types.resource_from::<Score, Points>("score");
        types.resource::<Points>("score/2");
        types.component::<Label>("label");
        types.component::<Flag>("flag");
        types.component::<Follows>("follows");
        types.component::<Score>("score");
    }
}

/// `Game`, with most types gone, and a sparse one moved to tables.
struct Pruned;

impl Schema for Pruned {
    fn register(types: &mut impl Registry) {
        types.component::<Label>("label");
        types.component_from::<Follows, Holds<Entity>>("follows");
        types.wait_resource::<Score>("scored");
        for name in [
            "place", "flag", "score", "moved", "arrived", "parent", "label",
        ] {
            types.ignore(name);
        }
    }
}

#[test]
fn a_conversion_keeps_the_order_in_every_format() {
    for_each_seed(8, |mut random| {
        let mut old = World::new();
        edit(&mut old, &mut random, 100);
        old.insert_resource(Score(5));
        let mut rows = old.query::<(Entity, Option<&Place>)>();
        let convert =
            |(entity, place): (_, Option<&Place>)| (entity, place.cloned().map(Distance::from));
        let expected = Vec::from_iter(rows.iter(&old).map(convert));

        let snapshots = Format::ALL.map(|it| it.load::<Converted>(&it.save::<Game>(&old)));
        let saved = World::load::<Converted>(&save::<Game>(&old)[..]);
        for world in snapshots.into_iter().chain([saved]) {
            let world = World::load::<Converted>(&save::<Converted>(&world.unwrap())[..]).unwrap();
            let mut rows = world.query::<(Entity, Option<&Distance>)>();
            assert!((rows.iter(&world)).eq(expected.iter().map(|(id, it)| (*id, it.as_ref()))));
            assert_eq!(world.resource::<Points>().0, "5");
        }
    });
}

#[test]
fn ignored_types_are_passed_over_where_the_format_allows() {
    for_each_seed(8, |mut random| {
        let mut old = World::new();
        old.spawn(Place(0, 0));
        edit(&mut old, &mut random, 100);
        old.insert_resource(Score(5));
        let json = Format::Json.load::<Pruned>(&Format::Json.save::<Game>(&old));
        for world in [json, World::load::<Pruned>(&save::<Game>(&old)[..])].map(Result::unwrap) {
            assert_eq!(world.iter_entities().count(), old.iter_entities().count());
            for entity in old.iter_entities() {
                assert_eq!(world.get::<Label>(entity.id()), entity.get());
                let whom = world.get::<Holds<Entity>>(entity.id()).map(|it| it.0);
                assert_eq!(whom, entity.get::<Follows>().map(|it| it.0));
                assert!(world.get::<Place>(entity.id()).is_none());
            }
            assert!(!world.contains_resource::<Score>());
        }
        for format in [Format::Bincode, Format::Postcard] {
            let error = format
                .load::<Pruned>(&format.save::<Game>(&old))
                .unwrap_err();
            assert!(matches!(error, LoadError::Unreadable { name: Some(_), .. }));
            assert!(error.to_string().contains("can `ignore`"), "{error}");
        }
    });
}

#[test]
fn ignore_covers_relationships_and_wakes_those_who_wait_for_what_is_gone() {
    struct Family;

    impl Schema for Family {
        fn register(types: &mut impl Registry) {
            Game::register(types);
            types.relationship::<ChildOf>("parent");
        }
    }

    let mut old = World::new();
    let label = || Label {
        text: String::new(),
    };
    let [watcher, sleeper] = [(); 2].map(|()| old.spawn((label(), Place(0, 0))).id());
    old.entity_mut(sleeper).insert(ChildOf(watcher));
    old.add_actor(move |turn: Turn<Label>| match Wait::resource::<Score>() {
        wait if turn.entity() == watcher => wait.or(Wait::changed::<Place>(sleeper)),
        wait => wait,
    });
    old.run_round();
    let json = Format::Json.load::<Pruned>(&Format::Json.save::<Family>(&old));
    for mut world in [json, World::load::<Pruned>(&save::<Family>(&old)[..])].map(Result::unwrap) {
        assert!(
            world.get::<ChildOf>(sleeper).is_none() && world.get::<Children>(watcher).is_none()
        );
        world.add_actor(|_: Turn<Label>| Wait::forever());
        assert_eq!(
            [world.step_turn(), world.step_turn()],
            [Some(watcher), None]
        );
    }
}

#[test]
fn values_under_both_names_of_a_type_are_refused_but_empty_tables_are_not() {
    struct Halfway;

    impl Schema for Halfway {
        fn register(types: &mut impl Registry) {
            types.component::<Place>("place");
            types.component::<Distance>("place/2");
        }
    }

    let mut old = World::new();
    let [one, other] = [1, 2].map(|x| old.spawn(Place(x, 0)).id());
    old.entity_mut(one).insert(Distance(1)).remove::<Place>();
    let error = World::load::<Converted>(&save::<Halfway>(&old)[..]).unwrap_err();
    assert!(matches!(error, LoadError::Ambiguous { .. }), "{error}");

    old.entity_mut(other).insert(Distance(2)).remove::<Place>();
    let world = World::load::<Converted>(&save::<Halfway>(&old)[..]).unwrap();
    assert_eq!(world.get(other), Some(&Distance(2)));
}

#[test]
fn a_conversion_to_a_relationship_panics() {
    struct Linked;

    #[derive(Deserialize)]
    struct Parent(Entity);

    impl From<Parent> for ChildOf {
        fn from(Parent(parent): Parent) -> Self {
            Self(parent)
        }
    }

    impl Schema for Linked {
        fn register(types: &mut impl Registry) {
            types.component_from::<Parent, ChildOf>("parent");
        }
    }

    let message = panic_message(|| save::<Linked>(&World::new()));
    assert!(message.contains("one side of a relationship"), "{message}");
}
