//! Systems, commands, messages and schedules.

mod change_detection;
mod commands;
mod conflicts;
mod large;
mod logs;
mod order;
mod params;
mod shortcuts;
mod simulated_time;
mod support;
mod threads;
mod unwinding;

pagemark_tests::check_layouts!();
