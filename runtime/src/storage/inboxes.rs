//! For each change feed, the entities that lost or gained one of the types that it follows.

use std::{
    any::TypeId,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use crate::{entity::Entity, type_map::TypeMap};

/// Names one inbox of one world, and keeps it open.
pub(crate) struct InboxId {
    slot: usize,
    _token: Arc<()>,
}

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
    /// For each kind of edit, the slots of the inboxes that follow each type.
    followers: [TypeMap<Vec<usize>>; 2],
}

#[derive(Default)]
struct Inbox {
    /// `None` once it has overflowed, and before it is first emptied.
    entities: Option<Vec<Entity>>,
    room: usize,
    /// A reader is dropped without its world, so this is how the world finds out.
    token: Weak<()>,
}

impl Inbox {
    fn is_closed(&self) -> bool {
        self.token.strong_count() == 0
    }
}

impl Inboxes {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn open(&self, edits: impl Iterator<Item = (Edit, TypeId)>) -> InboxId {
        let mut state = self.lock();
        let slot = if let Some(slot) = state.inboxes.iter().position(Inbox::is_closed) {
            // A delivery prunes only its own list, so others may still have the slot.
            for followers in state.followers.iter_mut().flat_map(TypeMap::values_mut) {
                followers.retain(|&follower| follower != slot);
            }
            slot
        } else {
            state.inboxes.push(Inbox::default());
            state.inboxes.len() - 1
        };
        let token = Arc::new(());
        state.inboxes[slot] = Inbox {
            token: Arc::downgrade(&token),
            ..Inbox::default()
        };
        for (edit, id) in edits {
            let followers = state.followers[edit as usize].entry(id).or_default();
            followers.push(slot);
        }
        InboxId {
            slot,
            _token: token,
        }
    }

    /// Frees the entities in the inboxes that have closed.
    pub(super) fn shrink_to_fit(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        for inbox in state.inboxes.iter_mut().filter(|inbox| inbox.is_closed()) {
            inbox.entities = None;
        }
    }

    /// Rises whenever any inbox gets an entity.
    #[inline]
    pub fn deliveries(&self) -> u64 {
        self.deliveries
    }

    #[inline]
    pub(super) fn deliver(&mut self, edit: Edit, id: TypeId, entity: Entity) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        let Some(followers) = state.followers[edit as usize].get_mut(&id) else {
            return;
        };
        followers.retain(|&slot| {
            let inbox = &mut state.inboxes[slot];
            if inbox.is_closed() {
                inbox.entities = None;
                return false;
            }
            match &mut inbox.entities {
                Some(entities) if entities.len() < inbox.room => entities.push(entity),
                overflowed => *overflowed = None,
            }
            true
        });
        self.deliveries += u64::from(!followers.is_empty());
    }

    /// Empties an inbox, which then has `room` for so many. `None` if it has missed some.
    pub fn take(&self, inbox: &InboxId, room: usize) -> Option<Vec<Entity>> {
        let inbox = &mut self.lock().inboxes[inbox.slot];
        inbox.room = room;
        inbox.entities.replace(Vec::new())
    }
}
