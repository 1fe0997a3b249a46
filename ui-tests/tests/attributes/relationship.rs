//! `#[relationship]` and `#[relationship_target]`, each written wrongly.

use pagemark::all::*;

#[derive(Component)]
#[relationship(allow_self_referential)]
struct NoOtherSide(Entity);

#[derive(Component)]
#[relationship_target(relationship = "ChildOf", linked_spawn = true)]
struct BadOptions(Vec<Entity>);

#[derive(Component)]
#[relationship(relationship_target = Children)]
struct NoField;

#[derive(Component)]
#[relationship(relationship_target = Children)]
struct Unmarked(Entity, u32);

#[derive(Component)]
#[relationship(relationship_target = Children)]
#[relationship_target(relationship = ChildOf)]
struct BothSides(Entity);

#[derive(Component)]
#[relationship(relationship_target = Exposed)]
#[component(change = "none")]
struct Untracked(#[relationship(link)] Entity);

#[derive(Component)]
#[relationship_target(relationship = Untracked)]
#[component(immutable)]
struct Exposed(pub Vec<Entity>);

#[derive(Component)]
#[relationship(relationship_target = Unordered)]
struct Member(Entity);

#[derive(Component)]
#[relationship_target(relationship = Member)]
struct Unordered(EntityHashSet);

fn main() {}
