//! Which clients are shown each entity by name.

use pagemark::{
    Entity, World,
    entity::{EntityHashMap, EntityHashSet},
};
use renet::ClientId;
use smallvec::SmallVec;

use super::ledger::Ledger;

#[derive(Default)]
pub(super) struct Viewers {
    /// Each list ascends.
    clients: EntityHashMap<SmallVec<[ClientId; 2]>>,
    /// The shown ids that may have no listed component. No feed would tell when one is despawned, or
    /// when a rewind brings it back.
    bare: EntityHashSet,
}

impl Viewers {
    pub fn is_empty(&self) -> bool {
        self.clients.is_empty()
    }

    pub fn of(&self, entity: Entity) -> &[ClientId] {
        self.clients.get(&entity).map_or(&[], |clients| clients)
    }

    pub fn add(&mut self, entity: Entity, client: ClientId, ledger: &Ledger) {
        let clients = self.clients.entry(entity).or_default();
        clients.insert(clients.partition_point(|&other| other < client), client);
        if ledger.slot(entity).and_then(|slot| slot.listed()).is_none() {
            self.bare.insert(entity);
        }
    }

    pub fn remove(&mut self, entity: Entity, client: ClientId) {
        let clients = self.clients.get_mut(&entity).expect("it was added");
        clients.remove(clients.binary_search(&client).expect("it was added"));
        if clients.is_empty() {
            self.clients.remove(&entity);
        }
    }

    /// After the feeds, leaves an entity without parts in `ledger` only if it is shown and alive.
    pub fn settle_bare(&mut self, world: &World, ledger: &mut Ledger) {
        for touched in 0..ledger.touches.len() {
            let touch = ledger.touches[touched];
            if touch.key < ledger.resources {
                continue;
            }
            let slot = &ledger.slots[touch.key];
            let (now, listed) = (slot.entity, slot.listed());
            if let Some(before) = touch.entity
                && Some(before) != listed
                && !self.of(before).is_empty()
            {
                self.bare.insert(before);
            } else if now != listed {
                ledger.set_entity(touch.key, None);
            }
        }
        self.bare.retain(|&entity| {
            let slot = ledger.slot(entity);
            if slot.is_some_and(|slot| slot.listed().is_some()) {
                return false;
            }
            let is_shown = self.clients.contains_key(&entity);
            let belongs = is_shown && world.get_entity(entity).is_ok();
            if belongs != slot.is_some() {
                ledger.set_entity(ledger.key(entity), belongs.then_some(entity));
            }
            is_shown
        });
        // A walk of the set takes time for its room too.
        let room = 2 * self.bare.len();
        self.bare.shrink_to(room);
    }
}
