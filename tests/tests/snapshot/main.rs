//! Saving and loading worlds.

mod actors;
mod bad_input;
mod bad_saves;
mod conversions;
mod dropped_checksums;
mod failed_io;
mod forging;
mod formats;
mod going_on;
mod round_trip;
mod saved_files;
mod saves;
mod saving;
mod scene;
mod simulation;
mod storages;

pagemark_tests::check_layouts!();
