//! The work and the bytes of a tick.

use std::cell::Cell;

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use pagemark_tests::{catch, heap};
use serde::{Deserialize, Serialize, Serializer};

use crate::{game::*, link::Net};

thread_local!(static ENCODED: Cell<usize> = const { Cell::new(0) });

const PANICS: u32 = 13;

#[derive(Component, Debug, PartialEq, Deserialize)]
#[component(change = "indexed")]
struct Counted(u32);

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        assert_ne!(self.0, PANICS);
        ENCODED.set(ENCODED.get() + 1);
        self.0.serialize(serializer)
    }
}

impl Schema for Counted {
    fn register(types: &mut impl Registry) {
        types.component::<Self>("counted");
    }
}

#[test]
fn a_value_is_encoded_once_however_many_see_it_and_never_if_none_does() {
    let mut net = Net::<Counted>::new(6);
    let crowd = Vec::from_iter(net.world.spawn_batch((100..200).map(Counted)));
    (0..3).for_each(|id| net.replicator.show(id, crowd[..10].iter().copied()));
    net.tick();
    assert_eq!(ENCODED.take(), 10);
    (3..6).for_each(|id| net.replicator.show_all(id));
    net.tick();
    assert_eq!(ENCODED.take(), 100);
    for entity in [crowd[0], crowd[50], crowd[0]] {
        net.world.get_mut::<Counted>(entity).unwrap().0 += 1;
    }
    net.ticks(2);
    assert_eq!(ENCODED.take(), 2);
}

#[test]
fn a_panic_while_encoding_loses_no_change() {
    let mut net = Net::<Counted>::new(3);
    let [calm, wild] = [1, 2].map(|n| net.world.spawn(Counted(n)).id());
    (0..2).for_each(|id| net.replicator.show_all(id));
    net.replicator.show(2, [calm, wild]);
    net.tick();
    net.world
        .insert_batch([(calm, Counted(5)), (wild, Counted(PANICS))]);
    assert!(catch(|| net.send()).is_err());
    net.world.entity_mut(wild).insert(Counted(6));
    net.tick();
    for client in &net.clients {
        assert_eq!(
            client.get(calm).zip(client.get(wild)),
            Some((&Counted(5), &Counted(6)))
        );
    }
}

#[test]
fn a_still_world_sends_nothing() {
    let mut net = Net::<Game>::showing_all();
    net.world.spawn((A(1), children![B(2)]));
    net.world.insert_resource(Score {
        points: 1,
        leader: None,
    });
    net.ticks(5);
    assert!(
        net.clients[0].down.bytes < 10,
        "only renet's acknowledgement"
    );
}

#[test]
fn an_edit_of_a_long_list_takes_few_bytes() {
    let mut net = Net::<Game>::showing_all();
    let parent = net.world.spawn_empty().id();
    let children = Vec::from_iter(net.world.spawn_batch((0..2_000).map(|_| ChildOf(parent))));
    net.settle();
    let newcomer = net.world.spawn_empty().id();
    net.world
        .entity_mut(parent)
        .insert_child(700, newcomer)
        .insert_child(0, children[1_999]);
    net.world.despawn(children[5]);
    net.tick();
    assert!(
        net.clients[0].down.bytes < 100,
        "{}",
        net.clients[0].down.bytes
    );
    check_children(&net, parent);
}

fn check_children(net: &Net<Game>, parent: Entity) {
    let (client, children) = (&net.clients[0], net.world.get::<Children>(parent).unwrap());
    let expected = Vec::from_iter(children.iter().map(|child| client.local(child)));
    assert_eq!(client.get::<Children>(parent).unwrap().to_vec(), expected);
}

/// Ticks until nothing waits, and gives what the client allocated. Each pass over a list makes a copy.
fn bytes_to_catch_up(net: &mut Net<Game>) -> usize {
    let mut bytes = 0;
    loop {
        net.send();
        net.carry();
        bytes += heap::bytes_asked(|| net.clients[0].receive().unwrap()).1;
        if net.replicator.backlog(0) == 0 {
            return bytes;
        }
    }
}

#[test]
fn a_shuffled_list_streams_in_without_a_sort_for_each_update() {
    let mut net = Net::<Game>::showing_all();
    net.replicator.set_budget(0, 100);
    let parent = net.world.spawn_empty().id();
    let mut children = Vec::from_iter(net.world.spawn_batch((0..1_000).map(A)));
    fastrand::Rng::with_seed(0).shuffle(&mut children);
    net.world.entity_mut(parent).add_children(&children);
    let bytes = bytes_to_catch_up(&mut net);
    assert!(bytes < 3_000 * children.len(), "{bytes}");
    check_children(&net, parent);
}

#[test]
fn a_list_is_ordered_though_the_backlog_ends_with_nothing_to_send() {
    let mut net = Net::<Game>::showing_all();
    let parent = net.world.spawn_empty().id();
    net.world
        .spawn_batch((0..100).map(|_| ChildOf(parent)))
        .count();
    net.tick();
    net.replicator.set_budget(0, 64);
    net.world.get_mut::<Children>(parent).unwrap().swap(10, 20);
    let passing = net.world.spawn(Text("x".repeat(100))).id();
    net.tick();
    net.world.despawn(passing);
    net.tick();
    check_children(&net, parent);
}

#[test]
fn children_change_parents_without_a_pass_over_a_list_for_each() {
    let mut net = Net::<Game>::showing_all();
    let mut rng = fastrand::Rng::with_seed(0);
    let parents = [(); 2].map(|()| net.world.spawn_empty().id());
    let mut any_parent = || ChildOf(parents[rng.usize(..2)]);
    let children = Vec::from_iter(net.world.spawn_batch((0..1_000).map(|_| any_parent())));
    net.tick();
    for &child in children.iter().rev().step_by(2) {
        net.world.entity_mut(child).insert(any_parent());
    }
    let bytes = bytes_to_catch_up(&mut net);
    assert!(bytes < 500 * children.len(), "{bytes}");
    for parent in parents {
        check_children(&net, parent);
    }
}

#[test]
fn links_that_compete_for_seats_are_not_all_tried_again_after_each_update() {
    #[derive(Resource, Default)]
    struct Inserts(usize);
    let mut net = Net::<Game>::showing_all();
    let [sitters, mut seats] =
        [(); 2].map(|()| Vec::from_iter(net.world.spawn_batch((0..300).map(A))));
    let client = &mut net.clients[0].world;
    client.init_resource::<Inserts>();
    client.add_observer(|_: On<Insert<SitsOn>>, mut inserts: ResMut<Inserts>| inserts.0 += 1);
    for budget in [48_000, 64] {
        net.replicator.set_budget(0, budget);
        fastrand::Rng::with_seed(0).shuffle(&mut seats);
        for (&sitter, &seat) in sitters.iter().zip(&seats) {
            net.world
                .entity_mut(sitter)
                .insert(SitsOn { seat, weight: 0 });
        }
        net.settle();
    }
    let client = &net.clients[0];
    for (&sitter, &seat) in sitters.iter().zip(&seats) {
        assert_eq!(
            client.get::<SitsOn>(sitter).unwrap().seat,
            client.local(seat)
        );
    }
    let inserts = client.world.resource::<Inserts>().0;
    assert!(inserts <= 4 * sitters.len(), "{inserts}");
}

#[test]
fn a_mass_spawn_takes_each_waiting_client_less_than_a_byte_an_entity() {
    let held_with = |clients| {
        let mut net = Net::<Game>::new(clients);
        for id in 0..clients as u64 {
            net.replicator.show_all(id);
            net.replicator.set_budget(id, 64);
        }
        net.tick();
        net.world.spawn_batch((0..5_000).map(A)).count();
        let before = heap::held();
        net.send();
        heap::held() - before
    };
    let for_one_more = held_with(2) - held_with(1);
    assert!(for_one_more < 5_000, "{for_one_more}");
}
