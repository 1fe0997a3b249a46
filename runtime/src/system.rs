//! Functions as systems: their parameters, their access, and one run.

mod access;
mod errors;
mod function;
mod instance;
mod param;
mod params;
mod registry;

pub(crate) use access::{Access, Claim, Claims, Conflict};
pub(crate) use errors::{BoxedError, Never};
pub use errors::{Result, RunSystemError};
pub(crate) use function::SystemFunction;
pub use function::{In, IntoSystem, SystemInput};
pub(crate) use instance::System;
pub use param::{ParamState, ReadOnlySystemParam, SystemParam, compose};
pub(crate) use param::{Run, Unavailable, own};
pub use params::{Local, ParamSet, RemovedComponents, RemovedIter, Res, ResMut, Single};
pub use registry::SystemId;
