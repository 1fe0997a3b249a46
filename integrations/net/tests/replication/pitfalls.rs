//! Small cases on which replication commonly fails.

use pagemark::all::*;

use crate::{game::*, link::Net};

fn with_one_entity() -> (Net<Game>, Entity) {
    let mut net = Net::showing_all();
    let entity = net.world.spawn(A(1)).id();
    net.ticks(3);
    (net, entity)
}

#[test]
fn a_lost_write_is_sent_again_though_a_later_insert_is_acknowledged() {
    let (mut net, entity) = with_one_entity();
    net.world.get_mut::<A>(entity).unwrap().0 = 2;
    net.clients[0].down.loss = 1.0;
    net.tick();
    net.clients[0].down.loss = 0.0;
    net.world.entity_mut(entity).insert(B(3));
    net.tick();
    assert_eq!(
        net.clients[0].get::<B>(entity),
        None,
        "no tick had B beside the old A"
    );
    net.settle();
    assert_eq!(net.clients[0].get(entity), Some(&A(2)));
    assert_eq!(net.clients[0].get(entity), Some(&B(3)));
}

#[test]
fn an_entity_that_is_despawned_before_its_spawn_is_acknowledged_goes() {
    let mut net = Net::<Game>::showing_all();
    net.clients[0].up.is_held = true;
    let entity = net.world.spawn(A(1)).id();
    net.tick();
    assert_eq!(net.clients[0].get(entity), Some(&A(1)));
    net.world.despawn(entity);
    net.tick();
    net.clients[0].up.is_held = false;
    net.settle();
    assert_eq!(
        (
            net.clients[0].world.entity_count(),
            net.clients[0].replica.local(entity)
        ),
        (0, None)
    );
}

#[test]
fn updates_that_arrive_together_are_applied_in_order() {
    #[derive(Resource, Default)]
    struct Seen(Vec<u32>);
    let (mut net, entity) = with_one_entity();
    let client = &mut net.clients[0];
    client.world.init_resource::<Seen>();
    client.world.add_observer(
        |on: On<Insert<A>>, values: Query<&A>, mut seen: ResMut<Seen>| {
            seen.0.push(values.get(on.entity).unwrap().0);
        },
    );
    (client.down.delay, client.down.repeats, client.is_busy) = (8, 0.5, true);
    for value in 2..10 {
        net.world.get_mut::<A>(entity).unwrap().0 = value;
        net.tick();
    }
    net.ticks(10);
    net.clients[0].receive().unwrap();
    assert_eq!(
        net.clients[0].world.resource::<Seen>().0,
        Vec::from_iter(2..10)
    );
}

#[test]
fn a_field_that_arrives_before_its_target_comes_to_name_it() {
    let mut net = Net::<Game>::new(1);
    let target = net.world.spawn(A(1)).id();
    let namer = net.world.spawn(Names(vec![target])).id();
    net.world.insert_resource(Score {
        points: 0,
        leader: Some(target),
    });
    for _ in 0..2 {
        net.replicator.show(0, [namer]);
        net.tick();
        let client = &net.clients[0];
        assert!(
            client
                .world
                .get_entity(client.get::<Names>(namer).unwrap().0[0])
                .is_err()
        );

        net.replicator.show(0, [namer, target]);
        net.tick();
        let client = &net.clients[0];
        assert_eq!(client.get(namer), Some(&Names(vec![client.local(target)])));
        assert_eq!(
            client.world.resource::<Score>().leader,
            Some(client.local(target))
        );
    }
}

#[test]
fn a_component_that_is_removed_and_inserted_in_one_tick_is_the_new_one() {
    let (mut net, entity) = with_one_entity();
    let local = net.clients[0].local(entity);
    net.world.entity_mut(entity).remove::<A>().insert(A(2));
    net.tick();
    assert_eq!(net.clients[0].world.get(local), Some(&A(2)));
}

#[test]
fn an_entity_that_is_shown_again_comes_back_in_full() {
    let mut net = Net::<Game>::new(1);
    let entity = net.world.spawn((A(1), B(2))).id();
    for is_shown in [false, true, false, true] {
        net.replicator.show(0, is_shown.then_some(entity));
        net.tick();
        let client = &net.clients[0];
        assert_eq!(client.world.entity_count(), u32::from(is_shown));
        assert_eq!(
            client.get(entity).zip(client.get(entity)),
            is_shown.then_some((&A(1), &B(2)))
        );
    }
}

#[test]
fn a_join_of_100_000_entities_keeps_to_the_budget() {
    let mut net = Net::<Game>::showing_all();
    let crowd = Vec::from_iter(net.world.spawn_batch((0..100_000).map(|n| (A(n), B(n)))));
    let mut ticks = 0;
    while net.clients[0].world.entity_count() < 100_000 {
        net.tick();
        ticks += 1;
        assert!(net.clients[0].down.bytes < 49_000 && ticks < 30);
    }
    assert_eq!(net.clients[0].get(crowd[99_999]), Some(&B(99_999)));
}
