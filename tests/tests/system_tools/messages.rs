//! Cursors, mutators and `drain`, across rewinds.

use pagemark::all::*;
use pagemark_tests::{catch, for_each_seed};

use crate::{Hit, new_world};

#[derive(Resource, Clone, Default)]
#[resource(history)]
struct Rewound(MessageCursor<Hit>);

/// What a rewind restores. `log` has every message that was ever written on this branch.
#[derive(Clone, Default)]
struct Model {
    log: Vec<u32>,
    frames: [usize; 2],
    /// The place of the cursor in `Rewound`.
    rewound: usize,
}

impl Model {
    fn read(&self, place: usize, limit: usize) -> (Vec<u32>, usize) {
        let first = place.max(self.frames[0]);
        let read = Vec::from_iter(self.log[first..].iter().copied().take(limit));
        let next = first + read.len();
        (read, next)
    }
}

fn read(cursor: &mut MessageCursor<Hit>, world: &World, limit: usize) -> Vec<u32> {
    let hits = cursor.read(world.resource());
    hits.take(limit).map(|hit| hit.0).collect()
}

#[test]
fn cursors_and_drains_agree_with_a_list() {
    for_each_seed(200, |mut rng| {
        let (mut world, mut model) = (new_world(), Model::default());
        world.init_resource::<Rewound>();
        let (mut cursor, mut place) = (MessageCursor::<Hit>::default(), 0);
        let mut kept: Vec<(Checkpoint, Model)> = Vec::new();
        for step in 0..150 {
            let limit = rng.usize(..5);
            let kept_end = kept.last().map_or(0, |(_, then)| then.log.len());
            match rng.u8(..15) {
                0..4 => {
                    world.write_message(Hit(step));
                    model.log.push(step);
                }
                4 => {
                    world.clear_trackers();
                    model.frames = [model.frames[1], model.log.len()];
                }
                5 | 6 => kept.push((world.checkpoint(), model.clone())),
                7 | 8 if !kept.is_empty() => {
                    kept.truncate(rng.usize(1..=kept.len()));
                    let (checkpoint, then) = kept.last().unwrap();
                    world.rewind(*checkpoint).unwrap();
                    model = then.clone();
                    place = place.min(model.log.len());
                }
                9 if !kept.is_empty() => {
                    kept.drain(..rng.usize(..kept.len()));
                    world.forget_before(kept[0].0).unwrap();
                }
                10 => {
                    let mut messages = world.resource_mut::<Messages<Hit>>();
                    let drained = catch(|| Vec::from_iter(messages.drain().map(|hit| hit.0)));
                    assert_eq!(drained.is_err(), model.frames[0] < kept_end);
                    if let Ok(drained) = drained {
                        assert_eq!(drained, model.log[model.frames[0]..]);
                        model.frames = [model.log.len(); 2];
                    }
                }
                11 => {
                    let messages = world.resource_mut::<Messages<Hit>>().into_inner();
                    place = place.max(model.frames[0]);
                    let changed = catch(|| cursor.read_mut(messages).for_each(|hit| hit.0 += 1000));
                    assert_eq!(changed.is_err(), place < kept_end);
                    if changed.is_ok() {
                        model.log[place..].iter_mut().for_each(|hit| *hit += 1000);
                        place = model.log.len();
                    }
                }
                12 => {
                    let mut rewound = world.resource::<Rewound>().clone();
                    let (expected, next) = model.read(model.rewound, limit);
                    assert_eq!(read(&mut rewound.0, &world, limit), expected);
                    world.insert_resource(rewound);
                    model.rewound = next;
                }
                _ => {
                    let (expected, next) = model.read(place, limit);
                    assert_eq!(read(&mut cursor, &world, limit), expected);
                    place = next;
                }
            }
        }
    });
}

#[test]
fn a_mutator_replays_and_refuses_what_a_checkpoint_has() {
    let mut world = new_world();
    let mut schedule = Schedule::rewindable();
    let double = |mut hits: MessageMutator<Hit>| hits.read().for_each(|hit| hit.0 *= 2);
    schedule.add_systems((double, crate::read_hits.pipe(crate::note)).chain());
    schedule.run(&mut world);
    let before = world.checkpoint();
    for hit in [1, 5] {
        world.write_message(Hit(hit));
        schedule.run(&mut world);
        assert_eq!(crate::seen(&world), [hit * 2]);
        world.rewind(before).unwrap();
    }
    world.write_message(Hit(1));
    world.checkpoint();
    let message = catch(|| schedule.run(&mut world)).unwrap_err();
    assert!(message.contains("before a checkpoint"), "{message}");
}

#[test]
fn a_cursor_reads_a_replacement_from_its_start() {
    let mut world = new_world();
    world.write_message(Hit(1));
    let mut cursor = world.resource::<Messages<Hit>>().get_cursor_current();
    world.insert_resource(Messages::<Hit>::default());
    world.write_message(Hit(2));
    assert_eq!(read(&mut cursor, &world, 9), [2]);
}
