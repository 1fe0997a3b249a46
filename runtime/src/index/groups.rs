//! The entities that share a key, in ascending order.

use std::{collections::BTreeSet, error::Error, fmt, mem, num::NonZeroU64};

use super::bytes;
use crate::base::{
    entity::{Entity, IndexEntities},
    memory::prefetch,
};

/// Up to here, shifting a sorted array is cheaper than editing a tree.
const MOST_IN_ARRAY: usize = 256;

/// The entities of one key, at least one.
///
/// A unique key is the common case, so this is the entity's own bits. For several, it is their
/// index in [`Groups::crowds`] plus one, with generation 0, which no entity has.
#[derive(Clone, Copy)]
pub(super) struct Group(NonZeroU64);

impl Group {
    #[inline]
    pub fn of(entity: Entity) -> Self {
        Self::from_bits(entity.to_bits())
    }

    #[inline]
    fn from_bits(bits: u64) -> Self {
        Self(NonZeroU64::new(bits).expect("its generation or its index is not 0"))
    }

    /// The only entity, or else the index of its crowd.
    #[inline]
    fn only(self) -> Result<Entity, usize> {
        Entity::try_from_bits(self.0.get()).ok_or_else(|| (self.0.get() >> 32) as usize - 1)
    }
}

/// Two or more entities that share a key.
enum Crowd {
    Array(Vec<Entity>),
    Tree(BTreeSet<Entity>),
}

/// The groups of one index that have two entities or more.
#[derive(Default)]
pub(super) struct Groups {
    crowds: Vec<Crowd>,
    vacant: Vec<usize>,
}

impl Groups {
    pub fn bytes(&self, are_packed: bool) -> usize {
        let crowds = self.crowds.iter().map(|crowd| match crowd {
            Crowd::Array(array) => bytes::of_vec(array),
            Crowd::Tree(tree) => bytes::of_tree::<Entity>(tree.len(), are_packed),
        });
        bytes::of_vec(&self.crowds) + bytes::of_vec(&self.vacant) + crowds.sum::<usize>()
    }

    /// Whether the crowds are too many to stay in the cache.
    #[inline]
    pub fn are_many(&self) -> bool {
        self.crowds.len() - self.vacant.len() > 256
    }

    /// Starts to load what `prefetch_entities` reads.
    #[inline]
    pub fn prefetch_crowd(&self, group: Option<Group>) {
        if let Some(Err(index)) = group.map(Group::only) {
            prefetch(self.crowds.as_ptr().wrapping_add(index));
        }
    }

    /// Starts to load the start, middle and end of a group's array.
    #[inline]
    pub fn prefetch_entities(&self, group: Option<Group>) {
        if let Some(Err(index)) = group.map(Group::only)
            && let Crowd::Array(array) = &self.crowds[index]
        {
            for at in [0, array.len() / 2, array.len()] {
                prefetch(array.as_ptr().wrapping_add(at));
            }
        }
    }

    /// Adds an entity that the group lacks.
    pub fn add(&mut self, group: &mut Group, entity: Entity) {
        let crowd = match group.only() {
            Ok(first) => {
                let pair = Crowd::Array(vec![first.min(entity), first.max(entity)]);
                let index = self.vacant.pop().unwrap_or(self.crowds.len());
                match self.crowds.get_mut(index) {
                    Some(vacancy) => *vacancy = pair,
                    None => self.crowds.push(pair),
                }
                *group = Group::from_bits((index as u64 + 1) << 32);
                return;
            }
            Err(index) => &mut self.crowds[index],
        };
        match crowd {
            Crowd::Array(array) => {
                array.insert(array.partition_point(|&other| other < entity), entity);
                if array.len() > MOST_IN_ARRAY {
                    *crowd = Crowd::Tree(mem::take(array).into_iter().collect());
                }
            }
            Crowd::Tree(tree) => drop(tree.insert(entity)),
        }
    }

    /// Adds an entity that is above all those of the group. `end_appends` must follow.
    #[inline]
    pub fn append(&mut self, group: &mut Group, entity: Entity) {
        match group.only().map_err(|index| &mut self.crowds[index]) {
            Err(Crowd::Array(array)) => array.push(entity),
            _ => self.add(group, entity),
        }
    }

    /// Turns the arrays that `append` has made too long into trees.
    pub fn end_appends(&mut self) {
        for crowd in &mut self.crowds {
            if let Crowd::Array(array) = crowd
                && array.len() > MOST_IN_ARRAY
            {
                *crowd = Crowd::Tree(mem::take(array).into_iter().collect());
            }
        }
    }

    /// Removes an entity. Returns whether it was the last, in which case the group must go.
    #[inline]
    pub fn remove(&mut self, group: &mut Group, entity: Entity) -> bool {
        match group.only() {
            Ok(only) => only == entity,
            Err(index) => {
                if let Some(last) = self.leave_crowd(index, entity) {
                    *group = Group::of(last);
                }
                false
            }
        }
    }

    /// If one entity is left, frees the crowd and returns that entity.
    fn leave_crowd(&mut self, index: usize, entity: Entity) -> Option<Entity> {
        let crowd = &mut self.crowds[index];
        match crowd {
            Crowd::Array(array) => {
                array.remove(array.binary_search(&entity).ok()?);
                if let [last] = array[..] {
                    *array = Vec::new();
                    self.vacant.push(index);
                    return Some(last);
                }
            }
            Crowd::Tree(tree) => {
                tree.remove(&entity);
                if tree.len() <= MOST_IN_ARRAY / 4 {
                    *crowd = Crowd::Array(mem::take(tree).into_iter().collect());
                }
            }
        }
        None
    }

    #[inline]
    pub fn entities(&self, group: Option<&Group>) -> IndexEntities<'_> {
        match group.map(|group| group.only()).transpose() {
            Ok(only) => IndexEntities::of_one(only),
            Err(index) => match &self.crowds[index] {
                Crowd::Array(array) => IndexEntities::of_array(array),
                Crowd::Tree(tree) => IndexEntities::of_tree(tree),
            },
        }
    }

    #[inline]
    pub fn single(&self, group: Option<&Group>) -> Result<Entity, IndexError> {
        let only = group.ok_or(IndexError::NoEntity)?.only();
        only.map_err(|_| IndexError::MultipleEntities {
            count: self.entities(group).len(),
        })
    }
}

/// Why a key does not name exactly one entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IndexError {
    /// No entity has the key.
    NoEntity,
    /// Several entities have the key.
    #[non_exhaustive]
    MultipleEntities {
        /// How many do.
        count: usize,
    },
}

impl fmt::Display for IndexError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoEntity => f.write_str("no entity has this key"),
            Self::MultipleEntities { count } => write!(
                f,
                "{count} entities have this key, and `single` expects one; `get` gives them all"
            ),
        }
    }
}

impl Error for IndexError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_becomes_a_tree_and_gives_its_index_back() {
        let entity = |index| Entity::new(index, 1);
        let (mut groups, mut group) = (Groups::default(), Group::of(entity(0)));
        for _ in 0..2 {
            (1..1_000)
                .rev()
                .for_each(|index| groups.add(&mut group, entity(index)));
            assert!(matches!(groups.crowds[..], [Crowd::Tree(_)]));
            for index in (1..1_000).rev() {
                assert!(groups.entities(Some(&group)).eq((0..=index).map(entity)));
                assert!(!groups.remove(&mut group, entity(index)));
            }
            assert_eq!(groups.single(Some(&group)), Ok(entity(0)));
        }
        assert!(groups.remove(&mut group, entity(0)));
    }
}
