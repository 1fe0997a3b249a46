//! Spawning, despawning and the entity handles.

use super::Step;
use super::prelude::*;
use super::state::*;
use std::fmt::Debug;

pub const STEPS: &[Step] = &[
    |s| spawn(s, monster),
    |s| spawn(s, |n| (Health(n), Speed(n))),
    |s| spawn(s, |n| (Player, (Health(n), Stunned))),
    |s| spawn(s, Poison),
    |s| spawn(s, |_| ()),
    |s| insert(s, monster),
    |s| insert(s, Health),
    |s| insert(s, Poison),
    |s| insert(s, |n| (Speed(n), Stunned)),
    remove::<Health>,
    remove::<Monster>,
    remove::<(Player, Stunned)>,
    |s| take(s, |mut entity| entity.take::<Speed>()),
    |s| take(s, |mut entity| entity.take::<Poison>()),
    |s| take(s, |mut entity| entity.take::<Monster>()),
    spawn_batch,
    despawn,
    despawn_by_handle,
    chain_on_one_handle,
    inspect,
    compare_ids,
];

fn monster(value: u32) -> Monster {
    Monster {
        health: Health(value),
        rest: (Speed(value + 1), Poison(value + 2)),
    }
}

fn spawn<B: Bundle>(s: &mut State, make: fn(u32) -> B) {
    let bundle = make(s.value());
    let entity = s.world.spawn(bundle).id();
    s.adopt(entity);
}

/// The batch is spawned whole, however many of its ids are asked for.
fn spawn_batch(s: &mut State) {
    let count = s.rng.u32(..30);
    let wanted = s.rng.usize(..40);
    let batch = s.world.spawn_batch((0..count).map(monster));
    for entity in batch.take(wanted).collect::<Vec<_>>() {
        s.adopt(entity);
    }
    let monsters = s.world.query::<(&Health, &Poison)>().iter(&s.world).count();
    s.note(monsters);
}

fn insert<B: Bundle>(s: &mut State, make: fn(u32) -> B) {
    let (entity, bundle) = (s.live_entity(), make(s.value()));
    s.world.entity_mut(entity).insert(bundle);
}

fn remove<B: Bundle>(s: &mut State) {
    let entity = s.live_entity();
    s.world.entity_mut(entity).remove::<B>();
}

fn take<B: Debug>(s: &mut State, take: fn(EntityWorldMut) -> Option<B>) {
    let entity = s.live_entity();
    let taken = take(s.world.entity_mut(entity));
    s.note(taken);
}

fn despawn(s: &mut State) {
    let entity = s.any_entity();
    let existed = s.world.despawn(entity);
    s.note(existed);
}

fn despawn_by_handle(s: &mut State) {
    let entity = s.any_entity();
    let existed = s
        .world
        .get_entity_mut(entity)
        .map(|it| it.despawn())
        .is_ok();
    s.note(existed);
}

/// The handle has to follow its entity from table to table.
fn chain_on_one_handle(s: &mut State) {
    let (entity, value) = (s.live_entity(), s.value());
    let mut handle = s.world.entity_mut(entity);
    handle.insert(Player).remove::<Speed>().insert(Speed(value));
    if let Some(mut health) = handle.get_mut::<Health>() {
        health.0 += 1;
    }
    let seen = show((
        handle.id() == entity,
        handle.get::<Speed>(),
        handle.get::<Poison>(),
        handle.contains::<Health>(),
        handle.contains::<Stunned>(),
    ));
    s.note(seen);
}

fn inspect(s: &mut State) {
    let (any, live) = (s.any_entity(), s.live_entity());
    let handle: EntityRef = s.world.entity(live);
    let seen = show((
        s.world.get::<Health>(any),
        s.world.get::<Poison>(any),
        s.world.get_entity(any).ok().map(|it| it.id() == any),
        handle.get::<Speed>(),
        handle.contains::<Player>(),
        handle.contains::<Stunned>(),
    ));
    s.note(seen);
}

fn compare_ids(s: &mut State) {
    let (a, b) = (s.any_entity(), s.any_entity());
    s.note((
        Entity::from_bits(a.to_bits()) == a,
        a.cmp(&b).is_eq(),
        show(a) == show(b),
        a == Entity::PLACEHOLDER,
    ));
}
