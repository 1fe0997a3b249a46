//! The work and the bytes of a tick.

use std::cell::Cell;

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use pagemark_tests::catch;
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
    let client = &net.clients[0];
    let expected = net
        .world
        .get::<Children>(parent)
        .unwrap()
        .iter()
        .map(|child| client.local(child));
    assert_eq!(
        client.get::<Children>(parent).unwrap().to_vec(),
        Vec::from_iter(expected)
    );
}
