//! Labels for entities, to show to people.

pub use crate::{
    component::Name,
    query::{NameOrEntity, NameOrEntityItem},
};
