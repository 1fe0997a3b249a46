//! Drops values on a thread of their own, in batches.

mod batch;
mod worker;

use std::sync::Arc;

pub use batch::Reclaim;
pub(crate) use batch::{Batch, ValueType};
use worker::Account;

/// One world's door to the reclaimer. Dropping it waits for what the world has handed over.
#[derive(Default)]
pub(crate) struct Outbox {
    /// The `reclaim` values of the running edit, one batch for each type.
    staged: Vec<Batch>,
    /// Whether any may have values, which saves an edit that staged none from looking at each.
    has_staged: bool,
    /// Made at the first hand-over, so that other worlds start no thread.
    account: Option<Arc<Account>>,
}

impl Outbox {
    /// The batch for `reclaim` values of `ty`. `flush` hands it over.
    #[inline]
    pub fn staged(&mut self, ty: &ValueType) -> &mut Batch {
        self.has_staged = true;
        Batch::of_type_in(&mut self.staged, ty)
    }

    #[inline]
    pub fn flush(&mut self) {
        if self.has_staged && self.staged.iter().any(|batch| !batch.is_empty()) {
            self.account
                .get_or_insert_default()
                .add_values(&mut self.staged);
        }
        self.has_staged = false;
    }

    /// Hands over values that history has forgotten. Those without a destructor are just freed.
    pub fn forget(&mut self, batch: Batch) {
        if !batch.is_empty() && batch.ty().needs_disposal() {
            self.account.get_or_insert_default().add_page(batch);
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.flush();
        self.staged = Vec::new();
    }

    pub fn wait(&self) {
        if let Some(account) = &self.account {
            account.wait();
        }
    }

    pub fn take_panics(&self) -> Vec<String> {
        self.account
            .as_ref()
            .map(|account| account.take_panics())
            .unwrap_or_default()
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.flush();
        self.wait();
    }
}
