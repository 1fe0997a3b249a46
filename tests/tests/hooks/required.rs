//! `#[require]`, and `#[bundle(ignore)]`.

use pagemark::all::*;
use pagemark::snapshot::{Loaded, Registry, Schema};
use pagemark_tests::panic_message;

#[derive(Component, Debug, Default, PartialEq)]
struct Number<const N: u8>(u32);

impl<const N: u8> Number<N> {
    fn sum<A: Into<u32>, B: Into<u32>>(a: A, b: B) -> Self {
        Self(a.into() + b.into())
    }
}

impl From<u32> for Number<4> {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

#[derive(Component, Debug, PartialEq)]
struct Point {
    x: u32,
}

#[derive(Component, Debug, PartialEq)]
#[component(storage = "SparseSet")]
enum Mood {
    Calm,
}

#[derive(Component)]
#[require(Number<0>, Number::<1>(1), Number::<2>::sum::<u8, u16>(1, 1), Point { x: 5 }, Mood::Calm)]
#[require(Number<3> = if size_of::<T>() == 1 { Number(3) } else { Number(0) }, Number<4> = 4_u32)]
struct Everything<T>(T);

#[test]
fn every_form_makes_its_value() {
    let mut world = World::new();
    let entity = world.spawn(Everything(0_u8));
    assert_eq!(entity.get(), Some(&Number::<0>(0)));
    assert_eq!(entity.get(), Some(&Number::<1>(1)));
    assert_eq!(entity.get(), Some(&Number::<2>(2)));
    assert_eq!(entity.get(), Some(&Number::<3>(3)));
    assert_eq!(entity.get(), Some(&Number::<4>(4)));
    assert_eq!(
        (entity.get(), entity.get()),
        (Some(&Point { x: 5 }), Some(&Mood::Calm))
    );
}

#[test]
fn the_first_path_to_a_requirement_gives_its_value() {
    #[derive(Component, Default)]
    #[require(Number<0>)]
    struct Y;
    #[derive(Component, Default)]
    #[require(Number::<0>(42), Y)]
    struct A;
    #[derive(Component, Default)]
    #[require(A, Y)]
    struct B;
    #[derive(Component)]
    #[require(B, Y)]
    struct C;

    let mut world = World::new();
    assert_eq!(world.spawn(B).get(), Some(&Number::<0>(42)));
    assert_eq!(world.spawn(C).get(), Some(&Number::<0>(42)));
    assert_eq!(
        world.spawn((C, Number::<0>(1))).get(),
        Some(&Number::<0>(1))
    );
    assert_eq!(
        world.spawn(Number::<0>(2)).insert(C).get(),
        Some(&Number::<0>(2))
    );
}

#[test]
fn a_cycle_is_named_and_changes_nothing() {
    #[derive(Component, Default)]
    #[require(Egg)]
    struct Hen;
    #[derive(Component, Default)]
    #[require(Hen)]
    struct Egg;

    let mut world = World::new();
    let message = panic_message(|| _ = world.spawn(Hen));
    assert!(message.contains("Hen` requires `") && message.contains("Egg` requires `"));
    assert_eq!(world.entity_count(), 0);
}

#[derive(Component, serde::Serialize, serde::Deserialize)]
#[component(on_add = count, on_remove = count)]
#[require(Mood::Calm, Number<0>)]
struct Counted;

fn count(mut world: DeferredWorld, _: HookContext) {
    world.commands().spawn_empty();
}

#[test]
fn rewinds_and_loads_run_no_hook_and_require_nothing() {
    struct Game;
    impl Schema for Game {
        fn register(types: &mut impl Registry) {
            types.component::<Counted>("counted");
            types.skip::<Number<0>>();
        }
    }

    let mut world = World::new();
    let entity = world.spawn(Counted).remove::<(Mood, Number<0>)>().id();
    let start = world.checkpoint();
    world.entity_mut(entity).insert(Counted).remove::<Counted>();
    world.spawn(Counted);
    world.rewind(start).unwrap();
    let text = serde_json::to_string(&world.snapshot::<Game>().unwrap()).unwrap();
    let loaded: Loaded<Game> = serde_json::from_str(&text).unwrap();
    for mut world in [world, loaded.into_world()] {
        let seen = world.entity(entity);
        assert!(
            seen.contains::<Counted>() && !seen.contains::<Mood>() && !seen.contains::<Number<0>>()
        );
        assert_eq!(world.entity_count(), 2);
        world.despawn(entity);
        assert_eq!(world.entity_count(), 2, "its hook has spawned another");
    }
}

#[test]
fn an_ignored_field_is_dropped_and_comes_back_as_its_default() {
    #[derive(Bundle, Debug, PartialEq)]
    struct Noted(#[bundle(ignore)] String, Point);
    #[derive(Bundle)]
    #[bundle(ignore_from_components)]
    struct OneWay(#[bundle(ignore)] Mood, Noted);

    let mut world = World::new();
    let mut entity = world.spawn(OneWay(Mood::Calm, Noted("note".into(), Point { x: 1 })));
    assert!(!entity.contains::<Mood>());
    assert_eq!(entity.take(), Some(Noted(String::new(), Point { x: 1 })));
}

#[test]
fn required_types_lists_each_after_its_own_requirements() {
    use pagemark::lifecycle::required_types;
    use std::any::TypeId;
    #[derive(Component, Default)]
    #[require(Number<0>)]
    struct Inner;
    #[derive(Component)]
    #[require(Inner, Number<0>)]
    struct Outer;
    let expected = [TypeId::of::<Number<0>>(), TypeId::of::<Inner>()];
    assert_eq!(required_types::<Outer>(), expected);
    assert_eq!(required_types::<Point>(), []);
}
