//! Why a schedule cannot run.

use std::{error::Error, fmt};

use crate::system::Conflict;

/// A mistake in a [`Schedule`](crate::Schedule). Its message names the systems and the fix.
#[derive(Clone)]
pub struct ScheduleBuildError(Problem);

#[derive(Clone)]
pub(super) enum Problem {
    Conflict(Conflict),
    /// The names of systems and sets, of which each must come before the next, and the last
    /// before the first.
    Cycle(Vec<String>),
    OtherWorld,
    /// A system of a rewindable schedule can write a type that a rewind does not restore.
    NotRewound {
        system: &'static str,
        written: &'static str,
    },
}

impl From<Problem> for ScheduleBuildError {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl fmt::Display for ScheduleBuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Problem::Conflict(conflict) => conflict.fmt(f),
            Problem::Cycle(names) => {
                let around = names.iter().chain(names.first());
                let around: Vec<_> = around.map(String::as_str).collect();
                write!(
                    f,
                    "the schedule's order has a cycle: {}; remove one `before`, `after`, `chain` or `in_set` among these",
                    around.join(" -> ")
                )
            }
            Problem::NotRewound { system, written } => write!(
                f,
                "system `{system}` of a rewindable schedule can write `{written}`, which a rewind does not restore; give the type `history`, or call `allow_without_history` with it on the schedule"
            ),
            Problem::OtherWorld => f.write_str(
                "the schedule was initialised for another world; make a schedule for each world",
            ),
        }
    }
}

/// `unwrap` prints this, so it is the message.
impl fmt::Debug for ScheduleBuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ScheduleBuildError({self})")
    }
}

impl Error for ScheduleBuildError {}
