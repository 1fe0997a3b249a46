//! A scene graph whose only link is `Parent`: the index on it is the list of children.
//!
//! So no `Children` component has to be kept in step. Transforms are propagated only through the
//! subtrees that changed, and a despawn cascades. The links must not form a cycle.

use pagemark::prelude::*;

#[derive(Component, Clone, Copy, PartialEq, Eq, Hash)]
#[index]
struct Parent(Entity);

/// Relative to the parent.
#[derive(Component)]
#[component(change = "indexed")]
struct Offset(i32, i32);

/// Relative to the world.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
struct Placed(i32, i32);

type Moved = Or<(Changed<Offset>, Changed<Parent>)>;

/// Returns how many nodes it placed.
fn propagate(
    children: Index<Parent>,
    moved: Query<Entity, Moved>,
    mut orphans: RemovedComponents<Parent>,
    nodes: Query<(&Offset, Option<&Parent>)>,
    mut places: Query<&mut Placed>,
) -> usize {
    let mut dirty: Vec<Entity> = moved.iter().chain(orphans.read()).collect();
    dirty.retain(|&node| nodes.contains(node));
    dirty.sort_unstable();
    dirty.dedup();

    // A dirty node under another is reached from that one.
    let parent_of = |node| nodes.get(node).ok()?.1.map(|parent| parent.0);
    let is_topmost = |&node: &Entity| {
        let mut ancestors = std::iter::successors(parent_of(node), |&above| parent_of(above));
        ancestors.all(|ancestor| dirty.binary_search(&ancestor).is_err())
    };
    let mut pending: Vec<Entity> = dirty.iter().copied().filter(is_topmost).collect();

    let mut count = 0;
    while let Some(node) = pending.pop() {
        let (offset, parent) = nodes.get(node).expect("every node has an offset");
        let origin = parent.and_then(|parent| places.get(parent.0).ok().copied());
        let Placed(x, y) = origin.unwrap_or_default();
        *places.get_mut(node).expect("every node has a place") = Placed(x + offset.0, y + offset.1);
        pending.extend(children.get(&Parent(node)));
        count += 1;
    }
    count
}

/// Returns how many entities it despawned.
fn despawn_subtree(world: &mut World, root: Entity) -> usize {
    let children = world.index::<Parent>();
    let (mut subtree, mut next) = (vec![root], 0);
    while let Some(&node) = subtree.get(next) {
        subtree.extend(children.get(&Parent(node)));
        next += 1;
    }
    world.despawn_batch(subtree)
}

fn spawn_node(world: &mut World, parent: Option<Entity>, x: i32, y: i32) -> Entity {
    let mut node = world.spawn((Offset(x, y), Placed::default()));
    if let Some(parent) = parent {
        node.insert(Parent(parent));
    }
    node.id()
}

/// Propagates, and checks the work that it took and the place of one node.
fn frame(world: &mut World, event: &str, work: usize, (node, place): (Entity, Placed)) -> Result {
    let placed = world.run_system_cached(propagate)?;
    println!("{event}: placed {placed} nodes");
    assert_eq!((placed, world.get(node)), (work, Some(&place)));
    Ok(())
}

fn main() -> Result {
    // A hundred ships, each with ten turrets of two barrels.
    let world = &mut World::new();
    let fleet = spawn_node(world, None, 0, 0);
    let ships: Vec<_> = (0..100)
        .map(|x| spawn_node(world, Some(fleet), x * 100, 0))
        .collect();
    for &ship in &ships {
        for x in 0..10 {
            let turret = spawn_node(world, Some(ship), x, 0);
            spawn_node(world, Some(turret), 0, 1);
            spawn_node(world, Some(turret), 0, -1);
        }
    }
    let first_child = |node| world.index::<Parent>().get(&Parent(node)).next();
    let turret = first_child(ships[1]).ok_or("a ship has turrets")?;
    let barrel = first_child(turret).ok_or("a turret has barrels")?;

    frame(world, "the fleet is built", 3_101, (barrel, Placed(100, 1)))?;
    frame(world, "nothing moves", 0, (barrel, Placed(100, 1)))?;

    world.entity_mut(ships[1]).insert(Offset(100, 50));
    world.entity_mut(turret).insert(Offset(5, 0));
    frame(
        world,
        "a ship and its turret move",
        31,
        (barrel, Placed(105, 51)),
    )?;

    world.entity_mut(turret).insert(Parent(ships[2]));
    frame(
        world,
        "the turret changes ships",
        3,
        (barrel, Placed(205, 1)),
    )?;

    world.entity_mut(barrel).remove::<Parent>();
    frame(world, "a barrel falls off", 1, (barrel, Placed(0, 1)))?;

    let sunk = despawn_subtree(world, ships[2]);
    println!("a ship sinks: despawned {sunk} nodes");
    assert_eq!(sunk, 31 + 2);
    frame(world, "the rest sail on", 0, (barrel, Placed(0, 1)))
}
