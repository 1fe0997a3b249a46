//! Benchmarks of pagemark beside its peers.
