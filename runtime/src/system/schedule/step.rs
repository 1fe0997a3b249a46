//! A system or a condition, as one step of a schedule.

use super::{Condition, precedence::After};
use crate::{
    system::{Access, Conflict, RunSystemError, System},
    world::World,
};

pub(super) struct ScheduleStep {
    /// Its index in the order of adding.
    pub id: usize,
    pub work: Work,
    /// The indices of the conditions and gates that must hold for it to run.
    pub guards: Box<[usize]>,
    pub after: After,
    /// A condition's or a gate's latest answer.
    pub holds: bool,
}

#[expect(clippy::large_enum_variant, reason = "most steps are systems")]
pub(super) enum Work {
    System(System<(), ()>),
    /// With the access of all its systems.
    Condition(Condition, Access),
    /// Holds if all its guards do, and so stands for them. Its access is empty.
    Gate(Access),
}

impl ScheduleStep {
    pub fn new(id: usize, work: Work) -> Self {
        Self {
            id,
            work,
            guards: Box::default(),
            after: After::default(),
            holds: false,
        }
    }

    pub fn initialize(&mut self, world: &mut World) -> Result<(), Conflict> {
        match &mut self.work {
            Work::System(system) => system.initialize(world),
            Work::Gate(_) => Ok(()),
            Work::Condition(condition, access) => {
                *access = Access::default();
                for system in condition.systems() {
                    system.initialize(world)?;
                    access.merge(system.access());
                }
                Ok(())
            }
        }
    }

    pub fn access(&self) -> &Access {
        match &self.work {
            Work::System(system) => system.access(),
            Work::Condition(_, access) | Work::Gate(access) => access,
        }
    }

    pub fn has_commands(&self) -> bool {
        self.access().queues != 0
    }

    #[inline]
    pub fn system(&mut self) -> Option<&mut System<(), ()>> {
        match &mut self.work {
            Work::System(system) => Some(system),
            Work::Condition(..) | Work::Gate(_) => None,
        }
    }

    pub fn system_name(&self) -> Option<&'static str> {
        match &self.work {
            Work::System(system) => Some(system.name()),
            Work::Condition(..) | Work::Gate(_) => None,
        }
    }
}

/// Sorts by `key`, and then in the order of adding. Through `dyn`, one sort is compiled for all keys.
pub(super) fn sort_by(steps: &mut [ScheduleStep], key: &dyn Fn(&ScheduleStep) -> usize) {
    steps.sort_unstable_by_key(|step| (key(step), step.id));
}

/// Runs the step at `index`, if its conditions held.
#[inline]
pub(super) fn run_at(steps: &mut [ScheduleStep], index: usize, world: &mut World) {
    if steps[index].guards.iter().all(|&guard| steps[guard].holds) {
        let step = &mut steps[index];
        match &mut step.work {
            Work::System(system) => output(system.run((), world)),
            Work::Condition(condition, _) => {
                step.holds = condition.holds(&mut |system| output(system.run((), world)));
            }
            Work::Gate(_) => step.holds = true,
        }
    } else {
        steps[index].holds = false;
    }
}

/// A skipped system is no failure, and a skipped condition is false. Any other failure is a panic.
#[inline]
pub(super) fn output<O: Default>(outcome: Result<O, RunSystemError>) -> O {
    #[cold]
    fn fail(error: &RunSystemError) -> ! {
        panic!("{error}")
    }

    match outcome {
        Ok(output) => output,
        Err(error) if error.is_skip() => O::default(),
        Err(error) => fail(&error),
    }
}
