//! Saving and loading worlds.

mod actors;
mod bad_input;
mod dropped_checksums;
mod failed_io;
mod formats;
mod round_trip;
mod saved_files;
mod saving;
mod scene;
mod storages;

pagemark_tests::check_layouts!();
