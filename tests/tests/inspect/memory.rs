//! The bytes that a report gives, against what the allocator holds, and the inspector's own.

use pagemark::{inspect::Inspector, prelude::*};
use pagemark_tests::heap;

use crate::support::*;

fn growth(work: impl FnOnce()) -> isize {
    let before = heap::held();
    work();
    heap::held() - before
}

#[test]
fn values_and_tracking_are_told_apart() {
    let mut world = World::new();
    let all = |_| (Untracked(0), Plain(0), Paged(0));
    let entities: Vec<_> = world.spawn_batch((0..10_000).map(all)).collect();
    let bytes = |world: &mut World, name: &str| {
        let report = watch(world, 0, |_| {});
        let it = report
            .components()
            .iter()
            .find(|it| it.name().ends_with(name))
            .unwrap();
        [
            it.value_bytes(),
            it.tracking_bytes(),
            it.history_bytes(),
            it.index_bytes(),
        ]
    };
    assert_eq!(bytes(&mut world, "Untracked"), [40_000, 0, 0, 0]);
    assert_eq!(bytes(&mut world, "Plain"), [40_000, 80_000, 0, 0]);
    let [_, with_pages, ..] = bytes(&mut world, "Paged");
    assert!((80_320..81_000).contains(&with_pages), "{with_pages}");

    let journal = growth(|| {
        for &entity in entities.iter().step_by(100) {
            world.get_mut::<Paged>(entity).unwrap().bump();
        }
    });
    assert!(journal > 0);
    assert_eq!(bytes(&mut world, "Paged")[1], with_pages + journal as usize);
}

#[test]
fn history_is_charged_to_the_type_that_it_keeps() {
    let mut world = World::new();
    let entities: Vec<_> = world
        .spawn_batch((0..10_000).map(|_| (Remembered(0), Plain(0))))
        .collect();
    let bytes = |world: &mut World| {
        let report = watch(world, 0, |_| {});
        [
            report.component::<Remembered>(),
            report.component::<Plain>(),
        ]
        .map(|it| it.unwrap().history_bytes())
    };
    let headers = 16 * 10_000;
    assert_eq!(bytes(&mut world), [headers, 0]);

    world.checkpoint();
    for &entity in &entities {
        world.get_mut::<Remembered>(entity).unwrap().bump();
    }
    let [old_values, none] = bytes(&mut world);
    assert!((200_000..=world.history_bytes()).contains(&(old_values - headers)) && none == 0);

    world.despawn_batch(entities.into_iter().skip(5_000));
    assert!(bytes(&mut world)[1] >= 5_000 * 12);
}

#[test]
fn indexes_are_within_a_fifth_of_what_they_allocate() {
    #[derive(Component)]
    struct Unit {
        #[index]
        team: u8,
        #[index(ordered)]
        score: u32,
        #[index(spatial, cell = 8.0)]
        at: [f32; 2],
    }

    let (mut world, mut random) = (World::new(), fastrand::Rng::with_seed(1));
    world.spawn_batch((0..20_000).map(|number| {
        let (team, score) = (random.u8(..4), random.u32(..));
        let at = [(); 2].map(|()| random.f32() * 500.0);
        (Unit { team, score, at }, Plain(number))
    }));
    let declared = growth(|| _ = world.index::<Unit>());
    let by_value = growth(|| _ = world.index_filtered::<Plain, (), ByValue>());
    let report = watch(&mut world, 0, |_| {});
    for (it, allocated) in [
        (report.component::<Unit>(), declared),
        (report.component::<Plain>(), by_value),
    ] {
        let ratio = it.unwrap().index_bytes() as f64 / allocated as f64;
        assert!((0.8..1.2).contains(&ratio), "{ratio}");
    }
}

#[test]
fn a_long_run_holds_no_more_than_a_short_one() {
    let (mut world, entities) = crowd::<Paged>(2_000);
    let mut inspector = Inspector::new(&mut world);
    let mut run = |frames: usize| {
        for frame in 0..frames {
            let mut entity = world.entity_mut(entities[frame % 7 * 100]);
            entity.insert((Paged(1), Plain(1))).remove::<Plain>();
            // Readers that are made anew must not pile up either.
            drop(world.query_filtered::<(), Changed<Paged>>());
            Schedule::default()
                .add_systems(read::<Paged>)
                .run(&mut world);
            inspector.sample(&world);
        }
    };
    run(128);
    assert_eq!(growth(|| run(2_048 - 128)), 0);
}
