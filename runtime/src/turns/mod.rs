//! Actors that take turns, and sleep until what they watch changes.

mod actor;
mod hits;
mod param;
mod roster;
mod round;
#[cfg(feature = "serde")]
mod saved;
mod set_aside;
mod slots;
mod source;
mod wait;
mod watchers;

pub use param::{Turn, Wake};
#[cfg(feature = "serde")]
pub(crate) use saved::{SavedTurns, WaitPart, Watching};
pub use wait::Wait;

use self::round::Rounds;
use crate::{
    base::{entity::Entity, panics::FirstPanic},
    component::{history::HistoryEvent, private_resource},
    system::IntoSystem,
    world::{Extension, World},
};

struct Turns {
    /// Out of the world while a turn runs.
    rounds: Option<Box<Rounds>>,
    /// A copy of the count in `rounds`, so that a turn can call `World::round`.
    completed: u64,
}

private_resource!(Turns);

impl World {
    /// Makes an actor of every entity that has or gains a `T`, where `system` has a [`Turn<T>`]
    /// parameter. Each of its turns is one run of `system`, which says when the next one is.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Component)]
    /// #[component(change = "indexed")]
    /// struct Door { open: bool }
    ///
    /// #[derive(Component)]
    /// struct Guard { door: Entity }
    ///
    /// fn guard(turn: Turn<Guard>, guards: Query<&Guard>, mut doors: Query<&mut Door>) -> Wait {
    ///     let door = guards.get(turn.entity()).unwrap().door;
    ///     doors.get_mut(door).unwrap().open = false;
    ///     Wait::changed::<Door>(door)
    /// }
    ///
    /// let mut world = World::new();
    /// let door = world.spawn(Door { open: false }).id();
    /// world.spawn(Guard { door });
    /// world.add_actor(guard);
    /// assert_eq!([world.run_round(), world.run_round()], [1, 0]);
    ///
    /// world.get_mut::<Door>(door).unwrap().open = true;
    /// assert_eq!(world.run_round(), 1);
    /// assert!(!world.get::<Door>(door).unwrap().open);
    /// ```
    ///
    /// # Panics
    /// If the system does not have exactly one `Turn` parameter, its parameters conflict, the
    /// world has an actor system for `T` already, `T` is transient, or this is inside a turn.
    #[track_caller]
    pub fn add_actor<M>(&mut self, system: impl IntoSystem<(), Wait, M>) {
        let system = system.erase();
        if let Err(problem) =
            self.with_rounds("add_actor", |rounds, world| rounds.enrol(system, world))
        {
            panic!("{problem}");
        }
    }

    /// Gives a turn to each awake actor, in ascending order, and returns how many took one. If
    /// [`step_turn`](Self::step_turn) has begun the round, this finishes it. A turn that replaces
    /// the world is the call's last, and the world that it took out can run no more rounds.
    ///
    /// # Panics
    /// If this is inside a turn, an entity has two actor components, or a turn panics or fails.
    /// The next call goes on with the round.
    #[track_caller]
    pub fn run_round(&mut self) -> usize {
        self.with_rounds("run_round", |rounds, world| {
            rounds.resume(world);
            std::iter::from_fn(|| rounds.take_turn(world)).count()
        })
    }

    /// Runs the next turn of the round, and returns whose it was. `None` ends the round.
    ///
    /// # Panics
    /// As for [`run_round`](Self::run_round).
    #[track_caller]
    pub fn step_turn(&mut self) -> Option<Entity> {
        self.with_rounds("step_turn", |rounds, world| {
            rounds.resume(world);
            rounds.take_turn(world)
        })
    }

    /// How many rounds have been completed, empty ones included.
    #[must_use]
    pub fn round(&self) -> u64 {
        self.get_resource::<Turns>()
            .map_or(0, |turns| turns.completed)
    }

    /// What an actor is waiting for, with its rounds counted from the last completed one. An actor
    /// that is awake has [`Wait::next_round`].
    ///
    /// Writes and edits since the last turn have not been looked at yet. It is `None` for an entity
    /// that is no actor, and inside a turn.
    #[must_use]
    pub fn waiting_for(&self, actor: Entity) -> Option<Wait> {
        self.get_entity(actor).ok()?;
        self.get_resource::<Turns>()?
            .rounds
            .as_ref()?
            .waiting_for(actor)
    }

    /// Lends the state of the actors to `work`, which runs in simulated time.
    #[track_caller]
    fn with_rounds<T>(
        &mut self,
        method: &str,
        work: impl FnOnce(&mut Rounds, &mut Self) -> T,
    ) -> T {
        if !self.contains_resource::<Turns>() {
            self.insert_resource(Turns {
                rounds: Some(Box::default()),
                completed: 0,
            });
            self.register_extension(Extension {
                end_frame: Some(end_frame),
                follow,
                history_bytes,
                shrink_to_fit,
                ..Extension::of::<Turns>()
            });
        }
        let Some(mut rounds) = self.resource_mut::<Turns>().rounds.take() else {
            panic!("`{method}` cannot be called from inside a turn; call it between turns");
        };
        let (home, mut first_panic) = (self.id(), FirstPanic::default());
        let simulator = rounds.simulator;
        let output = first_panic.catch(|| self.simulate(simulator, |it| work(&mut rounds, it)));
        if self.id() == home {
            // A turn can call `forget_all`, which cannot reach `rounds` while they are lent.
            if !self.storage.undo().is_recording() {
                rounds.follow(HistoryEvent::Forgot(None), self, &mut first_panic);
            }
            put_back(self, rounds);
        }
        first_panic.resume();
        output.expect("`work` did not panic")
    }
}

fn put_back(world: &mut World, rounds: Box<Rounds>) {
    *world.resource_mut() = Turns {
        completed: rounds.completed(),
        rounds: Some(rounds),
    };
}

fn end_frame(world: &mut World) {
    between_turns(world, |rounds, world, _| rounds.end_frame(world));
}

fn follow(world: &mut World, history_event: HistoryEvent) {
    between_turns(world, |rounds, world, first_panic| {
        rounds.follow(history_event, world, first_panic)
    });
}

fn history_bytes(world: &World) -> usize {
    let rounds = world.resource::<Turns>().rounds.as_deref();
    rounds.map_or(0, Rounds::history_bytes)
}

fn shrink_to_fit(world: &mut World) {
    between_turns(world, |rounds, world, first_panic| {
        _ = first_panic.catch(|| rounds.shrink_to_fit(world))
    });
}

/// Does nothing inside a turn. `work` must catch its panics.
fn between_turns(world: &mut World, work: impl FnOnce(&mut Rounds, &World, &mut FirstPanic)) {
    let Some(mut rounds) = world.resource_mut::<Turns>().rounds.take() else {
        return;
    };
    let mut first_panic = FirstPanic::default();
    work(&mut rounds, world, &mut first_panic);
    put_back(world, rounds);
    first_panic.resume();
}
