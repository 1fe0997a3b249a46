//! A schema with every sort of type that can be listed.

use pagemark::all::*;
use pagemark::snapshot::{Registry, Schema};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(change = "indexed", history)]
pub struct A(pub u32);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(history)]
pub struct B(pub u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(storage = "SparseSet", history)]
pub struct Text(pub String);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable)]
#[require(B)]
pub struct NeedsB(pub u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(history)]
pub struct Names(#[entities] pub Vec<Entity>);

#[derive(Component, Debug, Serialize, Deserialize)]
#[relationship(relationship_target = Seat)]
pub struct SitsOn {
    #[relationship]
    pub seat: Entity,
    pub weight: u32,
}

#[derive(Component, Debug, Serialize, Deserialize)]
#[relationship_target(relationship = SitsOn)]
pub struct Seat {
    #[relationship]
    sitter: Entity,
    pub wear: u32,
}

#[derive(Component)]
pub struct Unlisted;

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[resource(history)]
pub struct Score {
    pub points: u32,
    #[entities]
    pub leader: Option<Entity>,
}

pub struct Game;

impl Schema for Game {
    fn register(types: &mut impl Registry) {
        types.component::<NeedsB>("needs b");
        types.component::<A>("a");
        types.resource::<Score>("score");
        types.component::<B>("b");
        types.relationship::<ChildOf>("parent");
        types.component::<Text>("text");
        types.component::<Names>("names");
        types.relationship::<SitsOn>("seat");
        types.component::<Disabled>("disabled");
    }
}
