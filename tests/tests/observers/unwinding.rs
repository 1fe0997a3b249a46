//! A panic in each run of an observer in turn.

use std::panic::resume_unwind;

use pagemark_tests::catch;

use super::*;

#[derive(Component)]
struct Trace;

/// How many runs there have been, and which one panics.
#[derive(Resource)]
struct Fuse(usize, usize);

fn risky<E: EventPattern>(_: On<E>, mut commands: Commands, mut fuse: ResMut<Fuse>) {
    commands.spawn(Trace);
    fuse.0 += 1;
    if fuse.0 == fuse.1 {
        resume_unwind(Box::new("blown"));
    }
}

#[test]
fn a_panic_costs_only_the_commands_of_its_run() {
    const RUNS: usize = 10;
    for blown in 1..=RUNS {
        let mut world = World::new();
        world.insert_resource(Fuse(0, blown));
        world.add_observer(risky::<Add<Health>>);
        world.add_observer(risky::<Insert<Health>>);
        world.add_observer(risky::<Discard<Health>>);
        world.add_observer(risky::<Remove<Health>>);
        world.add_observer(risky::<Poke>);
        let mut entity = world.spawn_empty();
        let entity = entity
            .observe(risky::<Poke>)
            .observe(risky::<Despawn<Health>>)
            .id();
        let steps: [fn(&mut World, Entity); 5] = [
            |world, entity| _ = world.entity_mut(entity).insert(Health(1)),
            |world, entity| _ = world.entity_mut(entity).insert(Health(2)),
            |world, entity| world.trigger(Poke(entity)),
            |world, entity| _ = world.despawn(entity),
            |world, entity| world.trigger(Poke(entity)),
        ];
        let panics = steps
            .iter()
            .filter(|step| catch(|| step(&mut world, entity)).is_err());
        assert_eq!(panics.count(), 1);
        world.flush();
        assert_eq!(world.resource::<Fuse>().0, RUNS);
        assert_eq!(world.query::<&Trace>().iter(&world).len(), RUNS - 1);
        assert_eq!(world.entity_count() as usize, 5 + RUNS - 1);
    }
}
