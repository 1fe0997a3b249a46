//! Rewinds on the small inputs that rollback is known to get wrong.

use pagemark::__private::skip_ticks;
use pagemark::prelude::*;
use pagemark_tests::{catch, ledger, panic_message};

use crate::subjects::*;
use crate::support::*;

/// Requires that `detour`, which starts at a checkpoint, has no effect on ids or on order.
#[track_caller]
fn assert_peers_agree(detour: impl Fn(&mut World, Checkpoint, Entity)) {
    let [strayed, direct] = [true, false].map(|strays| {
        let mut world = World::new();
        let all = populate::<Small>(&mut world, 4);
        world.despawn(all[1]);
        world
            .entity_mut(all[3])
            .insert((Owner::new(0), Latest::new(0)));
        if strays {
            let checkpoint = world.checkpoint();
            detour(&mut world, checkpoint, all[3]);
        }
        world.spawn(Paged::new(0));
        world.spawn(Split::new(0));
        world.spawn((Small::new(0), Owner::new(0)));
        world.spawn((Small::new(0), Latest::new(0)));
        Vec::from_iter(world.query::<Entity>().iter(&world))
    });
    assert_eq!(strayed, direct);
}

#[test]
fn peers_agree_after_one_undoes_a_spawn_and_the_first_use_of_a_table() {
    assert_peers_agree(|world, checkpoint, entity| {
        world.despawn(entity);
        populate::<Split>(world, 5);
        populate::<Paged>(world, 1);
        world.rewind(checkpoint).unwrap();
    });
}

#[test]
fn a_take_that_panics_changes_nothing_not_even_the_order_of_tables() {
    assert_peers_agree(|world, _, entity| {
        let message = panic_message(|| world.entity_mut(entity).take::<Latest>());
        assert_mentions(&message, "Latest");
        assert_mentions(&message, "use `remove`");
        assert_eq!(read::<Latest>(world, entity), Some(vec![0]));
    });
    assert_peers_agree(|world, _, entity| {
        ledger::set_fuse(Some(0));
        assert!(catch(|| world.entity_mut(entity).take::<Owner>()).is_err());
    });
}

#[test]
fn a_despawned_entity_is_back_under_its_id_with_all_its_components() {
    let mut world = World::new();
    let sword = world
        .spawn((Small::new(1), Untracked::new(1), LatestReclaimed::new(1)))
        .id();
    let checkpoint = world.checkpoint();
    set::<Small>(&mut world, sword, 2);
    set::<Untracked>(&mut world, sword, 2);
    world.despawn(sword);
    let usurper = world.spawn(Small::new(3)).id();

    world.rewind(checkpoint).unwrap();
    assert!(world.get_entity(usurper).is_err());
    assert_eq!(read::<Small>(&world, sword), Some(vec![1]));
    assert_eq!(read::<Untracked>(&world, sword), Some(vec![2]));
    assert_eq!(read::<LatestReclaimed>(&world, sword), Some(vec![1]));
}

#[test]
fn a_component_without_history_comes_back_as_it_was_removed() {
    let mut world = World::new();
    let entity = world.spawn(Latest::new(0)).id();
    let checkpoint = world.checkpoint();
    set::<Latest>(&mut world, entity, 1);
    world
        .entity_mut(entity)
        .remove::<Latest>()
        .insert(Latest::new(2));
    world.rewind(checkpoint).unwrap();
    assert_eq!(read::<Latest>(&world, entity), Some(vec![1]));
}

#[test]
fn a_reader_sees_only_the_rows_that_were_altered() {
    for rows in TABLE_SIZES {
        let mut world = World::new();
        let all = populate::<Paged>(&mut world, rows as u32);
        let checkpoint = world.checkpoint();
        let [written, despawned, moved] = [all[1], all[3], all[5]];
        set::<Paged>(&mut world, written, 0);
        world.despawn(despawned);
        world.entity_mut(moved).insert(Small::new(0));
        world.spawn(Paged::new(0));

        for (added, changed) in [
            (vec![despawned], vec![written, despawned]),
            (vec![], vec![]),
        ] {
            world.clear_trackers();
            world.rewind(checkpoint).unwrap();
            assert_eq!(matching::<Added<Paged>>(&world), added);
            assert_eq!(matching::<Changed<Paged>>(&world), changed);
        }
    }
}

#[test]
fn a_system_sets_nothing_up_twice_and_sees_a_reused_id_as_new() {
    let follow = |mut removed: RemovedComponents<Small>, added: Query<Entity, Added<Small>>| {
        (Vec::from_iter(removed.read()), Vec::from_iter(&added))
    };
    let mut world = World::new();
    let follower = world.register_system(follow);
    let all = populate::<Small>(&mut world, 2);
    let checkpoint = world.checkpoint();
    let undone = world.spawn(Small::new(0)).id();
    set::<Small>(&mut world, all[0], 7);
    assert_eq!(
        world.run_system(follower).unwrap().1,
        [all[0], all[1], undone]
    );

    world.rewind(checkpoint).unwrap();
    assert_eq!(world.spawn(Small::new(1)).id(), undone);
    assert_eq!(
        world.run_system(follower).unwrap(),
        (vec![undone], vec![undone])
    );
}

#[test]
fn a_resource_untouched_since_before_the_oldest_checkpoint_stays() {
    let mut world = World::new();
    world.checkpoint();
    world.insert_resource(Score::new(1));
    world.checkpoint();
    world.resource_mut::<Score>().a = 2;
    let oldest = world.checkpoint();
    world.forget_before(oldest).unwrap();
    skip_ticks(&mut world, 1 << 40);
    world.clear_trackers();

    assert_eq!(
        world.past(oldest).unwrap().resource::<Score>().unwrap().a,
        2
    );
    world.rewind(oldest).unwrap();
    let score = world.resource_ref::<Score>();
    assert_eq!((score.a, score.is_changed()), (2, false));
}

#[test]
fn a_query_outlives_a_table_whose_place_another_takes() {
    let mut world = World::new();
    let checkpoint = world.checkpoint();
    let mut query = world.query::<&Small>();
    world.spawn(Small::new(1));
    assert_eq!(query.iter(&world).count(), 1);
    world.rewind(checkpoint).unwrap();
    world.spawn(Large::new(2));
    world.spawn((Paged::new(3), Small::new(3)));
    assert_eq!(Vec::from_iter(query.iter(&world).map(Small::read)), [[3]]);
}

#[test]
fn a_forgotten_mut_costs_no_old_value() {
    let mut world = World::new();
    let all = populate::<Small>(&mut world, 3_000);
    let checkpoint = world.checkpoint();
    let mut query = world.query::<&mut Small>();
    for _ in 0..3 {
        let mut values: Vec<_> = query.iter_mut(&mut world).collect();
        values.iter_mut().step_by(2).for_each(|small| small.a += 1);
        std::mem::forget(values.drain(..));
    }
    world.rewind(checkpoint).unwrap();
    assert!(
        all.iter()
            .map(|&entity| world.get::<Small>(entity).unwrap().a)
            .eq(0..3_000)
    );
}

#[test]
fn a_field_and_then_the_whole_value_are_undone_though_different_threads_kept_them() {
    let mut world = World::new();
    let all = populate::<Split>(&mut world, 2);
    let checkpoint = world.checkpoint();
    *world.get_mut::<Split>(all[1]).unwrap().fields().a() = 7;
    let mut query = world.query::<&mut Split>();
    (query.par_iter_mut(&mut world).batch_size(1)).for_each(|mut split| split.b = 8);
    world.rewind(checkpoint).unwrap();
    assert_eq!(read::<Split>(&world, all[1]), Some(vec![1; 3]));
}

/// A small value is copied to the next slot at every write, also when that slot begins a page.
#[test]
fn a_mut_can_be_written_twice_at_the_end_of_a_page() {
    let mut world = World::new();
    let all = populate::<Small>(&mut world, 4_100);
    let checkpoint = world.checkpoint();
    for &entity in &all {
        let mut small = world.get_mut::<Small>(entity).unwrap();
        small.a += 1;
        small.a += 1;
    }
    world.rewind(checkpoint).unwrap();
    let number = |&entity| world.get::<Small>(entity).unwrap().a;
    assert!(all.iter().map(number).eq(0..4_100));
}
