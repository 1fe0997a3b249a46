//! Finding the rows that changed.

use std::{cell::LazyCell, hint::black_box};

use pagemark::prelude::*;

use crate::crowd::{Crowd, Group, Position, ROWS, WRITES, move_each};

/// Which rows have changed.
#[derive(Clone, Copy)]
pub enum Pattern {
    None,
    /// `WRITES` rows, in ten runs.
    Clustered,
    /// `WRITES` random rows.
    Scattered,
    All,
}

impl Pattern {
    pub const ALL: [(&str, Self); 4] = [
        ("none", Self::None),
        ("clustered", Self::Clustered),
        ("scattered", Self::Scattered),
        ("all", Self::All),
    ];

    fn rows<P>(self, crowd: &Crowd<P>) -> Vec<Entity> {
        const RUNS: usize = 10;
        match self {
            Self::None => Vec::new(),
            Self::Clustered => (crowd.in_order.chunks(ROWS / RUNS))
                .flat_map(|part| &part[..WRITES / RUNS])
                .copied()
                .collect(),
            Self::Scattered => crowd.shuffled[..WRITES].to_vec(),
            Self::All => crowd.in_order.clone(),
        }
    }
}

/// Times the reader alone. Without a `clear_trackers`, every pass finds the same rows.
pub fn changes<P: Position + Tracked>(
    group: &mut Group<'_>,
    crowd: &mut LazyCell<Crowd<P>>,
    pattern: Pattern,
) {
    let mut written = None;
    group.bench_function(P::MODE, |bencher| {
        let written = *written.get_or_insert_with(|| {
            let rows = pattern.rows::<P>(crowd);
            crowd.world.clear_trackers();
            move_each::<P>(&mut crowd.world, &rows);
            rows.len()
        });
        let world = &crowd.world;
        let mut changed = world.query_filtered::<&P, Changed<P>>();
        assert_eq!(changed.iter(world).count(), written);
        bencher.iter(|| changed.iter(black_box(world)).map(P::x).sum::<f32>());
    });
}
