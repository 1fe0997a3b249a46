//! Counts the values that edits carry from table to table, while an inspector wants to know.
//!
//! Counting is part of the slow path, so an edit of a world that nobody inspects does not even test for it.

use std::sync::Weak;

use super::{ABSENT, Storage, slow_path};
use crate::base::type_map::TypeMap;

#[derive(Default)]
pub(super) struct Traffic {
    pub moves: TypeMap<u64>,
    /// Each inspector holds a strong reference, since it has no world to tell when it is dropped.
    pub inspectors: Weak<()>,
}

impl Storage {
    /// Notes that an entity is about to leave the table `source` along the edge `route`.
    #[inline]
    pub(super) fn note_traffic(&mut self, route: u32, source: u32) {
        if self.slow_path.has(slow_path::COUNTING_MOVES) {
            self.count_move(route, source);
        }
    }

    #[cold]
    fn count_move(&mut self, route: u32, source: u32) {
        if !self.is_inspected() {
            return self.slow_path.set(slow_path::COUNTING_MOVES, false);
        }
        let (edge, tables) = self.tables.edge(route);
        if edge.target != source {
            let columns = tables[source as usize].columns().iter().zip(&edge.moves);
            for (column, _) in columns.filter(|(_, index)| **index != ABSENT) {
                *self.traffic.moves.entry(column.id()).or_default() += 1;
            }
        }
    }

    #[inline]
    pub(crate) fn is_inspected(&self) -> bool {
        self.traffic.inspectors.strong_count() != 0
    }
}
