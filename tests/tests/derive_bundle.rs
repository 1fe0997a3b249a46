//! `#[derive(Bundle)]` takes every shape of struct apart, and puts it back together.

use std::fmt::Debug;
use std::sync::Arc;

use pagemark::prelude::*;

pagemark_tests::check_layouts!();

#[derive(Component, Clone, Copy, PartialEq, Debug)]
struct Position(i32);

#[derive(Component, Clone, PartialEq, Debug)]
#[component(change = "indexed")]
struct Name(String);

#[derive(Component, Clone, Copy, PartialEq, Debug)]
#[component(storage = "SparseSet", change = "none")]
struct Stunned(u8);

#[derive(Component, Clone, Copy, PartialEq, Debug)]
struct Slot<const ROW: usize, const COLUMN: usize = 0>(usize);

#[derive(Bundle, Clone, PartialEq, Debug)]
struct Actor {
    position: Position,
    name: Name,
}

fn actor() -> Actor {
    Actor {
        position: Position(4),
        name: Name("ada".into()),
    }
}

/// Checks that `bundle` stores `part` as a component, and that `take` gives the whole back.
#[track_caller]
fn assert_round_trip<B, C>(bundle: B, part: C)
where
    B: Bundle + Clone + PartialEq + Debug,
    C: Component + PartialEq + Debug,
{
    let mut world = World::new();
    let mut entity = world.spawn(bundle.clone());
    assert_eq!(entity.get::<C>(), Some(&part));
    assert_eq!(entity.take::<B>(), Some(bundle));
    assert!(!entity.contains::<C>());
}

#[test]
fn named_fields() {
    assert_round_trip(actor(), Position(4));
    assert_round_trip(actor(), Name("ada".into()));
}

#[test]
fn tuple_structs() {
    #[derive(Bundle, Clone, PartialEq, Debug)]
    struct One(Position);
    #[derive(Bundle, Clone, PartialEq, Debug)]
    struct Two(Position, Stunned);

    assert_round_trip(One(Position(1)), Position(1));
    assert_round_trip(Two(Position(1), Stunned(2)), Stunned(2));
}

#[test]
fn structs_without_fields_add_and_remove_nothing() {
    #[derive(Bundle)]
    struct Unit;
    #[derive(Bundle)]
    struct Braces {}
    #[derive(Bundle)]
    struct Parentheses();

    let mut world = World::new();
    let mut entity = world.spawn((Unit, Position(1), Braces {}, Parentheses()));
    entity.remove::<(Unit, Braces, Parentheses)>();
    assert_eq!(entity.get::<Position>(), Some(&Position(1)));
}

#[test]
fn fields_can_be_bundles_and_tuples() {
    #[derive(Bundle, Clone, PartialEq, Debug)]
    struct Captive {
        actor: Actor,
        r#type: (Stunned, (Slot<0>,)),
        nothing: (),
    }

    let captive = Captive {
        actor: actor(),
        r#type: (Stunned(9), (Slot(1),)),
        nothing: (),
    };
    assert_round_trip(captive.clone(), Position(4));
    assert_round_trip(captive, Slot::<0>(1));
}

#[test]
fn generics_and_where_clauses() {
    trait Kit {
        type Gear;
    }
    impl Kit for u8 {
        type Gear = Stunned;
    }
    #[derive(Bundle, Clone, PartialEq, Debug)]
    struct Equipped<B, K: Kit, const N: usize = 7>
    where
        B: Clone,
    {
        base: B,
        gear: K::Gear,
        slot: Slot<N>,
    }

    let equipped = Equipped::<Actor, u8> {
        base: actor(),
        gear: Stunned(1),
        slot: Slot(2),
    };
    assert_round_trip(equipped.clone(), Stunned(1));
    assert_round_trip(equipped, Slot::<7>(2));
}

#[test]
fn lifetimes() {
    #[derive(Component, Clone, PartialEq, Debug)]
    struct Label<'a>(&'a str);
    #[derive(Bundle, Clone, PartialEq, Debug)]
    struct Sign<'a>(Label<'a>, Position);

    assert_round_trip(Sign(Label("exit"), Position(0)), Label("exit"));
}

#[test]
fn packed_structs() {
    #[derive(Bundle, Clone, Copy, PartialEq, Debug)]
    #[repr(C, packed)]
    struct Packed(Stunned, Position);

    assert_round_trip(Packed(Stunned(1), Position(-2)), Position(-2));
}

#[test]
fn fields_that_are_configured_out_are_left_out() {
    #[derive(Bundle, Clone, PartialEq, Debug)]
    struct Partial(#[cfg(false)] Missing, Position);

    assert_round_trip(Partial(Position(3)), Position(3));
}

#[test]
fn fields_are_moved_and_dropped_once() {
    #[derive(Component)]
    struct Shared(Arc<()>);
    #[derive(Bundle)]
    struct Owner(Shared, Position);

    let counter = Arc::new(());
    let mut world = World::new();
    let mut entity = world.spawn(Owner(Shared(counter.clone()), Position(0)));
    let Owner(shared, _) = entity.take().unwrap();
    assert_eq!(Arc::strong_count(&shared.0), 2);

    entity.insert(Owner(shared, Position(1)));
    entity.despawn();
    assert_eq!(Arc::strong_count(&counter), 1);
}

/// Declares `Wide`, with a `Slot` for each row and column, each holding its own number.
macro_rules! wide_bundle {
    ([$($row:literal)*] $columns:tt) => { wide_bundle!(@rows [] $($row $columns)*); };
    (@rows [$($done:tt)*] $row:literal [$($column:literal)*] $($rest:tt)*) => {
        wide_bundle!(@rows [$($done)* $(($row $column))*] $($rest)*);
    };
    (@rows [$(($row:literal $column:literal))*]) => {
        #[derive(Bundle, Clone, PartialEq, Debug)]
        struct Wide($(Slot<$row, $column>),*);

        const WIDE: Wide = Wide($(Slot($row * 100 + $column)),*);
    };
}

#[test]
fn more_fields_than_a_tuple_of_tuples_holds() {
    wide_bundle!([0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14]);

    assert_round_trip(WIDE, Slot::<0, 0>(0));
    assert_round_trip(WIDE, Slot::<15, 14>(1514));
}
