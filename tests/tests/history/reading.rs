//! Reads of the past, on inputs that random runs seldom reach.

use std::borrow::Cow;

use pagemark::prelude::*;

use crate::subjects::*;

#[test]
fn what_is_cached_of_a_removed_value_is_not_taken_for_its_successor() {
    let mut world = World::new();
    let entity = world.spawn_empty().id();
    let mut expected = Vec::new();
    for first in [0, 100, 200] {
        expected.push((world.checkpoint(), None));
        world.entity_mut(entity).insert(Small::new(first));
        // Long enough to be indexed.
        for number in first..first + 20 {
            expected.push((world.checkpoint(), Some(number)));
            set::<Small>(&mut world, entity, number + 1);
        }
        for &(checkpoint, number) in &expected {
            let found = world.past(checkpoint).unwrap().get::<Small>(entity);
            assert_eq!(found.map(|small| small.a), number);
        }
        world.entity_mut(entity).remove::<Small>();
    }
}

#[test]
fn the_past_is_borrowed_unless_it_is_put_together() {
    let mut world = World::new();
    let entity = world.spawn((Owner::new(0), Split::new(0))).id();
    let checkpoint = world.checkpoint();
    set::<Owner>(&mut world, entity, 1);
    *world.get_mut::<Split>(entity).unwrap().fields().b() = 1;
    let past = world.past(checkpoint).unwrap();
    assert!(matches!(past.get::<Owner>(entity), Some(Cow::Borrowed(_))));
    assert!(matches!(past.get::<Split>(entity), Some(Cow::Owned(_))));
}

#[test]
fn changes_update_only_a_copy_that_is_at_the_checkpoint() {
    type Copy = std::collections::BTreeMap<Entity, u32>;
    let updated = |mut copy: Copy, world: &World, since| {
        for change in world.past(since).unwrap().changes::<Small>() {
            match change.new {
                Some(new) => copy.insert(change.entity, new.a),
                None => copy.remove(&change.entity),
            };
        }
        copy
    };
    let mut world = World::new();
    let acknowledged = world.checkpoint();
    let [stayer, despawned, stripped] = [1, 2, 3].map(|n| world.spawn(Small::new(n)).id());
    let client = updated(Copy::new(), &world, acknowledged);
    assert_eq!(client.len(), 3);
    let sent = world.checkpoint();
    world.despawn(despawned);
    world.entity_mut(stripped).remove::<Small>();

    let present = Copy::from([(stayer, 1)]);
    assert_eq!(updated(client.clone(), &world, sent), present);
    assert_eq!(updated(Copy::new(), &world, acknowledged), present);
    // What came and went is not listed, so this client keeps both.
    assert_eq!(updated(client.clone(), &world, acknowledged), client);
}
