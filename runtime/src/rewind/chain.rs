//! Recovers old values by following a row's chain of nodes.
#![expect(unsafe_code, reason = "reads rows and nodes through pointers")]

use std::{any::TypeId, borrow::Cow, iter, marker::PhantomData};

use super::cache::PastCache;
use crate::{
    base::tick::Stamp,
    component::{
        History,
        history::{Header, Lane, Link, Node, Projection, Serial},
    },
    storage::{Column, ColumnType},
    world::World,
};

/// A chain that must be followed further than this is indexed instead.
const LONGEST_WALK: usize = 8;

/// Where a removed value is: the checkpoint before its removal, and its row in that grave.
pub(super) type Burial = (Serial, usize);

/// One life of a value: from its addition to the present, or to its removal.
pub(super) struct Life<'w, T> {
    /// The present value, or the last.
    pub value: &'w T,
    pub header: Header,
    pub burial: Option<Burial>,
}

/// What a node holds: the field with this number, or the whole value.
type Part = Option<usize>;

/// The nodes of one life.
#[derive(Default)]
pub(super) struct ChainIndex {
    /// Each node's stamp and link, oldest first.
    nodes: Vec<(Stamp, Link)>,
    /// For each part, its places in `nodes`.
    parts: Vec<(Part, Vec<usize>)>,
}

impl ChainIndex {
    pub fn bytes(&self) -> usize {
        let places: usize = self.parts.iter().map(|(_, places)| places.capacity()).sum();
        self.nodes.capacity() * size_of::<(Stamp, Link)>()
            + self.parts.capacity() * size_of::<(Part, Vec<usize>)>()
            + places * size_of::<usize>()
    }

    fn push(&mut self, part: Part, stamp: Stamp, link: Link) {
        match self.parts.iter_mut().find(|(known, _)| *known == part) {
            Some((_, places)) => places.push(self.nodes.len()),
            None => self.parts.push((part, vec![self.nodes.len()])),
        }
        self.nodes.push((stamp, link));
    }

    /// The first node of each part that was kept after the checkpoint `at`, newest first.
    fn first_after(&self, at: Stamp) -> Vec<Link> {
        // The last node with a value from before the checkpoint is the first that was kept after.
        let Some(first) = self
            .nodes
            .partition_point(|&(stamp, _)| stamp <= at)
            .checked_sub(1)
        else {
            return Vec::new();
        };
        let first_of = |places: &[usize]| {
            places
                .get(places.partition_point(|&place| place < first))
                .copied()
        };
        let mut places: Vec<usize> = self
            .parts
            .iter()
            .filter_map(|(_, places)| first_of(places))
            .collect();
        places.sort_unstable();
        places
            .iter()
            .rev()
            .map(|&place| self.nodes[place].1)
            .collect()
    }
}

/// Reads the history of `T`, as a component or as a resource.
pub(super) struct Chains<'w, T> {
    world: &'w World,
    kind: TypeId,
    lanes: Vec<(&'w Lane, Option<Projection>)>,
    of: PhantomData<&'w T>,
}

impl<'w, T: History> Chains<'w, T> {
    /// # Panics
    /// If `ty` is not of `T`.
    pub fn new(world: &'w World, ty: ColumnType) -> Self {
        assert!(ty.key().id == TypeId::of::<T>());
        let type_history = world.storage.histories().find(ty.kind());
        // SAFETY: the borrow of the world keeps writers away.
        let recorders = type_history
            .into_iter()
            .flat_map(|type_history| unsafe { type_history.recorders() });
        Self {
            world,
            kind: ty.kind(),
            lanes: recorders.flat_map(|recorder| recorder.lanes()).collect(),
            of: PhantomData,
        }
    }

    pub fn kind(&self) -> TypeId {
        self.kind
    }

    pub fn lanes(&self) -> impl Iterator<Item = &'w Lane> {
        self.lanes.iter().map(|&(lane, _)| lane)
    }

    /// # Panics
    /// If the column is of another kind, or lacks the row.
    pub fn life(&self, column: &'w Column, row: usize, burial: Option<Burial>) -> Life<'w, T> {
        assert!(column.ty().kind() == self.kind && row < column.len());
        // SAFETY: checked just now, a `History` type has headers, and nobody writes the world.
        let (value, header) = unsafe { (&*column.value_at(row).cast(), *column.header_at(row)) };
        Life {
            value,
            header,
            burial,
        }
    }

    fn follow(&self, link: Link) -> Option<(Node, Option<Projection>)> {
        self.lanes
            .iter()
            .find_map(|&(lane, field)| Some((lane.follow(link)?, field)))
    }

    /// The kept nodes from `link` on, newest first, each with its link.
    fn walk(&self, mut link: Link) -> impl Iterator<Item = (Link, Node, Option<Projection>)> {
        iter::from_fn(move || {
            let (node, field) = self.follow(link)?;
            Some((std::mem::replace(&mut link, node.header.link), node, field))
        })
    }

    /// The value that a life had at the checkpoint with stamp `at`, and when that was written.
    /// `None` if the life began later.
    pub fn recover(&self, life: &Life<'w, T>, at: Stamp) -> Option<(Cow<'w, T>, Stamp)> {
        if life.header.stamp <= at {
            return Some((Cow::Borrowed(life.value), life.header.stamp));
        }
        // Newest first: the order to undo them in.
        let mut undo = Vec::new();
        for (_, node, field) in self.walk(life.header.link) {
            if undo.len() == LONGEST_WALK {
                undo = self.look_up(life, at);
                break;
            }
            undo.push((node, field));
            if node.header.stamp <= at {
                break;
            }
        }
        let written = Some(undo.last()?.0.header.stamp).filter(|&written| written <= at)?;
        let mut value = Cow::Borrowed(life.value);
        let oldest_whole = undo.iter().rposition(|(_, field)| field.is_none());
        for (node, field) in &undo[oldest_whole.unwrap_or(0)..] {
            // SAFETY: a node holds its lane's field or else a `T`, and nobody writes it during
            // `'w`. The clone is ours.
            unsafe {
                match field {
                    Some(field) => {
                        field.copy_into(std::ptr::from_mut(value.to_mut()).cast(), node.value)
                    }
                    None => value = Cow::Borrowed(&*node.value.cast()),
                }
            }
        }
        Some((value, written))
    }

    /// The first node of each part that was kept after `at`, newest first.
    fn look_up(&self, life: &Life<'w, T>, at: Stamp) -> Vec<(Node, Option<Projection>)> {
        let key = (self.kind, life.header.owner, life.burial);
        let links =
            self.world
                .resource::<PastCache>()
                .with_chain(&self.world.storage, key, |index| {
                    self.catch_up(index, life.header.link);
                    index.first_after(at)
                });
        links
            .into_iter()
            .filter_map(|link| self.follow(link))
            .collect()
    }

    /// Adds the nodes that `index` lacks, or starts it again if it is of another life.
    fn catch_up(&self, index: &mut ChainIndex, head: Link) {
        let known = index.nodes.last().map(|&(_, link)| link);
        let newer: Vec<_> = self
            .walk(head)
            .take_while(|&(link, ..)| Some(link) != known)
            .collect();
        if Some(
            newer
                .last()
                .map_or(head, |(_, oldest, _)| oldest.header.link),
        ) != known
        {
            *index = ChainIndex::default();
        }
        for (link, node, field) in newer.into_iter().rev() {
            index.push(field.map(|field| field.index()), node.header.stamp, link);
        }
    }
}
