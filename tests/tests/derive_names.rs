//! Generated code depends on no name in the user's scope, and adds none to it.

#![no_implicit_prelude]

::pagemark_tests::check_layouts!();

/// Every name that generated code might be tempted to use means something else here.
#[expect(dead_code, non_camel_case_types, non_upper_case_globals)]
mod crowded {
    mod core {}
    mod std {}
    mod pagemark {}
    mod __private {}
    struct bool;
    struct usize;
    struct Send;
    struct Sync;
    struct Sized;
    struct Component;
    struct Bundle;
    struct Resource;
    struct Shape;
    struct PageTracked;
    struct RowTracked;
    const reshape: () = ();
    const first: () = ();
    const shape: () = ();
    const whole: () = ();
    const write_field: () = ();
    struct Clone;
    struct Copy;
    struct Mut;
    struct Kept;
    struct Reclaim;
    struct With;
    struct NotCopy;
    struct CopyProbe;
    struct FieldHistory;

    #[derive(::pagemark::Component, ::core::clone::Clone)]
    #[component(history = "fields", reclaim)]
    pub struct Fields<T> {
        pub whole: T,
    }

    #[derive(::pagemark::Resource, ::core::clone::Clone)]
    #[resource(history = "fields")]
    pub struct Keeper(pub u8);

    #[derive(::pagemark::Component)]
    #[component(reclaim = ::core::mem::drop)]
    pub struct Released;

    #[derive(::pagemark::Component)]
    #[component(change = "indexed", storage = "SparseSet")]
    pub struct Tracking<T>(pub T);

    #[derive(::pagemark::Component)]
    #[component(change = "none")]
    pub struct Untracked(pub u8);

    #[derive(::pagemark::Resource)]
    pub struct Limit<const SPARSE: u8>(pub u8);

    #[derive(::pagemark::Bundle)]
    pub struct Pair<B> {
        pub first: B,
        pub shape: Untracked,
    }
}

#[test]
fn derives_work_without_a_prelude_and_among_shadowed_names() {
    use crowded::{Limit, Pair, Tracking, Untracked};

    let mut world = ::pagemark::World::new();
    world.insert_resource(Limit::<0>(1));
    ::std::assert_eq!(world.resource::<Limit<0>>().0, 1);

    let entity = world.spawn(Pair {
        first: Tracking(2_u8),
        shape: Untracked(3),
    });
    ::std::assert_eq!(entity.get::<Tracking<u8>>().unwrap().0, 2);
    ::std::assert_eq!(entity.get::<Untracked>().unwrap().0, 3);
}

#[test]
fn so_do_history_and_reclaim() {
    use crowded::{Fields, Keeper, Released};

    let mut world = ::pagemark::World::new();
    world.insert_resource(Keeper(1));
    ::std::assert_eq!(world.resource_mut::<Keeper>().fields()._0(), &1);

    let mut entity = world.spawn((Fields { whole: 2_u8 }, Released));
    ::std::assert_eq!(entity.get_mut::<Fields<u8>>().unwrap().fields().whole(), &2);
}
