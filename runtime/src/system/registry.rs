//! Systems that a world keeps, to be run on demand.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{Conflict, IntoSystem, RunSystemError, System, SystemInput};
use crate::{
    base::{panics::FirstPanic, type_map::TypeMap},
    component::private_resource,
    query::Invariant,
    world::{World, WorldId, simulation::Simulator},
};

/// Names a system that [`World::register_system`] has stored.
pub struct SystemId<I: SystemInput = (), O = ()> {
    /// `None` if no two worlds can have the serial.
    world: Option<WorldId>,
    serial: u64,
    signature: Invariant<(I, O)>,
}

impl<I: SystemInput, O> SystemId<I, O> {
    /// An id for a command, which cannot ask its world for one. A world's own serials stay below these.
    pub(super) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1 << 63);
        Self {
            world: None,
            serial: NEXT.fetch_add(1, Relaxed),
            signature: PhantomData,
        }
    }
}

impl<I: SystemInput, O> Clone for SystemId<I, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: SystemInput, O> Copy for SystemId<I, O> {}

impl<I: SystemInput, O> PartialEq for SystemId<I, O> {
    fn eq(&self, other: &Self) -> bool {
        (self.world, self.serial) == (other.world, other.serial)
    }
}

impl<I: SystemInput, O> Eq for SystemId<I, O> {}

impl<I: SystemInput, O> Hash for SystemId<I, O> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl<I: SystemInput, O> fmt::Debug for SystemId<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SystemId").field(&self.serial).finish()
    }
}

#[derive(Default)]
struct Registry {
    systems: HashMap<u64, StoredSystem>,
    issued: u64,
    /// The serials of `run_system_cached`, by the types of the function, its input and its output.
    cached: TypeMap<u64>,
}

struct StoredSystem {
    name: &'static str,
    simulator: Simulator,
    /// `None` while it runs.
    system: Option<Box<dyn Any + Send + Sync>>,
}

private_resource!(Registry);

impl World {
    fn registry(&mut self) -> &mut Registry {
        self.get_resource_or_init::<Registry>().into_inner()
    }

    fn system_id<I: SystemInput, O>(&self, serial: u64) -> SystemId<I, O> {
        SystemId {
            world: Some(self.id()),
            serial,
            signature: PhantomData,
        }
    }

    fn stored_system<I: SystemInput, O>(
        &mut self,
        id: SystemId<I, O>,
    ) -> Option<&mut StoredSystem> {
        if id.world.is_some_and(|world| world != self.id()) {
            return None;
        }
        self.registry().systems.get_mut(&id.serial)
    }

    /// Stores a system for [`run_system`](Self::run_system). Each registration has its own
    /// [`Local`](crate::Local)s and its own last run, and is initialised when it first runs.
    /// From its first run in [simulated time](crate::Schedule::rewindable) on, it is rewound.
    pub fn register_system<I: SystemInput, O: 'static, M>(
        &mut self,
        system: impl IntoSystem<I, O, M>,
    ) -> SystemId<I, O> {
        let registry = self.registry();
        let serial = registry.issued;
        registry.issued += 1;
        let id = self.system_id(serial);
        self.store_system(id, system.erase());
        id
    }

    pub(super) fn store_system<I: SystemInput, O: 'static>(
        &mut self,
        id: SystemId<I, O>,
        system: System<I, O>,
    ) {
        let slot = StoredSystem {
            name: system.name(),
            simulator: Simulator::default(),
            system: Some(Box::new(system)),
        };
        self.registry().systems.insert(id.serial, slot);
    }

    /// Drops a stored system, so that its readers hold back no more messages or removals.
    ///
    /// # Errors
    /// If this world has no such system.
    pub fn unregister_system<I: SystemInput, O>(
        &mut self,
        id: SystemId<I, O>,
    ) -> Result<(), RunSystemError> {
        self.stored_system(id)
            .ok_or(RunSystemError::NotRegistered)?;
        self.registry().systems.remove(&id.serial);
        Ok(())
    }

    /// Runs a stored system, and applies its commands.
    ///
    /// # Errors
    /// If this world has no such system, it is running already, one of its parameters is missing,
    /// or it fails.
    ///
    /// # Panics
    /// If its parameters conflict, or it has read [`RemovedComponents`](crate::RemovedComponents)
    /// outside simulated time and this is inside.
    pub fn run_system<O: 'static>(&mut self, id: SystemId<(), O>) -> Result<O, RunSystemError> {
        self.run_system_with(id, ())
    }

    /// Like [`run_system`](Self::run_system), with a value for the system's [`In`](crate::In).
    ///
    /// # Errors
    /// As for `run_system`.
    pub fn run_system_with<I: SystemInput, O: 'static>(
        &mut self,
        id: SystemId<I, O>,
        input: I::Inner,
    ) -> Result<O, RunSystemError> {
        let slot = self
            .stored_system(id)
            .ok_or(RunSystemError::NotRegistered)?;
        let running = RunSystemError::AlreadyRunning { system: slot.name };
        let simulator = slot.simulator;
        let mut stored = slot.system.take().ok_or(running)?;
        let system: &mut System<I, O> = stored.downcast_mut().expect("an id has its system's type");
        let mut first_panic = FirstPanic::default();
        let outcome = first_panic.catch(|| {
            let is_rewound = system.is_simulated();
            let started = self.start_on_demand(simulator, is_rewound, |world| {
                system.initialize(world)?;
                #[cfg(feature = "save")]
                system.enrol(world);
                Ok::<_, Conflict>(())
            });
            match started {
                Ok(()) => system.run(input, self),
                Err(conflict) => panic!("{conflict}"),
            }
        });
        first_panic.catch(|| system.abandon_unfinished(self));
        // The system goes back first, so that its commands can run it again.
        let commands = system.deferred().detach();
        if let Some(slot) = self.stored_system(id) {
            slot.system = Some(stored);
        }
        first_panic.resume();
        if let Some(mut commands) = commands {
            commands.apply(self);
        }
        self.flush_implicitly();
        outcome.expect("a panic was resumed above")
    }

    /// Runs a function or closure as a new system, applies its commands, and drops it. As on any
    /// first run, everything counts as added and changed.
    ///
    /// # Errors
    /// As for [`run_system`](Self::run_system).
    pub fn run_system_once<O: 'static, M>(
        &mut self,
        system: impl IntoSystem<(), O, M>,
    ) -> Result<O, RunSystemError> {
        let (id, mut first_panic) = (self.register_system(system), FirstPanic::default());
        #[cfg(feature = "save")]
        (self.stored_system(id).and_then(|slot| slot.system.as_mut()))
            .and_then(|system| system.downcast_mut::<System<(), O>>())
            .expect("it was stored just now")
            .keep_out_of_saves();
        let outcome = first_panic.catch(|| self.run_system(id));
        // This fails only if the system has swapped its world away.
        first_panic.catch(|| self.unregister_system(id));
        first_panic.resume();
        outcome.expect("a panic was resumed above")
    }

    /// Runs a function as a system that the world keeps under the function's type, so that each
    /// call goes on from the last.
    ///
    /// A closure that captures values does not compile here, as only the first call's would be
    /// kept. Use [`register_system`](Self::register_system), or pass them through an `In`.
    ///
    /// # Errors
    /// As for [`run_system`](Self::run_system).
    pub fn run_system_cached<O: 'static, M, S: IntoSystem<(), O, M>>(
        &mut self,
        system: S,
    ) -> Result<O, RunSystemError> {
        self.run_system_cached_with(system, ())
    }

    /// Like [`run_system_cached`](Self::run_system_cached), with a value for the system's
    /// [`In`](crate::In).
    ///
    /// # Errors
    /// As for [`run_system`](Self::run_system).
    pub fn run_system_cached_with<I: SystemInput, O: 'static, M, S: IntoSystem<I, O, M>>(
        &mut self,
        system: S,
        input: I::Inner,
    ) -> Result<O, RunSystemError> {
        const {
            assert!(
                size_of::<S>() == 0,
                "a closure that captures values, or a function pointer, cannot be cached by its type; use `register_system`"
            );
        }
        // Simulated time has an instance of its own, which is rewound.
        let key = if self.is_simulating() {
            TypeId::of::<(S, I, O, ())>()
        } else {
            TypeId::of::<(S, I, O)>()
        };
        let id = if let Some(&serial) = self.registry().cached.get(&key) {
            self.system_id(serial)
        } else {
            let id = self.register_system(system);
            self.registry().cached.insert(key, id.serial);
            id
        };
        self.run_system_with(id, input)
    }
}
