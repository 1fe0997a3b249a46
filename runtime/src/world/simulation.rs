//! Simulated time: what runs in it is rewound with the world.
//!
//! A reader's place is one number, such as a system's last run or a cursor in a log. Those that
//! are made in simulated time are saved at each checkpoint, and put back by a rewind.

use std::sync::{Arc, Weak};

use crate::{
    base::{
        sync::{AtomicU64, Ordering::Relaxed, unique_id},
        tick::Tick,
    },
    component::{
        history::{HistoryEvent, Saved},
        private_resource,
    },
    storage::backlog::NOT_STARTED,
    world::{Extension, OrdinaryCursors, World, WorldId},
};

/// Names one schedule, one stored system, or the actors of a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Simulator(u64);

impl Default for Simulator {
    fn default() -> Self {
        Self(unique_id())
    }
}

struct Place {
    number: Weak<AtomicU64>,
    saved: Saved<u64>,
    /// For the checkpoints before the first that saved it: `NOT_STARTED`, or what it came in with.
    before: u64,
    /// Who made the reader. If it is not started, it starts again when they next run, as it first did.
    maker: Simulator,
    start: fn(&World) -> u64,
}

#[derive(Default)]
struct Simulation {
    places: Vec<Place>,
    any_not_started: bool,
    running: Option<Simulator>,
    /// What a new system takes for its last run.
    origin: Tick,
}

private_resource!(Simulation);

impl Simulation {
    fn add(&mut self, number: Weak<AtomicU64>, before: u64, start: fn(&World) -> u64) {
        let places = &mut self.places;
        if places.len() == places.capacity() {
            places.retain(|place| place.number.strong_count() != 0);
            // Else a sweep that frees little would be repeated a few pushes later.
            places.reserve(places.len());
        }
        places.push(Place {
            number,
            saved: Saved::default(),
            before,
            maker: self.running.expect("this is simulated time"),
            start,
        });
    }

    fn follow(world: &mut World, history_event: HistoryEvent) {
        let Self {
            places,
            any_not_started,
            ..
        } = world.resource_mut::<Self>().into_inner();
        places.retain_mut(|place| {
            let Some(number) = place.number.upgrade() else {
                return false;
            };
            place.saved.follow(history_event, || number.load(Relaxed));
            if let HistoryEvent::Rewound(_) = history_event {
                let restored = place.saved.newest().copied().unwrap_or(place.before);
                number.store(restored, Relaxed);
                *any_not_started |= restored == NOT_STARTED;
            }
            true
        });
    }

    #[cold]
    fn start_not_started(world: &mut World, maker: Simulator) {
        let mut others = false;
        for place in &world.resource::<Self>().places {
            if let Some(number) = place
                .number
                .upgrade()
                .filter(|number| number.load(Relaxed) == NOT_STARTED)
            {
                if place.maker == maker {
                    number.store((place.start)(world), Relaxed);
                } else {
                    others = true;
                }
            }
        }
        world.resource_mut::<Self>().any_not_started = others;
    }
}

impl World {
    fn simulation(&mut self) -> &mut Simulation {
        if !self.contains_resource::<Simulation>() {
            self.init_resource::<Simulation>();
            self.register_extension(Extension {
                // Cursors are restored before logs are cut, so a log can clamp one past its end.
                goes_first: true,
                follow: Simulation::follow,
                history_bytes: |world| {
                    let places = world.resource::<Simulation>().places.iter();
                    places.map(|place| place.saved.bytes()).sum()
                },
                shrink_to_fit: |world| {
                    let places = &mut world.resource_mut::<Simulation>().into_inner().places;
                    places.retain(|place| place.number.strong_count() != 0);
                    places.shrink_to_fit();
                    places.iter_mut().for_each(|it| it.saved.shrink_to_fit());
                },
                ..Extension::of::<Simulation>()
            });
        }
        self.resource_mut::<Simulation>().into_inner()
    }

    /// Declares that the simulation has already seen all that is in the world, as it has when the
    /// world was loaded from a game in progress. Call it before adding actors or running a schedule.
    ///
    /// Systems of [rewindable schedules](crate::Schedule::rewindable) and of actors that start later
    /// see only what is added or changed from here on, as do the queries of their commands, and
    /// their `run_once` is false. So nothing is set up twice. Other systems still see everything on
    /// their first run.
    pub fn resume_simulation(&mut self) {
        self.simulation().origin = self.tick();
        self.frame_start.tick = self.tick();
        self.advance(1);
    }

    /// What a system that starts in simulated time takes for its last run.
    pub(crate) fn simulation_origin(&self) -> Tick {
        self.get_resource::<Simulation>().map_or(0, |it| it.origin)
    }

    /// Runs `work` in simulated time. Meanwhile there can be no checkpoint and no rewind.
    pub(crate) fn simulate<T>(
        &mut self,
        simulator: Simulator,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        struct Leaving<'w> {
            world: &'w mut World,
            id: WorldId,
            outer: Option<Simulator>,
        }

        impl Drop for Leaving<'_> {
            fn drop(&mut self) {
                if self.world.id() == self.id {
                    self.world.resource_mut::<Simulation>().running = self.outer;
                    self.world.set_simulating(self.outer.is_some());
                    self.world.storage.release_history();
                }
            }
        }

        let simulation = self.simulation();
        let outer = simulation.running.replace(simulator);
        if simulation.any_not_started {
            Simulation::start_not_started(self, simulator);
        }
        self.set_simulating(true);
        self.storage.hold_history();
        let leaving = Leaving {
            id: self.id(),
            world: self,
            outer,
        };
        match outer {
            Some(_) => work(leaving.world),
            None => leaving
                .world
                .with_since(leaving.world.frame_start.tick, work),
        }
    }

    /// Runs `work`, which starts systems in their caller's time. If a rewind has undone their
    /// first run, their readers start again now, and not when the caller's do.
    pub(crate) fn start_on_demand<T>(
        &mut self,
        maker: Simulator,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.is_simulating() {
            self.simulate(maker, work)
        } else {
            work(self)
        }
    }

    /// Has a new reader's place rewound from now on, if this is simulated time. `start` gives the
    /// place that such a reader would start at.
    pub(crate) fn rewind_if_simulating(
        &mut self,
        number: &Arc<AtomicU64>,
        start: fn(&World) -> u64,
    ) {
        let number = Arc::downgrade(number);
        if self.is_simulating() {
            self.simulation().add(number, NOT_STARTED, start);
        } else {
            self.ordinary_cursors.places.push(number);
        }
    }

    /// Has the places of a system that is entering simulated time rewound from now on.
    pub(crate) fn admit(&mut self, ordinary_cursors: OrdinaryCursors) {
        for number in ordinary_cursors.places.iter().filter_map(Weak::upgrade) {
            // It is never not started, so it needs no start.
            (self.simulation()).add(Arc::downgrade(&number), number.load(Relaxed), |_| 0);
        }
    }
}
