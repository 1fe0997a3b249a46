//! A queue with no history, which runs from the start.

use std::collections::BTreeMap;

use pagemark::Entity;

use crate::program::{Deed, PARTS, Stage};

/// Time, the length of the chain at that instant (0 if inserted), and a key or hash.
type Order = (u64, u64, u64, u64);

/// Each entity's name and parts, sorted.
pub type Summary = Vec<(u64, [Option<u64>; PARTS])>;

struct Thing {
    name: u64,
    parts: [Option<u64>; PARTS],
    link: Option<Entity>,
    timer: Option<Order>,
}

#[derive(Default)]
struct Plain {
    things: BTreeMap<Entity, Thing>,
    queue: BTreeMap<Order, Deed>,
    current: Order,
    scheduled: u64,
    spawned: u64,
}

/// The roots are named by their places.
pub fn run(roots: &[Entity], inserted: &BTreeMap<(u64, u64), Deed>, until: u64) -> Summary {
    let mut plain = Plain::default();
    (plain.things).extend(roots.iter().copied().zip((0..).map(thing)));
    for (&(time, key), deed) in inserted {
        plain.queue.insert((time, 0, 0, key), deed.clone());
    }
    while let Some((order, deed)) = plain.queue.pop_first().filter(|(at, _)| at.0 <= until) {
        (plain.current, plain.scheduled) = (order, 0);
        deed.perform(&mut plain);
    }
    let things = plain.things.values();
    let mut summary: Summary = things.map(|thing| (thing.name, thing.parts)).collect();
    summary.sort_unstable();
    summary
}

fn thing(name: u64) -> Thing {
    Thing {
        name,
        parts: [Some(name), Some(name), None],
        link: None,
        timer: None,
    }
}

/// Peers rely on the order of scheduled events, so this second copy pins it.
fn child_order((now, chain, high, low): Order, nth: u64, time: u64) -> Order {
    let mix = |bits: u64| {
        let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    let left = (chain << 48 | high) ^ mix(low);
    let right = low ^ mix(left ^ now);
    let left = left ^ mix(right ^ nth);
    let chain = if time == now { chain.max(1) + 1 } else { 1 };
    (time, chain, left >> 16, right ^ mix(left))
}

impl Stage for Plain {
    fn now(&self) -> u64 {
        self.current.0
    }

    fn read(&mut self, entity: Entity, part: usize) -> Option<u64> {
        self.things.get(&entity)?.parts[part]
    }

    fn add(&mut self, entity: Entity, part: usize, amount: Option<u64>) -> Option<u64> {
        let value = self.things.get_mut(&entity)?.parts[part].as_mut()?;
        *value = value.wrapping_add(amount.unwrap_or(0));
        Some(*value)
    }

    fn set(&mut self, entity: Entity, part: usize, value: Option<u64>) -> bool {
        let thing = self.things.get_mut(&entity);
        thing.map(|thing| thing.parts[part] = value).is_some()
    }

    fn link(&mut self, entity: Entity) -> Option<Entity> {
        self.things.get(&entity)?.link
    }

    fn spawn(&mut self, parent: Entity, name: u64) -> Entity {
        self.spawned += 1;
        let child = Entity::from_bits((1_000 + self.spawned) << 32 | 1);
        self.things.insert(child, thing(name));
        if let Some(parent) = self.things.get_mut(&parent) {
            parent.link = Some(child);
        }
        child
    }

    fn despawn(&mut self, entity: Entity) -> bool {
        self.things.remove(&entity).is_some()
    }

    fn schedule(&mut self, keeper: Entity, time: u64, deed: Deed) {
        let order = child_order(self.current, self.scheduled, time);
        self.scheduled += 1;
        self.queue.insert(order, deed);
        if let Some(keeper) = self.things.get_mut(&keeper) {
            keeper.timer = Some(order);
        }
    }

    fn cancel(&mut self, keeper: Entity) {
        if let Some(timer) = self.things.get(&keeper).and_then(|keeper| keeper.timer) {
            self.queue.remove(&timer);
        }
    }
}
