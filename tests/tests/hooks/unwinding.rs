//! A panic at each hook, constructor, clone and drop of an edit in turn.

use std::collections::BTreeSet;

use pagemark::all::*;
use pagemark_tests::{catch, ledger, ledger::Token};

/// The serial of each value that a hook has seen come, and none has seen go.
#[derive(Resource, Default)]
struct Mirror(BTreeSet<usize>);

macro_rules! mirrored {
    ($(#[$extra:meta])* $name:ident) => {
        #[derive(Component, Clone)]
        #[component(on_insert, on_discard, on_add = burn, on_remove = burn, on_despawn = burn)]
        $(#[$extra])*
        struct $name(Token, usize);

        impl Default for $name {
            fn default() -> Self {
                ledger::burn_fuse();
                let token = Token::issue();
                let serial = token.serial();
                Self(token, serial)
            }
        }

        impl $name {
            fn on_insert(mut world: DeferredWorld, context: HookContext) {
                let serial = world.get::<Self>(context.entity).unwrap().1;
                world.resource_mut::<Mirror>().0.insert(serial);
                burn(world, context);
            }

            fn on_discard(mut world: DeferredWorld, context: HookContext) {
                let value = world.get::<Self>(context.entity).unwrap();
                let serial = value.1;
                assert!(ledger::live().contains(&value.0.serial()));
                assert!(world.resource_mut::<Mirror>().0.remove(&serial));
                burn(world, context);
            }
        }
    };
}

mirrored!(
    #[component(immutable)]
    #[require(Inner, Sparse)]
    Outer
);
mirrored!(
    #[component(history)]
    Inner
);
mirrored!(
    #[component(storage = "SparseSet", immutable)]
    Sparse
);

fn burn(mut world: DeferredWorld, _: HookContext) {
    world.commands().spawn_empty().despawn();
    ledger::burn_fuse();
}

fn serials(world: &World) -> BTreeSet<usize> {
    let mut query = world.query::<AnyOf<(&Outer, &Inner, &Sparse)>>();
    let values = query.iter(world);
    let values =
        values.flat_map(|(a, b, c)| [a.map(|it| it.1), b.map(|it| it.1), c.map(|it| it.1)]);
    values.flatten().collect()
}

#[test]
fn every_edit_is_made_wholly_or_not_at_all() {
    let edits: [fn(&mut World, [Entity; 2]); 14] = [
        |world, _| _ = world.spawn(Outer::default()),
        |world, _| _ = world.spawn_batch((0..2).map(|_| Outer::default())),
        |world, [_, bare]| _ = world.entity_mut(bare).insert(Outer::default()),
        |world, [full, _]| {
            _ = world
                .entity_mut(full)
                .insert(Outer::default())
                .insert(Sparse::default())
        },
        |world, [full, _]| _ = world.entity_mut(full).insert_if_new(Outer::default()),
        |world, both| world.insert_batch(both.into_iter().map(|it| (it, Inner::default()))),
        |world, [full, _]| _ = world.entity_mut(full).remove::<(Outer, Sparse)>(),
        |world, [full, _]| _ = world.entity_mut(full).take::<Outer>(),
        |world, [full, _]| _ = world.entity_mut(full).clear(),
        |world, both| _ = world.remove_batch::<Inner>(both),
        |world, [full, _]| _ = world.despawn(full),
        |world, both| _ = world.despawn_batch(both),
        |world, [full, _]| _ = world.modify_component(full, |_: &mut Outer| ledger::burn_fuse()),
        |world, [full, _]| {
            let clear = move |mut commands: Commands| _ = commands.entity(full).clear();
            world.run_system_once(clear).unwrap();
        },
    ];
    for (edit, is_recording) in edits.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        for calls in 0.. {
            let mut world = World::new();
            world.init_resource::<Mirror>();
            let entities = [world.spawn(Outer::default()).id(), world.spawn_empty().id()];
            let (start, before) = (is_recording.then(|| world.checkpoint()), serials(&world));
            ledger::set_fuse(Some(calls));
            let outcome = catch(|| edit(&mut world, entities));
            ledger::set_fuse(None);
            assert!(
                outcome.as_ref().err().is_none_or(|it| it == ledger::BLOWN),
                "{outcome:?}"
            );
            assert_eq!(world.resource::<Mirror>().0, serials(&world));
            if let Some(start) = start {
                world.rewind(start).unwrap();
                assert_eq!((serials(&world), world.entity_count()), (before, 2));
            }
            drop(world);
            assert_eq!(ledger::live(), [0; 0]);
            ledger::reset();
            if outcome.is_ok() {
                assert_ne!(calls, 0);
                break;
            }
        }
    }
}
