//! The edits that only a `&mut World` can make: batches, and taking values out.

use super::{edit::Edit, script::Script};
use crate::values::*;
use pagemark::prelude::*;

/// No script writes it, so that watchers of keys are seldom about a crowd.
const FIRST_VALUE: u8 = 9;

/// Spawns `count` entities in one table.
pub fn spawn(script: &mut Script, world: &mut World, count: usize) {
    macro_rules! spawn {
        ($($kind:literal $T:ident)*) => {{
            let bundles = (0..count).map(|_| (Loose::new(0), $($T::new(FIRST_VALUE)),*));
            for entity in world.spawn_batch(bundles) {
                let inserts = [$(Edit::Insert(entity, $kind, FIRST_VALUE)),*];
                script.done.push(Edit::Spawn(entity));
                script.done.extend(inserts);
            }
        }};
    }
    match script.dice.below(4) {
        0 => spawn!(0 Kept 1 KeptPaged),
        1 => spawn!(3 KeptKey 4 KeptFields 7 LooseKey),
        2 => spawn!(1 KeptPaged 2 KeptSparse 8 LooseSparse),
        _ => spawn!(5 KeptOwner),
    }
}

fn choose(script: &mut Script, world: &World) -> Vec<Entity> {
    let share = script.share();
    let mut everyone = world.query::<Entity>();
    everyone.iter(world).filter(|&it| share.has(it)).collect()
}

pub fn despawn(script: &mut Script, world: &mut World) {
    let chosen = choose(script, world);
    script.despawned = world.despawn_batch(chosen.clone());
    script.done.extend(chosen.into_iter().map(Edit::Despawn));
}

/// Gives one component to many entities, or removes it from them.
pub fn reshape(script: &mut Script, world: &mut World) {
    let (kind, remove) = (script.kind(), script.dice.one_in(2));
    let chosen = choose(script, world);
    if script.dice.one_in(2) {
        return reshape_in_batches(script, world, kind, remove, chosen);
    }
    for entity in chosen {
        match remove {
            true => script.done.push(Edit::Remove(entity, kind).apply(world)),
            false => script.insert(entity, kind, |edit| edit.apply(world)),
        }
    }
}

fn reshape_in_batches(
    script: &mut Script,
    world: &mut World,
    kind: usize,
    remove: bool,
    chosen: Vec<Entity>,
) {
    let (entities, value) = (|| chosen.iter().copied(), script.value());
    with_kind!(kind, T => {
        if remove || script.exact && !has_history(kind) {
            assert_eq!(world.remove_batch::<T>(entities()), chosen.len());
            script.done.extend(entities().map(|it| Edit::Remove(it, kind)));
        }
        if !remove {
            let inserts = entities().map(|it| (it, T::new(value)));
            assert_eq!(world.try_insert_batch(inserts), chosen.len());
            script.done.extend(entities().map(|it| Edit::Insert(it, kind, value)));
        }
    });
}

/// Takes a value with history: under a checkpoint no other can be taken.
pub fn take(script: &mut Script, world: &mut World) {
    let (entity, kind) = (script.target(), script.dice.below(LOOSE));
    let Ok(mut handle) = world.get_entity_mut(entity) else {
        return;
    };
    with_kind!(kind, T: History => {
        let held = handle.get::<T>().map(T::get);
        assert_eq!(handle.take::<T>().as_ref().map(T::get), held);
    });
    script.done.push(Edit::Remove(entity, kind));
}
