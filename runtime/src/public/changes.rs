//! What entered, changed and left since a system last ran.

pub use crate::derived::changes::{
    ChangedItems, ChangesData, ChangesFilter, QueryChanges, ValueChanges,
};
