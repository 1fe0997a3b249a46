//! Events add required components, and fail where they would set off a hook.

use pagemark::all::*;
use pagemark::timeline::{self, Accessor, Timeline, TimelineErrorKind};

#[derive(Component, Clone)]
#[component(history, immutable)]
struct Mass(u32);

#[derive(Component)]
#[require(Mass(1))]
struct Body;

#[derive(Component)]
#[component(on_remove = never)]
struct Guarded;

#[derive(Component)]
#[component(on_add = never)]
struct Loud;

#[derive(Component)]
#[require(Loud = Loud)]
struct Horn;

fn never(_: DeferredWorld, _: HookContext) {
    unreachable!("a timeline runs no hook");
}

struct Act(u8, Entity);

impl timeline::Event for Act {
    fn run(&self, at: &mut impl Accessor) {
        match *self {
            Self(0, entity) => _ = at.insert(entity, Body),
            Self(1, entity) => _ = at.insert(entity, Mass(5)),
            Self(2, _) => _ = at.spawn(Body),
            Self(3, entity) => _ = at.insert(entity, Guarded),
            Self(4, entity) => _ = at.remove::<Guarded>(entity),
            Self(5, entity) => _ = at.despawn(entity),
            Self(6, entity) => _ = at.insert(entity, Horn),
            _ => _ = at.spawn(Horn),
        }
    }
}

fn start() -> (Timeline, Entity) {
    let mut world = World::new();
    let entity = world.spawn_empty().id();
    (Timeline::new(world), entity)
}

#[test]
fn a_requirement_follows_a_late_event() {
    let (mut timeline, entity) = start();
    let masses = |timeline: &mut Timeline| {
        timeline.run_until(9).unwrap();
        let world = timeline.world();
        let mut masses = Vec::from_iter(world.query::<&Mass>().iter(world).map(|it| it.0));
        masses.sort_unstable();
        masses
    };
    timeline.insert(5, 0, Act(0, entity)).unwrap();
    timeline.insert(6, 0, Act(2, entity)).unwrap();
    assert_eq!(masses(&mut timeline), [1, 1]);
    let late = timeline.insert(2, 0, Act(1, entity)).unwrap();
    assert_eq!(masses(&mut timeline), [1, 5]);
    timeline.remove(late).unwrap();
    assert_eq!(masses(&mut timeline), [1, 1]);
}

#[test]
fn an_event_that_would_set_off_a_hook_fails_and_is_undone() {
    for act in 4..8 {
        let (mut timeline, entity) = start();
        let harmless = timeline.insert(1, 0, Act(3, entity)).unwrap();
        let failing = timeline.insert(2, 0, Act(act, entity)).unwrap();
        let error = timeline.run_until(9).unwrap_err();
        assert!(matches!(error.kind, TimelineErrorKind::SetsOffHook { .. }));
        let seen = timeline.world().entity(entity);
        assert!(seen.contains::<Guarded>() && !seen.contains::<Loud>());
        assert_eq!((error.time, timeline.world().entity_count()), (2, 1));
        timeline.remove(failing).unwrap();
        timeline.remove(harmless).unwrap();
        timeline.run_until(9).unwrap();
        assert!(!timeline.world().entity(entity).contains::<Guarded>());
    }
}
