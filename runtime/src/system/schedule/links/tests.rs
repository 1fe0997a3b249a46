use fixedbitset::FixedBitSet;

use super::*;
use crate::{
    IntoScheduleConfigs, Query, Schedule, SystemSet, With, Without, World,
    component::{Component, change::RowTracked},
};

struct Value<const N: usize>;

impl<const N: usize> Component for Value<N> {
    type Tracking = RowTracked;
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Phase(usize);

impl SystemSet for Phase {}

const PHASES: usize = 4;

/// Each system is in one of a chain of phases, or in none. Returns the phases in the order of adding.
fn random_schedule(systems: usize, random: &mut fastrand::Rng) -> (Schedule, Vec<Option<usize>>) {
    let mut schedule = Schedule::default();
    for phase in 1..PHASES {
        schedule.configure_sets(Phase(phase).after(Phase(phase - 1)));
    }
    let rarity = random.usize(5..200);
    let add = |_| {
        let system = match random.usize(..rarity) {
            0 => (|_: Query<&mut Value<0>, With<Value<2>>>| {}).into_configs(),
            1 => (|_: Query<&mut Value<0>, Without<Value<2>>>| {}).into_configs(),
            2 => (|_: Query<(&Value<0>, &mut Value<1>)>| {}).into_configs(),
            3 => (|_: Query<&Value<0>>| {}).into_configs(),
            _ => (|_: Query<&Value<1>>| {}).into_configs(),
        };
        let phase = Some(random.usize(..2 * PHASES)).filter(|&phase| phase < PHASES);
        schedule.add_systems(match phase {
            Some(phase) => system.in_set(Phase(phase)),
            None => system,
        });
        phase
    };
    let phases = (0..systems).map(add).collect();
    schedule.initialize(&mut World::new()).unwrap();
    (schedule, phases)
}

#[test]
fn a_step_waits_for_all_that_it_conflicts_with_or_is_ordered_after() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (schedule, phases) = random_schedule(3 * WINDOW, &mut random);
        let first = random.usize(..WINDOW);
        let links = Links::new(&schedule.steps, first..phases.len(), &schedule.joins);
        let mut waiting = vec![FixedBitSet::new(); links.order.len()];
        for &node in links.order.iter().rev() {
            for &follower in &links.followers[node] {
                let indirect = waiting[follower].clone();
                waiting[node].union_with(&indirect);
                waiting[node].grow_and_insert(follower);
            }
        }
        let steps = &schedule.steps[first..];
        for (later, step) in steps.iter().enumerate() {
            for (earlier, other) in steps[..later].iter().enumerate() {
                let is_ordered = phases[other.id].is_some() && phases[other.id] < phases[step.id];
                if is_ordered || step.access().excludes(other.access()) {
                    assert!(waiting[earlier].contains(later), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn steps_that_only_read_wait_for_nothing() {
    let mut schedule = Schedule::default();
    for _ in 0..3 * WINDOW {
        schedule.add_systems(|_: Query<&Value<0>>| {});
    }
    schedule.initialize(&mut World::new()).unwrap();
    let links = Links::new(&schedule.steps, 0..3 * WINDOW, &schedule.joins);
    assert_eq!(links.awaited, [0; 3 * WINDOW]);
}
