//! A world with its schedules, and the inputs that it takes. A twin gets the same inputs.

use super::{
    bulk,
    derived::Pedigree,
    edit::{Edit, Pens, ROLES, Write},
    followers::{Heard, follower},
    onlookers::{Altered, Onlookers, add_onlookers},
    saving,
    script::Script,
    society::Tally,
    turns::{Diary, Taken, add_actor},
    witnesses::{Report, Sighting, add_witnesses},
};
use crate::{
    support::{Notes, Ping},
    values::*,
};
use pagemark::all::*;
use std::mem::take;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    Spawn,
    Edit,
    SpawnBatch(usize),
    DespawnBatch,
    Reshape,
    Take,
    ReplaceResource,
    Message,
    ClearMessages,
    ClearTrackers,
    /// Of the schedule at this place.
    Initialize(usize),
    Run(usize),
    AddActor(usize),
    Step,
    Round,
    /// Goes on in a world that is loaded from this one's save. The simulation is initialised first.
    Reload,
}

/// The place of the rewindable schedule. The others are ordinary.
pub const SIMULATION: usize = 0;
pub const SCHEDULES: usize = 3;

/// What came of an input. It does not depend on any branch that was undone.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// Those outside turns.
    pub edits: Vec<Edit>,
    pub despawned: usize,
    pub turns: Vec<Taken>,
    pub sightings: Vec<Sighting>,
}

fn busy(
    mut script: ResMut<Script>,
    mut pens: Pens,
    mut commands: Commands,
    mut pings: MessageWriter<Ping>,
) {
    script.scribble(&mut pens);
    script.edit(|edit| edit.queue(&mut commands));
    for _ in 0..script.value() {
        pings.write(Ping(script.dice.word()));
    }
}

fn edit(world: &mut World) {
    Script::with(world, |script, world| script.edit(|edit| edit.apply(world)));
}

fn simulation() -> Schedule {
    let mut schedule = Schedule::rewindable();
    add_witnesses(schedule.add_systems(busy));
    schedule.add_systems(edit.before(Onlookers));
    schedule.allow_without_history::<Script>();
    schedule.allow_without_history::<LooseResource>();
    for kind in LOOSE..KINDS {
        with_kind!(kind, T => schedule.allow_without_history::<T>());
    }
    schedule
}

pub struct Game {
    pub world: World,
    /// Which roles have their actor system.
    pub added: [bool; ROLES],
    /// What onlookers have seen.
    pub altered: Notes<Altered>,
    pub heard: Notes<Heard>,
    /// Each is made at its first use.
    schedules: [Option<Schedule>; SCHEDULES],
    threading: Threading,
}

impl Game {
    pub fn new(threading: Threading) -> Self {
        let mut world = World::new();
        world.init_resource::<KeptResource>();
        world.init_resource::<LooseResource>();
        world.init_resource::<Tally>();
        Self {
            world,
            added: [false; ROLES],
            altered: Notes::pair().0,
            heard: Notes::pair().0,
            schedules: Default::default(),
            threading,
        }
    }

    fn schedule(&mut self, place: usize) -> (&mut Schedule, &mut World) {
        let schedule = self.schedules[place].get_or_insert_with(|| {
            let mut schedule = Schedule::default();
            match place {
                SIMULATION => schedule = simulation(),
                1 => _ = schedule.add_systems(busy.before(Onlookers)),
                _ => {}
            }
            add_onlookers(schedule.set_threading(self.threading), &self.altered);
            let others = (follower(self.heard.share()), propagate::<Pedigree>);
            schedule.add_systems(others.in_set(Onlookers));
            schedule
        });
        (schedule, &mut self.world)
    }

    pub fn perform(&mut self, input: Input, script: &Script) -> Outcome {
        let mut script = script.clone();
        if input == Input::Reload {
            let (simulation, world) = self.schedule(SIMULATION);
            simulation.initialize(world).unwrap();
            script.done = self.despawn_observers();
            self.reload();
        }
        let (world, dice) = (&mut self.world, script.dice.clone().word());
        let (sightings, notes) = Notes::pair();
        world.insert_resource(Report { notes, dice });
        world.insert_resource(script);
        world.insert_resource(Diary::default());
        match input {
            Input::Spawn => Script::with(world, |it, world| it.spawn(|edit| edit.apply(world))),
            Input::Edit => edit(world),
            Input::SpawnBatch(count) => {
                Script::with(world, |it, world| bulk::spawn(it, world, count))
            }
            Input::DespawnBatch => Script::with(world, bulk::despawn),
            Input::Reshape => Script::with(world, bulk::reshape),
            Input::Take => Script::with(world, bulk::take),
            Input::ReplaceResource => Script::with(world, |script, world| {
                let resource = world.remove_resource::<KeptResource>().unwrap();
                let write = Write::One(Entity::PLACEHOLDER, KEPT_RESOURCE, resource.0);
                script.done.push(Edit::Write(write));
                world.insert_resource(resource);
            }),
            Input::Message => _ = world.write_message(Ping(dice)),
            Input::ClearMessages => {
                if let Some(mut pings) = world.get_resource_mut::<Messages<Ping>>() {
                    pings.clear();
                }
            }
            Input::ClearTrackers => world.clear_trackers(),
            Input::Initialize(place) => {
                let (schedule, world) = self.schedule(place);
                schedule.initialize(world).unwrap();
            }
            Input::Run(place) => {
                let (schedule, world) = self.schedule(place);
                schedule.run(world);
            }
            Input::AddActor(role) => {
                add_actor(world, role);
                self.added[role] = true;
            }
            Input::Step => assert_eq!(
                world.step_turn(),
                world.resource::<Diary>().0.first().map(|turn| turn.actor)
            ),
            Input::Round => assert_eq!(world.run_round(), world.resource::<Diary>().0.len()),
            Input::Reload => {}
        }
        let mut sightings = sightings.take();
        sightings.sort();
        Outcome {
            edits: take(&mut self.world.resource_mut::<Script>().done),
            despawned: self.world.resource::<Script>().despawned,
            turns: take(&mut self.world.resource_mut::<Diary>().0),
            sightings,
        }
    }

    /// They are not saved.
    fn despawn_observers(&mut self) -> Vec<Edit> {
        let observers = (self.world.iter_entities()).filter(|it| it.contains::<Observer>());
        let edits = Vec::from_iter(observers.map(|it| Edit::Despawn(it.id())));
        Vec::from_iter(edits.into_iter().map(|edit| edit.apply(&mut self.world)))
    }

    fn reload(&mut self) {
        let file = saving::save(&self.world);
        let mut old = std::mem::replace(&mut self.world, saving::load(&file));
        assert_eq!(saving::save(&self.world), file);
        assert_same_order_and_ids(&mut old, &mut saving::load(&file));
        self.schedules = Default::default();
        self.world.resume_simulation();
        for role in (0..ROLES).rev().filter(|&role| self.added[role]) {
            add_actor(&mut self.world, role);
        }
    }
}

/// Also compares the ids that are next to be handed out, by using them up.
pub fn assert_same_order_and_ids(one: &mut World, other: &mut World) {
    let [one, other] = [one, other].map(|world| {
        (0..50).for_each(|_| _ = world.spawn_empty());
        Vec::from_iter(
            world
                .query_filtered::<Entity, Allow<Disabled>>()
                .iter(world),
        )
    });
    assert_eq!(one, other);
}
