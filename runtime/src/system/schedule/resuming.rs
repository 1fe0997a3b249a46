//! A schedule's part in a game that goes on from a save.

use xxhash_rust::xxh3::xxh3_64;

use super::{Schedule, step::Work};
use crate::world::{World, resuming::Group};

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
        for step in &mut self.steps {
            match &mut step.work {
                Work::System(system) => system.skip_to_present(world),
                Work::Condition(condition, _) => {
                    (condition.systems().into_iter()).for_each(|it| it.skip_to_present(world));
                }
                Work::Gate(_) => {}
            }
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
        for step in &mut self.steps {
            match &mut step.work {
                Work::System(system) => group.list.append(system.readers()),
                Work::Condition(condition, _) => {
                    (condition.systems().into_iter())
                        .for_each(|it| group.list.append(it.readers()));
                }
                Work::Gate(_) => {}
            }
        }
        self.group = Some(world.enrol(group, self.group.is_none()));
    }
}
