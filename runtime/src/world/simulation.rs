//! Simulated time: what runs in it is rewound with the world.
//!
//! How far a reader has got is one number, its *cursor*: a system's last run, or its next entry in
//! a log. Cursors that are made in simulated time are saved at each checkpoint, and restored by a
//! rewind, so that a replay reads what the first run read.

use std::{
    any::TypeId,
    sync::{Arc, Weak},
};

use crate::{
    base::{
        panics::FirstPanic,
        sync::{AtomicU64, Ordering::Relaxed, unique_id},
        tick::Tick,
    },
    component::{
        history::{HistoryEvent, Rewindable},
        private_resource,
    },
    storage::{LogKey, Subscription, Topic, backlog::NOT_STARTED},
    world::{Extension, World},
};

/// Names one schedule, one stored system, or the actors of a world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Simulator(u64);

impl Default for Simulator {
    fn default() -> Self {
        Self(unique_id())
    }
}

/// The cursors of a system that began outside simulated time, which it may enter later.
#[derive(Default)]
pub(crate) struct OrdinaryCursors {
    cursors: Vec<Weak<AtomicU64>>,
    /// A parameter that is made for one time, and cannot go to the other, such as a reader of removals.
    pub stays_ordinary: Option<&'static str>,
    /// Those of either time.
    #[cfg(feature = "save")]
    pub readers: super::readers::Readers,
}

impl OrdinaryCursors {
    pub fn append(&mut self, other: Self) {
        self.cursors.extend(other.cursors);
        self.stays_ordinary = self.stays_ordinary.or(other.stays_ordinary);
        #[cfg(feature = "save")]
        self.readers.append(other.readers);
    }
}

struct SimulatedCursor {
    number: Weak<AtomicU64>,
    /// It starts as `NOT_STARTED`, or as what the cursor was when it entered simulated time.
    saved: Rewindable<u64>,
    /// Who made the reader. If a rewind undoes that, `start` sets the cursor when they next run.
    maker: Simulator,
    start: fn(&World) -> u64,
}

#[derive(Default)]
struct Simulation {
    cursors: Vec<SimulatedCursor>,
    any_not_started: bool,
    running: Option<Simulator>,
    /// What a new system takes for its last run.
    origin: Tick,
}

private_resource!(Simulation);

impl Simulation {
    fn add(&mut self, number: Weak<AtomicU64>, initial: u64, start: fn(&World) -> u64) {
        let cursors = &mut self.cursors;
        if cursors.len() == cursors.capacity() {
            cursors.retain(|cursor| cursor.number.strong_count() != 0);
            // Else a sweep that frees little would be repeated a few pushes later.
            cursors.reserve(cursors.len());
        }
        cursors.push(SimulatedCursor {
            number,
            saved: Rewindable::new(initial),
            maker: self.running.expect("this is simulated time"),
            start,
        });
    }

    fn follow(world: &mut World, history_event: HistoryEvent) {
        let simulation = world.resource_mut::<Self>().into_inner();
        simulation.cursors.retain_mut(|cursor| {
            let Some(number) = cursor.number.upgrade() else {
                return false;
            };
            let next = cursor
                .saved
                .follow_from(number.load(Relaxed), history_event);
            number.store(next, Relaxed);
            simulation.any_not_started |= next == NOT_STARTED;
            true
        });
    }

    #[cold]
    fn restart_cursors(world: &mut World, maker: Simulator) {
        let mut others = false;
        for cursor in &world.resource::<Self>().cursors {
            if let Some(number) = cursor.number.upgrade()
                && number.load(Relaxed) == NOT_STARTED
            {
                if cursor.maker == maker {
                    number.store((cursor.start)(world), Relaxed);
                } else {
                    others = true;
                }
            }
        }
        world.resource_mut::<Self>().any_not_started = others;
    }

    /// Starts them as in ordinary time, where a resumed game has seen nothing.
    #[cold]
    fn restart_cursors_outside(world: &mut World, maker: Simulator) {
        if world.simulation().any_not_started {
            let origin = std::mem::take(&mut world.simulation().origin);
            Self::restart_cursors(world, maker);
            world.simulation().origin = origin;
        }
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
                    let cursors = world.resource::<Simulation>().cursors.iter();
                    cursors.map(|cursor| cursor.saved.history_bytes()).sum()
                },
                shrink_to_fit: |world| {
                    let cursors = &mut world.resource_mut::<Simulation>().into_inner().cursors;
                    cursors.retain(|cursor| cursor.number.strong_count() != 0);
                    cursors.shrink_to_fit();
                    cursors.iter_mut().for_each(|it| it.saved.shrink_to_fit());
                },
                ..Extension::of::<Simulation>()
            });
        }
        self.resource_mut::<Simulation>().into_inner()
    }

    /// Declares that the simulation has already seen all that is in the world, as it has when the
    /// world was loaded from a game in progress. Call it before adding actors, running a schedule or
    /// making a checkpoint.
    ///
    /// Systems of [rewindable schedules](crate::Schedule::rewindable) and of actors that start later
    /// see only what is added or changed from here on, as do the queries of their commands, and
    /// their `run_once` is false. So nothing is set up twice. Other systems still see everything on
    /// their first run.
    ///
    /// In a world from `World::load`, those that had run before the save instead go on with just
    /// what they had unread then.
    pub fn resume_simulation(&mut self) {
        self.simulation().origin = self.tick();
        *self.frame_start = self.tick();
        #[cfg(feature = "save")]
        self.resume_loaded();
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
        let simulation = self.simulation();
        let outer = simulation.running.replace(simulator);
        if simulation.any_not_started {
            Simulation::restart_cursors(self, simulator);
        }
        self.set_simulating(true);
        self.storage.hold_history();
        let (home, mut first_panic) = (self.id(), FirstPanic::default());
        let output = first_panic.catch(|| match outer {
            Some(_) => work(self),
            None => self.with_since(*self.frame_start, work),
        });
        // `work` may have put another world here.
        if self.id() == home {
            self.resource_mut::<Simulation>().running = outer;
            self.set_simulating(outer.is_some());
            self.storage.release_history();
        }
        first_panic.resume();
        output.expect("`work` did not panic")
    }

    /// Runs `work`, which starts systems in their caller's time. If a rewind has undone their
    /// first run, their readers start again now, and not when the caller's do. `are_rewound` tells
    /// whether they have been in simulated time.
    pub(crate) fn start_on_demand<T>(
        &mut self,
        maker: Simulator,
        are_rewound: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.is_simulating() {
            self.simulate(maker, work)
        } else {
            if are_rewound {
                Simulation::restart_cursors_outside(self, maker);
            }
            work(self)
        }
    }

    /// Has a new reader's cursor rewound from now on, if this is simulated time. `start` gives the
    /// cursor that such a reader would start at.
    pub(crate) fn rewind_if_simulating(
        &mut self,
        number: &Arc<AtomicU64>,
        start: fn(&World) -> u64,
    ) {
        let number = Arc::downgrade(number);
        if self.is_simulating() {
            self.simulation().add(number, NOT_STARTED, start);
        } else {
            self.ordinary_cursors.cursors.push(number);
        }
    }

    /// Subscribes to a log of simulated time. If a rewind undoes this, the caller must start afresh.
    pub(crate) fn subscribe_in_simulated_time(&mut self, ty: TypeId, topic: Topic) -> Subscription {
        let key = LogKey {
            ty,
            topic,
            simulated: true,
        };
        let subscription = self.storage.subscribe(key);
        self.rewind_if_simulating(subscription.cursor.place(), |_| 0);
        subscription
    }

    /// Has the cursors of a system that is entering simulated time rewound from now on.
    pub(crate) fn admit(&mut self, ordinary_cursors: &mut OrdinaryCursors) {
        let cursors = std::mem::take(&mut ordinary_cursors.cursors);
        for number in cursors.iter().filter_map(Weak::upgrade) {
            // No rewind makes it `NOT_STARTED`, so its `start` is never called.
            (self.simulation()).add(Arc::downgrade(&number), number.load(Relaxed), |_| 0);
        }
    }

    /// Has a rewind to before now give the cursors at these addresses the values that they have now.
    #[cfg(feature = "save")]
    pub(super) fn backdate_cursors(&mut self, mut addresses: std::collections::HashSet<usize>) {
        // They are new, and so at the end.
        for cursor in self.simulation().cursors.iter_mut().rev() {
            if addresses.is_empty() {
                break;
            }
            if let Some(number) = cursor.number.upgrade()
                && addresses.remove(&Arc::as_ptr(&number).addr())
            {
                cursor.saved = Rewindable::new(number.load(Relaxed));
            }
        }
    }
}
