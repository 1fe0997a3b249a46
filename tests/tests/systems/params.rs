//! The shapes that a system may have, and what it is told when something is missing.

use crate::support::*;
use pagemark::{RunSystemError, prelude::*};
use pagemark_tests::panic_message;
use std::{cell::Cell, marker::PhantomData};

#[test]
fn derived_parameters_nest_and_may_be_generic() {
    type Rows<'w, 's, T> = Query<'w, 's, &'static mut T>;

    #[derive(SystemParam)]
    struct Unit;
    #[derive(SystemParam)]
    struct Reader<'w, R: Resource, const BONUS: u64>(Res<'w, R>, PhantomData<R>, Unit);
    #[derive(SystemParam)]
    struct Outer<'w, 's, T>
    where
        T: Component,
    {
        reader: Reader<'w, Score, 1>,
        set: ParamSet<'w, 's, (Rows<'w, 's, T>, Rows<'static, 'static, T>)>,
        one: Single<'w, 's, &'static B>,
        runs: Local<'s, Cell<u64>>,
    }

    fn sum(mut outer: Outer<A>) -> u64 {
        outer.set.p0().single_mut().unwrap().0 += outer.reader.0.0;
        outer.runs.update(|runs| runs + 1_000);
        outer.set.p1().single().unwrap().0 + outer.one.0 + outer.runs.get()
    }
    let mut world = World::new();
    world.insert_resource(Score(10));
    world.spawn((A(1), B(100)));
    assert_eq!(
        [(); 2].map(|()| world.run_system_cached(sum).unwrap()),
        [1_111, 2_121]
    );

    let rich = |reader: Reader<Score, 0>| reader.0.0 > 5;
    schedule((|mut score: ResMut<Score>| score.0 = 0).run_if(rich)).run(&mut world);
    assert_eq!(world.resource::<Score>().0, 0);
}

#[test]
#[rustfmt::skip]
fn a_system_has_up_to_16_parameters_and_a_tuple_up_to_20_systems() {
    type L<'s> = Local<'s, u8>;
    let s = |_: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L, _: L,
             mut score: ResMut<Score>| score.0 += 1;
    let mut world = World::new();
    world.init_resource::<Score>();
    schedule((s, s, s, s, s, s, s, s, s, s, s, s, s, s, s, s, s, s, s, s)).run(&mut world);
    assert_eq!(world.resource::<Score>().0, 20);
}

#[test]
fn a_missing_resource_names_the_system_the_type_and_the_fix() {
    fn needy(_: ParamSet<(Query<&A>, Res<Score>)>) {}
    let mut world = World::new();
    let words = ["needy", "support::Score", "insert_resource", "`Option`"];
    let mut schedule = schedule(needy);
    assert_mentions(&panic_message(|| schedule.run(&mut world)), &words);
    assert_mentions(
        &world.run_system_cached(needy).unwrap_err().to_string(),
        &words,
    );
    world.init_resource::<Score>();
    schedule.run(&mut world);
}

#[test]
fn an_error_names_its_system_and_its_commands_still_apply() {
    fn parse(mut commands: Commands) -> Result {
        commands.spawn(A(0));
        "x".parse::<u8>()?;
        Ok(())
    }
    let mut world = World::new();
    let message = panic_message(|| schedule(parse).run(&mut world));
    assert_mentions(&message, &["parse`", "invalid digit"]);
    let outcome: Result<(), _> = world.run_system_cached(parse);
    assert!(matches!(outcome, Err(RunSystemError::Failed { .. })));
    assert_eq!(count::<A>(&world), 2);
}

#[test]
fn a_single_skips_its_system_unless_exactly_one_matches() {
    let optional = |one: Option<Single<&A>>| one.is_some();
    let mut schedule = schedule(|_: Single<&A>, mut score: ResMut<Score>| score.0 += 1);
    let mut world = World::new();
    world.init_resource::<Score>();
    for (matches, runs) in [(false, 0), (true, 1), (false, 1)] {
        schedule.run(&mut world);
        assert_eq!(world.run_system_cached(optional).unwrap(), matches);
        assert_eq!(world.resource::<Score>().0, runs);
        world.spawn(A(0));
    }
}

#[test]
fn res_mut_marks_only_writes() {
    let changed = |score: Res<Score>| score.is_changed();
    let edit = |In(edit): In<fn(ResMut<Score>)>, score: ResMut<Score>| edit(score);
    let mut world = World::new();
    world.init_resource::<Score>();
    world.run_system_cached(changed).unwrap();
    let mut marks = |with| {
        world.run_system_cached_with(edit, with).unwrap();
        world.run_system_cached(changed).unwrap()
    };
    assert!(!marks(|mut score| _ = score.set_if_neq(Score(0))));
    assert!(!marks(|mut score| score.bypass_change_detection().0 = 1));
    assert!(!marks(|mut score| assert_eq!(score.reborrow().0, 1)));
    assert!(marks(|mut score| score.reborrow().0 = 2));
    assert!(marks(|mut score| score.set_changed()));
    assert!(marks(|score| score.into_inner().0 = 3));
}

#[test]
fn a_stored_system_cannot_run_inside_itself_or_after_it_is_unregistered() {
    #[derive(Resource)]
    struct Own(SystemId<(), bool>);

    let mut world = World::new();
    let id = world.register_system(|world: &mut World| {
        let inner = world.run_system(world.resource::<Own>().0);
        matches!(inner, Err(RunSystemError::AlreadyRunning { .. }))
    });
    world.insert_resource(Own(id));
    assert!(world.run_system(id).unwrap());
    world.unregister_system(id).unwrap();
    assert!(matches!(
        world.run_system(id),
        Err(RunSystemError::NotRegistered)
    ));
    assert!(world.unregister_system(id).is_err());
}
