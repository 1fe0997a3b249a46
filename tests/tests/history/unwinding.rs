//! A panic in any `Clone` or `Drop` leaves history usable, and drops each value exactly once.

use pagemark::prelude::*;
use pagemark_tests::ledger::{self, BLOWN, Token};
use pagemark_tests::{catch, panic_message};

use crate::subjects::*;

type Everything = (Owner, SparseOwner, SplitOwner);

fn everything(number: u32) -> Everything {
    (
        Owner::new(number),
        SparseOwner::new(number),
        SplitOwner::new(number),
    )
}

/// All values, in the order of iteration.
fn contents(world: &World) -> Vec<(Entity, [Option<Value>; 3])> {
    let values = |entity| {
        let readers = [read::<Owner>, read::<SparseOwner>, read::<SplitOwner>];
        (entity, readers.map(|read| read(world, entity)))
    };
    let mut rows = Vec::from_iter(world.query::<Entity>().iter(world).map(values));
    rows.push((
        Entity::PLACEHOLDER,
        [world.get_resource().map(Rules::read), None, None],
    ));
    rows
}

fn write_everything(world: &mut World, number: u32) {
    let mut query = world.query::<(&mut Owner, &mut SparseOwner, &mut SplitOwner)>();
    for (mut owner, mut sparse, mut split) in query.iter_mut(world) {
        let write = |field, by_field| Write {
            field,
            by_field,
            number,
        };
        Owner::write(&mut owner, write(0, false));
        SparseOwner::write(&mut sparse, write(0, false));
        for (field, by_field) in [(0, true), (2, true), (1, false)] {
            SplitOwner::write(&mut split, write(field, by_field));
        }
    }
    if let Some(mut rules) = world.get_resource_mut::<Rules>() {
        rules.fields().a().0 = number;
    }
}

/// Lets each call of `action` into user code panic in turn. Both checkpoints must survive.
#[track_caller]
fn at_every_call(action: impl Fn(&mut World, Entity, Checkpoint)) {
    for calls in 0.. {
        ledger::reset();
        let mut world = World::new();
        let entity = world.spawn_batch((0..3).map(everything)).next().unwrap();
        world.insert_resource(Rules::new(0));
        let first = (world.checkpoint(), contents(&world));
        world.get_mut::<SplitOwner>(entity).unwrap().fields().a().0 = 7;
        world.resource_mut::<Rules>().fields().a().0 = 7;
        let second = (world.checkpoint(), contents(&world));

        ledger::set_fuse(Some(calls));
        let outcome = catch(|| action(&mut world, entity, first.0));
        ledger::set_fuse(None);

        // A value whose clone failed must not count as kept.
        write_everything(&mut world, 9);
        for (checkpoint, expected) in [second, first] {
            world.rewind(checkpoint).unwrap();
            assert_eq!(contents(&world), expected, "after {calls} calls");
        }
        drop(world);
        assert_eq!(ledger::live(), [], "after {calls} calls");
        match outcome {
            Ok(()) => return assert_ne!(calls, 0, "no user code ran"),
            Err(message) => assert_eq!(message, BLOWN),
        }
    }
}

#[test]
fn in_writes() {
    at_every_call(|world, _, _| write_everything(world, 8));
}

#[test]
fn in_a_parallel_write() {
    at_every_call(|world, _, _| {
        // One batch stays on this thread, where the fuse is.
        let mut query = world.query::<&mut Owner>();
        (query.par_iter_mut(world).batch_size(3)).for_each(|mut owner| owner.a.0 = 8);
    });
}

#[test]
fn in_inserts_over_values() {
    at_every_call(|world, entity, _| {
        world
            .entity_mut(entity)
            .insert(everything(7))
            .insert(everything(8));
        world.insert_resource(Rules::new(7));
        world.insert_resource(Rules::new(8));
    });
}

#[test]
fn in_take_and_remove_resource() {
    at_every_call(|world, entity, _| {
        world.entity_mut(entity).take::<Everything>().unwrap();
        world.remove_resource::<Rules>().unwrap();
    });
}

#[test]
fn in_resource_scopes() {
    at_every_call(|world, _, _| {
        world.resource_scope(|world, _: Mut<Rules>| world.insert_resource(Rules::new(7)));
        world.resource_scope(|_, mut rules: Mut<Rules>| rules.fields().a().0 = 8);
    });
}

#[test]
fn in_reads_of_the_past() {
    at_every_call(|world, entity, first| {
        let past = world.past(first).unwrap();
        assert_eq!(past.get::<SplitOwner>(entity).unwrap().a.0, 0);
        assert_eq!(past.resource::<Rules>().unwrap().a.0, 0);
        assert_eq!(past.iter::<SplitOwner>().count(), 3);
        assert_eq!(past.changes::<SplitOwner>().count(), 1);
        assert_eq!(world.versions::<SplitOwner>(entity).count(), 1);
    });
}

#[test]
fn in_a_rewind() {
    at_every_call(|world, entity, _| {
        let checkpoint = world.checkpoint();
        write_everything(world, 8);
        world.spawn(everything(8));
        world.despawn(entity);
        world.remove_resource::<Rules>();
        world.insert_resource(Rules::new(8));
        world.rewind(checkpoint).unwrap();
    });
}

#[test]
fn a_rewind_is_complete_even_if_every_undone_value_panics() {
    #[derive(Component)]
    struct Bomb<const KIND: u8>(#[expect(dead_code, reason = "counts the drop")] Token);

    impl<const KIND: u8> Drop for Bomb<KIND> {
        fn drop(&mut self) {
            panic!("a bomb");
        }
    }

    let mut world = World::new();
    let checkpoint = world.checkpoint();
    world.spawn_batch((0..3).map(|_| (Bomb::<0>(Token::issue()), Bomb::<1>(Token::issue()))));
    assert_eq!(panic_message(|| world.rewind(checkpoint)), "a bomb");
    assert_eq!(world.query::<Entity>().iter(&world).count(), 0);
    assert_eq!(ledger::live(), []);
    assert_eq!(world.rewind(checkpoint), Ok(()));
}

#[test]
fn an_undone_message_and_an_undone_value_can_both_panic() {
    #[derive(Component, Message)]
    struct Bomb(#[expect(dead_code, reason = "counts the drop")] Token);

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("a bomb");
        }
    }

    let mut world = World::new();
    let checkpoint = world.checkpoint();
    world.spawn(Bomb(Token::issue()));
    world.write_message(Bomb(Token::issue()));
    assert_eq!(panic_message(|| world.rewind(checkpoint)), "a bomb");
    assert_eq!(ledger::live(), []);
    assert_eq!(world.rewind(checkpoint), Ok(()));
}
