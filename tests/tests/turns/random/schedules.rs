//! A rewindable schedule against a twin that never branched, beside an ordinary one.

use super::{
    edit::{Edit, Pens},
    script::{Script, crowded_world},
    store::{Row, Store},
    travel::Travel,
    witnesses::{Report, Sighting, add_witnesses},
};
use crate::{
    support::{Notes, Ping, on_threads},
    values::*,
};
use fastrand::Rng;
use pagemark::{Threading, prelude::*};
use pagemark_tests::for_each_seed;
use std::{mem::take, rc::Rc};

fn busy(
    mut script: ResMut<Script>,
    mut pens: Pens,
    mut commands: Commands,
    mut pings: MessageWriter<Ping>,
) {
    script.scribble(&mut pens);
    script.edit(|edit| edit.queue(&mut commands));
    for _ in 0..script.value() {
        pings.write(Ping(script.rng.u64(..)));
    }
}

fn edit(world: &mut World) {
    Script::with(world, |script, world| script.edit(|edit| edit.apply(world)));
}

#[derive(Clone, Copy, Debug)]
enum Input {
    Spawn,
    Edit,
    Message,
    ClearMessages,
    ClearTrackers,
    ReplaceResource,
    Initialize,
    Run,
}

/// The edits, and what the witnesses saw.
type Outcome = (Vec<Edit>, Vec<Sighting>);

struct Game {
    world: World,
    simulation: Schedule,
}

impl Game {
    fn new(world: World, threading: Threading) -> Self {
        let mut simulation = Schedule::rewindable();
        simulation.set_threading(threading).add_systems(busy);
        add_witnesses(&mut simulation);
        simulation
            .add_systems(edit)
            .allow_without_history::<Script>();
        simulation.allow_without_history::<LooseResource>();
        for kind in LOOSE..KINDS {
            with_kind!(kind, T => simulation.allow_without_history::<T>());
        }
        Self { world, simulation }
    }

    fn perform(&mut self, input: Input, script: &Script) -> Outcome {
        let (world, dice) = (&mut self.world, script.rng.clone().u64(..));
        let (seen, notes) = Notes::pair();
        world.insert_resource(Report { notes, dice });
        world.insert_resource(script.clone());
        match input {
            Input::Spawn => Script::with(world, |it, world| it.spawn(|edit| edit.apply(world))),
            Input::Edit => edit(world),
            Input::Message => _ = world.write_message(Ping(dice)),
            Input::ClearMessages => {
                if let Some(mut pings) = world.get_resource_mut::<Messages<Ping>>() {
                    pings.clear();
                }
            }
            Input::ClearTrackers => world.clear_trackers(),
            Input::ReplaceResource => {
                let resource = world.remove_resource::<KeptResource>().unwrap();
                world.insert_resource(resource);
            }
            Input::Initialize => self.simulation.initialize(world).unwrap(),
            Input::Run => self.simulation.run(world),
        }
        let mut seen = seen.take();
        seen.sort();
        (take(&mut world.resource_mut::<Script>().done), seen)
    }
}

/// A kind, and its changed, added and removed rows.
type Altered = (usize, [Vec<Entity>; 3]);

fn onlooker(notes: &Notes<Altered>) -> Schedule {
    let mut schedule = Schedule::default();
    schedule.set_threading(Threading::Never);
    for kind in 0..KINDS {
        let notes = notes.share();
        with_kind!(kind, T => schedule.add_systems(
            move |changed: Query<Entity, Changed<T>>,
                  added: Query<Entity, Added<T>>,
                  mut removed: RemovedComponents<T>| {
                let mut seen: [Vec<_>; 3] =
                    [changed.iter().collect(), added.iter().collect(), removed.read().collect()];
                seen.iter_mut().for_each(|entities| entities.sort());
                notes.push((kind, seen));
            }
        ));
    }
    schedule
}

fn altered(before: &Store, after: &Store) -> Vec<Altered> {
    let of_kind = |kind: usize| {
        let only_in = |this: &Store, other: &Store, name: fn(&Row) -> u64| {
            let rows = this.rows[kind].iter();
            rows.filter(|(entity, row)| other.rows[kind].get(entity).map(name) != Some(name(row)))
                .map(|(entity, _)| *entity)
                .collect()
        };
        let changed = only_in(after, before, Row::version);
        let [added, removed] = [(after, before), (before, after)]
            .map(|(this, other)| only_in(this, other, |row| row.life));
        (kind, [changed, added, removed])
    };
    (0..KINDS).map(of_kind).collect()
}

/// What a rewind takes back.
#[derive(Clone)]
struct Branch {
    store: Store,
    inputs: Vec<Rc<(Input, Script, Outcome)>>,
}

impl Branch {
    fn check_against_twin(&self, crowd: usize) {
        let mut twin = Game::new(crowded_world(crowd).0, Threading::Never);
        for (input, script, (edits, seen)) in self.inputs.iter().map(Rc::as_ref) {
            let (twin_edits, twin_seen) = twin.perform(*input, script);
            seen.iter()
                .zip(&twin_seen)
                .for_each(|(ours, theirs)| assert_eq!(ours, theirs));
            assert_eq!((edits, seen.len()), (&twin_edits, twin_seen.len()));
        }
    }
}

fn run(mut rng: Rng, crowd: usize, threading: Threading) {
    let (world, edits) = crowded_world(crowd);
    let mut game = Game::new(world, threading);
    let mut branch = Branch {
        store: Store::new(&edits),
        inputs: Vec::new(),
    };
    let (mut travel, (notes, _)) = (Travel::new(), Notes::pair());
    let mut onlooker = onlooker(&notes);
    for time in 1..=100 {
        travel.wander(&mut rng, &mut game.world, &branch);
        if rng.u8(..8) == 0 {
            onlooker.run(&mut game.world);
            notes.take();
            if let Some(earlier) = travel.rewind(&mut rng, &mut game.world) {
                onlooker.run(&mut game.world);
                assert_eq!(notes.take(), altered(&branch.store, &earlier.store));
                branch = earlier;
            }
        }
        let input = match rng.u8(..20) {
            _ if branch.store.alive.len() < crowd + 6 => Input::Spawn,
            0..4 => Input::Edit,
            4..6 => Input::Message,
            6 => Input::ClearMessages,
            7..11 => Input::ClearTrackers,
            11 => Input::ReplaceResource,
            12 => Input::Initialize,
            _ => Input::Run,
        };
        let script = branch.store.script(&mut rng, true);
        let outcome = game.perform(input, &script);
        branch.store.apply(&outcome.0);
        branch.inputs.push(Rc::new((input, script, outcome)));
        if time % 50 == 0 {
            branch.check_against_twin(crowd);
        }
    }
}

#[test]
fn one_thread() {
    for_each_seed(30, |rng| run(rng, 0, Threading::Never));
}

#[test]
fn two_threads() {
    on_threads(2, || {
        for_each_seed(8, |rng| run(rng, 70, Threading::Always))
    });
}

#[test]
fn a_large_table() {
    for_each_seed(2, |rng| run(rng, 1_100, Threading::Never));
}
