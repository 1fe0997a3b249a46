//! Relationships and the hierarchy.

mod model;
#[cfg(feature = "oracle")]
mod oracle;
mod pitfalls;
mod saving;
mod support;

pagemark_tests::check_layouts!();
