//! History that is used inside the `resource_scope` of `Messages` does the same as outside it.

use pagemark::all::*;
use pagemark_tests::{catch, for_each_seed};

#[derive(Message)]
struct Ping(u32);

fn unread(mut pings: MessageReader<Ping>) -> Vec<u32> {
    Vec::from_iter(pings.read().map(|ping| ping.0))
}

#[derive(Clone, Copy)]
enum Step {
    Write(u32),
    WriteBatch(u32),
    Clear,
    Checkpoint,
    Rewind(usize),
    ForgetBefore(usize),
    ForgetAll,
}

/// What a reader in simulated time got in its last run.
#[derive(Resource, Clone, Default)]
#[resource(history)]
struct Heard(Vec<u32>);

fn hear(pings: MessageReader<Ping>, mut heard: ResMut<Heard>) {
    heard.0 = unread(pings);
}

struct Player(Vec<Checkpoint>);

impl Player {
    /// Takes `step`, on the `lent` messages if there are any. Returns whether it succeeded.
    fn take(&mut self, step: Step, world: &mut World, lent: Option<&mut Messages<Ping>>) -> bool {
        let recent = |back: usize| self.0[self.0.len().saturating_sub(back + 1)];
        match step {
            Step::Checkpoint => self.0.push(world.checkpoint()),
            Step::Rewind(back) => return world.rewind(recent(back)).is_ok(),
            Step::ForgetBefore(back) => return world.forget_before(recent(back)).is_ok(),
            Step::ForgetAll => world.forget_all(),
            _ => {
                let messages =
                    lent.unwrap_or_else(|| world.resource_mut::<Messages<Ping>>().into_inner());
                match step {
                    Step::Write(number) => _ = messages.write(Ping(number)),
                    Step::WriteBatch(number) => _ = messages.write_batch([Ping(number)]),
                    _ => messages.clear(),
                }
            }
        }
        true
    }
}

#[test]
fn steps_inside_the_scope_do_as_they_do_outside() {
    for_each_seed(200, |mut rng| {
        let [mut inside, mut outside] = [(); 2].map(|()| {
            let mut world = World::new();
            world.run_system_cached(unread).unwrap();
            world.init_resource::<Heard>();
            let mut simulation = Schedule::rewindable();
            simulation.add_systems(hear);
            (Player(vec![world.checkpoint()]), world, simulation)
        });
        for _ in 0..20 {
            let steps = Vec::from_iter((0..rng.usize(..8)).map(|_| match rng.u8(..30) {
                0..8 => Step::Write(rng.u32(..)),
                8..11 => Step::WriteBatch(rng.u32(..)),
                11 => Step::Clear,
                12..19 => Step::Checkpoint,
                19..28 => Step::Rewind(rng.usize(..3)),
                28 => Step::ForgetBefore(rng.usize(..4)),
                _ => Step::ForgetAll,
            }));
            (inside.1).resource_scope(|world, mut lent: Mut<Messages<Ping>>| {
                for step in steps {
                    let expected = outside.0.take(step, &mut outside.1, None);
                    assert_eq!(inside.0.take(step, world, Some(&mut lent)), expected);
                }
            });
            let [simulates, reads, ends_frame] = [(); 3].map(|()| rng.bool());
            let [found, expected] = [&mut inside, &mut outside].map(|(_, world, simulation)| {
                if simulates {
                    simulation.run(world);
                }
                let old_reader = reads.then(|| world.run_system_cached(unread).unwrap());
                let new_reader = world.run_system_once(unread).unwrap();
                if ends_frame {
                    world.clear_trackers();
                }
                (old_reader, new_reader, world.resource::<Heard>().0.clone())
            });
            assert_eq!(found, expected);
        }
    });
}

#[test]
fn they_can_be_drained_after_forgetting_there() {
    let mut world = World::new();
    world.write_message(Ping(1));
    world.checkpoint();
    world.resource_scope(|world, mut lent: Mut<Messages<Ping>>| {
        world.forget_all();
        assert_eq!(lent.drain().count(), 1);
    });
}

#[test]
fn a_rewind_counts_though_the_scope_panics() {
    let mut world = World::new();
    world.write_message(Ping(1));
    let checkpoint = world.checkpoint();
    world.write_message(Ping(2));
    let scope = |world: &mut World, _: Mut<Messages<Ping>>| {
        world.rewind(checkpoint).unwrap();
        panic!("in the scope");
    };
    assert!(catch(|| world.resource_scope::<_, ()>(scope)).is_err());
    assert_eq!(world.run_system_once(unread).unwrap(), [1]);
}

#[test]
fn the_scope_cannot_seek_or_rewind_forward() {
    let mut world = World::new();
    let [first, second, third] = [1, 2, 3].map(|number| {
        world.write_message(Ping(number));
        world.checkpoint()
    });
    world.seek(second).unwrap();
    world.resource_scope(|world, _: Mut<Messages<Ping>>| {
        assert_eq!(world.seek(first), Err(HistoryError::Busy));
        assert_eq!(world.rewind(third), Err(HistoryError::Busy));
        assert_eq!(world.rewind(first), Ok(()));
    });
    assert_eq!(world.run_system_once(unread).unwrap(), [1]);
}

#[test]
fn one_that_is_moved_out_of_the_scope_hears_nothing_twice() {
    let mut world = World::new();
    world.write_message(Ping(1));
    let taken = world.resource_scope(|_, mut lent: Mut<Messages<Ping>>| std::mem::take(&mut *lent));
    world.insert_resource(taken);
    let checkpoint = world.checkpoint();
    let write = |mut pings: MessageWriter<Ping>| _ = pings.write(Ping(2));
    world.run_system_once(write).unwrap();
    world.write_message(Ping(3));
    world.rewind(checkpoint).unwrap();
    assert_eq!(world.run_system_once(unread).unwrap(), [1]);
}
