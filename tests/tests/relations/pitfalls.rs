//! Cycles, depth, panics, and other inputs that could leave the two sides in disagreement.

use pagemark::all::*;
use pagemark::timeline::{self, Accessor, Timeline, TimelineErrorKind};
use pagemark_tests::catch;

use crate::support::*;

/// Returns the entities from the root down.
fn chain(world: &mut World, length: usize, from_the_top: bool) -> Vec<Entity> {
    let chain = Vec::from_iter(world.spawn_batch((0..length).map(|_| ())));
    let mut pairs = Vec::from_iter(chain.windows(2));
    if !from_the_top {
        pairs.reverse();
    }
    (pairs.iter()).for_each(|pair| _ = world.entity_mut(pair[0]).add_child(pair[1]));
    chain
}

#[test]
fn a_link_to_oneself_a_descendant_or_the_dead_is_dropped() {
    for depth in [1, 2, 33, 34, 35, 200] {
        let mut world = World::new();
        let (chain, dead) = (chain(&mut world, depth + 1, true), world.spawn(()).id());
        world.despawn(dead);
        for target in [chain[depth], dead] {
            world.entity_mut(chain[1]).insert(ChildOf(chain[0]));
            assert!(
                !world
                    .entity_mut(chain[1])
                    .insert(ChildOf(target))
                    .contains::<ChildOf>()
            );
            assert_eq!(agreed::<ChildOf>(&world).len(), depth - 1);
        }
        let other = self::chain(&mut world, 50, true)[49];
        assert!(
            world
                .entity_mut(chain[1])
                .insert(ChildOf(other))
                .contains::<ChildOf>()
        );
    }
}

#[test]
fn a_long_chain_is_linked_walked_and_despawned() {
    const LENGTH: usize = pagemark_tests::LONG_CHAIN;
    for from_the_top in [true, false] {
        let mut world = World::new();
        let chain = chain(&mut world, LENGTH, from_the_top);
        let (root, leaf) = (chain[0], chain[LENGTH - 1]);
        let walk = move |up: Query<&ChildOf>, down: Query<&Children>| {
            assert_eq!(up.root_ancestor(leaf), root);
            assert!(down.iter_leaves(root).eq([leaf]));
            down.iter_descendants(root).count()
        };
        assert_eq!(world.run_system_once(walk).unwrap(), LENGTH - 1);
        world.entity_mut(root).remove_recursive::<Children, Name>();
        world.despawn(root);
        assert_eq!(world.entity_count(), 0);
    }
}

#[test]
fn a_walk_does_not_go_round_a_cycle() {
    let mut world = World::new();
    let [tail, a, b, c] = [(); 4].map(|()| world.spawn_empty().id());
    for (source, target) in [(tail, a), (a, b), (b, c), (c, a)] {
        world.entity_mut(target).add_one_related::<Likes>(source);
    }
    let walk = move |up: Query<&Likes>, down: Query<&Fans>| {
        assert!(up.iter_ancestors(tail).eq([a, b, c]) && up.iter_ancestors(a).eq([b, c]));
        assert!(down.iter_descendants(b).eq([a, tail, c]));
        assert!(down.iter_descendants_depth_first(a).eq([tail, c, b]));
    };
    world.run_system_once(walk).unwrap();
    world
        .entity_mut(a)
        .insert_recursive::<Fans>(Name::new("liked"));
    assert_eq!(world.query::<&Name>().iter(&world).len(), 4);
}

#[test]
fn children_keep_the_order_added() {
    let mut world = World::new();
    let [early, parent] = [(); 2].map(|()| world.spawn_empty().id());
    let first = world.spawn(ChildOf(parent)).insert(ChildOf(parent)).id();
    assert_eq!(children(&world, parent), [first]);
    world.despawn(early);
    let [second, third] = [(); 2].map(|()| world.spawn(ChildOf(parent)).id());
    assert_eq!(children(&world, parent), [first, second, third]);

    let stolen = world.spawn(ChildOf(first)).id();
    world
        .entity_mut(parent)
        .replace_children(&[third, stolen, first, third]);
    assert_eq!(
        Vec::from_iter(agreed::<ChildOf>(&world)),
        [(parent, vec![third, stolen, first])]
    );
}

#[test]
fn a_list_that_the_user_moves_or_invents_links_nobody() {
    let mut world = World::new();
    let [old, new] = [(); 2].map(|()| world.spawn(children![(), ()]).id());
    let list = world.entity_mut(old).take::<Children>().unwrap();
    world.entity_mut(new).insert(list);
    assert!(agreed::<ChildOf>(&world).is_empty());
    assert_eq!(world.entity_count(), 6);
    let invented = world
        .spawn(Fans::from_collection_risky(vec![old, new]))
        .id();
    assert_eq!(
        Vec::from_iter(agreed::<Likes>(&world)),
        [(invented, vec![])]
    );
}

#[derive(Resource, Default)]
struct Fuse(usize);

#[derive(Component)]
#[component(on_add = burn, on_insert = burn, on_discard = burn, on_remove = burn, on_despawn = burn)]
struct Burning;

fn burn(mut world: DeferredWorld, _: HookContext) {
    let left = &mut world.resource_mut::<Fuse>().into_inner().0;
    *left = left.wrapping_sub(1);
    if *left == 0 {
        std::panic::resume_unwind(Box::new("burnt"));
    }
}

#[test]
fn both_sides_agree_whichever_hook_panics() {
    let edits: [fn(&mut World, Entity, &[Entity]); 5] = [
        |world, root, _| _ = world.despawn(root),
        |world, _, all| _ = world.despawn_batch(all.to_vec()),
        |world, root, _| _ = world.spawn_batch((0..3).map(|_| (Burning, ChildOf(root)))),
        |world, _, all| world.insert_batch(all.iter().map(|&it| (it, (Burning, ChildOf(all[0]))))),
        |world, root, _| _ = world.entity_mut(root).insert(children![Burning, Burning]),
    ];
    for edit in edits {
        let mut panics = 0;
        for fuse in 1..20 {
            let mut world = World::new();
            world.init_resource::<Fuse>();
            let branch = || (Burning, children![Burning]);
            let root = world.spawn((Burning, children![branch(), branch()])).id();
            let branches = children(&world, root);
            world.insert_resource(Fuse(fuse));
            panics += usize::from(catch(|| edit(&mut world, root, &branches)).is_err());
            agreed::<ChildOf>(&world);
            assert!(world.get_entity(root).is_ok() || world.entity_count() == 0);
            world.checkpoint();
        }
        assert!((4..19).contains(&panics));
    }
}

#[test]
fn a_hook_may_edit_a_link_that_is_not_listed_yet() {
    #[derive(Component)]
    #[component(on_add = meddle)]
    struct Meddler(fn(EntityWorldMut));

    fn meddle(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
        let edit = world.get::<Meddler>(entity).unwrap().0;
        world.commands().entity(entity).queue(edit);
    }

    let edits: [(fn(EntityWorldMut), usize); 4] = [
        (|it| it.despawn(), 100),
        (|mut it| _ = it.remove::<ChildOf>(), 100),
        (
            |mut it| _ = it.insert(it.get::<ChildOf>().unwrap().clone()),
            101,
        ),
        (
            |mut it| {
                assert!(
                    it.world_scope(|world| catch(|| world.checkpoint()))
                        .is_err()
                )
            },
            101,
        ),
    ];
    for (edit, count) in edits {
        let mut world = World::new();
        let parent = world.spawn(Children::spawn(vec![(); 100])).id();
        world.spawn((Meddler(edit), ChildOf(parent)));
        assert_eq!(agreed::<ChildOf>(&world)[&parent].len(), count);
    }
}

#[test]
fn a_timeline_refuses_to_edit_a_relationship() {
    struct Act(u8, Entity, Entity);

    impl timeline::Event for Act {
        fn run(&self, at: &mut impl Accessor) {
            match *self {
                Self(0, parent, _) => _ = at.spawn(ChildOf(parent)),
                Self(1, parent, _) => _ = at.despawn(parent),
                Self(2, _, child) => _ = at.despawn(child),
                Self(3, parent, _) => _ = at.remove::<Children>(parent),
                _ => _ = at.spawn(children![()]),
            }
        }
    }

    for act in 0..5 {
        let mut world = World::new();
        let parent = world.spawn(children![()]).id();
        let child = children(&world, parent)[0];
        let mut timeline = Timeline::new(world);
        timeline.insert(1, 0, Act(act, parent, child)).unwrap();
        let error = timeline.run_until(2).unwrap_err();
        assert!(matches!(error.kind, TimelineErrorKind::SetsOffHook { .. }));
        assert_eq!(
            Vec::from_iter(agreed::<ChildOf>(timeline.world())),
            [(parent, vec![child])]
        );
    }
}

/// With a walk to the root or over the subtree for each move, this would take minutes.
#[test]
fn every_node_of_a_long_chain_moves_to_its_grandparent() {
    let mut world = World::new();
    let chain = chain(&mut world, 10_000, true);
    for nodes in chain.windows(3) {
        world.entity_mut(nodes[2]).insert(ChildOf(nodes[0]));
    }
    let parent = |node| world.get::<ChildOf>(node).map(ChildOf::parent);
    assert!((chain.windows(3)).all(|nodes| parent(nodes[2]) == Some(nodes[0])));
}

#[test]
fn moves_in_a_deep_tree_are_refused_just_where_they_close_a_cycle() {
    const SIZE: usize = 1_500;
    pagemark_tests::for_each_seed(3, |mut rng| {
        let mut world = World::new();
        let nodes = chain(&mut world, SIZE, true);
        let mut parents = Vec::from_iter((0..SIZE).map(|node| node.checked_sub(1)));
        let start = (world.checkpoint(), parents.clone());
        for _ in 0..8 {
            for _ in 0..25 {
                let (node, target) = (rng.usize(..SIZE), rng.usize(..SIZE));
                let mut way_up = std::iter::successors(Some(target), |&above| parents[above]);
                parents[node] = way_up.all(|above| above != node).then_some(target);
                let mut moved = world.entity_mut(nodes[node]);
                moved.insert(ChildOf(nodes[target]));
                assert_eq!(moved.contains::<ChildOf>(), parents[node].is_some());
            }
            world.rewind(start.0).unwrap();
            parents.clone_from(&start.1);
        }
    });
}

#[test]
fn a_rewind_leaves_no_trace_of_modifying_a_list() {
    #[derive(Resource, Clone, Default)]
    #[resource(history)]
    struct Seen(usize);

    fn check<R: Relationship>() {
        let mut world = World::new();
        world.init_resource::<Seen>();
        let target = world.spawn_empty().id();
        let sources = [(); 3].map(|()| world.spawn(<R as Relationship>::from(target)).id());
        let mut simulation = Schedule::rewindable();
        simulation.add_systems(
            |lists: Query<Ref<R::RelationshipTarget>>, mut seen: ResMut<Seen>| {
                seen.0 = lists
                    .iter()
                    .filter(|it| it.is_added() || it.is_changed())
                    .count();
            },
        );
        simulation.run(&mut world);
        let before = world.checkpoint();
        for source in sources {
            world.despawn(source);
            (world.modify_component(target, |_: &mut R::RelationshipTarget| ())).unwrap();
            assert!(agreed::<R>(&world).is_empty());
            world.rewind(before).unwrap();
            assert_eq!(agreed::<R>(&world)[&target], sources);
            simulation.run(&mut world);
            assert_eq!(world.resource::<Seen>().0, 0);
        }
    }

    check::<ChildOf>();
    check::<Likes>();
}
