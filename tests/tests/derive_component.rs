//! `#[derive(Component)]` takes every shape of type, and each option has its effect.

use std::any::TypeId;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::rc::Rc;

use pagemark::__private::{PageTracked, RowTracked, Untracked};
use pagemark::prelude::*;

pagemark_tests::check_layouts!();

#[track_caller]
fn assert_stored<T: Component + Clone + PartialEq + Debug>(value: T) {
    let mut world = World::new();
    let entity = world.spawn(value.clone()).id();
    assert_eq!(world.get::<T>(entity), Some(&value));
}

#[track_caller]
fn assert_tracking<T: Component, Expected: 'static>() {
    assert_eq!(TypeId::of::<T::Tracking>(), TypeId::of::<Expected>());
}

#[test]
fn structs_of_every_shape() {
    #[derive(Component, Clone, PartialEq, Debug)]
    struct Named {
        name: String,
        hp: u32,
    }
    #[derive(Component, Clone, PartialEq, Debug)]
    struct Tuple(u8, f64);
    #[derive(Component, Clone, PartialEq, Debug)]
    struct Unit;

    assert_stored(Named {
        name: "gate".into(),
        hp: 7,
    });
    assert_stored(Tuple(1, 2.5));
    assert_stored(Unit);
}

#[test]
fn enums() {
    #[derive(Component, Clone, PartialEq, Debug)]
    enum Order {
        Hold,
        Follow(Entity),
        Move { x: i32 },
    }
    #[derive(Component)]
    enum Never {}

    assert_stored(Order::Hold);
    assert_stored(Order::Follow(Entity::PLACEHOLDER));
    assert_stored(Order::Move { x: -4 });
    assert_tracking::<Never, RowTracked>();
}

#[test]
fn unions() {
    #[derive(Component)]
    #[expect(dead_code, reason = "reading a union takes `unsafe`")]
    union Word {
        whole: u32,
    }

    let mut world = World::new();
    assert!(world.spawn(Word { whole: 1 }).contains::<Word>());
}

#[test]
fn each_instance_of_a_generic_type_is_its_own_component() {
    #[derive(Component, PartialEq, Debug)]
    #[component(change = "indexed")]
    struct Slots<T = u8, const N: usize = 2>([T; N]);

    let mut world = World::new();
    let both = (Slots([1_u8, 2]), Slots([3_u8, 4, 5]));
    let entity = world.spawn(both).id();
    assert_eq!(world.get::<Slots>(entity), Some(&Slots([1, 2])));
    assert_eq!(world.get::<Slots<u8, 3>>(entity), Some(&Slots([3, 4, 5])));
    assert_eq!(world.get::<Slots<i8, 2>>(entity), None);
}

#[test]
fn bounds_where_clauses_and_lifetimes_are_kept() {
    #[derive(Component, Clone, PartialEq, Debug)]
    struct Labelled<'a, I: IntoIterator>(&'a str, I::Item)
    where
        I::Item: Copy;

    assert_stored(Labelled::<Vec<u8>>("first", 3));
}

#[test]
fn a_parameter_need_not_be_send_or_sized_if_the_type_is() {
    #[derive(Component)]
    struct Handle<T: ?Sized>(PhantomData<fn(&T)>);
    #[derive(Component)]
    struct Tail<T: ?Sized>(T);

    let mut world = World::new();
    let entity = world.spawn((Handle::<[Rc<u8>]>(PhantomData), Tail(5_u8)));
    assert!(entity.contains::<Handle<[Rc<u8>]>>());
    assert_eq!(entity.get::<Tail<u8>>().map(|tail| tail.0), Some(5));
}

#[test]
fn change_selects_the_tracking() {
    #[derive(Component)]
    struct Unstated;
    #[derive(Component)]
    #[component(change = "default")]
    struct Stated;
    #[derive(Component)]
    #[component(change = "none")]
    struct Silent;
    #[derive(Component)]
    #[component(change = "indexed")]
    struct Indexed;

    assert_tracking::<Unstated, RowTracked>();
    assert_tracking::<Stated, RowTracked>();
    assert_tracking::<Silent, Untracked>();
    assert_tracking::<Indexed, PageTracked<256>>();
}

#[test]
fn page_takes_both_ends_of_its_range() {
    #[derive(Component)]
    #[component(change = "indexed", page = 16)]
    struct Smallest;
    #[derive(Component)]
    #[component(page = 4_096, change = "indexed")]
    struct Largest;

    assert_tracking::<Smallest, PageTracked<16>>();
    assert_tracking::<Largest, PageTracked<4096>>();
}

#[test]
fn storage_selects_tables_or_sparse_sets() {
    #[derive(Component)]
    struct Unstated;
    #[derive(Component)]
    #[component(storage = "Table")]
    struct Dense;
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Sparse;

    let sparse = [Unstated::SPARSE, Dense::SPARSE, Sparse::SPARSE];
    assert_eq!(sparse, [false, false, true]);
}

#[test]
fn options_split_over_attributes_all_count() {
    #[derive(Component)]
    #[component(page = 64)]
    #[component()]
    #[component(storage = "SparseSet", change = "indexed")]
    struct Split;

    assert_tracking::<Split, PageTracked<64>>();
    const { assert!(Split::SPARSE) };
}

#[test]
fn options_can_come_from_a_macro() {
    macro_rules! declare {
        ($name:ident, $change:literal, $page:expr, $root:path, $option:meta) => {
            #[derive(Component)]
            #[component(change = $change, page = $page, crate = $root, $option,)]
            struct $name;
        };
    }
    declare!(Declared, "indexed", 32, ::pagemark, storage = "SparseSet");

    assert_tracking::<Declared, PageTracked<32>>();
    const { assert!(Declared::SPARSE) };
}
