//! The public modules that gather names from the layers. They hold no code.

pub mod all;
pub mod changes;
pub mod entity;
pub mod feed;
pub mod hierarchy;
pub mod lifecycle;
pub mod name;
pub mod observer;
pub mod queries;
pub mod relationship;
pub mod systems;
#[cfg(feature = "glam")]
pub mod transform;
