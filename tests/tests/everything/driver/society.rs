//! What ties entities together or reacts to them: relationships, hooks, observers and `Disabled`.

use super::{derived::Pedigree, script::Script};
use crate::values::*;
use pagemark::all::*;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

#[derive(Component, Clone)]
#[component(storage = "SparseSet")]
#[relationship(relationship_target = Fans)]
pub struct Likes(Entity);

#[derive(Component)]
#[relationship_target(relationship = Likes)]
pub struct Fans(Vec<Entity>);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(immutable, on_insert = count_in, on_discard = count_out, on_remove = undress)]
#[require(Sash, Pedigree)]
pub struct Badge(pub u8);

/// It comes and goes with the `Badge`, and so does the `Pin`.
#[derive(Component, Default, Serialize, Deserialize)]
#[require(Pin)]
pub struct Sash;

#[derive(Component, Default, Serialize, Deserialize)]
#[component(storage = "SparseSet")]
pub struct Pin;

#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[resource(history)]
pub struct Tally {
    /// The sum of the badges, which hooks keep.
    pub worn: u64,
    /// How often an observer has heard of a badge.
    pub heard: u64,
}

fn worth(world: &World, context: HookContext) -> u64 {
    world.get::<Badge>(context.entity).unwrap().0.into()
}

fn count_in(mut world: DeferredWorld, context: HookContext) {
    world.resource_mut::<Tally>().worn += worth(&world, context);
}

fn count_out(mut world: DeferredWorld, context: HookContext) {
    world.resource_mut::<Tally>().worn -= worth(&world, context);
}

fn undress(mut world: DeferredWorld, context: HookContext) {
    (world.commands().entity(context.entity)).try_remove::<(Sash, Pin)>();
}

fn observer(target: Option<Entity>) -> Observer {
    let hear = |_: On<Insert<Badge>>, mut tally: ResMut<Tally>| tally.heard += 1;
    Observer::new(hear).with_entities(target)
}

/// An edit of one entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    Follow(Option<Entity>),
    Like(Option<Entity>),
    /// Makes this entity its first child.
    Favour(Entity),
    SortChildren,
    Wear(Option<u8>),
    /// Modifies the badge in place.
    Promote,
    /// Modifies a kind with history in place, which counts as a new value.
    Renew(usize, u8),
    Disable(bool),
    /// Spawns an observer, which is global unless the flag is set. It holds the new entity once it is done.
    Observe(bool, Entity),
    /// Likewise.
    Clone(Entity),
}

/// The deeds that read the same on `EntityWorldMut` and on `EntityCommands`.
macro_rules! insert_or_remove {
    ($deed:expr, $it:ident.$insert:ident) => {
        match $deed {
            Deed::Follow(Some(parent)) => _ = $it.$insert(ChildOf(parent)),
            Deed::Follow(None) => _ = $it.remove::<ChildOf>(),
            Deed::Like(Some(idol)) => _ = $it.$insert(Likes(idol)),
            Deed::Like(None) => _ = $it.remove::<Likes>(),
            Deed::Wear(Some(value)) => _ = $it.$insert(Badge(value)),
            Deed::Wear(None) => _ = $it.remove::<Badge>(),
            Deed::Disable(true) => _ = $it.$insert(Disabled),
            Deed::Disable(false) => _ = $it.remove::<Disabled>(),
            _ => unreachable!("the others differ"),
        }
    };
}

impl Deed {
    pub fn random(script: &mut Script) -> Self {
        let (other, adds) = (script.target(), !script.dice.one_in(4));
        match script.dice.below(20) {
            0..5 => Self::Follow(adds.then_some(other)),
            5..7 => Self::Like(adds.then_some(other)),
            7 => Self::Favour(other),
            8 => Self::SortChildren,
            9..13 => Self::Wear(adds.then(|| script.value())),
            13 => Self::Promote,
            14 | 15 => Self::Renew(script.kind() % LOOSE, script.value()),
            16 | 17 => Self::Disable(script.dice.one_in(2)),
            18 => Self::Observe(adds, Entity::PLACEHOLDER),
            _ => Self::Clone(Entity::PLACEHOLDER),
        }
    }

    pub fn apply(self, entity: Entity, world: &mut World) -> Self {
        if let Self::Observe(is_own, _) = self {
            return Self::Observe(is_own, world.spawn(observer(is_own.then_some(entity))).id());
        }
        let Ok(mut it) = world.get_entity_mut(entity) else {
            return self;
        };
        match self {
            Self::Favour(child) if it.world().get_entity(child).is_err() => {}
            Self::Favour(child) => _ = it.insert_child(0, child),
            Self::SortChildren => {
                if let Some(mut children) = it.get_mut::<Children>() {
                    children.sort_by_key(|&child| Reverse(child));
                }
            }
            Self::Promote => _ = it.modify_component(|it: &mut Badge| it.0 = it.0.wrapping_add(1)),
            Self::Renew(kind, value) => with_kind!(kind, T: History => {
                it.modify_component(|it: &mut T| *it = T::new(value));
            }),
            Self::Clone(_) => return Self::Clone(it.clone_and_spawn()),
            _ => insert_or_remove!(self, it.insert),
        }
        self
    }

    pub fn queue(self, entity: Entity, commands: &mut Commands) -> Self {
        match self {
            Self::Observe(is_own, _) => {
                let spawned = commands.spawn(observer(is_own.then_some(entity)));
                return Self::Observe(is_own, spawned.id());
            }
            // The original may be gone by then.
            Self::Clone(_) => return Self::Promote.queue(entity, commands),
            Self::Favour(_) | Self::SortChildren | Self::Promote | Self::Renew(..) => {
                commands.queue(move |world: &mut World| _ = self.apply(entity, world));
            }
            _ => {
                if let Ok(mut it) = commands.get_entity(entity) {
                    insert_or_remove!(self, it.try_insert);
                }
            }
        }
        self
    }
}
