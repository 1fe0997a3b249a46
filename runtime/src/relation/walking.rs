//! Walks along a relationship, through a query.
//!
//! Each entity has one target. So a walk down can only meet a cycle by coming back to its start, which it
//! leaves out. A walk up can enter one anywhere.

use std::{collections::VecDeque, fmt, iter::FusedIterator, marker::PhantomData};

use super::{Relationship, RelationshipTarget};
use crate::{
    base::entity::{Entity, EntityHashSet},
    query::{Query, QueryData, QueryFilter},
};

/// An entity that the query does not match has no links, as far as these can see. None of the walks
/// yields the entity that it starts from, or goes round a cycle.
impl<'s, D: QueryData, F: QueryFilter> Query<'_, 's, D, F> {
    /// The entity's target, such as its parent.
    pub fn related<'a, R: Relationship>(&'a self, entity: Entity) -> Option<Entity>
    where
        D::ReadOnly: QueryData<Item<'a> = &'a R>,
    {
        self.get(entity).ok().map(R::get)
    }

    /// The entity's sources, such as its children.
    pub fn relationship_sources<'a, S: RelationshipTarget>(
        &'a self,
        entity: Entity,
    ) -> impl DoubleEndedIterator<Item = Entity> + use<'a, S, D, F>
    where
        D::ReadOnly: QueryData<Item<'a> = &'a S>,
    {
        let list: Option<&'a S> = self.get(entity).ok();
        list.map(S::iter).unwrap_or_default()
    }

    /// The last of the entity's [ancestors](Self::iter_ancestors), or the entity if it has none.
    pub fn root_ancestor<'a, R: Relationship>(&'a self, entity: Entity) -> Entity
    where
        D::ReadOnly: QueryData<Item<'a> = &'a R>,
    {
        self.iter_ancestors(entity).last().unwrap_or(entity)
    }

    /// The entity's target, the target of that, and so on.
    pub fn iter_ancestors<'a, R: Relationship>(
        &'a self,
        entity: Entity,
    ) -> AncestorIter<'a, 's, D, F, R>
    where
        D::ReadOnly: QueryData<Item<'a> = &'a R>,
    {
        AncestorIter {
            query: self,
            last: Some(entity),
            visited: Visited::new(entity),
            relationship: PhantomData,
        }
    }

    /// The entity's descendants, level by level.
    ///
    /// ```
    /// # use pagemark::all::*;
    /// let mut world = World::new();
    /// let ship = world.spawn(children![children![(), ()], ()]).id();
    /// let parts = move |children: Query<&Children>| children.iter_descendants(ship).count();
    /// assert_eq!(world.run_system_once(parts).unwrap(), 4);
    /// ```
    pub fn iter_descendants<'a, S: RelationshipTarget>(
        &'a self,
        entity: Entity,
    ) -> DescendantIter<'a, 's, D, F, S>
    where
        D::ReadOnly: QueryData<Item<'a> = &'a S>,
    {
        DescendantIter(Descent::new(self, entity))
    }

    /// The entity's descendants, each followed by its own.
    pub fn iter_descendants_depth_first<'a, S: RelationshipTarget>(
        &'a self,
        entity: Entity,
    ) -> DescendantDepthFirstIter<'a, 's, D, F, S>
    where
        D::ReadOnly: QueryData<Item<'a> = &'a S>,
    {
        DescendantDepthFirstIter(Descent::new(self, entity))
    }

    /// Those of the entity's descendants that have none, depth first.
    pub fn iter_leaves<'a, S: RelationshipTarget>(
        &'a self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'a, 's, S, D, F>
    where
        D::ReadOnly: QueryData<Item<'a> = &'a S>,
    {
        let descendants: DescendantDepthFirstIter<'a, 's, D, F, S> =
            self.iter_descendants_depth_first(entity);
        let query = descendants.0.query;
        descendants.filter(move |&it| query.relationship_sources::<S>(it).next().is_none())
    }

    /// The other sources of the entity's target, in order.
    pub fn iter_siblings<'a, R: Relationship>(
        &'a self,
        entity: Entity,
    ) -> impl Iterator<Item = Entity> + use<'a, R, D, F>
    where
        D::ReadOnly: QueryData<Item<'a> = (Option<&'a R>, Option<&'a R::RelationshipTarget>)>,
    {
        let link = self.get(entity).ok().and_then(|(link, _)| link);
        let list = link.and_then(|link| self.get(link.get()).ok()?.1);
        (list.map(RelationshipTarget::iter).unwrap_or_default()).filter(move |&it| it != entity)
    }
}

/// Tells when a walk up has been somewhere before.
struct Visited {
    /// An entity of the walk. It moves on whenever `steps` doubles, so it ends up inside any cycle.
    landmark: Entity,
    steps: usize,
    all: EntityHashSet,
}

impl Visited {
    fn new(start: Entity) -> Self {
        let (steps, all) = Default::default();
        Self {
            landmark: start,
            steps,
            all,
        }
    }

    #[inline]
    fn is_new<R: Relationship>(&mut self, entity: Entity) -> bool {
        if entity == self.landmark {
            return false;
        } else if !R::RelationshipTarget::LINKED_SPAWN {
            return self.all.insert(entity);
        }
        // Only a hook or an observer can see a cycle here, before the link that closes it is dropped.
        // That is worth no set, so the walk may repeat itself before it ends.
        self.steps += 1;
        if self.steps >= 64 && self.steps.is_power_of_two() {
            self.landmark = entity;
        }
        true
    }
}

/// What [`Query::iter_ancestors`] returns.
#[must_use = "an iterator does nothing until it is used"]
pub struct AncestorIter<'w, 's, D: QueryData, F: QueryFilter, R: Relationship> {
    query: &'w Query<'w, 's, D, F>,
    last: Option<Entity>,
    visited: Visited,
    relationship: PhantomData<R>,
}

impl<'w, D: QueryData, F: QueryFilter, R: Relationship> Iterator for AncestorIter<'w, '_, D, F, R>
where
    D::ReadOnly: QueryData<Item<'w> = &'w R>,
{
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let next = self.query.related::<R>(self.last?);
        self.last = next.filter(|&entity| self.visited.is_new::<R>(entity));
        self.last
    }
}

/// A walk down. It borrows the lists, so one that ends early does not pay for their width.
struct Descent<'w, 's, D: QueryData, F: QueryFilter, S> {
    query: &'w Query<'w, 's, D, F>,
    start: Entity,
    /// What is left of the list that it is in.
    siblings: &'w [Entity],
    /// The lists to go on with, none of which is empty.
    later: VecDeque<&'w [Entity]>,
    target: PhantomData<S>,
}

impl<'w, 's, D: QueryData, F: QueryFilter, S: RelationshipTarget> Descent<'w, 's, D, F, S>
where
    D::ReadOnly: QueryData<Item<'w> = &'w S>,
{
    fn new(query: &'w Query<'w, 's, D, F>, start: Entity) -> Self {
        let mut descent = Self {
            query,
            start,
            siblings: &[],
            later: VecDeque::new(),
            target: PhantomData,
        };
        descent.siblings = descent.below(start);
        descent
    }

    #[inline]
    fn below(&self, entity: Entity) -> &'w [Entity] {
        let list: Option<&'w S> = self.query.get(entity).ok();
        list.map_or(&[], |list| super::Sources::sources(list.collection()))
    }

    #[inline]
    fn step<const DEPTH_FIRST: bool>(&mut self) -> Option<Entity> {
        loop {
            let Some(&entity) = self.siblings.split_off_first() else {
                self.siblings = self.later.pop_front()?;
                continue;
            };
            if entity == self.start {
                continue;
            }
            match self.below(entity) {
                [] => {}
                below if !DEPTH_FIRST => self.later.push_back(below),
                below => match std::mem::replace(&mut self.siblings, below) {
                    [] => {}
                    rest => self.later.push_front(rest),
                },
            }
            return Some(entity);
        }
    }
}

macro_rules! descent {
    ($(#[$doc:meta] $Iter:ident, depth_first: $depth_first:literal;)*) => {$(
        #[$doc]
        #[must_use = "an iterator does nothing until it is used"]
        pub struct $Iter<'w, 's, D: QueryData, F: QueryFilter, S: RelationshipTarget>(
            Descent<'w, 's, D, F, S>,
        );

        impl<'w, D: QueryData, F: QueryFilter, S: RelationshipTarget> Iterator for $Iter<'w, '_, D, F, S>
        where
            D::ReadOnly: QueryData<Item<'w> = &'w S>,
        {
            type Item = Entity;

            #[inline]
            fn next(&mut self) -> Option<Entity> {
                self.0.step::<$depth_first>()
            }
        }
    )*};
}

descent! {
    /// What [`Query::iter_descendants`] returns.
    DescendantIter, depth_first: false;
    /// What [`Query::iter_descendants_depth_first`] returns.
    DescendantDepthFirstIter, depth_first: true;
}

macro_rules! fused_and_debug {
    ($($Iter:ident: $Side:ident),*) => {$(
        impl<D: QueryData, F: QueryFilter, T: $Side> FusedIterator for $Iter<'_, '_, D, F, T> where Self: Iterator {}

        impl<D: QueryData, F: QueryFilter, T: $Side> fmt::Debug for $Iter<'_, '_, D, F, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($Iter)).finish_non_exhaustive()
            }
        }
    )*};
}

fused_and_debug!(
    AncestorIter: Relationship,
    DescendantIter: RelationshipTarget,
    DescendantDepthFirstIter: RelationshipTarget
);
