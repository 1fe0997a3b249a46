//! The parts and the groups of one `Total`. They know nothing of the world.

use std::{borrow::Borrow, cell::Cell, hash::Hash, mem};

use super::{Total, tree::Tree};
use crate::{
    base::entity::{Entity, Mirror},
    index::{
        bytes,
        seeded::{self, SeededMap},
    },
};

/// Taking in one change costs about as much as a plain pass over so many entities.
const ENTITIES_PER_CHANGE: usize = 32;

/// So few changes are never worth a plain pass.
const LEAST_CHANGES: usize = 64;

/// What one entity gives.
struct Part<V> {
    /// Twice the number of its group, plus the `Tally::parity` of when it was last put.
    tag: u32,
    value: V,
}

impl<V> Part<V> {
    #[inline]
    fn group(&self) -> usize {
        self.tag as usize / 2
    }
}

struct Group<T: Total> {
    /// `None` if the group is vacant.
    key: Option<T::Key>,
    members: Tree<T::Value>,
}

pub(super) struct Tally<T: Total> {
    parts: Mirror<Part<T::Value>>,
    groups: Vec<Group<T>>,
    by_key: SeededMap<T::Key, u32>,
    vacant: Vec<u32>,
    /// Flips between 0 and 1 at each plain pass, which so finds the parts that it has not put.
    parity: u32,
}

/// An entity index leaves a group, joins one, or both.
type Move = (u32, Option<usize>, Option<usize>);

impl<T: Total> Tally<T> {
    pub fn new() -> Self {
        Self {
            parts: Mirror::new(),
            groups: Vec::new(),
            by_key: seeded::new_map(),
            vacant: Vec::new(),
            parity: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        let trees: usize = self.groups.iter().map(|group| group.members.bytes()).sum();
        let lists = bytes::of_vec(&self.groups) + bytes::of_vec(&self.vacant);
        self.parts.bytes() + bytes::of_map(&self.by_key) + lists + trees
    }

    #[inline]
    pub fn group<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&Tree<T::Value>>
    where
        T::Key: Borrow<Q>,
    {
        Some(&self.groups[*self.by_key.get(key)? as usize].members)
    }

    /// Each key and its total, with its lowest entity index, unsorted.
    pub fn totals(&self) -> impl Iterator<Item = (u32, &T::Key, &T::Value)> {
        (self.groups.iter()).filter_map(|Group { key, members }| {
            Some((members.lowest()?, key.as_ref()?, members.total()?))
        })
    }

    pub fn contains(&self, entity: Entity) -> bool {
        self.parts.get(entity).is_some()
    }

    /// Beyond so many changes, `update_all` is cheaper than `update`.
    pub fn most_changes(&self) -> usize {
        (self.parts.len() / ENTITIES_PER_CHANGE).max(LEAST_CHANGES)
    }

    /// Whether so many groups have gone that their memory is worth starting again for.
    pub fn is_mostly_vacant(&self) -> bool {
        self.vacant.len() > 4 * self.parts.len().max(LEAST_CHANGES)
    }

    /// Takes in the `changed` entities. `parts` has the present part of each, if it has one.
    pub fn update(
        &mut self,
        changed: &[Entity],
        parts: impl Iterator<Item = Option<(T::Key, T::Value)>>,
    ) {
        const AHEAD: usize = 16;
        // Each step is a loop of its own, so that the cache misses of many entities overlap.
        let mut moves = Vec::with_capacity(changed.len());
        changed
            .iter()
            .take(AHEAD)
            .for_each(|&entity| self.parts.prefetch(entity));
        for (position, (&entity, part)) in changed.iter().zip(parts).enumerate() {
            if let Some(&later) = changed.get(position + AHEAD) {
                self.parts.prefetch(later);
            }
            moves.push(match part {
                Some((key, value)) => self.put(entity, key, value),
                None => self.take(entity),
            });
        }
        moves.iter().for_each(|&it| self.edit_trees(it));
        for (_, from, to) in moves {
            (from.into_iter().chain(to)).for_each(|group| self.add_up::<false>(group));
        }
    }

    /// The plain pass. `parts` has every entity that has a part, once.
    pub fn update_all(&mut self, parts: impl Iterator<Item = (Entity, (T::Key, T::Value))>) {
        let (most_moves, mut moves, mut count) = (self.most_changes(), Vec::new(), 0);
        self.parity ^= 1;
        parts.for_each(|(entity, (key, value))| {
            let it @ (_, from, to) = self.put(entity, key, value);
            if from != to && moves.len() <= most_moves {
                moves.push(it);
            }
            count += 1;
        });
        if count != self.parts.len() {
            let mut gone = Vec::new();
            let unseen = self
                .parts
                .iter()
                .filter(|(_, part)| part.tag % 2 != self.parity);
            unseen.for_each(|(entity, _)| gone.push(entity));
            moves.extend(gone.into_iter().map(|entity| self.take(entity)));
        }
        if moves.len() <= most_moves {
            moves.into_iter().for_each(|it| self.edit_trees(it));
        } else {
            self.refill_trees();
        }
        self.add_up_all();
    }

    /// Stores a part, in place of that of any generation of the entity. It leaves the trees alone.
    #[inline(always)]
    fn put(&mut self, entity: Entity, key: T::Key, value: T::Value) -> Move {
        let index = entity.index() as u32;
        let Some(part) = self.parts.get_mut(entity) else {
            return self.put_new(entity, key, value);
        };
        let from = part.group();
        (part.tag, part.value) = (from as u32 * 2 + self.parity, value);
        if self.groups[from].key.as_ref() == Some(&key) {
            return (index, Some(from), Some(from));
        }
        if let Some(&to) = self.by_key.get(&key) {
            part.tag = to * 2 + self.parity;
            return (index, Some(from), Some(to as usize));
        }
        let to = self.add_group(key);
        self.parts.get_mut(entity).expect("it was just found").tag = to as u32 * 2 + self.parity;
        (index, Some(from), Some(to))
    }

    fn take(&mut self, entity: Entity) -> Move {
        let old = self.parts.set(entity, None);
        (entity.index() as u32, old.map(|(_, old)| old.group()), None)
    }

    #[inline(never)]
    fn put_new(&mut self, entity: Entity, key: T::Key, value: T::Value) -> Move {
        let group = match self.by_key.get(&key) {
            Some(&group) => group as usize,
            None => self.add_group(key),
        };
        let tag = group as u32 * 2 + self.parity;
        let old = self.parts.set(entity, Some(Part { tag, value }));
        (
            entity.index() as u32,
            old.map(|(_, old)| old.group()),
            Some(group),
        )
    }

    #[inline(never)]
    fn add_group(&mut self, key: T::Key) -> usize {
        let number = self
            .vacant
            .pop()
            .map_or(self.groups.len(), |it| it as usize);
        if number == self.groups.len() {
            assert!(number < 1 << 31, "a `Total` can have at most 2^31 keys");
            self.groups.push(Group {
                key: None,
                members: Tree::default(),
            });
        }
        self.groups[number].key = Some(key.clone());
        self.by_key.insert(key, number as u32);
        number
    }

    #[inline]
    fn edit_trees(&mut self, (index, from, to): Move) {
        if let Some(group) = from.filter(|_| from == to) {
            return self.groups[group].members.touch(index);
        }
        if let Some(from) = from {
            self.groups[from].members.remove(index);
        }
        if let Some(to) = to {
            self.groups[to].members.insert(index);
        }
    }

    /// What `item` makes of each part, by group and then by entity. `sizes` are those of the groups.
    fn sort_by_group<X: Clone>(
        &self,
        sizes: impl Iterator<Item = u32>,
        item: impl Fn(Entity, &T::Value) -> X,
    ) -> Vec<X> {
        let Some((entity, first)) = self.parts.iter().next() else {
            return Vec::new();
        };
        let mut sorted = vec![item(entity, &first.value); self.parts.len()];
        let mut next =
            Vec::from_iter(sizes.scan(0, |start, size| Some(mem::replace(start, *start + size))));
        self.parts.iter().for_each(|(entity, part)| {
            let next = &mut next[part.group()];
            sorted[*next as usize] = item(entity, &part.value);
            *next += 1;
        });
        sorted
    }

    fn refill_trees(&mut self) {
        let mut sizes = vec![0_u32; self.groups.len()];
        (self.parts.iter()).for_each(|(_, part)| sizes[part.group()] += 1);
        let sorted = self.sort_by_group(sizes.iter().copied(), |entity, _| entity.index() as u32);
        let mut rest = &sorted[..];
        for (group, size) in self.groups.iter_mut().zip(sizes) {
            let members;
            (members, rest) = rest.split_at(size as usize);
            group.members.refill(members);
        }
    }

    /// Works out every total. Small, plain parts are first copied into the order in which the trees
    /// ask for them, which is cheaper than a cache miss for each.
    fn add_up_all(&mut self) {
        if mem::needs_drop::<T::Value>() || size_of::<T::Value>() > 32 || self.groups.len() == 1 {
            return (0..self.groups.len()).for_each(|group| self.add_up::<true>(group));
        }
        let sizes = self.groups.iter().map(|group| group.members.len() as u32);
        let sorted = self.sort_by_group(sizes, |_, value| value.clone());
        let next = Cell::new(0);
        let of_leaf = |members: &[u32]| {
            let start = next.replace(next.get() + members.len());
            combine_all::<T>(sorted[start..next.get()].iter())
        };
        for number in 0..self.groups.len() {
            match &mut self.groups[number].members {
                members if members.len() == 0 => self.free(number),
                members => _ = members.add_up::<true>(&of_leaf, &T::combine),
            }
        }
    }

    /// Brings a group's total up to date, or frees the group if it has no members.
    #[inline]
    fn add_up<const ALL: bool>(&mut self, number: usize) {
        let members = &mut self.groups[number].members;
        if members.len() == 0 {
            return self.free(number);
        }
        let part = |&index: &u32| {
            &self
                .parts
                .at(index as usize)
                .expect("a member has a part")
                .1
                .value
        };
        members.add_up::<ALL>(&|leaf| combine_all::<T>(leaf.iter().map(part)), &T::combine);
    }

    fn free(&mut self, number: usize) {
        if let Some(key) = self.groups[number].key.take() {
            self.groups[number].members = Tree::default();
            self.by_key.remove(&key);
            self.vacant.push(number as u32);
        }
    }
}

/// Combines one part or more, from left to right.
#[inline]
fn combine_all<'a, T: Total>(mut parts: impl Iterator<Item = &'a T::Value>) -> T::Value {
    let first = parts.next().expect("a leaf has a member");
    match parts.next() {
        Some(second) => parts.fold(T::combine(first, second), |total, part| {
            T::combine(&total, part)
        }),
        None => first.clone(),
    }
}
