//! For each change feed, the entities that lost or gained one of the types that it follows.

use std::{
    any::TypeId,
    mem,
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{entity::Entity, type_map::TypeMap};

/// Names one inbox of one world.
#[derive(Clone, Copy)]
pub(crate) struct InboxId(usize);

#[derive(Clone, Copy)]
pub(crate) enum Edit {
    Loss,
    Gain,
}

/// Readers have only `&World`, and so lock. Edits have `&mut`, and do not.
#[derive(Default)]
pub(crate) struct Inboxes {
    state: Mutex<State>,
    deliveries: u64,
}

#[derive(Default)]
struct State {
    inboxes: Vec<Inbox>,
    /// For each kind of edit, the inboxes that follow each type.
    followers: [TypeMap<Vec<InboxId>>; 2],
}

#[derive(Default)]
struct Inbox {
    /// `None` once it has overflowed, and before it is first emptied.
    entities: Option<Vec<Entity>>,
    room: usize,
}

impl Inboxes {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn open(&self, edits: impl Iterator<Item = (Edit, TypeId)>) -> InboxId {
        let mut state = self.lock();
        let inbox = InboxId(state.inboxes.len());
        state.inboxes.push(Inbox::default());
        for (edit, id) in edits {
            let followers = state.followers[edit as usize].entry(id).or_default();
            followers.push(inbox);
        }
        inbox
    }

    /// Rises whenever any inbox gets an entity.
    #[inline]
    pub fn deliveries(&self) -> u64 {
        self.deliveries
    }

    #[inline]
    pub(super) fn deliver(&mut self, edit: Edit, id: TypeId, entity: Entity) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(followers) = state.followers[edit as usize].get(&id) else {
            return;
        };
        self.deliveries += 1;
        for follower in followers {
            let inbox = &mut state.inboxes[follower.0];
            match &mut inbox.entities {
                Some(entities) if entities.len() < inbox.room => entities.push(entity),
                overflowed => *overflowed = None,
            }
        }
    }

    /// Empties an inbox, which then has `room` for so many. `None` if it has missed some.
    pub fn take(&self, inbox: InboxId, room: usize) -> Option<Vec<Entity>> {
        let entities = Some(Vec::new());
        mem::replace(&mut self.lock().inboxes[inbox.0], Inbox { entities, room }).entities
    }
}
