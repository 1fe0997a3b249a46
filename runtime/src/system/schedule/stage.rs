//! Runs of steps between which the world's structure stands still.

use std::{mem, ops::Range};

use super::{
    Threading,
    step::{self, Step},
};
use crate::world::World;

/// Steps that may overlap. One that has `&World` or `&mut World` is a stage by itself.
pub(super) struct Stage {
    places: Range<usize>,
    /// The places of the systems whose commands are applied when it ends.
    then_apply: Vec<usize>,
    #[cfg(feature = "rayon")]
    threading_policy: super::threading::ThreadingPolicy,
}

/// Divides steps that are in their serial order.
pub(super) fn divide(steps: &[Step]) -> Vec<Stage> {
    // Commands apply before the conditions of a `&mut World` system, as they do at an edge.
    let mut needs_all_applied = vec![false; steps.len()];
    for (place, step) in steps.iter().enumerate() {
        if step.access().exclusive {
            let own_conditions = (0..place)
                .rev()
                .take_while(|earlier| step.guards.contains(earlier));
            needs_all_applied[own_conditions.last().unwrap_or(place)] = true;
        }
    }

    let (mut stages, mut start) = (Vec::new(), 0);
    let mut unapplied: Vec<usize> = Vec::new();
    for (place, step) in steps.iter().enumerate() {
        let sees = |&system: &usize| needs_all_applied[place] || step.follows.contains(system);
        let applies = unapplied.iter().any(sees);
        let apart = || step.access().whole_world || steps[place - 1].access().whole_world;
        if applies || place != start && apart() {
            let then_apply = applies.then(|| mem::take(&mut unapplied));
            stages.push(Stage::new(start..place, then_apply.unwrap_or_default()));
            start = place;
        }
        if step.has_commands() {
            unapplied.push(place);
        }
    }
    stages.push(Stage::new(start..steps.len(), unapplied));
    stages
}

impl Stage {
    fn new(places: Range<usize>, then_apply: Vec<usize>) -> Self {
        Self {
            #[cfg(feature = "rayon")]
            threading_policy: super::threading::ThreadingPolicy::default(),
            places,
            then_apply,
        }
    }

    #[inline]
    pub fn run(&mut self, steps: &mut [Step], world: &mut World, threading: Threading) {
        match threading {
            #[cfg(feature = "rayon")]
            _ if self.places.len() > 1 && self.threading_policy.takes_over(threading) => {
                self.threading_policy
                    .run(steps, self.places.clone(), world, threading);
            }
            _ => {
                for place in self.places.clone() {
                    step::run_at(steps, place, world);
                }
            }
        }
        for &place in &self.then_apply {
            if let Some(system) = steps[place].system() {
                system.deferred().apply(world);
            }
        }
    }
}
