//! Edits that a system asks for, and that are made when nothing else is running.

mod batches;
mod cloning;
mod command;
mod command_queue;
mod deferred;
mod entity;
mod entry;
mod parallel;
mod running;
mod tickets;

use std::fmt;

use sync_wrapper::SyncWrapper;

pub use command::{Command, EntityCommand};
pub use command_queue::CommandQueue;
#[cfg(feature = "rayon")]
pub(crate) use deferred::Promises;
pub(crate) use deferred::{Deferred, Turnstile};
pub use entity::EntityCommands;
pub use entry::EntityEntryCommands;
pub(crate) use parallel::ParallelBuffer;
pub use parallel::ParallelCommands;

use self::{command::CommandOutput, parallel::ParallelIds};
use crate::{
    base::entity::{Directory, Entity, NoSuchEntity},
    component::Resource,
    storage::bundle::Bundle,
    system::{SystemRun, messages::Message},
    world::{FromWorld, IdSource, Queue, World},
};

/// Queues spawns, inserts, removals and other edits of the world.
///
/// A [`Schedule`](crate::Schedule) applies them before any system that is ordered after this one,
/// before any `&mut World` system, and at its end. The id of a spawn can be used at once, and is
/// the same on any number of threads. To keep it so, `Commands` is not `Send`: a parallel loop takes
/// [`ParallelCommands`].
///
/// ```
/// # use pagemark::prelude::*;
/// # #[derive(Component)] struct Ship;
/// # #[derive(Component)] struct Escorts(Entity);
/// fn launch(mut commands: Commands) {
///     let flagship = commands.spawn(Ship).id();
///     commands.spawn((Ship, Escorts(flagship)));
/// }
///
/// let mut world = World::new();
/// world.run_system_cached(launch).unwrap();
/// assert_eq!(world.query::<&Ship>().iter(&world).len(), 2);
/// ```
pub struct Commands<'w, 's> {
    queue: &'s mut Queue,
    ids: SyncWrapper<Ids<'w>>,
}

// A thread that waits for its turn at the ids must be the system's own; see `schedule::parallel`.
static_assertions::assert_not_impl_any!(Commands<'static, 'static>: Send);
static_assertions::assert_impl_all!(Commands<'static, 'static>: Sync);

/// What it takes to hand out an id, or to tell whether one was handed out.
#[derive(Clone, Copy)]
enum Ids<'w> {
    OfSystem {
        directory: &'w Directory,
        deferred: &'w Deferred,
        turnstile: Option<&'w dyn Turnstile>,
    },
    OfWorld(IdSource<'w>),
    InParallel(&'w ParallelIds<'w>),
}

impl<'w> Commands<'w, '_> {
    #[inline]
    pub(super) fn of_system<'s>(
        queue: &'s mut Queue,
        directory: &'w Directory,
        run: &SystemRun<'w>,
    ) -> Commands<'w, 's> {
        let ids = SyncWrapper::new(Ids::OfSystem {
            directory,
            deferred: run.deferred,
            turnstile: run.turnstile,
        });
        Commands { queue, ids }
    }

    #[inline]
    fn outside_systems<'s>(queue: &'s mut Queue, ids: IdSource<'w>) -> Commands<'w, 's> {
        let ids = SyncWrapper::new(Ids::OfWorld(ids));
        Commands { queue, ids }
    }

    /// A shorter `Commands` on the same queue, to pass on without giving this one up.
    #[inline]
    #[must_use]
    pub fn reborrow(&mut self) -> Commands<'w, '_> {
        Commands {
            queue: self.queue,
            ids: SyncWrapper::new(*self.ids.get_mut()),
        }
    }

    /// Makes an entity with the components of `bundle`.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> EntityCommands<'_> {
        let entity = match *self.ids.get_mut() {
            Ids::OfSystem {
                directory,
                deferred,
                turnstile,
            } => deferred.promise(directory, turnstile),
            Ids::OfWorld(ids) => ids.promise(self.queue),
            Ids::InParallel(ids) => {
                let ticket = ids.spawn(self.queue, bundle);
                return self.entity(ticket);
            }
        };
        (self.queue).push(move |world, _| world.spawn_reserved(entity, bundle));
        self.entity(entity)
    }

    /// Makes an entity with no components.
    #[inline]
    pub fn spawn_empty(&mut self) -> EntityCommands<'_> {
        self.spawn(())
    }

    /// Makes an entity for each bundle. The iterator runs, and the ids are chosen, when the command
    /// is applied.
    pub fn spawn_batch<I: IntoIterator<Item: Bundle> + Send + 'static>(&mut self, bundles: I) {
        self.queue.push(move |world, _| {
            world.spawn_batch(bundles);
        });
    }

    /// Commands for one entity. Whether it exists is checked when each is applied.
    #[inline]
    pub fn entity(&mut self, entity: Entity) -> EntityCommands<'_> {
        EntityCommands::new(entity, self.reborrow())
    }

    /// Commands for an entity that exists or is queued to be spawned. An earlier command may still
    /// despawn it.
    ///
    /// # Errors
    /// If it is neither.
    #[inline]
    pub fn get_entity(&mut self, entity: Entity) -> Result<EntityCommands<'_>, NoSuchEntity> {
        let known = match *self.ids.get_mut() {
            Ids::OfSystem {
                directory,
                deferred,
                turnstile,
            } => {
                directory.locate(entity).is_some()
                    || directory.is_reserved(entity)
                    || deferred.was_promised(entity)
                    || turnstile.is_some_and(|others| {
                        // In the serial order, the earlier systems have taken their ids by now.
                        others.wait_for_turn();
                        others.was_promised(entity)
                    })
            }
            Ids::OfWorld(ids) => ids.knows(entity),
            Ids::InParallel(ids) => ids.knows(entity),
        };
        if known {
            Ok(self.entity(entity))
        } else {
            Err(NoSuchEntity { entity })
        }
    }

    /// Stores a resource, as [`World::insert_resource`] does.
    pub fn insert_resource<R: Resource>(&mut self, value: R) {
        self.queue.push(|world, _| world.insert_resource(value));
    }

    /// Stores the initial value of `R`, unless the world has an `R` by then.
    pub fn init_resource<R: Resource + FromWorld>(&mut self) {
        self.queue.push(|world, _| world.init_resource::<R>());
    }

    /// Drops the `R`, if there is one.
    pub fn remove_resource<R: Resource>(&mut self) {
        self.queue
            .push(|world, _| drop(world.remove_resource::<R>()));
    }

    /// Writes a message, as [`World::write_message`] does.
    pub fn write_message<M: Message>(&mut self, message: M) -> &mut Self {
        self.queue.push(|world, _| {
            world.write_message(message);
        });
        self
    }

    /// Queues any [`Command`], such as a closure that takes `&mut World`. If it returns an `Err`,
    /// applying it panics.
    #[inline]
    pub fn queue(&mut self, command: impl Command) {
        self.queue.push(|world: &mut World, system| {
            if let Some(error) = command.apply(world).into_error() {
                panic!("a command of system `{system}` failed: {error}");
            }
        });
    }
}

impl fmt::Debug for Commands<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands")
            .field("any_queued", &!self.queue.is_empty())
            .finish()
    }
}
