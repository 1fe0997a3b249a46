//! The atomics, locks and thread pool that threads meet in. Under `--cfg loom` they are the model
//! checker's, which then tries each interleaving.

#[cfg(feature = "rayon")]
mod helpers;
#[cfg(loom)]
mod model;
pub(crate) mod position;

pub(crate) use std::sync::{PoisonError, atomic::Ordering};
#[cfg(not(loom))]
pub(crate) use std::{
    sync::{
        Condvar, Mutex, MutexGuard,
        atomic::{AtomicBool, AtomicU8, AtomicU64},
    },
    thread_local,
};

#[cfg(feature = "rayon")]
pub(crate) use helpers::{Helpers, with_helpers};
#[cfg(loom)]
pub(crate) use model::*;
#[cfg(all(feature = "rayon", not(loom)))]
pub(crate) use rayon_core::{current_num_threads, current_thread_index, spawn, yield_now};

/// A number that no other call in this process gets.
pub(crate) fn unique_id() -> u64 {
    static ISSUED: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    ISSUED.fetch_add(1, Ordering::Relaxed)
}
