//! The advice where the answer is plain, whatever the model's prices are.

use fastrand::Rng;
use pagemark::{
    inspect::{Inspector, Report, Setting},
    prelude::*,
};

use crate::support::*;

const ROWS: usize = 200_000;

/// A run in which `write` does each frame's writes, and one system reads them.
fn inspect<T: Number + Tracked>(mut write: impl FnMut(&mut World, &[Entity], &mut Rng)) -> Report {
    let ((mut world, entities), mut random) = (crowd::<T>(ROWS), Rng::with_seed(5));
    watch(&mut world, 3, |world| {
        write(world, &entities, &mut random);
        world.run_system_cached(read::<T>).unwrap();
    })
}

fn a_few_points<T: Number>(world: &mut World, entities: &[Entity], random: &mut Rng) {
    for _ in 0..100 {
        world
            .get_mut::<T>(entities[random.usize(..ROWS)])
            .unwrap()
            .bump();
    }
}

fn in_a_loop<T: Number>(world: &mut World, one_in: usize, random: &mut Rng) {
    let mut all = world.query::<&mut T>();
    let chosen = all.iter_mut(world).filter(|_| random.usize(..one_in) == 0);
    chosen.for_each(|mut value| value.bump());
}

#[test]
fn a_few_writes_among_many_rows_deserve_summaries() {
    let report = inspect::<Plain>(a_few_points::<Plain>);
    let advice = report.component::<Plain>().unwrap().advice().unwrap();
    assert!(advice.setting().page().is_some());
    // A default column does not show how it was written.
    let (least, most) = advice.seconds_saved().into_inner();
    assert!(0.0 < least && least < most, "{advice:?}");
    assert!(advice.to_string().contains("inspect it again"));
}

#[test]
fn rows_that_mostly_change_do_not() {
    let report = inspect::<Paged>(|world, entities, random| {
        (0..ROWS / 200).for_each(|_| a_few_points::<Paged>(world, entities, random));
    });
    assert_eq!(advised::<Paged>(&report), Setting::Default);
    let report = inspect::<Plain>(|world, _, random| in_a_loop::<Plain>(world, 1, random));
    let advice = report.component::<Plain>().unwrap().advice().unwrap();
    assert_eq!(
        (advice.setting(), advice.seconds_saved()),
        (Setting::Default, 0.0..=0.0)
    );
}

#[test]
fn scattered_writes_need_small_pages_only_if_a_loop_makes_them() {
    let report = inspect::<Coarse>(a_few_points::<Coarse>);
    assert_eq!(advised::<Coarse>(&report).page(), Some(4096));

    let report =
        inspect::<Coarse>(|world, _, random| in_a_loop::<Coarse>(world, ROWS / 100, random));
    let advice = report.component::<Coarse>().unwrap().advice().unwrap();
    assert!(advice.setting().page().unwrap() <= 256, "{advice:?}");
    let (least, most) = advice.seconds_saved().into_inner();
    assert!(0.0 < least && least == most, "{advice:?}");
}

/// The share of the writes that the model takes for a loop's.
fn share_of_loops(mut write: impl FnMut(&mut World, &[Entity], &mut Rng)) -> f64 {
    let ((mut world, entities), mut random) = (crowd::<Paged>(ROWS), Rng::with_seed(5));
    let mut inspector = Inspector::new(&mut world);
    write(&mut world, &entities, &mut random);
    inspector.sample(&world);
    let (_, work) = &pagemark::__private::modelled_work::<Paged>(&inspector, &world)[0];
    let visits = work.iter().find(|(kind, _)| *kind == "VisitRow").unwrap().1;
    visits / ROWS as f64
}

#[test]
fn runs_of_any_length_are_told_from_a_loop() {
    for len in [1, 8, 100, 3_000] {
        let share = share_of_loops(|world, entities, _| {
            for &entity in entities
                .chunks(ROWS / 16)
                .flat_map(|rows| &rows[70..][..len])
            {
                world.get_mut::<Paged>(entity).unwrap().bump();
            }
        });
        assert!(share < 0.1, "runs of {len}: {share}");
    }
}

#[test]
fn a_few_fetches_do_not_hide_a_loop() {
    let share = share_of_loops(|world, entities, random| {
        world.get_mut::<Paged>(entities[ROWS / 2]).unwrap().bump();
        world.get_mut::<Paged>(entities[0]).unwrap().bump();
        a_few_points::<Paged>(world, entities, random);
        in_a_loop::<Paged>(world, 1, random);
    });
    assert!(share > 0.9, "{share}");
}

#[test]
fn a_column_that_is_borrowed_but_never_written_is_still_scanned() {
    let report = inspect::<Plain>(|world, _, random| in_a_loop::<Plain>(world, usize::MAX, random));
    assert_eq!(
        report.component::<Plain>().unwrap().written_share(),
        Some(0.0)
    );
    assert!(advised::<Plain>(&report).page().is_some());
}

#[test]
fn a_component_at_rest_keeps_its_setting() {
    assert_eq!(
        advised::<Plain>(&inspect::<Plain>(|_, _, _| {})),
        Setting::Default
    );
    assert_eq!(
        advised::<Coarse>(&inspect::<Coarse>(|_, _, _| {})).page(),
        Some(4096)
    );
}

#[test]
fn a_reader_costs_only_the_frames_in_which_it_runs() {
    let gain = |one_in: usize| {
        let ((mut world, entities), mut frame) = (crowd::<Plain>(ROWS), 0_usize);
        let report = watch(&mut world, 8, |world| {
            world.get_mut::<Plain>(entities[frame]).unwrap().bump();
            if frame.is_multiple_of(one_in) {
                world.run_system_cached(read::<Plain>).unwrap();
            }
            frame += 1;
        });
        *report
            .component::<Plain>()
            .unwrap()
            .advice()
            .unwrap()
            .seconds_saved()
            .end()
    };
    let ratio = gain(1) / gain(4);
    assert!((3.5..4.5).contains(&ratio), "{ratio}");
}

#[test]
fn a_reader_of_additions_gains_only_if_there_are_any() {
    let advice = |spawns: bool| {
        let (mut world, entities) = crowd::<Plain>(ROWS);
        advised::<Plain>(&watch(&mut world, 3, |world| {
            world.get_mut::<Plain>(entities[0]).unwrap().bump();
            world.spawn_batch(spawns.then(Plain::default));
            world
                .run_system_cached(|_: Query<(), Added<Plain>>| {})
                .unwrap();
        }))
    };
    assert_eq!(advice(false), Setting::Default);
    assert!(advice(true).page().is_some());
}

#[test]
fn a_type_with_an_index_stays_indexed_though_nothing_uses_it() {
    #[derive(Component, Clone, Default)]
    #[component(history)]
    struct Keyed(#[index] u32);

    impl Number for Keyed {
        fn bump(&mut self) {
            self.0 += 1;
        }
    }

    let (mut world, _) = crowd::<Keyed>(ROWS);
    let report = watch(&mut world, 2, |world| {
        in_a_loop::<Keyed>(world, 1, &mut Rng::with_seed(1))
    });
    assert!(advised::<Keyed>(&report).page().is_some());
}

#[test]
fn a_type_that_the_user_cannot_edit_keeps_its_setting() {
    use pagemark::all::{ChildOf, Children, Name};

    let mut world = World::new();
    let report = watch(&mut world, 3, |world| {
        let parent = world.spawn(Name::new("parent")).id();
        world.spawn_batch((0..1_000).map(|_| ChildOf(parent)));
    });
    let components = [
        report.component::<Name>(),
        report.component::<ChildOf>(),
        report.component::<Children>(),
    ];
    for component in components.map(Option::unwrap) {
        let advice = component.advice().unwrap();
        assert_eq!(advice.setting(), component.setting());
        assert!(advice.to_string().contains("pagemark's own"), "{advice}");
    }
}
