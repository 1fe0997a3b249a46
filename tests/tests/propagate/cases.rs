//! Large shapes, several systems, and runs that do not finish.

use std::cell::Cell;

use pagemark::all::*;
use pagemark_tests::{catch, heap};

use crate::threads::pool;

#[derive(Component, Clone)]
#[component(change = "indexed", history)]
#[require(Sum)]
struct Step(u32);

#[derive(Component, Clone, Default)]
#[component(change = "indexed", history)]
struct Sum(u32);

const POISON: u32 = u32::MAX;

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

impl Inherit for Sum {
    type Local = Step;
    type Along = ChildOf;

    fn inherit(parent: Option<&Sum>, local: &Step) -> Sum {
        assert_ne!(local.0, POISON);
        CALLS.set(CALLS.get() + 1);
        Sum(parent.map_or(0, |it| it.0) + local.0)
    }
}

/// Returns how many values a run worked out. It keeps the run on one thread, where they are counted.
fn run(world: &mut World) -> usize {
    pool(1).install(|| {
        world.run_system_cached(propagate::<Sum>).unwrap();
        CALLS.take()
    })
}

fn set(world: &mut World, entity: Entity, step: u32) {
    world.get_mut::<Step>(entity).unwrap().0 = step;
}

fn sum(world: &World, entity: Entity) -> u32 {
    world.get::<Sum>(entity).unwrap().0
}

fn chain<B: Bundle + Clone>(world: &mut World, mut last: Entity, len: usize, of: B) -> Vec<Entity> {
    let link = |_| {
        last = world.spawn((of.clone(), ChildOf(last))).id();
        last
    };
    (0..len).map(link).collect()
}

const MANY: usize = if cfg!(debug_assertions) {
    10_000
} else {
    1_000_000
};

#[test]
fn each_link_of_a_long_chain_is_worked_out_once() {
    let world = &mut World::new();
    let root = world.spawn(Step(0)).id();
    let links = chain(world, root, MANY, Step(1));
    assert_eq!(run(world), MANY + 1);
    assert_eq!(sum(world, links[MANY - 1]), MANY as u32);

    let far_apart = links[100..].iter().step_by(20);
    far_apart.rev().for_each(|&it| set(world, it, 2));
    assert_eq!(run(world), MANY - 100);
    assert_eq!(sum(world, links[MANY - 1]) as usize, MANY + MANY / 20 - 5);

    set(world, links[MANY - 1], 0);
    assert_eq!([run(world), run(world)], [1, 0]);
}

#[test]
fn many_children_under_a_long_bare_chain_inherit_from_above_it() {
    let world = &mut World::new();
    let root = world.spawn(Step(5)).id();
    let parent = chain(world, root, MANY, ())[MANY - 1];
    let child = |_| world.spawn((Step(1), ChildOf(parent))).id();
    let children = Vec::from_iter((0..MANY).map(child));
    assert_eq!(run(world), MANY + 1);

    children.iter().for_each(|&it| set(world, it, 2));
    assert_eq!(run(world), MANY);
    assert!(children.iter().all(|&it| sum(world, it) == 7));

    world.entity_mut(parent).remove::<ChildOf>();
    assert_eq!(run(world), MANY);
    assert!(children.iter().all(|&it| sum(world, it) == 2));
}

#[test]
fn trees_are_the_same_at_every_share_that_moves() {
    let world = &mut World::new();
    let tree = |_| {
        (
            Step(0),
            children![children![Step(1), (Step(2), children![Step(3)])]],
        )
    };
    let roots = Vec::from_iter((0..1_000).map(|it| world.spawn(tree(it)).id()));
    let mut total = world.query::<&Sum>();
    run(world);
    let mut steps = vec![0; roots.len()];
    for stride in [1_000, 100, 7, 3, 2, 1] {
        for at in (0..roots.len()).step_by(stride) {
            steps[at] += at as u32;
            set(world, roots[at], steps[at]);
        }
        assert_eq!(run(world), 4 * roots.len().div_ceil(stride));
        let expected: u32 = steps.iter().map(|root| 4 * root + 1 + 2 + 5).sum();
        assert_eq!(total.iter(world).map(|it| it.0).sum::<u32>(), expected);
    }
}

#[test]
fn systems_in_both_clocks_go_on_from_each_other() {
    let world = &mut World::new();
    let root = world.spawn(Step(1)).id();
    let leaf = chain(world, root, 2, Step(1))[1];
    let mut simulation = Schedule::rewindable();
    simulation.add_systems(propagate::<Sum>);
    let mut simulate = |world: &mut World| {
        CALLS.set(0);
        simulation.run(world);
        CALLS.get()
    };
    assert_eq!([simulate(world), run(world), simulate(world)], [3, 0, 0]);

    world.entity_mut(leaf).remove::<ChildOf>();
    let unfinished = world.checkpoint();
    assert_eq!([run(world), simulate(world)], [1, 0]);
    world.rewind(unfinished).unwrap();
    assert_eq!(sum(world, leaf), 3);
    assert_eq!([simulate(world), run(world)], [1, 0]);
    assert_eq!(sum(world, leaf), 1);

    set(world, root, 4);
    CALLS.set(0);
    world.run_system_once(propagate::<Sum>).unwrap();
    assert_eq!([CALLS.get(), run(world)], [2, 0]);
}

#[test]
fn a_run_that_panics_is_made_up_for() {
    let world = &mut World::new();
    let root = world.spawn(Step(1)).id();
    let links = chain(world, root, 4, Step(1));
    run(world);
    world.entity_mut(links[0]).remove::<ChildOf>();
    set(world, links[2], POISON);
    assert!(catch(|| run(world)).is_err());
    set(world, links[2], 10);
    assert_eq!((run(world), sum(world, links[3])), (4, 13));
}

#[test]
fn a_system_that_sleeps_holds_little_and_misses_nothing() {
    let world = &mut World::new();
    let root = world.spawn(Step(1)).id();
    let child = chain(world, root, 1, Step(1))[0];
    run(world);
    world.entity_mut(root).remove::<Step>();
    let mut churn = || {
        for _ in 0..20_000 {
            world.spawn(Step(0)).despawn();
        }
        heap::held()
    };
    let (early, late) = (churn(), churn());
    assert!(late - early < 100_000, "{early} bytes, and then {late}");
    assert_eq!((run(world), sum(world, child)), (1, 1));
}

#[test]
fn writers_before_and_after_it_are_seen_on_threads() {
    fn raise(mut steps: Query<&mut Step, Without<ChildOf>>) {
        steps.iter_mut().for_each(|mut it| it.0 += 1);
    }
    fn spoil(mut sums: Query<&mut Sum, With<ChildOf>>) {
        sums.iter_mut().for_each(|mut it| it.0 = 0);
    }
    let world = &mut World::new();
    let root = world.spawn(Step(0)).id();
    let child = chain(world, root, 1, Step(10))[0];
    let mut schedule = Schedule::default();
    schedule.set_threading(Threading::Always);
    let first = (raise, propagate::<Sum>).chain();
    schedule.add_systems(((first, spoil, propagate::<Sum>).chain(), || {}));
    for frame in 1..20 {
        schedule.run(world);
        assert_eq!((sum(world, child), run(world)), (10 + frame, 0));
    }
}

/// Makes the links, and has `work` done before the commands that list them.
fn before_listing(
    world: &mut World,
    links: impl IntoIterator<Item = (Entity, ChildOf)>,
    work: impl FnOnce(&mut World) + Send + 'static,
) {
    world.commands().queue(work);
    world.insert_batch(links);
}

#[test]
fn a_chain_whose_links_are_not_listed_yet_is_worked_out_once() {
    let world = &mut World::new();
    let links = Vec::from_iter(world.spawn_batch((0..MANY).map(|_| Step(1))));
    let pairs = links.windows(2).map(|it| (it[1], ChildOf(it[0])));
    before_listing(world, pairs, |world| assert_eq!(run(world), MANY));
    assert!((links.iter().map(|&it| sum(world, it))).eq(1..=MANY as u32));
    assert_eq!(run(world), 0);
}

#[test]
fn a_run_that_an_observer_of_a_link_queues_writes_the_target_too() {
    let world = &mut World::new();
    let root = world.spawn(Step(0)).id();
    let parent = chain(world, root, 20, Step(1))[19];
    run(world);
    world.add_observer(|_: On<Add<ChildOf>>, mut commands: Commands| {
        commands.run_system_cached(propagate::<Sum>);
    });
    set(world, parent, 101);
    let child = world.spawn((Step(1), ChildOf(parent))).id();
    assert_eq!([sum(world, parent), sum(world, child)], [120, 121]);
}

#[test]
fn every_run_ahead_of_a_listing_follows_the_link() {
    let world = &mut World::new();
    let [parent, child] = [1, 20].map(|step| world.spawn(Step(step)).id());
    before_listing(world, [(child, ChildOf(parent))], move |world| {
        for step in 2..5 {
            set(world, parent, step);
            assert_eq!((run(world), sum(world, child)), (2, 20 + step));
            assert_eq!(run(world), 0);
        }
    });
    assert_eq!((run(world), sum(world, child)), (0, 24));
}

#[test]
fn listed_and_unlisted_links_mix_in_any_way() {
    pagemark_tests::for_each_seed(200, |mut rng| {
        let world = &mut World::new();
        let mut all = vec![world.spawn(Step(1)).id()];
        for at in 1..60_usize {
            let mut new = world.spawn(ChildOf(all[rng.usize(at.saturating_sub(3)..at)]));
            if rng.u8(..4) != 0 {
                new.insert(Step(rng.u32(..100)));
            }
            all.push(new.id());
        }
        run(world);
        for _ in 0..rng.usize(..6) {
            if let Some(mut step) = world.get_mut::<Step>(all[rng.usize(..60)]) {
                step.0 += 1;
            }
        }
        // Some of these name the entity itself or close a cycle, and are removed after the run.
        let moves = Vec::from_iter((0..rng.usize(..12)).map(|_| {
            let at = rng.usize(..58);
            (
                all[at],
                ChildOf(all[rng.usize(at.saturating_sub(5)..at + 2)]),
            )
        }));
        let written = all[rng.usize(..10)];
        before_listing(world, moves, move |world| {
            assert!(run(world) <= 60);
            if let Some(mut step) = world.get_mut::<Step>(written) {
                step.0 += 1;
            }
            assert!(run(world) <= 60);
        });
        run(world);
        for &entity in all.iter().filter(|&&it| world.get::<Step>(it).is_some()) {
            let parent = |&it: &Entity| Some(world.get::<ChildOf>(it)?.0);
            let lineage = std::iter::successors(Some(entity), parent);
            let steps = lineage.filter_map(|it| Some(world.get::<Step>(it)?.0));
            assert_eq!(sum(world, entity), steps.sum::<u32>());
        }
    });
}
