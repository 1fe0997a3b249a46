//! Budgets, fairness, and clients that stop answering.

use pagemark::all::*;
use pagemark_net::SendError;
use pagemark_tests::heap;

use crate::{game::*, link::Net};

fn write_all(world: &mut World, value: u32) {
    world
        .query::<&mut A>()
        .iter_mut(world)
        .for_each(|mut a| a.0 = value);
}

#[test]
fn nobody_starves_when_more_changes_than_fits() {
    for by_name in [false, true] {
        let mut net = Net::<Game>::showing_all();
        let crowd = Vec::from_iter(net.world.spawn_batch((0..200).map(|_| A(0))));
        if by_name {
            net.replicator.show(0, crowd.iter().copied());
        }
        // About 20 entities fit in a tick.
        net.replicator.set_budget(0, 80);
        for tick in 0..60 {
            write_all(&mut net.world, tick);
            net.world.insert_resource(Score {
                points: tick,
                leader: None,
            });
            net.tick();
        }
        let client = &net.clients[0];
        assert!(
            crowd
                .iter()
                .all(|&entity| client.get::<A>(entity).unwrap().0 >= 48)
        );
        assert!(client.world.resource::<Score>().points >= 48);
    }
}

#[test]
fn a_silent_client_holds_bounded_memory_and_then_catches_up() {
    for transport_runs in [false, true] {
        let mut net = Net::<Game>::showing_all();
        net.replicator.set_budget(0, 2_000);
        let mut crowd = Vec::from_iter(net.world.spawn_batch((0..50).map(|_| A(0))));
        net.clients[0].is_busy = true;
        net.clients[0].down.loss = if transport_runs { 0.0 } else { 1.0 };
        let mut churn = |net: &mut Net<Game>, ticks| {
            for tick in 0..ticks {
                net.world.despawn_batch(crowd.drain(..10));
                crowd.extend(
                    net.world
                        .spawn_batch((0..10).map(|_| (A(0), Text("x".repeat(100))))),
                );
                write_all(&mut net.world, tick);
                net.world.clear_trackers();
                net.tick();
            }
        };
        churn(&mut net, 200);
        let before = heap::held();
        churn(&mut net, 600);
        assert!(heap::held() - before < 10_000, "{}", heap::held() - before);

        (net.clients[0].is_busy, net.clients[0].down.loss) = (false, 0.0);
        net.settle();
        assert_eq!(net.clients[0].world.entity_count(), 50);
        assert!(
            crowd
                .iter()
                .all(|&entity| net.clients[0].get(entity) == Some(&A(599)))
        );
    }
}

#[test]
fn a_client_that_takes_no_message_is_not_disconnected_by_more_than_a_channel_holds() {
    let mut net = Net::<Game>::showing_all();
    let entity = net.world.spawn(Text(String::new())).id();
    net.clients[0].is_busy = true;
    for _ in 0..400 {
        net.world
            .entity_mut(entity)
            .insert(Text("x".repeat(40_000)));
        net.tick();
    }
    net.world.entity_mut(entity).insert(Text("last".into()));
    net.clients[0].is_busy = false;
    net.settle();
    assert_eq!(net.clients[0].get(entity), Some(&Text("last".into())));
}

#[test]
fn an_entity_beyond_the_budget_goes_whole_and_is_made_up_for() {
    let mut net = Net::<Game>::showing_all();
    net.replicator.set_budget(0, 1_000);
    let [large, small] = [9_500, 1].map(|len| net.world.spawn(Text("x".repeat(len))).id());
    net.ticks(10);
    assert_eq!(net.clients[0].get::<Text>(large).unwrap().0.len(), 9_500);
    assert_eq!(net.clients[0].replica.local(small), None);
    net.tick();
    assert!(net.clients[0].replica.local(small).is_some());
}

#[test]
fn an_entity_beyond_a_message_is_held_back_until_it_changes() {
    let mut net = Net::<Game>::new(2);
    (0..2).for_each(|id| net.replicator.show_all(id));
    let [huge, other] = [1, 2].map(|n| net.world.spawn(A(n)).id());
    net.tick();
    net.world
        .entity_mut(huge)
        .insert((A(10), Text("x".repeat(5 << 20))));
    net.world.entity_mut(other).insert(A(20));
    net.tick();
    let [
        SendError::TooLarge {
            name: "text",
            entity,
            ..
        },
    ] = net.replicator.errors()
    else {
        panic!("{:?}", net.replicator.errors());
    };
    assert_eq!(*entity, Some(huge));
    assert_eq!(
        net.clients[1].get(huge).zip(net.clients[1].get(other)),
        Some((&A(1), &A(20)))
    );
    net.tick();
    assert_eq!(net.replicator.errors(), []);

    net.world.entity_mut(huge).remove::<Text>();
    net.tick();
    assert_eq!(net.clients[1].get(huge), Some(&A(10)));
}

#[test]
fn a_client_that_has_never_answered_is_left_the_pauses_that_a_handshake_needs() {
    let mut net = Net::<Game>::showing_all();
    net.world.spawn(A(0));
    (net.clients[0].down.loss, net.clients[0].is_busy) = (1.0, true);
    let bytes = Vec::from_iter((0..24).map(|tick| {
        write_all(&mut net.world, tick);
        net.tick();
        net.clients[0].down.bytes
    }));
    // A tick is 50 ms.
    assert!(
        bytes
            .chunks(6)
            .all(|ticks| ticks[0] > 0 && ticks[1..] == [0; 5]),
        "{bytes:?}"
    );
}
