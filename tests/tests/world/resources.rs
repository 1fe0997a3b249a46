//! Resources, where the oracle cannot judge: missing ones, long sleeps and unruly scopes.

use crate::support::assert_mentions;
use pagemark::__private::skip_ticks;
use pagemark::prelude::*;
use pagemark_tests::panic_message;

#[derive(Resource, Default)]
struct Score(u32);

fn settled() -> World {
    let mut world = World::new();
    world.init_resource::<Score>();
    world.clear_trackers();
    world
}

fn flags(world: &mut World) -> (bool, bool) {
    let score = world.resource_mut::<Score>();
    (score.is_added(), score.is_changed())
}

#[test]
fn a_missing_resource_panics_with_its_name() {
    let mut world = World::new();
    assert_mentions(&panic_message(|| world.resource::<Score>().0), "Score");
    assert_mentions(&panic_message(|| world.resource_mut::<Score>().0), "Score");
    assert_mentions(
        &panic_message(|| world.resource_scope(|_, _: Mut<Score>| ())),
        "Score",
    );
}

#[test]
fn billions_of_ticks_neither_invent_nor_hide_a_write() {
    let mut world = settled();
    skip_ticks(&mut world, 1 << 32);
    assert_eq!(flags(&mut world), (false, false));
    world.resource_mut::<Score>().0 = 1;
    skip_ticks(&mut world, 1 << 32);
    assert_eq!(flags(&mut world), (false, true));
}

#[test]
fn a_scope_that_only_reads_changes_nothing() {
    let mut world = settled();
    assert_eq!(world.resource_scope(|_, score: Mut<Score>| score.0), 0);
    assert_eq!(flags(&mut world), (false, false));
}

#[test]
fn billions_of_ticks_may_pass_inside_a_scope() {
    let mut world = settled();
    for writes in [false, true] {
        world.resource_scope(|world, mut score: Mut<Score>| {
            skip_ticks(world, 1 << 32);
            if writes {
                score.0 = 1;
            }
        });
        assert_eq!(flags(&mut world), (false, writes));
    }
}

#[test]
fn a_scope_that_panics_gives_the_resource_back() {
    let mut world = settled();
    let message = panic_message(|| {
        world.resource_scope(|_, mut score: Mut<Score>| {
            score.0 = 5;
            panic!("mid-scope");
        })
    });
    assert_eq!(message, "mid-scope");
    assert_eq!(world.resource::<Score>().0, 5);
    assert_eq!(flags(&mut world), (false, true));
}

#[test]
fn a_scope_may_replace_the_world() {
    let mut world = settled();
    world.resource_scope(|world, mut score: Mut<Score>| {
        *world = World::new();
        score.0 = 5;
    });
    assert_eq!(world.resource::<Score>().0, 5);
    assert_eq!(flags(&mut world), (true, true));
}

#[test]
fn worlds_that_are_swapped_inside_scopes_refuse_to_rewind() {
    #[derive(Resource, Clone)]
    #[resource(history)]
    struct Level(u32);

    let (mut first, mut second) = (World::new(), World::new());
    first.insert_resource(Level(1));
    second.insert_resource(Level(100));
    let before = first.checkpoint();
    first.resource_scope(|outer, _: Mut<Level>| {
        second.resource_scope(|inner, mut level: Mut<Level>| {
            level.0 += 1;
            std::mem::swap(outer, inner);
        });
    });
    assert_eq!(second.rewind(before), Err(HistoryError::Busy));
    assert_eq!(
        [&first, &second].map(|it| it.resource::<Level>().0),
        [1, 101]
    );
}
