//! History and schedules, in a way that needs no thread and no clock. `.ci/extra` runs it in node.

use std::sync::{Arc, Mutex};

use pagemark::{Threading, prelude::*};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(history, change = "indexed")]
struct Health(u32);

/// Its clones can be counted, and so can their drops.
#[derive(Component, Clone)]
#[component(history)]
struct Name(Arc<str>);

#[derive(Component)]
#[component(reclaim = release)]
struct Texture(u32);

static RELEASED: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn release(batch: Vec<Texture>) {
    let mut released = RELEASED.lock().unwrap();
    released.extend(batch.iter().map(|texture| texture.0));
}

fn released(world: &mut World) -> Vec<u32> {
    // Without a thread, values are released before the edit returns.
    if cfg!(not(target_family = "wasm")) {
        world.wait_reclaimed();
    }
    std::mem::take(&mut RELEASED.lock().unwrap())
}

#[test]
fn history_restores_values_and_releases_each_once() {
    let name: Arc<str> = "ogre".into();
    let mut world = World::new();
    let [hurt, slain] = [1, 2].map(|id| {
        let ogre = (Health(10), Name(name.clone()), Texture(id));
        world.spawn(ogre).id()
    });
    let fight = |world: &mut World| {
        world.get_mut::<Health>(hurt).unwrap().0 = 3;
        world.get_mut::<Name>(hurt).unwrap().0 = "wounded".into();
        world.despawn(slain);
    };

    let before = world.checkpoint();
    fight(&mut world);
    let undone = world.spawn(Texture(3)).id();
    assert_eq!(released(&mut world), []);

    world.rewind(before).unwrap();
    assert_eq!(released(&mut world), [3]);
    assert!(world.get_entity(undone).is_err());
    for ogre in [hurt, slain] {
        assert_eq!(world.get::<Health>(ogre), Some(&Health(10)));
        assert_eq!(world.get::<Name>(ogre).unwrap().0, name);
    }

    fight(&mut world);
    assert_eq!(Arc::strong_count(&name), 3);
    world.forget_all();
    assert_eq!(released(&mut world), [2]);
    assert_eq!(Arc::strong_count(&name), 1);
    assert!(world.rewind(before).is_err());

    world.wait_reclaimed();
    drop(world);
    assert_eq!(*RELEASED.lock().unwrap(), [1]);
}

#[test]
fn a_schedule_replays_under_every_threading() {
    fn poison(mut rows: Query<&mut Health>) {
        for mut health in rows.iter_mut().filter(|health| health.0 < 100) {
            health.0 -= 1;
        }
    }

    fn bury(rows: Query<(Entity, &Health), Changed<Health>>, mut commands: Commands) {
        for (entity, _) in rows.iter().filter(|(_, health)| health.0 == 0) {
            commands.entity(entity).despawn();
        }
    }

    for threading in [Threading::Never, Threading::Measured, Threading::Always] {
        let mut world = World::new();
        world.spawn_batch((1..=2_000).map(Health));
        let mut schedule = Schedule::rewindable();
        schedule.set_threading(threading);
        schedule.add_systems((poison, bury).chain());
        let start = world.checkpoint();
        for _ in 0..2 {
            (0..20).for_each(|_| schedule.run(&mut world));
            assert_eq!(world.query::<&Health>().iter(&world).len(), 1_980);
            world.rewind(start).unwrap();
            assert_eq!(world.query::<&Health>().iter(&world).len(), 2_000);
        }
    }
}
