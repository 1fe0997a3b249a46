//! Commands outside systems: in a queue of the user's, or in the world's own.

use std::{fmt, mem};

use super::{Command, Commands, EntityCommands};
use crate::world::{EntityWorldMut, IdSource, Queue, World};

/// Commands that wait until they are [applied](Self::apply). [`Commands::new`] fills it.
///
/// The id of a queued spawn is set aside at once. If the queue is dropped unapplied, that id is never
/// used.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Component)] struct Ship;
/// let mut world = World::new();
/// let mut queue = CommandQueue::default();
/// let ship = Commands::new(&mut queue, &world).spawn(Ship).id();
/// queue.apply(&mut world);
/// assert!(world.entity(ship).contains::<Ship>());
/// ```
#[derive(Default)]
pub struct CommandQueue(Queue);

impl CommandQueue {
    /// Adds a command at the end.
    pub fn push<C: Command<Out = ()>>(&mut self, command: C) {
        self.0.push(|world, _| command.apply(world));
    }

    /// Moves the commands of `other` to the end of this queue.
    pub fn append(&mut self, other: &mut Self) {
        self.0.append_queue(&mut other.0);
    }

    /// Whether it has no commands.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Applies the world's [own commands](World::flush), and then these, in order.
    ///
    /// # Panics
    /// If the queue has spawns whose ids are another world's, or were promised after a checkpoint that
    /// the world has since gone back to. It keeps its commands then. Also if a command panics, once
    /// the others are applied.
    #[track_caller]
    pub fn apply(&mut self, world: &mut World) {
        world.flush();
        world.enqueue(&mut self.0);
        world.flush();
    }
}

impl fmt::Debug for CommandQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommandQueue")
            .field("any_queued", &!self.is_empty())
            .finish()
    }
}

impl<'w, 's> Commands<'w, 's> {
    /// Commands that go to `queue`, with ids from `world`.
    #[must_use]
    pub fn new(queue: &'s mut CommandQueue, world: &'w World) -> Self {
        Self::outside_systems(&mut queue.0, IdSource::of(world))
    }

    /// Moves the commands of `other` to the end of this queue. They are checked as by
    /// [`CommandQueue::apply`] when their turn comes.
    pub fn append(&mut self, other: &mut CommandQueue) {
        let mut taken = mem::take(&mut other.0);
        self.queue.push(move |world, _| world.enqueue(&mut taken));
    }
}

impl World {
    /// Commands that go to the world's own queue, until the next [`flush`](Self::flush).
    #[inline]
    #[must_use]
    pub fn commands(&mut self) -> Commands<'_, '_> {
        let (queue, ids) = self.own_queue();
        Commands::outside_systems(queue, ids)
    }
}

impl EntityWorldMut<'_> {
    /// Commands for this entity that go to the [world's own queue](World::commands).
    #[must_use]
    pub fn entity_commands(&mut self) -> EntityCommands<'_> {
        let (entity, (queue, ids)) = (self.id(), self.queue_of_world());
        EntityCommands::new(entity, Commands::outside_systems(queue, ids))
    }
}
