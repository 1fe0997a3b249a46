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
