//! The links between twins.

use bevy_ecs::prelude::*;
use pagemark::all as pm;
use pagemark_bevy::{Simulation, Twin};

use crate::game::*;

#[test]
fn a_child_is_a_root_while_its_parent_has_no_twin() {
    let mut game = Game::new();
    let parent = game.sim().spawn(Place(10.0)).id();
    let child = game.spawn_child(parent, 1.0);
    game.update();
    let twin = game.twin(child);
    assert_eq!((game.parent(child), game.global_x(child)), (None, 1.0));

    game.show(parent);
    game.update();
    assert_eq!(
        (game.parent(child), game.global_x(child)),
        (game.try_twin(parent), 11.0)
    );

    game.hide(parent);
    game.update();
    assert_eq!((game.parent(child), game.global_x(child)), (None, 1.0));
    assert_eq!(game.twin(child), twin);
}

#[test]
fn a_child_that_moves_away_as_its_parent_is_despawned_keeps_its_twin() {
    let mut game = Game::new();
    let [old, new] = [10.0, 20.0].map(|place| game.spawn_seen(place));
    let child = game.spawn_child(old, 1.0);
    game.update();
    let twin = game.twin(child);

    game.sim().entity_mut(new).add_child(child);
    game.sim().despawn(old);
    game.update();
    assert_eq!((game.twin(child), game.global_x(child)), (twin, 21.0));
}

#[test]
fn siblings_keep_their_order_around_bevys_own_children() {
    let mut game = Game::new();
    let parent = game.spawn_seen(0.0);
    let [a, b, c] = [1.0, 2.0, 3.0].map(|place| game.spawn_child(parent, place));
    game.hide(b);
    game.update();
    let own = game.bevy().spawn_empty().id();
    game.edit_twin(parent).insert_child(1, own);

    game.sim()
        .get_mut::<pm::Children>(parent)
        .unwrap()
        .swap(0, 2);
    game.update();
    assert_eq!(game.children(parent), [game.twin(c), own, game.twin(a)]);

    game.show(b);
    game.update();
    assert_eq!(
        game.children(parent),
        [game.twin(c), own, game.twin(b), game.twin(a)]
    );
}

#[test]
fn bevys_own_children_go_with_a_twin_but_twins_below_those_stay() {
    let mut game = Game::new();
    let [top, guest] = [1.0, 2.0].map(|place| game.spawn_seen(place));
    game.update();
    let (top_twin, guest_twin) = (game.twin(top), game.twin(guest));
    let own = game
        .bevy()
        .spawn(ChildOf(top_twin))
        .add_child(guest_twin)
        .id();

    // A root in the simulation may have a parent of Bevy's.
    let unseen = game.sim().spawn_empty().id();
    game.sim().entity_mut(unseen).add_child(guest);
    game.update();
    assert_eq!(game.parent(guest), Some(own));

    game.hide(top);
    game.update();
    assert!(!game.is_alive(own));
    assert_eq!((game.twin(guest), game.parent(guest)), (guest_twin, None));
}

#[test]
fn a_link_swaps_direction_in_one_frame_and_no_observer_meets_a_cycle() {
    let mut game = Game::new();
    game.app
        .add_observer(|link: On<Insert<ChildOf>>, parents: Query<&ChildOf>| {
            assert!(parents.iter_ancestors(link.entity).take(3).count() < 3);
        });
    let a = game.spawn_seen(1.0);
    let b = game.spawn_child(a, 10.0);
    game.update();
    for (upper, lower) in [(b, a), (a, b)] {
        game.sim()
            .entity_mut(upper)
            .remove::<pm::ChildOf>()
            .add_child(lower);
        game.update();
        assert_eq!(
            (game.parent(upper), game.parent(lower)),
            (None, game.try_twin(upper))
        );
        assert_eq!(game.global_x(lower), 11.0);
    }
}

#[test]
fn a_few_twins_among_many_siblings_stay_in_order() {
    pagemark_tests::for_each_seed(1, |mut rng| {
        let mut game = Game::new();
        let parent = game.spawn_seen(0.0);
        (game.sim()).spawn_batch((0..300).map(|_| pm::ChildOf(parent)));
        for _ in 0..100 {
            let list = game.sim().get::<pm::Children>(parent).unwrap().to_vec();
            let (one, other) = (rng.usize(..list.len()), rng.usize(..list.len()));
            match rng.u8(..6) {
                0 => _ = game.sim().despawn(list[one]),
                1 => _ = game.spawn_child(parent, 0.0),
                2 => _ = game.sim().entity_mut(parent).insert_child(other, list[one]),
                3 => game
                    .sim()
                    .get_mut::<pm::Children>(parent)
                    .unwrap()
                    .sort_by_cached_key(|_| rng.u32(..)),
                _ => game.show(list[one]),
            }
            game.update();
            let list = game.sim().get::<pm::Children>(parent).unwrap().to_vec();
            let expected = Vec::from_iter(list.iter().filter_map(|&it| game.try_twin(it)));
            assert_eq!(game.children(parent), expected);
        }
    });
}

#[test]
fn many_children_leave_a_parent_without_a_search_for_each() {
    /// The siblings that Bevy has passed in its searches, which start from the end.
    #[derive(Resource, Default)]
    struct Passed(usize);

    fn count(
        gone: On<Discard<ChildOf>>,
        (links, lists): (Query<&ChildOf>, Query<&Children>),
        mut passed: ResMut<Passed>,
    ) {
        if let Ok(list) = lists.get(links.get(gone.entity).unwrap().parent()) {
            passed.0 += list
                .iter()
                .rev()
                .take_while(|&it| it != gone.entity)
                .count();
        }
    }

    const CHILDREN: usize = 200;
    /// It is given the chain that ends in the parent, and every other child.
    type Edit = fn(&mut Game, &[pm::Entity], &[pm::Entity]);

    let edits: [Edit; 5] = [
        |game, _, half| half.iter().for_each(|&it| game.hide(it)),
        |game, chain, half| _ = game.sim().entity_mut(chain[0]).add_children(half),
        |game, chain, half| chain.iter().chain(half).for_each(|&it| game.hide(it)),
        |game, chain, _| _ = game.sim().despawn(chain[0]),
        |game, _, _| *game.sim() = pm::World::new(),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let mut game = Game::with(bare_plugin());
        // The children are at a depth where the plugin splits the despawn of a tree.
        let mut chain = vec![game.spawn_seen(0.0)];
        (0..15).for_each(|above| chain.push(game.spawn_child(chain[above], 0.0)));
        let children = [(); CHILDREN].map(|()| game.spawn_child(chain[15], 0.0));
        game.update();
        game.app.init_resource::<Passed>().add_observer(count);

        let half = Vec::from_iter(children.into_iter().step_by(2));
        edit(&mut game, &chain, &half);
        game.update();
        let passed = game.bevy().resource::<Passed>().0;
        assert!(passed < CHILDREN, "edit {number} passed {passed}");
        if game.try_twin(chain[15]).is_some() {
            let others = children[1..].iter().step_by(2).map(|&it| game.twin(it));
            assert_eq!(game.children(chain[15]), Vec::from_iter(others));
        }
    }
}

#[test]
fn a_long_chain_of_twins_comes_and_goes() {
    // Without transforms, whose propagation is Bevy's own recursion.
    let mut game = Game::with(bare_plugin());
    let root = game.spawn_seen(0.0);
    (0..3_000).fold(root, |parent, _| game.spawn_child(parent, 0.0));
    game.update();
    assert_eq!(game.count::<ChildOf>(), 3_000);
    game.sim().despawn(root);
    game.update();
    assert_eq!(game.count::<Twin>(), 0);
}

#[test]
fn without_the_hierarchy_every_twin_is_a_root() {
    let mut game = Game::with(plugin().without_hierarchy());
    let parent = game.spawn_seen(10.0);
    let child = game.spawn_child(parent, 1.0);
    game.update();
    assert_eq!((game.parent(child), game.global_x(child)), (None, 1.0));
}

#[test]
fn a_link_that_an_observer_makes_in_the_simulation_and_a_rewind_undoes_links_no_twins() {
    let mut game = Game::new();
    let [parent, child] = [10.0, 1.0].map(|place| game.spawn_seen(place));
    let before = game.sim().checkpoint();
    game.app.add_observer(
        move |_: On<Add<Twin>>, mut simulation: ResMut<Simulation>| {
            simulation.entity_mut(child).insert(pm::ChildOf(parent));
        },
    );
    game.update();
    game.sim().rewind(before).unwrap();
    game.update();
    assert_eq!((game.parent(child), game.global_x(child)), (None, 1.0));
}
