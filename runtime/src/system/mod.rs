//! Functions as systems: their parameters, their access, and one run.

mod access;
mod adapters;
pub(crate) mod commands;
mod errors;
mod function;
mod instance;
pub(crate) mod messages;
pub(crate) mod observers;
mod param;
mod params;
mod registry;
pub(crate) mod schedule;

pub(crate) use access::{Access, Claim, Claims, Conflict};
pub use adapters::{AdapterSystem, FunctionSystem, PipeSystem};
pub(crate) use errors::{BoxedError, Never};
pub use errors::{Result, RunSystemError, SystemParamValidationError};
pub(crate) use function::SystemFunction;
pub use function::{In, IntoSystem, SystemInput};
pub(crate) use instance::System;
pub use instance::SystemState;
pub(crate) use param::{ParamItem, SystemRun, Unavailable};
pub use param::{ParamState, ReadOnlySystemParam, SystemParam};
pub(crate) use params::{CatchUp, derived, following};
pub use params::{
    If, Local, ParamSet, Populated, RemovedComponents, RemovedIter, Res, ResMut, Single, compose,
};
pub use registry::SystemId;
