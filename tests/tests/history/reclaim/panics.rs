//! A panic on the reclaimer stops nothing, and is reported to the world whose value it was.

use std::panic::resume_unwind;

use pagemark::prelude::*;
use pagemark_tests::catch;
use pagemark_tests::ledger::{self, Token};

use super::{Handle, receive};
use crate::subjects::*;
use crate::support::assert_mentions;

/// Its destructor panics if the number is odd.
#[derive(Component, Clone)]
#[component(history)]
struct Fragile(u32, #[expect(dead_code, reason = "counts the drop")] Token);

impl Drop for Fragile {
    fn drop(&mut self) {
        if self.0 % 2 == 1 {
            // Skips the panic hook, whose output no test captures on that thread.
            resume_unwind(Box::new(format!("number {}", self.0)));
        }
    }
}

#[derive(Component)]
#[component(reclaim)]
struct Wrapped(#[expect(dead_code, reason = "it is only dropped")] Fragile);

fn fragile(count: u32) -> impl Iterator<Item = Fragile> {
    (0..count).map(|number| Fragile(number, Token::issue()))
}

fn panics_of(world: &mut World) -> Vec<String> {
    world.wait_reclaimed();
    assert_eq!(ledger::live(), []);
    world.take_reclaim_panics()
}

#[test]
fn in_destructors() {
    let (mut world, mut other) = (World::new(), World::new());
    other.spawn(Reclaimed::new(0)).despawn();
    other.wait_reclaimed();
    let all = Vec::from_iter(world.spawn_batch(fragile(5).map(Wrapped)));
    world.despawn_batch(all);

    let [first, second] = panics_of(&mut world).try_into().unwrap();
    assert_mentions(&first, "Wrapped");
    assert_mentions(&first, "number 1");
    assert_mentions(&second, "number 3");
    assert!(panics_of(&mut world).is_empty() && panics_of(&mut other).is_empty());
}

#[test]
fn in_forgotten_history_of_which_64_are_kept() {
    let mut world = World::new();
    let all = Vec::from_iter(world.spawn_batch(fragile(200)));
    world.checkpoint();
    world.despawn_batch(all);
    world.forget_all();
    assert_eq!(panics_of(&mut world).len(), 64);
}

#[test]
fn in_a_release_function_with_a_payload_that_panics_too() {
    #[derive(Component)]
    #[component(reclaim = refuse)]
    struct Refused(#[expect(dead_code, reason = "counts the drop")] Token);

    struct Payload;

    impl Drop for Payload {
        fn drop(&mut self) {
            panic!("the payload");
        }
    }

    fn refuse(_: Vec<Refused>) {
        resume_unwind(Box::new(Payload));
    }

    let mut world = World::new();
    for _ in 0..2 {
        let all = Vec::from_iter(world.spawn_batch((0..3).map(|_| Refused(Token::issue()))));
        world.despawn_batch(all);
        let [message] = panics_of(&mut world).try_into().unwrap();
        assert_mentions(&message, "Refused");
    }
}

#[test]
fn a_panic_in_the_callers_edit_holds_nothing_back() {
    let mut world = World::new();
    let (all, batches) = Handle::spawn(&mut world, 4);
    let failing = all[..2]
        .iter()
        .copied()
        .chain(std::iter::from_fn(|| panic!("the iterator")));
    assert!(catch(|| world.despawn_batch(failing)).is_err());
    assert_eq!(receive(&batches), [0, 1]);

    world.entity_mut(all[2]).insert(Fragile(1, Token::issue()));
    assert!(catch(|| world.despawn(all[2])).is_err());
    assert_eq!(receive(&batches), [2]);

    world.spawn(Fragile(1, Token::issue()));
    assert!(catch(|| drop(world)).is_err());
    assert_eq!(receive(&batches), [3]);
}
