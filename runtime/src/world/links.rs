//! What the hooks of relationships have begun, and their commands have yet to finish.

use std::{any::TypeId, collections::HashMap};

use foldhash::fast::FixedState;

use super::ancestry::Ancestry;
use crate::base::entity::Entity;

/// It is back at rest when a flush ends, so no checkpoint or snapshot has to keep it.
#[derive(Default)]
pub(crate) struct Links {
    /// The sources that their targets do not list yet, by the type of the link. The command with this
    /// ticket is to list each, and one for a link that was replaced since has an older ticket.
    waiting: HashMap<(TypeId, Entity), u64, FixedState>,
    tickets: u64,
    /// How many lists have gone, of which some sources are still to be unlinked or despawned.
    pub sweeps: usize,
    /// How many lists have lost their last source, and wait for the command that removes them.
    pub emptied: usize,
    /// The target whose despawn is running its hooks, once a sweep is queued to despawn its sources.
    pub despawning: Option<Entity>,
    /// The target that the running insert is about to link to, as a hint for the cache.
    pub next_target: Option<Entity>,
    /// A list that stays on its target even while it is empty.
    pub being_refilled: Option<(TypeId, Entity)>,
    /// A cache for each type of link that has had a move in a very deep tree. It outlasts a flush, and is
    /// dropped by a rewind, which runs no hook.
    pub ancestries: HashMap<TypeId, Ancestry, FixedState>,
}

impl Links {
    /// Whether a link may have only one of its sides, or an empty list is yet to go.
    #[inline]
    pub fn are_unfinished(&self) -> bool {
        !self.waiting.is_empty() || self.sweeps != 0 || self.emptied != 0
    }

    /// Returns the ticket.
    pub fn begin_waiting<R: 'static>(&mut self, source: Entity) -> u64 {
        self.tickets += 1;
        (self.waiting).insert((TypeId::of::<R>(), source), self.tickets);
        self.tickets
    }

    /// `None` unless the source is waiting.
    #[inline]
    pub fn ticket<R: 'static>(&self, source: Entity) -> Option<u64> {
        self.waiting.get(&(TypeId::of::<R>(), source)).copied()
    }

    /// The sources that are waiting, in any order.
    pub fn waiting<R: 'static>(&self) -> impl Iterator<Item = Entity> {
        (self.waiting.keys())
            .filter_map(|&(ty, source)| (ty == TypeId::of::<R>()).then_some(source))
    }

    /// Returns whether the source was waiting.
    #[inline]
    pub fn end_waiting<R: 'static>(&mut self, source: Entity) -> bool {
        !self.waiting.is_empty() && self.waiting.remove(&(TypeId::of::<R>(), source)).is_some()
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.waiting.shrink_to_fit();
        self.ancestries = HashMap::default();
    }
}
