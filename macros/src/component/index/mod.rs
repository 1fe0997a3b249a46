//! `#[index]`, on a component or on its fields.

mod expand;
mod model;
mod parse;

pub(super) use self::expand::expand;
pub(super) use self::model::Index;
pub(super) use self::parse::parse;
