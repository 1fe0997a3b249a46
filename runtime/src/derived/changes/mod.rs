//! Parameters that give the net change since their system last ran.
//!
//! Each keeps a *ledger* of what its system has been told: the members of a query, or a copy of each
//! value. Stamps say what was written since, and an inbox says which entity indexes had structural events.

mod bounds;
mod difference;
mod follower;
mod followers;
mod inbox;
mod lasting;
mod members;
mod query;
mod rows;
mod values;

pub use bounds::{ChangesData, ChangesFilter};
pub(super) use follower::Bookmark;
#[cfg(feature = "save")]
pub(crate) use follower::resuming::{AnyValues, StandIn};
pub use query::{ChangedItems, QueryChanges};
pub use values::ValueChanges;
