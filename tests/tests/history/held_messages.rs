//! A checkpoint holds the messages that were still to be read at it, and no others.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use pagemark::prelude::*;
use pagemark_tests::for_each_seed;

/// It is in the set for as long as it lives.
#[derive(Message)]
struct Letter(u32, Arc<Mutex<BTreeSet<u32>>>);

impl Drop for Letter {
    fn drop(&mut self) {
        assert!(self.1.lock().unwrap().remove(&self.0));
    }
}

#[derive(Resource, Default)]
struct Received(Vec<u32>);

#[derive(Clone, Default)]
struct Model {
    /// All that no rewind has withdrawn. The other fields are places in it.
    written: Vec<u32>,
    read: usize,
    frames: [usize; 2],
}

impl Model {
    fn needed(&self) -> &[u32] {
        &self.written[self.read.min(self.frames[0])..]
    }
}

#[test]
fn a_message_lives_exactly_while_a_reader_or_a_checkpoint_needs_it() {
    for_each_seed(100, |mut random| {
        let (mut world, mut schedule) = (World::new(), Schedule::rewindable());
        world.init_resource::<Received>();
        schedule.allow_without_history::<Received>();
        schedule.add_systems(
            |mut letters: MessageReader<Letter>, mut out: ResMut<Received>| {
                out.0 = letters.read().map(|letter| letter.0).collect();
            },
        );
        schedule.run(&mut world);
        let alive = Arc::new(Mutex::new(BTreeSet::new()));
        let (mut model, mut kept) = (Model::default(), Vec::<(Checkpoint, Model)>::new());
        for number in 0..300 {
            let place = random.usize(..kept.len().max(1));
            match random.u32(..40) {
                0..4 => kept.push((world.checkpoint(), model.clone())),
                4 | 5 if !kept.is_empty() => {
                    world.rewind(kept[place].0).unwrap();
                    kept.truncate(place + 1);
                    model = kept[place].1.clone();
                }
                6 if !kept.is_empty() => {
                    world.forget_before(kept[place].0).unwrap();
                    kept.drain(..place);
                }
                7 if place == 0 => {
                    world.forget_all();
                    kept.clear();
                }
                8 => world.shrink_to_fit(),
                9..16 => {
                    schedule.run(&mut world);
                    assert_eq!(world.resource::<Received>().0, model.written[model.read..]);
                    model.read = model.written.len();
                }
                16..28 => {
                    world.clear_trackers();
                    model.frames = [model.frames[1], model.written.len()];
                    let states = kept.iter().map(|(_, state)| state).chain([&model]);
                    let needed = BTreeSet::from_iter(states.flat_map(Model::needed).copied());
                    let alive = alive.lock().unwrap().clone();
                    assert_eq!(alive, needed);
                }
                _ => {
                    alive.lock().unwrap().insert(number);
                    world.write_message(Letter(number, Arc::clone(&alive)));
                    model.written.push(number);
                }
            }
        }
    });
}
