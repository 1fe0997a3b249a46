//! The plugin in a headless `App` with bevy_transform. A bare `World` or `Entity` is Bevy's, and `pm::` is pagemark's.

mod components;
mod game;
mod hierarchy;
mod messages;
mod model;
mod steps;
mod twins;
mod worlds;
