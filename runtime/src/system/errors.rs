//! How a system fails.

use std::{error::Error, fmt};

use super::Unavailable;
use crate::{base::name::Name, query::QuerySingleError};

pub(crate) type BoxedError = Box<dyn Error + Send + Sync>;

/// What a system or a command that can fail returns. `?` converts any error into it.
///
/// A [`Schedule`](crate::Schedule) panics on an `Err`, naming the system.
pub type Result<T = (), E = Box<dyn Error + Send + Sync>> = std::result::Result<T, E>;

pub trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

/// `!`, which a closure that only panics returns, and stable Rust cannot name directly.
pub(crate) type Never = <fn() -> ! as Returns>::Output;

/// Why a system gave no output.
#[derive(Debug)]
#[non_exhaustive]
pub enum RunSystemError {
    /// The id was unregistered, or is of another world.
    NotRegistered,
    /// The system was asked to run from inside its own body.
    #[non_exhaustive]
    AlreadyRunning {
        /// The system's name.
        system: &'static str,
    },
    /// A [`Single`](crate::Single) did not match exactly one entity, or a
    /// [`Populated`](crate::queries::Populated) matched none, so the body did not run.
    #[non_exhaustive]
    Skipped {
        /// The system's name.
        system: &'static str,
        /// What the query found.
        cause: QuerySingleError,
    },
    /// The world lacks a resource that the system needs, so the body did not run.
    #[non_exhaustive]
    MissingResource {
        /// The system's name.
        system: &'static str,
        /// The name of the resource's type.
        resource: &'static str,
    },
    /// The body returned an error.
    #[non_exhaustive]
    Failed {
        /// The system's name.
        system: &'static str,
        /// What it returned.
        error: Box<dyn Error + Send + Sync>,
    },
    /// The world lacks a resource that is inside an [`If`](crate::systems::If), so the body did not run.
    #[non_exhaustive]
    SkippedWithoutResource {
        /// The system's name.
        system: &'static str,
        /// The name of the resource's type.
        resource: &'static str,
    },
}

impl fmt::Display for RunSystemError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRegistered => f.write_str(
                "this world has no system with that id: it was unregistered, or registered in another world",
            ),
            Self::AlreadyRunning { system } => write!(
                f,
                "system `{system}` cannot run inside itself; run it again after it returns (one that swapped its world away never returns to it)"
            ),
            Self::Skipped { system, cause } => write!(f, "system `{system}` was skipped: {cause}"),
            Self::MissingResource { system, resource } => write!(
                f,
                "system `{}` needs the resource `{}`, which the world lacks; add it with `insert_resource` or `init_resource`, or wrap the parameter in `Option` (for a condition, use the `resource_exists_and_..` form)", Name(system), Name(resource)
            ),
            Self::Failed { system, error } => write!(f, "system `{system}` failed: {error}"),
            Self::SkippedWithoutResource { system, resource } => write!(
                f,
                "system `{}` was skipped: the world lacks the resource `{}`", Name(system), Name(resource)
            ),
        }
    }
}

impl Error for RunSystemError {}

impl RunSystemError {
    /// Whether a schedule goes on as if the system had not been there.
    #[inline]
    pub(crate) fn is_skip(&self) -> bool {
        matches!(
            self,
            Self::Skipped { .. } | Self::SkippedWithoutResource { .. }
        )
    }
}

/// Why a [`SystemState`](crate::systems::SystemState) cannot give its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SystemParamValidationError {
    /// Whether a schedule would skip a system for this, and not panic.
    pub skipped: bool,
    message: String,
}

impl SystemParamValidationError {
    #[cold]
    pub(super) fn new(why: Unavailable, state: &'static str) -> Self {
        let error = why.in_system(state);
        Self {
            skipped: error.is_skip(),
            message: error.to_string(),
        }
    }
}

impl fmt::Display for SystemParamValidationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Error for SystemParamValidationError {}
