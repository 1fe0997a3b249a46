//! Clones of entities that have relationships.

use pagemark_tests::for_each_seed;

use super::*;

#[derive(Component, Clone)]
#[relationship(relationship_target = Fans)]
struct Likes(Entity);

#[derive(Component, Clone)]
#[relationship_target(relationship = Likes)]
struct Fans(Vec<Entity>);

fn linked(builder: &mut EntityClonerBuilder<OptOut>) {
    builder.linked_cloning(true);
}

fn children(world: &World, entity: Entity) -> Vec<Entity> {
    (world.get::<Children>(entity)).map_or(Vec::new(), |it| it.to_vec())
}

fn subtree(world: &World, root: Entity) -> Vec<Entity> {
    let (mut found, mut next) = (vec![root], 0);
    while let Some(&entity) = found.get(next) {
        found.extend(children(world, entity));
        next += 1;
    }
    found
}

#[test]
fn a_plain_clone_has_the_same_parent_and_no_children() {
    let mut world = World::new();
    let parent = world.spawn_empty().id();
    let original = world.spawn(ChildOf(parent)).with_child(()).id();
    let clone = world.entity_mut(original).clone_and_spawn();
    assert_eq!(children(&world, parent), [original, clone]);
    assert!(!world.entity(clone).contains::<Children>());

    let apart = (world.entity_mut(original))
        .clone_and_spawn_with_opt_out(|it| linked(it.deny::<ChildOf>()));
    assert!(!world.entity(apart).contains::<ChildOf>());
    assert_eq!(children(&world, apart).len(), 1);
}

#[test]
fn a_linked_clone_has_the_shape_of_the_original_and_names_its_own_entities() {
    for_each_seed(40, |mut rng| {
        let mut world = World::new();
        let mut all = vec![world.spawn(Health(0)).id()];
        for number in 1..30 {
            let (child, parent) = (
                world.spawn(Health(number)).id(),
                all[rng.usize(..all.len())],
            );
            let place = rng.usize(..=children(&world, parent).len());
            world.entity_mut(parent).insert_child(place, child);
            all.push(child);
        }
        for (index, &entity) in all.iter().enumerate() {
            let other = all[(index + rng.usize(1..all.len())) % all.len()];
            world
                .entity_mut(entity)
                .insert((Likes(other), Order::Follow(other, other)));
        }
        let (root, before) = (all[rng.usize(..4)], world.checkpoint());
        let copy = world.entity_mut(root).clone_and_spawn_with_opt_out(linked);

        let (originals, clones) = (subtree(&world, root), subtree(&world, copy));
        assert_eq!(world.entity_count() as usize, all.len() + originals.len());
        let mut map = EntityHashMap::from_iter(originals.iter().copied().zip(clones));
        for original in originals {
            let (clone, liked) = (map[&original], world.get::<Likes>(original).unwrap().0);
            let (mut expected, mapped) = (children(&world, original), map.get_mapped(liked));
            expected.map_entities(&mut map);
            assert_eq!(children(&world, clone), expected);
            assert_eq!(world.get::<Health>(clone), world.get(original));
            assert_eq!(world.get(clone), Some(&Order::Follow(mapped, liked)));
            assert!(world.get::<Fans>(mapped).unwrap().0.contains(&clone));
        }
        let fans = world
            .query::<&Fans>()
            .iter(&world)
            .map(|it| it.0.len())
            .sum::<usize>();
        assert_eq!(fans, world.entity_count() as usize);
        world.rewind(before).unwrap();
        assert_eq!(subtree(&world, all[0]).len(), all.len());
        assert_eq!(world.entity_count() as usize, all.len());
    });
}

#[test]
fn a_long_chain_is_cloned_whole_or_not_at_all() {
    const DEPTH: usize = pagemark_tests::LONG_CHAIN;
    let mut world = World::new();
    let root = world.spawn_empty().id();
    let leaf = (1..DEPTH).fold(root, |parent, _| world.spawn(ChildOf(parent)).id());
    let copy = world.entity_mut(root).clone_and_spawn_with_opt_out(linked);
    assert_eq!(subtree(&world, copy).len(), DEPTH);
    world.entity_mut(leaf).insert(Fragile(true));
    assert!(catch(|| world.entity_mut(root).clone_and_spawn_with_opt_out(linked)).is_err());
    assert_eq!(world.entity_count() as usize, 2 * DEPTH);
}

/// Has the next clone with `Health` set off `command`.
fn at_the_first_clone(world: &mut World, command: impl FnOnce(&mut World) + Send + 'static) {
    let mut command = Some(command);
    world.add_observer(move |_: On<Add<Health>>, mut commands: Commands| {
        if let Some(command) = command.take() {
            commands.queue(command);
        }
    });
}

#[test]
fn a_command_cannot_take_back_the_ids_of_a_linked_clone() {
    #[derive(Resource)]
    struct Ahead(Checkpoint);

    let mut world = World::new();
    let root = world.spawn((Health(1), children![Health(2)])).id();
    at_the_first_clone(&mut world, |world| {
        let ahead = world.resource::<Ahead>().0;
        assert_eq!(world.seek(ahead), Err(HistoryError::Busy));
        assert_eq!(world.rewind(ahead), Err(HistoryError::Busy));
    });
    let before = world.checkpoint();
    let others = [1, 2].map(|number| world.spawn(Handle(number)).id());
    let ahead = world.checkpoint();
    world.seek(before).unwrap();
    world.insert_resource(Ahead(ahead));

    let copy = world.entity_mut(root).clone_and_spawn_with_opt_out(linked);
    assert_eq!(subtree(&world, copy), others);
    assert_eq!(world.get(others[1]), Some(&Health(2)));
    world.seek(ahead).unwrap();
    assert_eq!(world.get::<Health>(others[1]), None);
}

#[test]
fn a_linked_clone_ends_if_a_command_replaces_the_world() {
    let mut world = World::new();
    let root = world.spawn((Health(1), children![Health(2)])).id();
    at_the_first_clone(&mut world, |world| {
        *world = World::new();
        world.spawn_batch((0..9).map(Handle));
    });
    world.entity_mut(root).clone_and_spawn_with_opt_out(linked);
    assert_eq!(world.query::<&Health>().iter(&world).count(), 0);
}

#[test]
fn descendants_along_two_relationships_keep_both_links_and_both_orders() {
    #[derive(Component, Clone)]
    #[relationship(relationship_target = Crew)]
    struct Serves(Entity);

    #[derive(Component)]
    #[relationship_target(relationship = Serves, linked_spawn)]
    struct Crew(Vec<Entity>);

    let mut world = World::new();
    let ship = world.spawn_empty().id();
    let [a, b] = [1, 2].map(|number| world.spawn((Health(number), ChildOf(ship))).id());
    let c = world.spawn(Health(3)).id();
    world.entity_mut(ship).add_related::<Serves>(&[c, b, a]);
    let mut ship = world.entity_mut(ship);
    let whole = ship.clone_and_spawn_with_opt_out(linked);
    let chosen = ship.clone_and_spawn_with_opt_in(|it| {
        it.allow::<(Health, Children, Crew)>().linked_cloning(true);
    });
    let numbers =
        |list: &[Entity]| Vec::from_iter(list.iter().map(|&it| world.get::<Health>(it).unwrap().0));
    for copy in [whole, chosen] {
        assert_eq!(numbers(&children(&world, copy)), [1, 2]);
        assert_eq!(numbers(&world.get::<Crew>(copy).unwrap().0), [3, 2, 1]);
    }
}
