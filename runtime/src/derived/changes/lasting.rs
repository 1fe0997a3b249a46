//! The events of transient types, for a reader in simulated time.
//!
//! A rewind takes such a reader back to a checkpoint, but leaves the transient values as they are. So
//! the reader must hear again of all that has happened to them since.

use std::collections::{HashSet, VecDeque};

use crate::{
    base::entity::Entity,
    component::history::{HistoryEvent, Serial},
};

/// So few events are not worth searching for repeats.
const FEW: usize = 32;

#[derive(Default)]
pub(super) struct LastingEvents {
    /// The last checkpoint that was made, if any is kept.
    newest: Option<Serial>,
    /// Oldest first: the checkpoint before each event, its entity, and whether it alters a member.
    events: VecDeque<(Serial, Entity, bool)>,
    /// How many of them were left when repeats were last dropped.
    distinct: usize,
}

impl LastingEvents {
    pub fn add(&mut self, entity: Entity, alters: bool) {
        (self.events).extend(self.newest.map(|newest| (newest, entity, alters)));
        if self.events.len() > 2 * self.distinct + FEW {
            self.drop_repeats();
        }
    }

    /// Whenever an event is heard again, so are all later ones. So only the last of its kind is needed.
    #[cold]
    fn drop_repeats(&mut self) {
        let mut later = HashSet::new();
        let lasts = (self.events.iter().rev()).filter(|event| later.insert((event.1, event.2)));
        let lasts = Vec::from_iter(lasts.copied());
        self.distinct = lasts.len();
        self.events = lasts.into_iter().rev().collect();
    }

    fn count_before(&self, checkpoint: Serial) -> usize {
        self.events.partition_point(|event| event.0 < checkpoint)
    }

    /// Shows the events that must be heard again.
    pub fn follow(&mut self, event: HistoryEvent, mut repeat: impl FnMut(Entity, bool)) {
        match event {
            HistoryEvent::Checkpoint(serial) => self.newest = Some(serial),
            HistoryEvent::EndedAhead => {}
            HistoryEvent::Rewound(serial) | HistoryEvent::Sought(serial) => {
                (self.events.range(self.count_before(serial)..))
                    .for_each(|&(_, entity, alters)| repeat(entity, alters))
            }
            HistoryEvent::Forgot(Some(serial)) => {
                self.events.drain(..self.count_before(serial));
                self.distinct = self.distinct.min(self.events.len());
            }
            HistoryEvent::Forgot(None) => *self = Self::default(),
        }
    }

    pub fn history_bytes(&self) -> usize {
        self.events.len() * size_of::<(Serial, Entity, bool)>()
    }

    pub fn shrink_to_fit(&mut self) {
        self.events.shrink_to_fit();
    }
}
