//! The types and helpers that these tests share.

use pagemark::{Threading, prelude::*};
use std::sync::{Arc, Mutex};

#[derive(Component, Debug, PartialEq)]
#[component(change = "indexed")]
pub struct A(pub u64);

#[derive(Component, Debug, PartialEq)]
pub struct B(pub u64);

#[derive(Component, Debug, PartialEq)]
#[component(storage = "SparseSet", change = "indexed")]
pub struct Sparse(pub u64);

#[derive(Resource, Default, Debug, PartialEq)]
pub struct Score(pub u64);

#[derive(Resource)]
pub struct Open;

#[derive(Message, serde::Serialize, serde::Deserialize)]
pub struct Ping(pub u64);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Set(pub u8);

/// A list that systems add to without conflicting.
pub struct Notes<T>(Arc<Mutex<Vec<T>>>);

impl<T> Notes<T> {
    /// Two handles to one list: one to keep, and one to move into a system.
    pub fn pair() -> (Self, Self) {
        let notes = Self(Arc::default());
        (notes.share(), notes)
    }

    pub fn share(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    pub fn push(&self, note: T) {
        self.0.lock().unwrap().push(note);
    }

    /// A system that pushes `note` each time that it runs.
    pub fn system(&self, note: T) -> impl FnMut() + use<T>
    where
        T: Copy,
    {
        let notes = self.share();
        move || notes.push(note)
    }

    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

pub fn schedule<M>(systems: impl IntoScheduleConfigs<pagemark::ScheduleSystem, M>) -> Schedule {
    let mut schedule = Schedule::default();
    schedule.add_systems(systems);
    schedule
}

pub fn threaded<M>(systems: impl IntoScheduleConfigs<pagemark::ScheduleSystem, M>) -> Schedule {
    let mut schedule = schedule(systems);
    schedule.set_threading(Threading::Always);
    schedule
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

pub fn count<T: Component>(world: &World) -> usize {
    world.query::<&T>().iter(world).len()
}

#[track_caller]
pub fn assert_mentions(message: &str, words: &[&str]) {
    for word in words {
        assert!(message.contains(word), "{word:?} is not in {message:?}");
    }
}
