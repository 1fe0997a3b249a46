//! The memory that tracking takes.

use fastrand::Rng;
use pagemark::prelude::*;
use pagemark_harness::Limit;
use pagemark_harness::memory::bytes_freed_by;
use pagemark_scoreboard::Figure;

/// A power of two, so that no column has spare capacity to be mistaken for tracking.
const ROWS: usize = 1 << 22;
const FRAMES: usize = 20;
const WRITES_PER_FRAME: usize = 5_000;

/// Gives both worlds of a comparison the same table, less the column under test.
#[derive(Component, Default)]
#[component(change = "none")]
struct Anchor;

/// Each mode's tracking bytes a row.
pub fn figures() -> Vec<Figure> {
    macro_rules! mode {
        ($name:literal, $most:expr, $($attribute:tt)*) => {{
            #[derive(Component, Default)]
            #[component($($attribute)*)]
            struct Value {
                _position: [f32; 3],
            }
            Figure {
                name: concat!("tracking bytes a row, ", $name),
                limit: $most.map(Limit::AtMost),
                measure: tracking_bytes::<Value>,
            }
        }};
    }
    vec![
        mode!("none", Some(0.0), change = "none"),
        mode!("default", None, change = "default"),
        mode!(
            "indexed, page 256",
            Some(9.0),
            change = "indexed",
            page = 256
        ),
        mode!("indexed, page 16", Some(9.0), change = "indexed", page = 16),
    ]
}

/// Returns what a column of `T` takes for each row, beyond the value itself.
fn tracking_bytes<T: Component + Default>() -> f64 {
    let without = bytes_freed_by(populate::<Anchor>().0);
    let (mut world, entities) = populate::<(Anchor, T)>();
    // Whatever grows with scattered writes belongs in the figure.
    let mut rng = Rng::with_seed(1);
    for _ in 0..FRAMES {
        world.clear_trackers();
        for _ in 0..WRITES_PER_FRAME {
            let value = world.get_mut::<T>(entities[rng.usize(..ROWS)]);
            *value.expect("it was spawned with one") = T::default();
        }
    }
    let column = bytes_freed_by(world).saturating_sub(without) as f64 / ROWS as f64;
    // The allocator's rounding can make an untracked column seem a few bytes short.
    let tracking = column - size_of::<T>() as f64;
    assert!(
        tracking > -0.005,
        "the allocator should have seen at least the values"
    );
    tracking.abs()
}

fn populate<B: Bundle + Default>() -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch((0..ROWS).map(|_| B::default())).collect();
    (world, entities)
}
