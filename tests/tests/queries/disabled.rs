//! What each feature makes of disabled entities.

use pagemark::all::*;
use pagemark_tests::for_each_seed;

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[component(history)]
#[index]
struct Team(u8);

#[derive(Component)]
struct Actor;

fn sorted(entities: impl IntoIterator<Item = Entity>) -> Vec<Entity> {
    let mut entities = Vec::from_iter(entities);
    entities.sort_unstable();
    entities
}

/// The query and the index of `F` have the entities for whose being disabled `wants` is true.
fn check<F: QueryFilter + IndexFilter>(world: &mut World, wants: fn(bool) -> bool) {
    let all = sorted(world.iter_entities().map(|it| it.id()));
    assert_eq!(all.len(), world.entity_count() as usize);
    let is_wanted = |it: &Entity| wants(world.entity(*it).contains::<Disabled>());
    let expected = sorted(all.iter().copied().filter(is_wanted));
    let look = |In(all): In<Vec<Entity>>, query: Query<Entity, F>, index: Index<Team, F>| {
        let visited = std::sync::Mutex::new(Vec::new());
        query
            .par_iter()
            .for_each(|it| visited.lock().unwrap().push(it));
        [
            sorted(&query),
            sorted(query.slices().flatten().copied()),
            sorted(query.iter_many(all).matched()),
            sorted(visited.into_inner().unwrap()),
            sorted((0..3).flat_map(|team| index.get(&Team(team)))),
        ]
    };
    for found in world.run_system_cached_with(look, all).unwrap() {
        assert_eq!(found, expected);
    }
}

#[test]
fn queries_and_indexes_agree_with_a_scan() {
    for_each_seed(30, |mut rng| {
        let mut world = World::new();
        world.spawn_batch((0..3).map(Team));
        let mut checkpoint = world.checkpoint();
        for _ in 0..60 {
            let all = Vec::from_iter(world.iter_entities().map(|it| it.id()));
            let (entity, team) = (rng.choice(all).unwrap(), Team(rng.u8(..3)));
            match rng.u8(..8) {
                0 => _ = world.spawn(team),
                1 => _ = world.spawn((team, Disabled)),
                2 => _ = world.entity_mut(entity).insert(Disabled),
                3 => _ = world.entity_mut(entity).remove::<Disabled>(),
                4 => *world.get_mut(entity).unwrap() = team,
                5 if world.entity_count() > 1 => _ = world.despawn(entity),
                6 => checkpoint = world.checkpoint(),
                _ => world.rewind(checkpoint).unwrap(),
            }
            if rng.bool() {
                check::<()>(&mut world, |disabled| !disabled);
                check::<Allow<Disabled>>(&mut world, |_| true);
                check::<With<Disabled>>(&mut world, |disabled| disabled);
            }
        }
    });
}

#[test]
fn the_past_and_removals_include_them() {
    let mut world = World::new();
    let [early, late] = [1, 2].map(|team| world.spawn(Team(team)).id());
    let removed = |mut removed: RemovedComponents<Team>| Vec::from_iter(removed.read());
    world.run_system_cached(removed).unwrap();
    world.entity_mut(early).insert(Disabled);
    let before = world.checkpoint();
    world.entity_mut(late).insert(Disabled);
    assert_eq!(world.run_system_cached(removed).unwrap(), []);

    let past = world.past(before).unwrap();
    assert_eq!(sorted(past.iter::<Team>().map(|it| it.0)), [early, late]);
    assert_eq!(sorted(past.iter::<Disabled>().map(|it| it.0)), [early]);
    world.despawn(late);
    assert_eq!(world.run_system_cached(removed).unwrap(), [late]);
}

#[test]
fn a_disabled_actor_keeps_its_turn_until_it_is_enabled() {
    let mut world = World::new();
    let [first, second] = [(); 2].map(|()| world.spawn(Actor).id());
    let third = world.spawn((Actor, Disabled)).id();
    world.add_actor(move |turn: Turn<Actor>, mut commands: Commands| {
        assert_eq!(turn.woken_by(), Wake::Inserted);
        if turn.entity() == first {
            commands.entity(second).insert(Disabled);
        }
        Wait::forever()
    });
    assert_eq!([world.run_round(), world.run_round()], [1, 0]);
    let before = world.checkpoint();
    for actor in [third, second] {
        world.entity_mut(actor).remove::<Disabled>();
        assert_eq!([world.step_turn(), world.step_turn()], [Some(actor), None]);
        world.rewind(before).unwrap();
        assert_eq!(world.run_round(), 0);
    }
}

#[test]
fn disabling_and_enabling_move_a_watched_key() {
    for pauses in [false, true] {
        let mut world = World::new();
        world.spawn(Actor);
        let member = world.spawn(Team(1)).id();
        world.add_actor(|_: Turn<Actor>| Wait::key(Team(1)));
        world.run_round();
        let mut turns_after = |edit: fn(&mut EntityWorldMut)| {
            edit(&mut world.entity_mut(member));
            (0..3)
                .filter(|_| pauses)
                .for_each(|_| world.clear_trackers());
            world.run_round()
        };
        assert_eq!(turns_after(|it| _ = it.insert(Disabled)), 1);
        assert_eq!(turns_after(|it| _ = it.insert(Team(2))), 0);
        assert_eq!(turns_after(|it| _ = it.insert(Team(1))), 0);
        assert_eq!(turns_after(|it| _ = it.remove::<Disabled>()), 1);
        assert_eq!(
            turns_after(|it| _ = it.insert(Disabled).remove::<Disabled>()),
            0
        );
    }
}
