//! Finds the rows that pass a query's tests.
//!
//! All rows are found before the first is fetched. So no stamp is scanned while a `Mut` might be
//! writing it, and iteration is a walk over a ready list.

mod candidates;
mod rows;
mod search;
mod sparse;
mod stamps;
mod tables;

pub(crate) use tables::{LoneWord, any_passes, row_passes, rows_that_pass, select};

#[cfg(test)]
mod tests;
