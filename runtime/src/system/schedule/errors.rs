//! Why a schedule cannot run.

use std::{error::Error, fmt};

/// A mistake in a [`Schedule`](crate::Schedule). Its message names the systems and the fix.
#[derive(Clone)]
pub struct ScheduleBuildError(pub(super) String);

impl fmt::Display for ScheduleBuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `unwrap` prints this, so it is the message.
impl fmt::Debug for ScheduleBuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ScheduleBuildError({self})")
    }
}

impl Error for ScheduleBuildError {}

/// Why a world cannot give a stored schedule: none has the label, or it is in use.
#[derive(Clone, Debug)]
pub struct TryRunScheduleError {
    pub(super) label: String,
    pub(super) in_use: bool,
}

impl fmt::Display for TryRunScheduleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = if self.in_use {
            "is in use, and cannot run inside itself; run it again after it returns"
        } else {
            "is not in this world; store it with `add_schedule`"
        };
        write!(f, "the schedule `{}` {why}", self.label)
    }
}

impl Error for TryRunScheduleError {}
