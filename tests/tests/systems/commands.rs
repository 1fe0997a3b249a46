//! What commands do, to the living and to the dead.

use crate::support::*;
use pagemark::prelude::*;
use pagemark_tests::panic_message;

#[test]
fn ids_are_those_that_the_world_would_have_handed_out() {
    let churned = || {
        let mut world = World::new();
        let all: Vec<_> = world.spawn_batch((0..5).map(A)).collect();
        world.despawn_batch([all[3], all[1]]);
        world
    };
    let spawn = |mut one: Commands, mut other: Commands| {
        [
            one.spawn(B(0)).id(),
            other.spawn_empty().id(),
            one.spawn(B(2)).id(),
        ]
    };
    let (mut direct, mut queued) = (churned(), churned());
    let ids = queued.run_system_cached(spawn).unwrap();
    assert_eq!(ids, [(); 3].map(|()| direct.spawn_empty().id()));
    assert_eq!(
        ids.map(|id| queued.entity(id).get::<B>()),
        [Some(&B(0)), None, Some(&B(2))]
    );
}

#[test]
fn get_entity_knows_the_living_and_the_promised() {
    #[derive(Resource)]
    struct Promised(Entity);

    fn promise(mut commands: Commands, mut promised: ResMut<Promised>) {
        promised.0 = commands.spawn_empty().id();
        commands.get_entity(promised.0).unwrap().insert(A(1));
    }
    let check = |dead| {
        move |mut commands: Commands, promised: Res<Promised>| {
            commands.get_entity(promised.0).unwrap().insert(B(2));
            assert_eq!(commands.get_entity(dead).unwrap_err().entity, dead);
            assert!(commands.get_entity(Entity::PLACEHOLDER).is_err());
        }
    };
    for make_threaded in [false, true] {
        let mut world = World::new();
        let dead = world.spawn_empty().id();
        world.despawn(dead);
        world.insert_resource(Promised(dead));
        let systems = (promise, check(dead));
        let mut schedule = if make_threaded {
            threaded(systems)
        } else {
            schedule(systems)
        };
        on_threads(2, || schedule.run(&mut world));
        assert_eq!(world.query::<(&A, &B)>().single(&world), Ok((&A(1), &B(2))));
    }
}

#[test]
fn only_insert_panics_on_a_dead_entity() {
    fn lenient(In(dead): In<Entity>, mut commands: Commands) {
        let mut entity = commands.entity(dead);
        entity
            .try_insert(A(0))
            .remove::<A>()
            .try_remove::<B>()
            .despawn();
        entity.try_despawn();
    }
    fn strict(In(dead): In<Entity>, mut commands: Commands) {
        commands.entity(dead).insert(A(0));
    }
    let mut world = World::new();
    let dead = world.spawn_empty().id();
    world.despawn(dead);
    let heir = world.spawn(B(0)).id();
    world.run_system_cached_with(lenient, dead).unwrap();
    let message = panic_message(|| world.run_system_cached_with(strict, dead));
    assert_mentions(&message, &["strict", "support::A", "0v1", "try_insert"]);
    assert!(world.entity(heir).contains::<B>() && count::<A>(&world) == 0);
}

#[test]
fn values_of_any_size_and_alignment_pass_through_the_queue() {
    #[derive(Component)]
    #[repr(align(4096))]
    struct Aligned(u8);
    #[derive(Component)]
    struct Huge([u8; 40_000]);
    #[derive(Component)]
    #[repr(align(64))]
    struct Nothing;

    let mut world = World::new();
    world.init_resource::<Score>();
    let mut schedule = schedule(|mut commands: Commands| {
        for value in 0..20 {
            let aligned = Aligned(value);
            commands.queue(|world: &mut World| world.resource_mut::<Score>().0 += 1);
            commands
                .spawn((Nothing, Huge([value; 40_000])))
                .insert(Aligned(value));
            commands.queue(move |_: &mut World| {
                let aligned = aligned;
                assert!(std::hint::black_box(&raw const aligned).is_aligned());
                assert_eq!(aligned.0, value);
            });
        }
    });
    (0..2).for_each(|_| schedule.run(&mut world));
    let mut rows = world.query_filtered::<(&Aligned, &Huge), With<Nothing>>();
    let intact = rows
        .iter(&world)
        .filter(|(aligned, huge)| huge.0 == [aligned.0; 40_000]);
    assert_eq!((intact.count(), world.resource::<Score>().0), (40, 40));
}

#[test]
fn commands_apply_in_the_order_queued() {
    struct Double;

    impl Command for Double {
        type Out = Result;

        fn apply(self, world: &mut World) -> Result {
            world.get_resource_mut::<Score>().ok_or("no score")?.0 *= 2;
            Ok(())
        }
    }
    let mut world = World::new();
    schedule(|mut commands: Commands| {
        commands.insert_resource(Score(3));
        commands.init_resource::<Score>();
        commands.queue(Double);
        commands.spawn_batch((0..4).map(A));
        commands.write_message(Ping(0));
    })
    .run(&mut world);
    assert_eq!(world.resource::<Score>(), &Score(6));
    assert_eq!(
        (count::<A>(&world), world.resource::<Messages<Ping>>().len()),
        (4, 1)
    );

    fn too_late(mut commands: Commands) {
        commands.remove_resource::<Score>();
        commands.queue(Double);
    }
    let message = panic_message(|| world.run_system_cached(too_late));
    assert_mentions(&message, &["too_late", "no score"]);
}

#[test]
fn a_command_may_run_the_system_that_queued_it() {
    fn countdown(In(left): In<u64>, mut commands: Commands) {
        commands.spawn(A(left));
        if left != 0 {
            commands
                .queue(move |world: &mut World| world.run_system_cached_with(countdown, left - 1));
        }
    }
    let mut world = World::new();
    world.run_system_cached_with(countdown, 3).unwrap();
    assert_eq!(count::<A>(&world), 4);
}

#[test]
fn commands_after_one_that_replaces_the_world_are_dropped() {
    let mut world = World::new();
    let old = world.spawn(A(1)).id();
    let mut schedule = Schedule::default();
    schedule.add_systems(move |mut commands: Commands| {
        commands.queue(|world: &mut World| {
            *world = World::new();
            world.spawn(A(99));
        });
        commands.entity(old).despawn();
    });

    assert!(panic_message(|| schedule.run(&mut world)).contains("another world"));
    assert_eq!(world.query::<&A>().single(&world).unwrap().0, 99);
}
