//! The readers of changes, which do not compile for untracked components.

use pagemark_workloads::{Job, Op, digest, job};

use super::Position;
use super::ecs::*;
use super::everyday::{Bodies, reader};

pub fn jobs(world: &mut World, op: Op) -> Option<Job<Bodies>> {
    match op {
        Op::Changed => reader!(world, Changed<Position>),
        Op::Added => reader!(world, Added<Position>),
        _ => None,
    }
}
