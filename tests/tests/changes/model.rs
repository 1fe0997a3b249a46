//! Readers in ordinary time, against plain queries and a note of every edit.

use std::collections::{BTreeMap, BTreeSet};

use pagemark::all::*;
use pagemark_tests::for_each_seed;

use crate::script::*;

/// What has happened since one reader last ran.
#[derive(Default)]
struct Since {
    touched: BTreeMap<Entity, Types>,
    /// What a rewind has undone, which may or may not have left a trace.
    undone: BTreeMap<Entity, Types>,
}

fn has(notes: &BTreeMap<Entity, Types>, entity: Entity, types: Types) -> bool {
    notes.get(&entity).is_some_and(|it| it & types != 0)
}

impl Since {
    fn check(&self, entity: Entity, named: Types, differs: bool, is_listed: bool) {
        let must = differs || has(&self.touched, entity, named);
        let may = must || has(&self.undone, entity, named);
        assert!(if is_listed { may } else { !must }, "{entity} {is_listed}");
    }
}

fn check_query(heard: &Heard, then: &BTreeMap<Entity, String>, since: &Since, named: Types) {
    let now = BTreeMap::from_iter(heard.all.iter().cloned());
    let left = then.keys().filter(|it| !now.contains_key(it));
    assert_eq!(heard.left, Vec::from_iter(left.copied()));
    let (stayed, entered): (Vec<_>, _) =
        (heard.all.iter().cloned()).partition(|it| then.contains_key(&it.0));
    assert_eq!(heard.entered, entered);
    let listed = BTreeSet::from_iter(heard.updated.iter().map(|it| it.0));
    assert!((stayed.iter().filter(|it| listed.contains(&it.0))).eq(&heard.updated));
    for (entity, item) in &stayed {
        let differs = then[entity] != *item;
        since.check(*entity, named | BIRTH, differs, listed.contains(entity));
    }
}

fn check_values(
    heard: &Changes,
    [then, now]: [&BTreeMap<Entity, u32>; 2],
    since: &Since,
    named: Types,
) {
    let mut heard = heard.iter().peekable();
    for &entity in BTreeSet::from_iter(then.keys().chain(now.keys())) {
        let (old, new) = (then.get(&entity).copied(), now.get(&entity).copied());
        let is_listed = heard.next_if_eq(&&(entity, old, new)).is_some();
        since.check(entity, named, old != new, is_listed);
    }
    assert_eq!(heard.next(), None);
}

fn all_entities(world: &mut World) -> Vec<Entity> {
    let mut all = world.query_filtered::<Entity, Allow<Disabled>>();
    all.iter(world).collect()
}

fn play(seeds: u64, entities: u32, steps: usize) {
    for_each_seed(seeds, |mut rng| {
        let mut world = World::new();
        populate(&mut world, entities);
        let (mut queries, mut values) =
            (readers(Schedule::default), value_readers(Schedule::default));
        let mut items = vec![BTreeMap::new(); queries.len()];
        let mut numbers = vec![BTreeMap::new(); values.len()];
        let mut since = Vec::from_iter((0..queries.len() + values.len()).map(|_| Since::default()));
        // Each with the edits that follow it.
        let mut checkpoints = Vec::<(Checkpoint, Vec<(Entity, Types)>)>::new();
        let (rewinds, wakefulness) = (rng.bool(), rng.f32().max(0.1));
        for _ in 0..steps {
            let before = all_entities(&mut world);
            let mut edits = Vec::new();
            edit(&mut world, rng.u64(..), |entity, types| {
                edits.push((entity, types))
            });
            for &(entity, types) in &edits {
                (since.iter_mut()).for_each(|it| *it.touched.entry(entity).or_default() |= types);
            }
            // Undoing a despawn inserts every component.
            let dead = before
                .into_iter()
                .filter(|&it| world.get_entity(it).is_err());
            edits.extend(dead.map(|it| (it, Types::MAX)));
            if let Some((_, later)) = checkpoints.last_mut() {
                later.append(&mut edits);
            }
            match rng.u8(..6) {
                0 | 1 if rewinds => checkpoints.push((world.checkpoint(), Vec::new())),
                2 if !checkpoints.is_empty() => {
                    let mut undone = checkpoints.split_off(rng.usize(..checkpoints.len()));
                    let before = BTreeSet::from_iter(all_entities(&mut world));
                    world.rewind(undone[0].0).unwrap();
                    checkpoints.push((undone[0].0, Vec::new()));
                    for (entity, types) in undone.iter_mut().flat_map(|it| it.1.drain(..)) {
                        for since in &mut since {
                            *since.undone.entry(entity).or_default() |= types;
                            since.touched.entry(entity).and_modify(|it| *it &= !types);
                        }
                    }
                    let after = all_entities(&mut world);
                    for &back in after.iter().filter(|it| !before.contains(it)) {
                        (since.iter_mut())
                            .for_each(|it| *it.touched.entry(back).or_default() |= BIRTH);
                    }
                }
                _ => {}
            }
            let (of_queries, of_values) = since.split_at_mut(queries.len());
            for ((reader, then), since) in queries.iter_mut().zip(&mut items).zip(of_queries) {
                if rng.f32() < wakefulness {
                    let heard = reader.run(&mut world);
                    check_query(&heard, then, &std::mem::take(since), reader.named);
                    *then = heard.all.into_iter().collect();
                }
            }
            for ((reader, then), since) in values.iter_mut().zip(&mut numbers).zip(of_values) {
                if rng.f32() < wakefulness {
                    let (heard, now) = reader.run(&mut world);
                    check_values(&heard, [then, &now], &std::mem::take(since), reader.named);
                    *then = now;
                }
            }
        }
    });
}

#[test]
fn small_worlds_agree_with_the_model() {
    play(30, 20, 40);
}

/// These have journals, long lists of rows, and logs that are drained between runs.
#[test]
fn large_worlds_agree_with_the_model() {
    play(2, 5_000, 7);
}
