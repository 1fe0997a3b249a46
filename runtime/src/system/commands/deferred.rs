//! What a system has deferred: its queues of commands, and the ids that it was promised.

use std::{
    cell::{Cell, OnceCell, RefCell, UnsafeCell},
    collections::HashSet,
    mem,
    sync::Arc,
};

use super::tickets::Tickets;
use crate::{
    base::{
        entity::{Directory, Entity},
        panics::FirstPanic,
    },
    world::{Queue, World, WorldId},
};

/// Orders the systems that run at once, so that they get the ids of a serial run.
pub(crate) trait Turnstile {
    /// Returns once no earlier system can take another id.
    fn wait_for_turn(&self);

    /// Whether a system that has finished was promised `entity`.
    fn was_promised(&self, entity: Entity) -> bool;
}

/// Ids that are handed out, but not yet spawned.
#[derive(Default)]
pub(crate) struct Promises {
    pub ids: Vec<Entity>,
    /// A prefix of `ids`, as a set. Only `contains` fills it, so most systems never pay for it.
    index: HashSet<Entity>,
}

impl Promises {
    pub fn contains(&mut self, entity: Entity) -> bool {
        self.index.extend(&self.ids[self.index.len()..]);
        self.index.contains(&entity)
    }
}

#[derive(Default)]
pub(crate) struct Deferred {
    system: &'static str,
    world: Option<WorldId>,
    /// One for each `Commands` parameter, which borrows it during a run.
    pub queues: Box<[UnsafeCell<Queue>]>,
    promises: RefCell<Promises>,
    has_spawned: Cell<bool>,
    /// The spawns of its `ParallelCommands`. `gather_promises` adds their ids to `promises`.
    tickets: OnceCell<Arc<Tickets>>,
    /// The promised ids, once `guard_ids` has told the world of them.
    awaited: Option<Arc<[Entity]>>,
}

impl Deferred {
    pub fn new(system: &'static str, world: WorldId, queues: usize) -> Self {
        Self {
            system,
            world: Some(world),
            queues: (0..queues).map(|_| UnsafeCell::default()).collect(),
            ..Self::default()
        }
    }

    #[inline]
    pub(super) fn promise(
        &self,
        directory: &Directory,
        turnstile: Option<&dyn Turnstile>,
    ) -> Entity {
        let ids = &mut self.promises.borrow_mut().ids;
        if ids.is_empty() {
            self.has_spawned.set(true);
            if let Some(turnstile) = turnstile {
                turnstile.wait_for_turn();
            }
        }
        *ids.push_mut(directory.reserve_id())
    }

    /// Waits for the system's turn at the ids, which the threads of a loop must not do.
    pub(super) fn tickets(&self, turnstile: Option<&dyn Turnstile>) -> Arc<Tickets> {
        self.has_spawned.set(true);
        if let Some(turnstile) = turnstile {
            turnstile.wait_for_turn();
        }
        Arc::clone(self.tickets.get_or_init(Arc::default))
    }

    #[inline]
    fn gather_promises(&self) {
        if let Some(tickets) = self.tickets.get() {
            (self.promises.borrow_mut().ids).extend(tickets.take_reserved());
        }
    }

    pub(super) fn was_promised(&self, entity: Entity) -> bool {
        self.gather_promises();
        self.promises.borrow_mut().contains(entity)
    }

    pub fn promised(&mut self) -> &[Entity] {
        self.gather_promises();
        &self.promises.get_mut().ids
    }

    /// Whether the system has ever taken an id.
    #[cfg(feature = "rayon")]
    pub fn has_spawned(&self) -> bool {
        self.has_spawned.get()
    }

    #[inline]
    pub fn is_empty(&mut self) -> bool {
        self.queues
            .iter_mut()
            .all(|queue| queue.get_mut().is_empty())
    }

    /// Takes the commands, if there are any, so that the system can run before they are applied.
    pub fn detach(&mut self) -> Option<Self> {
        let world = self.world.filter(|_| !self.is_empty())?;
        let fresh = Self::new(self.system, world, self.queues.len());
        Some(mem::replace(self, fresh))
    }

    /// Counts the ids of `inner` as this system's, one of whose commands applies it.
    pub fn share_promises(&self, inner: &mut Self) {
        (self.promises.borrow_mut().ids).extend(inner.promised());
    }

    /// Has `world` refuse seeks until the spawns are made. The system must not run again before its
    /// commands are applied or dropped.
    #[inline]
    pub fn guard_ids(&mut self, world: &mut World) {
        if world.may_take_ids_back() && self.awaited.is_none() && !self.promised().is_empty() {
            self.awaited = Some(world.await_spawns(self.promised()));
        }
    }

    /// Applies every command. If some panic, the first panic goes on after the last command.
    #[inline]
    pub fn apply(&mut self, world: &mut World) {
        if !self.is_empty() {
            self.apply_queued(world);
        }
    }

    fn apply_queued(&mut self, world: &mut World) {
        let system = self.system;
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("commands", name = system).entered();
        let home = self.world.expect("a system with commands has a world");
        self.guard_ids(world);
        let mut first_panic = self.drain(|queue| {
            queue.apply(world, home, system);
            if !queue.is_empty() {
                queue.discard();
                panic!("the commands of system `{system}` are for another world, and were dropped");
            }
        });
        if first_panic.happened() {
            // The last command may have panicked before its flush.
            first_panic.catch(|| world.flush());
        }
        self.release_ids(world, first_panic.happened());
        first_panic.resume();
    }

    /// Moves every command to the end of the world's own queue.
    #[inline]
    pub fn hand_to(&mut self, world: &mut World) {
        if self.is_empty() {
            return;
        }
        let (own, _) = world.own_queue();
        (self.queues.iter_mut()).for_each(|queue| own.append_queue(queue.get_mut()));
        self.gather_promises();
        if !self.promises.get_mut().ids.is_empty() {
            own.note_spawns();
        }
        self.release_ids(world, false);
    }

    /// Drops every command.
    pub fn discard(&mut self, world: &mut World) {
        let first_panic = self.drain(Queue::discard);
        self.release_ids(world, true);
        first_panic.resume();
    }

    fn drain(&mut self, mut consume: impl FnMut(&mut Queue)) -> FirstPanic {
        let mut first_panic = FirstPanic::default();
        for queue in self.queues.iter_mut().map(UnsafeCell::get_mut) {
            while !queue.is_empty() {
                first_panic.catch(|| consume(queue));
            }
            queue.reset();
        }
        first_panic
    }

    fn release_ids(&mut self, world: &mut World, any_unspawned: bool) {
        self.gather_promises();
        self.tickets.take();
        self.awaited = None;
        let Promises { ids, index } = self.promises.get_mut();
        if any_unspawned && self.world == Some(world.id()) {
            ids.iter().for_each(|&id| world.storage.cancel_reserved(id));
        }
        ids.clear();
        index.clear();
    }
}
