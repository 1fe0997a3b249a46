//! A game under ggrs comes out as it does without a network.

mod adapter;
mod game;
mod ggrs_limits;
mod late_joiner;
mod network;
mod peers;
mod player;
mod sync_test;

pagemark_tests::check_layouts!();
