//! Running many systems in a fixed order, on as many threads as pays.

mod apply_deferred;
pub mod common_conditions;
mod condition;
mod config;
mod errors;
mod flag;
mod graph;
mod label;
#[cfg(feature = "rayon")]
mod links;
mod order;
#[cfg(feature = "rayon")]
mod parallel;
mod placement;
mod precedence;
#[cfg(feature = "save")]
mod resuming;
mod set;
mod stage;
mod step;
mod stored;
#[cfg(feature = "rayon")]
mod threading;

use std::{any::TypeId, fmt, mem, sync::Arc};

pub use apply_deferred::ApplyDeferred;
pub use condition::{Condition, SystemCondition};
pub use config::{IntoScheduleConfigs, ScheduleConfigs, ScheduleSet, ScheduleSystem};
pub use errors::{ScheduleBuildError, TryRunScheduleError};
pub use label::ScheduleLabel;
pub use set::{IntoSystemSet, SystemSet};

use self::{
    graph::Graph,
    label::AnyLabel,
    precedence::Joins,
    stage::Stage,
    step::{ScheduleStep, Work},
};
use crate::{
    base::panics::FirstPanic,
    component::Component,
    world::{World, WorldId, simulation::Simulator},
};

/// Systems, and the order that they run in.
///
/// The result is always that of running them one at a time: in an order that obeys `before`,
/// `after` and `chain`, and otherwise as they were added. Those that do not conflict run at once
/// on the current rayon pool when their measured cost makes that worthwhile.
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// fn poison(mut all: Query<&mut Health>) {
///     all.iter_mut().for_each(|mut health| health.0 -= 1);
/// }
///
/// fn bury(mut commands: Commands, hurt: Query<(Entity, &Health), Changed<Health>>) {
///     for (entity, _) in hurt.iter().filter(|(_, health)| health.0 == 0) {
///         commands.entity(entity).despawn();
///     }
/// }
///
/// let mut world = World::new();
/// let rat = world.spawn(Health(1)).id();
/// let mut schedule = Schedule::default();
/// schedule.add_systems((poison, bury).chain());
/// schedule.run(&mut world);
/// assert!(world.get_entity(rat).is_err());
/// ```
#[derive(Default)]
pub struct Schedule {
    label: Option<Arc<dyn AnyLabel>>,
    graph: Graph,
    /// The systems and conditions. While there are `stages`, they are in their serial order.
    steps: Vec<ScheduleStep>,
    /// `None` if something was added since the last build.
    stages: Option<Vec<Stage>>,
    joins: Joins,
    /// Whether a build has begun since gates were last removed from `steps`.
    may_have_gates: bool,
    world: Option<WorldId>,
    threading: Threading,
    rewindable: bool,
    /// Whether its last build was in simulated time.
    simulated: bool,
    /// Whether any build was, so that some of its systems are rewound.
    ever_simulated: bool,
    simulator: Simulator,
    /// The types without history that it may write all the same, or read if they are transient.
    allowed: Vec<TypeId>,
    /// Its readers as saves know them, once it has been built in simulated time.
    #[cfg(feature = "save")]
    group: Option<Arc<crate::world::resuming::Group>>,
}

static_assertions::assert_impl_all!(Schedule: Send, Sync);

/// When a [`Schedule`] uses threads. The results are the same either way, and without the `rayon`
/// feature it never does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threading {
    /// When earlier runs show that it saves time. So the first run is on the calling thread.
    #[default]
    Measured,
    /// Every system runs on the calling thread.
    Never,
    /// Whenever two systems can run at once, however cheap they are.
    Always,
}

impl Schedule {
    /// An empty schedule, which [`World::add_schedule`] can store under `label`. One that you keep
    /// yourself needs no label: use `Schedule::default()`.
    #[must_use]
    pub fn new(label: impl ScheduleLabel) -> Self {
        Self::default().with_label(label)
    }

    /// Gives the schedule a label, as in `Schedule::rewindable().with_label(Simulate)`.
    #[must_use]
    pub fn with_label(mut self, label: impl ScheduleLabel) -> Self {
        self.label = Some(Arc::new(label));
        self
    }

    /// A schedule that lives in simulated time: [`World::rewind`] rewinds its systems too, so that
    /// the same inputs replay exactly.
    ///
    /// What was unread at the checkpoint is unread again, and nothing of the undone branch shows.
    /// `Local`s are not rewound. It refuses a system that can write a type without `history`, or
    /// read a transient one.
    ///
    /// ```
    /// # use pagemark::prelude::*;
    /// #[derive(Message)]
    /// struct Coin(u32);
    ///
    /// #[derive(Resource, Clone, Default)]
    /// #[resource(history)]
    /// struct Purse(u32);
    ///
    /// let mut simulation = Schedule::rewindable();
    /// simulation.add_systems(|mut coins: MessageReader<Coin>, mut purse: ResMut<Purse>| {
    ///     purse.0 += coins.read().map(|coin| coin.0).sum::<u32>();
    /// });
    ///
    /// let mut world = World::new();
    /// world.init_resource::<Purse>();
    /// world.write_message(Coin(5));
    /// let before = world.checkpoint();
    /// simulation.run(&mut world);
    ///
    /// world.rewind(before)?;
    /// simulation.run(&mut world); // It reads the coin again.
    /// assert_eq!(world.resource::<Purse>().0, 5);
    /// # Ok::<(), HistoryError>(())
    /// ```
    #[must_use]
    pub fn rewindable() -> Self {
        Self {
            rewindable: true,
            ..Self::default()
        }
    }

    /// Lets the systems of a rewindable schedule write `T`, a component or resource without
    /// `history`, and read it if it is transient. A rewind leaves its values as they are, so the
    /// simulation must not depend on them.
    pub fn allow_without_history<T: Component>(&mut self) -> &mut Self {
        self.allowed.push(TypeId::of::<T>());
        self
    }

    /// Adds a system, or a tuple of up to 20 systems and tuples.
    pub fn add_systems<M>(
        &mut self,
        systems: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        self.forget_build();
        self.graph.add(systems.into_configs().0, &mut self.steps);
        self
    }

    /// Gives sets an order, conditions or parent sets, which hold for all of their systems.
    pub fn configure_sets<M>(
        &mut self,
        sets: impl IntoScheduleConfigs<ScheduleSet, M>,
    ) -> &mut Self {
        self.forget_build();
        self.graph.add(sets.into_configs().0, &mut self.steps);
        self
    }

    /// Says when to use threads.
    pub fn set_threading(&mut self, threading: Threading) -> &mut Self {
        self.threading = threading;
        self
    }

    /// Ties the schedule to `world`, initialises its new systems and works out their order. From
    /// here on their readers miss nothing. [`run`](Self::run) does this when it is needed.
    ///
    /// # Errors
    /// If a system's parameters conflict, the order has a cycle, the schedule is tied to another
    /// world, or it is rewindable and a system can write a type without `history` or read a
    /// transient one.
    pub fn initialize(&mut self, world: &mut World) -> Result<(), ScheduleBuildError> {
        self.in_its_time(world, Self::build)
            .map_err(ScheduleBuildError)
    }

    /// Runs `work` in simulated time if the schedule is rewindable, and else in the caller's time.
    #[inline]
    fn in_its_time<T>(
        &mut self,
        world: &mut World,
        work: impl FnOnce(&mut Self, &mut World) -> T,
    ) -> T {
        if self.rewindable {
            world.simulate(self.simulator, |world| work(self, world))
        } else {
            world.start_on_demand(self.simulator, self.ever_simulated, |world| {
                work(self, world)
            })
        }
    }

    /// Removes what a build has added, so that the steps' ids are again the numbers below their count.
    fn forget_build(&mut self) {
        self.stages = None;
        if mem::take(&mut self.may_have_gates) {
            self.steps
                .retain(|step| !matches!(step.work, Work::Gate(_)));
        }
    }

    fn build(&mut self, world: &mut World) -> Result<(), String> {
        if *self.world.get_or_insert(world.id()) != world.id() {
            return Err(
                "the schedule was initialised for another world; make a schedule for each world"
                    .into(),
            );
        }
        if self.stages.is_none() || world.is_simulating() && !self.simulated {
            self.ever_simulated |= world.is_simulating();
            self.forget_build();
            step::sort_by(&mut self.steps, &|step| step.id);
            for step in &mut self.steps {
                step.initialize(world)?;
                if self.rewindable
                    && let Some(refusal) = step.access().transient_refusal(&self.allowed)
                {
                    let culprit = (step.system_name())
                        .map_or("a run condition".into(), |name| format!("system `{name}`"));
                    return Err(format!("{culprit} of a rewindable schedule {refusal}"));
                }
                if self.rewindable
                    && let Some(system) = step.system_name()
                    && let mut written = step.access().writes_without_history()
                    && let Some(key) = written.find(|key| !self.allowed.contains(&key.id))
                {
                    return Err(format!(
                        "system `{system}` of a rewindable schedule can write `{}`, which a rewind does not restore; give the type `history`, or call `allow_without_history` with it on the schedule",
                        key.name
                    ));
                }
            }
            self.may_have_gates = true;
            let (placed, joins) = order::arrange(&self.graph, &mut self.steps)?;
            self.joins = joins;
            self.stages = Some(stage::divide(&self.steps[..placed]));
            self.simulated = world.is_simulating();
            #[cfg(feature = "save")]
            self.enrol(world);
        }
        Ok(())
    }

    /// Runs each system whose conditions hold, and applies all commands.
    ///
    /// # Panics
    /// If [`initialize`](Self::initialize) fails, a system lacks a resource or returns an `Err`,
    /// or a system or command panics. The commands of the systems that returned are applied
    /// first, and the schedule can run again.
    #[track_caller]
    pub fn run(&mut self, world: &mut World) {
        let outcome = self.in_its_time(world, |schedule, world| {
            schedule.build(world).map(|()| schedule.run_stages(world))
        });
        if let Err(error) = outcome {
            panic!("{error}");
        }
    }

    fn run_stages(&mut self, world: &mut World) {
        let outer = (self.rewindable).then(|| {
            world
                .allowed_without_history
                .replace(self.allowed[..].into())
        });
        let mut first_panic = FirstPanic::default();
        first_panic.catch(|| {
            for stage in self.stages.iter_mut().flatten() {
                stage.run(&mut self.steps, &self.joins, world, self.threading);
            }
        });
        if first_panic.happened() {
            for system in self.steps.iter_mut().filter_map(ScheduleStep::system) {
                first_panic.catch(|| system.abandon_unfinished(world));
                system.deferred().guard_ids(world);
            }
            for system in self.steps.iter_mut().filter_map(ScheduleStep::system) {
                first_panic.catch(|| system.deferred().apply(world));
            }
        }
        if let Some(outer) = outer {
            world.allowed_without_history = outer;
        }
        first_panic.resume();
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let systems: Vec<_> = self
            .steps
            .iter()
            .filter_map(ScheduleStep::system_name)
            .collect();
        f.debug_struct("Schedule")
            .field("systems", &systems)
            .field("threading", &self.threading)
            .finish_non_exhaustive()
    }
}
