//! The relationship of parents and children.

use std::{any::TypeId, cmp::Ordering, ops::Deref, slice};

use super::{
    EntityList, RelatedSpawner, RelatedSpawnerCommands, Relationship, RelationshipSide,
    RelationshipTarget, keep_list, linked_sources, map_target, source_hooks, target_hooks,
};
use crate::{
    base::entity::{Entity, EntityMapper},
    component::{
        Component, Hooks, ListSources, SortSources,
        change::{KeptList, Mut, PageTracked},
    },
    storage::bundle::Bundle,
    system::commands::EntityCommands,
    world::EntityWorldMut,
};

/// Makes its entity a child of another, which then lists it in its [`Children`].
///
/// It is immutable: insert another to change the parent. One that names a dead entity, the entity
/// itself or one of its descendants is removed, with a warning.
///
/// ```
/// # use pagemark::all::*;
/// let mut world = World::new();
/// let ship = world.spawn_empty().id();
/// let turret = world.spawn(ChildOf(ship)).id();
/// assert_eq!(**world.get::<Children>(ship).unwrap(), [turret]);
///
/// world.despawn(ship);
/// assert!(world.get_entity(turret).is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ChildOf(pub Entity);

impl ChildOf {
    /// The parent.
    #[inline]
    #[must_use]
    pub fn parent(&self) -> Entity {
        self.0
    }
}

impl Component for ChildOf {
    type Tracking = PageTracked<256>;
    const LIFECYCLE_HOOKS: Hooks = source_hooks::<Self>(Hooks::NONE);
    const IS_IMMUTABLE: bool = true;
    const LINK_TARGET: Option<fn(&Self) -> Entity> = Some(Self::parent);
    const CLONE_FN: Option<fn(&Self) -> Self> = Some(Self::clone);

    fn map_entities<E: EntityMapper>(this: &mut Self, mapper: &mut E) {
        map_target(this, mapper);
    }
}

impl Relationship for ChildOf {
    type RelationshipTarget = Children;

    #[inline]
    fn get(&self) -> Entity {
        self.0
    }

    #[inline]
    fn from(entity: Entity) -> Self {
        Self(entity)
    }

    #[inline]
    fn set_risky(&mut self, entity: Entity) {
        self.0 = entity;
    }
}

/// The entities that are a [`ChildOf`] this one, in the order that they were added or sorted into. It
/// derefs to a slice, and they are despawned with their parent.
#[derive(Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Children(EntityList);

impl Component for Children {
    type Tracking = KeptList<PageTracked<256>>;
    const LIFECYCLE_HOOKS: Hooks = target_hooks::<Self>(Hooks::NONE);
    const KEEP_LIST: Option<fn(&mut Mut<'_, Self>)> = Some(keep_list);
    const LINKED_SOURCES: Option<(TypeId, ListSources<Self>, SortSources)> =
        linked_sources::<Self>();
}

impl RelationshipTarget for Children {
    const LINKED_SPAWN: bool = true;
    type Relationship = ChildOf;
    type Collection = EntityList;

    #[inline]
    fn collection(&self) -> &EntityList {
        &self.0
    }

    #[inline]
    fn collection_mut_risky(&mut self) -> &mut EntityList {
        &mut self.0
    }

    #[inline]
    fn from_collection_risky(collection: EntityList) -> Self {
        Self(collection)
    }
}

macro_rules! sides {
    ($($Side:ident($Contents:ty)),*) => {$(
        impl RelationshipSide for $Side {
            type Contents = $Contents;

            #[inline]
            fn side_contents(&self) -> &$Contents {
                &self.0
            }

            #[inline]
            fn from_side_contents(contents: $Contents) -> Self {
                Self(contents)
            }
        }
    )*};
}

sides!(ChildOf(Entity), Children(EntityList));

/// These reorder the children as the slice's methods of the same names do.
impl Children {
    /// Exchanges two children.
    ///
    /// # Panics
    /// If an index is out of range.
    #[track_caller]
    pub fn swap(&mut self, a_index: usize, b_index: usize) {
        self.0.swap(a_index, b_index);
    }

    /// Sorts them, and keeps the order of equal ones.
    pub fn sort_by<F: FnMut(&Entity, &Entity) -> Ordering>(&mut self, compare: F) {
        self.0.sort_by(compare);
    }

    /// Sorts them by a key, and keeps the order of equal ones.
    pub fn sort_by_key<K: Ord, F: FnMut(&Entity) -> K>(&mut self, key: F) {
        self.0.sort_by_key(key);
    }

    /// Like [`sort_by_key`](Self::sort_by_key), but works each key out once.
    pub fn sort_by_cached_key<K: Ord, F: FnMut(&Entity) -> K>(&mut self, key: F) {
        self.0.sort_by_cached_key(key);
    }

    /// Sorts them, and may reorder equal ones.
    pub fn sort_unstable_by<F: FnMut(&Entity, &Entity) -> Ordering>(&mut self, compare: F) {
        self.0.sort_unstable_by(compare);
    }

    /// Sorts them by a key, and may reorder equal ones.
    pub fn sort_unstable_by_key<K: Ord, F: FnMut(&Entity) -> K>(&mut self, key: F) {
        self.0.sort_unstable_by_key(key);
    }
}

impl Deref for Children {
    type Target = [Entity];

    #[inline]
    fn deref(&self) -> &[Entity] {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Children {
    type Item = &'a Entity;
    type IntoIter = slice::Iter<'a, Entity>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// What [`EntityWorldMut::with_children`] lends.
pub type ChildSpawner<'w> = RelatedSpawner<'w, ChildOf>;

/// What [`EntityCommands::with_children`] lends.
pub type ChildSpawnerCommands<'w> = RelatedSpawnerCommands<'w, ChildOf>;

macro_rules! hierarchy_methods {
    ($Handle:ident, $Spawner:ident) => {
        impl $Handle<'_> {
            /// Lends `spawn` a spawner of children.
            pub fn with_children(&mut self, spawn: impl FnOnce(&mut $Spawner<'_>)) -> &mut Self {
                self.with_related_entities(spawn)
            }

            /// Spawns `bundle` as the last child.
            pub fn with_child(&mut self, bundle: impl Bundle) -> &mut Self {
                self.with_related::<ChildOf>(bundle)
            }

            /// Makes `child` the last child.
            pub fn add_child(&mut self, child: Entity) -> &mut Self {
                self.add_one_related::<ChildOf>(child)
            }

            /// Makes `children` the last children.
            pub fn add_children(&mut self, children: &[Entity]) -> &mut Self {
                self.add_related::<ChildOf>(children)
            }

            /// Makes `child` the child at `index`, or the last if there are too few.
            pub fn insert_child(&mut self, index: usize, child: Entity) -> &mut Self {
                self.insert_children(index, &[child])
            }

            /// [Inserts](Self::insert_child) each of `children`, at the places from `index` on.
            pub fn insert_children(&mut self, index: usize, children: &[Entity]) -> &mut Self {
                self.insert_related::<ChildOf>(index, children)
            }

            /// Leaves `child` without a parent, if it is a child of this entity.
            pub fn detach_child(&mut self, child: Entity) -> &mut Self {
                self.detach_children(&[child])
            }

            /// [Detaches](Self::detach_child) each of `children`.
            pub fn detach_children(&mut self, children: &[Entity]) -> &mut Self {
                self.remove_related::<ChildOf>(children)
            }

            /// Leaves every child without a parent.
            pub fn detach_all_children(&mut self) -> &mut Self {
                self.detach_all_related::<ChildOf>()
            }

            /// Makes `children` the children, in that order, and detaches any others.
            pub fn replace_children(&mut self, children: &[Entity]) -> &mut Self {
                self.replace_related::<ChildOf>(children)
            }

            /// Despawns every descendant.
            pub fn despawn_children(&mut self) -> &mut Self {
                self.despawn_related::<Children>()
            }
        }
    };
}

hierarchy_methods!(EntityWorldMut, ChildSpawner);
hierarchy_methods!(EntityCommands, ChildSpawnerCommands);
