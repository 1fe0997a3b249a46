//! A schedule's part in a game that goes on from a save.

use xxhash_rust::xxh3::xxh3_64;

use super::{
    Schedule,
    step::{ScheduleStep, Work},
};
use crate::{
    system::instance::Resumable,
    world::{World, resuming::Group},
};

impl ScheduleStep {
    /// Its system, or those of its condition.
    fn systems(&mut self) -> Vec<&mut dyn Resumable> {
        match &mut self.work {
            Work::System(system) => vec![system],
            Work::Condition(condition, _) => {
                (condition.systems().into_iter().map(|it| it as _)).collect()
            }
            Work::Gate(_) => Vec::new(),
        }
    }
}

impl Schedule {
    /// Makes the schedule start as if it had seen all that is in the world: nothing so far counts as
    /// added, changed, removed or sent, and `run_once` is false. No system runs.
    ///
    /// Use it after a load, for an ordinary schedule that would set things up twice. It covers the
    /// systems that the schedule has now, but not their `Local`s, nor [`propagate`](crate::derived::propagate).
    ///
    /// # Panics
    /// If [`initialize`](Self::initialize) fails.
    #[track_caller]
    pub fn resume(&mut self, world: &mut World) {
        if let Err(error) = self.initialize(world) {
            panic!("{error}");
        }
        for system in self.steps.iter_mut().flat_map(ScheduleStep::systems) {
            system.skip_to_present(world);
        }
    }

    /// Has saves hold its readers, in the serial order, if it has been built in simulated time.
    pub(super) fn enrol(&mut self, world: &mut World) {
        if !self.simulated {
            return;
        }
        let mut group = Group {
            label: (self.label.as_ref()).map(|it| xxh3_64(format!("{it:?}").as_bytes())),
            ..Group::default()
        };
        for system in self.steps.iter_mut().flat_map(ScheduleStep::systems) {
            group.list.append(system.signed_readers());
        }
        self.group = Some(world.enrol(group, self.group.is_none()));
    }
}
