//! More for systems: pipes, stored schedules, parameters outside a system, commands from parallel
//! loops, and other ways to read messages.

pub use pagemark_macros::ScheduleLabel;

pub use crate::system::{
    AdapterSystem, FunctionSystem, If, PipeSystem, SystemParamValidationError, SystemState,
    commands::ParallelCommands,
    messages::{MessageCursor, MessageMutIterator, MessageMutator},
    schedule::{ApplyDeferred, ScheduleLabel, TryRunScheduleError},
};
