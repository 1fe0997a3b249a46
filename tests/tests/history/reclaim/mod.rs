//! The reclaimer. All tests share its one thread, so none may wait for it while holding it up.

mod batches;
mod panics;
mod threads;

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Barrier};
use std::thread::Thread;
use std::time::Duration;

use pagemark::prelude::*;

fn is_reclaimer(thread: &Thread) -> bool {
    thread.name() == Some("pagemark-reclaimer")
}

/// The next message. The limit only turns a hang into a failure.
#[track_caller]
fn receive<T>(messages: &Receiver<T>) -> T {
    messages.recv_timeout(Duration::from_secs(120)).unwrap()
}

/// Runs `action` while the reclaimer is stuck in a destructor.
fn with_reclaimer_stuck<R>(action: impl FnOnce() -> R) -> R {
    #[derive(Component)]
    #[component(reclaim)]
    struct Obstacle(Arc<Barrier>);

    // One pair meets twice: once the reclaimer is stuck, and to let it go.
    impl Drop for Obstacle {
        fn drop(&mut self) {
            self.0.wait();
            self.0.wait();
        }
    }

    let (mut world, meeting) = (World::new(), Arc::new(Barrier::new(2)));
    world.spawn(Obstacle(Arc::clone(&meeting))).despawn();
    meeting.wait();
    let outcome = pagemark_tests::catch(action);
    meeting.wait();
    outcome.unwrap()
}

/// A foreign handle, whose release function reports the numbers in each batch.
#[derive(Component, Clone)]
#[component(reclaim = Handle::release)]
struct Handle(u32, Sender<Vec<u32>>);

impl Handle {
    /// Spawns `count` handles numbered from 0, and returns where their batches arrive.
    fn spawn(world: &mut World, count: u32) -> (Vec<Entity>, Receiver<Vec<u32>>) {
        let (sender, batches) = channel();
        let handles = (0..count).map(|number| Self(number, sender.clone()));
        (world.spawn_batch(handles).collect(), batches)
    }

    fn release(handles: Vec<Self>) {
        assert!(is_reclaimer(&std::thread::current()));
        let mut numbers = Vec::from_iter(handles.iter().map(|handle| handle.0));
        numbers.sort_unstable();
        // A test that has seen enough stops listening.
        _ = handles[0].1.send(numbers);
    }
}
