//! Random inserts, removals, runs and forgetting, against a plain queue that runs from the start.

use std::collections::BTreeMap;

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, Moment, Timeline};
use pagemark_tests::for_each_seed;

use crate::plain::{self, Summary};
use crate::program::{Deed, Label, Link, Name, Plain, Sparse, Split, Timer, body};

/// Does a deed, and then fails.
struct Doomed(Deed);

impl Event for Doomed {
    fn run(&self, at: &mut impl Accessor) {
        self.0.run(at);
        at.schedule(at.now() - 1, self.0.clone());
    }
}

fn summary_now(world: &World) -> Summary {
    let mut query = world.query::<(
        &Name,
        &Label,
        Option<&Plain>,
        Option<&Split>,
        Option<&Sparse>,
    )>();
    let rows = query
        .iter(world)
        .map(|(name, label, plain, split, sparse)| {
            assert_eq!(label.0, name.0.to_string());
            let parts = [
                plain.map(|p| p.0),
                split.map(Split::value),
                sparse.map(|s| *s.0),
            ];
            (name.0, parts)
        });
    let mut summary: Summary = rows.collect();
    summary.sort_unstable();
    summary
}

fn summary_at(past: Moment<'_>) -> Summary {
    let rows = past.iter::<Name>().map(|(entity, name)| {
        let plain = past.get::<Plain>(entity).map(|plain| plain.0);
        let split = past.get::<Split>(entity).map(|split| split.value());
        let sparse = past.get::<Sparse>(entity).map(|sparse| *sparse.0);
        (name.0, [plain, split, sparse])
    });
    let mut summary: Summary = rows.collect();
    summary.sort_unstable();
    summary
}

/// A copy of `Plain` that an outside reader keeps up through a change filter.
fn follow(mirror: &mut BTreeMap<Entity, u64>, world: &World) {
    let mut changed = world.query_filtered::<(Entity, &Plain), Changed<Plain>>();
    mirror.extend(changed.iter(world).map(|(entity, plain)| (entity, plain.0)));
    mirror.retain(|&entity, _| world.get::<Plain>(entity).is_some());
    let mut all = world.query::<(Entity, &Plain)>();
    let all = all.iter(world).map(|(entity, plain)| (entity, plain.0));
    assert_eq!(*mirror, all.collect());

    let index = world.index_filtered::<Plain, Without<Sparse>, ByValue>();
    let mut indexed: Vec<_> = (index.iter())
        .flat_map(|(plain, entities)| entities.map(move |entity| (entity, plain.0)))
        .collect();
    indexed.sort_unstable();
    let scanned = mirror
        .iter()
        .filter(|(entity, _)| world.get::<Sparse>(**entity).is_none());
    assert_eq!(
        indexed,
        scanned
            .map(|(&entity, &value)| (entity, value))
            .collect::<Vec<_>>()
    );
}

fn play(mut rng: Rng, checking: bool) {
    let mut world = World::new();
    let roots: Vec<Entity> = world.spawn_batch((0..rng.u64(1..12)).map(body)).collect();
    let mut timeline = Timeline::new(world);
    if checking {
        timeline = timeline.checking::<Plain>().checking::<Split>();
        timeline = timeline.checking::<Link>().checking::<Timer>();
    }
    let (mut inserted, mut ids, mut mirror) = (BTreeMap::new(), Vec::new(), BTreeMap::new());
    let (mut now, mut horizon) = (1, 1);
    for _ in 0..120 {
        let (time, key) = (rng.u64(horizon..now + 15), rng.u64(..3));
        let deed = Deed {
            seed: rng.u64(..),
            fuel: rng.u32(..6),
            roots: roots.clone(),
        };
        match rng.u32(..20) {
            0..10 => match timeline.insert(time, key, deed.clone()) {
                Ok(id) => {
                    assert!(inserted.insert((time, key), deed).is_none());
                    ids.push((time, key, id));
                }
                Err(_) => assert!(inserted.contains_key(&(time, key))),
            },
            10..12 if !ids.is_empty() => {
                let (time, key, id) = ids.swap_remove(rng.usize(..ids.len()));
                assert_eq!(timeline.remove(id).is_ok(), time >= horizon);
                if time >= horizon {
                    inserted.remove(&(time, key));
                }
            }
            12 => {
                horizon = rng.u64(horizon..=now);
                timeline.forget_before(horizon).unwrap();
            }
            13 => {
                let id = timeline.insert(time, 9, Doomed(deed)).unwrap();
                now = now.max(time);
                assert_eq!(timeline.run_until(now).unwrap_err().time, time);
                let expected = plain::run(&roots, &inserted, time - 1);
                assert_eq!(summary_now(timeline.world()), expected);
                timeline.remove(id).unwrap();
            }
            _ => {
                now += rng.u64(..8);
                timeline.run_until(now).unwrap();
                assert_eq!(
                    summary_now(timeline.world()),
                    plain::run(&roots, &inserted, now)
                );
                follow(&mut mirror, timeline.world());
                timeline.clear_trackers();
                if rng.bool() {
                    let then = rng.u64(horizon..=now);
                    let expected = plain::run(&roots, &inserted, then);
                    assert_eq!(summary_at(timeline.past(then).unwrap()), expected);
                }
            }
        }
    }
    timeline.run_until(u64::MAX).unwrap();
    let expected = plain::run(&roots, &inserted, u64::MAX);
    assert_eq!(summary_now(&timeline.into_world()), expected);
}

#[test]
fn any_order_of_arrival_gives_the_run_from_the_start() {
    for_each_seed(80, |rng| play(rng, false));
}

#[test]
fn the_checking_mode_finds_no_fault_in_sound_events() {
    for_each_seed(20, |rng| play(rng, true));
}
