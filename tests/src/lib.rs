//! Tests of pagemark through its public API.
