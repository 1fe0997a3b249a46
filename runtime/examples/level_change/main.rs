//! Changes levels with two calls into a foreign runtime: one binds all the new objects, and one,
//! on the reclaimer's thread, releases all the old.

mod foreign;

use foreign::{Handle, runtime};
use pagemark::prelude::*;

/// What an entity looks like. Spawning one calls nothing foreign.
#[derive(Component)]
#[component(change = "indexed")]
struct Model(&'static str);

/// The entity's object in the foreign runtime.
#[derive(Component)]
#[component(reclaim = release)]
struct Bound(Handle);

fn release(batch: Vec<Bound>) {
    runtime().release(batch.into_iter().map(|bound| bound.0).collect());
}

/// Marks what ends with the level.
#[derive(Component)]
struct Scenery;

fn change_level(world: &mut World, model: &'static str, count: usize) {
    println!("load a level with {count} × {model}");
    let mut scenery = world.query_filtered::<Entity, With<Scenery>>();
    let old: Vec<Entity> = scenery.iter(world).collect();
    world.despawn_batch(old);
    world.spawn_batch((0..count).map(|_| (Model(model), Scenery)));
}

/// Binds every model that was added in this frame, whoever added it.
fn end_frame(world: &mut World) {
    let mut added = world.query_filtered::<(Entity, &Model), Added<Model>>();
    let (entities, models): (Vec<_>, Vec<_>) = added
        .iter(world)
        .map(|(entity, model)| (entity, model.0))
        .unzip();
    if !models.is_empty() {
        let handles = runtime().bind(models);
        for (entity, handle) in entities.into_iter().zip(handles) {
            world.entity_mut(entity).insert(Bound(handle));
        }
    }
    world.clear_trackers();
}

fn main() {
    const TREES: usize = 2_048;
    const ROCKS: usize = 3_000;

    let mut world = World::new();
    world.spawn(Model("hero"));
    change_level(&mut world, "tree", TREES);
    end_frame(&mut world);
    // A frame that adds nothing makes no call.
    end_frame(&mut world);
    change_level(&mut world, "rock", ROCKS);
    end_frame(&mut world);

    // Only the checks need this wait. A game would go on to its next frame.
    world.wait_reclaimed();
    assert_eq!(runtime().binds, [1 + TREES, ROCKS]);
    assert_eq!(runtime().releases, [TREES]);
    assert_eq!(
        runtime().models(),
        [&["hero"][..], &["rock"; ROCKS]].concat()
    );

    println!("drop the world");
    drop(world);
    assert_eq!(runtime().releases, [TREES, 1 + ROCKS]);
    assert!(runtime().models().is_empty());
    println!("every handle was released once");
}
