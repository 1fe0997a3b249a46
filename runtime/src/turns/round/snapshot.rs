//! Saves and loads the roster, and how far the round has got.

use std::collections::{HashMap, HashSet};

use super::Rounds;
use crate::{
    base::entity::Entity,
    turns::{
        roster::{ActorSlot, State},
        saved::{SavedTurns, WaitPart, Watching},
        set_aside::Origin,
    },
    world::World,
};

impl Rounds {
    pub fn save(
        &self,
        world: &World,
        left_out: &[Entity],
    ) -> (SavedTurns, Vec<WaitPart<Watching<'_>>>) {
        let since = world.stamp_of(self.progress.polled);
        let fired: HashMap<_, _> = self.roster.peek(world, since).into_iter().collect();
        // An entity that is left out becomes a new actor on loading, if it has the component.
        let (mut removed, mut inserted) = (HashSet::new(), HashSet::new());
        let events = world.storage.events();
        for (number, actor) in self.actors.iter().enumerate() {
            let set_aside = |origin| self.roster.set_aside.of(origin).map(|it| (it, number));
            removed.extend(set_aside(Origin::Removals(number as u16)));
            inserted.extend(set_aside(Origin::Inserts(number as u16)));
            removed.extend(actor.removals.peek(events).map(|entity| (entity, number)));
            inserted.extend(actor.inserts.peek(events).map(|entity| (entity, number)));
        }

        let mut saved = SavedTurns {
            round: self.progress.completed,
            next: self.progress.next.map(|index| index as u32),
            actors: Vec::new(),
        };
        let mut parts = Vec::new();
        let is_gone = |it| world.get_entity(it).is_err() || left_out.binary_search(&it).is_ok();
        for (slot, index) in self.roster.slots().zip(0..) {
            if slot.state == State::Vacant {
                continue;
            }
            let entity = Entity::new(index, slot.generation);
            let pair = (entity, usize::from(slot.actor));
            if !is_gone(entity) && !removed.contains(&pair) {
                let mut watches = slot.wait.watches().iter();
                let lost = watches.position(|watch| watch.entity().is_some_and(is_gone));
                let fired = fired.get(&index).copied().into_iter().chain(lost).min();
                saved.add(entity, slot, fired, inserted.contains(&pair), &mut parts);
            }
        }
        (saved, parts)
    }

    pub fn load(&mut self, saved: &SavedTurns, slots: Vec<(usize, ActorSlot)>, world: &mut World) {
        self.roster.reserve(slots.iter().map(|(index, _)| *index));
        for (index, slot) in slots {
            self.roster.open_sources(&slot.wait, world);
            self.roster.set(index, slot);
        }
        self.progress.completed = saved.round;
        self.progress.next = saved.next.map(|index| index as usize);
        self.progress.loaded = true;
        // Loading is not a write.
        self.close_tick(world);
    }
}
