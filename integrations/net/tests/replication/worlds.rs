//! Replication beside what else happens to the two worlds, and to the connection.

use pagemark::all::*;
use pagemark_net::{ReceiveError, Replica, Replicator};
use pagemark_tests::catch;

use crate::{game::*, link::Net};

fn with_one_entity() -> (Net<Game>, Entity) {
    let mut net = Net::showing_all();
    let entity = net.world.spawn(A(1)).id();
    net.ticks(2);
    (net, entity)
}

#[test]
fn the_client_sees_only_what_changed_and_keeps_its_own() {
    let (mut net, entity) = with_one_entity();
    net.world.spawn(A(5));
    net.world.entity_mut(entity).insert(B(1));
    net.tick();
    let client = &mut net.clients[0];
    let (local, own) = (client.local(entity), client.world.spawn(A(9)).id());
    client.world.entity_mut(local).insert(Unlisted);
    client.world.clear_trackers();

    net.world.get_mut::<A>(entity).unwrap().0 = 2;
    net.tick();
    let world = &net.clients[0].world;
    let changed = Vec::from_iter(world.query_filtered::<Entity, Changed<A>>().iter(world));
    assert_eq!(changed, [local]);
    assert_eq!(
        world
            .query_filtered::<(), Or<(Added<A>, Changed<B>)>>()
            .iter(world)
            .count(),
        0
    );
    assert!(world.entity(local).contains::<Unlisted>() && world.get(own) == Some(&A(9)));
    assert_eq!(net.clients[0].replica.remote(own), None);
}

#[test]
fn a_client_rewound_past_an_update_is_an_error_and_a_new_replica_recovers() {
    let (mut net, entity) = with_one_entity();
    let before = net.clients[0].world.checkpoint();
    net.world.get_mut::<A>(entity).unwrap().0 = 2;
    net.tick();
    let after = net.clients[0].world.checkpoint();
    net.clients[0].world.seek(before).unwrap();
    net.clients[0].world.rewind(after).unwrap();
    net.tick();

    let client = &mut net.clients[0];
    client.world.rewind(before).unwrap();
    assert_eq!(client.receive(), Err(ReceiveError::Rewound));
    (client.world, client.replica) = (World::new(), Replica::new());
    net.settle();
    assert_eq!(net.clients[0].get(entity), Some(&A(2)));

    net.clients[0].world = World::new();
    assert_eq!(net.clients[0].receive(), Err(ReceiveError::Rewound));
}

#[test]
fn a_loaded_world_takes_the_servers_place_and_a_clients_world_can_be_saved() {
    let (mut net, entity) = with_one_entity();
    let local = net.clients[0].local(entity);
    let mut file = Vec::new();
    net.world.save::<Game>(&mut file).unwrap();
    net.world
        .entity_mut(entity)
        .insert((A(2), B(2)))
        .with_child(A(3));
    net.world.insert_resource(Score {
        points: 1,
        leader: None,
    });
    net.tick();
    net.clients[0].world.save::<Game>(&mut Vec::new()).unwrap();

    net.world = World::load::<Game>(&mut &file[..]).unwrap();
    net.tick();
    let world = &net.clients[0].world;
    assert_eq!(
        (world.get(local), world.get::<B>(local)),
        (Some(&A(1)), None)
    );
    assert!(world.entity_count() == 1 && !world.contains_resource::<Score>());
}

#[test]
fn a_client_that_connects_again_is_shown_nothing() {
    let (mut net, entity) = with_one_entity();
    net.replicator.show(0, [entity]);
    net.tick();
    net.server.remove_connection(0);
    net.send();
    net.clients[0].connection = net.connect(0).connection;
    net.tick();
    assert_eq!(net.clients[0].world.entity_count(), 0);
    net.replicator.show(0, [entity]);
    net.tick();
    assert_eq!(net.clients[0].get(entity), Some(&A(1)));
}

#[test]
fn a_client_that_connects_again_between_two_sends_gets_everything() {
    for has_spoken in [false, true] {
        let mut net = Net::<Game>::showing_all();
        let entity = net.world.spawn(A(1)).id();
        net.clients[0].is_busy = !has_spoken;
        net.ticks(3);
        net.server.remove_connection(0);
        net.clients[0] = net.connect(0);
        net.ticks(6);
        assert_eq!(net.clients[0].get(entity), Some(&A(1)));
    }
}

#[test]
fn a_new_replicator_starts_its_clients_again() {
    let (mut net, _) = with_one_entity();
    (net.world, net.replicator) = (World::new(), Replicator::new());
    let entity = net.world.spawn(B(2)).id();
    net.replicator.show_all(0);
    net.settle();
    assert_eq!(
        (net.clients[0].get::<A>(entity), net.clients[0].get(entity)),
        (None, Some(&B(2)))
    );
}

#[test]
fn an_entity_that_the_client_despawns_is_passed_over() {
    let (mut net, entity) = with_one_entity();
    let local = net.clients[0].local(entity);
    net.clients[0].world.despawn(local);
    let child = net.world.spawn(ChildOf(entity)).id();
    net.world.entity_mut(entity).insert(NeedsB(1)).remove::<A>();
    net.tick();
    assert!(net.clients[0].get::<ChildOf>(child).is_none());
    net.world.despawn(entity);
    net.tick();
    assert_eq!(net.clients[0].world.entity_count(), 0);
}

#[test]
fn a_panic_in_an_observer_is_an_error_afterwards() {
    let (mut net, _) = with_one_entity();
    net.clients[0]
        .world
        .add_observer(|_: On<Add<B>>| panic!("the game's own"));
    net.world.spawn(B(1));
    assert!(catch(|| net.tick()).is_err());
    assert_eq!(net.clients[0].receive(), Err(ReceiveError::Interrupted));
}

static_assertions::assert_impl_all!(Replicator<Game>: Send, Sync);
static_assertions::assert_impl_all!(Replica<Game>: Send, Sync);

#[test]
fn a_hook_on_the_client_may_despawn_its_entity_halfway_through_an_update() {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    #[component(on_add = vanish)]
    struct Fleeting;
    #[derive(Resource)]
    struct IsClient;
    fn vanish(mut world: DeferredWorld, context: HookContext) {
        if world.contains_resource::<IsClient>() {
            world.commands().entity(context.entity).despawn();
        }
    }
    impl pagemark::snapshot::Schema for Fleeting {
        fn register(types: &mut impl pagemark::snapshot::Registry) {
            types.component::<Self>("fleeting");
            types.component::<A>("a");
            types.relationship::<ChildOf>("parent");
        }
    }
    let mut net = Net::<Fleeting>::showing_all();
    net.clients[0].world.insert_resource(IsClient);
    let fleeting = net.world.spawn((Fleeting, A(1))).id();
    let child = net.world.spawn((ChildOf(fleeting), A(2))).id();
    net.tick();
    assert_eq!(net.clients[0].world.entity_count(), 1);
    assert_eq!(net.clients[0].get(child), Some(&A(2)));
}
