//! The public modules that gather names from the layers. They hold no code.

pub mod all;
pub mod systems;
