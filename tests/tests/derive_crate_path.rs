//! `crate = path` reaches a runtime that is renamed or re-exported.

extern crate pagemark as renamed;
// Takes the usual name, so that any generated path which ignores the option fails to compile.
extern crate std as pagemark;

use renamed::prelude::*;

pagemark_tests::check_layouts!();

mod engine {
    pub(crate) use renamed as ecs;
}

macro_rules! test_root {
    ($test:ident, $($root:tt)*) => {
        #[test]
        fn $test() {
            #[derive(Component, PartialEq, Debug)]
            #[component(crate = $($root)*, change = "indexed", storage = "SparseSet")]
            struct Hp(u8);
            #[derive(Bundle)]
            #[bundle(crate = $($root)*)]
            struct Living(Hp);
            #[derive(Resource, PartialEq, Debug)]
            #[resource(crate = $($root)*)]
            struct Round(u8);
            #[derive(Component, Clone)]
            #[component(history = "fields", reclaim, crate = $($root)*)]
            struct Mana(u8);
            #[derive(Message)]
            #[message(crate = $($root)*)]
            struct Bell;
            #[derive(SystemParam)]
            #[system_param(crate = $($root)*)]
            struct Referee<'w>(MessageWriter<'w, Bell>);
            #[derive(SystemSet, Debug, PartialEq, Eq, Hash)]
            #[system_set(crate = $($root)*)]
            struct Ring;

            let mut world = World::new();
            let mut mage = world.spawn(Mana(3));
            assert_eq!(mage.get_mut::<Mana>().unwrap().fields()._0(), &3);
            world.insert_resource(Round(1));
            assert_eq!(world.spawn(Living(Hp(2))).get::<Hp>(), Some(&Hp(2)));
            assert_eq!(world.resource::<Round>(), &Round(1));
            let ring = |mut referee: Referee| _ = referee.0.write(Bell);
            Schedule::default().add_systems(ring.in_set(Ring)).run(&mut world);
            assert_eq!(world.resource::<Messages<Bell>>().len(), 1);
        }
    };
}

/// How an engine's own macro would name its re-export.
macro_rules! test_dollar_crate {
    ($test:ident) => {
        test_root!($test, $crate::engine::ecs);
    };
}

test_root!(a_renamed_crate, ::renamed);
test_root!(a_re_export, crate::engine::ecs);
test_root!(a_relative_path, engine::ecs);
test_dollar_crate!(a_path_from_dollar_crate);

#[test]
fn the_usual_name_is_taken() {
    assert_eq!(::pagemark::any::type_name::<u8>(), "u8");
}
