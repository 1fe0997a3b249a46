//! Stages: ranges of steps during which no commands are applied, so the structure is fixed.

use std::{mem, ops::Range};

use super::{
    Threading,
    precedence::Joins,
    step::{self, ScheduleStep},
};
use crate::world::World;

/// Steps that may overlap. One that has `&World` or `&mut World` is a stage by itself.
pub(super) struct Stage {
    indices: Range<usize>,
    /// The indices of the systems whose commands are applied when it ends.
    then_apply: Vec<usize>,
    #[cfg(feature = "rayon")]
    policy: super::threading::ThreadingPolicy,
}

/// Divides steps that are in their serial order.
pub(super) fn divide(steps: &[ScheduleStep]) -> Vec<Stage> {
    // Commands apply before the conditions of a `&mut World` system, as they do before those of
    // a system that is ordered after them.
    let mut needs_all_applied = vec![false; steps.len()];
    for (index, step) in steps.iter().enumerate() {
        if step.access().exclusive {
            let own_conditions = (0..index)
                .rev()
                .take_while(|&earlier| steps[earlier].system_name().is_none());
            needs_all_applied[own_conditions.last().unwrap_or(index)] = true;
        }
    }

    let (mut stages, mut start) = (Vec::new(), 0);
    let mut unapplied: Vec<usize> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        // Every system with commands from the first of `unapplied` on is in it.
        let applies = unapplied.first().is_some_and(|&first| {
            needs_all_applied[index] || step.after.last_with_commands >= Some(first)
        });
        let apart = || step.access().whole_world || steps[index - 1].access().whole_world;
        if applies || index != start && apart() {
            let then_apply = applies.then(|| mem::take(&mut unapplied));
            stages.push(Stage::new(start..index, then_apply.unwrap_or_default()));
            start = index;
        }
        if step.has_commands() {
            unapplied.push(index);
        }
    }
    stages.push(Stage::new(start..steps.len(), unapplied));
    stages
}

impl Stage {
    fn new(indices: Range<usize>, then_apply: Vec<usize>) -> Self {
        Self {
            #[cfg(feature = "rayon")]
            policy: Default::default(),
            indices,
            then_apply,
        }
    }

    #[inline]
    #[cfg_attr(
        not(feature = "rayon"),
        expect(unused_variables, reason = "only threads need `joins`")
    )]
    pub fn run(
        &mut self,
        steps: &mut [ScheduleStep],
        joins: &Joins,
        world: &mut World,
        threading: Threading,
    ) {
        match threading {
            #[cfg(feature = "rayon")]
            _ if self.indices.len() > 1 && self.policy.wants_run(threading) => {
                self.policy
                    .run(steps, self.indices.clone(), joins, world, threading);
            }
            _ => {
                for index in self.indices.clone() {
                    step::run_at(steps, index, world);
                }
            }
        }
        if world.may_take_ids_back() {
            for &index in &self.then_apply {
                if let Some(system) = steps[index].system() {
                    system.deferred().guard_ids(world);
                }
            }
        }
        for &index in &self.then_apply {
            world.flush();
            if let Some(system) = steps[index].system() {
                system.deferred().apply(world);
            }
        }
    }
}
