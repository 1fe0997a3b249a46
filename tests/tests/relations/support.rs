//! The relationships of these tests, and a check that their sides agree.

use std::collections::BTreeMap;

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
#[relationship(relationship_target = Fans, allow_self_referential)]
pub struct Likes {
    pub how_much: u32,
    #[relationship]
    pub whom: Entity,
}

#[derive(Component)]
#[component(storage = "SparseSet", change = "default")]
#[relationship_target(relationship = Likes)]
pub struct Fans(Vec<Entity>);

#[derive(Component)]
#[relationship(relationship_target = Rider)]
pub struct Rides(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = Rides, linked_spawn)]
pub struct Rider(Entity);

pub struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.relationship::<ChildOf>("parent");
        types.relationship::<Likes>("likes");
        types.relationship::<Rides>("rides");
    }
}

pub fn load(text: &str) -> Result<World, pagemark::snapshot::LoadError> {
    Game::load(&mut serde_json::Deserializer::from_str(text))
}

pub fn save(world: &World) -> String {
    serde_json::to_string(&world.snapshot::<Game>().unwrap()).unwrap()
}

pub fn children(world: &World, parent: Entity) -> Vec<Entity> {
    (world.get::<Children>(parent)).map_or_else(Vec::new, |it| it.to_vec())
}

/// The list of each target.
///
/// # Panics
/// If the links say otherwise.
pub fn agreed<R: Relationship>(world: &World) -> BTreeMap<Entity, Vec<Entity>> {
    let (mut lists, mut listed, mut linked) = (BTreeMap::new(), Vec::new(), Vec::new());
    for entity in world.iter_entities() {
        linked.extend(entity.get::<R>().map(|link| (entity.id(), link.get())));
        if let Some(list) = entity.get::<R::RelationshipTarget>() {
            assert_eq!(list.len(), list.iter().count());
            listed.extend(list.iter().map(|source| (source, entity.id())));
            lists.insert(entity.id(), list.iter().collect());
        }
    }
    listed.sort_unstable();
    linked.sort_unstable();
    assert_eq!(listed, linked);
    lists
}
