//! Commands that run systems and schedules.

use std::fmt::Display;

use super::Commands;
use crate::{
    system::{IntoSystem, SystemId, SystemInput, schedule::ScheduleLabel},
    world::World,
};

impl Commands<'_, '_> {
    /// Stores a system, as [`World::register_system`] does. Later commands can use the id at once.
    pub fn register_system<I: SystemInput, O: 'static, M>(
        &mut self,
        system: impl IntoSystem<I, O, M>,
    ) -> SystemId<I, O> {
        let (id, system) = (SystemId::unique(), system.erase());
        self.queue(move |world: &mut World| world.store_system(id, system));
        id
    }

    /// Runs a stored system, as [`World::run_system`] does. An error becomes a warning through the
    /// `log` crate.
    pub fn run_system(&mut self, id: SystemId) {
        self.run_system_with(id, ());
    }

    /// Like [`run_system`](Self::run_system), with a value for the system's [`In`](crate::In).
    pub fn run_system_with<I: SystemInput<Inner: Send>>(
        &mut self,
        id: SystemId<I>,
        input: I::Inner,
    ) {
        self.queue_or_warn(move |world| world.run_system_with(id, input));
    }

    /// Runs a function, as [`World::run_system_cached`] does. An error becomes a warning.
    pub fn run_system_cached<M, S: IntoSystem<(), (), M> + Send>(&mut self, system: S) {
        self.run_system_cached_with(system, ());
    }

    /// Like [`run_system_cached`](Self::run_system_cached), with a value for the system's
    /// [`In`](crate::In).
    pub fn run_system_cached_with<I, M, S>(&mut self, system: S, input: I::Inner)
    where
        I: SystemInput<Inner: Send>,
        S: IntoSystem<I, (), M> + Send,
    {
        self.queue_or_warn(move |world| world.run_system_cached_with(system, input));
    }

    /// Drops a stored system, as [`World::unregister_system`] does. An error becomes a warning.
    pub fn unregister_system<I: SystemInput, O: 'static>(&mut self, id: SystemId<I, O>) {
        self.queue_or_warn(move |world| world.unregister_system(id));
    }

    /// Runs a stored schedule, as [`World::try_run_schedule`] does. An error becomes a warning.
    pub fn run_schedule(&mut self, label: impl ScheduleLabel) {
        self.queue_or_warn(move |world| world.try_run_schedule(label));
    }

    fn queue_or_warn<E: Display>(
        &mut self,
        command: impl FnOnce(&mut World) -> Result<(), E> + Send + 'static,
    ) {
        self.queue.push(move |world, system| {
            if let Err(error) = command(world) {
                log::warn!("a command of system `{system}` failed: {error}");
            }
        });
    }
}
