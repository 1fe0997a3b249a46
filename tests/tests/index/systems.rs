//! Indexes as system parameters.

use std::sync::{Arc, Mutex};

use pagemark::{Threading, all::SystemState, prelude::*};
use pagemark_tests::panic_message;

use crate::upkeep::{Id, go_to_last_stamp};

#[derive(Component)]
struct Unit {
    #[index]
    team: u8,
    hp: u32,
}

fn world_with_unit() -> (World, Entity) {
    let mut world = World::new();
    let unit = world.spawn(Unit { team: 0, hp: 0 }).id();
    (world, unit)
}

#[test]
fn a_system_sees_the_world_as_its_run_began() {
    fn promote(index: Index<Unit>, mut units: Query<&mut Unit>) -> u8 {
        units.single_mut().unwrap().team += 1;
        *index.by_team().iter().next().unwrap().0
    }

    let (mut world, unit) = world_with_unit();
    go_to_last_stamp(&mut world, 4);
    for team in 0..5 {
        assert_eq!(world.run_system_cached(promote).unwrap(), team);
    }
    assert_eq!(world.index::<Unit>().by_team().single(&5), Ok(unit));
}

#[test]
fn an_index_in_a_set_also_catches_up_before_the_body() {
    fn promote(mut set: ParamSet<(Query<&mut Unit>, Index<Unit>)>) -> u8 {
        set.p0().single_mut().unwrap().team += 1;
        *set.p1().by_team().iter().next().unwrap().0
    }

    let (mut world, _) = world_with_unit();
    for team in 0..3 {
        assert_eq!(world.run_system_cached(promote).unwrap(), team);
    }
}

#[test]
fn the_world_in_a_set_sees_each_write_of_the_run() {
    fn promote(mut set: ParamSet<(Query<&mut Unit>, &World)>) {
        for _ in 0..3 {
            let mut units = set.p0();
            let team = &mut units.single_mut().unwrap().into_inner().team;
            *team += 1;
            let team = *team;
            assert_eq!(set.p1().index::<Unit>().by_team().get(&team).len(), 1);
        }
        set.p0().single_mut().unwrap().team += 1;
    }

    let (mut world, unit) = world_with_unit();
    world.run_system_cached(promote).unwrap();
    assert_eq!(world.index::<Unit>().by_team().single(&4), Ok(unit));
}

#[test]
fn the_world_refuses_to_change_an_index_that_the_system_holds() {
    fn write(In(team): In<u8>, held: Index<Unit>, mut set: ParamSet<(Query<&mut Unit>, &World)>) {
        let lent = held.by_team().get(&0);
        for mut unit in &mut set.p0() {
            unit.hp += 1;
            unit.team = team;
        }
        let other = set.p1().index_filtered::<Unit, Without<Id>, Declared>();
        assert_eq!(other.by_team().get(&team).len(), 1);
        assert!(set.p1().index::<Unit>().by_team().get(&0).eq(lent));
    }

    let (mut world, unit) = world_with_unit();
    world.run_system_cached_with(write, 0).unwrap();
    let message = panic_message(|| world.run_system_cached_with(write, 1));
    assert!(
        message.contains("which the running system holds"),
        "{message}"
    );
    assert_eq!(world.index::<Unit>().by_team().single(&1), Ok(unit));
}

#[test]
fn an_index_cannot_stand_beside_the_whole_world_for_writing() {
    fn both(_: Index<Unit>, _: &mut World) {}

    let message = panic_message(|| Schedule::default().add_systems(both).run(&mut World::new()));
    assert!(message.contains("conflicting parameters"), "{message}");
}

#[test]
fn an_index_joins_a_query_and_sits_in_a_derived_parameter() {
    #[derive(SystemParam)]
    struct Teams<'w, 's> {
        index: Index<'w, Unit>,
        set: ParamSet<'w, 's, (Index<'w, Id>, Query<'w, 's, &'static mut Unit>)>,
    }

    fn heal(mut teams: Teams) -> usize {
        let mut units = teams.set.p1();
        let mut team = units
            .iter_many_mut(teams.index.by_team().get(&0))
            .unwrapped();
        while let Some(mut unit) = team.fetch_next() {
            unit.hp += 1;
        }
        teams.set.p0().iter().len()
    }

    let (mut world, friend) = world_with_unit();
    let foe = world.spawn((Unit { team: 1, hp: 0 }, Id(7))).id();
    assert_eq!(world.run_system_cached(heal).unwrap(), 1);
    assert_eq!(
        [friend, foe].map(|e| world.get::<Unit>(e).unwrap().hp),
        [1, 0]
    );
}

#[test]
fn threads_give_the_answers_of_the_serial_order() {
    fn promote(index: Index<Id>, mut ids: Query<&mut Id>) {
        for entity in index.iter().flat_map(|(_, entities)| entities) {
            ids.get_mut(entity).unwrap().0 += 1;
        }
    }

    let seen = Arc::new(Mutex::new(Vec::new()));
    let reader = || {
        let seen = Arc::clone(&seen);
        move |index: Index<Id>| {
            let keys = index.iter().map(|(id, entities)| (id.0, entities.len()));
            seen.lock().unwrap().extend(keys);
        }
    };
    let is_filled = |index: Index<Id>| index.iter().len() == 1;
    let mut schedule = Schedule::default();
    schedule.set_threading(Threading::Always);
    schedule.add_systems((promote, reader(), reader(), reader()));
    schedule.add_systems((promote.run_if(is_filled), reader(), reader()));

    let mut world = World::new();
    world.spawn_batch((0..2_000).map(|_| Id(0)));
    for frame in 0..20 {
        for mut id in world.query::<&mut Id>().iter_mut(&mut world) {
            id.0 = frame * 10;
        }
        schedule.run(&mut world);
        let expected = [1, 1, 1, 2, 2].map(|writes| (frame * 10 + writes, 2_000));
        assert_eq!(std::mem::take(&mut *seen.lock().unwrap()), expected);
    }
}

#[test]
fn the_second_half_of_a_pipe_does_not_hold_an_index_during_the_first() {
    fn edit(world: &mut World, state: &mut SystemState<Index<Unit>>) {
        let [gone, moved] = [1, 2].map(|team| world.spawn(Unit { team, hp: 0 }).id());
        assert_eq!(state.get_mut(world).unwrap().by_team().single(&1), Ok(gone));
        world.despawn(gone);
        assert!(world.index::<Unit>().by_team().single(&1).is_err());
        world.get_mut::<Unit>(moved).unwrap().team = 3;
        assert_eq!(world.index::<Unit>().by_team().single(&3), Ok(moved));
    }
    fn teams(_: In<()>, index: Index<Unit>) -> Vec<u8> {
        Vec::from_iter(index.by_team().iter().map(|(&team, _)| team))
    }

    let found = World::new().run_system_once(edit.pipe(teams));
    assert_eq!(found.unwrap(), [3]);
}
