//! Nodes that a seek has taken out of their lane, so that other writes can use its end meanwhile.

use super::{Header, Lane, Serial};
use crate::{
    base::tick::{Rebase, Stamp},
    component::reclaim::{Batch, ValueType},
};

/// Their links mean nothing, as they may go back into other pages.
///
/// Invariant: there are as many values as headers.
pub(crate) struct LooseNodes {
    headers: Vec<Header>,
    values: Batch,
}

impl LooseNodes {
    pub fn ty(&self) -> &ValueType {
        self.values.ty()
    }

    pub fn into_values(self) -> Batch {
        self.values
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.headers[..]) + self.values.bytes()
    }

    pub fn stamps_in_use(&self, found: &mut dyn FnMut(&[Stamp])) {
        (self.headers.iter()).for_each(|header| found(&[header.stamp]));
    }

    pub fn renumber(&mut self, rebase: &Rebase) {
        (self.headers.iter_mut()).for_each(|header| rebase.apply(&mut header.stamp));
    }
}

impl Lane {
    /// Takes out the nodes written after `checkpoint`, if there are any.
    pub fn split_off(&mut self, checkpoint: Serial) -> Option<LooseNodes> {
        let slots = self.since(checkpoint);
        let mut headers = Vec::with_capacity(slots.len());
        (self.runs(slots.clone())).for_each(|(run, _)| headers.extend_from_slice(run));
        let mut values = Batch::new(self.ty);
        values.reserve(slots.len());
        self.cut(checkpoint);
        // SAFETY: `live` no longer covers them.
        unsafe { self.move_out(slots, &mut values) };
        (!headers.is_empty()).then_some(LooseNodes { headers, values })
    }

    /// # Panics
    /// If the nodes are of another type.
    pub fn append(&mut self, mut nodes: LooseNodes) {
        assert!(nodes.ty().id() == self.ty.id());
        let slots = self.live.end..self.live.end + nodes.headers.len();
        self.make_room(slots.end);
        let mut headers = &nodes.headers[..];
        for (page, part) in self.parts(slots) {
            let (page, count) = (&self.pages[page], part.len());
            let run = headers.split_off(..count).expect("each slot has a node");
            let (values, bytes) = (nodes.values.give_up(count), count * self.ty.layout().size());
            // SAFETY: the slots are allocated and not live, and the values have the lane's type and no owner.
            unsafe {
                (page.header(part.start)).copy_from_nonoverlapping(run.as_ptr(), count);
                (page.value(part.start)).copy_from_nonoverlapping(values, bytes);
            }
            self.live.end += count;
        }
    }
}
