//! The memory that tracking takes.

use pagemark::prelude::*;

use crate::harness::{CountingAllocator, Limit, Report};
use crate::work::Picker;

/// A power of two, so that no column has spare capacity to be mistaken for tracking.
const ROWS: usize = 1 << 22;
const FRAMES: usize = 20;
const WRITES_PER_FRAME: usize = 5_000;

/// Gives both worlds of a comparison the same table, less the column under test.
#[derive(Component, Default)]
#[component(change = "none")]
struct Anchor;

/// Adds each mode's tracking bytes a row to `report`. `heap` must be the global allocator.
pub fn report_tracking_bytes(report: &mut Report, heap: &CountingAllocator) {
    macro_rules! mode {
        ($name:literal, $most:literal, $($attribute:tt)*) => {{
            #[derive(Component, Default)]
            #[component($($attribute)*)]
            struct Value {
                _position: [f32; 3],
            }
            let name = concat!("tracking bytes a row, ", $name);
            report.figure(name, Limit::AtMost($most), || tracking_bytes::<Value>(heap));
        }};
    }
    mode!("none", 0.0, change = "none");
    mode!("default", 8.0, change = "default");
    mode!("indexed, page 256", 9.0, change = "indexed", page = 256);
    mode!("indexed, page 16", 9.0, change = "indexed", page = 16);
}

/// Returns what a column of `T` takes for each row, beyond the value itself.
fn tracking_bytes<T: Component + Default>(heap: &CountingAllocator) -> f64 {
    let without = heap.bytes_held_by(|| populate::<Anchor>().0);
    let with = heap.bytes_held_by(|| {
        let (mut world, entities) = populate::<(Anchor, T)>();
        // Whatever grows with scattered writes belongs in the figure.
        let mut picker = Picker::new(entities);
        for _ in 0..FRAMES {
            world.clear_trackers();
            for &entity in picker.scattered(WRITES_PER_FRAME) {
                *world.get_mut::<T>(entity).expect("it was spawned with one") = T::default();
            }
        }
        world
    });
    let tracking = with
        .checked_sub(without + ROWS * size_of::<T>())
        .expect("the allocator should have seen at least the values");
    tracking as f64 / ROWS as f64
}

fn populate<B: Bundle + Default>() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..ROWS).map(|_| B::default())).collect();
    (world, entities)
}
