//! Panics between the steps of a repair, wrong calls to the storage, and the work of forgetting.

use std::{cell::Cell, panic::AssertUnwindSafe, sync::Arc};

use super::*;
use crate::{Entity, base::panics::injected::panic_after, storage::checked::Owned};

thread_local! {
    static LINKS_FOLLOWED: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn count_link() {
    LINKS_FOLLOWED.set(LINKS_FOLLOWED.get() + 1);
}

fn both(count: &Arc<()>) -> (Owned<false>, Owned<true>) {
    (Owned::new(count), Owned::new(count))
}

/// Edits `hub` in every way, and despawns the victim of its time. It hides the panics of repairs if
/// it `catches`.
struct Churn {
    hub: Entity,
    victims: [Entity; 3],
    count: Arc<()>,
    catches: bool,
}

impl Event for Churn {
    fn run(&self, at: &mut impl Accessor) {
        let mut edit = || {
            at.spawn(both(&self.count));
            at.remove::<Owned<true>>(self.hub);
            at.insert(self.hub, both(&self.count));
            at.despawn(self.victims[at.now() as usize % 3]);
        };
        if self.catches {
            (0..2).for_each(|_| _ = std::panic::catch_unwind(AssertUnwindSafe(&mut edit)));
        } else {
            edit();
        }
    }
}

#[test]
fn a_panic_between_any_two_steps_leaves_a_whole_world_and_refuses_more() {
    for catches in [false, true] {
        let reached_a_panic = |&steps: &usize| {
            let (mut world, count) = (World::new(), Arc::new(()));
            let [hub, victims @ ..] = [(); 4].map(|()| world.spawn(both(&count)).id());
            let churn = || Churn {
                hub,
                victims,
                count: Arc::clone(&count),
                catches,
            };
            let mut timeline = Timeline::new(world);
            let ids = [10, 11, 13].map(|time| timeline.insert(time, 0, churn()).unwrap());
            timeline.run_until(20).unwrap();
            timeline.remove(ids[1]).unwrap();
            timeline.insert(7, 0, churn()).unwrap();

            let panicked = panic_after(steps, || {
                _ = timeline.run_until(20);
                _ = timeline.forget_before(21);
            });
            timeline.world().storage.assert_whole();
            let refusals = [
                timeline.insert(30, 0, churn()).err(),
                timeline.run_until(30).err(),
                timeline.past(30).err(),
                timeline.verify().err(),
                timeline.forget_before(30).err(),
            ];
            let expected = panicked.then_some(TimelineErrorKind::Broken);
            for refusal in refusals {
                assert_eq!(refusal.map(|error| error.kind), expected);
            }
            let mut world = timeline.into_world();
            world.spawn_batch((0..20).map(|_| both(&count)));
            world.storage.assert_whole();
            drop(world);
            assert_eq!(Arc::strong_count(&count), 1);
            panicked
        };
        assert!((0..).take_while(reached_a_panic).count() > 20);
    }
}

#[test]
fn no_order_of_calls_to_parked_breaks_the_storage() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut world, mut parked, count) = (World::new(), ParkedEntities::default(), Arc::new(()));
    let (mut entities, mut refused) = (vec![world.spawn_empty().id()], 0);
    for _ in 0..600 {
        let entity = entities[random.usize(entities.len().saturating_sub(6)..entities.len())];
        let call = AssertUnwindSafe(|| match random.u32(..9) {
            0 => entities.push(world.spawn(both(&count)).id()),
            1 => entities.push(world.spawn(Owned::<true>::new(&count)).id()),
            2 | 3 => parked.park(&mut world.storage, entity, None),
            4 | 5 => parked.unpark(&mut world.storage, entity, 1),
            6 => parked.discard(entity, &mut Vec::new()),
            7 => world.storage.cancel_reserved(entity),
            _ => world.spawn_reserved(entity, both(&count)),
        });
        refused += usize::from(std::panic::catch_unwind(call).is_err());
        world.storage.assert_whole();
    }
    assert!((50..300).contains(&refused), "{refused}");
    drop((world, parked));
    assert_eq!(Arc::strong_count(&count), 1);
}

struct Cancel(EventId);

impl Event for Cancel {
    fn run(&self, at: &mut impl Accessor) {
        at.cancel(self.0);
    }
}

#[test]
fn forgetting_and_ending_follow_each_cancel_a_few_times() {
    const CANCELS: u64 = 3_000;
    for (due, forgets) in [(0, true), (10, false), (10, true), (1 << 40, true)] {
        let mut timeline = Timeline::new(World::new());
        let idle = || Cancel(EventId::PLACEHOLDER);
        let first = timeline.insert(due, 0, idle()).unwrap();
        (0..CANCELS).for_each(|time| _ = timeline.insert(time, 1, Cancel(first)).unwrap());
        timeline.run_until(CANCELS).unwrap();
        // These take the slots that forgetting frees, and get many cancels of their own.
        timeline.forget_before(1_500).unwrap();
        let later = Vec::from_iter((0..1_100).map(|key| timeline.insert(1 << 41, key, idle())));
        let reused = later.into_iter().flatten().find(|id| id.slot == first.slot);
        for key in 0..CANCELS {
            let cancel = Cancel(reused.unwrap());
            timeline.insert(2 * CANCELS, key, cancel).unwrap();
        }
        timeline.run_until(2 * CANCELS).unwrap();

        LINKS_FOLLOWED.set(0);
        for time in (1_500..CANCELS + 9).step_by(7).filter(|_| forgets) {
            timeline.forget_before(time).unwrap();
        }
        drop(timeline);
        assert!(LINKS_FOLLOWED.get() <= 4 * CANCELS as usize);
    }
}
