//! What a writer of every row pays for history.

use pagemark::prelude::*;
use pagemark_benches::harness::{Case, Report, Workload};

use super::window::{MILLION, Vector, Window, digest};

#[derive(Component, Default)]
struct Plain([f32; 3]);

#[derive(Component)]
struct Velocity([f32; 3]);

trait Position: Tracked + Default {
    fn get(&self) -> [f32; 3];
    fn get_mut(&mut self) -> &mut [f32; 3];
}

macro_rules! positions {
    ($($type:ty),*) => {$(
        impl Position for $type {
            fn get(&self) -> [f32; 3] {
                self.0
            }

            fn get_mut(&mut self) -> &mut [f32; 3] {
                &mut self.0
            }
        }
    )*};
}
positions!(Plain, Vector);

pub fn report(report: &mut Report) {
    for length in [1, 8] {
        let case = Case::new(format!("write 1M, window of {length}"))
            .contender("history", move || {
                Box::new(WriteAll::<Vector>::new(Some(Window::new(length)), length))
            })
            .contender("default", move || {
                Box::new(WriteAll::<Plain>::new(None, length))
            });
        report.time(&case);
    }
}

/// A frame: the checkpoint and the forgetting if there is a window, then `position += velocity`.
struct WriteAll<P: Position> {
    world: World,
    movers: QueryState<(&'static mut P, &'static Velocity)>,
    window: Option<Window>,
}

impl<P: Position> WriteAll<P> {
    /// Runs `lead_in` frames, so that samples find the window full.
    fn new(window: Option<Window>, lead_in: usize) -> Self {
        let mut world = World::new();
        let mover = |row| (P::default(), Velocity([row as f32, 1.0, -1.0]));
        world.spawn_batch((0..MILLION).map(mover));
        let mut this = Self {
            movers: world.query(),
            world,
            window,
        };
        (0..lead_in).for_each(|_| this.run());
        this
    }
}

impl<P: Position> Workload for WriteAll<P> {
    fn prepare(&mut self) {
        self.world.clear_trackers();
    }

    fn run(&mut self) {
        if let Some(window) = &mut self.window {
            window.advance(&mut self.world);
        }
        for (mut position, velocity) in self.movers.iter_mut(&mut self.world) {
            for (coordinate, speed) in position.get_mut().iter_mut().zip(velocity.0) {
                *coordinate += speed;
            }
        }
    }

    /// Reads through `Changed`, so that a write counts only if it was tracked too.
    fn checksum(&mut self) -> u64 {
        let has_old_values = self.world.history_bytes() >= MILLION * size_of::<P>();
        assert_eq!(has_old_values, self.window.is_some());
        let mut changed = self.world.query_filtered::<&P, Changed<P>>();
        digest(changed.iter(&self.world).map(P::get))
    }
}
