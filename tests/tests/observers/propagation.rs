//! Events that travel along relationships.

use super::*;

#[derive(EntityEvent)]
#[entity_event(propagate)]
struct Click(Entity);

#[derive(Component)]
#[relationship(relationship_target = Informants)]
struct Tells(Entity);

#[derive(Component)]
#[relationship_target(relationship = Tells)]
struct Informants(Vec<Entity>);

#[derive(EntityEvent)]
#[entity_event(propagate = &'static Tells, auto_propagate)]
struct Rumour {
    entity: Entity,
    told: usize,
}

#[test]
fn an_event_goes_up_from_when_one_observer_asks_until_another_stops_it() {
    let mut world = new_world();
    let mut chain = vec![world.spawn(Health(0)).id()];
    (1..5).for_each(|depth| {
        chain.push(
            world
                .spawn((Health(depth), ChildOf(chain[chain.len() - 1])))
                .id(),
        )
    });
    let leaf = chain[4];
    world.add_observer(
        move |on: On<Click>, all: Query<&Health>, mut log: ResMut<Log>| {
            assert_eq!(on.original_event_target(), leaf);
            log.0.push(all.get(on.event_target()).unwrap().0);
        },
    );
    world.trigger(Click(leaf));
    assert_eq!(take_log(&mut world), [4]);
    world
        .entity_mut(leaf)
        .observe(|mut on: On<Click>| on.propagate(true));
    world
        .entity_mut(chain[1])
        .observe(|mut on: On<Click>| on.propagate(false))
        .observe(logs::<Click>(9));
    world.entity_mut(leaf).trigger(Click);
    assert_eq!(take_log(&mut world), [4, 3, 2, 1, 9]);

    world.despawn(chain[0]);
    assert_eq!(world.entity_count(), 1);
}

#[test]
fn an_event_reaches_each_entity_of_a_loop_once() {
    for (len, back_to) in [(2, 0), (5, 2), (17, 15), (40, 30), (50_000, 0)] {
        let mut world = World::new();
        let all = Vec::from_iter(world.spawn_batch((0..len).map(|_| ())));
        let told = all[1..].iter().chain([&all[back_to]]);
        world.insert_batch(
            all.iter()
                .zip(told)
                .map(|(&teller, &told)| (teller, Tells(told))),
        );
        world.add_observer(|mut on: On<Rumour>| on.told += 1);
        let mut rumour = Rumour {
            entity: all[0],
            told: 0,
        };
        world.trigger_ref(&mut rumour);
        assert_eq!((rumour.entity, rumour.told), (all[len - 1], len));
    }
}
