//! A panic at any call into user code leaves a usable world, and drops each value exactly once.

use crate::spawn_batch::Unreliable;
use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::catch;
use pagemark_tests::ledger::{self, Token};

macro_rules! holders {
    ($($name:ident $options:tt)*) => {
        $(
            #[derive(Component)]
            #[component $options]
            struct $name(Token);
        )*

        /// The tokens that queries reach, each also found by its entity.
        fn component_tokens(world: &World) -> Vec<usize> {
            let mut serials = Vec::new();
            $(for (entity, held) in world.query::<(Entity, &$name)>().iter(world) {
                assert!(std::ptr::eq(held, world.get::<$name>(entity).unwrap()));
                serials.push(held.0.serial());
            })*
            serials
        }
    };
}

holders! {
    Bare(change = "none")
    Ticked(change = "default")
    Paged(change = "indexed", page = 16)
    Loose(storage = "SparseSet")
    PagedLoose(change = "indexed", storage = "SparseSet")
}

#[derive(Resource)]
struct First(Token);

#[derive(Resource)]
struct Second(Token);

type Half = (Ticked, Loose);
type Whole = (Bare, Half, PagedLoose, Paged);

fn half() -> Half {
    (Ticked(Token::issue()), Loose(Token::issue()))
}

fn whole() -> Whole {
    (
        Bare(Token::issue()),
        half(),
        PagedLoose(Token::issue()),
        Paged(Token::issue()),
    )
}

/// Entities that have rows after them in their tables, so that a hole has to be filled.
#[derive(Clone, Copy)]
struct Cast {
    whole: Entity,
    half: Entity,
}

fn stage() -> (World, Cast) {
    let mut world = World::new();
    let wholes = [(); 4].map(|()| world.spawn(whole()).id());
    let halves = [(); 3].map(|()| world.spawn(half()).id());
    world.despawn(wholes[3]);
    world.insert_resource(First(Token::issue()));
    world.insert_resource(Second(Token::issue()));
    world.clear_trackers();
    (
        world,
        Cast {
            whole: wholes[0],
            half: halves[0],
        },
    )
}

/// Checks that the world holds exactly the live tokens, and that its views of itself agree.
#[track_caller]
fn assert_consistent(world: &World) {
    let mut held = component_tokens(world);
    held.extend(world.get_resource::<First>().map(|it| it.0.serial()));
    held.extend(world.get_resource::<Second>().map(|it| it.0.serial()));
    held.sort_unstable();
    assert_eq!(
        held,
        ledger::live(),
        "left: in the world; right: not dropped"
    );

    let mut query = world.query::<(Option<Ref<Paged>>, Option<Ref<PagedLoose>>, Has<Loose>)>();
    let mut changed = matching::<()>(world);
    changed.retain(|&entity| {
        let (paged, loose, has_loose) = query.get(world, entity).unwrap();
        assert_eq!(has_loose, world.entity(entity).contains::<Loose>());
        paged.is_some_and(|it| it.is_changed()) || loose.is_some_and(|it| it.is_changed())
    });
    assert_eq!(
        matching::<Or<(Changed<Paged>, Changed<PagedLoose>)>>(world),
        changed
    );
}

/// Runs `edit` with a panic at its first call into user code, then at its second, and so on.
fn panic_at_every_call(edit: impl Fn(&mut World, Cast)) {
    for calls in 0.. {
        println!("panicking after {calls} calls");
        ledger::reset();
        let (mut world, cast) = stage();
        ledger::set_fuse(Some(calls));
        let outcome = catch(|| edit(&mut world, cast));
        ledger::set_fuse(None);
        assert_consistent(&world);

        world.spawn_batch([whole(), whole()]);
        for (nth, entity) in matching::<()>(&world).into_iter().enumerate() {
            match nth % 3 {
                0 => _ = world.entity_mut(entity).insert(whole()),
                1 => _ = world.entity_mut(entity).remove::<Half>(),
                _ => assert!(world.despawn(entity)),
            }
        }
        assert_consistent(&world);
        drop(world);
        assert_eq!(ledger::live(), []);

        match outcome {
            Ok(()) => return assert!(calls > 0, "the edit never called user code"),
            Err(message) => assert_eq!(message, ledger::BLOWN),
        }
    }
}

#[test]
fn despawning() {
    panic_at_every_call(|world, cast| _ = world.despawn(cast.whole));
    panic_at_every_call(|world, cast| world.entity_mut(cast.half).despawn());
}

#[test]
fn inserting_over_old_values() {
    panic_at_every_call(|world, cast| _ = world.entity_mut(cast.whole).insert(whole()));
}

#[test]
fn inserting_over_old_values_while_moving_table() {
    panic_at_every_call(|world, cast| _ = world.entity_mut(cast.half).insert(whole()));
}

#[test]
fn removing() {
    panic_at_every_call(|world, cast| _ = world.entity_mut(cast.whole).remove::<Whole>());
    panic_at_every_call(|world, cast| _ = world.entity_mut(cast.whole).remove::<Half>());
    panic_at_every_call(|world, cast| _ = world.entity_mut(cast.half).remove::<Whole>());
}

#[test]
fn taking() {
    panic_at_every_call(|world, cast| drop(world.entity_mut(cast.whole).take::<Whole>()));
}

#[test]
fn assigning_through_mut() {
    panic_at_every_call(|world, _| {
        for mut held in world.query::<&mut Paged>().iter_mut(world) {
            *held = Paged(Token::issue());
        }
    });
}

/// The handle caches where its entity is, which an interrupted edit may have changed.
#[test]
fn using_a_handle_after_its_edit_panicked() {
    let edits: [fn(&mut EntityWorldMut); 2] = [
        |handle| _ = handle.insert(whole()),
        |handle| _ = handle.remove::<Half>(),
    ];
    for edit in edits {
        panic_at_every_call(|world, cast| {
            let mut handle = world.entity_mut(cast.half);
            let outcome = catch(|| edit(&mut handle));
            ledger::set_fuse(None);
            let seen = handle.get::<Ticked>().map(|it| it.0.serial());
            assert_eq!(seen, world.get::<Ticked>(cast.half).map(|it| it.0.serial()));
            if let Err(message) = outcome {
                std::panic::resume_unwind(Box::new(message));
            }
        });
    }
}

#[test]
fn spawning_a_batch() {
    for hint in [(6, Some(6)), (0, None), (2, Some(2)), (100, Some(100))] {
        panic_at_every_call(|world, _| {
            let items = [(); 6].map(|()| whole()).into_iter();
            world.spawn_batch(Unreliable { items, hint });
        });
    }
}

#[test]
fn replacing_a_resource() {
    panic_at_every_call(|world, _| world.insert_resource(First(Token::issue())));
    panic_at_every_call(|world, _| {
        world.resource_scope(|world, _: Mut<First>| world.insert_resource(First(Token::issue())));
    });
}

#[test]
fn dropping_the_world() {
    panic_at_every_call(|world, _| drop(std::mem::take(world)));
}
