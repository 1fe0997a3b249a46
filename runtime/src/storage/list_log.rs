//! The edits of relationships' lists since a checkpoint.
//!
//! Only a list that the checkpoint had is logged, and only until history keeps a copy of it. So these
//! steps are reversed after the structure and the values, and condensing need not know of them.

use std::any::TypeId;

use super::Storage;
use crate::{base::entity::Entity, component::Component};

/// A copy of a list costs about so many edits, beside one for each entity in it.
const PRICE_OF_A_COPY: usize = 16;

#[derive(Clone, Copy)]
pub(crate) enum ListEdit {
    Insert(u32, Entity),
    Remove(u32),
}

/// Makes an edit in an entity's list of one type, and returns its inverse.
type Apply = fn(&mut Storage, Entity, ListEdit) -> ListEdit;

#[derive(Default)]
pub(super) struct ListLog {
    /// Each has the list's owner, and the edit that takes one back.
    steps: Vec<(Entity, ListEdit, Apply)>,
    /// The work of the logged edits, less the price of the copies that were kept.
    credit: usize,
}

impl ListLog {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.steps.capacity() * size_of::<(Entity, ListEdit, Apply)>()
    }
}

impl Storage {
    pub(crate) fn log_list_edit(
        &mut self,
        owner: Entity,
        inverse: ListEdit,
        apply: Apply,
        work: usize,
    ) {
        let log = self.undo.current().expect("there is a checkpoint");
        let log = log.lists.get_or_insert_default();
        log.steps.push((owner, inverse, apply));
        log.credit += work;
    }

    /// Whether the edits so far have earned a copy of a list of `length`, which ends its logging. That
    /// bounds the log of a long interval by the lists, and the copies by the edits.
    pub(crate) fn pay_for_list_copy(&mut self, length: usize) -> bool {
        let log = self.undo.current().and_then(|log| log.lists.as_mut());
        log.is_some_and(|log| {
            let left = log.credit.checked_sub(length + PRICE_OF_A_COPY);
            left.map(|left| log.credit = left).is_some()
        })
    }

    /// A list that a rewind is editing. Its history sees to the stamps.
    pub(crate) fn list_mut<T: Component>(&mut self, owner: Entity) -> &mut T {
        let (id, at) = (TypeId::of::<T>(), self.directory.locate(owner));
        let at = at.expect("the checkpoint had the list's owner");
        let found = if T::SPARSE {
            let set = self.sparse.index_of(id).map(|set| &mut self.sparse[set]);
            set.and_then(|set| Some((set.row_of(owner)?, set.column_mut())))
        } else {
            let table = &mut self.tables.all_mut()[at.table as usize];
            (table.column_of(id)).map(|index| (at.row as usize, &mut table.columns[index]))
        };
        let (row, column) = found.expect("the checkpoint had the list");
        column.unmarked_mut(row)
    }

    /// Reverses every step of `log`, newest first, and logs their inverses in `inverse`.
    pub(super) fn reverse_list_edits(&mut self, log: ListLog, inverse: &mut ListLog) {
        for (owner, edit, apply) in log.steps.into_iter().rev() {
            inverse.steps.push((owner, apply(self, owner, edit), apply));
        }
    }
}
