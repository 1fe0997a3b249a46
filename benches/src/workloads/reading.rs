//! Finding the rows that were added or changed.

use super::Position;
use super::ecs::*;
use super::population::{Digest, populate, write_each};
use crate::harness::Workload;
use crate::work::{Changes, Picker};

/// Defines a function that makes a reader. The crates do not share a name for the filter trait.
macro_rules! reader {
    ($name:ident, $filter:ty) => {
        pub fn $name(world: &mut World) -> impl FnMut(&World) -> Digest + use<> {
            let mut query = world.query_filtered::<&Position, $filter>();
            move |world| {
                let mut digest = Digest::default();
                query.iter(world).for_each(|position| digest.add(position));
                digest
            }
        }
    };
}

reader!(added, Added<Position>);
reader!(changed, Changed<Position>);

pub struct Reading<R> {
    world: World,
    picker: Picker<Entity>,
    /// `None` stays in the first frame, where every row is new.
    each_frame: Option<Changes>,
    read: R,
    seen: Digest,
}

impl<R> Reading<R> {
    pub fn after(
        changes: Changes,
        rows: usize,
        archetypes: usize,
        reader: fn(&mut World) -> R,
    ) -> Self {
        Self::new(populate(rows, archetypes), Some(changes), reader)
    }

    pub fn of_new_rows(rows: usize, reader: fn(&mut World) -> R) -> Self {
        Self::new(populate(rows, 1), None, reader)
    }

    fn new(
        (mut world, entities): (World, Vec<Entity>),
        each_frame: Option<Changes>,
        reader: fn(&mut World) -> R,
    ) -> Self {
        Self {
            read: reader(&mut world),
            world,
            picker: Picker::new(entities),
            each_frame,
            seen: Digest::default(),
        }
    }
}

impl<R: FnMut(&World) -> Digest> Workload for Reading<R> {
    fn prepare(&mut self) {
        let Some(changes) = self.each_frame else {
            return;
        };
        let world = &mut self.world;
        world.clear_trackers();
        match changes {
            Changes::None => {}
            Changes::Clustered(count) => write_each(world, self.picker.clustered(count)),
            Changes::Scattered(count) => write_each(world, self.picker.scattered(count)),
            Changes::All => world
                .query::<&mut Position>()
                .iter_mut(world)
                .for_each(|mut position| position.0[0] += 1.0),
        }
    }

    fn run(&mut self) {
        self.seen = (self.read)(&self.world);
    }

    fn checksum(&mut self) -> u64 {
        self.seen.0
    }

    /// A second read of the same changes would find them in the cache.
    fn repeatable(&self) -> bool {
        matches!(self.each_frame, None | Some(Changes::None))
    }
}
