//! A timeline records no transient value either.

use pagemark::timeline::{Accessor, Event, Timeline, TimelineErrorKind};

use super::*;

enum Act {
    Give(Entity, u32),
    Withdraw(Entity),
    Despawn(Entity),
    Spawn(Sounds),
}

impl Event for Act {
    fn run(&self, at: &mut impl Accessor) {
        match *self {
            Self::Give(entity, number) => _ = at.insert(entity, (Slot(number), Tag)),
            Self::Withdraw(entity) => _ = at.remove::<Slot>(entity),
            Self::Despawn(entity) => _ = at.despawn(entity),
            Self::Spawn(ref sounds) => _ = at.spawn((Place(0), sounds.play())),
        }
    }
}

#[test]
fn taking_an_event_back_leaves_its_transient_edits() {
    let mut world = World::new();
    let [given, robbed] = [0, 1].map(|it| world.spawn(Slot(it)).id());
    let mut timeline = Timeline::new(world);
    let acts = [(0, Act::Give(given, 5)), (1, Act::Withdraw(robbed))];
    let events = acts.map(|(key, act)| timeline.insert(1, key, act).unwrap());
    timeline.run_until(2).unwrap();
    (events.into_iter()).for_each(|event| timeline.remove(event).unwrap());
    timeline.run_until(2).unwrap();
    let world = timeline.world();
    assert_eq!([given, robbed].map(|it| slot(world, it)), [Some(5), None]);
    assert!(!world.entity(given).contains::<Tag>());
}

#[test]
fn a_despawned_entity_loses_them_at_once_and_for_good() {
    let (mut world, sounds) = (World::new(), Sounds::default());
    let entity = world.spawn((Place(1), Slot(1), sounds.play())).id();
    let mut timeline = Timeline::new(world);
    let despawn = timeline.insert(5, 0, Act::Despawn(entity)).unwrap();
    timeline.run_until(9).unwrap();
    assert_eq!(sounds.playing(), 0);
    // It existed then, but has no row now.
    timeline.insert(2, 0, Act::Withdraw(entity)).unwrap();
    timeline.run_until(9).unwrap();
    timeline.remove(despawn).unwrap();
    timeline.run_until(9).unwrap();
    assert_eq!(timeline.world().get(entity), Some(&Place(1)));
    assert_eq!(slot(timeline.world(), entity), None);
}

#[test]
fn an_undone_spawn_drops_them() {
    let (mut timeline, sounds) = (Timeline::new(World::new()), Sounds::default());
    let act = Act::Spawn(Sounds(Arc::clone(&sounds.0)));
    let spawn = timeline.insert(1, 0, act).unwrap();
    timeline.run_until(2).unwrap();
    // The event itself has the other share.
    assert_eq!(sounds.playing(), 2);
    timeline.remove(spawn).unwrap();
    timeline.run_until(2).unwrap();
    timeline.world().wait_reclaimed();
    assert_eq!(timeline.world().iter_entities().count(), 0);
    assert_eq!(sounds.playing(), 0);
}

#[derive(Component)]
#[component(transient, on_add = never)]
struct Loud;

#[derive(Component)]
#[component(transient, on_remove = never)]
struct Guarded;

fn never(_: DeferredWorld, _: HookContext) {
    unreachable!("a timeline runs no hook");
}

#[test]
fn an_edit_that_would_set_off_a_hook_is_not_made_and_fails_again() {
    enum Hooked {
        Insert(Entity),
        Remove(Entity),
        Despawn(Entity),
    }

    impl Event for Hooked {
        fn run(&self, at: &mut impl Accessor) {
            match *self {
                Self::Insert(entity) => at.insert(entity, Loud),
                Self::Remove(entity) => at.remove::<Guarded>(entity),
                Self::Despawn(entity) => at.despawn(entity),
            };
        }
    }

    for act in [Hooked::Insert, Hooked::Remove, Hooked::Despawn] {
        let mut world = World::new();
        let entity = world.spawn((Place(1), Slot(2), Guarded)).id();
        let mut timeline = Timeline::new(world);
        timeline.insert(5, 0, act(entity)).unwrap();
        for _ in 0..2 {
            let error = timeline.run_until(9).unwrap_err();
            assert!(matches!(error.kind, TimelineErrorKind::SetsOffHook { .. }));
            let seen = timeline.world().entity(entity);
            assert!(seen.contains::<Guarded>() && !seen.contains::<Loud>());
            assert!(timeline.world().index::<Slot>().by_0().get(&2).eq([entity]));
        }
    }
}
