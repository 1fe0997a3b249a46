//! Relationships between entities that are not all there.

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use pagemark_net::{Replica, Replicator};
use pagemark_tests::panic_message;
use serde::{Deserialize, Serialize};

use crate::{game::*, link::Net};

#[test]
fn hiding_a_parent_leaves_its_shown_child_and_showing_it_links_them_again() {
    let mut net = Net::<Game>::new(1);
    let parent = net.world.spawn(A(1)).id();
    let child = net.world.spawn(ChildOf(parent)).id();
    net.replicator.show(0, [parent, child]);
    net.tick();
    let local = net.clients[0].local(child);
    net.replicator.show(0, [child]);
    net.tick();
    assert!(!net.clients[0].world.entity(local).contains::<ChildOf>());
    net.replicator.show(0, [parent, child]);
    net.tick();
    assert_eq!(
        net.clients[0].world.get(local),
        Some(&ChildOf(net.clients[0].local(parent)))
    );
}

#[test]
fn a_link_that_is_dropped_as_a_passing_cycle_is_restored() {
    let mut net = Net::<Game>::showing_all();
    let first = net.world.spawn(A(1)).id();
    let second = net.world.spawn(ChildOf(first)).id();
    net.tick();
    net.replicator.set_budget(0, 64);
    net.world.entity_mut(second).remove::<ChildOf>();
    net.world
        .entity_mut(first)
        .insert((ChildOf(second), Text("x".repeat(100))));
    net.tick();
    let client = &net.clients[0];
    assert!(client.get::<Text>(first).is_some() && client.get::<ChildOf>(first).is_none());
    net.settle();
    assert_eq!(
        net.clients[0].get(first),
        Some(&ChildOf(net.clients[0].local(second)))
    );
}

#[test]
fn the_clients_own_children_keep_their_places_and_go_with_their_parent() {
    let mut net = Net::<Game>::showing_all();
    let parent = net.world.spawn(children![A(1), A(2)]).id();
    let loose = net.world.spawn(A(3)).id();
    net.tick();
    let client = &mut net.clients[0];
    let (local, local_loose) = (client.local(parent), client.local(loose));
    let label = client.world.spawn(Unlisted).add_child(local_loose).id();
    client.world.entity_mut(local).insert_child(1, label);
    let mut order = client.get::<Children>(parent).unwrap().to_vec();

    net.world.get_mut::<Children>(parent).unwrap().swap(0, 1);
    net.tick();
    order.reverse();
    assert_eq!(
        net.clients[0].get::<Children>(parent).unwrap().to_vec(),
        order
    );

    net.world.despawn(parent);
    net.tick();
    let left = net.clients[0]
        .world
        .iter_entities()
        .map(|entity| entity.id());
    assert_eq!(Vec::from_iter(left), [local_loose]);
}

#[test]
fn an_empty_list_that_a_component_requires_is_as_on_the_server() {
    #[derive(Component)]
    #[relationship(relationship_target = Bag)]
    struct InBag(Entity);
    #[derive(Component, Default, Serialize, Deserialize)]
    #[relationship_target(relationship = InBag)]
    struct Bag {
        #[relationship]
        items: Vec<Entity>,
        room: u32,
    }
    #[derive(Component, Serialize, Deserialize)]
    #[require(Bag)]
    struct Porter;
    impl Schema for Porter {
        fn register(types: &mut impl Registry) {
            types.component::<Self>("porter");
            types.relationship::<InBag>("in bag");
        }
    }
    let mut net = Net::<Porter>::showing_all();
    let (items, room) = (Vec::new(), 7);
    let porter = net.world.spawn((Porter, Bag { items, room })).id();
    let room_after_tick = |net: &mut Net<Porter>| {
        net.tick();
        net.clients[0].get::<Bag>(porter).map(|bag| bag.room)
    };
    assert_eq!(room_after_tick(&mut net), Some(7));
    net.world.entity_mut(porter).remove::<Bag>();
    assert_eq!(room_after_tick(&mut net), None);
    net.world.get_mut::<Porter>(porter).unwrap().set_changed();
    assert_eq!(room_after_tick(&mut net), None);
}

#[test]
fn a_long_chain_comes_and_goes() {
    let mut net = Net::<Game>::showing_all();
    let root = net.world.spawn_empty().id();
    (0..2_000).fold(root, |parent, _| net.world.spawn(ChildOf(parent)).id());
    net.settle();
    let client = &net.clients[0];
    assert_eq!(
        client.world.query::<&ChildOf>().iter(&client.world).count(),
        2_000
    );
    net.world.despawn(root);
    net.settle();
    assert_eq!(net.clients[0].world.entity_count(), 0);
}

#[test]
fn a_side_that_is_listed_as_a_component_is_refused() {
    struct Half;
    impl Schema for Half {
        fn register(types: &mut impl Registry) {
            types.component::<ChildOf>("parent");
        }
    }
    let fix = r#"use `types.relationship::<..>("parent")`"#;
    assert!(panic_message(Replicator::<Half>::new).contains(fix));
    assert!(panic_message(Replica::<Half>::new).contains(fix));
}
