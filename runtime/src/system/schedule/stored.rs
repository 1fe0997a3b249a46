//! Schedules that a world keeps under their labels.

use std::{collections::HashMap, sync::Arc};

use super::{Schedule, ScheduleLabel, TryRunScheduleError, label::AnyLabel};
use crate::{base::panics::FirstPanic, component::private_resource, world::World};

/// A schedule is `None` while it is in use.
#[derive(Default)]
struct StoredSchedules(HashMap<Arc<dyn AnyLabel>, Option<Box<Schedule>>>);

private_resource!(StoredSchedules);

impl World {
    fn stored_schedule(&mut self, label: &dyn AnyLabel) -> Option<&mut Option<Box<Schedule>>> {
        let StoredSchedules(all) = self.get_resource_mut::<StoredSchedules>()?.into_inner();
        all.get_mut(label)
    }

    /// Stores a schedule under its label, in place of any that has the same. Stored schedules are
    /// no part of a snapshot, and a rewind neither adds nor removes one.
    ///
    /// # Panics
    /// If it has no label.
    #[track_caller]
    pub fn add_schedule(&mut self, schedule: Schedule) {
        let label = schedule.label.clone().expect(
            "a schedule needs a label to be stored; make it with `Schedule::new(label)`, or call `with_label`",
        );
        let StoredSchedules(all) = self.get_resource_or_init::<StoredSchedules>().into_inner();
        all.insert(label, Some(Box::new(schedule)));
    }

    /// Runs a stored schedule.
    ///
    /// # Panics
    /// Where [`try_run_schedule`](Self::try_run_schedule) fails, or [`Schedule::run`] panics.
    #[track_caller]
    pub fn run_schedule(&mut self, label: impl ScheduleLabel) {
        self.schedule_scope(label, |world, schedule| schedule.run(world));
    }

    /// Runs a stored schedule, if there is one.
    ///
    /// # Errors
    /// If no schedule has the label, or it is in use.
    pub fn try_run_schedule(
        &mut self,
        label: impl ScheduleLabel,
    ) -> Result<(), TryRunScheduleError> {
        self.try_schedule_scope(label, |world, schedule| schedule.run(world))
    }

    /// Takes a stored schedule out of the world while `scope` runs, so that it can use both.
    ///
    /// The schedule goes back even if `scope` panics. It replaces, with a warning, any that `scope`
    /// added under the same label.
    ///
    /// # Panics
    /// If no schedule has the label, or it is in use.
    #[track_caller]
    pub fn schedule_scope<R>(
        &mut self,
        label: impl ScheduleLabel,
        scope: impl FnOnce(&mut World, &mut Schedule) -> R,
    ) -> R {
        match self.try_schedule_scope(label, scope) {
            Ok(output) => output,
            Err(error) => panic!("{error}"),
        }
    }

    /// Like [`schedule_scope`](Self::schedule_scope), but returns its error.
    ///
    /// # Errors
    /// If no schedule has the label, or it is in use.
    pub fn try_schedule_scope<R>(
        &mut self,
        label: impl ScheduleLabel,
        scope: impl FnOnce(&mut World, &mut Schedule) -> R,
    ) -> Result<R, TryRunScheduleError> {
        let error = |in_use| TryRunScheduleError {
            label: format!("{label:?}"),
            in_use,
        };
        let slot = self.stored_schedule(&label).ok_or_else(|| error(false))?;
        let mut schedule = slot.take().ok_or_else(|| error(true))?;
        let (home, mut first_panic) = (self.id(), FirstPanic::default());
        let output = first_panic.catch(|| scope(self, &mut schedule));
        // `scope` may have put another world here.
        if self.id() == home
            && let Some(slot) = self.stored_schedule(&label)
            && slot.replace(schedule).is_some()
        {
            log::warn!(
                "a schedule was added as `{label:?}` while the one with that label was in use, and is dropped; add it afterwards"
            );
        }
        first_panic.resume();
        Ok(output.expect("a panic was resumed above"))
    }
}
