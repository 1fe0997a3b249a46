//! Observers with rewinds, simulated time, snapshots and timelines.

use pagemark::snapshot::{Registry, Schema};
use pagemark::timeline::{self, Accessor, Timeline, TimelineErrorKind};
use pagemark_tests::{for_each_seed, panic_message};

use super::*;

#[test]
fn rewinds_undo_observers_and_bring_them_back() {
    for_each_seed(40, |mut rng| {
        let mut world = new_world();
        // Each entity with the lines of its own observers, and each global observer with its line.
        let mut own = vec![(world.spawn(Health(0)).id(), Vec::new())];
        let (mut global, mut saved) = (Vec::new(), Vec::new());
        world.add_observer(|_: On<Add<Health>>, mut log: ResMut<Log>| log.0.push(0));
        for line in 1..150 {
            let pick = rng.usize(..own.len());
            match rng.u8(..9) {
                0 => {
                    own.push((world.spawn(Health(line)).id(), Vec::new()));
                    assert_eq!(take_log(&mut world), [0]);
                }
                1 if pick != 0 => _ = world.despawn(own.remove(pick).0),
                2 | 3 => {
                    world.entity_mut(own[pick].0).observe(logs::<Poke>(line));
                    own[pick].1.push(line);
                }
                4 => global.push((world.add_observer(logs::<Poke>(line)).id(), line)),
                5 if pick < global.len() => _ = world.despawn(global.remove(pick).0),
                6 => saved.push((world.checkpoint(), own.clone(), global.clone())),
                7 if !saved.is_empty() => {
                    saved.truncate(rng.usize(1..=saved.len()));
                    let checkpoint;
                    (checkpoint, own, global) = saved.last().unwrap().clone();
                    world.rewind(checkpoint).unwrap();
                }
                _ => world.shrink_to_fit(),
            }
            for (entity, lines) in &own {
                let expected = global.iter().map(|it| it.1).chain(lines.iter().copied());
                assert_eq!(poke(&mut world, *entity), Vec::from_iter(expected));
            }
            let count = global.len() + own.iter().map(|it| 1 + it.1.len()).sum::<usize>();
            assert_eq!(world.entity_count() as usize, 1 + count);
        }
    });
}

fn ringing() -> Schedule {
    let mut schedule = Schedule::rewindable();
    schedule.add_systems(|mut commands: Commands| commands.trigger(Bell));
    schedule
}

#[test]
fn an_observer_in_a_rewindable_schedule_reads_the_same_after_a_rewind() {
    #[derive(Message)]
    struct Coin(u32);

    let (mut world, mut schedule) = (new_world(), ringing());
    world.add_observer(
        |_: On<Bell>,
         hurt: Query<&Health, Changed<Health>>,
         mut coins: MessageReader<Coin>,
         mut log: ResMut<Log>| {
            log.0.extend(
                hurt.iter()
                    .map(|it| it.0)
                    .chain(coins.read().map(|it| it.0)),
            );
        },
    );
    let [rat, _] = [1, 2].map(|health| world.spawn(Health(health)).id());
    for (health, expected) in [(3, &[3, 2, 9][..]), (4, &[4, 9])] {
        world.get_mut::<Health>(rat).unwrap().0 = health;
        world.write_message(Coin(9));
        let before = world.checkpoint();
        for _ in 0..3 {
            world.rewind(before).unwrap();
            schedule.run(&mut world);
            schedule.run(&mut world);
            assert_eq!(take_log(&mut world), expected);
        }
    }
}

#[test]
fn a_rewindable_schedule_refuses_an_observer_that_writes_without_history() {
    #[derive(Resource, Default)]
    struct Sounds(u32);

    let (mut world, mut schedule) = (new_world(), ringing());
    world.init_resource::<Sounds>();
    world.add_observer(|_: On<Bell>, mut sounds: ResMut<Sounds>| sounds.0 += 1);
    assert!(panic_message(|| schedule.run(&mut world)).contains("allow_without_history"));
    world.trigger(Bell);
    schedule.allow_without_history::<Sounds>().run(&mut world);
    assert_eq!(world.resource::<Sounds>().0, 2);
}

#[test]
fn a_snapshot_leaves_observers_out_and_their_indexes_free() {
    struct Game;

    impl Schema for Game {
        fn register(types: &mut impl Registry) {
            types.component::<Health>("health");
            types.skip::<Log>();
        }
    }

    let mut world = new_world();
    world.add_observer(logs::<Poke>(1));
    let hero = world.spawn(Health(1)).observe(logs::<Poke>(2)).id();
    let text = serde_json::to_string(&world.snapshot::<Game>().unwrap()).unwrap();
    let mut loaded = Game::load(&mut serde_json::Deserializer::from_str(&text)).unwrap();
    loaded.init_resource::<Log>();
    assert_eq!(
        (poke(&mut loaded, hero), loaded.entity_count()),
        (vec![], 1)
    );
    loaded.add_observer(logs::<Poke>(1));
    loaded.entity_mut(hero).observe(logs::<Poke>(2));
    assert_eq!(poke(&mut loaded, hero), [1, 2]);
    assert_eq!(loaded.spawn(Health(2)).id(), world.spawn(Health(2)).id());
}

#[test]
fn a_timeline_event_fails_only_if_it_would_set_off_an_observer() {
    struct Heal(Entity);

    impl timeline::Event for Heal {
        fn run(&self, at: &mut impl Accessor) {
            at.insert(self.0, Health(1));
        }
    }

    let mut world = new_world();
    let removed = world.add_observer(logs::<Insert<Health>>(1)).id();
    world.despawn(removed);
    let plain = world.spawn_empty().id();
    let watched = world.spawn_empty().observe(logs::<Add<Health>>(2)).id();
    let mut timeline = Timeline::new(world);
    timeline.insert(1, 0, Heal(plain)).unwrap();
    timeline.insert(2, 0, Heal(watched)).unwrap();
    let error = timeline.run_until(9).unwrap_err();
    assert!(matches!(error.kind, TimelineErrorKind::SetsOffHook { .. }));
    assert_eq!(error.time, 2);
}

#[test]
fn an_observer_that_hears_of_its_own_despawn_ends_with_it() {
    #[derive(Resource, Default)]
    struct Losses(u32);

    let mut world = World::new();
    world.init_resource::<Losses>();
    let count = |_: On<Remove<Name>>, mut losses: ResMut<Losses>| losses.0 += 1;
    let observer = world.add_observer(count).insert(Name::new("count")).id();
    let losses_after_another = |world: &mut World| {
        world.spawn(Name::new("other")).despawn();
        world.resource::<Losses>().0
    };
    let checkpoint = world.checkpoint();
    world.despawn(observer);
    assert_eq!(losses_after_another(&mut world), 1);
    world.rewind(checkpoint).unwrap();
    assert_eq!(losses_after_another(&mut world), 2);
}
