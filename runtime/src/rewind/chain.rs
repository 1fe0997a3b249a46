//! Recovers old values by following a row's chain of nodes.

use std::{borrow::Cow, iter};

use super::cache::PastCache;
use crate::{
    base::{entity::Entity, tick::Stamp},
    component::{
        History,
        history::{Header, KeptNode, Link, WriteIndex},
    },
    storage::RemovedAt,
    world::HistoryView,
};

/// A chain that must be followed further than this is indexed instead.
const LONGEST_WALK: usize = 8;

/// One life of a value: from its addition to the present, or to its removal.
pub(super) struct Life<'w, T> {
    /// The present value, or the last.
    pub value: &'w T,
    pub header: Header,
    pub end: Option<RemovedAt>,
}

impl<'w, T: History> Life<'w, T> {
    pub fn present(view: &HistoryView<'w, T>, owner: Entity) -> Option<Self> {
        let ((value, header), end) = (view.present(owner)?, None);
        Some(Self { value, header, end })
    }

    pub fn ended(view: &HistoryView<'w, T>, at: RemovedAt) -> Self {
        let ((value, header), end) = (view.removed(at), Some(at));
        Self { value, header, end }
    }

    /// The value at the checkpoint with stamp `at`, and when that was written. `None` if the life
    /// began later.
    pub fn recover(&self, view: &HistoryView<'w, T>, at: Stamp) -> Option<(Cow<'w, T>, Stamp)> {
        let latest = Cow::Borrowed(self.value);
        if self.header.stamp <= at {
            return Some((latest, self.header.stamp));
        }
        // Newest first: the order to undo them in.
        let mut nodes = Vec::new();
        for node in walk(view, self.header.link) {
            if nodes.len() == LONGEST_WALK {
                nodes = self.look_up(view, at)?;
                break;
            }
            nodes.push(node);
            if node.header.stamp <= at {
                break;
            }
        }
        let written = Some(nodes.last()?.header.stamp).filter(|&written| written <= at)?;
        let oldest_whole = nodes.iter().rposition(|node| node.field().is_none());
        let mut value = latest;
        for node in &nodes[oldest_whole.unwrap_or(0)..] {
            value = node.before(Some(value))?;
        }
        Some((value, written))
    }

    /// The nodes that make up the value at `at`, newest first, from the chain's index.
    fn look_up(&self, view: &HistoryView<'w, T>, at: Stamp) -> Option<Vec<KeptNode<'w>>> {
        let (cache, head) = (view.world.resource::<PastCache>(), self.header.link);
        let mut indexes = cache.current(&view.world.storage);
        let index = indexes.chain((view.kind, self.header.owner, self.end));
        let known = index.writes().last().map(|write| write.link);
        let newer = Vec::from_iter(walk(view, head).take_while(|node| Some(node.link) != known));
        if Some(newer.last().map_or(head, |oldest| oldest.header.link)) != known {
            // The chain does not lead to the indexed nodes, so those are of another life.
            *index = WriteIndex::default();
        }
        index.append(newer.into_iter().map(|node| (node.header.stamp, node)));
        // The last node with a value from before the checkpoint is the first that was kept after.
        let older = index.writes().partition_point(|write| write.key <= at);
        let links = index.first_writes(older.checked_sub(1)?);
        Some(links.filter_map(|link| view.follow(link)).collect())
    }
}

/// The kept nodes from `head` on, newest first.
fn walk<'w, T: History>(
    view: &HistoryView<'w, T>,
    head: Link,
) -> impl Iterator<Item = KeptNode<'w>> {
    let mut link = head;
    iter::from_fn(move || view.follow(link).inspect(|node| link = node.header.link))
}
