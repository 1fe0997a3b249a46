//! Scheduled events whose ancestries have the same hash.

use pagemark::prelude::*;
use pagemark::timeline::{Accessor, Event, Timeline};

#[derive(Component, Clone)]
#[component(history)]
struct Visitors(Vec<u64>);

const LAST: u64 = u64::MAX;

/// After `skip` idle children, schedules a line of `depth` descendants, which each sign the book.
#[derive(Clone, Copy)]
struct Line {
    book: Entity,
    name: u64,
    skip: u64,
    depth: u32,
}

impl Event for Line {
    fn run(&self, at: &mut impl Accessor) {
        if at.now() == LAST {
            at.get_mut::<Visitors>(self.book).unwrap().0.push(self.name);
        }
        let Some(depth) = self.depth.checked_sub(1) else {
            return;
        };
        let child = |depth| Self {
            skip: 0,
            depth,
            ..*self
        };
        (0..self.skip).for_each(|_| _ = at.schedule(at.now(), child(0)));
        at.schedule(LAST, child(depth));
    }
}

/// The time and key at which an inserted event's `nth` child gets a hash that depends only on `hash`.
/// This runs the timeline's mixing function backwards.
fn parent_for(hash: u64, nth: u64) -> (u64, u64) {
    const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
    const ROUNDS: [(u32, u64); 3] = [
        (30, 0xbf58_476d_1ce4_e5b9),
        (27, 0x94d0_49bb_1331_11eb),
        (31, 1),
    ];
    let mix = |bits: u64| {
        (ROUNDS.iter()).fold(bits.wrapping_add(GAMMA), |bits, &(shift, factor)| {
            (bits ^ bits >> shift).wrapping_mul(factor)
        })
    };
    let unmix = |bits: u64| {
        let unround = |bits: u64, &(shift, factor): &(u32, u64)| {
            let newton = |it: u64, _| it.wrapping_mul(2_u64.wrapping_sub(factor.wrapping_mul(it)));
            let bits = bits.wrapping_mul((0..6).fold(1, newton));
            bits ^ bits >> shift ^ bits >> (2 * shift)
        };
        ROUNDS.iter().rev().fold(bits, unround).wrapping_sub(GAMMA)
    };
    let left = mix(hash ^ nth);
    let key = unmix(left);
    (unmix(hash ^ key) ^ left, key)
}

/// Who signed, after `arrivals` came one at a time and then `removed` were taken out.
fn book(arrivals: &[u64], removed: &[u64]) -> Vec<u64> {
    let mut world = World::new();
    let book = world.spawn(Visitors(Vec::new())).id();
    let mut timeline = Timeline::new(world);
    let mut ids = Vec::new();
    for &name in arrivals {
        let (time, key) = parent_for(7, name);
        let line = Line {
            book,
            name,
            skip: name,
            depth: 3,
        };
        ids.push((name, timeline.insert(time, key, line).unwrap()));
        timeline.run_until(LAST).unwrap();
    }
    for (_, id) in ids.into_iter().filter(|(name, _)| removed.contains(name)) {
        timeline.remove(id).unwrap();
        timeline.run_until(LAST).unwrap();
    }
    timeline.world().get::<Visitors>(book).unwrap().0.clone()
}

#[test]
fn tied_events_and_their_descendants_have_one_order_however_they_arrive() {
    let expected = book(&[0, 1, 2, 3], &[]);
    // Tied children go by their place among their siblings, which shows that these do tie.
    assert_eq!((&expected[..4], expected.len()), (&[0, 1, 2, 3][..], 12));
    for arrivals in [[3, 2, 1, 0], [1, 3, 0, 2], [2, 0, 3, 1]] {
        assert_eq!(book(&arrivals, &[]), expected);
        for removed in 0..4 {
            let others = expected.iter().copied().filter(|&name| name != removed);
            assert_eq!(book(&arrivals, &[removed]), Vec::from_iter(others));
        }
    }
}
