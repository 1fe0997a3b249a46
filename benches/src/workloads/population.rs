//! The entities that workloads start from, and how to digest them.

use super::ecs::*;
use super::{Position, Velocity};

/// Each row starts at its own `x`, so that a digest tells rows apart.
pub fn bodies(rows: usize) -> impl Iterator<Item = (Position, Velocity)> {
    (0..rows).map(|row| (Position([row as f32, 0.0, 0.0]), Velocity([1.0, 2.0, 3.0])))
}

#[derive(Component)]
struct Marker<const BIT: usize>;

/// Makes a world of `rows` bodies, spread evenly over `archetypes`.
pub fn populate(rows: usize, archetypes: usize) -> (World, Vec<Entity>) {
    const MARKS: [fn(&mut World, Entity, usize); 7] = [
        mark::<0>, mark::<1>, mark::<2>, mark::<3>, mark::<4>, mark::<5>, mark::<6>,
    ];
    assert!(archetypes <= 1 << MARKS.len(), "too few marker types");

    let mut world = World::new();
    let entities: Vec<_> = world.spawn_batch(bodies(rows)).collect();
    for (row, &entity) in entities.iter().enumerate() {
        for mark in MARKS {
            mark(&mut world, entity, row % archetypes);
        }
    }
    (world, entities)
}

/// Spells one bit of an archetype's number as a marker.
fn mark<const BIT: usize>(world: &mut World, entity: Entity, archetype: usize) {
    if archetype >> BIT & 1 == 1 {
        world.entity_mut(entity).insert(Marker::<BIT>);
    }
}

pub fn write_each(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        let mut position = world.get_mut::<Position>(entity).expect("it is a body");
        position.0[0] += 1.0;
    }
}

/// A sum over positions: it ignores their order, and costs a timed reader next to nothing.
#[derive(Default)]
pub struct Digest(pub u64);

impl Digest {
    #[inline]
    pub fn add(&mut self, position: &Position) {
        // The extra one makes a row at the origin count.
        self.0 += u64::from(position.0[0].to_bits()) + 1;
    }
}
