//! Commands from the rows of parallel loops, which apply as those of a serial loop would.

use std::{fmt, mem, sync::Arc};

use sync_wrapper::SyncWrapper;

use super::{
    Commands, Deferred, Ids,
    tickets::{Tickets, ticket_of},
};
use crate::{
    base::{
        entity::{Directory, Entity},
        sync::position::{LANES, Lanes, Origin, Position},
    },
    storage::bundle::Bundle,
    system::SystemRun,
    world::{Queue, World},
};

/// Gives [`Commands`] to the rows of a [`par_iter`](crate::Query::par_iter).
///
/// The commands apply in the order of a serial loop, and spawns get its ids, on any number of
/// threads. Only [`id`](crate::EntityCommands::id) of a new entity waits, for the earlier rows, so
/// hold no lock across it that they take.
///
/// Tasks that you start yourself, as with `rayon::join`, have no serial order. Their commands apply
/// in no fixed order, and those that a row waits for must not ask for a new entity's id.
///
/// ```
/// # use pagemark::all::*;
/// # #[derive(Component)] struct Health(u32);
/// fn bury(all: Query<(Entity, &Health)>, commands: ParallelCommands) {
///     all.par_iter().for_each(|(entity, health)| {
///         if health.0 == 0 {
///             commands.command_scope(|mut commands| commands.entity(entity).despawn());
///         }
///     });
/// }
///
/// let mut world = World::new();
/// world.spawn_batch((0..1000).map(|number| Health(number % 2)));
/// world.run_system_cached(bury).unwrap();
/// assert_eq!(world.entity_count(), 500);
/// ```
pub struct ParallelCommands<'w, 's> {
    directory: &'w Directory,
    origin: Origin,
    buffer: &'s ParallelBuffer,
}

/// The commands of one fetch of the parameter.
pub(crate) struct ParallelBuffer {
    lanes: Lanes<Queues>,
    tickets: Arc<Tickets>,
}

/// Queues, each with the position of its commands. One is `None` while a scope has it.
type Queues = Vec<(Position, Option<Queue>)>;

impl ParallelBuffer {
    /// A new buffer, and a command in `queue` that applies it.
    pub fn queued_in(queue: &mut Queue, directory: &Directory, run: &SystemRun<'_>) -> Arc<Self> {
        let buffer = Arc::new(Self {
            lanes: Lanes::default(),
            tickets: run.deferred.tickets(run.turnstile),
        });
        buffer.tickets.restart(directory);
        let pending = Pending(Arc::clone(&buffer));
        queue.push(move |world, system| pending.apply(world, system));
        buffer
    }
}

/// Drops the commands with itself, though the parameter's state keeps the buffer.
struct Pending(Arc<ParallelBuffer>);

impl Pending {
    fn take(&self) -> Queues {
        let lanes = (0..LANES).map(|lane| mem::take(&mut *self.0.lanes.lock(lane)));
        lanes.flatten().collect()
    }

    fn apply(self, world: &mut World, system: &'static str) {
        let mut queues = self.take();
        // Equal positions share a lane, so a stable sort keeps their order.
        queues.sort_by(|a, b| a.0.cmp(&b.0));
        let mut redeem = self.0.tickets.redeemer();
        let mut deferred = Deferred::new(system, world.id(), 0);
        deferred.queues = (queues.into_iter().filter_map(|(_, queue)| queue))
            .map(|mut queue| {
                queue.replace_subjects(&mut redeem);
                queue.into()
            })
            .collect();
        drop(redeem);
        deferred.apply(world);
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        drop(self.take());
    }
}

impl<'w, 's> ParallelCommands<'w, 's> {
    #[inline]
    pub(crate) fn new(directory: &'w Directory, buffer: &'s ParallelBuffer) -> Self {
        Self {
            directory,
            origin: Origin::now(),
            buffer,
        }
    }

    /// Lends `Commands` to `scope`, inside a parallel loop or outside. The commands of one scope
    /// stay together, and come before those of any scope inside it.
    #[inline]
    pub fn command_scope<R>(&self, scope: impl FnOnce(Commands<'_, '_>) -> R) -> R {
        let ids = ParallelIds {
            commands: self,
            position: self.origin.position(),
        };
        let mut loan = Loan::new(&self.buffer.lanes, &ids.position);
        scope(Commands {
            queue: &mut loan.queue,
            ids: SyncWrapper::new(Ids::InParallel(&ids)),
        })
    }
}

impl fmt::Debug for ParallelCommands<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParallelCommands").finish_non_exhaustive()
    }
}

/// A queue that a scope has, and gives back however it ends.
struct Loan<'a> {
    lanes: &'a Lanes<Queues>,
    lane: usize,
    index: usize,
    queue: Queue,
}

impl<'a> Loan<'a> {
    /// Goes on with the lane's last queue if that is free and at `position`.
    fn new(lanes: &'a Lanes<Queues>, position: &Position) -> Self {
        let lane = position.lane();
        let mut queues = lanes.lock(lane);
        let last = queues.last_mut().filter(|(at, _)| at == position);
        let queue = last.and_then(|(_, queue)| queue.take()).unwrap_or_else(|| {
            queues.push((position.clone(), None));
            Queue::default()
        });
        let index = queues.len() - 1;
        Self {
            lanes,
            lane,
            index,
            queue,
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.lanes.lock(self.lane)[self.index].1 = Some(mem::take(&mut self.queue));
    }
}

/// Where the `Commands` of one scope get their ids.
pub(super) struct ParallelIds<'a> {
    commands: &'a ParallelCommands<'a, 'a>,
    position: Position,
}

impl ParallelIds<'_> {
    /// Queues a spawn, and returns its ticket. Only the subject of a queued command may be one.
    pub fn spawn<B: Bundle>(&self, queue: &mut Queue, bundle: B) -> Entity {
        let ticket = self.ticket();
        queue.push_for(
            ticket,
            |_, _| {},
            |world, entity, _| world.spawn_reserved(entity, bundle),
        );
        ticket
    }

    fn ticket(&self) -> Entity {
        let commands = self.commands;
        // A loop inside the scope comes between the spawns before it and those after it.
        let position = commands.origin.position();
        commands.buffer.tickets.issue(commands.directory, position)
    }

    /// The id that `entity` stands for if it is a ticket, and else itself.
    pub fn id(&self, entity: Entity) -> Entity {
        if ticket_of(entity).is_none() {
            return entity;
        }
        self.position.wait_for_earlier_rows();
        self.commands.buffer.tickets.redeemer()(entity)
    }

    /// Whether `entity` exists or is queued to be spawned.
    pub fn knows(&self, entity: Entity) -> bool {
        let directory = self.commands.directory;
        directory.locate(entity).is_some()
            || directory.is_reserved(entity)
            || directory.is_promised(entity)
    }
}
