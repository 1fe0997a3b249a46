//! `history` and `reclaim` take every shape of type, and `"fields"` every shape of field.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::mpsc::{Sender, channel};

use pagemark::prelude::*;

pagemark_tests::check_layouts!();

/// Requires that `write` turns `before` into `after`, and that history undoes it.
#[track_caller]
fn assert_undone<T: History + PartialEq + Debug>(before: T, write: fn(&mut Mut<T>), after: T) {
    let mut world = World::new();
    let entity = world.spawn(before.clone()).id();
    let checkpoint = world.checkpoint();
    write(&mut world.get_mut(entity).unwrap());
    assert_eq!(world.get(entity), Some(&after));
    let past = world.past(checkpoint).unwrap();
    assert_eq!(past.get(entity).as_deref(), Some(&before));
    world.rewind(checkpoint).unwrap();
    assert_eq!(world.get(entity), Some(&before));
}

#[test]
fn enums_and_generic_types() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(history)]
    enum Slot<T> {
        Empty,
        Holds(T),
    }

    assert_undone(Slot::Empty, |slot| **slot = Slot::Holds(1), Slot::Holds(1));
    let word = Slot::Holds("tea".to_owned());
    assert_undone(word, |slot| **slot = Slot::Empty, Slot::Empty);
}

#[test]
fn a_generic_type_needs_no_more_than_its_own_clone() {
    struct NotClone;

    #[derive(Component)]
    #[component(history = "fields")]
    struct Id<T: ?Sized>(u8, PhantomData<fn(&T)>);

    impl<T: ?Sized> Clone for Id<T> {
        fn clone(&self) -> Self {
            Self(self.0, PhantomData)
        }
    }

    let mut world = World::new();
    let mut entity = world.spawn(Id::<[NotClone]>(1, PhantomData));
    assert_eq!(
        entity.get_mut::<Id<[NotClone]>>().unwrap().fields()._0(),
        &1
    );
}

#[test]
fn fields_with_every_kind_of_parameter() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(history = "fields")]
    struct Grid<'a, T: Copy = u8, const N: usize = 2>(&'a str, [T; N])
    where
        T: Default;

    let grid = |name, cell| -> Grid { Grid(name, [0, cell]) };
    assert_undone(grid("a", 0), |it| *it.fields()._0() = "b", grid("b", 0));
    assert_undone(grid("a", 0), |it| it.fields()._1()[1] = 1, grid("a", 1));
}

#[test]
fn raw_names_and_names_that_mut_has_too() {
    #[derive(Component, Clone, Default, PartialEq, Debug)]
    #[component(history = "fields")]
    struct r#Move {
        r#type: u8,
        #[cfg(any())]
        absent: u8,
        fields: u8,
        clone: u8,
        set_changed: u8,
    }

    let write = |value: &mut Mut<Move>| {
        let mut fields = value.fields();
        *fields.r#type() = 1;
        *fields.fields() = 2;
        *fields.clone() = 3;
        *fields.set_changed() = 4;
    };
    let after = Move {
        r#type: 1,
        fields: 2,
        clone: 3,
        set_changed: 4,
    };
    assert_undone(Move::default(), write, after);
}

#[test]
fn self_in_field_types() {
    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(history = "fields")]
    struct Tree<T>(T, Vec<Self>);

    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(history = "fields")]
    struct Row([u8; Self::LEN]);

    impl Row {
        const LEN: usize = 1;
    }

    let grow = |tree: &mut Mut<Tree<u8>>| tree.fields()._1().push(Tree(2, vec![]));
    assert_undone(Tree(1, vec![]), grow, Tree(1, vec![Tree(2, vec![])]));
    assert_undone(Row([1]), |row| row.fields()._0()[0] = 2, Row([2]));
}

#[test]
fn self_in_bounds() {
    trait PartOf<Whole> {}

    #[derive(Component, Clone, PartialEq, Debug)]
    #[component(history = "fields")]
    struct Pair<A: PartOf<Self>, B>(A, B)
    where
        B: PartOf<Self>;

    impl PartOf<Pair<u8, u8>> for u8 {}

    assert_undone(Pair(1, 2), |pair| *pair.fields()._1() = 3, Pair(1, 3));
}

#[test]
fn a_type_that_a_macro_declares() {
    macro_rules! declare {
        ($name:ident, $field:ident: $ty:ty) => {
            #[derive(Component, Clone, PartialEq, Debug)]
            #[component(history = "fields")]
            struct $name {
                $field: $ty,
            }
        };
    }
    declare!(Chain, next: Option<Box<Self>>);

    let end = || Chain { next: None };
    let next = Some(Box::new(end()));
    assert_undone(Chain { next }, |chain| *chain.fields().next() = None, end());
}

mod outer {
    pub mod inner {
        #[derive(pagemark::Component, Clone, PartialEq, Debug)]
        #[component(history = "fields")]
        pub struct Stats(pub u8, pub(crate) u8, pub(super) u8, u8);

        pub fn stats(all: u8) -> Stats {
            Stats(all, all, all, all)
        }

        pub fn raise(stats: &mut pagemark::Mut<Stats>) {
            *stats.fields()._3() += 1;
        }
    }

    pub fn raise(stats: &mut pagemark::Mut<inner::Stats>) {
        *stats.fields()._2() += 1;
        inner::raise(stats);
    }
}

#[test]
fn an_accessor_is_as_visible_as_its_field() {
    let raise = |stats: &mut Mut<outer::inner::Stats>| {
        *stats.fields()._0() += 1;
        *stats.fields()._1() += 1;
        outer::raise(stats);
    };
    assert_undone(outer::inner::stats(0), raise, outer::inner::stats(1));
}

#[test]
fn a_generic_resource() {
    #[derive(Resource, Clone)]
    #[resource(history = "fields")]
    struct Best<T>(T);

    let mut world = World::new();
    world.insert_resource(Best(1_u8));
    let checkpoint = world.checkpoint();
    *world.resource_mut::<Best<u8>>().fields()._0() = 2;
    world.rewind(checkpoint).unwrap();
    assert_eq!(world.resource::<Best<u8>>().0, 1);
}

#[test]
fn a_release_function_can_be_generic_or_associated() {
    #[derive(Component)]
    #[component(reclaim = send_all::<T>)]
    struct Free<T>(T, Sender<T>);

    fn send_all<T>(values: Vec<Free<T>>) {
        for Free(value, sender) in values {
            sender.send(value).unwrap();
        }
    }

    #[derive(Component)]
    #[component(reclaim = Self::release)]
    struct Associated<T>(Free<T>);

    impl<T> Associated<T> {
        fn release(values: Vec<Self>) {
            send_all(values.into_iter().map(|value| value.0).collect());
        }
    }

    let (sender, released) = channel();
    World::new().spawn(Free(1, sender.clone()));
    World::new().spawn(Associated(Free(2, sender)));
    assert_eq!(Vec::from_iter(released.try_iter()), [1, 2]);
}
