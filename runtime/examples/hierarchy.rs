//! A scene graph on `ChildOf` and `Children`.
//!
//! `propagate` goes only through the subtrees that changed. A node needs no transform of its
//! own, a despawn takes the descendants along, and a rewind brings them all back in their order.

use pagemark::all::*;

/// Relative to the nearest ancestor that has one.
#[derive(Component)]
#[component(change = "indexed")]
#[require(Placed)]
struct Offset(i32, i32);

/// Relative to the world.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(change = "indexed")]
struct Placed(i32, i32);

impl Inherit for Placed {
    type Local = Offset;
    type Along = ChildOf;

    fn inherit(parent: Option<&Placed>, offset: &Offset) -> Placed {
        let origin = parent.copied().unwrap_or_default();
        Placed(origin.0 + offset.0, origin.1 + offset.1)
    }
}

fn count_placed(placed: Query<(), Changed<Placed>>) -> usize {
    placed.count()
}

/// Ten turrets of two barrels, on a deck that only groups them.
fn ship(x: i32) -> impl Bundle {
    let turret = |x| (Offset(x, 0), children![Offset(0, 1), Offset(0, -1)]);
    let deck = Children::spawn(SpawnIter((0..10).map(turret)));
    (Offset(x * 100, 0), children![deck])
}

/// Propagates, and checks the work that it took and the place of one node.
fn frame(world: &mut World, event: &str, work: usize, (node, place): (Entity, Placed)) -> Result {
    world.run_system_cached(propagate::<Placed>)?;
    let placed = world.run_system_cached(count_placed)?;
    println!("{event}: placed {placed} nodes");
    assert_eq!((placed, world.get(node)), (work, Some(&place)));
    Ok(())
}

fn main() -> Result {
    let world = &mut World::new();
    let fleet = world
        .spawn(Children::spawn(SpawnIter((0..100).map(ship))))
        .id();
    let child = |node, index: usize| world.get::<Children>(node).expect("it has children")[index];
    let [second, third] = [1, 2].map(|index| child(fleet, index));
    let turret = child(child(second, 0), 0);
    let barrel = child(turret, 0);

    frame(world, "the fleet is built", 3_100, (barrel, Placed(100, 1)))?;
    frame(world, "nothing moves", 0, (barrel, Placed(100, 1)))?;

    world.entity_mut(second).insert(Offset(100, 50));
    world.entity_mut(turret).insert(Offset(5, 0));
    frame(
        world,
        "a ship and its turret move",
        31,
        (barrel, Placed(105, 51)),
    )?;

    world.entity_mut(third).add_child(turret);
    frame(
        world,
        "the turret changes ships",
        3,
        (barrel, Placed(205, 1)),
    )?;

    world.entity_mut(turret).detach_child(barrel);
    frame(world, "a barrel falls off", 1, (barrel, Placed(0, 1)))?;

    let (afloat, before) = (world.checkpoint(), world.entity_count());
    world.despawn(third);
    assert_eq!(before - world.entity_count(), 32 + 2);
    frame(world, "a ship sinks", 0, (barrel, Placed(0, 1)))?;

    world.rewind(afloat)?;
    assert_eq!(
        world.get::<Children>(fleet).map(|ships| ships[2]),
        Some(third)
    );
    frame(world, "it never sank", 31 + 2, (turret, Placed(205, 0)))
}
