//! Takes a resource out of the world for a while, and puts it back with its stamps and history.

use super::{Storage, column::RowState};
use crate::{
    base::tick::Stamp,
    component::{Resource, ResourceKind, change::Tracking, history::Keeps},
};

/// What stays in the world of a resource that is out on loan.
pub(crate) struct LentResource {
    /// Of its column, among the resources.
    pub index: u32,
    pub(super) row: RowState,
    is_extension: bool,
}

/// A resource that is out of the world for a while.
pub(crate) struct Loan<R> {
    pub value: R,
    /// A clone for history, in case the value is written.
    before: Option<R>,
}

impl Storage {
    /// Whether a resource that follows history by itself, such as `Messages`, is on loan.
    pub(crate) fn lends_extension(&self) -> bool {
        self.resources.lent.iter().any(|lent| lent.is_extension)
    }

    /// Removes `R` until `give_back`. Until then, one with history forbids rewinds.
    pub(crate) fn lend<R: Resource>(&mut self, now: Stamp) -> Option<Loan<R>> {
        self.resources.find::<R>()?;
        let index = self.resource_index::<R>();
        let column = self.resources.column_at(index);
        let (row, before) = column.state_of_only::<R>(now);
        let value = column.take_only()?;
        self.undo.holds += usize::from(R::Tracking::KEEPS != Keeps::Nothing);
        let is_extension = matches!(R::KIND, ResourceKind::Extension(_));
        self.resources.lent.push(LentResource {
            index,
            row,
            is_extension,
        });
        Some(Loan { value, before })
    }

    /// Ends the innermost loan, which must be this one.
    pub(crate) fn give_back<R: Resource>(&mut self, loan: Loan<R>, written: bool, now: Stamp) {
        let index = self.resource_index::<R>();
        let Some(lent) = self.resources.lent.pop_if(|lent| lent.index == index) else {
            // Worlds were swapped about, and this one never lent the value.
            return drop(self.insert_resource(loan.value, now));
        };
        let column = self.resources.column_at(index);
        let stand_in = column.take_only::<R>();
        self.undo.holds -= usize::from(R::Tracking::KEEPS != Keeps::Nothing);
        column.put_only(loan.value, now);
        column.set_state_of_only(lent.row);
        // No checkpoint was made since `lend` decided on `before`.
        let unkept = if written {
            column.note_only_written(loan.before, now)
        } else {
            loan.before
        };
        drop((stand_in, unkept));
    }
}
